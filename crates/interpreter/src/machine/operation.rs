//! The instructions and constant expressions that only compute a value.

use std::ops::Range;

use ir::{ConstantExpression, Flags, InstData, Opcode, Predicate, Type, TypeKind};

use super::{Machine, Side, Typed, operand};
use crate::arithmetic::{integer, repack::repack};
use crate::caveat::Caveat;
use crate::shape::Leaf;
use crate::stop::{Result, Stop};
use crate::value::{Lanes, ObjectId, Scalar};

#[derive(Clone, Copy)]
pub(super) struct Operation {
    pub(super) opcode: Opcode,
    pub(super) flags: Flags,
    pub(super) predicate: Option<Predicate>,
    pub(super) ty: Type,
    pub(super) subject_type: Type,
}

impl From<&InstData> for Operation {
    fn from(&InstData { opcode, flags, predicate, ty, subject_type, .. }: &InstData) -> Self {
        Self { opcode, flags, predicate, ty, subject_type }
    }
}

impl Operation {
    pub(super) fn of_constant(expression: &ConstantExpression, ty: Type) -> Self {
        let &ConstantExpression { opcode, flags, predicate, subject_type, .. } = expression;
        Self { opcode, flags, predicate, ty, subject_type }
    }
}

impl Machine<'_, '_> {
    pub(super) fn compute(&mut self, operation: Operation, operands: &[Typed]) -> Result<Lanes> {
        let Operation { opcode, flags, ty, .. } = operation;
        if opcode.is_terminator() || opcode >= Opcode::VaArg {
            let unsupported = Stop::unsupported(format_args!("`{opcode}`"));
            return Err(if opcode == Opcode::Invalid { Stop::invalid() } else { unsupported });
        }
        let (from, first) = operand(operands, 0)?;
        let second = || operand(operands, 1);
        match opcode {
            Opcode::GetElementPtr => self.element_pointer(operation, operands),
            Opcode::Select => self.select(flags, first, second()?, operand(operands, 2)?),
            Opcode::Freeze => self.freeze(ty, first),
            Opcode::BitCast if ty.scalar().is_pointer() => Ok(first.clone()),
            Opcode::BitCast => {
                self.program.shape(ty)?;
                let (from, to) = (self.leaf(*from)?.width, self.leaf(ty)?.width);
                Ok(repack(first, from, to, self.module.data_layout().big_endian))
            }
            Opcode::ExtractElement => {
                let lane = self.lane_index(second()?, first.len())?;
                Ok(lane.map_or_else(|taint| taint, |index| first[index]).into())
            }
            Opcode::InsertElement => match self.lane_index(operand(operands, 2)?, first.len())? {
                Ok(index) => splice(first, index..index + 1, &second()?.1),
                Err(taint) => self.splat(ty, taint),
            },
            Opcode::ShuffleVector => {
                Ok(self.shuffle(first, &second()?.1, &operand(operands, 2)?.1))
            }
            Opcode::ExtractValue => {
                let lanes = first.get(self.member(*from, &operands[1..])?);
                Ok(lanes.ok_or_else(Stop::invalid)?.to_vec().into())
            }
            Opcode::InsertValue => {
                let element = &second()?.1;
                splice(first, self.member(*from, &operands[2..])?, element)
            }
            _ => {
                let (from, to) = (self.leaf(*from)?, self.leaf(ty)?);
                let second = operands.get(1).map_or(first, |(_, value)| value);
                Lanes::build(first.len(), |index| {
                    self.compute_lane(operation, from, to, [first.lane(index), second.lane(index)])
                })
            }
        }
    }

    /// A unary operation has its operand twice.
    fn compute_lane(
        &mut self,
        operation: Operation,
        from: Leaf,
        to: Leaf,
        operands: [Scalar; 2],
    ) -> Result<Scalar> {
        let Operation { opcode, flags, predicate, .. } = operation;
        let [left, right] = operands.map(|operand| self.settle(operand, from));
        let resize = |value| match from.width == to.width {
            true => value,
            false => integer::resize(opcode, flags, from.width, to.width, value),
        };
        Ok(match (opcode, predicate) {
            _ if opcode.is_int_binary() => integer::binary(opcode, flags, to.width, left, right)?,
            (Opcode::ICmp, Some(predicate)) if from.ty.is_pointer() => {
                self.compare_pointers(predicate, flags, from.width, left, right)
            }
            (Opcode::ICmp, Some(predicate)) => {
                integer::compare(predicate, flags, from.width, left, right)
            }
            (Opcode::FCmp, Some(predicate)) => {
                self.compare_floats(predicate, flags, from, [left, right])
            }
            (Opcode::Trunc | Opcode::ZExt | Opcode::SExt, _) => resize(left),
            (Opcode::PtrToInt | Opcode::PtrToAddr, _) => {
                resize(self.world.integer_of(left, from.width))
            }
            (Opcode::IntToPtr, _) => self.world.to_pointer(resize(left), to),
            (Opcode::AddrSpaceCast, _) => {
                let object = left.pointer().map(|pointer| pointer.object);
                if matches!(object, Some(ObjectId::Null | ObjectId::Absolute(_))) {
                    self.note(Caveat::Guess, "how the target casts between address spaces");
                }
                left
            }
            (Opcode::UiToFp | Opcode::SiToFp, _) => {
                self.integer_to_float(opcode, flags, from, to, left)
            }
            (Opcode::FpToUi | Opcode::FpToSi, _) => {
                self.float_to_integer(opcode.keyword(), from, to, left)
            }
            _ if opcode.is_float_binary() => {
                self.float(opcode.keyword(), flags, from, to, &[left, right])
            }
            _ => self.float(opcode.keyword(), flags, from, to, &[left]),
        })
    }

    fn select(
        &mut self,
        flags: Flags,
        condition: &Lanes,
        (ty, first): &Typed,
        (_, second): &Typed,
    ) -> Result<Lanes> {
        let chosen = Lanes::build(first.len(), |index| {
            let (first, second) = (first.lane(index), second.lane(index));
            Ok(match self.settle(condition.lane(index), Leaf::int(1)) {
                taint @ (Scalar::Poison | Scalar::Indeterminate) => taint,
                // Some folds take the flags to speak of both arms.
                _ if self.side == Side::Before
                    && self.breaks_flags(flags, *ty, &[first, second]) =>
                {
                    Scalar::Undef
                }
                Scalar::Bits { bits, unknown: 0 } => {
                    if bits == 0 {
                        second
                    } else {
                        first
                    }
                }
                _ => integer::either(u128::BITS, first, second),
            })
        })?;
        self.screen_all(flags, *ty, chosen)
    }

    fn freeze(&mut self, ty: Type, value: &Lanes) -> Result<Lanes> {
        let shape = self.program.shape(ty)?;
        Lanes::build(shape.leaves.len(), |index| {
            let leaf = shape.leaves[index];
            Ok(match value.lane(index) {
                Scalar::Undef | Scalar::Poison => self.arbitrary(leaf),
                Scalar::Indeterminate if !leaf.ty.is_pointer() => Scalar::unknown(leaf.width),
                defined => defined,
            })
        })
    }

    /// The lane that an index names, or else what the operation gives.
    fn lane_index(
        &self,
        (ty, index): &Typed,
        count: usize,
    ) -> Result<std::result::Result<usize, Scalar>> {
        let index = self.settle(index.lane(0), self.leaf(*ty)?);
        Ok(match index.known() {
            Some(index) if index < count as u128 => Ok(index as usize),
            None if !matches!(index, Scalar::Poison | Scalar::Undef) => Err(Scalar::Indeterminate),
            _ => Err(Scalar::Poison),
        })
    }

    fn shuffle(&self, first: &Lanes, second: &Lanes, mask: &Lanes) -> Lanes {
        let lane = |index: &Scalar| match index.known().map(|index| index as usize) {
            Some(index) if index < first.len() => first[index],
            Some(index) => second.lane(index - first.len()),
            // Up to LLVM 16 an `undef` in the mask gave `undef`, and since then it gives poison.
            None if *index == Scalar::Undef => Scalar::Undef,
            None => Scalar::Poison,
        };
        mask.iter().map(lane).collect::<Vec<_>>().into()
    }

    /// The lanes of the member of an aggregate that `indices` lead to.
    fn member(&mut self, mut ty: Type, indices: &[Typed]) -> Result<Range<usize>> {
        let mut start = 0;
        for index in indices {
            let index = self.decisive(index)? as u32 as usize;
            let member = self.module.element_type(ty, index as u64).ok_or_else(Stop::invalid)?;
            if let TypeKind::Struct { fields, .. } = self.module.resolve(ty).kind() {
                for &field in &fields[..index] {
                    start += self.program.shape(field)?.leaves.len();
                }
            } else {
                start += index * self.program.shape(member)?.leaves.len();
            }
            ty = member;
        }
        Ok(start..start + self.program.shape(ty)?.leaves.len())
    }
}

pub(super) fn splice(whole: &[Scalar], range: Range<usize>, part: &[Scalar]) -> Result<Lanes> {
    let mut lanes = whole.to_vec();
    let place = lanes.get_mut(range).filter(|place| place.len() == part.len());
    place.ok_or_else(Stop::invalid)?.copy_from_slice(part);
    Ok(lanes.into())
}
