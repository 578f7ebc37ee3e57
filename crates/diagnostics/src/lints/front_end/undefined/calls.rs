//! Calls, returns and indirect branches.

use edit::Edit;
use ir::{
    AttributeKind, AttributePosition, Flags, Inst, Intrinsic, LibraryFunction, Opcode, Operand,
    Prototype, Span, ValueKind,
};

use super::Undefined;
use super::accesses::MemoryUse;
use crate::lints::front_end::pointers;
use crate::{Fix, Sink};

impl Undefined<'_> {
    pub(super) fn check_call(&mut self, inst: Inst, sink: &mut Sink) {
        let function = self.cx.function;
        let Some(call) = function.as_call(inst) else { return };
        match call.intrinsic() {
            Some(marker) if marker.is_lifetime_marker() => {
                return self.lifetimes.note_marker(self.cx, inst, marker == Intrinsic::LifetimeEnd);
            }
            Some(it) if it.is_memory_transfer() || it.is_memory_set() => {
                self.check_ranges(inst, it, sink)
            }
            // The others may take a pointer without using what it points to.
            Some(_) => return,
            None => self.check_callee(inst, call.callee(), sink),
        }
        let is_tail = function[inst].flags.intersects(Flags::TAIL | Flags::MUSTTAIL);
        if !is_tail && !self.lifetimes.has_ends() {
            return;
        }
        let mut is_reported = false;
        for (index, argument) in
            call.arguments().iter().enumerate().filter(|(_, it)| it.ty.is_pointer())
        {
            let Some(alloca) = self.alloca_of(argument.value) else { continue };
            let has = |kind| {
                let position = AttributePosition::Parameter(index as u32);
                self.cx.module.call_attributes(function, inst, position).any(|it| it.kind == kind)
            };
            let is_unused = has(AttributeKind::ReadNone);
            if is_tail && !is_unused && !has(AttributeKind::ByVal) && !is_reported {
                is_reported = true;
                self.report_tail_call(inst, *argument, sink);
            }
            if !is_unused {
                self.lifetimes.note_use(inst, argument.span, alloca);
            }
        }
    }

    fn check_callee(&self, call: Inst, callee: Operand, sink: &mut Sink) {
        let function = self.cx.function;
        let what = match function.kind(pointers::known_value(function, callee.value)) {
            ValueKind::Null if self.is_null_invalid(callee) => "`null`",
            ValueKind::Undef | ValueKind::Poison => "an undefined address",
            ValueKind::BlockAddress { .. } => "the address of a block",
            _ => return,
        };
        self.report(call, callee.span, format!("this calls {what}"), sink);
    }

    fn report_tail_call(&self, call: Inst, argument: Operand, sink: &mut Sink) {
        let (function, data) = (self.cx.function, &self.cx.function[call]);
        if analysis::call_effects(self.cx.module, function, call).argument.is_empty() {
            return;
        }
        let message = format!(
            "a tail call must not use its caller's stack, but this one is handed `{}`",
            self.name(pointers::base(function, argument.value)),
        );
        let Some(diagnostic) = self.report(call, argument.span, message, sink) else { return };
        let head = self.cx.text(Span::new(data.span.start, data.opcode_span.start));
        let marker = parser::tokens(head).find(|token| &head[token.span] == "tail");
        diagnostic.fixes.extend(marker.map(|marker| {
            let span = Span::new(data.span.start + marker.span.start, data.opcode_span.start);
            Fix::guess("Remove `tail`", vec![Edit::new(span, "")])
        }));
    }

    /// The destination and any source of an `llvm.memcpy`, `llvm.memmove` or `llvm.memset`.
    fn check_ranges(&self, inst: Inst, intrinsic: Intrinsic, sink: &mut Sink) {
        let (cx, function) = (self.cx, self.cx.function);
        let &[destination, source, size, ref rest @ ..] = function.arguments(inst) else { return };
        let Some(size) = function.as_unsigned(size.value).filter(|&size| size > 0) else { return };
        let is_volatile = rest
            .last()
            .is_some_and(|it| it.ty == ir::Type::I1 && function.as_int(it.value) != Some(0));
        let pointers =
            [destination, source].into_iter().take(1 + usize::from(intrinsic.is_memory_transfer()));
        for (pointer, index) in pointers.zip(0..) {
            let mut attributes = cx
                .module
                .attributes_at(function.attributes(inst), AttributePosition::Parameter(index));
            let align =
                attributes.find(|it| it.kind == AttributeKind::Align).and_then(|it| it.int());
            let used = MemoryUse {
                inst,
                pointer,
                size,
                align: align.unwrap_or(1),
                writes: index == 0,
                is_volatile,
            };
            self.check_use(used, pointers::base(function, pointer.value), sink);
        }
        // The two ranges may also be exactly the same.
        if matches!(intrinsic, Intrinsic::Memcpy | Intrinsic::MemcpyInline)
            && pointers::base(function, destination.value) == pointers::base(function, source.value)
            && let Some((to, from)) =
                pointers::offset(cx, destination.value).zip(pointers::offset(cx, source.value))
            && (1..size).contains(&to.abs_diff(from))
        {
            let message = "the source overlaps the destination, which only `llvm.memmove` allows";
            self.report(inst, source.span, message, sink);
        }
    }

    pub(in crate::lints::front_end) fn check_strings(
        &self,
        call: Inst,
        prototype: &Prototype,
        sink: &mut Sink,
    ) {
        let arguments = self.cx.function.arguments(call).iter().zip(&prototype.parameters);
        for (argument, _) in arguments.filter(|(_, parameter)| parameter.is_string()) {
            if pointers::constant_bytes(self.cx, argument.value).is_some_and(|it| !it.contains(&0))
            {
                let message = format!(
                    "`{}` has no closing `\\00`, so `{}` can read past its end",
                    self.name(pointers::base(self.cx.function, argument.value)),
                    prototype.function,
                );
                self.report(call, argument.span, message, sink);
            }
        }
    }

    pub(super) fn check_return(&self, inst: Inst, sink: &mut Sink) {
        let function = self.cx.function;
        let has = |kind| self.has(AttributePosition::Function, kind);
        let value =
            function.as_return(inst).and_then(|it| it.value()).filter(|it| it.ty.is_pointer());
        if has(AttributeKind::NoReturn) && !self.follows_exit(inst) {
            let message = format!("`@{}` is `noreturn`, but returns here", function.header.name);
            self.report(inst, function[inst].opcode_span, message, sink);
        } else if let Some(value) = value
            && let Some(alloca) = self.alloca_of(value.value)
            // The allocas of a coroutine move into its frame.
            && !function.mentioned_intrinsics().any(|it| it.family() == ir::Family::Coroutine)
        {
            let message = format!(
                "this returns the address of `{}`, which is gone once the function returns",
                self.name(alloca)
            );
            self.report(inst, value.span, message, sink);
        }
    }

    /// Whether the block of `ret` calls something that is known never to return.
    fn follows_exit(&self, ret: Inst) -> bool {
        let (function, module) = (self.cx.function, self.cx.module);
        let mut calls = function[function[ret].block]
            .insts
            .iter()
            .filter(|&&it| function[it].opcode == Opcode::Call);
        calls.any(|&call| {
            let library =
                function.callee(call).and_then(|name| LibraryFunction::from_name(name.as_str()));
            module.call_has(function, call, AttributeKind::NoReturn)
                || function[call].flags.contains(Flags::MUSTTAIL)
                || function.intrinsic(call).is_some_and(|it| it.effects().no_return)
                || matches!(
                    library,
                    Some(
                        LibraryFunction::Exit
                            | LibraryFunction::ExitAtOnce
                            | LibraryFunction::Abort
                    )
                )
        })
    }

    pub(super) fn check_indirect_branch(&self, inst: Inst, sink: &mut Sink) {
        let function = self.cx.function;
        let [address, destinations @ ..] = function.operands(inst) else { return };
        let message = match function.kind(function.strip_constant_casts(address.value)) {
            _ if destinations.is_empty() => "this `indirectbr` has no destination",
            ValueKind::Null | ValueKind::Undef | ValueKind::Poison | ValueKind::Global(_) => {
                "this is not the address of a block"
            }
            _ => return,
        };
        self.report(inst, address.span, message, sink);
    }
}
