//! An intrinsic has no address: it can only be called.

use ir::{
    Function, GlobalDefinition, GlobalKind, Intrinsic, Module, Name, Opcode, Operand, Role, Span,
    Symbol, ValueKind,
};

use super::INTRINSIC;
use crate::verifier::{LINKAGE, linkage};
use crate::{FunctionContext, ItemContext, Sink};

pub(super) fn check_function(cx: &FunctionContext<'_>, sink: &mut Sink) {
    for reference in &cx.item.parsed.references {
        let Symbol::Global(name) = reference.symbol else { continue };
        check_use_of_list(name, reference.span, sink);
        if is_declared_intrinsic(cx.module, name)
            && let Some(user) = user(cx.function, reference.span)
        {
            report(name, reference.span, user.span == reference.span, sink);
        }
    }
}

/// The operand that takes the address of the global at `span`.
fn user(function: &Function, span: Span) -> Option<Operand> {
    let holds = |it: &&Operand| {
        it.span.start <= span.start
            && span.end <= it.span.end
            && it.role == Role::Value
            && !matches!(function.kind(it.value), ValueKind::Metadata(_))
    };
    let Some(inst) = function.inst_at(span.start) else {
        return function.personality.iter().chain(&function.header_data).find(holds).copied();
    };
    let operand = *function.operands(inst).iter().find(holds)?;
    let is_allowed = function.as_call(inst).is_some_and(|call| {
        call.callee().span == operand.span
            || function.bundle(inst, "clang.arc.attachedcall").is_some()
            // Intrinsics that only state a fact may have it behind a cast.
            || operand.span != span && call.intrinsic().is_some()
    });
    (!is_allowed && function[inst].opcode != Opcode::Invalid).then_some(operand)
}

pub(in crate::verifier) fn check_initializer(
    cx: &ItemContext<'_>,
    global: &GlobalDefinition,
    sink: &mut Sink,
) {
    let Some(value) = global.value else { return };
    let is_inside = |span: Span| value.span.start <= span.start && span.end <= value.span.end;
    for reference in &cx.parsed.references {
        let Symbol::Global(name) = reference.symbol else { continue };
        if !name.is_intrinsic() || !is_inside(reference.span) {
            continue;
        }
        if is_declared_intrinsic(cx.module, name) {
            report(name, reference.span, reference.span == value.span, sink);
        }
        check_use_of_list(name, reference.span, sink);
    }
}

#[inline]
fn check_use_of_list(name: Name, span: Span, sink: &mut Sink) {
    if name.is_intrinsic() && linkage::is_list(name) {
        sink.report(LINKAGE, span, format!("`@{name}` is for LLVM, and cannot be used")).since(17);
    }
}

fn is_declared_intrinsic(module: &Module, name: Name) -> bool {
    name.is_intrinsic() && module.global(name).is_some_and(|it| it.kind == GlobalKind::Function)
}

fn report(name: Name, span: Span, is_whole_operand: bool, sink: &mut Sink) {
    // Older releases look into a constant only for the intrinsics that they know.
    let is_seen = is_whole_operand
        || name.intrinsic().is_some()
        || Intrinsic::belongs_to_a_target(name.as_str());
    sink.report(INTRINSIC, span, format!("`@{name}` is an intrinsic, which can only be called"))
        .since(if is_seen { 0 } else { 13 });
}
