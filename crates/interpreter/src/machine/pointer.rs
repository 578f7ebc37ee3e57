//! Pointer arithmetic and comparison.

use ir::{Flags, Predicate, TypeKind};

use super::operation::Operation;
use super::{Machine, Typed, operand};
use crate::arithmetic::integer;
use crate::stop::{Result, Stop};
use crate::value::{Lanes, ObjectId, Pointer, Scalar, fits_signed, mask, signed};

impl Machine<'_, '_> {
    pub(super) fn element_pointer(
        &mut self,
        operation: Operation,
        operands: &[Typed],
    ) -> Result<Lanes> {
        let count = operation.ty.lanes().map_or(1, |(len, _)| len as usize);
        if count > 1 {
            self.program.shape(operation.ty)?;
        }
        Lanes::build(count, |lane| self.element_pointer_lane(operation, operands, lane))
    }

    fn element_pointer_lane(
        &mut self,
        operation: Operation,
        operands: &[Typed],
        lane: usize,
    ) -> Result<Scalar> {
        let (base_type, base) = operand(operands, 0)?;
        let address_space = base_type.scalar().address_space().ok_or_else(Stop::invalid)?;
        let width = self.module.data_layout().index_bits(address_space).min(64);
        let mut flags = operation.flags;
        flags.set(Flags::NUSW, flags.intersects(Flags::INBOUNDS | Flags::NUSW));
        let (mut result, mut ty) = (base.lane(lane), operation.subject_type);
        let mut total = 0i128;
        for (position, (index_type, index)) in operands[1..].iter().enumerate() {
            let leaf = self.leaf(*index_type)?;
            let index = self.settle(index.lane(lane), leaf);
            let (Some(pointer), Some(bits)) = (result.pointer(), index.known()) else {
                return Ok(Scalar::tainted(&[result, index]).unwrap_or(match result {
                    Scalar::Undef => result,
                    _ => Scalar::Indeterminate,
                }));
            };
            let is_field =
                position > 0 && matches!(self.module.resolve(ty).kind(), TypeKind::Struct { .. });
            let outer = ty;
            if position > 0 {
                ty = self.module.element_type(ty, bits as u64).ok_or_else(Stop::invalid)?;
            }
            let (index, stride) = match is_field {
                true => (1, self.program.field_offset(outer, bits as usize)?),
                // Lanes have no padding.
                false if position > 0 && outer.lanes().is_some() => {
                    let lane = self.module.bit_width(ty).filter(|bits| bits % 8 == 0);
                    let lane =
                        lane.ok_or(Stop::Undecided("takes the address of part of a byte"))?;
                    (signed(bits, leaf.width), lane / 8)
                }
                false => (signed(bits, leaf.width), self.program.layout(ty)?.size),
            };
            let step = signed(index as u128, width) * i128::from(stride);
            total = total.saturating_add(step);
            let wraps_signed = ![index, step, total].iter().all(|&it| fits_signed(it, width));
            let unsigned_step =
                (index as u128 & mask(width.max(leaf.width))).checked_mul(stride.into());
            let wraps_unsigned = unsigned_step.is_none_or(|step| step > mask(width));
            if (flags.contains(Flags::NUSW) && wraps_signed)
                || (flags.contains(Flags::NUW) && wraps_unsigned)
            {
                return Ok(Scalar::Poison);
            }
            result = self.advance(
                pointer,
                signed(step as u128, width) as i64,
                flags,
                address_space,
                width,
            )?;
        }
        Ok(result)
    }

    fn advance(
        &mut self,
        pointer: Pointer,
        step: i64,
        flags: Flags,
        address_space: u32,
        width: u32,
    ) -> Result<Scalar> {
        let offset = signed(pointer.plus(step).offset as u128, width) as i64;
        let moved = Scalar::Pointer(Pointer { offset, ..pointer });
        if step == 0 {
            return Ok(Scalar::Pointer(pointer));
        }
        if matches!(pointer.object, ObjectId::Null | ObjectId::Absolute(_)) {
            let is_null = pointer.object == ObjectId::Null && !self.is_null_valid(address_space);
            let is_plain = step > 0 && pointer.offset >= 0 && offset > 0
                || step < 0 && offset > 0 && pointer.offset > offset && !flags.contains(Flags::NUW);
            let has_spare_bits = width < self.module.data_layout().pointer_bits(address_space);
            return Ok(match flags.contains(Flags::INBOUNDS) && is_null {
                true => Scalar::Poison,
                false if has_spare_bits || !(is_plain || flags.is_empty()) => Scalar::Indeterminate,
                false => moved,
            });
        }
        if flags.is_empty() {
            return Ok(moved);
        }
        let (bounds, is_exact) = self.extent(pointer.object)?;
        let is_inside =
            [pointer.offset, offset].iter().all(|it| (bounds.start..=bounds.end).contains(it));
        Ok(match is_inside {
            true if flags.contains(Flags::NUW) && step < 0 => Scalar::Poison,
            true => moved,
            false if is_exact && flags.contains(Flags::INBOUNDS) => Scalar::Poison,
            false => Scalar::Indeterminate,
        })
    }

    pub(super) fn is_null_valid(&self, address_space: u32) -> bool {
        address_space != 0 || self.environment.is_null_valid
    }

    pub(super) fn compare_pointers(
        &mut self,
        predicate: Predicate,
        flags: Flags,
        width: u32,
        left: Scalar,
        right: Scalar,
    ) -> Scalar {
        let [a, b] = [left, right].map(|pointer| self.world.integer_of(pointer, width));
        let (Some(first), Some(second), true) =
            (left.pointer(), right.pointer(), a.known().is_none() || b.known().is_none())
        else {
            return integer::compare(predicate, flags, width, a, b);
        };
        let is_equality = matches!(predicate, Predicate::Eq | Predicate::Ne);
        let is_inside = |pointer: Pointer| {
            let bounds = self.extent(pointer.object).map(|(bounds, _)| bounds);
            bounds.is_ok_and(|bounds| (bounds.start..=bounds.end).contains(&pointer.offset))
        };
        let order = match (first.object, second.object) {
            _ if !flags.is_empty() => return Scalar::Indeterminate,
            (a, b) if a == b && is_equality => first.offset.cmp(&second.offset),
            _ if !is_inside(first) || !is_inside(second) => return Scalar::unknown(1),
            (a, b) if a == b && !integer::is_signed(predicate) => first.offset.cmp(&second.offset),
            // Globals without a fixed address may be merged, and so may blocks.
            (ObjectId::Global(_), ObjectId::Global(_))
            | (ObjectId::Label { .. }, ObjectId::Label { .. }) => {
                return Scalar::unknown(1);
            }
            _ if is_equality => std::cmp::Ordering::Less,
            _ => return Scalar::unknown(1),
        };
        integer::holds(predicate, order).into()
    }
}
