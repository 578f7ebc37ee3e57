//! Events: the calls and accesses that must be kept, in their order.
//!
//! The answer to an event is an unknown function of how many came before it. That is sound because
//! the function after must make each event with operands and memory that refine those before.
//! A call that only reads and always returns is no event; its result is a function of what it sees.

use ir::{
    Access, AttributeKind, AttributePosition, Captures, Flags, Inst, MemoryEffects, Name, Opcode,
    Type,
};

use super::memory::{Change, unpack};
use super::objects::{BASIS_BITS, OBJECT_BITS};
use super::promises::Promises;
use super::{Encoder, Kind, Lane, Lanes, Snapshot, rename, unsupported};
use crate::Unknown;
use crate::term::{Choice, Op, Term};

pub(crate) struct Event<'g> {
    /// Equal for events that can stand for each other.
    pub(crate) signature: u32,
    pub(crate) callee: Option<Name>,
    pub(crate) promises: Promises,
    pub(crate) operands: Lanes<'g>,
    pub(crate) at: Snapshot<'g>,
    /// Whose contents matter here: all outside objects, some of the function's own, and these.
    pub(crate) sees_outside: bool,
    pub(crate) sees_own: Vec<Term<'g>>,
    pub(crate) sees_objects: Vec<Term<'g>>,
}

/// What a call of the function before was answered.
pub(crate) struct Answer<'g> {
    pub(crate) reached: Term<'g>,
    pub(crate) callee: Option<Name>,
    pub(crate) arguments: Vec<Lanes<'g>>,
    pub(crate) is_event: bool,
    pub(crate) outcome: Outcome<'g>,
}

pub(super) struct Request<'g> {
    pub(super) signature: String,
    pub(super) promises: Promises,
    ty: Type,
    pub(super) callee: Option<Name>,
    pub(super) target: Option<Term<'g>>,
    pub(super) arguments: Vec<Lanes<'g>>,
    /// The arguments that are passed `byval`.
    pub(super) copied: Vec<AttributePosition>,
    pub(super) other_operands: Lanes<'g>,
    /// Only its attributes keep it from being added, dropped or moved.
    pub(super) is_movable: bool,
    pub(super) is_caught: bool,
}

#[derive(Clone)]
pub(crate) struct Outcome<'g> {
    pub(crate) event: Term<'g>,
    pub(crate) returns: Term<'g>,
    pub(crate) unwinds: Term<'g>,
    pub(crate) result: Lanes<'g>,
}

/// A pointer that is handed over, and what the callee may do through it.
type Handed<'g> = (Lane<'g>, Access);

impl Request<'_> {
    pub(super) fn new(signature: String, promises: Promises, ty: Type) -> Self {
        let (arguments, copied, other_operands) = Default::default();
        Self {
            signature,
            promises,
            ty,
            callee: None,
            target: None,
            arguments,
            copied,
            other_operands,
            is_movable: false,
            is_caught: false,
        }
    }
}

impl<'g> Encoder<'_, 'g> {
    /// `lanes` are the operands of a volatile or atomic instruction.
    pub(super) fn access_event(
        &mut self,
        inst: Inst,
        signature: String,
        lanes: Lanes<'g>,
        orders: bool,
    ) -> Result<Lanes<'g>, Unknown> {
        let (data, mut promises) = (&self.function[inst], Promises::none());
        promises.add(AttributeKind::NoUnwind);
        // A volatile store may trap.
        if !data.flags.contains(Flags::VOLATILE) || data.opcode == Opcode::Load {
            promises.add(AttributeKind::WillReturn);
        }
        if !orders {
            promises.add(AttributeKind::NoFree);
            let argument = if data.opcode == Opcode::Load { Access::READ } else { Access::all() };
            promises.memory =
                MemoryEffects { argument, inaccessible: Access::all(), other: Access::empty() };
        }
        promises.metadata =
            self.access_promises(inst)?.into_iter().map(|promise| promise.0).collect();
        let mut request = Request::new(signature, promises, data.ty);
        request.other_operands = lanes;
        let outcome = self.event(request)?;
        self.state.assume(outcome.returns);
        Ok(outcome.result)
    }

    pub(super) fn event(&mut self, mut request: Request<'g>) -> Result<Outcome<'g>, Unknown> {
        let handed = self.hand_over(&request);
        self.keep_added_promises(&request, &handed)?;
        let objects = &self.world.objects;
        let is_own = |handed: &Handed<'g>| !objects.is_own(handed.0.object, |_| true).is_zero();
        let sees_own =
            self.state.escaped.iter().any(|it| !it.is_zero()) || handed.iter().any(is_own);
        if !sees_own {
            request.promises.flags.remove(Flags::TAIL);
        }
        let (promises, memory) = (&request.promises, request.promises.memory);
        let is_event = !request.is_movable
            || (memory.argument | memory.inaccessible | memory.other).contains(Access::WRITE)
            || !(promises.has(AttributeKind::WillReturn) && promises.has(AttributeKind::NoUnwind))
            || promises.has(AttributeKind::NoReturn);
        let mut operands: Lanes<'g> = request.target.map(Lane::defined).into_iter().collect();
        operands.extend(request.arguments.iter().flatten().chain(&request.other_operands));
        let mut outcome = match is_event {
            true => self.make_event(&request, operands, &handed)?,
            false => self.pure_call(&request, &operands, sees_own)?,
        };
        let is_returned = |index: &usize| {
            promises.has_at(AttributePosition::Parameter(*index as u32), AttributeKind::Returned)
        };
        if let Some(index) = (0..request.arguments.len()).find(is_returned) {
            outcome.result = rename(&request.arguments[index], self.is_before, Choice::Undef);
        }
        if self.is_before && request.target.is_some() {
            let (reached, callee, outcome) =
                (self.state.reached(), request.callee, outcome.clone());
            self.behavior.answers.push(Answer {
                reached,
                callee,
                arguments: request.arguments,
                is_event,
                outcome,
            });
        }
        Ok(outcome)
    }

    fn hand_over(&mut self, request: &Request<'g>) -> Vec<Handed<'g>> {
        let (promises, mut handed) = (&request.promises, Vec::new());
        let positions = (0..).map(AttributePosition::Parameter).map(Some);
        let operands =
            request.arguments.iter().zip(positions).chain([(&request.other_operands, None)]);
        for (lanes, position) in operands {
            let is_copied = position.is_some_and(|position| request.copied.contains(&position));
            let captures = position.map_or(Captures::all(), |it| promises.captures(it).1);
            let access =
                promises.memory.argument & position.map_or(Access::all(), |it| promises.access(it));
            for &lane in lanes.iter().filter(|lane| lane.is_pointer) {
                if !is_copied && !captures.is_empty() {
                    self.escape(lane);
                }
                handed.push((lane, if is_copied { Access::READ } else { access }));
            }
        }
        handed
    }

    fn keep_added_promises(
        &mut self,
        request: &Request<'g>,
        handed: &[Handed<'g>],
    ) -> Result<(), Unknown> {
        let promises = &request.promises;
        for &kind in &self.contract.added {
            let is_kept = match kind {
                AttributeKind::NoUnwind => request.is_caught || promises.has(kind),
                AttributeKind::MustProgress => promises.has(AttributeKind::WillReturn),
                AttributeKind::NoRecurse => promises.has(AttributeKind::NoCallback),
                _ => promises.has(kind),
            };
            if !is_kept && !promises.has(AttributeKind::Speculatable) {
                return unsupported(format!(
                    "an added `{}` that depends on a callee",
                    kind.keyword()
                ));
            }
        }
        if !self.contract.has_added_accesses {
            return Ok(());
        }
        if !self.allows_effects(promises.memory) {
            return unsupported("an added promise about memory that depends on a callee");
        }
        for &(pointer, accesses) in handed {
            for access in accesses {
                self.undefined_if(!self.allows(self.resolve(pointer), access));
            }
        }
        Ok(())
    }

    fn make_event(
        &mut self,
        request: &Request<'g>,
        operands: Lanes<'g>,
        handed: &[Handed<'g>],
    ) -> Result<Outcome<'g>, Unknown> {
        let (graph, promises, event) = (self.graph, &request.promises, self.state.events);
        let objects_with = |wanted: Access| -> Vec<_> {
            let handed = handed.iter().filter(|it| it.1.intersects(wanted));
            handed
                .map(|it| self.resolve(rename(&[it.0], self.is_before, Choice::Checked)[0]).object)
                .collect()
        };
        let (sees_objects, written) = (objects_with(Access::all()), objects_with(Access::WRITE));
        let leaves = !promises.has(AttributeKind::NoUnwind) && !request.is_caught;
        let sees_other = !promises.memory.other.is_empty();
        self.state.know_objects(self.world.objects.own.len());
        let sees_own =
            self.world.objects.own.iter().zip(&self.state.escaped).map(|(object, &escaped)| {
                let is_left =
                    leaves && matches!(object.kind, Kind::NoAlias { is_seen_on_unwind: true, .. });
                graph.truth(is_left) | (graph.truth(sees_other) & escaped)
            });
        let sees_own = sees_own.collect();
        let (signature, at) = (self.world.number(request.signature.clone()), self.state.snapshot());
        let (callee, sees_outside) = (request.callee, sees_other || leaves);
        self.behavior.events.push(Event {
            signature,
            callee,
            promises: promises.clone(),
            operands,
            at,
            sees_outside,
            sees_own,
            sees_objects,
        });
        self.state.count_event();
        let is_any = promises.memory.other.contains(Access::WRITE);
        if is_any || !written.is_empty() {
            let mut escaped = self.state.escaped.clone();
            while escaped.pop_if(|flag| flag.is_zero()).is_some() {}
            let objects =
                written.into_iter().filter(|it| !is_any || !it.sign().is_zero()).collect();
            self.change(Change::Clobber { event, objects, is_any, escaped });
        }
        let writes = (promises.memory.argument | promises.memory.other).contains(Access::WRITE);
        if writes && !promises.has(AttributeKind::NoFree) {
            (self.state.generation, self.world.objects.may_be_freed) = (self.state.events, true);
        }
        let ending = graph.make(Op::Apply("ending", 0), 2, &[event]);
        let (returns, unwinds) = (!ending.bit(0), ending.bit(0) & ending.bit(1));
        let [no_return, no_unwind, will_return] =
            [AttributeKind::NoReturn, AttributeKind::NoUnwind, AttributeKind::WillReturn]
                .map(|kind| graph.truth(promises.has(kind)));
        self.undefined_if(
            (no_return & returns) | (no_unwind & unwinds) | (will_return & !returns & !unwinds),
        );
        let (returns, unwinds) =
            (!no_return & (returns | (no_unwind & will_return)), !no_unwind & unwinds);
        Ok(Outcome {
            event,
            returns,
            unwinds,
            result: self.unknown_lanes("answer", 0, &[event], request.ty)?,
        })
    }

    fn pure_call(
        &mut self,
        request: &Request<'g>,
        operands: &[Lane<'g>],
        sees_own: bool,
    ) -> Result<Outcome<'g>, Unknown> {
        let (graph, memory) = (self.graph, request.promises.memory);
        let mut arguments = Vec::new();
        for &operand in operands {
            self.world.spread_changes_values |= !operand.spread.is_zero();
            // The callee can tell `undef` from any one value.
            let [first, second] =
                [(); 2].map(|()| rename(&[operand], self.is_before, Choice::Checked)[0]);
            arguments.extend(first.terms().map(|term| {
                if term == first.poison { term } else { first.poison.select(term.like(0u8), term) }
            }));
            arguments.push(!first.poison & first.differs(second));
        }
        if !(memory.argument | memory.other).is_empty() || !request.copied.is_empty() {
            arguments.extend([
                self.world.memories.version(self.state.memory, sees_own),
                self.state.generation,
            ]);
            arguments.extend(self.state.dead.iter().filter(|_| sees_own));
        }
        arguments.extend((!memory.inaccessible.is_empty()).then_some(self.state.events));
        let function = self.world.number(format!(
            "{} {} {sees_own}",
            request.signature,
            request.promises.describe()
        ));
        if !request.promises.has(AttributeKind::Speculatable) {
            self.undefined_if(graph.make(Op::Apply("undefined", function), 1, &arguments));
        }
        let result = self.unknown_lanes("result", function, &arguments, request.ty)?;
        Ok(Outcome {
            event: self.state.events,
            returns: graph.truth(true),
            unwinds: graph.truth(false),
            result,
        })
    }

    /// Any value of `ty` or poison, as a function of `arguments`.
    pub(super) fn unknown_lanes(
        &mut self,
        name: &'static str,
        function: u32,
        arguments: &[Term<'g>],
        ty: Type,
    ) -> Result<Lanes<'g>, Unknown> {
        let mut lanes = Vec::new();
        for (index, scalar) in self.scalars(ty)?.into_iter().enumerate() {
            let op = Op::Apply(name, self.world.number(format!("{function} {index}")));
            let lane = unpack(self.graph.make(
                op,
                self.width(scalar)? + 1 + OBJECT_BITS + BASIS_BITS,
                arguments,
            ));
            lanes.push(if scalar.is_pointer() {
                self.null_is_valid(scalar);
                let object = self.world.objects.reachable(lane.object, &self.state.escaped);
                Lane { object, basis: self.any_basis(lane.basis), is_pointer: true, ..lane }
            } else {
                Lane::new(lane.bits, lane.poison)
            });
        }
        Ok(lanes)
    }
}
