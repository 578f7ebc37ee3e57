//! Loads, stores, atomics and copies.

use ir::{Access, Flags, Inst, Opcode, RmwOperation, Type};

use super::{Machine, Side, Typed, operand};
use crate::arithmetic::{integer, integer_intrinsic, repack::repack};
use crate::caveat::Caveat;
use crate::contract::Promises;
use crate::memory::Byte;
use crate::notes::Notes;
use crate::program::Routine;
use crate::run::Callee;
use crate::shape::Leaf;
use crate::stop::{Result, Stop};
use crate::value::{Lanes, Pointer, Scalar, mask};

/// Where an access goes, and what it promises.
#[derive(Clone, Copy)]
pub(super) struct Site<'a> {
    pub(super) ty: Type,
    pub(super) address: Scalar,
    pub(super) align: u64,
    pub(super) notes: &'a Notes,
}

impl<'a> Site<'a> {
    pub(super) fn new((ty, address): &Typed, align: u64, notes: &'a Notes) -> Self {
        Self { ty: *ty, address: address.lane(0), align, notes }
    }
}

impl Machine<'_, '_> {
    pub(super) fn memory_instruction(
        &mut self,
        routine: &Routine,
        inst: Inst,
        operands: &[Typed],
    ) -> Result<Lanes> {
        let (data, notes) = (&routine.function[inst], routine.notes(self.program, inst));
        let address = operand(operands, usize::from(data.opcode == Opcode::Store))?;
        let ty = match data.opcode {
            Opcode::Store => operands[0].0,
            Opcode::CmpXchg => operand(operands, 1)?.0,
            _ => data.ty,
        };
        let align = data.align().map_or_else(|| self.program.layout(ty).map(|it| it.align), Ok)?;
        let site = Site::new(address, align, notes);
        let is_shared =
            site.address.pointer().is_some_and(|it| self.world.outlives_call(it.object));
        let is_observed = data.flags.contains(Flags::VOLATILE) && is_shared;
        if data.opcode == Opcode::Store {
            self.store(site, &operands[0])?;
            if is_observed {
                self.record_volatile(Callee::VolatileStore, operands)?;
            }
            return Ok(Lanes::void());
        }
        let old = self.load(site, ty)?;
        if is_observed {
            self.record_volatile(Callee::VolatileLoad, &operands[..1])?;
        }
        match (data.opcode, data.rmw_operation) {
            (Opcode::CmpXchg, _) => {
                self.exchange(site, old.lane(0), &operands[1], operand(operands, 2)?)
            }
            (_, Some(operation)) => {
                let (leaf, (_, value)) = (self.leaf(ty)?, operand(operands, 1)?);
                let new = Lanes::build(old.len(), |it| {
                    self.modify(operation, leaf, old[it], value.lane(it))
                })?;
                self.store(site, &(ty, new))?;
                Ok(old)
            }
            _ => self.constrain(&notes.promises, ty, old),
        }
    }

    /// A `weak` exchange is taken never to fail for no reason.
    fn exchange(
        &mut self,
        site: Site<'_>,
        old: Scalar,
        expected: &Typed,
        new: &Typed,
    ) -> Result<Lanes> {
        let width = self.leaf(expected.0)?.width;
        let equal = self.compare_pointers(
            ir::Predicate::Eq,
            Flags::empty(),
            width,
            old,
            expected.1.lane(0),
        );
        match equal.known() {
            Some(0) => {}
            Some(_) => self.store(site, new)?,
            None => return Err(Stop::Undecided("exchanges an unspecified value")),
        }
        Ok(vec![old, equal].into())
    }

    fn modify(
        &mut self,
        operation: RmwOperation,
        leaf: Leaf,
        old: Scalar,
        value: Scalar,
    ) -> Result<Scalar> {
        let (flags, width) = (Flags::empty(), leaf.width);
        let binary = |opcode, a, b| integer::binary(opcode, flags, width, a, b);
        let formula: Option<integer_intrinsic::Formula> = match operation {
            RmwOperation::Xchg => return Ok(value),
            RmwOperation::Nand => Some(|_, [a, b, _]| Some(!(a & b))),
            RmwOperation::Max => integer_intrinsic::formula("smax"),
            RmwOperation::Min => integer_intrinsic::formula("smin"),
            RmwOperation::USubSat => integer_intrinsic::formula("usub.sat"),
            RmwOperation::UIncWrap => Some(|_, [a, b, _]| Some(if a >= b { 0 } else { a + 1 })),
            RmwOperation::UDecWrap => {
                Some(|_, [a, b, _]| Some(if a == 0 || a > b { b } else { a - 1 }))
            }
            RmwOperation::USubCond => Some(|_, [a, b, _]| Some(a.checked_sub(b).unwrap_or(a))),
            _ => integer_intrinsic::formula(operation.keyword()),
        };
        let name = match operation {
            RmwOperation::FMax => "maxnum",
            RmwOperation::FMin => "minnum",
            _ if operation > RmwOperation::FMin => &operation.keyword()[1..],
            _ => operation.keyword(),
        };
        match (formula, Opcode::from_keyword(name)) {
            (Some(formula), _) => {
                Ok(integer_intrinsic::apply(formula, width, width, [old, value, value]))
            }
            (None, Some(opcode)) if !operation.is_float() => binary(opcode, old, value),
            _ => Ok(self.float(name, flags, leaf, leaf, &[old, value])),
        }
    }

    pub(super) fn load(&mut self, site: Site<'_>, ty: Type) -> Result<Lanes> {
        let mut bytes = self.load_bytes(site, self.program.layout(ty)?.store_size)?;
        let (shape, promises) = (self.program.shape(ty)?, &site.notes.promises);
        if !shape.is_addressable {
            let (whole, lane) = (self.packed(ty)?, self.leaf(ty)?);
            let bits = self.decode(&mut bytes, whole, promises).into();
            return Ok(repack(
                &bits,
                whole.width,
                lane.width,
                self.module.data_layout().big_endian,
            ));
        }
        Lanes::build(shape.leaves.len(), |index| {
            let leaf = shape.leaves[index];
            let bytes =
                bytes.get_mut(leaf.offset as usize..).and_then(|it| it.get_mut(..leaf.size()));
            Ok(self.decode(bytes.ok_or_else(Stop::invalid)?, leaf, promises))
        })
    }

    pub(super) fn store(&mut self, site: Site<'_>, value: &Typed) -> Result<()> {
        let bytes = self.encode(value)?;
        self.store_bytes(site, bytes)
    }

    pub(super) fn load_bytes(&mut self, site: Site<'_>, size: u64) -> Result<Vec<Byte>> {
        let pointer = self.begin_access(site, size, Access::READ)?;
        self.peek(pointer, size)
    }

    pub(super) fn store_bytes(&mut self, site: Site<'_>, bytes: Vec<Byte>) -> Result<()> {
        let pointer = self.begin_access(site, bytes.len() as u64, Access::WRITE)?;
        self.object(pointer.object)?.store(pointer.offset, bytes);
        Ok(())
    }

    /// Without any check. What lies out of bounds is indeterminate.
    pub(super) fn peek(&mut self, pointer: Pointer, size: u64) -> Result<Vec<Byte>> {
        let object = self.object(pointer.object)?;
        Ok((0..size as i64).map(|index| object.byte(pointer.plus(index))).collect())
    }

    fn begin_access(&mut self, site: Site<'_>, size: u64, access: Access) -> Result<Pointer> {
        let pointer = self.reach(site.ty, site.address, size, access)?;
        if !(pointer.offset as u64).is_multiple_of(site.align.max(1)) {
            return Err(Stop::Undefined("accesses memory at a misaligned address"));
        }
        self.spend_bytes(size)?;
        let object = self.object(pointer.object)?;
        object.is_suspect |= site.notes.is_invariant;
        if let Some(tag) = site.notes.alias_tag {
            for index in 0..size as i64 {
                let earlier = object.alias_tags.insert(pointer.plus(index).offset, tag);
                object.is_suspect |= earlier.is_some_and(|earlier| earlier != tag);
            }
        }
        Ok(pointer)
    }

    /// Bytes cost steps, which is what bounds the memory of a run.
    pub(super) fn spend_bytes(&mut self, size: u64) -> Result<()> {
        self.spend(usize::try_from(size / 4).unwrap_or(usize::MAX))
    }

    /// `memcpy` and `memmove`.
    pub(super) fn copy(
        &mut self,
        to: Site<'_>,
        from: Site<'_>,
        size: u64,
        may_overlap: bool,
    ) -> Result<()> {
        if size == 0 {
            return Ok(());
        }
        if let (Some(a), Some(b), false) =
            (to.address.pointer(), from.address.pointer(), may_overlap)
            && a.object == b.object
            && (1..size).contains(&a.offset.abs_diff(b.offset))
        {
            self.doubt("copies between ranges that overlap")?;
        }
        let bytes = self.load_bytes(from, size)?;
        self.store_bytes(to, bytes)
    }

    /// `memset`.
    pub(super) fn fill(&mut self, to: Site<'_>, (ty, value): &Typed, size: u64) -> Result<()> {
        if size == 0 {
            return Ok(());
        }
        let width = self.leaf(*ty)?.width;
        let byte = integer::resize(Opcode::Trunc, Flags::empty(), width, 8, value.lane(0));
        let pointer = self.begin_access(to, size, Access::WRITE)?;
        let bytes = Byte::of(byte, 1, false).flat_map(|it| std::iter::repeat_n(it, size as usize));
        self.object(pointer.object)?.store(pointer.offset, bytes);
        Ok(())
    }

    /// The integer that a vector with lanes of odd widths is stored as.
    fn packed(&self, ty: Type) -> Result<Leaf> {
        let width = self.module.bit_width(ty).filter(|&width| width <= 128);
        width
            .map(|it| Leaf::int(it as u32))
            .ok_or_else(|| Stop::unsupported(format_args!("`{ty}` in memory")))
    }

    pub(super) fn encode(&mut self, (ty, value): &Typed) -> Result<Vec<Byte>> {
        let (shape, big_endian) = (self.program.shape(*ty)?, self.module.data_layout().big_endian);
        if !shape.is_addressable {
            let whole = self.packed(*ty)?;
            return self.encode(&(
                whole.ty,
                repack(value, self.leaf(*ty)?.width, whole.width, big_endian),
            ));
        }
        let size = self.program.layout(*ty)?.store_size;
        if size > 1 << 20 {
            return Err(Stop::unsupported(format_args!("`{ty}` in memory")));
        }
        let mut bytes = vec![Byte::Undef; size as usize];
        for (leaf, &scalar) in shape.leaves.iter().zip(value.iter()) {
            let scalar = match scalar {
                // The bits that pad an `i1` to a byte are unspecified.
                Scalar::Bits { bits, unknown } => {
                    Scalar::partial(bits, unknown | !mask(leaf.width), 8 * leaf.size() as u32)
                }
                _ => scalar,
            };
            let place = bytes.iter_mut().skip(leaf.offset as usize);
            place
                .zip(Byte::of(scalar, leaf.size(), big_endian))
                .for_each(|(place, byte)| *place = byte);
        }
        Ok(bytes)
    }

    fn decode(&mut self, bytes: &mut [Byte], leaf: Leaf, promises: &Promises) -> Scalar {
        self.world.fill_in(bytes, leaf, promises);
        let big_endian = self.module.data_layout().big_endian;
        if let Some(&Byte::Pointer { pointer, .. }) = bytes.first()
            && Byte::of(Scalar::Pointer(pointer), bytes.len(), big_endian).eq(bytes.iter().copied())
        {
            let pointer = Scalar::Pointer(pointer);
            return if leaf.ty.is_pointer() {
                pointer
            } else {
                self.world.integer_of(pointer, leaf.width)
            };
        }
        if bytes.iter().all(|&byte| byte == Byte::Undef) {
            return Scalar::Undef;
        }
        if bytes.iter().all(|&byte| byte == Byte::Poison) {
            return Scalar::Poison;
        }
        // LLVM turns a small `memcpy` into an integer load, and expects the other bytes to survive
        // one that is poison.
        if self.side == Side::Before
            && bytes.iter().any(|it| matches!(it, Byte::Poison | Byte::Indeterminate))
        {
            return Scalar::Indeterminate;
        }
        if !big_endian {
            bytes.reverse();
        }
        let (mut bits, mut unknown) = (0, 0);
        for &mut byte in bytes {
            let (part, part_unknown) = match self.world.flatten(byte) {
                Byte::Bits { bits, unknown } => (bits, unknown),
                _ => (0, u8::MAX),
            };
            (bits, unknown) =
                (bits << 8 | u128::from(part), unknown << 8 | u128::from(part_unknown));
        }
        if !leaf.width.is_multiple_of(8) && unknown >> leaf.width == 0 {
            self.note(
                Caveat::Guess,
                format_args!(
                    "memory that is loaded as `{}` but was stored as another type",
                    leaf.ty
                ),
            );
        }
        let scalar = Scalar::partial(bits, unknown, leaf.width);
        if leaf.ty.is_pointer() { self.world.to_pointer(scalar, leaf) } else { scalar }
    }
}
