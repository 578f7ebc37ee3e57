//! Pointer arithmetic and comparison, and the way between pointers and integers.

use ir::{Flags, Opcode, Predicate, Type};

use super::Machine;
use crate::bits::Bits;
use crate::datum::{Datum, Lanes};
use crate::program::IndexStep;
use crate::shape::Leaf;
use crate::stop::{Result, Stop};
use crate::taint::Taint;
use crate::trace::{Node, NodeId, Step};
use crate::value::{ObjectId, Pointer, Scalar};
use crate::verdict::Side;
use crate::world::World;
use crate::world::addresses::{Region, slot_address, slot_at};

/// `number`, wrapped to `width` bits and read as signed.
fn wrapped(number: i128, width: u32) -> i64 {
    Bits::new(width, number as u64).low_signed()
}

impl Machine<'_, '_> {
    pub(super) fn element_pointer(
        &mut self,
        ty: Type,
        flags: Flags,
        steps: &[IndexStep],
        operands: &[Datum],
    ) -> Result<Datum> {
        let count = if ty.is_pointer() { 1 } else { self.program.shape(ty)?.leaves.len() };
        let lanes =
            Lanes::build(count, |lane| self.element_pointer_lane(flags, steps, operands, lane))?;
        let mut result = self.datum(ty, lanes);
        if count == 1 && operands.iter().any(|it| it.node.exists()) {
            self.trace_element_pointer(steps, operands, &mut result);
        }
        Ok(result)
    }

    /// As the base plus the last index that depends on the input.
    fn trace_element_pointer(
        &mut self,
        steps: &[IndexStep],
        operands: &[Datum],
        result: &mut Datum,
    ) {
        let [pointer, indices @ ..] = operands else { return };
        let (base, value) =
            (self.steered_value(pointer.scalar()), self.steered_value(result.scalar()));
        let (mut node, offset) = (NodeId::NONE, value.wrapping_sub(base));
        let variable = indices.iter().zip(steps).rfind(|(index, _)| index.node.exists());
        if let Some((index, &IndexStep::Stride(stride))) = variable {
            let own = index.scalar().bits().map_or(0, Bits::low_signed) as u64;
            let (trace, product) = (&mut self.log.steering.trace, own.wrapping_mul(stride));
            let step = |opcode, first, values| Node {
                step: Step::Binary(opcode),
                width: 64,
                operands: [first, NodeId::NONE],
                values,
            };
            node = trace.push(step(Opcode::Mul, index.node, [own, stride]));
            if product != offset {
                node = trace.push(step(Opcode::Add, node, [product, offset.wrapping_sub(product)]));
            }
        }
        let (step, operands) = (Step::Binary(Opcode::Add), [pointer.node, node]);
        result.node = self.log.steering.trace.push(Node {
            step,
            width: 64,
            operands,
            values: [base, offset],
        });
    }

    fn element_pointer_lane(
        &mut self,
        mut flags: Flags,
        steps: &[IndexStep],
        operands: &[Datum],
        lane: usize,
    ) -> Result<Scalar> {
        let [base, indices @ ..] = operands else { return Err(Stop::invalid()) };
        let address_space = base.ty.scalar().address_space().ok_or_else(Stop::invalid)?;
        let width = self.program.module.data_layout().index_bits(address_space).clamp(1, 64);
        flags.set(Flags::NUSW, flags.intersects(Flags::INBOUNDS | Flags::NUSW));
        let (mut result, mut total) = (base.lanes.lane(lane).clone(), 0i128);
        for (index, &step) in indices.iter().zip(steps) {
            let index = self.number(index.lanes.lane(lane), self.leaf(index.ty)?);
            let (Some(pointer), Some(bits)) = (result.pointer(), index.bits()) else {
                let is_undef =
                    result == Scalar::Undef && (flags.is_empty() || self.side == Side::After);
                result = Scalar::poison_among(&[result, index]).unwrap_or(if is_undef {
                    Scalar::Undef
                } else {
                    Scalar::Unknown
                });
                continue;
            };
            let (count, stride, is_cut) = match step {
                IndexStep::Field(offset) => (1, offset, [false; 2]),
                IndexStep::Stride(stride) => {
                    let count = bits.resize_signed(width);
                    let is_cut = match bits.width() > width {
                        true => [
                            count.resize_signed(bits.width()) != *bits,
                            count.resize(bits.width()) != *bits,
                        ],
                        false => [false; 2],
                    };
                    (count.low_signed(), stride, is_cut)
                }
            };
            let offset = i128::from(count) * i128::from(stride);
            total = total.saturating_add(offset);
            let fits = |number: i128| i128::from(wrapped(number, width)) == number;
            let unsigned = || u128::from(Bits::from_i64(width, count).low()) * u128::from(stride);
            if flags.contains(Flags::NUSW) && (is_cut[0] || !fits(offset) || !fits(total))
                || flags.contains(Flags::NUW) && (is_cut[1] || unsigned() >> width != 0)
            {
                return Ok(Scalar::Poison);
            }
            result = self.advance(pointer, wrapped(offset, width), flags, address_space, width)?;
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
        if step == 0 {
            return Ok(Scalar::Pointer(pointer));
        }
        let moved = Pointer { offset: wrapped(pointer.plus(step).offset.into(), width), ..pointer };
        let is_plain = matches!(pointer.object, ObjectId::Null | ObjectId::Absolute(_));
        if is_plain && width < self.program.module.data_layout().pointer_bits(address_space) {
            return Ok(Scalar::Unknown);
        }
        if flags.is_empty() {
            return Ok(Scalar::Pointer(moved));
        }
        let is_inbounds = flags.contains(Flags::INBOUNDS);
        let has_no_object =
            pointer.object == ObjectId::Null && (pointer.offset == 0 || self.side == Side::Before);
        if is_inbounds && has_no_object && !self.is_null_valid(address_space) {
            return Ok(Scalar::Poison);
        }
        if !is_plain {
            let (bounds, is_exact) = self.extent(pointer.object)?;
            if [pointer, moved].iter().all(|it| (bounds.start..=bounds.end).contains(&it.offset)) {
                if is_inbounds {
                    self.note_need(
                        if step < 0 { moved } else { pointer },
                        step.unsigned_abs(),
                        1,
                        false,
                    );
                }
                let wraps = flags.contains(Flags::NUW) && step < 0;
                return Ok(if wraps { Scalar::Poison } else { Scalar::Pointer(moved) });
            }
            if is_inbounds && is_exact {
                return Ok(Scalar::Poison);
            }
            if is_inbounds || self.world.is_movable(pointer.object) {
                return Ok(if self.side == Side::Before {
                    Scalar::Unknown
                } else {
                    Scalar::Pointer(moved)
                });
            }
        }
        let Some(address) = self.world.address(pointer) else { return Ok(Scalar::Unknown) };
        let address = i128::from(Bits::new(width, address).low());
        let wraps = |step: i128| (address + step) >> width != 0;
        let is_poison = flags.contains(Flags::NUSW) && wraps(step.into())
            || flags.contains(Flags::NUW) && wraps(Bits::from_i64(width, step).low().into());
        Ok(if is_poison { Scalar::Poison } else { Scalar::Pointer(moved) })
    }

    pub(super) fn is_null_valid(&self, address_space: u32) -> bool {
        address_space != 0 || self.environment.is_null_valid
    }

    fn local_pointer_width(&self) -> u32 {
        let layout = self.program.module.data_layout();
        layout.pointer_bits(layout.alloca_address_space)
    }

    /// The address, without noting that it was looked at.
    pub(super) fn address(&mut self, pointer: Pointer) -> Option<u64> {
        let align = match pointer.object {
            ObjectId::Local(index) => self.locals.get(index as usize)?.align,
            ObjectId::Label(_) => 0,
            _ => return self.world.address(pointer),
        };
        let slot =
            self.addressed.iter().position(|&it| it == pointer.object).unwrap_or_else(|| {
                self.addressed.push(pointer.object);
                self.addressed.len() - 1
            });
        let start = slot_address(Region::Local, slot, self.local_pointer_width())?;
        Some(start.wrapping_add(align).wrapping_add_signed(pointer.offset))
    }

    /// `ptrtoint`.
    pub(super) fn address_bits(&mut self, pointer: Pointer, width: u32) -> Scalar {
        if self.world.is_movable(pointer.object) {
            self.taint_result(Taint::ADDRESS, "the address of an object that the pass may move");
        }
        self.address(pointer).map_or(Scalar::Unknown, |address| Scalar::int(width, address))
    }

    /// `inttoptr`, from an integer as wide as the pointer.
    pub(super) fn pointer_from(&mut self, integer: Scalar, leaf: Leaf) -> Scalar {
        let bits = match integer {
            Scalar::Pointer(pointer) if self.is_within_bounds(pointer, true) => return integer,
            Scalar::Pointer(pointer) => match self.address_bits(pointer, leaf.width) {
                Scalar::Bits(bits) => bits,
                unknown => return unknown,
            },
            Scalar::Bits(bits) => bits,
            Scalar::Undef | Scalar::Poison | Scalar::Unknown | Scalar::Partial(_) => {
                return integer;
            }
        };
        if bits.is_zero() {
            return Scalar::NULL;
        }
        let slot = slot_at(Region::Local, bits.low(), self.local_pointer_width());
        let local = slot.and_then(|slot| self.addressed.get(slot).copied()).and_then(|object| {
            let start = self.address(Pointer::new(object, 0))?;
            Some(Pointer::new(object, bits.low().wrapping_sub(start) as i64))
        });
        let absolute = Pointer::new(
            ObjectId::Absolute(leaf.ty.address_space().unwrap_or(0)),
            bits.low_signed(),
        );
        let pointer = local.or_else(|| World::object_at(&self.world.input, bits.low(), leaf.width));
        Scalar::Pointer(pointer.unwrap_or(absolute))
    }

    /// Whether the pointer is inside its object, or, if `may_be_at_end`, just behind it.
    fn is_within_bounds(&self, pointer: Pointer, may_be_at_end: bool) -> bool {
        self.extent(pointer.object).is_ok_and(|(bounds, _)| {
            bounds.contains(&pointer.offset)
                || (may_be_at_end || bounds.is_empty()) && bounds.end == pointer.offset
        })
    }

    /// The sums and differences that do not depend on where a movable object lies.
    pub(super) fn pointer_arithmetic(
        &self,
        opcode: Opcode,
        width: u32,
        left: &Scalar,
        right: &Scalar,
    ) -> Option<Scalar> {
        let (pointer, offset) = match (opcode, left, right) {
            (Opcode::Sub, Scalar::Pointer(a), Scalar::Pointer(b))
                if a.object == b.object && self.world.is_movable(a.object) =>
            {
                return Some(Scalar::Bits(Bits::from_i64(width, a.offset.wrapping_sub(b.offset))));
            }
            (Opcode::Add, Scalar::Pointer(pointer), Scalar::Bits(by))
            | (Opcode::Add, Scalar::Bits(by), Scalar::Pointer(pointer)) => {
                (pointer, by.low_signed())
            }
            (Opcode::Sub, Scalar::Pointer(pointer), Scalar::Bits(by)) => {
                (pointer, by.neg().low_signed())
            }
            // Rounding down to an alignment that the object has, or testing for it.
            (Opcode::And, Scalar::Pointer(pointer), Scalar::Bits(mask)) => {
                let ObjectId::Local(index) = pointer.object else { return None };
                let align = self.locals.get(index as usize)?.align;
                let low = Bits::from_i64(width, pointer.offset).and(mask);
                return match () {
                    () if mask.saturated() < align => Some(Scalar::Bits(low)),
                    () if mask.not().saturated() < align => {
                        Some(Scalar::Pointer(Pointer { offset: low.low_signed(), ..*pointer }))
                    }
                    () => None,
                };
            }
            _ => return None,
        };
        self.world.is_movable(pointer.object).then(|| Scalar::Pointer(pointer.plus(offset)))
    }

    /// The comparisons that do not depend on where a movable object lies.
    pub(super) fn compare_places(
        &self,
        predicate: Predicate,
        left: &Scalar,
        right: &Scalar,
    ) -> Option<bool> {
        let [a, b] = [left, right].map(|scalar| match scalar {
            Scalar::Bits(bits) if bits.is_zero() => Some(Pointer::NULL),
            _ => scalar.pointer(),
        });
        let (a, b) = (a?, b?);
        let is_movable = [a, b].map(|pointer| self.world.is_movable(pointer.object));
        if is_movable == [false; 2] || predicate.is_signed() {
            return None;
        }
        let is_equality = matches!(predicate, Predicate::Eq | Predicate::Ne);
        let are_inside = |may_be_at_end| {
            let is_inside = |(pointer, is_movable): (Pointer, bool)| {
                !is_movable || self.is_within_bounds(pointer, may_be_at_end)
            };
            [a, b].into_iter().zip(is_movable).all(is_inside)
        };
        let order = match (a.object, b.object) {
            (one, other) if one == other && (is_equality || are_inside(true)) => {
                a.offset.cmp(&b.offset)
            }
            _ if a.place() == Pointer::NULL && are_inside(true) => std::cmp::Ordering::Less,
            _ if b.place() == Pointer::NULL && are_inside(true) => std::cmp::Ordering::Greater,
            // Globals without a fixed address may be merged, and so may blocks.
            (ObjectId::Global(_), ObjectId::Global(_))
            | (ObjectId::Label(_), ObjectId::Label(_)) => return None,
            _ if is_equality && are_inside(false) => std::cmp::Ordering::Less,
            _ => return None,
        };
        Some(predicate.holds(Some(order)))
    }
}
