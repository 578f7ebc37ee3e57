//! The intrinsics whose meaning depends on the frame, or on the part that they are in. The ramp
//! keeps `coro.id`, `coro.alloc`, `coro.begin` and `coro.free` for `coro-elide` and `coro-cleanup`.

use std::sync::Arc;

use analysis::coroutine::{Content, argument, is_set};
use edit::ir::{Editor, NewInst, Place};
use ir::{
    ConstantExpression, Flags, Function, Inst, Intrinsic, Name, Opcode, Signature, Type, TypeKind,
    Value, ValueKind,
};

use super::handles;
use super::part::{Part, Role};

impl Part<'_> {
    /// Ties the ramp to the other parts, through its `coro.id` and through the frame.
    pub(super) fn start_frame(&mut self) {
        let (function, shape) = (self.plan.function, &self.plan.coroutine.shape);
        let position = |name| function.as_call(shape.id)?.position_of(name);
        let [Some(promise), Some(coroutine), Some(parts)] =
            ["promise", "coroutine", "parts"].map(position)
        else {
            return;
        };
        let operands = function.operands(shape.id);
        let null = self.editor.zero(operands[promise].ty);
        self.editor.set_operand(shape.id, promise, null);
        if shape.suspends.is_empty() {
            self.replacements
                .extend(argument(function, shape.begin, "memory").map(|it| (self.handle, it)));
            self.removed.insert(shape.begin);
            return;
        }
        if *function.kind(operands[coroutine].value) == ValueKind::Null {
            let header = &function.header;
            let own = address(self.editor, header.name, header.value_type, operands[coroutine].ty);
            self.editor.set_operand(shape.id, coroutine, own);
        }
        let table =
            address(self.editor, self.plan.table, self.plan.table_type(), operands[parts].ty);
        self.editor.set_operand(shape.id, parts, table);

        let resume = self.part_address(Role::Resume);
        self.store(self.prologue, Content::Resume, "resume.addr", resume);
        let mut destroy = self.part_address(Role::Destroy);
        let mut allocs = function.insts().filter(|&inst| {
            function.intrinsic(inst) == Some(Intrinsic::CoroAlloc) && self.is_own(inst)
        });
        if let Some(is_allocated) = allocs.next().and_then(|alloc| function[alloc].result) {
            let cleanup = self.part_address(Role::Cleanup);
            let choice =
                NewInst::select(self.plan.frame.part_pointer, is_allocated, destroy, cleanup);
            destroy = self.editor.insert_value(self.prologue, choice.named("destroy.fn"));
        }
        self.store(self.prologue, Content::Destroy, "destroy.addr", destroy);
    }

    /// Whether the call takes this coroutine's id, and not that of one which was inlined into it.
    fn is_own(&self, call: Inst) -> bool {
        let function = self.plan.function;
        argument(function, call, "id") == function[self.plan.coroutine.shape.id].result
    }

    pub(super) fn lower_intrinsics(&mut self) {
        let (function, is_ramp) = (self.plan.function, self.role == Role::Ramp);
        for inst in function.insts() {
            let ty = function[inst].ty;
            if function[inst].opcode == Opcode::Ret && !is_ramp {
                self.editor.replace(inst, NewInst::ret(None));
            }
            let value = match function.intrinsic(inst) {
                Some(Intrinsic::CoroSize) => self.editor.int(ty, self.plan.frame.size as i64),
                Some(Intrinsic::CoroAlign) => self.editor.int(ty, self.plan.frame.align as i64),
                Some(Intrinsic::CoroFrame) => self.handle,
                Some(Intrinsic::CoroIsInRamp) => self.editor.int(ty, i64::from(is_ramp)),
                Some(Intrinsic::CoroSave) => self.editor.constant(ty, ValueKind::None),
                Some(Intrinsic::CoroSuspend) => self.editor.int(ty, -1),
                Some(Intrinsic::CoroFree) if !is_ramp && self.is_own(inst) => match self.role {
                    Role::Cleanup => self.editor.zero(ty),
                    _ => self.handle,
                },
                Some(Intrinsic::CoroEnd) => {
                    if !is_ramp {
                        self.leave(inst);
                    }
                    self.editor.int(Type::I1, i64::from(!is_ramp))
                }
                Some(awaiting) if analysis::coroutine::is_await_suspend(function, inst) => {
                    let transfers = awaiting == Intrinsic::CoroAwaitSuspendHandle;
                    self.call_wrapper(inst, transfers);
                    continue;
                }
                _ => continue,
            };
            self.replacements.extend(function[inst].result.map(|result| (result, value)));
            self.removed.insert(inst);
        }
    }

    /// `coro.end` returns to whoever resumed; on the way of an exception it marks the coroutine done.
    fn leave(&mut self, end: Inst) {
        let function = self.plan.function;
        let exit = if is_set(function, end, "unwind") {
            self.mark_done(Place::Before(end));
            let Some(pad) = funclet(function, end) else { return };
            NewInst::cleanup_return(pad, None)
        } else {
            NewInst::ret(None)
        };
        let block = self.editor[end].block;
        self.editor.split_block(end, "after.end");
        self.editor.set_terminator(block, exit, |_, _| unreachable!("an exit has no successors"));
    }

    /// `coro.await.suspend.*(awaiter, handle, wrapper)` is `wrapper(awaiter, handle)`.
    fn call_wrapper(&mut self, inst: Inst, transfers: bool) {
        let editor = &mut *self.editor;
        let &[awaiter, handle, wrapper] = editor.arguments(inst) else { return };
        let result = if transfers { handle.ty } else { editor[inst].ty };
        let signature = Signature { result, parameters: &[awaiter.ty, handle.ty], variadic: false };
        let (opcode, ty) = (editor[inst].opcode, Type::new(TypeKind::Function(signature)));
        let mut new = NewInst::call(ty, wrapper.value, &[awaiter.value, handle.value]);
        new = new.unwinding_like(editor, inst).named("next");
        if let Some(pad) = funclet(editor, inst) {
            new = new.with_bundle(Name::new("funclet"), &[pad]);
        }
        let call = editor.replace(inst, new);
        self.replacements.extend(editor[inst].result.zip(editor[call].result));
        if transfers {
            let next = match opcode {
                Opcode::Invoke => self.on_normal_edge(call),
                _ => super::part::next_inst(self.editor, call),
            };
            let handle = self.editor.result(call);
            self.transfers.push(handles::resume(self.editor, Place::Before(next), handle));
        }
    }
}

/// The global `name`, which holds a `content`, as a constant of the pointer type `ty`.
fn address(editor: &mut Editor, name: Name, content: Type, ty: Type) -> Value {
    if ty.pointee().is_none() {
        return editor.constant(ty, ValueKind::Global(name));
    }
    let own = Type::new(TypeKind::Pointer { address_space: 0, pointee: Some(content) });
    let cast = ConstantExpression {
        opcode: Opcode::BitCast,
        flags: Flags::empty(),
        predicate: None,
        subject_type: Type::UNKNOWN,
        operands: [editor.constant(own, ValueKind::Global(name))].into(),
    };
    editor.constant(ty, ValueKind::Expression(Arc::new(cast)))
}

fn funclet(function: &Function, call: Inst) -> Option<Value> {
    Some(function.bundle(call, "funclet")?.first()?.value)
}
