//! Watches the run of a counterexample for the value that a split lost. It decides no verdict.

use ir::{Inst, Opcode};
use rustc_hash::{FxHashMap, FxHashSet};

use super::outline::coroutine_of;
use crate::cause::{Cause, Instruction};
use crate::datum::Datum;
use crate::machine::Machine;
use crate::memory::Life;
use crate::program::Routine;
use crate::value::{ObjectId, Pointer};

#[derive(Default)]
pub(super) struct Watch {
    /// The `alloca` that made each object.
    allocas: FxHashMap<ObjectId, Instruction>,
    /// Where each `store` began. An allocator may have filled the frame in other ways.
    stores: FxHashSet<Pointer>,
}

impl Machine<'_, '_> {
    /// `inst` is about to run, in the run after.
    pub(in crate::machine) fn watch_frames(
        &mut self,
        routine: &Routine,
        inst: Inst,
        operands: &[Datum],
    ) {
        let (function, here) = (routine.function(), Instruction { function: routine.name, inst });
        let opcode = function[inst].opcode;
        let address = operands.get(usize::from(opcode == Opcode::Store));
        let address = address.and_then(|it| it.scalar().pointer()).map(Pointer::place);
        let pointer = match (opcode, address) {
            (Opcode::Alloca, _) => {
                let object = ObjectId::Local(self.locals.len() as u32);
                self.coroutines.watch.allocas.insert(object, here);
                return;
            }
            (Opcode::Load | Opcode::Store | Opcode::CmpXchg | Opcode::AtomicRmw, Some(it)) => it,
            _ => return,
        };
        let (programs, watch) = (self.world.programs, &mut self.coroutines.watch);
        if opcode == Opcode::Store {
            watch.stores.insert(pointer);
        }
        let name = function[inst].result.and_then(|it| function.text_name(it)).unwrap_or_default();
        let is_lost = name.contains("reload") && !watch.stores.contains(&pointer);
        let alloca = watch.allocas.get(&pointer.object).copied();
        let Ok(object) = self.object(pointer.object) else { return };
        let (is_gone, is_unset) =
            (object.life == Life::Popped, object.contents.stored(pointer.offset).is_none());
        // Each part has its own copy of an `alloca` that is not in the frame.
        let is_left = |alloca: &Instruction| {
            is_gone
                || opcode == Opcode::Load
                    && is_unset
                    && coroutine_of(programs, alloca.function).is_some()
        };
        match alloca.filter(is_left) {
            _ if !self.script.coroutines.has_any => {}
            Some(alloca) => self.note_first_cause(Cause::LeftOnStack { access: here, alloca }),
            None if is_lost => self.note_first_cause(Cause::LostSpill { reload: here }),
            None => {}
        }
    }

    fn note_first_cause(&mut self, cause: Cause) {
        self.log.runtime.cause.get_or_insert((cause, self.log.events.len()));
    }
}
