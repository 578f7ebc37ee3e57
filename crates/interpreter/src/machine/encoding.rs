//! Values as bytes of memory, and back.

use ir::Type;

use super::Machine;
use crate::bits::Bits;
use crate::datum::{Datum, Lanes};
use crate::memory::Cell;
use crate::shape::{Leaf, Shape};
use crate::stop::{Result, Stop};
use crate::taint::Taint;
use crate::trace::{NodeId, Slot};
use crate::value::{Byte, ObjectId, Pointer, Scalar};
use crate::verdict::{Side, Typed};
use crate::world::Hint;

/// How many of its loads from the input's memory a counterexample keeps.
const KEPT_LOADS: usize = 256;

/// How many bytes a load or a store of the shape covers.
pub(super) fn store_size(shape: &Shape, ty: Type) -> Result<usize> {
    let size = shape.layout.map(|layout| layout.store_size).filter(|&size| size <= 1 << 20);
    size.map(|size| size as usize)
        .ok_or_else(|| Stop::unsupported(format_args!("`{ty}` in memory")))
}

impl Machine<'_, '_> {
    /// The integer that a vector with lanes of odd widths is stored as.
    fn packed(&self, ty: Type) -> Result<Leaf> {
        let width = self.program.module.bit_width(ty).and_then(|width| u32::try_from(width).ok());
        let width = width.ok_or_else(|| Stop::unsupported(format_args!("`{ty}` in memory")))?;
        self.leaf(Type::int(width))
    }

    /// Replaces `cells` by the bytes of `datum`.
    pub(super) fn encode(&mut self, datum: &Datum, cells: &mut Vec<Cell>) -> Result<()> {
        let shape = self.program.shape(datum.ty)?;
        if !shape.is_addressable {
            let whole = self.packed(datum.ty)?;
            let lanes = self.recut(&datum.lanes, self.leaf(datum.ty)?, whole.width);
            return self.encode(
                &Datum { taint: datum.taint | self.taint, ..Datum::new(whole.ty, lanes) },
                cells,
            );
        }
        cells.clear();
        cells.resize(store_size(&shape, datum.ty)?, Byte::Undef.into());
        let is_enumerated = datum.taint.contains(Taint::UNDEF) && self.forks.is_enumerating();
        for (index, (leaf, lane)) in shape.leaves.iter().zip(datum.lanes.iter()).enumerate() {
            let whole = 8 * leaf.size() as u32;
            let lane = match lane {
                // Each load of it may see another value, and this run has enumerated only one.
                _ if is_enumerated => &Scalar::Unknown,
                // The bits that pad an `i1` to a byte are unspecified.
                Scalar::Bits(_) | Scalar::Partial(_)
                    if whole != leaf.width && self.side == Side::Before =>
                {
                    let (bits, unknown) = lane.known_bits(leaf.width);
                    &Scalar::partial(
                        &bits.resize(whole),
                        unknown.resize(whole).or(&Bits::low_mask(whole, leaf.width).not()),
                    )
                }
                _ => lane,
            };
            let places = cells.iter_mut().skip(leaf.offset as usize);
            let mut node = datum.node.lane(index);
            for (place, byte) in places.zip(Byte::of(lane, leaf.size(), self.world.is_big_endian()))
            {
                *place = Cell {
                    byte,
                    taint: datum.taint,
                    node: std::mem::replace(&mut node, NodeId::NONE),
                };
            }
        }
        Ok(())
    }

    pub(super) fn decode(
        &mut self,
        cells: &mut [Cell],
        ty: Type,
        shape: &Shape,
        hint: Hint<'_>,
    ) -> Result<Datum> {
        if !shape.is_addressable {
            let whole = self.packed(ty)?;
            let bits = self.decode_leaf(cells, whole, hint).0.into();
            let lanes = self.recut(&bits, whole, self.leaf(ty)?.width);
            return Ok(self.datum(ty, lanes));
        }
        let (mut first, mut nodes) = (NodeId::NONE, Vec::new());
        let lanes = Lanes::build(shape.leaves.len(), |index| {
            let leaf = shape.leaves[index];
            let cells =
                cells.get_mut(leaf.offset as usize..).and_then(|it| it.get_mut(..leaf.size()));
            let (scalar, node) = self.decode_leaf(cells.ok_or_else(Stop::invalid)?, leaf, hint);
            if shape.leaves.len() == 1 {
                first = node
            } else {
                nodes.push(node)
            }
            Ok(scalar)
        })?;
        let node =
            if nodes.is_empty() || ty.lanes().is_some() { first } else { self.trace_lanes(&nodes) };
        Ok(Datum { node, ..self.datum(ty, lanes) })
    }

    fn decode_leaf(&mut self, cells: &mut [Cell], leaf: Leaf, hint: Hint<'_>) -> (Scalar, NodeId) {
        let source = match cells[0].byte {
            Byte::Input(place) => Some(place),
            _ => None,
        };
        if cells.iter().any(|cell| matches!(cell.byte, Byte::Input(_))) {
            if self.side == Side::After {
                cells.iter_mut().for_each(|cell| self.fill_in_label(cell));
            }
            self.world.fill_in(cells, leaf, hint);
        }
        cells.iter().for_each(|cell| self.taint |= cell.taint);
        let scalar = self.scalar_of(cells, leaf);
        let Some(place) = source else { return (scalar, cells[0].node) };
        if let Some(details) = &mut self.log.details
            && details.loads.len() < KEPT_LOADS
            && self.world.input.memory.contains_key(&place)
            && details.loads.iter().all(|(known, _)| *known != place)
        {
            details.loads.push((place, Typed { ty: leaf.ty, lanes: vec![scalar.clone()] }));
        }
        if self.options.seen.is_none() {
            return (scalar, NodeId::NONE);
        }
        let value = self.steered_value(&scalar);
        (scalar, self.log.steering.trace.input(Slot::Memory(place), leaf, value))
    }

    /// Both sides share the initializers of the module before, but a pass may rename, merge or
    /// remove blocks. So a byte of a `blockaddress` is taken from this module's own initializer.
    fn fill_in_label(&mut self, cell: &mut Cell) {
        if let Byte::Input(place) = cell.byte
            && let ObjectId::Global(name) = place.object
            && let Some((Byte::Pointer(Pointer { object: ObjectId::Label(_), .. }, _), _)) =
                self.world.known_byte(place)
        {
            cell.byte = self.initializer(name).map_or(Byte::Unknown, |it| it.byte(place.offset));
            cell.taint.remove(Taint::CALLERS);
        }
    }

    fn scalar_of(&mut self, cells: &[Cell], leaf: Leaf) -> Scalar {
        let (size, big_endian) = (cells.len(), self.world.is_big_endian());
        let byte = |index: usize| cells[if big_endian { size - 1 - index } else { index }].byte;
        let narrow = (0..size).rev().try_fold(0u64, |high, index| match byte(index) {
            Byte::Bits(low) if size <= 8 => Some(high << 8 | u64::from(low)),
            _ => None,
        });
        let scalar = match (narrow, byte(0)) {
            (Some(bits), _) if leaf.width.is_multiple_of(8) || bits >> leaf.width == 0 => {
                Scalar::int(leaf.width, bits)
            }
            (_, Byte::Pointer(pointer, 0))
                if self.can_hold_pointer(leaf)
                    && (1..size).all(|it| byte(it) == Byte::Pointer(pointer, it as u8)) =>
            {
                return Scalar::Pointer(pointer);
            }
            _ => self.scalar_of_mixed(&(0..size).map(byte).collect::<Vec<_>>(), leaf),
        };
        if leaf.ty.is_pointer() { self.pointer_from(scalar, leaf) } else { scalar }
    }

    fn can_hold_pointer(&self, leaf: Leaf) -> bool {
        leaf.ty.is_pointer() || leaf.width == self.program.module.data_layout().pointer_bits(0)
    }

    /// `bytes` start with the least significant.
    fn scalar_of_mixed(&mut self, bytes: &[Byte], leaf: Leaf) -> Scalar {
        if bytes.iter().all(|&byte| byte == Byte::Undef) {
            return Scalar::Undef;
        }
        // LLVM turns a small `memcpy` into an integer load, and expects the other bytes to survive
        // one that is poison.
        let poisoned = bytes.iter().filter(|&&byte| byte == Byte::Poison).count();
        if poisoned == bytes.len()
            || poisoned > 0 && (self.side == Side::Before || self.options.is_strict)
        {
            return Scalar::Poison;
        }
        let (mut bits, mut unknown) = (Vec::new(), Vec::new());
        for &byte in bytes {
            let (part, open) = match byte {
                Byte::Bits(bits) => (bits, 0),
                Byte::Partial { bits, unknown } if self.side == Side::Before => (bits, unknown),
                Byte::Partial { bits, .. } => (bits, 0),
                Byte::Pointer(pointer, index) => match self.address_bits(pointer, 64) {
                    Scalar::Bits(address) => (address.byte(index.into()), 0),
                    unknown => return unknown,
                },
                Byte::Undef | Byte::Poison if self.side == Side::After => (self.pick(8).byte(0), 0),
                Byte::Undef => {
                    self.taint |= Taint::UNDEF;
                    (0, u8::MAX)
                }
                Byte::Poison | Byte::Input(_) | Byte::Unknown => return Scalar::Unknown,
            };
            bits.push(part);
            unknown.push(open);
        }
        let spare = 8 * bytes.len() as u32 - leaf.width;
        if bits.last().is_some_and(|last| last.leading_zeros() < spare) {
            let source = format_args!(
                "memory that is loaded as `{}` but was stored as another type",
                leaf.ty
            );
            self.taint_result(Taint::PROMISE, source);
        }
        Scalar::partial(
            &Bits::from_le_bytes(leaf.width, &bits),
            Bits::from_le_bytes(leaf.width, &unknown),
        )
    }
}
