//! `cmpxchg` and `atomicrmw`. There is one thread, so they are a load and a store.

use std::cmp::Ordering;

use ir::{Flags, Intrinsic, Opcode, Predicate, RmwOperation, Type};

use super::Machine;
use super::access::Site;
use crate::arithmetic::float::{NanRule, Operation};
use crate::arithmetic::integer_intrinsic::{self, Formula};
use crate::bits::Bits;
use crate::datum::{Datum, Lanes};
use crate::shape::Leaf;
use crate::stop::{Result, Stop};
use crate::trace::Step;
use crate::value::Scalar;

impl Machine<'_, '_> {
    pub(super) fn exchange(
        &mut self,
        site: Site<'_>,
        ty: Type,
        old: Datum,
        expected: &Datum,
        new: &Datum,
    ) -> Result<Datum> {
        let leaf = self.leaf(expected.ty)?;
        let is_equal =
            self.compare(Predicate::Eq, Flags::empty(), leaf, old.scalar(), expected.scalar());
        let mut is_equal = self.datum(Type::I1, is_equal);
        self.trace_step(
            Step::Compare(Predicate::Eq),
            &[old.clone(), expected.clone()],
            &mut is_equal,
        );
        if !is_equal.scalar().is_concrete() {
            return Err(Stop::undecided("exchanges an unspecified value"));
        }
        if !self.concrete(&is_equal)?.is_zero() {
            self.store(site, new)?;
        }
        let node = self.trace_lanes(&[old.node, is_equal.node]);
        Ok(Datum { node, ..self.datum(ty, vec![old.scalar().clone(), is_equal.scalar().clone()]) })
    }

    /// Gives `old` back.
    pub(super) fn modify(
        &mut self,
        site: Site<'_>,
        operation: RmwOperation,
        old: Datum,
        value: &Datum,
    ) -> Result<Datum> {
        let leaf = self.leaf(old.ty)?;
        let lanes = Lanes::build(old.lanes.len(), |index| {
            self.modify_lane(operation, leaf, [old.lanes.lane(index), value.lanes.lane(index)])
        })?;
        self.store(site, &self.datum(old.ty, lanes))?;
        Ok(old)
    }

    fn modify_lane(
        &mut self,
        operation: RmwOperation,
        leaf: Leaf,
        [old, value]: [&Scalar; 2],
    ) -> Result<Scalar> {
        let flags = Flags::empty();
        let float = |machine: &mut Self, operation| {
            Ok(machine.float(operation, flags, leaf, leaf, &[old.clone(), value.clone()]))
        };
        let like = |intrinsic| integer_intrinsic::formula(intrinsic).ok_or_else(Stop::invalid);
        let formula: Formula = match operation {
            RmwOperation::Xchg => return Ok(value.clone()),
            RmwOperation::Add => return self.binary(Opcode::Add, flags, leaf, old, value),
            RmwOperation::Sub => return self.binary(Opcode::Sub, flags, leaf, old, value),
            RmwOperation::And => return self.binary(Opcode::And, flags, leaf, old, value),
            RmwOperation::Or => return self.binary(Opcode::Or, flags, leaf, old, value),
            RmwOperation::Xor => return self.binary(Opcode::Xor, flags, leaf, old, value),
            RmwOperation::Nand => |[a, b, _]| Some(a.and(b).not()),
            RmwOperation::Max => like(Intrinsic::Smax)?,
            RmwOperation::Min => like(Intrinsic::Smin)?,
            RmwOperation::UMax => like(Intrinsic::Umax)?,
            RmwOperation::UMin => like(Intrinsic::Umin)?,
            RmwOperation::USubSat => like(Intrinsic::UsubSat)?,
            RmwOperation::UIncWrap => |[a, b, _]| {
                Some(if a.cmp_unsigned(b).is_ge() { Bits::zero(a.width()) } else { a.not().neg() })
            },
            RmwOperation::UDecWrap => |[a, b, _]| {
                Some(if a.is_zero() || a.cmp_unsigned(b).is_gt() {
                    b.clone()
                } else {
                    a.neg().not()
                })
            },
            RmwOperation::USubCond => {
                |[a, b, _]| Some(if a.cmp_unsigned(b).is_ge() { a.sub(b) } else { a.clone() })
            }
            RmwOperation::FAdd => return float(self, Operation::Add),
            RmwOperation::FSub => return float(self, Operation::Sub),
            RmwOperation::FMax => {
                return float(
                    self,
                    Operation::Extreme(Ordering::Greater, NanRule::IgnoreWithEitherZero),
                );
            }
            RmwOperation::FMin => {
                return float(
                    self,
                    Operation::Extreme(Ordering::Less, NanRule::IgnoreWithEitherZero),
                );
            }
            RmwOperation::FMaximum => {
                return float(self, Operation::Extreme(Ordering::Greater, NanRule::Propagate));
            }
            RmwOperation::FMinimum => {
                return float(self, Operation::Extreme(Ordering::Less, NanRule::Propagate));
            }
            RmwOperation::FMaximumNum => {
                return float(self, Operation::Extreme(Ordering::Greater, NanRule::Ignore));
            }
            RmwOperation::FMinimumNum => {
                return float(self, Operation::Extreme(Ordering::Less, NanRule::Ignore));
            }
        };
        let operands = [self.number(old, leaf), self.number(value, leaf)];
        Ok(integer_intrinsic::apply(formula, true, leaf.width, &operands))
    }
}
