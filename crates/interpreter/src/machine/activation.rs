//! What the calls under way have promised about the memory that they touch.
//!
//! A pointer remembers the parameter that it is based on, so `noalias`, `readonly` and `nocapture`
//! are checked as the language reference words them.

use std::ops::Range;
use std::rc::Rc;

use ir::{Access, MemoryEffects};

use super::Machine;
use crate::Scope;
use crate::datum::Datum;
use crate::history::{Promise, TaggedAccess, overlap};
use crate::memory::Kind;
use crate::program::{Contract, Invariance, Notes, ScopeLists};
use crate::stop::{Result, Stop};
use crate::value::{Byte, ObjectId, Pointer, Scalar};
use crate::verdict::{Side, Undefined};

/// One call under way.
pub(super) struct Activation {
    pub(super) frame: u32,
    /// It may do anything with the objects that it makes itself.
    first_local: u32,
    first_parameter: usize,
    pub(super) effects: MemoryEffects,
    argument_objects: Vec<ObjectId>,
    pub(super) no_unwind: bool,
    pub(super) will_return: bool,
    pub(super) must_progress: bool,
    pub(super) site: CallSite,
    /// How many loop latches it has passed.
    pub(super) iterations: u32,
}

/// What the instruction that made a call says about it.
#[derive(Clone, Default)]
pub(super) struct CallSite {
    pub(super) is_invoke: bool,
    /// The frame whose stack a `tail` call must leave alone.
    pub(super) tail_of: Option<u32>,
    /// The metadata of a call speaks of each access within it.
    pub(super) scopes: Option<Rc<ScopeLists>>,
    pub(super) is_parallel: bool,
}

/// A pointer parameter that makes promises, in one call.
pub(super) struct Parameter {
    /// The one that the argument was based on.
    outer: u32,
    object: ObjectId,
    first_local: u32,
    is_active: bool,
    denied: Access,
    no_capture: bool,
    /// Under `noalias`: the accesses through other pointers and those through this one, and
    /// whether each wrote.
    accesses: [Vec<(Range<i64>, bool)>; 2],
}

impl Machine<'_, '_> {
    /// Begins a call, and marks the pointers among `arguments` as based on its parameters.
    pub(super) fn activate(
        &mut self,
        contract: &Contract,
        arguments: &mut [Datum],
        frame: u32,
        first_local: u32,
        site: CallSite,
    ) {
        let pointers = arguments.iter().flat_map(|it| it.lanes.iter().filter_map(Scalar::pointer));
        let argument_objects = match contract.restricts_memory() {
            true => pointers.map(|pointer| pointer.object).collect(),
            false => Vec::new(),
        };
        let first_parameter = self.parameters.len();
        for (index, (argument, promises)) in
            arguments.iter_mut().zip(&contract.parameters).enumerate()
        {
            let Some(mut pointer) =
                argument.scalar().pointer().filter(|_| argument.ty.is_pointer())
            else {
                continue;
            };
            // The pass may have replaced a pointer by an equal one, which changes what it is based
            // on. So the function after is held only to a `noalias` that it has added to itself.
            let no_alias = match self.side {
                Side::Before => promises.is_exclusive(),
                Side::After => {
                    promises.no_alias
                        && self.activations.is_empty()
                        && self.world.scope == Scope::Function
                        && self
                            .options
                            .original
                            .contract
                            .parameters
                            .get(index)
                            .is_some_and(|it| !it.is_exclusive())
                }
            };
            if promises.by_value.is_some()
                || !(no_alias || promises.no_capture || !promises.denied.is_empty())
            {
                continue;
            }
            let outer = self.based_on(pointer).next().unwrap_or(0);
            self.parameters.push(Parameter {
                outer,
                object: pointer.object,
                first_local,
                is_active: true,
                denied: promises.denied,
                no_capture: promises.no_capture,
                accesses: Default::default(),
            });
            pointer.based_on = self.parameters.len() as u32;
            self.no_alias.extend(no_alias.then_some(pointer.based_on));
            argument.lanes = Scalar::Pointer(pointer).into();
        }
        let &Contract { effects, no_unwind, will_return, must_progress, .. } = contract;
        self.activations.push(Activation {
            frame,
            first_local,
            first_parameter,
            effects,
            argument_objects,
            no_unwind,
            will_return,
            must_progress,
            site,
            iterations: 0,
        });
    }

    /// Ends the innermost call.
    pub(super) fn deactivate(&mut self) {
        let Some(Activation { first_parameter, .. }) = self.activations.pop() else { return };
        self.no_alias.retain(|&number| number as usize <= first_parameter);
        // Those of the calls that it made are inactive already.
        for parameter in self.parameters[first_parameter..].iter_mut().take_while(|it| it.is_active)
        {
            (parameter.is_active, parameter.accesses) = (false, Default::default());
        }
    }

    fn parameter(&self, number: u32) -> &Parameter {
        &self.parameters[number as usize - 1]
    }

    /// The parameters of the calls under way that the pointer is based on.
    fn based_on(&self, pointer: Pointer) -> impl Iterator<Item = u32> {
        let exists = |number: &u32| (1..=self.parameters.len()).contains(&(*number as usize));
        let first = Some(pointer.based_on).filter(exists);
        std::iter::successors(first, move |&it| Some(self.parameter(it).outer).filter(exists))
            .filter(|&number| self.parameter(number).is_active)
    }

    pub(super) fn has_no_alias_promise(&self, object: ObjectId) -> bool {
        self.no_alias.iter().any(|&number| self.parameter(number).object == object)
    }

    /// Whether a `noalias` parameter that the pointer is not based on leads to the same object.
    pub(super) fn is_claimed_by_other(&self, pointer: Pointer) -> bool {
        let is_other = |&number: &u32| {
            self.parameter(number).object == pointer.object
                && self.based_on(pointer).all(|it| it != number)
        };
        self.no_alias.iter().any(is_other)
    }

    /// Whether the metadata of a call under way says what the accesses within it do not alias.
    pub(super) fn has_inherited_metadata(&self) -> bool {
        self.activations.iter().any(|it| it.site.scopes.is_some() || it.site.is_parallel)
    }

    /// The attribute of a call under way that rules out this access.
    pub(super) fn forbidding_attribute(
        &self,
        pointer: Pointer,
        kind: Kind,
        access: Access,
    ) -> Option<&'static str> {
        // A pass may add a load whose result is not used, where stores are allowed.
        let is_denied = |denied: Access| {
            denied.contains(access) && (self.side == Side::Before || denied.contains(Access::WRITE))
        };
        if let Some(denied) =
            self.based_on(pointer).map(|it| self.parameter(it).denied).find(|&it| is_denied(it))
        {
            return Some(if denied == Access::all() {
                "readnone"
            } else if access == Access::READ {
                "writeonly"
            } else {
                "readonly"
            });
        }
        self.activations.iter().find_map(|activation| {
            if activation.site.tail_of.is_some_and(|frame| kind == Kind::Stack(frame)) {
                return Some("tail");
            }
            let MemoryEffects { argument, other, .. } = activation.effects;
            let is_own =
                matches!(pointer.object, ObjectId::Local(index) if index >= activation.first_local);
            if is_own || other == Access::all() {
                return None;
            }
            let allowed = if activation.argument_objects.contains(&pointer.object) {
                argument | other
            } else {
                other
            };
            is_denied(Access::all() - allowed).then_some("memory")
        })
    }

    pub(super) fn check_promises(
        &mut self,
        pointer: Pointer,
        size: u64,
        access: Access,
        notes: &Notes,
    ) -> Result<()> {
        let object = self.object(pointer.object)?;
        let (kind, range) =
            (object.kind, pointer.offset..pointer.offset.saturating_add_unsigned(size));
        if object.is_constant && !matches!(pointer.object, ObjectId::Input(_)) {
            return Ok(());
        }
        let is_invariant = matches!(notes.invariance, Some(Invariance::Always(_)));
        if let Some(attribute) =
            self.forbidding_attribute(pointer, kind, access).filter(|_| !is_invariant)
        {
            return Err(Stop::broken(attribute));
        }
        let is_write = access.contains(Access::WRITE);
        self.check_no_alias(pointer, &range, is_write)?;
        if self.side == Side::Before {
            return self.check_metadata(pointer.object, range, is_write, notes);
        }
        if is_write {
            self.object(pointer.object)?.history.note_store(range, notes.tbaa);
        }
        Ok(())
    }

    fn check_no_alias(
        &mut self,
        pointer: Pointer,
        range: &Range<i64>,
        is_write: bool,
    ) -> Result<()> {
        for index in 0..self.no_alias.len() {
            let number = self.no_alias[index];
            if self.parameter(number).object != pointer.object {
                continue;
            }
            let is_based = self.based_on(pointer).any(|it| it == number);
            let accesses = &mut self.parameters[number as usize - 1].accesses;
            let conflicts =
                |(other, wrote): &(Range<i64>, bool)| (is_write || *wrote) && overlap(other, range);
            if accesses[usize::from(!is_based)].iter().any(conflicts) {
                return Err(Stop::broken("noalias"));
            }
            let (own, entry) = (&mut accesses[usize::from(is_based)], (range.clone(), is_write));
            if !own.iter().rev().take(8).any(|known| *known == entry) {
                own.push(entry);
            }
        }
        Ok(())
    }

    fn check_metadata(
        &mut self,
        id: ObjectId,
        range: Range<i64>,
        is_write: bool,
        notes: &Notes,
    ) -> Result<()> {
        let program = self.program;
        let mut tagged = Vec::new();
        if notes.restricts_aliasing() || self.has_inherited_metadata() {
            let access = |within: Option<&Activation>,
                          scopes: &Option<Rc<ScopeLists>>,
                          is_parallel: bool| TaggedAccess {
                range: range.clone(),
                is_write,
                tbaa: notes.tbaa,
                frame: within.filter(|_| is_parallel || scopes.is_some()).map_or(0, |it| it.frame),
                scopes: scopes.clone(),
                iteration: within.filter(|_| is_parallel).map(|it| it.iterations),
            };
            tagged.push(access(self.activations.last(), &notes.scopes, notes.is_parallel));
            for (caller, Activation { site, .. }) in
                self.activations.iter().zip(self.activations.iter().skip(1))
            {
                if site.scopes.is_some() || site.is_parallel {
                    tagged.push(access(Some(caller), &site.scopes, site.is_parallel));
                }
            }
            for &(offset, size, tag) in
                notes.tbaa_fields.iter().filter(|field| (1..1 << 16).contains(&field.1))
            {
                let start = range.start.saturating_add_unsigned(offset);
                let range = start..start.saturating_add_unsigned(size);
                tagged.push(TaggedAccess { range, tbaa: Some(tag), ..access(None, &None, false) });
            }
        }
        let object = self.object(id)?;
        if is_write {
            object.history.check_store(&range)?;
        }
        tagged.iter().try_for_each(|access| object.history.record(program, access))?;
        let keyword = match notes.invariance {
            None => return Ok(()),
            Some(Invariance::Always(keyword))
                if is_write || object.contents.stored_offsets(range.clone()).next().is_some() =>
            {
                return Err(Stop::broken(keyword));
            }
            Some(Invariance::Always(keyword) | Invariance::FromNowOn(keyword)) => keyword,
        };
        if !object.history.invariant.iter().any(|(known, _)| *known == range) {
            object.history.invariant.push((range, Promise::Keyword(keyword)));
        }
        Ok(())
    }

    /// `pointer` is being stored at `place`. That captures it only if it is still there on return.
    pub(super) fn note_capture(&mut self, pointer: Pointer, place: Pointer) {
        let is_captured = |&number: &u32| {
            let parameter = self.parameter(number);
            parameter.no_capture
                && !matches!(place.object, ObjectId::Local(index) if index >= parameter.first_local)
        };
        if self.side == Side::Before || self.world.is_public(place.object) {
            let captures: Vec<_> =
                self.based_on(pointer).filter(is_captured).map(|it| (it, place)).collect();
            self.stored_parameters.extend(captures);
        }
    }

    /// `result` is being returned from the innermost call.
    pub(super) fn check_returned_capture(&mut self, result: &Datum) -> Result<()> {
        let first = self.activations.last().map_or(0, |activation| activation.first_parameter);
        let ending: Vec<_> =
            self.stored_parameters.extract_if(.., |it| it.0 as usize > first).collect();
        for (number, place) in ending {
            if let Byte::Pointer(stored, _) =
                self.object(place.object)?.contents.cell(place.offset).byte
                && self.based_on(stored).any(|it| it == number)
            {
                return Err(Undefined::BrokenPromise("nocapture").into());
            }
        }
        let mut parameters =
            result.lanes.iter().filter_map(Scalar::pointer).flat_map(|it| self.based_on(it));
        match parameters.any(|number| number as usize > first && self.parameter(number).no_capture)
        {
            true => Err(Stop::broken("nocapture")),
            false => Ok(()),
        }
    }
}
