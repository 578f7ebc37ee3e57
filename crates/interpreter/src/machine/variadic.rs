//! The list through which a function reads its variadic arguments.

use std::hash::{Hash, Hasher};

use rustc_hash::FxHasher;

use super::Machine;
use crate::datum::Datum;
use crate::memory::Cell;
use crate::taint::Taint;
use crate::trace::NodeId;
use crate::value::{Byte, ObjectId, Pointer, Scalar};

impl Machine<'_, '_> {
    /// A variadic callee reads its arguments through a list that is made up, as a function of them.
    pub(super) fn note_variadic_arguments(&mut self, frame: u32, arguments: &[Datum]) {
        let mut hasher = FxHasher::default();
        let (mut taint, lanes) = (Taint::empty(), arguments.iter().flat_map(|it| it.lanes.iter()));
        for lane in lanes {
            match lane {
                Scalar::Bits(bits) => Some(bits.low()).hash(&mut hasher),
                Scalar::Pointer(it)
                    if self.world.is_movable(it.object)
                        || self.script.coroutines.is_in_frame(*it) => {}
                Scalar::Pointer(pointer) => self.world.address(*pointer).hash(&mut hasher),
                _ => taint |= Taint::PROMISE,
            }
        }
        arguments.iter().for_each(|argument| taint |= argument.taint - Taint::UNDEF);
        self.variadic.insert(frame, (hasher.finish(), taint));
    }

    /// The bytes that `llvm.va_start` writes.
    pub(super) fn variadic_list(&mut self, frame: u32, size: u64) -> Vec<Cell> {
        let (key, taint) = self.variadic.get(&frame).copied().unwrap_or_default();
        if taint.contains(Taint::PROMISE) {
            self.log.sources.add(Taint::PROMISE, "an undefined variadic argument");
        }
        let next = Pointer::new(
            ObjectId::Absolute(u32::MAX),
            64 * self.script.variadic_lists.len() as i64,
        );
        let source = *self.script.variadic_lists.entry(key).or_insert(next);
        let cell =
            |offset| Cell { byte: Byte::Input(source.plus(offset)), taint, node: NodeId::NONE };
        (0..size as i64).map(cell).collect()
    }
}
