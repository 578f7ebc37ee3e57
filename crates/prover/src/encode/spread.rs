//! `undef` arguments without a choice for each use, which would copy a value as often as it is used.
//!
//! A value that comes from an `undef` is a set, and what an instruction gives depends only on the
//! sets of its operands. So a lane holds one member, and a number for the set: its *spread*, which is
//! 0 for a set of one. The numbers are uninterpreted, so this proves only what computes the same
//! expressions in both functions. That is what passes on control flow leave.

use ir::Opcode;

use super::instruction::Operation;
use super::{Encoder, Lane, Lanes, Origin};
use crate::term::{Choice, Op, Term};

pub(super) const SPREAD_BITS: u32 = 16;

impl<'g> Encoder<'_, 'g> {
    fn is_spread(&self, lanes: &[Lane<'g>]) -> Term<'g> {
        self.graph.any(lanes.iter().map(|lane| !lane.spread.is(0)))
    }

    fn of_sets(&mut self, what: String, width: u32, operands: &[Lane<'g>]) -> Term<'g> {
        let arguments: Vec<_> = operands.iter().flat_map(|lane| lane.terms()).collect();
        self.graph.make(Op::Apply("of sets", self.world.number(what)), width, &arguments)
    }

    /// Gives the result of an operation its spread. `describe` tells that operation from all others.
    pub(super) fn spread(
        &mut self,
        mut result: Lanes<'g>,
        operands: &[Lane<'g>],
        describe: impl Fn() -> String,
    ) -> Lanes<'g> {
        let is_spread = self.is_spread(operands);
        for (index, lane) in result.iter_mut().enumerate().filter(|_| !is_spread.is_zero()) {
            let spread = self.of_sets(format!("{} {index}", describe()), SPREAD_BITS, operands);
            // A mask, since a query is split into cases at each selection.
            lane.spread = spread & is_spread.resize_signed(SPREAD_BITS);
        }
        result
    }

    pub(super) fn spread_operation(
        &mut self,
        mut result: Lanes<'g>,
        operation: &Operation<'g>,
    ) -> Lanes<'g> {
        let Operation { opcode, flags, predicate, ty, subject_type, .. } = *operation;
        let operands: Lanes<'g> =
            operation.operands.iter().flat_map(|operand| operand.1.iter().copied()).collect();
        let is_spread = self.is_spread(&operands);
        if is_spread.is_zero() {
            return result;
        }
        let types: Vec<_> =
            operation.operands.iter().map(|operand| operand.0.to_string()).collect();
        let describe =
            || format!("{opcode:?} {flags:?} {predicate:?} {ty} {subject_type} {types:?}");
        if matches!(opcode, Opcode::UDiv | Opcode::SDiv | Opcode::URem | Opcode::SRem) {
            let is_undefined = self.of_sets(describe(), 1, &operands);
            self.undefined_by_spread(is_spread & is_undefined);
        }
        let plain = result.clone();
        result = self.spread(result, &operands, describe);
        match (opcode, operands.as_slice(), result.as_mut_slice()) {
            // The inverse of a condition has as many values as the condition.
            (Opcode::Xor, [x, y], [lane]) if y.bits.value().is_some() && y.spread.is_zero() => {
                lane.spread |= (!x.spread.is(0)).resize(SPREAD_BITS);
            }
            (Opcode::Select, [condition, _, _], [lane]) if flags.is_empty() => {
                let is_one = condition.spread.is(0).resize_signed(SPREAD_BITS);
                lane.spread = (plain[0].spread & is_one) | (lane.spread & !is_one);
            }
            // Nothing more is known of the others.
            _ => {}
        }
        result
    }

    /// One member of the lane's set, as `freeze` picks it.
    pub(super) fn any_member(&mut self, lane: Lane<'g>) -> Lane<'g> {
        if lane.spread.is_zero() {
            return lane;
        }
        self.world.spread_changes_values = true;
        let which = Lane::defined(self.choose(lane.bits.width(), Choice::Frozen, Origin::Freeze));
        let member = self.of_sets("freeze".into(), lane.bits.width() + 1, &[lane, which]);
        let member =
            Lane { bits: member.extract(0, lane.bits.width()), poison: member.sign(), ..lane };
        Lane { spread: lane.spread.like(0u8), ..Lane::select(lane.spread.is(0), lane, member) }
    }

    pub(super) fn undefined_by_spread(&mut self, condition: Term<'g>) {
        self.undefined_if(condition);
        self.behavior.undefined_by_spread |= self.state.reached() & condition;
    }
}
