//! Entering and leaving the function: its arguments, and what its own attributes promise.
//!
//! A promise that both functions make needs no check at calls, since those must be the same in both.
//! One that the function after adds must be kept by each of its calls.

use ir::{Access, AttributeKind, AttributePosition, Captures, MemoryEffects, Name, Operand, Value};
use rustc_hash::FxHashMap;

use super::facts::Fact;
use super::objects::{BASIS_BITS, OBJECT_BITS};
use super::promises::{Promises, expand};
use super::spread::SPREAD_BITS;
use super::{Encoder, Kind, Lane, Lanes, Origin, Subject, Undef, unsupported};
use crate::Unknown;
use crate::term::{Choice, Term};

/// One lane of an argument.
#[derive(Clone, Copy)]
pub(crate) struct Argument<'g> {
    pub(crate) parameter: usize,
    pub(crate) lane: Lane<'g>,
    pub(crate) is_undef: Term<'g>,
}

/// What is known of the function as a whole.
#[derive(Default)]
pub(super) struct Contract {
    pub(super) null_is_valid: bool,
    pub(super) has_default_float_environment: bool,
    memory: MemoryEffects,
    /// Whether any pointer has a basis, and what may be done through each.
    pub(super) has_bases: bool,
    accesses: Vec<(u64, Access)>,
    no_return: bool,
    /// What only the function after promises.
    pub(super) uncaptured: Vec<u64>,
    pub(super) added: Vec<AttributeKind>,
    pub(super) has_added_accesses: bool,
    returned: Option<usize>,
    /// Whether each `alloca` may escape, and whether it has a `lifetime.start`.
    pub(super) alloca_uses: FxHashMap<Value, (bool, bool)>,
    pub(super) unread_globals: Vec<(usize, Name)>,
    pub(super) is_reading_globals: bool,
}

fn promises_of(subject: Subject<'_>) -> (Promises, Vec<String>) {
    let (module, function) = (subject.document.module(), subject.function);
    Promises::of(module, expand(module, &function.header.attributes, function.parameters.len()))
}

impl<'g> Encoder<'_, 'g> {
    pub(super) fn enter(&mut self) -> Result<(), Unknown> {
        let (function, module) = (self.function, self.module);
        let [(before, fixed), (after, fixed_after)] = self.world.subjects.map(promises_of);
        let kinds = self
            .world
            .subjects
            .map(|it| (it.function.header.value_type.erased(), it.function.header.convention));
        if fixed != fixed_after || kinds[0] != kinds[1] {
            return unsupported("a change of how the function is called");
        }
        if !self.is_before && self.subject.text.contains("inrange") {
            return unsupported("`inrange`");
        }
        self.read_environment()?;
        self.find_alloca_uses();
        if self.world.arguments.is_empty() {
            self.choose_arguments(&before, &after)?;
        }
        let own = if self.is_before { &before } else { &after };
        (self.contract.memory, self.contract.no_return) =
            (own.memory, own.has(AttributeKind::NoReturn));
        self.state.know_objects(self.world.objects.own.len());
        for (index, &parameter) in function.parameters.iter().enumerate() {
            let position = AttributePosition::Parameter(index as u32);
            let lanes = self.argument(index);
            let basis =
                lanes.first().and_then(|lane| lane.basis.as_u64()).filter(|&basis| basis != 0);
            self.contract.has_bases |= basis.is_some();
            self.contract.accesses.extend(basis.map(|basis| (basis, own.access(position))));
            let facts = self.facts(module.attributes_at(&function.header.attributes, position))?;
            let lanes = self.apply(&facts, lanes, function.type_of(parameter))?;
            if own.has_at(position, AttributeKind::Writable)
                && facts.iter().any(|it| matches!(it, Fact::Dereferenceable { or_null: false, .. }))
            {
                self.undefined_if(!self.world.objects.is_writable(lanes[0].object));
            }
            self.state.define(parameter, lanes);
        }
        if self.is_before { Ok(()) } else { self.add_promises(&before, &after) }
    }

    fn read_environment(&mut self) -> Result<(), Unknown> {
        self.contract.has_default_float_environment = true;
        for attribute in
            self.module.attributes_at(&self.function.header.attributes, AttributePosition::Function)
        {
            let denormals = attribute
                .text_for("denormal-fp-math")
                .or(attribute.text_for("denormal-fp-math-f32"));
            let flushes =
                denormals.is_some_and(|modes| modes.split(',').any(|mode| mode != "ieee"));
            self.contract.has_default_float_environment &= !flushes
                && !matches!(
                    attribute.kind,
                    AttributeKind::StrictFp | AttributeKind::DenormalFpEnv
                );
            self.contract.null_is_valid |= attribute.kind == AttributeKind::NullPointerIsValid
                || attribute.text_for("null-pointer-is-valid") == Some("true");
            if matches!(attribute.kind, AttributeKind::Naked | AttributeKind::PresplitCoroutine) {
                return unsupported(format!("a `{}` function", attribute.kind.keyword()));
            }
        }
        Ok(())
    }

    fn choose_arguments(&mut self, before: &Promises, after: &Promises) -> Result<(), Unknown> {
        let (graph, original, mut bases) = (self.graph, self.world.subjects[0], 0u64);
        let needs_all_bases =
            [before, after].iter().any(|it| it.memory.argument != it.memory.other);
        for (parameter, &value) in self.function.parameters.iter().enumerate() {
            let position = AttributePosition::Parameter(parameter as u32);
            let attributes = || {
                original
                    .document
                    .module()
                    .attributes_at(&original.function.header.attributes, position)
            };
            let own = self.own_object(before, after, position, attributes())?;
            let is_by_value = attributes().any(|it| it.kind == AttributeKind::ByVal);
            let is_defined =
                is_by_value || attributes().any(|it| it.kind == AttributeKind::NoUndef);
            let is_limited = |it: &Promises| {
                it.access(position) != Access::all()
                    || it.captures(position) != (Captures::all(), Captures::all())
            };
            let needs_basis = needs_all_bases || is_limited(before) || is_limited(after);
            for ty in self.scalars(self.function.type_of(value))? {
                let flag =
                    |may_be_set: bool| if may_be_set { graph.input(1) } else { graph.truth(false) };
                let mut lane = Lane::new(graph.input(self.width(ty)?), flag(!is_defined));
                if ty.is_pointer() {
                    self.null_is_valid(ty);
                    lane.is_pointer = true;
                    if needs_basis && !self.function.type_of(value).is_pointer() {
                        return unsupported("a promise about pointers inside an argument");
                    }
                    bases += u64::from(needs_basis);
                    lane.basis = graph.constant(BASIS_BITS, if needs_basis { bases } else { 0 });
                    lane.object = own.map_or_else(
                        || self.world.objects.outside(graph.input(OBJECT_BITS)),
                        |own| own.0,
                    );
                    lane.bits = own.filter(|_| is_by_value).map_or(lane.bits, |own| own.1);
                }
                if !is_defined && self.world.undef == Undef::AsSpread {
                    lane.spread = graph.input(SPREAD_BITS);
                }
                let is_undef = flag(
                    !is_defined
                        && match &self.world.undef {
                            Undef::Nowhere | Undef::AsSpread => false,
                            Undef::Anywhere => true,
                            Undef::InLanes(lanes) => lanes.contains(&self.world.arguments.len()),
                        },
                );
                self.world.arguments.push(Argument { parameter, lane, is_undef });
            }
        }
        if bases >> BASIS_BITS == 0 { Ok(()) } else { Err(Unknown::TooLarge) }
    }

    /// The number and address of the object that only this parameter leads to, if there is one.
    fn own_object(
        &mut self,
        before: &Promises,
        after: &Promises,
        position: AttributePosition,
        attributes: impl Iterator<Item = ir::Attribute>,
    ) -> Result<Option<(Term<'g>, Term<'g>)>, Unknown> {
        let attributes: Vec<_> = attributes.collect();
        let find = |kind| attributes.iter().find(|it| it.kind == kind);
        let object = if let Some(by_value) = find(AttributeKind::ByVal) {
            let Some(size) = by_value.ty().and_then(|ty| self.module.size_of(ty)) else {
                return unsupported("`byval` without a sized type");
            };
            let align = find(AttributeKind::Align).and_then(ir::Attribute::int).unwrap_or(1);
            self.world.objects.add(size, true, align, Kind::ByValue)?
        } else if [before, after].iter().all(|it| it.has_at(position, AttributeKind::NoAlias)) {
            let is_seen_on_return = find(AttributeKind::DeadOnReturn).is_none();
            let is_seen_on_unwind = find(AttributeKind::DeadOnUnwind).is_none();
            self.world.objects.add(
                0,
                false,
                1,
                Kind::NoAlias { is_seen_on_return, is_seen_on_unwind },
            )?
        } else {
            return Ok(None);
        };
        Ok(Some((object.id, object.address)))
    }

    fn argument(&self, parameter: usize) -> Lanes<'g> {
        let arguments =
            self.world.arguments.iter().zip(0..).filter(|(it, _)| it.parameter == parameter);
        let lanes = arguments.map(|(&Argument { lane, is_undef, .. }, number)| {
            let any = self.choose(lane.bits.width(), Choice::Undef, Origin::Argument(number));
            Lane { bits: is_undef.select(any, lane.bits), ..lane }
        });
        lanes.collect()
    }

    fn add_promises(&mut self, before: &Promises, after: &Promises) -> Result<(), Unknown> {
        use AttributeKind as A;
        self.contract.has_added_accesses = !before.limits_memory_to(after.memory);
        for promise in after.attributes.iter().filter(|promise| !before.keeps(promise)) {
            match (promise.position, promise.kind) {
                (AttributePosition::Function, A::NoReturn) => {}
                (
                    AttributePosition::Function,
                    A::NoUnwind
                    | A::WillReturn
                    | A::MustProgress
                    | A::NoFree
                    | A::NoSync
                    | A::NoRecurse
                    | A::NoCallback,
                ) => self.contract.added.push(promise.kind),
                (AttributePosition::Parameter(index), A::Returned) => {
                    self.contract.returned = Some(index as usize)
                }
                (
                    AttributePosition::Parameter(index),
                    A::Captures | A::NoCapture | A::ReadNone | A::ReadOnly | A::WriteOnly,
                ) => {
                    // A callee could do anything with a pointer that it has been left.
                    self.contract.uncaptured.extend(
                        self.argument(index as usize).iter().filter_map(|it| it.basis.as_u64()),
                    );
                    self.contract.has_added_accesses |= promise.captures().is_none();
                }
                (_, kind) => return unsupported(format!("an added `{}`", kind.keyword())),
            }
        }
        Ok(())
    }

    /// Whether the function's attributes allow `access` through a pointer that has been resolved.
    pub(super) fn allows(&self, pointer: Lane<'g>, access: Access) -> Term<'g> {
        let (graph, memory, objects) = (self.graph, self.contract.memory, &self.world.objects);
        let is_private = objects.is_private(pointer.object);
        let by_kind = pointer.basis.is(0).select(
            graph.truth(memory.other.contains(access)),
            graph.truth(memory.argument.contains(access)),
        );
        let forbidden = self.contract.accesses.iter().filter(|it| !it.1.contains(access));
        let by_parameter = !graph.any(forbidden.map(|it| pointer.basis.is(it.0)));
        let is_constant =
            graph.truth(access == Access::READ) & !objects.is_writable(pointer.object);
        (is_private | is_constant | by_kind) & by_parameter
    }

    /// Whether a callee may do this to memory that it is not handed, by the function's attributes.
    pub(super) fn allows_effects(&self, effects: MemoryEffects) -> bool {
        let memory = self.contract.memory;
        (memory.other & memory.argument).contains(effects.other)
            && memory.inaccessible.contains(effects.inaccessible)
    }

    pub(super) fn leave(&mut self, value: Option<Operand>) -> Result<Lanes<'g>, Unknown> {
        self.undefined_if(self.graph.truth(self.contract.no_return));
        let Some(value) = value else { return Ok(Vec::new()) };
        let lanes = self.recorded(value)?;
        let facts = self.facts(
            self.module.attributes_at(&self.function.header.attributes, AttributePosition::Return),
        )?;
        let lanes = self.apply(&facts, lanes, value.ty)?;
        lanes.iter().for_each(|&lane| self.escape(lane));
        let promised =
            self.contract.returned.map_or_else(Vec::new, |parameter| self.argument(parameter));
        for (lane, argument) in lanes.iter().zip(promised) {
            self.undefined_if(!argument.poison & lane.differs(argument));
            self.undefined_by_spread(!argument.poison & lane.spread.differs(argument.spread));
        }
        Ok(lanes)
    }
}
