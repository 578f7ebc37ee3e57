//! Loads, stores and copies, and the checks that every access goes through.

use ir::{Access, Flags, Inst, Opcode, Type};

use super::encoding::store_size;
use super::{Machine, leading};
use crate::datum::Datum;
use crate::memory::{Cell, Kind, Life};
use crate::program::{Notes, Routine};
use crate::run::Accesses;
use crate::stop::{Result, Stop};
use crate::taint::Taint;
use crate::trace::{NodeId, Step};
use crate::value::{Byte, ObjectId, Pointer, Scalar};
use crate::verdict::{Callee, Side, Undefined};
use crate::world::Hint;

/// Where an access goes, and what it promises.
#[derive(Clone, Copy)]
pub(super) struct Site<'a> {
    pub(super) address: &'a Datum,
    /// Added to the address.
    pub(super) offset: i64,
    pub(super) align: u64,
    pub(super) is_atomic: bool,
    pub(super) notes: &'a Notes,
}

impl<'a> Site<'a> {
    pub(super) fn new(address: &'a Datum, align: u64, notes: &'a Notes) -> Self {
        Self { address, offset: 0, align, is_atomic: false, notes }
    }

    /// So many bytes further on, with no alignment.
    pub(super) fn plus(self, bytes: u64) -> Self {
        Self { offset: self.offset.wrapping_add_unsigned(bytes), align: 1, ..self }
    }
}

impl Machine<'_, '_> {
    pub(super) fn memory_instruction(
        &mut self,
        routine: &Routine,
        inst: Inst,
        operands: &[Datum],
    ) -> Result<Datum> {
        let (data, notes) = (&routine.function()[inst], routine.notes(self.program, inst));
        let (address, ty, stored) = match (data.opcode, operands) {
            (Opcode::Store, [value, address, ..]) => (address, value.ty, Some(value)),
            (Opcode::CmpXchg, [address, expected, ..]) => (address, expected.ty, None),
            (Opcode::Load | Opcode::AtomicRmw, [address, ..]) => (address, data.ty, None),
            _ => return Err(Stop::invalid()),
        };
        let align = data.align().map_or_else(|| self.program.layout(ty).map(|it| it.align), Ok)?;
        let site = Site { is_atomic: data.ordering.is_some(), ..Site::new(address, align, notes) };
        let is_observed = data.flags.contains(Flags::VOLATILE)
            && address
                .scalar()
                .pointer()
                .is_some_and(|it| !matches!(it.object, ObjectId::Local(_)));
        if let Some(value) = stored {
            self.store(site, value)?;
            if is_observed {
                self.record_volatile(Callee::VolatileStore, operands)?;
            }
            return Ok(Datum::VOID);
        }
        let is_often_zero = data.result.is_some_and(|result| routine.nullable.contains(result));
        let mut old = self.load(site, ty, is_often_zero)?;
        if is_observed {
            self.record_volatile(Callee::VolatileLoad, std::slice::from_ref(address))?;
        }
        match (data.opcode, data.rmw_operation) {
            (Opcode::CmpXchg, _) => {
                if data.flags.contains(Flags::WEAK) {
                    self.taint_result(
                        Taint::GUESS,
                        "whether a `weak` exchange fails for no reason",
                    );
                }
                let [_, expected, new] = leading(operands)?;
                self.exchange(site, data.ty, old, expected, new)
            }
            (_, Some(operation)) => {
                let [_, value] = leading(operands)?;
                self.modify(site, operation, old, value)
            }
            _ => {
                self.constrain(&notes.promises, &mut old)?;
                Ok(old)
            }
        }
    }

    pub(super) fn load(&mut self, site: Site<'_>, ty: Type, is_often_zero: bool) -> Result<Datum> {
        let shape = self.program.shape(ty)?;
        if shape.leaves.is_empty() {
            return Ok(Datum { ty, ..Datum::VOID });
        }
        let mut cells = std::mem::take(&mut self.cells);
        self.load_cells(site, store_size(&shape, ty)? as u64, &mut cells)?;
        self.taint -= site.address.taint;
        let mut datum = self.decode(
            &mut cells,
            ty,
            &shape,
            Hint { promises: &site.notes.promises, is_often_zero },
        )?;
        self.cells = cells;
        // What comes from a constant table changes with the index.
        if !datum.node.exists() && site.address.node.exists() {
            self.trace_table_lookup(site.address, &mut datum);
        }
        Ok(datum)
    }

    fn trace_table_lookup(&mut self, address: &Datum, datum: &mut Datum) {
        if address.scalar().pointer().is_some_and(|it| matches!(it.object, ObjectId::Global(_))) {
            // The address is a base plus a product, whose first operand is the index.
            let trace = &self.log.steering.trace;
            let mut node = trace.node(address.node).operands[1];
            while matches!(trace.node(node).step, Step::Binary(Opcode::Add)) {
                node = trace.node(node).operands[0];
            }
            let product = trace.node(node);
            let index = Datum {
                node: product.operands[0],
                ..Datum::new(Type::I64, Scalar::int(64, product.values[0]))
            };
            self.trace_step(Step::Lookup, &[index], datum);
        }
    }

    pub(super) fn store(&mut self, site: Site<'_>, datum: &Datum) -> Result<()> {
        if datum.lanes.is_empty() {
            return Ok(());
        }
        let mut cells = std::mem::take(&mut self.cells);
        self.encode(datum, &mut cells)?;
        let place = self.store_cells(site, &cells)?;
        for (cell, offset) in cells.iter().zip(0..) {
            if let Byte::Pointer(pointer, 0) = cell.byte {
                self.note_capture(pointer, place.plus(offset));
            }
        }
        self.cells = cells;
        self.expose_all(&datum.lanes)
    }

    /// Replaces `cells`.
    pub(super) fn load_cells(
        &mut self,
        site: Site<'_>,
        size: u64,
        cells: &mut Vec<Cell>,
    ) -> Result<()> {
        let (program, pointer) = (self.program, self.begin_access(site, size, Access::READ)?);
        let object = self.object(pointer.object)?;
        cells.clear();
        match object.life {
            Life::Live => object.contents.read(pointer.offset, size as usize, object.taint, cells),
            _ => cells.resize(size as usize, Byte::Poison.into()),
        }
        // Old releases widen a load past the end of its object.
        let inside = object.bounds.end.saturating_sub(pointer.offset).clamp(0, size as i64);
        cells[inside as usize..].fill(Byte::Undef.into());
        // LLVM hoists loads with their `!tbaa`, so an untrue one counts only if the value is used.
        let (range, mut is_mistyped) = (pointer.offset..pointer.offset + inside, false);
        if let Some(tag) = site.notes.tbaa {
            for offset in object.history.mistyped(program, range, tag) {
                cells[(offset - pointer.offset) as usize].byte = Byte::Poison;
                is_mistyped = true;
            }
        }
        if let Some(details) = &mut self.log.details {
            details.has_mistyped_load |= is_mistyped;
        }
        Ok(())
    }

    pub(super) fn store_cells(&mut self, site: Site<'_>, cells: &[Cell]) -> Result<Pointer> {
        let pointer = self.begin_access(site, cells.len() as u64, Access::WRITE)?;
        self.write(pointer, cells)?;
        Ok(pointer)
    }

    /// Without any check.
    pub(super) fn write(&mut self, pointer: Pointer, cells: &[Cell]) -> Result<()> {
        let object = self.object(pointer.object)?;
        object.contents.write(pointer.offset, cells);
        if object.kind == Kind::Outside { self.expose(pointer.object) } else { Ok(()) }
    }

    pub(super) fn begin_access(
        &mut self,
        site: Site<'_>,
        size: u64,
        access: Access,
    ) -> Result<Pointer> {
        let pointer = self.reach(site, size, access)?;
        match self.is_aligned(pointer, site.align) {
            Some(true) => self.note_need(pointer, size, site.align, access.contains(Access::WRITE)),
            Some(false) => {
                self.suggest_new_object(site.address.node);
                return Err(Undefined::Misaligned.into());
            }
            None => return Err(Stop::undecided("uses more objects than there are addresses for")),
        }
        // Bytes cost steps, which is what bounds the memory of a run.
        self.spend(usize::try_from(size / 8).unwrap_or(usize::MAX))?;
        if size > 0 {
            self.check_promises(pointer, size, access, site.notes)?;
        }
        if self.tracks_atomicity
            && self.world.is_public(pointer.object)
            && !self.has_no_alias_promise(pointer.object)
        {
            let kind = match (access == Access::READ, site.is_atomic) {
                (true, false) => Accesses::READ,
                (false, false) => Accesses::WRITE,
                (true, true) => Accesses::ATOMIC_READ,
                (false, true) => Accesses::ATOMIC_WRITE,
            };
            for offset in 0..size as i64 {
                *self.log.atomicity.entry(pointer.plus(offset).place()).or_default() |= kind;
            }
        }
        Ok(pointer)
    }

    /// Any address that is not near null stands for a new object.
    fn suggest_new_object(&mut self, address: NodeId) {
        self.suggest_repair(address, 1 << 20);
    }

    /// Checks that `size` bytes at the site are in a live object, and gives the place.
    pub(super) fn reach(&mut self, site: Site<'_>, size: u64, access: Access) -> Result<Pointer> {
        self.log.control |= site.address.taint - Taint::UNDEF;
        let mut pointer = match site.address.scalar() {
            Scalar::Poison | Scalar::Undef => return Err(Undefined::PoisonAddress.into()),
            Scalar::Pointer(pointer) if !site.address.taint.contains(Taint::UNDEF) => {
                pointer.plus(site.offset)
            }
            _ => return Err(Stop::undecided("uses an unspecified address")),
        };
        if pointer.object == ObjectId::Null {
            let leaf = self.leaf(site.address.ty)?;
            let address_space = leaf.ty.address_space().unwrap_or(0);
            if !self.is_null_valid(address_space)
                && (pointer.offset == site.offset || self.side == Side::Before)
            {
                self.suggest_new_object(site.address.node);
                return Err(Undefined::NullAccess.into());
            }
            let resolved =
                self.pointer_from(Scalar::int(leaf.width, pointer.offset as u64), leaf).pointer();
            let absolute = Pointer::new(ObjectId::Absolute(address_space), pointer.offset);
            pointer = resolved.filter(|it| it.object != ObjectId::Null).unwrap_or(absolute);
        }
        let is_old = self.program.module.dialect().has_typed_pointers();
        let object = self.object(pointer.object)?;
        let (life, is_constant, is_write) =
            (object.life, object.is_constant, access.contains(Access::WRITE));
        if !object.holds(pointer.offset, size) {
            let is_widened = is_old && access == Access::READ && object.holds(pointer.offset, 1);
            match object.has_exact_bounds {
                true if is_widened => self.undefined_before_only(Undefined::OutOfBounds)?,
                true => return Err(Undefined::OutOfBounds.into()),
                false => return Err(Stop::undecided("may access memory out of bounds")),
            }
        }
        if is_constant && is_write {
            return Err(Undefined::StoreToConstant.into());
        }
        // LLVM may hoist a load to where the object is dead, and then ignores the result.
        match life {
            Life::Live => {}
            // A split reloads what the coroutine uses after it has freed its frame, through no fault of its own.
            Life::Freed if self.side == Side::After && self.script.coroutines.has_any => {
                return Err(Stop::undecided("uses freed memory, which may be a coroutine's frame"));
            }
            Life::Dormant | Life::Freed if !is_write || is_old => {
                self.undefined_before_only(Undefined::DeadObject)?
            }
            Life::Dormant | Life::Freed | Life::Popped => return Err(Undefined::DeadObject.into()),
        }
        Ok(pointer)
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
            (to.address.scalar().pointer(), from.address.scalar().pointer(), may_overlap)
            && a.object == b.object
            && (1..size).contains(&a.plus(to.offset).offset.abs_diff(b.plus(from.offset).offset))
        {
            return Err(Undefined::OverlappingCopy.into());
        }
        let mut cells = Vec::new();
        self.load_cells(from, size, &mut cells)?;
        // LLVM copies short stretches as integers, in which one poison byte spoils the others.
        let given = &self.world.input.memory;
        let is_poison = |cell: &Cell| match cell.byte {
            Byte::Input(place) => given.get(&place) == Some(&Byte::Poison),
            byte => byte == Byte::Poison,
        };
        if self.side == Side::Before && cells.iter().any(is_poison) {
            self.log.sources.add(Taint::PROMISE, "how memory that is partly poison is copied");
            cells.iter_mut().filter(|it| !is_poison(it)).for_each(|it| it.taint |= Taint::PROMISE);
        }
        self.store_cells(to, &cells).map(drop)
    }

    /// `memset`, with the low byte of `value`.
    pub(super) fn fill(&mut self, to: Site<'_>, value: &Datum, size: u64) -> Result<()> {
        if size == 0 {
            return Ok(());
        }
        let scalar = match value.scalar() {
            Scalar::Undef => Scalar::Undef,
            scalar => self.number(scalar, self.leaf(value.ty)?),
        };
        let byte = Byte::of(&scalar, 1, false).next().unwrap_or(Byte::Unknown);
        let pointer = self.begin_access(to, size, Access::WRITE)?;
        self.write(
            pointer,
            &vec![Cell { taint: value.taint | self.taint, ..byte.into() }; size as usize],
        )
    }

    /// How many bytes there are behind a pointer into a live object.
    pub(super) fn room(&mut self, datum: &Datum) -> u64 {
        let Some(pointer) = datum.scalar().pointer().filter(|_| datum.ty.is_pointer()) else {
            return 0;
        };
        match self.object(pointer.object) {
            Ok(object) if object.life == Life::Live && object.bounds.contains(&pointer.offset) => {
                object.bounds.end.abs_diff(pointer.offset)
            }
            _ => 0,
        }
    }
}
