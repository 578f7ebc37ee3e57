//! The pointers that a collection leaves behind, and what may still be done with them.

use analysis::{has_statepoint_strategy, is_gc_pointer};
use ir::{Function, Inst, Intrinsic, Opcode, Role, Value};
use rustc_hash::FxHashMap;

use crate::cause::{Cause, Instruction};
use crate::datum::{Datum, Lanes};
use crate::machine::Machine;
use crate::machine::control::Frame;
use crate::memory::{Initial, Kind, Life, Object};
use crate::program::Routine;
use crate::stop::Result;
use crate::value::{Byte, ObjectId, Pointer, Scalar};
use crate::verdict::Undefined;

/// Why a pointer is stale.
#[derive(Clone, Copy)]
pub(super) struct Move {
    pub(super) statepoint: Instruction,
    /// The one that had the wrong base, if the pointer was relocated at all.
    pub(super) relocate: Option<Instruction>,
}

impl Machine<'_, '_> {
    /// Makes each GC pointer in the registers of `frame` stale.
    pub(super) fn move_objects(
        &mut self,
        frame: &mut Frame,
        statepoint: Instruction,
    ) -> Result<()> {
        self.spend(frame.registers.len() / 64)?;
        let (function, mut former) = (frame.routine.function(), FxHashMap::default());
        let moved = Move { statepoint, relocate: None };
        for datum in frame.registers.iter_mut().flatten().filter(|it| is_gc_pointer(it.ty)) {
            datum.lanes = Lanes::build(datum.lanes.len(), |index| {
                let lane = datum.lanes.lane(index);
                Ok(match lane.pointer().filter(|&it| self.is_moved(function, it)) {
                    Some(pointer) => self.left_behind(pointer, moved, &mut former),
                    None => lane.clone(),
                })
            })?;
        }
        Ok(())
    }

    /// LLVM relocates nothing that is derived from a constant, and the stack never moves.
    pub(super) fn is_moved(&self, function: &Function, pointer: Pointer) -> bool {
        has_statepoint_strategy(function)
            && match pointer.object {
                ObjectId::Null | ObjectId::Absolute(_) | ObjectId::Label(_) => false,
                ObjectId::Input(_) => true,
                ObjectId::Global(name) => {
                    let is_alias = |it| {
                        let header = self.program.module.global(it);
                        header.is_some_and(|it| it.kind == ir::GlobalKind::Alias)
                    };
                    let is_moved =
                        || function.mentioned_globals().all(|it| it != name && !is_alias(it));
                    self.program.moved_globals.get((function.header.name, name), is_moved)
                }
                ObjectId::Local(index) => self.locals[index as usize].kind == Kind::Heap,
            }
    }

    /// `former` has the dead object for each object that has moved in this collection.
    pub(super) fn left_behind(
        &mut self,
        pointer: Pointer,
        moved: Move,
        former: &mut FxHashMap<ObjectId, ObjectId>,
    ) -> Scalar {
        let object = *former.entry(pointer.object).or_insert_with(|| {
            let empty = Object::new(Kind::Outside, i64::MIN..i64::MAX, Initial::Fill(Byte::Poison));
            let dead =
                self.add_local(Object { life: Life::Popped, align: 1 << 12, ..empty }).object;
            self.collector.moves.insert(dead, moved);
            dead
        });
        Scalar::Pointer(Pointer::new(object, pointer.offset))
    }

    /// `datum` is about to become the value of `register`, in a function with a GC strategy.
    pub(in crate::machine) fn note_base(
        &mut self,
        function: &Function,
        register: Value,
        datum: &Datum,
    ) {
        let is_derived = |inst: Inst| match function[inst].opcode {
            Opcode::GetElementPtr
            | Opcode::Phi
            | Opcode::Select
            | Opcode::BitCast
            | Opcode::Freeze
            | Opcode::ExtractElement
            | Opcode::InsertElement
            | Opcode::ShuffleVector => true,
            _ => function.intrinsic(inst) == Some(Intrinsic::GcRelocate),
        };
        if is_gc_pointer(datum.ty) && !function.as_inst(register).is_some_and(is_derived) {
            let pointers = datum.lanes.iter().filter_map(Scalar::pointer);
            self.script.collector.bases.extend(pointers.map(Pointer::place));
        }
    }

    /// A stale pointer may be passed along within its function, offset, and compared with a
    /// constant or with another stale one, as LLVM's `verify<safepoint-ir>` allows.
    pub(in crate::machine) fn check_relocated(
        &mut self,
        routine: &Routine,
        inst: Inst,
        operands: &[Datum],
    ) -> Result<()> {
        if self.collector.moves.is_empty() {
            return Ok(());
        }
        let function = routine.function();
        let is_current = |datum: &Datum| {
            datum.lanes.iter().filter_map(Scalar::pointer).any(|it| self.is_moved(function, it))
        };
        let used = match (function[inst].opcode, function.intrinsic(inst)) {
            (_, Some(Intrinsic::GcStatepoint)) => operands.len(),
            (_, Some(other)) if !other.is_memory_transfer() && !other.is_memory_set() => 0,
            (Opcode::ICmp, _) if matches!(operands, [left, _] if left.lanes.len() == 1) => {
                2 * usize::from(operands.iter().any(is_current))
            }
            (Opcode::Load | Opcode::Store | Opcode::CmpXchg | Opcode::AtomicRmw, _)
            | (Opcode::Call | Opcode::Invoke | Opcode::Ret, _) => operands.len(),
            _ => 0,
        };
        let written = function.operands(inst).iter().filter(|it| it.role != Role::Successor);
        let user = Instruction { function: routine.name, inst };
        let mut used = operands.iter().zip(written).take(used);
        used.try_for_each(|(datum, operand)| self.check_use(user, operand.value, datum))
    }

    /// `datum` is the value of `pointer`.
    pub(super) fn check_use(
        &mut self,
        user: Instruction,
        pointer: Value,
        datum: &Datum,
    ) -> Result<()> {
        let mut lanes = datum.lanes.iter().filter_map(Scalar::pointer);
        match lanes.find_map(|it| self.collector.moves.get(&it.object)) {
            Some(&Move { statepoint, relocate }) if is_gc_pointer(datum.ty) => {
                let cause = Cause::StalePointer { user, pointer, statepoint, relocate };
                self.log.runtime.cause = Some((cause, self.log.events.len()));
                Err(Undefined::StalePointer.into())
            }
            _ => Ok(()),
        }
    }
}
