//! The instructions and constant expressions that only compute a value.

use std::ops::Range;

use ir::{ConstantExpression, Flags, InstData, Opcode, Predicate, Type, TypeKind};

use super::Machine;
use crate::arithmetic::{float, integer, repack::repack};
use crate::bits::Bits;
use crate::datum::{Datum, Lanes};
use crate::shape::Leaf;
use crate::stop::{Result, Stop};
use crate::taint::Taint;
use crate::trace::{Node, NodeId, Step};
use crate::value::{ObjectId, Scalar};
use crate::verdict::Side;

#[derive(Clone, Copy)]
pub(super) struct Operation {
    pub(super) opcode: Opcode,
    pub(super) flags: Flags,
    pub(super) predicate: Option<Predicate>,
    pub(super) ty: Type,
}

impl From<&InstData> for Operation {
    fn from(&InstData { opcode, flags, predicate, ty, .. }: &InstData) -> Self {
        Self { opcode, flags, predicate, ty }
    }
}

impl Operation {
    pub(super) fn of_constant(expression: &ConstantExpression, ty: Type) -> Self {
        let &ConstantExpression { opcode, flags, predicate, .. } = expression;
        Self { opcode, flags, predicate, ty }
    }
}

impl Machine<'_, '_> {
    pub(super) fn compute(&mut self, operation: Operation, operands: &[Datum]) -> Result<Datum> {
        let Operation { opcode, flags, ty, .. } = operation;
        if opcode.is_terminator() || opcode >= Opcode::VaArg || opcode == Opcode::Phi {
            let is_invalid = matches!(opcode, Opcode::Invalid | Opcode::Phi);
            return Err(if is_invalid {
                Stop::invalid()
            } else {
                Stop::unsupported(format_args!("`{opcode}`"))
            });
        }
        let [first, rest @ ..] = operands else { return Err(Stop::invalid()) };
        let (lanes, node) = match (opcode, rest) {
            (Opcode::Select, [if_true, if_false]) => {
                return self.select(flags, first, if_true, if_false);
            }
            (Opcode::Freeze, _) => (self.freeze(first)?, first.node),
            (Opcode::BitCast, _) if ty.scalar().is_pointer() => (first.lanes.clone(), first.node),
            (Opcode::BitCast, _) => {
                let count = self.program.shape(ty)?.leaves.len();
                let lanes = self.recut(&first.lanes, self.leaf(first.ty)?, self.leaf(ty)?.width);
                (
                    lanes,
                    if count == 1 && first.lanes.len() == 1 { first.node } else { NodeId::NONE },
                )
            }
            (Opcode::ExtractElement, [index]) => {
                let lane = self.lane_index(index, first.lanes.len())?;
                (lane.map_or_else(|it| it, |index| first.lanes[index].clone()).into(), NodeId::NONE)
            }
            (Opcode::InsertElement, [element, index]) => match self
                .lane_index(index, first.lanes.len())?
            {
                Ok(index) => {
                    (splice(&first.lanes, index..index + 1, &element.lanes)?.into(), NodeId::NONE)
                }
                Err(scalar) => (self.splat(ty, scalar)?, NodeId::NONE),
            },
            (Opcode::ShuffleVector, [second, mask]) => {
                (shuffle(&first.lanes, &second.lanes, &mask.lanes), NodeId::NONE)
            }
            (Opcode::ExtractValue, indices) => {
                let range = self.member(first.ty, indices)?;
                let node = first.node.lane(range.start);
                (first.lanes.get(range).ok_or_else(Stop::invalid)?.to_vec().into(), node)
            }
            (Opcode::InsertValue, [element, indices @ ..]) => {
                let range = self.member(first.ty, indices)?;
                let nodes = |it: &Datum| {
                    (0..it.lanes.len()).map(|lane| it.node.lane(lane)).collect::<Vec<_>>()
                };
                let node =
                    self.trace_lanes(&splice(&nodes(first), range.clone(), &nodes(element))?);
                (splice(&first.lanes, range, &element.lanes)?.into(), node)
            }
            (
                Opcode::Select
                | Opcode::ExtractElement
                | Opcode::InsertElement
                | Opcode::ShuffleVector
                | Opcode::InsertValue,
                _,
            ) => return Err(Stop::invalid()),
            _ => return self.lanewise(operation, operands),
        };
        Ok(Datum { node, ..self.datum(ty, lanes) })
    }

    fn lanewise(&mut self, operation: Operation, operands: &[Datum]) -> Result<Datum> {
        let ([first, second, ..] | [first @ second]) = operands else {
            return Err(Stop::invalid());
        };
        let (from, to) = (self.leaf(first.ty)?, self.leaf(operation.ty)?);
        if self.taint.contains(Taint::SIGN_ONLY) {
            self.use_sign(operation, first, second);
        }
        let lanes = Lanes::build(first.lanes.len(), |index| {
            self.compute_lane(
                operation,
                from,
                to,
                first.lanes.lane(index),
                second.lanes.lane(index),
            )
        })?;
        let mut result = self.datum(operation.ty, lanes);
        let step = match (operation.opcode, operation.predicate) {
            (Opcode::ICmp, Some(predicate)) => Step::Compare(predicate),
            (Opcode::FCmp, _) => Step::CompareFloats,
            (opcode, _) if opcode.is_int_binary() => Step::Binary(opcode),
            _ if from.ty.is_float() || to.ty.is_float() => Step::Opaque,
            _ => Step::Resize(from.width),
        };
        self.trace_step(step, operands, &mut result);
        if operation.opcode == Opcode::Sub {
            self.steer_distance(first, second);
        }
        Ok(result)
    }

    /// A comparison with zero sees only the sign. Anything else may see the magnitude.
    fn use_sign(&mut self, operation: Operation, first: &Datum, second: &Datum) {
        let bound =
            second.scalar().bits().filter(|_| second.taint.is_empty()).map(Bits::low_signed);
        let sees_only_sign = match (operation.opcode, operation.predicate, bound) {
            (Opcode::ICmp, Some(Predicate::Sgt), Some(-1))
            | (Opcode::ICmp, Some(Predicate::Slt), Some(1)) => true,
            (Opcode::ICmp, _, Some(0)) => true,
            (Opcode::SExt, ..) => return,
            _ => false,
        };
        self.taint.remove(Taint::SIGN_ONLY);
        if !sees_only_sign || first.lanes.len() != 1 {
            self.taint_result(Taint::GUESS, "the magnitude of a comparison's result");
        }
    }

    /// A unary operation has its operand twice.
    #[inline]
    fn compute_lane(
        &mut self,
        operation: Operation,
        from: Leaf,
        to: Leaf,
        left: &Scalar,
        right: &Scalar,
    ) -> Result<Scalar> {
        let Operation { opcode, flags, predicate, .. } = operation;
        let float = |machine: &mut Self, operation| {
            Ok(machine.float(operation, flags, from, to, &[left.clone(), right.clone()]))
        };
        let float_unary = |machine: &mut Self, operation| {
            Ok(machine.float(operation, flags, from, to, std::slice::from_ref(left)))
        };
        match (opcode, predicate) {
            (Opcode::FAdd, _) => float(self, float::Operation::Add),
            (Opcode::FSub, _) => float(self, float::Operation::Sub),
            (Opcode::FMul, _) => float(self, float::Operation::Mul),
            (Opcode::FDiv, _) => float(self, float::Operation::Div),
            (Opcode::FRem, _) => float(self, float::Operation::Rem),
            (Opcode::FNeg, _) => float_unary(self, float::Operation::Neg),
            (Opcode::FpExt | Opcode::FpTrunc, _) => float_unary(self, float::Operation::Convert),
            (Opcode::FCmp, Some(predicate)) => {
                Ok(self.compare_floats(predicate, flags, from, [left, right]))
            }
            (Opcode::UiToFp | Opcode::SiToFp, _) => {
                Ok(self.integer_to_float(opcode == Opcode::SiToFp, flags, from, to, left))
            }
            (Opcode::FpToUi | Opcode::FpToSi, _) => {
                Ok(self.float_to_integer(opcode == Opcode::FpToSi, false, from, to, left))
            }
            (Opcode::ICmp, Some(predicate)) => {
                Ok(self.compare(predicate, flags, from, left, right))
            }
            (Opcode::PtrToInt | Opcode::PtrToAddr, _) if from.width == to.width => {
                Ok(match left.pointer() {
                    Some(pointer) if pointer.object == ObjectId::Null => self.number(left, from),
                    _ => left.clone(),
                })
            }
            (Opcode::IntToPtr, _) => {
                let integer = match from.width == to.width {
                    true => left.clone(),
                    false => integer::resize(
                        Opcode::ZExt,
                        flags,
                        from.width,
                        to.width,
                        self.number(left, from),
                    ),
                };
                Ok(self.pointer_from(integer, to))
            }
            (Opcode::AddrSpaceCast, _) => {
                if left
                    .pointer()
                    .is_some_and(|it| matches!(it.object, ObjectId::Null | ObjectId::Absolute(_)))
                {
                    self.taint_result(Taint::GUESS, "how the target casts between address spaces");
                }
                Ok(if matches!(left, Scalar::Partial(_)) { Scalar::Unknown } else { left.clone() })
            }
            (Opcode::Trunc, _) if *left == Scalar::Undef && flags.is_empty() => Ok(Scalar::Undef),
            (
                Opcode::Trunc | Opcode::ZExt | Opcode::SExt | Opcode::PtrToInt | Opcode::PtrToAddr,
                _,
            ) => Ok(integer::resize(opcode, flags, from.width, to.width, self.number(left, from))),
            _ if opcode.is_int_binary() => self.binary(opcode, flags, to, left, right),
            _ => Err(Stop::invalid()),
        }
    }

    #[inline]
    pub(super) fn binary(
        &mut self,
        opcode: Opcode,
        flags: Flags,
        leaf: Leaf,
        left: &Scalar,
        right: &Scalar,
    ) -> Result<Scalar> {
        if !matches!((left, right), (Scalar::Bits(_), Scalar::Bits(_))) {
            if let Some(result) = self.pointer_arithmetic(opcode, leaf.width, left, right) {
                return Ok(result);
            }
            let gives_any_value = matches!(opcode, Opcode::Add | Opcode::Sub | Opcode::Xor);
            if gives_any_value && flags.is_empty() && is_undef_beside_value(left, right) {
                return Ok(Scalar::Undef);
            }
            if matches!(opcode, Opcode::UDiv | Opcode::URem | Opcode::SDiv | Opcode::SRem)
                && *right == Scalar::Undef
            {
                return integer::binary(opcode, flags, leaf.width, &[Scalar::Undef, Scalar::Undef]);
            }
        }
        integer::binary(
            opcode,
            flags,
            leaf.width,
            &[self.number(left, leaf), self.number(right, leaf)],
        )
    }

    /// `icmp`, of integers or of pointers.
    pub(super) fn compare(
        &mut self,
        predicate: Predicate,
        flags: Flags,
        leaf: Leaf,
        left: &Scalar,
        right: &Scalar,
    ) -> Scalar {
        if let Some(truth) = self.compare_places(predicate, left, right) {
            return truth.into();
        }
        let is_equality = matches!(predicate, Predicate::Eq | Predicate::Ne);
        if is_equality && flags.is_empty() && is_undef_beside_value(left, right) {
            return Scalar::Undef;
        }
        integer::compare(
            predicate,
            flags,
            leaf.width,
            &[self.number(left, leaf), self.number(right, leaf)],
        )
    }

    /// The same bits in lanes of `width` bits.
    pub(super) fn recut(&mut self, lanes: &Lanes, from: Leaf, width: u32) -> Lanes {
        if from.width == width {
            return lanes.clone();
        }
        let is_all_undef = lanes.iter().all(|lane| *lane == Scalar::Undef);
        let lane = |lane: &Scalar| match lane {
            Scalar::Undef if is_all_undef || from.width.is_multiple_of(width) => Scalar::Undef,
            _ => self.number(lane, from),
        };
        let lanes = lanes.iter().map(lane).collect();
        repack(lanes, from.width, width, self.world.is_big_endian())
    }

    fn select(
        &mut self,
        flags: Flags,
        condition: &Datum,
        first: &Datum,
        second: &Datum,
    ) -> Result<Datum> {
        // Some folds take the flags to speak of both arms.
        let is_open = |machine: &Self, lane| {
            machine.side == Side::Before
                && [first, second]
                    .iter()
                    .any(|it| machine.breaks_flags(flags, it.ty, it.lanes.lane(lane)))
        };
        let mut result = match &condition.lanes[..] {
            [Scalar::Bits(truth)] if !(0..first.lanes.len()).any(|lane| is_open(self, lane)) => {
                let [chosen, other] =
                    if truth.is_zero() { [second, first] } else { [first, second] };
                let mut result = Datum { taint: chosen.taint | condition.taint, ..chosen.clone() };
                if condition.node.exists() && result.lanes.len() == 1 {
                    let values = [truth.low(), self.steered_value(other.scalar())];
                    let operands = [condition.node, chosen.node];
                    let node = Node { step: Step::Select, width: 64, operands, values };
                    result.node = self.log.steering.trace.push(node);
                }
                result
            }
            conditions => {
                let conditions: Vec<_> =
                    conditions.iter().map(|it| self.number(it, Leaf::int(1))).collect();
                let conditions = Lanes::from(conditions);
                let lanes = Lanes::build(first.lanes.len(), |index| {
                    let (first, second) = (first.lanes.lane(index), second.lanes.lane(index));
                    Ok(match conditions.lane(index) {
                        poison @ (Scalar::Poison | Scalar::Unknown) => poison.clone(),
                        _ if is_open(self, index) => Scalar::Unknown,
                        Scalar::Bits(truth) if truth.is_zero() => second.clone(),
                        Scalar::Bits(_) => first.clone(),
                        _ => first.join(second),
                    })
                })?;
                if lanes.contains(&Scalar::Unknown) && condition.taint.is_empty() {
                    self.log.open_bits = self.log.open_bits.max(1);
                }
                self.datum(first.ty, lanes)
            }
        };
        self.apply_float_flags(flags, &mut result)?;
        Ok(result)
    }

    /// The lane that an index names, or else what the operation gives.
    fn lane_index(
        &mut self,
        index: &Datum,
        count: usize,
    ) -> Result<std::result::Result<usize, Scalar>> {
        if self.side == Side::Before && *index.scalar() == Scalar::Undef {
            return Ok(Err(Scalar::Poison));
        }
        Ok(match self.number(index.scalar(), self.leaf(index.ty)?) {
            Scalar::Bits(index) if index.saturated() < count as u64 => Ok(index.low() as usize),
            Scalar::Bits(_) | Scalar::Poison => Err(Scalar::Poison),
            _ => Err(Scalar::Unknown),
        })
    }

    /// The lanes of the member of an aggregate that `indices` lead to.
    fn member(&self, mut ty: Type, indices: &[Datum]) -> Result<Range<usize>> {
        let (module, mut start) = (self.program.module, 0);
        let count = |ty| Ok(self.program.shape(ty)?.leaves.len());
        for index in indices {
            let index = index.scalar().bits().ok_or_else(Stop::invalid)?.low() as usize;
            let member = module.element_type(ty, index as u64).ok_or_else(Stop::invalid)?;
            start += match module.resolve(ty).kind() {
                TypeKind::Struct { fields, .. } => {
                    fields[..index].iter().map(|&it| count(it)).sum::<Result<usize>>()?
                }
                _ => index * count(member)?,
            };
            ty = member;
        }
        Ok(start..start + count(ty)?)
    }
}

/// Whether one operand is `undef` and neither may be poison.
fn is_undef_beside_value(left: &Scalar, right: &Scalar) -> bool {
    let operands = [left, right];
    operands.contains(&&Scalar::Undef)
        && !operands.iter().any(|it| matches!(it, Scalar::Poison | Scalar::Unknown))
}

fn shuffle(first: &Lanes, second: &Lanes, mask: &Lanes) -> Lanes {
    let lane = |index: &Scalar| match index.bits().map(|index| index.low() as usize) {
        Some(index) if index < first.len() => first[index].clone(),
        Some(index) => second.lane(index - first.len()).clone(),
        // Up to LLVM 16 an `undef` in the mask gave `undef`, and since then it is read as poison.
        None if *index == Scalar::Undef => Scalar::Undef,
        None => Scalar::Poison,
    };
    mask.iter().map(lane).collect::<Vec<_>>().into()
}

pub(super) fn splice<T: Clone>(whole: &[T], range: Range<usize>, part: &[T]) -> Result<Vec<T>> {
    let mut lanes = whole.to_vec();
    let place = lanes.get_mut(range).filter(|place| place.len() == part.len());
    place.ok_or_else(Stop::invalid)?.clone_from_slice(part);
    Ok(lanes)
}
