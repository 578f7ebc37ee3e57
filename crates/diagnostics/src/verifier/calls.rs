//! What every call must satisfy: its attributes, operand bundles and special arguments.

use ir::{
    AttributeKind as Kind, AttributePosition, Flags, Function, Inst, Opcode, Type, Value, ValueKind,
};

use rustc_hash::FxHashSet;

use super::attributes::{self, Site};
use super::grammar::ATTRIBUTE;
use super::{assembly, bundles, debug_info, intrinsics, musttail, unusual_types};
use crate::{Diagnostic, FunctionContext, Sink};

rule! {
    /// A call has an operand bundle twice or with the wrong operands, passes a token where no
    /// intrinsic is called, or misuses an `inalloca` or `swifterror` value; or a function does not
    /// suit its calling convention.
    ///
    /// ```llvm
    /// declare void @work()
    /// define void @run() {
    ///   call void @work() [ "deopt"(i32 1), "deopt"(i32 2) ]
    ///   ret void
    /// }
    /// ```
    pub(crate) const CALL = error("call");
}

/// What has been checked of a function's earlier calls.
#[derive(Default)]
pub(super) struct Seen {
    pub(super) intrinsics: intrinsics::Seen,
    /// The attribute groups, each with the type of the call.
    groups: FxHashSet<(u64, Type)>,
}

pub(super) fn check(cx: &FunctionContext<'_>, call: Inst, seen: &mut Seen, sink: &mut Sink) {
    let function = cx.function;
    let data = &function[call];
    let Some(signature) = data.subject_type.signature() else { return };
    let Some(view) = function.as_call(call) else { return };
    let (callee, arguments) = (view.callee(), view.arguments());
    let intrinsic = function.callee(call).filter(|name| name.is_intrinsic());
    match (function.kind(callee.value), intrinsic) {
        (ValueKind::Assembly(text), _) => assembly::check(cx, view, text, sink),
        (_, Some(name)) => intrinsics::check_call(cx, view, name, &mut seen.intrinsics, sink),
        // Its declaration has been reported.
        (ValueKind::Global(_), _) => {}
        _ => {
            let mut types = signature.parameters.iter().chain([&signature.result]);
            if let Some(ty) = types.find(|&&ty| is_barred(ty, ty == signature.result)) {
                sink.report(
                    CALL,
                    callee.span,
                    format!("an indirect call cannot take or give `{ty}`"),
                );
            }
        }
    }
    let reported = sink.0.len();
    if !data.attributes.is_empty() {
        check_attributes(cx, call, signature.parameters.len() as u32, seen, sink);
    }
    check_callee(cx, view, sink);
    if !data.bundles.is_empty() {
        bundles::check(cx, view, sink);
    }
    if sink.0.len() > reported
        && let Some(last) =
            intrinsic.and_then(|name| intrinsics::last_to_keep(name, arguments.len()))
    {
        limit_to_kept_call(function.attributes(call), last, &mut sink.0[reported..]);
    }
    if data.flags.intersects(Flags::MUSTTAIL | Flags::FORWARDS_VARARGS) {
        musttail::check(cx, call, sink);
    }
    if intrinsic.is_none() {
        debug_info::check_call(cx, call, sink);
    } else if let Some(constant) =
        arguments.iter().find(|it| it.ty == Type::X86_AMX && function.kind(it.value).is_constant())
    {
        sink.report(CALL, constant.span, "an `x86_amx` argument cannot be a constant");
    }
}

/// The releases after `last` replace the call as they read it, so only their parser sees what is
/// written on it.
fn limit_to_kept_call(written: &[ir::Attribute], last: u32, found: &mut [Diagnostic<ir::Span>]) {
    let is_misplaced =
        |span| written.iter().any(|it| it.span == span && !it.kind.applies_to(it.position));
    for diagnostic in found.iter_mut().filter(|it| !is_misplaced(it.span)) {
        let rejecting = diagnostic.rejected_by.unwrap_or(ir::Releases::ALL);
        diagnostic.rejected_by(ir::Releases { last: rejecting.last.min(last), ..rejecting });
    }
}

#[inline]
fn check_callee(cx: &FunctionContext<'_>, call: ir::Call<'_>, sink: &mut Sink) {
    let (function, span) = (cx.function, call.callee().span);
    let data = &function[call.inst];
    if data.convention != ir::CallingConvention::C {
        let convention = data.convention.keyword();
        let since = match convention.strip_prefix("amdgpu_") {
            Some("cs_chain" | "cs_chain_preserve" | "gfx_whole_wave") => Some(0),
            Some("kernel" | "vs" | "gs" | "ps" | "cs" | "hs" | "ls" | "es") => Some(21),
            _ => (convention == "spir_kernel").then_some(21),
        };
        since.map(|since| {
            sink.report(CALL, span, format!("nothing can call with the convention `{convention}`"))
                .since(since)
        });
    }
    let is_assembly = |value| matches!(function.kind(value), ValueKind::Assembly(_));
    if data.opcode == Opcode::CallBr
        && !is_assembly(call.callee().value)
        && call.callee_name().is_none_or(|it| !it.is_intrinsic())
    {
        sink.report(CALL, span, "`callbr` is for inline assembly");
    } else if data.flags.contains(Flags::MUSTTAIL) && is_assembly(call.callee().value) {
        sink.report(CALL, span, "inline assembly cannot be called with `musttail`");
    } else if let Some(argument) = call.arguments().iter().find(|it| is_assembly(it.value)) {
        sink.report(assembly::INLINE_ASSEMBLY, argument.span, "inline assembly can only be called");
    }
}

fn is_barred(ty: Type, is_result: bool) -> bool {
    unusual_types::is_for_intrinsics(ty) && (is_result || ty != Type::X86_AMX)
}

fn check_attributes(
    cx: &FunctionContext<'_>,
    call: Inst,
    parameter_count: u32,
    seen: &mut Seen,
    sink: &mut Sink,
) {
    let (function, module) = (cx.function, cx.module);
    let (attributes, arguments) = (function.attributes(call), function.arguments(call));
    let site = Site {
        module,
        attributes,
        result: function[call].ty,
        parameter: &|index| arguments[index as usize].passed_type(),
        parameter_count,
        forwards_arguments: function.intrinsic(call) == Some(ir::Intrinsic::GcStatepoint),
    };
    site.check(sink);
    let mut on_function = attributes.iter().filter(|it| it.position == AttributePosition::Function);
    let is_new = |it: &ir::Attribute| match (it.kind, it.int()) {
        (Kind::Group, Some(id)) => seen.groups.insert((id, function[call].subject_type)),
        _ => true,
    };
    if on_function.any(is_new) {
        site.check_function_attributes(sink);
        check_function_attributes(cx, call, sink);
    }
    let is_special = || {
        let is_assembly = matches!(
            function.kind(function.operand(call, ir::Call::CALLEE)),
            ValueKind::Assembly(_)
        );
        is_assembly || function.callee(call).is_some_and(|name| name.is_intrinsic())
    };
    for attribute in attributes {
        let AttributePosition::Parameter(index) = attribute.position else { continue };
        let argument = arguments[index as usize].value;
        let fault = match attribute.kind {
            Kind::ElementType if !is_special() => {
                "`elementtype` is for intrinsics and inline assembly"
            }
            Kind::ImmArg if !is_special() => "only an intrinsic can have `immarg`",
            Kind::InAlloca if is_alloca_without(function, argument, Flags::INALLOCA) => {
                "this argument's `alloca` is not marked `inalloca`"
            }
            Kind::SwiftError if is_alloca_without(function, argument, Flags::SWIFTERROR) => {
                "this argument's `alloca` is not marked `swifterror`"
            }
            Kind::SwiftError if !may_be_swift_error(function, argument) => {
                "this argument is neither a `swifterror` parameter nor such an `alloca`"
            }
            Kind::InAlloca
                if index as usize + 1 < arguments.len() && index + 1 >= parameter_count =>
            {
                "`inalloca` belongs on the last argument"
            }
            Kind::Preallocated
                if function.bundle(call, "preallocated").is_none()
                    && !function[call].flags.contains(Flags::MUSTTAIL) =>
            {
                "a `preallocated` argument needs a `\"preallocated\"` bundle, or `musttail`"
            }
            _ => continue,
        };
        attributes::reject(attribute, fault, sink);
    }
}

fn check_function_attributes(cx: &FunctionContext<'_>, call: Inst, sink: &mut Sink) {
    let (function, module, position) = (cx.function, cx.module, AttributePosition::Function);
    let is_speculatable = |callee: &ir::Global| {
        callee.name.is_intrinsic()
            || module.has_attribute(&callee.attributes, position, Kind::Speculatable)
    };
    let callee = || function.callee(call).and_then(|name| module.global(name));
    for attribute in module.attributes_at(function.attributes(call), position) {
        let fault = match attribute.kind {
            Kind::Align if function.attributes(call).contains(&attribute) => {
                "a call has no alignment"
            }
            Kind::Speculatable
                if function.intrinsic(call).is_none() && !callee().is_some_and(is_speculatable) =>
            {
                "a call can be `speculatable` only if its callee is declared so"
            }
            Kind::Speculatable
                if function.intrinsic(call).is_some_and(|it| {
                    it.effects().memory != ir::MemoryEffects::default()
                        && !it.effects().speculatable
                }) =>
            {
                sink.report(ATTRIBUTE, attribute.span, "this intrinsic is not `speculatable`")
                    .since(9);
                continue;
            }
            Kind::Preallocated
                if function.intrinsic(call) != Some(ir::Intrinsic::CallPreallocatedArg) =>
            {
                "only a call of `llvm.call.preallocated.arg` can be `preallocated`"
            }
            _ => continue,
        };
        sink.report(ATTRIBUTE, attribute.span, fault);
    }
}

fn may_be_swift_error(function: &Function, value: Value) -> bool {
    match *function.kind(value) {
        ValueKind::Parameter(index) => {
            let mut attributes = function.header.attributes.iter();
            attributes.any(|it| {
                it.kind == Kind::SwiftError && it.position == AttributePosition::Parameter(index)
            })
        }
        ValueKind::Result(inst) => {
            !matches!(function[inst].opcode, Opcode::Load | Opcode::Call | Opcode::Phi)
        }
        ref other => matches!(other, ValueKind::Undefined | ValueKind::Invalid),
    }
}

fn is_alloca_without(function: &Function, value: Value, flag: Flags) -> bool {
    let data = function.as_inst(value).map(|inst| &function[inst]);
    data.is_some_and(|data| data.opcode == Opcode::Alloca && !data.flags.contains(flag))
}

/// A naked function has no prologue that could make its arguments values.
pub(super) fn check_naked(cx: &FunctionContext<'_>, sink: &mut Sink) {
    let function = cx.function;
    if !function.parameters.is_empty()
        && cx.module.has_attribute(
            &function.header.attributes,
            AttributePosition::Function,
            Kind::Naked,
        )
        && let Some(using) = function.parameters.iter().find_map(|&it| cx.uses().of(it).first())
    {
        let span = function.operands(using.inst)[using.operand].span;
        sink.report(CALL, span, "a `naked` function cannot use its parameters").since(20);
    }
}

/// The code generator keeps such a value in a register, so nothing may take its address further.
pub(super) fn check_swift_errors(cx: &FunctionContext<'_>, sink: &mut Sink) {
    let function = cx.function;
    let parameters = function.header.attributes.iter().filter_map(|it| match it.position {
        AttributePosition::Parameter(index) if it.kind == Kind::SwiftError => {
            function.parameters.get(index as usize).copied()
        }
        _ => None,
    });
    let entry = function.entry().into_iter().flat_map(|entry| &function[entry].insts);
    let slots =
        entry.map(|&inst| &function[inst]).filter(|it| it.flags.contains(Flags::SWIFTERROR));
    for value in parameters.chain(slots.filter_map(|slot| slot.result)) {
        for using in cx.uses().of(value) {
            let operand = function.operands(using.inst)[using.operand];
            let is_allowed = match function[using.inst].opcode {
                Opcode::Load | Opcode::Invalid => true,
                Opcode::Store => using.operand == ir::Store::POINTER,
                opcode if opcode.is_call() && using.operand > 0 => {
                    let position = AttributePosition::Parameter(using.operand as u32 - 1);
                    let mut attributes = cx.module.call_attributes(function, using.inst, position);
                    attributes.any(|attribute| attribute.kind == Kind::SwiftError)
                }
                _ => false,
            };
            if !is_allowed {
                let message = "a `swifterror` value can only be loaded from, stored to, or passed as `swifterror`";
                sink.report(CALL, operand.span, message);
            }
        }
    }
}
