//! Calls of functions whose bodies are elsewhere.
//!
//! The interpreter plays one callee out of all that the attributes allow. A callee without effects
//! is a made-up function of its arguments. Any other call is an event: the original's run decides
//! what the callee reads, stores and returns, and the changed function gets the same answer.

use ir::{Access, Opcode, Type, ValueKind};

use super::call::{Call, Completion};
use super::{Machine, Side, Typed};
use crate::caveat::Caveat;
use crate::contract::Promises;
use crate::library::Library;
use crate::memory::Byte;
use crate::run::{Callee, Event, Passed};
use crate::shape::Leaf;
use crate::stop::{Result, Stop};
use crate::value::{Lanes, ObjectId, Pointer, Scalar};
use crate::world::{Answer, Ending, Origin, Place};

/// After so many events a callee does not return, which ends an endless loop of calls.
const MAX_EVENTS: usize = 100;
/// How far a callee looks behind a pointer into the function's own memory, and into any other.
const LOCAL_WINDOW: i64 = 256;
const SHARED_WINDOW: i64 = 32;

impl Machine<'_, '_> {
    pub(super) fn call_external(
        &mut self,
        callee: Callee,
        library: Option<Library>,
        call: &Call<'_>,
    ) -> Result<Completion> {
        let library = library.or(call.contract.is_allocator.then_some(Library::Other));
        if let Callee::Named(name) = callee {
            let subject = format_args!("what `@{name}` does");
            match library {
                Some(Library::Output) => self.note(Caveat::LibraryCall, subject),
                Some(_) => self.note(Caveat::Guess, subject),
                None if !self.world.had_global(name) => {
                    self.note(Caveat::Assumption, format_args!("`@{name}`, which the pass added"));
                }
                None => {}
            }
        }
        if returned_argument(call).is_none()
            && call.contract.parameters.iter().any(|it| it.is_returned)
        {
            self.note(Caveat::Assumption, "a `returned` argument of another type than the result");
        }
        if self.has_effects(&callee, library, call) {
            return self.call_with_effects(callee, library, call);
        }
        if call.contract.no_return {
            return Err(Stop::Undecided("calls a function that neither returns nor has an effect"));
        }
        self.call_without_effects(callee, library, call).map(Completion::Returns)
    }

    /// A pass may add or drop attributes, so the changed function goes by what the original did.
    fn has_effects(&mut self, callee: &Callee, library: Option<Library>, call: &Call<'_>) -> bool {
        let function = &call.routine.function;
        let is_volatile = matches!(function.kind(function.operand(call.inst, 0)), ValueKind::Assembly(it) if it.has_side_effects);
        let has_effects =
            is_volatile || (call.contract.may_write() && library != Some(Library::Pure));
        let callees = &mut self.world.input.callees;
        let was_otherwise = callees.contains(&(callee.clone(), !has_effects));
        let was_alike = match self.side {
            Side::Before => !callees.insert((callee.clone(), has_effects)),
            Side::After => callees.contains(&(callee.clone(), has_effects)),
        };
        if was_otherwise && self.side == Side::Before {
            self.note(Caveat::Assumption, "a function that has effects at only some of its calls");
        }
        has_effects ^ (self.side == Side::After && was_otherwise && !was_alike)
    }

    fn call_without_effects(
        &mut self,
        callee: Callee,
        library: Option<Library>,
        call: &Call<'_>,
    ) -> Result<Lanes> {
        if let Some(index) = returned_argument(call) {
            return Ok(call.arguments[index].1.clone());
        }
        if call.notes.alias_tag.is_some() {
            self.note(Caveat::Assumption, "a promise about what a call reads");
        }
        let reads = library.is_none()
            && call.notes.alias_tag.is_none()
            && self.world.input.has_pure_callees_read();
        let (mut lanes, mut bytes) = (Vec::new(), Vec::new());
        for (index, ((ty, value), promises)) in
            call.arguments.iter().zip(&call.contract.parameters).enumerate()
        {
            let is_read = reads && call.contract.access_through(index).contains(Access::READ);
            if is_read
                && self.window(value.lane(0), *ty) > 0
                && let Some(pointer) = value.lane(0).pointer()
            {
                bytes.extend(
                    self.peek(pointer, 1)?.into_iter().map(|byte| self.world.flatten(byte)),
                );
            }
            if promises.no_capture || promises.by_value.is_some() {
                continue;
            }
            let shape = self.program.shape(*ty)?;
            for (leaf, &lane) in shape.leaves.iter().zip(value.iter()) {
                let lane = self.world.integer_of(lane, leaf.width);
                // An address that the pass may change cannot show in the result.
                lanes.push(if lane.pointer().is_some() { Scalar::exact(0) } else { lane });
            }
        }
        let is_known = |byte: &Byte| matches!(byte, Byte::Bits { unknown: 0, .. });
        if !bytes.iter().all(is_known) {
            return self.splat(call.ty, Scalar::Indeterminate);
        }
        if lanes.iter().any(|lane| lane.known().is_none()) {
            // A callee may well ignore lanes that are undefined, as many intrinsics do.
            self.note(Caveat::Assumption, "a call with an undefined argument");
        }
        let shape = self.program.shape(call.ty)?;
        Ok(self.world.pure_result((callee, lanes, bytes), &shape, &call.contract.result))
    }

    fn call_with_effects(
        &mut self,
        callee: Callee,
        library: Option<Library>,
        call: &Call<'_>,
    ) -> Result<Completion> {
        let (contract, index) = (call.contract, self.log.events.len());
        if self.side == Side::Before {
            let answer = self.decide(callee.clone(), library, call)?;
            self.world.input.answers.push(answer);
        }
        let answer = self.world.input.answers.get(index).filter(|it| it.callee == callee).cloned();
        let mut arguments = Vec::new();
        for (position, (argument, promises)) in
            call.arguments.iter().zip(&contract.parameters).enumerate()
        {
            let length =
                answer.as_ref().and_then(|it| it.reads.get(position).copied()).unwrap_or(0);
            arguments.push(Passed {
                is_copied: promises.by_value.is_some(),
                ..self.pass(argument, length)?
            });
        }
        let sees_memory =
            contract.effects.other.contains(Access::READ) && call.notes.alias_tag.is_none();
        let memory = (sees_memory || self.side == Side::After).then(|| self.snapshot());
        self.spend(memory.iter().flatten().map(|it| 1 + it.stored.len() / 16).sum())?;
        let is_silent = !contract.effects.inaccessible.contains(Access::WRITE)
            && (contract.will_return || contract.no_unwind);
        let is_movable = is_silent || library == Some(Library::Other);
        self.log.events.push(Event {
            callee,
            arguments,
            memory,
            is_movable,
            position: self.log.position,
        });
        self.open_call = (!contract.will_return).then_some(self.log.steps);
        self.play(answer.ok_or(Stop::Diverged)?, call)
    }

    fn decide(
        &mut self,
        callee: Callee,
        library: Option<Library>,
        call: &Call<'_>,
    ) -> Result<Answer> {
        let (contract, index) = (call.contract, self.log.events.len());
        let is_free = call.notes.alias_tag.is_none();
        let (mut reads, mut places) = (Vec::new(), Vec::new());
        for (position, ((ty, value), promises)) in
            call.arguments.iter().zip(&contract.parameters).enumerate()
        {
            let copied = self.copied_size(promises, *ty)?;
            let (access, window) =
                (contract.access_through(position), self.window(value.lane(0), *ty));
            let is_read = is_free && access.contains(Access::READ);
            reads
                .push(copied.map_or(if is_read { window } else { 0 }, |size| {
                    size.min(LOCAL_WINDOW as u64)
                }));
            // Some targets have address spaces that are constant.
            let is_writable = ty.address_space() == Some(0)
                || *ty == Type::pointer(self.module.data_layout().alloca_address_space);
            if access.contains(Access::WRITE)
                && copied.is_none()
                && is_writable
                && let Some(pointer) = value.lane(0).pointer()
            {
                places.push((Place::Argument(position), pointer.object, window));
            }
        }
        if contract.effects.other.contains(Access::WRITE) {
            for object in self.shared.clone() {
                if let ObjectId::Global(name) = object
                    && self.world.is_public(object)
                {
                    let window = self.window(Scalar::Pointer(Pointer::to(object)), Type::PTR);
                    places.push((Place::Global(name), object, window));
                }
            }
        }
        places.retain(|&(_, object, size)| {
            is_free && library.is_none() && size > 0 && self.is_permitted(object, Access::WRITE)
        });
        let input = &mut self.world.input;
        let writes = places.into_iter().map(|(place, _, size)| {
            (
                place,
                size,
                input.supply(Origin::StoredBy(index), Leaf::int(64), &Promises::default()),
            )
        });
        let writes = writes.collect();
        Ok(Answer { callee, reads, writes, ending: self.decide_ending(call)? })
    }

    fn decide_ending(&mut self, call: &Call<'_>) -> Result<Ending> {
        let (contract, function) = (call.contract, &call.routine.function);
        let data = &function[call.inst];
        let pad =
            function.successors(data.block).nth(1).and_then(|pad| function.first_non_phi(pad));
        let is_caught = data.opcode == Opcode::Invoke
            && pad.is_some_and(|it| function[it].opcode == Opcode::LandingPad);
        Ok(if is_caught && !contract.no_unwind && self.world.input.one_in(3) {
            Ending::Unwinds
        } else if !contract.will_return
            && (contract.no_return || self.log.events.len() >= MAX_EVENTS)
        {
            Ending::NeverReturns
        } else if let Some(index) = returned_argument(call) {
            Ending::ReturnsArgument(index)
        } else {
            let shape = self.program.shape(call.ty)?;
            Ending::Returns(call.ty, self.world.choose(&shape, &contract.result, Origin::Result))
        })
    }

    fn play(&mut self, answer: Answer, call: &Call<'_>) -> Result<Completion> {
        let argument =
            |index: usize| call.arguments.get(index).map(|(_, value)| value).ok_or(Stop::Diverged);
        for (place, size, source) in answer.writes {
            let target = match place {
                Place::Argument(index) => argument(index)?.lane(0).pointer(),
                Place::Global(name) => {
                    self.module.global(name).map(|_| Pointer::to(ObjectId::Global(name)))
                }
            };
            let Some(target) = target else { continue };
            let object = self.object(target.object)?;
            if !object.is_constant {
                let bytes =
                    (0..size as i64).map(|offset| Byte::Input(Pointer { object: source, offset }));
                object.store(target.offset, bytes);
            }
        }
        match answer.ending {
            Ending::Returns(_, value) => Ok(Completion::Returns(value)),
            Ending::ReturnsArgument(index) => Ok(Completion::Returns(argument(index)?.clone())),
            Ending::Unwinds => Ok(Completion::Unwinds),
            Ending::NeverReturns => Err(Stop::NoReturn),
        }
    }

    pub(super) fn record_volatile(&mut self, callee: Callee, operands: &[Typed]) -> Result<()> {
        if self.side == Side::Before {
            let ending = Ending::Returns(Type::VOID, Lanes::void());
            self.world.input.answers.push(Answer {
                callee: callee.clone(),
                reads: Vec::new(),
                writes: Vec::new(),
                ending,
            });
        }
        let arguments =
            operands.iter().map(|operand| self.pass(operand, 0)).collect::<Result<_>>()?;
        let position = self.log.position;
        self.log.events.push(Event {
            callee,
            arguments,
            memory: None,
            is_movable: false,
            position,
        });
        Ok(())
    }

    /// How many bytes behind a value its receiver looks at.
    pub(super) fn window(&mut self, value: Scalar, ty: Type) -> u64 {
        let Some(pointer) = value.pointer().filter(|_| ty.is_pointer()) else { return 0 };
        let limit =
            if self.world.is_movable(pointer.object) { LOCAL_WINDOW } else { SHARED_WINDOW };
        match self.object(pointer.object) {
            Ok(object) if object.is_live && object.bounds.contains(&pointer.offset) => {
                object.bounds.end.saturating_sub(pointer.offset).min(limit) as u64
            }
            _ => 0,
        }
    }

    pub(super) fn pass(&mut self, (ty, value): &Typed, length: u64) -> Result<Passed> {
        self.spend_bytes(length / 8)?;
        let pointee = match value.lane(0).pointer() {
            Some(pointer) if length > 0 => self.peek(pointer, length)?,
            _ => Vec::new(),
        };
        Ok(Passed {
            ty: *ty,
            shape: self.program.shape(*ty)?,
            value: value.clone(),
            pointee,
            is_copied: false,
        })
    }
}

fn returned_argument(call: &Call<'_>) -> Option<usize> {
    let mut arguments = call.arguments.iter().zip(&call.contract.parameters);
    arguments.position(|((ty, _), promises)| promises.is_returned && ty.matches(call.ty))
}
