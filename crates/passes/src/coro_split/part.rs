//! One of the four functions that a coroutine becomes. Each starts as a copy of the whole, in which
//! instructions keep their ids, so the analysis of the original answers for all of them.

use analysis::coroutine::Content;
use edit::ir::{Editor, NewInst, Place};
use ir::{Inst, Type, Value, ValueKind};
use rustc_hash::{FxHashMap, FxHashSet};

use super::debug_info::is_declaration;
use super::handles::{self, cast_pointer};
use super::{Plan, repair};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    Ramp,
    Resume,
    Destroy,
    /// Destroys a frame that was not allocated, and so does not free it.
    Cleanup,
}

pub(super) struct Part<'a> {
    pub(super) plan: &'a Plan<'a>,
    pub(super) role: Role,
    pub(super) editor: &'a mut Editor,
    /// The frame as intrinsics take it, and as a pointer to its type.
    pub(super) handle: Value,
    pub(super) frame: Value,
    /// Where the frame first exists. Everything that uses it comes later.
    pub(super) prologue: Place,
    /// The place in the frame of each alloca, `byval` parameter and early alias.
    pub(super) relocated: FxHashMap<Value, Value>,
    /// The other early aliases, which even the ramp has to compute again from the frame.
    pub(super) recomputed_aliases: FxHashSet<Value>,
    /// Both wait for the end, as instructions serve as places until then.
    pub(super) replacements: FxHashMap<Value, Value>,
    pub(super) removed: FxHashSet<Inst>,
    /// The calls that resume the coroutine which an await returned.
    pub(super) transfers: Vec<Inst>,
}

/// `editor` holds the coroutine, or for the other roles a clone whose parameter is the frame.
pub(super) fn build(plan: &Plan<'_>, role: Role, editor: &mut Editor) {
    let begin = plan.coroutine.shape.begin;
    let begun = editor.result(begin);
    let (prologue, handle, frame);
    if role == Role::Ramp {
        prologue = Place::Before(next_inst(editor, begin));
        handle = begun;
        let ty = editor.module.pointer_to(plan.frame.ty, 0);
        frame = cast_pointer(editor, prologue, handle, ty, "frame");
    } else {
        let entry = editor.detached_block("dispatch");
        editor.layout.insert(0, entry);
        prologue = Place::End(entry);
        frame = editor.parameters[0];
        let ty = editor.type_of(begun);
        handle = cast_pointer(editor, prologue, frame, ty, "handle");
    }
    let mut part = Part {
        plan,
        role,
        editor,
        handle,
        frame,
        prologue,
        relocated: FxHashMap::default(),
        recomputed_aliases: FxHashSet::default(),
        replacements: FxHashMap::default(),
        removed: FxHashSet::default(),
        transfers: Vec::new(),
    };
    if role == Role::Ramp {
        part.start_frame();
    } else {
        part.replacements.insert(begun, handle);
    }
    part.relocate_memory();
    part.rewrite_operands();
    part.spill();
    part.lower_intrinsics();
    let resumptions = part.lower_suspends();
    if role != Role::Ramp {
        part.declare_variables();
    }
    part.finish(&resumptions);
}

/// Any instruction but a terminator has one.
pub(super) fn next_inst(editor: &Editor, inst: Inst) -> Inst {
    let insts = &editor[editor[inst].block].insts;
    insts.rsplit(|&other| other == inst).next().expect("a split has a last part")[0]
}

impl Part<'_> {
    pub(super) fn address(&mut self, place: Place, content: Content, name: &str) -> Value {
        let (index, slot) = self.plan.frame.field(content);
        let [zero, index] = [0, index as i64].map(|number| self.editor.int(Type::I32, number));
        let ty = self.editor.module.pointer_to(slot.ty, 0);
        let new = NewInst::inbounds_gep(ty, self.plan.frame.ty, &[self.frame, zero, index]);
        self.editor.insert_value(place, new.named(name))
    }

    /// `place` must be before an instruction, so that what is stored there keeps its order.
    pub(super) fn store(&mut self, place: Place, content: Content, name: &str, value: Value) {
        let address = self.address(place, content, name);
        let align = self.plan.frame.field(content).1.align;
        self.editor.insert(place, NewInst::store(value, address, Some(align)));
    }

    pub(super) fn part_address(&mut self, role: Role) -> Value {
        self.editor
            .constant(self.plan.frame.part_pointer, ValueKind::Global(self.plan.name_of(role)))
    }

    /// The declarations of variables that live in the frame mostly stand where only the ramp runs.
    fn declare_variables(&mut self) {
        let function = self.plan.function;
        for inst in function.insts().filter(|&inst| is_declaration(function, inst)) {
            if function.operands(inst).iter().any(|it| self.relocated.contains_key(&it.value)) {
                self.editor.move_to(inst, self.prologue);
            }
        }
    }

    fn finish(mut self, resumptions: &[(usize, ir::Block)]) {
        if self.role != Role::Ramp {
            self.dispatch(resumptions);
        }
        let Self { plan, role, editor, replacements, removed, transfers, relocated, .. } = self;
        editor.replace_uses(&replacements);
        editor.remove_all(&removed);
        repair::fold_branches(editor, plan.function);
        if role != Role::Ramp {
            super::tail_calls::mark(editor, plan, &transfers);
        }
        editor.remove_unreachable_blocks();
        handles::lower(editor, plan.noop);
        repair::restore_dominance(editor);
        repair::remove_unused(editor, plan.function, &relocated);
    }
}
