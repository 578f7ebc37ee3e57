//! What every call must satisfy: its attributes, operand bundles and special arguments.

use ir::{
    AttributeKind as Kind, AttributePosition, Bundle, Flags, Function, Inst, Opcode, Type, Value,
    ValueKind,
};

use super::attributes::{self, Site};
use super::grammar::ATTRIBUTE;
use super::{assembly, debug_info, intrinsics, musttail, unusual_types};
use crate::{FunctionContext, Sink};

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

pub(super) fn check(
    cx: &FunctionContext<'_>,
    call: Inst,
    seen: &mut intrinsics::Seen,
    sink: &mut Sink,
) {
    let function = cx.function;
    let data = &function[call];
    let Some(signature) = data.subject_type.signature() else { return };
    let (callee, arguments) = (function.operands(call)[0], function.arguments(call));
    let intrinsic = function.callee(call).filter(|name| name.is_intrinsic());
    match (function.kind(callee.value), intrinsic) {
        (ValueKind::Assembly(text), _) => assembly::check(cx, call, &text.constraints, sink),
        (_, Some(name)) => intrinsics::check_call(cx, call, name, seen, sink),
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
    if !data.attributes.is_empty() {
        check_attributes(cx, call, signature.parameters.len() as u32, sink);
    }
    if !data.bundles.is_empty() {
        check_bundles(cx, call, sink);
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

fn is_barred(ty: Type, is_result: bool) -> bool {
    unusual_types::is_for_intrinsics(ty) && (is_result || ty != Type::X86_AMX)
}

fn check_attributes(cx: &FunctionContext<'_>, call: Inst, parameter_count: u32, sink: &mut Sink) {
    let (function, module) = (cx.function, cx.module);
    let (attributes, arguments) = (function.attributes(call), function.arguments(call));
    let site = Site {
        module,
        attributes,
        result: function[call].ty,
        parameter: &|index| arguments[index as usize].passed_type(),
        parameter_count,
        forwards_arguments: analysis::is_statepoint(function, call),
    };
    site.check(sink);
    let callee = || function.callee(call).and_then(|name| module.global(name));
    let is_special = || {
        let is_assembly =
            matches!(function.kind(function.operand(call, 0)), ValueKind::Assembly(_));
        is_assembly || function.callee(call).is_some_and(|name| name.is_intrinsic())
    };
    for attribute in attributes {
        let argument = match attribute.position {
            AttributePosition::Parameter(index) => arguments[index as usize].value,
            AttributePosition::Return => continue,
            AttributePosition::Function => {
                check_function_attribute(cx, attribute, &callee, sink);
                continue;
            }
        };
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
            _ => continue,
        };
        attributes::reject(attribute, fault, sink);
    }
}

fn check_function_attribute<'a>(
    cx: &FunctionContext<'_>,
    written: &ir::Attribute,
    callee: &dyn Fn() -> Option<&'a ir::Global>,
    sink: &mut Sink,
) {
    let position = AttributePosition::Function;
    if written.kind == Kind::Align {
        attributes::reject(written, "a call has no alignment", sink);
    } else if cx.module.has_attribute(std::slice::from_ref(written), position, Kind::Speculatable)
        && !callee().is_some_and(|callee| {
            callee.name.is_intrinsic()
                || cx.module.has_attribute(&callee.attributes, position, Kind::Speculatable)
        })
    {
        let message = "a call can be `speculatable` only if its callee is declared so";
        sink.report(ATTRIBUTE, written.span, message);
    }
}

fn is_alloca_without(function: &Function, value: Value, flag: Flags) -> bool {
    let data = function.as_inst(value).map(|inst| &function[inst]);
    data.is_some_and(|data| data.opcode == Opcode::Alloca && !data.flags.contains(flag))
}

fn check_bundles(cx: &FunctionContext<'_>, call: Inst, sink: &mut Sink) {
    let bundles = cx.function.bundles(call);
    for (index, bundle) in bundles.iter().enumerate() {
        let tag = bundle.tag.as_str();
        let is_known = match tag {
            "deopt" | "funclet" | "gc-transition" => true,
            "cfguardtarget" | "preallocated" | "gc-live" | "ptrauth" | "clang.arc.attachedcall" => {
                cx.module.dialect().is_at_least(14)
            }
            _ => false,
        };
        if !is_known {
            continue;
        }
        if let Some(first) = bundles[..index].iter().find(|earlier| earlier.tag == bundle.tag) {
            sink.report(CALL, bundle.span, format!("a call can have only one `\"{tag}\"` bundle"))
                .related(first.span, "the first is here");
        } else if let Some(wanted) = wanted_operands(cx.function, call, bundle) {
            sink.report(CALL, bundle.span, format!("a `\"{tag}\"` bundle holds {wanted}"));
        }
    }
}

/// `None` if it has the right ones.
fn wanted_operands(function: &Function, call: Inst, bundle: &Bundle) -> Option<&'static str> {
    let is_pad = |value| match *function.kind(value) {
        ValueKind::Result(inst) => {
            matches!(function[inst].opcode, Opcode::CatchPad | Opcode::CleanupPad | Opcode::Invalid)
        }
        ref other => *other == ValueKind::Undefined,
    };
    match (bundle.tag.as_str(), function.bundle_operands(call, bundle)) {
        ("funclet", [pad]) if is_pad(pad.value) => None,
        ("funclet", _) => Some("one `catchpad` or `cleanuppad`"),
        ("cfguardtarget" | "preallocated", operands) => {
            (operands.len() != 1).then_some("one operand")
        }
        ("ptrauth", [key, discriminator])
            if key.ty == Type::I32
                && function.as_int(key.value).is_some()
                && discriminator.ty == Type::I64 =>
        {
            None
        }
        ("ptrauth", _) => Some("an `i32` constant and an `i64`"),
        _ => None,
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
                Opcode::Store => using.operand == 1,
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
