//! `malloc`, `operator new`, and the functions that `allockind` describes. Allocation succeeds.

use ir::Access;

use super::Machine;
use super::access::Site;
use super::call::Call;
use crate::datum::Datum;
use crate::library::Heap;
use crate::memory::{Kind, Life};
use crate::program::Allocator;
use crate::stop::{Result, Stop};
use crate::taint::Taint;
use crate::value::{Byte, ObjectId, Pointer, Scalar};
use crate::verdict::{Side, Undefined};

/// What `malloc` gives on common targets.
const MALLOC_ALIGN: u64 = 16;

impl Machine<'_, '_> {
    pub(super) fn call_heap(&mut self, function: Heap, call: &Call<'_>) -> Result<Option<Datum>> {
        let allocates = |size, count| Allocator {
            allocates: true,
            size: Some((size, count)),
            ..Allocator::default()
        };
        let allocator = match function {
            Heap::Malloc => allocates(0, None),
            Heap::Calloc => Allocator { is_zeroed: true, ..allocates(0, Some(1)) },
            Heap::AlignedAlloc => Allocator { align: Some(0), ..allocates(1, None) },
            Heap::Realloc => Allocator {
                allocates: false,
                reallocates: true,
                pointer: Some(0),
                ..allocates(1, None)
            },
            Heap::Free => Allocator { frees: true, pointer: Some(0), ..Allocator::default() },
        };
        self.manage_heap(allocator, call)
    }

    pub(super) fn call_allocator(&mut self, call: &Call<'_>) -> Result<Option<Datum>> {
        self.manage_heap(call.contract.allocator, call)
    }

    /// `None` if the call is no allocator's, or lacks the arguments of one.
    fn manage_heap(&mut self, allocator: Allocator, call: &Call<'_>) -> Result<Option<Datum>> {
        let old = allocator
            .pointer
            .and_then(|index| call.arguments.get(index))
            .filter(|it| it.ty.is_pointer());
        if let Some(old) = old.filter(|_| allocator.frees) {
            self.free(old)?;
            return Ok(Some(Datum::new(call.data.ty, self.splat(call.data.ty, Scalar::Unknown)?)));
        }
        let argument = |index: usize| call.arguments.get(index).filter(|it| it.ty.is_int());
        let Some((size, count)) = allocator.size else { return Ok(None) };
        let Some(size) = argument(size as usize).filter(|_| call.data.ty.is_pointer()) else {
            return Ok(None);
        };
        if !(allocator.allocates || allocator.reallocates && old.is_some()) {
            return Ok(None);
        }
        let mut number = |datum: Option<&Datum>| match datum {
            Some(datum) if !datum.scalar().is_concrete() => {
                Err(Stop::undecided("allocates an unspecified size"))
            }
            Some(datum) => Ok(self.concrete(datum)?.saturated()),
            None => Ok(1),
        };
        let bytes =
            number(Some(size))?.saturating_mul(number(count.and_then(|it| argument(it as usize)))?);
        let align = number(allocator.align.and_then(argument))?;
        if !align.is_power_of_two() {
            return Err(Stop::undecided("allocates with an alignment that is no power of two"));
        }
        let align = align.max(MALLOC_ALIGN).max(call.contract.result.align);
        // LLVM promises a resume function the padding after its frame, which `llvm.coro.size` omits.
        let is_padded = self.side == Side::After && self.script.coroutines.has_any;
        let bytes = bytes.checked_next_multiple_of(align).filter(|_| is_padded).unwrap_or(bytes);
        let fill = if allocator.is_zeroed { Byte::Bits(0) } else { Byte::Undef };
        let pointer = self
            .allocate(Kind::Heap, bytes, align, fill)
            .inspect_err(|_| self.suggest_repair(size.node, 64))?;
        let result = Datum::new(call.data.ty, Scalar::Pointer(pointer));
        if let Some(old) = old.filter(|_| allocator.reallocates) {
            let kept = self.room(old).min(bytes);
            self.copy(
                Site::new(&result, 1, call.notes),
                Site::new(old, 1, call.notes),
                kept,
                true,
            )?;
            self.free(old)?;
        }
        Ok(Some(result))
    }

    fn free(&mut self, address: &Datum) -> Result<()> {
        self.log.control |= address.taint - Taint::UNDEF;
        let pointer = match address.scalar() {
            Scalar::Pointer(pointer) if pointer.place() == Pointer::NULL => return Ok(()),
            Scalar::Pointer(pointer) => *pointer,
            Scalar::Poison | Scalar::Undef => return Err(Undefined::InvalidFree.into()),
            _ => return Err(Stop::undecided("frees an unspecified address")),
        };
        let object = self.object(pointer.object)?;
        // Nothing says where an object of the input starts.
        let is_allocation = match pointer.object {
            ObjectId::Input(_) => true,
            ObjectId::Local(_) => {
                object.kind == Kind::Heap && (pointer.offset == 0 || object.bounds.start < 0)
            }
            ObjectId::Absolute(_) => {
                return Err(Stop::undecided("frees an address that was an integer"));
            }
            ObjectId::Null | ObjectId::Global(_) | ObjectId::Label(_) => false,
        };
        if !is_allocation || object.life != Life::Live {
            return Err(Undefined::InvalidFree.into());
        }
        let kind = object.kind;
        if let Some(attribute) = self.forbidding_attribute(pointer, kind, Access::WRITE) {
            self.undefined_before_only(Undefined::BrokenPromise(attribute))?;
        }
        self.note_need(pointer, 0, 1, true);
        self.kill(pointer.object, Life::Freed)?;
        if kind == Kind::Outside { self.expose(pointer.object) } else { Ok(()) }
    }
}
