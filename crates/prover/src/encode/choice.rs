//! `undef`, `freeze`, and the uses of a value that must not be `undef`.
//!
//! A value that may be `undef` holds choices of the kind [`Choice::Undef`]. Each use gets a copy with
//! new ones, so `%x + %x` can be odd.

use ir::Operand;
use rustc_hash::FxHashMap;

use super::objects::{BASIS_BITS, OBJECT_BITS};
use super::{Chosen, Encoder, Lane, Lanes, Undef, unsupported};
use crate::Unknown;
use crate::instantiate::{Instantiation, choices_in};
use crate::term::{Choice, Graph, Op, Term, Variable};

/// Where a choice comes from.
#[derive(Clone, Copy)]
pub(crate) enum Origin {
    Undef,
    Freeze,
    Nan,
    /// The sign of a zero, or another of two results that are both allowed.
    Either,
    /// The lanes of all arguments are counted together.
    Argument(u32),
}

impl Origin {
    pub(crate) fn number(self) -> u32 {
        match self {
            Self::Undef => 0,
            Self::Freeze => 1,
            Self::Nan => 2,
            Self::Either => 3,
            Self::Argument(lane) => 4 + lane,
        }
    }

    pub(super) fn choose(
        self,
        graph: &Graph,
        width: u32,
        is_before: bool,
        kind: Choice,
    ) -> Term<'_> {
        graph.variable(width, Variable::Choice { is_before, kind, origin: self.number() })
    }
}

/// A copy with a new choice of `kind` for each `undef`.
pub(crate) fn rename<'g>(lanes: &[Lane<'g>], is_before: bool, kind: Choice) -> Lanes<'g> {
    let replace = |old: Term<'g>| match *old.op() {
        Op::Variable(_, Variable::Choice { origin, .. }) => {
            old.graph().variable(old.width(), Variable::Choice { is_before, kind, origin })
        }
        _ => old,
    };
    let mut done = FxHashMap::default();
    let mut copy = |term: Term<'g>| term.substitute(&mut done, |it| it.contents().undef, replace);
    lanes.iter().map(|&lane| if lane.has_undef() { lane.map(&mut copy) } else { lane }).collect()
}

/// Whether two uses that choose far apart differ. That spares a solver the search for them.
fn surely_varies(bits: Term<'_>) -> Term<'_> {
    let [low, high] = [bits.like(0u8), !bits.like(0u8)].map(|wanted| {
        let mut choices = Instantiation::new(|contents| contents.undef);
        choices.steer(bits, wanted);
        choices.apply(bits)
    });
    low.differs(high)
}

impl<'g> Encoder<'_, 'g> {
    /// One use of an operand of the current instruction.
    pub(super) fn operand(&mut self, operand: Operand) -> Result<Lanes<'g>, Unknown> {
        let lanes = if self.function.kind(operand.value).is_local() {
            let Some(defined) = self.state.values.get(&operand.value) else {
                return unsupported("a use that its definition does not dominate");
            };
            // The first use can have the value's own choices.
            match defined.is_used.replace(true) {
                true => rename(&defined.lanes, self.is_before, Choice::Undef),
                false => defined.lanes.clone(),
            }
        } else {
            self.constant(self.function, operand.value)?
        };
        Ok(lanes)
    }

    /// The lane of an operand that has one.
    pub(super) fn scalar(&mut self, operand: Operand) -> Result<Lane<'g>, Unknown> {
        match self.recorded(operand)?[..] {
            [lane] => Ok(lane),
            _ => unsupported(format!("an operand of type `{}` here", operand.ty)),
        }
    }

    /// Like [`operand`](Self::operand), for an instruction that computes with the value. Its choices
    /// become part of a counterexample.
    pub(super) fn recorded(&mut self, operand: Operand) -> Result<Lanes<'g>, Unknown> {
        let lanes = self.operand(operand)?;
        if let Some(inst) = self.inst.filter(|_| lanes.iter().any(|lane| lane.has_undef())) {
            let position =
                self.function.operands(inst).iter().position(|it| it.span == operand.span);
            self.record(position, &lanes);
        }
        Ok(lanes)
    }

    pub(super) fn record(&mut self, operand: Option<usize>, lanes: &[Lane<'g>]) {
        let has_choice = lanes.iter().any(|lane| lane.bits.contents().choice_after);
        if let Some(inst) = self.inst.filter(|_| has_choice && !self.is_before) {
            let (reached, lanes) = (self.state.reached(), lanes.to_vec());
            self.behavior.choices.push(Chosen { inst, operand, reached, lanes });
        }
    }

    pub(super) fn choose(&self, width: u32, kind: Choice, origin: Origin) -> Term<'g> {
        origin.choose(self.graph, width, self.is_before, kind)
    }

    /// A choice that an operation makes for its result. With an `undef` operand each use of the
    /// result makes it again, so then it does not count as frozen.
    pub(super) fn choose_result(&self, width: u32, origin: Origin) -> Term<'g> {
        let kind = match self.world.undef {
            Undef::Nowhere | Undef::AsSpread => Choice::Frozen,
            Undef::Anywhere | Undef::InLanes(_) => Choice::Checked,
        };
        self.choose(width, kind, origin)
    }

    /// Any value that is not poison.
    pub(super) fn any_lane(&self, width: u32, is_pointer: bool, kind: Choice) -> Lane<'g> {
        let origin = if kind == Choice::Undef { Origin::Undef } else { Origin::Freeze };
        let lane = Lane::defined(self.choose(width, kind, origin));
        if !is_pointer {
            return lane;
        }
        let [object, basis] = [OBJECT_BITS, BASIS_BITS].map(|bits| self.choose(bits, kind, origin));
        Lane { object, basis, is_pointer, ..lane }
    }

    pub(super) fn freeze(&mut self, operand: Operand) -> Result<Lanes<'g>, Unknown> {
        let lanes = rename(&self.operand(operand)?, self.is_before, Choice::Frozen);
        let lanes: Lanes<'g> = lanes.into_iter().map(|lane| self.any_member(lane)).collect();
        let frozen = lanes.into_iter().zip(self.scalars(operand.ty)?).map(|(lane, ty)| {
            let any = self.any_lane(lane.bits.width(), ty.is_pointer(), Choice::Frozen);
            Lane::select(lane.poison, any, Lane { poison: any.poison, ..lane })
        });
        Ok(frozen.collect())
    }

    /// Behaviour is undefined if a lane is poison or `undef`, where `condition` holds. Gives the one
    /// value that it has otherwise.
    pub(super) fn well_defined_if(&mut self, condition: Term<'g>, mut lane: Lane<'g>) -> Lane<'g> {
        let mut undefined = self.graph.truth(false);
        // An argument that cannot be `undef` here is simply its value from here on.
        for is_undef in self.undef_arguments_in(lane.bits) {
            let given = |term: Term<'g>, truth| {
                let mut done = FxHashMap::from_iter([(is_undef, is_undef.like(truth))]);
                term.substitute(&mut done, |it| it.contents().undef, |choice| choice)
            };
            if surely_varies(given(lane.bits, true)).is_ones() {
                self.behavior.checked_arguments.push(is_undef);
                (lane, undefined) = (lane.map(|term| given(term, false)), undefined | is_undef);
            }
        }
        let [first, second] = [(); 2].map(|()| rename(&[lane], self.is_before, Choice::Checked)[0]);
        undefined |= first.poison | first.bits.differs(second.bits);
        if self.is_before {
            undefined |= surely_varies(lane.bits);
        }
        self.undefined_if(condition & undefined);
        self.undefined_by_spread(condition & !first.spread.is(0));
        let spread = condition.select(first.spread.like(0u8), first.spread);
        Lane { poison: first.poison & !condition, spread, ..first }
    }

    /// For each argument whose choice is in `term`, whether it is `undef`.
    fn undef_arguments_in(&self, term: Term<'g>) -> Vec<Term<'g>> {
        let choices = choices_in([term], |contents| contents.undef);
        let has = |lane: u32| {
            let wanted = Origin::Argument(lane).number();
            choices.iter().any(|it| matches!(*it.op(), Op::Variable(_, Variable::Choice { origin, .. }) if origin == wanted))
        };
        self.world
            .arguments
            .iter()
            .zip(0..)
            .filter(|it| has(it.1))
            .map(|it| it.0.is_undef)
            .collect()
    }

    pub(super) fn well_defined(&mut self, lane: Lane<'g>) -> Lane<'g> {
        self.well_defined_if(self.graph.truth(true), lane)
    }

    pub(super) fn well_defined_operand(&mut self, operand: Operand) -> Result<Lane<'g>, Unknown> {
        let lane = self.scalar(operand)?;
        Ok(self.well_defined(lane))
    }
}
