//! What every call must satisfy: its attributes, operand bundles and special arguments.

use ir::{
    AttributeKind as Kind, AttributePosition, Flags, Function, Global, Inst, Intrinsic, Opcode,
    Releases, Signature, Type, Value, ValueKind,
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
        _ => {
            let is_plain = |&ty: &Type| ty == Type::VOID || unusual_types::is_plain(ty);
            if !is_plain(&signature.result) || !signature.parameters.iter().all(is_plain) {
                check_types(cx, view, signature, sink);
            }
        }
    }
    let reported = sink.0.len();
    if !data.attributes.is_empty() {
        check_attributes(cx, call, signature, seen, sink);
    }
    check_callee(cx, view, sink);
    if !data.bundles.is_empty() {
        bundles::check(cx, view, sink);
    }
    if sink.0.len() > reported {
        limit_to_kept_call(function, call, &mut sink.0[reported..]);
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

/// For a call of anything but an intrinsic.
fn check_types(
    cx: &FunctionContext<'_>,
    call: ir::Call<'_>,
    signature: Signature<'_>,
    sink: &mut Sink,
) {
    let (module, data, span) = (cx.module, &cx.function[call.inst], call.callee().span);
    let is_barred = |ty, is_result| {
        unusual_types::is_for_intrinsics(module, ty) && (is_result || ty != Type::X86_AMX)
    };
    // A declaration of this type has been reported.
    let is_declared_so = || {
        matches!(*cx.function.kind(call.callee().value), ValueKind::Global(name)
if module.global(name).is_none_or(|it| it.value_type.matches(data.subject_type)))
    };
    let parameters = signature.parameters.iter().map(|&ty| (ty, false));
    for (ty, is_result) in parameters.chain([(signature.result, true)]) {
        if is_barred(ty, is_result) && !is_declared_so() {
            sink.report(CALL, span, format!("an indirect call cannot take or give `{ty}`"));
            return;
        } else if ty.lanes().is_some()
            && let Ok(ir::Layout { align, .. }) = module.layout(ty)
            && align > 1 << 14
        {
            let last = if align > 1 << 32 { Releases::NEWEST } else { 18 };
            sink.report(CALL, span, format!("`{ty}` is aligned too far to be passed"))
                .rejected_by(Releases { first: 15, last });
        }
    }
    unusual_types::check_value(module, signature.result, data.type_span, sink);
}

/// Later releases replace the call of an old intrinsic as they read it, so only their parser sees
/// what is written on it.
pub(super) fn limit_to_kept_call(
    function: &Function,
    inst: Inst,
    found: &mut [Diagnostic<ir::Span>],
) {
    let Some(call) = function.as_call(inst) else { return };
    let Some(last) =
        call.callee_name().and_then(|name| intrinsics::last_to_keep(name, call.arguments().len()))
    else {
        return;
    };
    // From LLVM 15 on, these take along all attributes but those of their old alignment.
    let keeps_attributes = matches!(
        call.intrinsic(),
        Some(Intrinsic::Memcpy | Intrinsic::Memmove | Intrinsic::Memset)
    );
    let alignment = call.position_of("align").and_then(|it| call.argument_index(it));
    let dropped = alignment.map(|it| AttributePosition::Parameter(it as u32));
    for diagnostic in found {
        let rejecting = diagnostic.rejected_by.unwrap_or(Releases::ALL);
        match function.attributes(call.inst).iter().find(|it| it.span == diagnostic.span) {
            Some(it) if it.kind == Kind::NoCapture && it.position == AttributePosition::Return => {
                diagnostic.until(last.max(20))
            }
            Some(it) if !it.kind.applies_to(it.position) => continue,
            Some(it)
                if keeps_attributes && Some(it.position) != dropped && it.kind != Kind::ImmArg =>
            {
                diagnostic.rejected_by(Releases { first: rejecting.first.max(15), ..rejecting })
            }
            _ => diagnostic.rejected_by(Releases { last: rejecting.last.min(last), ..rejecting }),
        };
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
    if data.opcode == Opcode::CallBr && !is_assembly(call.callee().value) {
        let last = match call.callee_name().map(ir::Name::as_str) {
            Some("llvm.amdgcn.kill") => 21,
            Some(name) if Intrinsic::belongs_to_a_target(name) => Releases::CURRENT,
            _ => Releases::NEWEST,
        };
        sink.report(CALL, span, "`callbr` is for inline assembly").until(last);
    } else if data.flags.contains(Flags::MUSTTAIL) && is_assembly(call.callee().value) {
        sink.report(CALL, span, "inline assembly cannot be called with `musttail`");
    }
}

fn check_attributes(
    cx: &FunctionContext<'_>,
    call: Inst,
    signature: Signature<'_>,
    seen: &mut Seen,
    sink: &mut Sink,
) {
    let parameter_count = signature.parameters.len() as u32;
    let (function, module) = (cx.function, cx.module);
    let (attributes, arguments) = (function.attributes(call), function.arguments(call));
    let site = Site {
        module,
        attributes,
        result: function[call].ty,
        parameter: &|index| arguments[index as usize].passed_type(),
        parameter_count,
        is_variadic: signature.variadic,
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
    for attribute in attributes {
        let AttributePosition::Parameter(index) = attribute.position else { continue };
        let fault = match attribute.kind {
            Kind::InAlloca
                if index as usize + 1 < arguments.len() && index + 1 >= parameter_count =>
            {
                Some("`inalloca` belongs on the last argument")
            }
            // LLVM asks no more of an argument that `...` takes.
            _ if index >= parameter_count => None,
            Kind::ImmArg => immediate_fault(cx, call, index),
            Kind::ElementType => {
                let is_assembly = matches!(
                    function.kind(function.operand(call, ir::Call::CALLEE)),
                    ValueKind::Assembly(_)
                );
                (!is_assembly && function.callee(call).is_none_or(|name| !name.is_intrinsic()))
                    .then_some("`elementtype` is for intrinsics and inline assembly")
            }
            Kind::InAlloca | Kind::SwiftError | Kind::Preallocated => {
                argument_fault(function, call, attribute.kind, arguments[index as usize].value)
            }
            _ => None,
        };
        fault.map(|fault| attributes::reject(attribute, fault, sink));
    }
}

fn immediate_fault(cx: &FunctionContext<'_>, call: Inst, index: u32) -> Option<&'static str> {
    let (function, position) = (cx.function, AttributePosition::Parameter(index));
    let Some(name) = function.callee(call).filter(|name| name.is_intrinsic()) else {
        return Some("only an intrinsic can have `immarg`");
    };
    let mut written = function.attributes(call).iter().filter(|it| it.position == position);
    if written.any(|it| !matches!(it.kind, Kind::ImmArg | Kind::Range)) {
        return Some("only `range` can stand beside `immarg`");
    }
    let value = function.as_int(function.arguments(call)[index as usize].value)?;
    let excludes = |it: &ir::Attribute| match it.argument {
        ir::AttributeArgument::Range { bounds: Some((low, high)), .. }
            if it.position == position =>
        {
            value.wrapping_sub(low) as u64 >= high.wrapping_sub(low) as u64
        }
        _ => false,
    };
    // LLVM gives an intrinsic that it knows its own attributes.
    let is_known = name.intrinsic().is_some() || Intrinsic::belongs_to_a_target(name.as_str());
    let declared = cx.module.global(name).filter(|_| !is_known);
    if declared.is_some_and(|it| !cx.module.has_attribute(&it.attributes, position, Kind::ImmArg)) {
        return Some("a call can have `immarg` only where its callee does");
    }
    function.attributes(call).iter().any(excludes).then_some("this constant is outside its `range`")
}

/// For an argument that has the attribute `kind`, on the call or in the callee's declaration.
fn argument_fault(
    function: &Function,
    call: Inst,
    kind: Kind,
    argument: Value,
) -> Option<&'static str> {
    Some(match kind {
        Kind::InAlloca if is_alloca_without(function, argument, Flags::INALLOCA) => {
            "this argument's `alloca` is not marked `inalloca`"
        }
        Kind::SwiftError if is_alloca_without(function, argument, Flags::SWIFTERROR) => {
            "this argument's `alloca` is not marked `swifterror`"
        }
        Kind::SwiftError if !may_be_swift_error(function, argument) => {
            "this argument is neither a `swifterror` parameter nor such an `alloca`"
        }
        Kind::Preallocated
            if function.bundle(call, "preallocated").is_none()
                && !function[call].flags.contains(Flags::MUSTTAIL) =>
        {
            "a `preallocated` argument needs a `\"preallocated\"` bundle, or `musttail`"
        }
        _ => return None,
    })
}

/// What the callee's own attributes demand. The check of calls against their callees asks for this
/// where the two differ, so that no other call pays for it. Says whether it found a fault.
pub(crate) fn check_declared_attributes(
    cx: &FunctionContext<'_>,
    call: Inst,
    callee: &Global,
    sink: &mut Sink,
) -> bool {
    let function = cx.function;
    let is_direct =
        matches!(function.kind(function.operand(call, ir::Call::CALLEE)), ValueKind::Global(_))
            && callee.value_type.matches(function[call].subject_type);
    let fault = callee.attributes.iter().filter(|_| is_direct).find_map(|attribute| {
        let AttributePosition::Parameter(index) = attribute.position else { return None };
        let argument = function.arguments(call).get(index as usize)?;
        Some((argument.span, argument_fault(function, call, attribute.kind, argument.value)?))
    });
    fault.map(|(span, fault)| sink.report(CALL, span, fault)).is_some()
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
            Kind::Align => "a call has no alignment",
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

fn is_alloca_without(function: &Function, mut value: Value, flag: Flags) -> bool {
    // An address can be its own base in unreachable code, so this follows only earlier ones.
    while let Some(gep) = function.as_inst(value).and_then(|it| function.as_gep(it))
        && function[gep.inst].flags.contains(Flags::INBOUNDS)
        && function.as_inst(gep.base().value).is_some_and(|base| base < gep.inst)
    {
        value = gep.base().value;
    }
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

pub(super) fn check_swift_errors(cx: &FunctionContext<'_>, sink: &mut Sink) {
    let function = cx.function;
    let parameters = function.header.attributes.iter().filter_map(|it| match it.position {
        AttributePosition::Parameter(index) if it.kind == Kind::SwiftError => {
            function.parameters.get(index as usize).copied()
        }
        _ => None,
    });
    parameters.for_each(|parameter| check_swift_error(cx, parameter, sink));
}

/// The code generator keeps such a value in a register, so nothing may take its address further.
pub(super) fn check_swift_error(cx: &FunctionContext<'_>, value: Value, sink: &mut Sink) {
    let function = cx.function;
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
