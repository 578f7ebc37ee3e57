//! The operand bundles that LLVM gives a meaning.

use ir::{
    AttributeKind, AttributePosition, Bundle, Call, Flags, Intrinsic, Opcode, Type, Value,
    ValueKind,
};

use super::CALL;
use super::fault::{Verdict, require, require_since};
use crate::{FunctionContext, Sink};

/// The release from which a call can have only one bundle with this tag.
fn first_release(tag: &str) -> Option<u32> {
    Some(match tag {
        "deopt" | "funclet" | "gc-transition" => 0,
        "cfguardtarget" => 10,
        "preallocated" | "gc-live" => 11,
        "clang.arc.attachedcall" => 13,
        "ptrauth" => 15,
        "kcfi" => 16,
        "convergencectrl" => 17,
        _ => return None,
    })
}

pub(super) fn check(cx: &FunctionContext<'_>, call: Call<'_>, sink: &mut Sink) {
    let bundles = cx.function.bundles(call.inst);
    for (index, bundle) in bundles.iter().enumerate() {
        let tag = bundle.tag.as_str();
        let Some(release) = first_release(tag) else { continue };
        if let Some(first) = bundles[..index].iter().find(|earlier| earlier.tag == bundle.tag) {
            sink.report(CALL, bundle.span, format!("a call can have only one `\"{tag}\"` bundle"))
                .related(first.span, "the first is here")
                .since(release);
        } else if let Err(mut fault) = check_operands(cx, call, bundle) {
            fault.since = fault.since.max(release);
            fault.report(CALL, bundle.span, format_args!("a `\"{tag}\"` bundle"), sink);
        }
    }
}

fn check_operands(cx: &FunctionContext<'_>, call: Call<'_>, bundle: &Bundle) -> Verdict {
    let function = cx.function;
    let is_made_by = |value: Value, suits: &dyn Fn(ir::Inst) -> bool| match *function.kind(value) {
        ValueKind::Result(inst) => function[inst].opcode == Opcode::Invalid || suits(inst),
        ref other => *other == ValueKind::Undefined,
    };
    let is_i32 = |it: &ir::Operand| it.ty == Type::I32 && function.as_int(it.value).is_some();
    let operands = function.bundle_operands(call.inst, bundle);
    let only = |suits: &dyn Fn(ir::Inst) -> bool| matches!(operands, [one] if is_made_by(one.value, suits));
    match bundle.tag.as_str() {
        "funclet" => require(
            only(&|pad| matches!(function[pad].opcode, Opcode::CatchPad | Opcode::CleanupPad)),
            "holds one `catchpad` or `cleanuppad`",
        ),
        "cfguardtarget" => require(operands.len() == 1, "holds one operand"),
        "preallocated" => {
            require(
                only(&|it| function.intrinsic(it) == Some(Intrinsic::CallPreallocatedSetup)),
                "holds one token of `llvm.call.preallocated.setup`",
            )?;
            require(
                !function[call.inst].flags.contains(Flags::MUSTTAIL),
                "is not for a `musttail` call",
            )?;
            operands.iter().try_for_each(|setup| check_preallocated_count(cx, call, setup.value))
        }
        "ptrauth" => {
            let fits = matches!(operands, [key, discriminator] if is_i32(key) && discriminator.ty == Type::I64);
            require(fits, "holds an `i32` constant and an `i64`")?;
            let is_direct = matches!(*function.kind(call.callee().value), ValueKind::Global(name)
                if cx.module.global(name).is_some_and(|it| it.value_type == function[call.inst].subject_type));
            require(!is_direct, "is for an indirect call")
        }
        "kcfi" => require(matches!(operands, [id] if is_i32(id)), "holds one `i32` constant"),
        "convergencectrl" => require(
            only(&|it| function.intrinsic(it).is_some_and(super::intrinsics::controls_convergence)),
            "holds one token of a convergence intrinsic",
        ),
        "clang.arc.attachedcall" => {
            let ty = function[call.inst].ty;
            let never_returns = ty == Type::VOID
                && cx.module.call_has(function, call.inst, AttributeKind::NoReturn);
            require(
                ty.is_pointer() || ty.is_unknown() || never_returns,
                "is for a call that gives a pointer",
            )?;
            let callee = match operands {
                [one] if let ValueKind::Global(name) = *function.kind(one.value) => name.as_str(),
                _ => return require_since(14, false, "holds one function"),
            };
            let action = callee.strip_prefix("llvm.objc.").or(callee.strip_prefix("objc_"));
            let action = action.and_then(|it| it.strip_suffix("AutoreleasedReturnValue"));
            require_since(
                14,
                matches!(action, Some("retain" | "claim" | "unsafeClaim")),
                "holds a function that retains or claims an autoreleased result",
            )
        }
        _ => Ok(()),
    }
}

fn check_preallocated_count(cx: &FunctionContext<'_>, call: Call<'_>, setup: Value) -> Verdict {
    let function = cx.function;
    let count = function.as_inst(setup).and_then(|it| function.as_call(it)?.argument(0));
    let Some(count) = count.and_then(|it| function.as_unsigned(it.value)) else { return Ok(()) };
    let is_preallocated = |&index: &u32| {
        let mut attributes =
            cx.module.call_attributes(function, call.inst, AttributePosition::Parameter(index));
        attributes.any(|it| it.kind == AttributeKind::Preallocated)
    };
    let found = (0..call.arguments().len() as u32).filter(is_preallocated).count() as u64;
    require(found == count && found > 0, "needs as many `preallocated` arguments as were set up")
}
