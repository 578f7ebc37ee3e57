//! An intrinsic that becomes a call of a function must say which funclet it runs in.

use ir::{Family, Intrinsic, ValueKind};

use super::INTRINSIC;
use crate::verifier::funclets;
use crate::{FunctionContext, Sink};

/// The personalities whose handlers are funclets.
const SCOPED: &[&str] = &[
    "__CxxFrameHandler3",
    "__C_specific_handler",
    "_except_handler3",
    "_except_handler4",
    "ProcessCLRException",
    "__gxx_wasm_personality_v0",
];

#[inline]
pub(super) fn calls_runtime(intrinsic: Intrinsic) -> bool {
    intrinsic.family() == Family::ObjectiveC
        && intrinsic != Intrinsic::ObjcClaimAutoreleasedReturnValue
        && !intrinsic.name().contains(".arc.")
}

pub(super) fn check(cx: &FunctionContext<'_>, sink: &mut Sink) {
    let function = cx.function;
    let personality =
        function.personality.map(|it| function.kind(function.strip_constant_casts(it.value)));
    if !matches!(personality, Some(ValueKind::Global(name)) if SCOPED.contains(&name.as_str()))
        || cx.has_ambiguous_blocks()
    {
        return;
    }
    let inside = funclets::blocks_inside(function);
    let insts =
        function.blocks().filter(|it| inside.contains(it)).flat_map(|it| &function[it].insts);
    for call in insts.filter_map(|&inst| function.as_call(inst)) {
        if call.intrinsic().is_some_and(calls_runtime)
            && function.bundle(call.inst, "funclet").is_none()
        {
            let message = "this call is in a funclet, so it needs a `\"funclet\"` bundle";
            sink.report(INTRINSIC, call.callee().span, message).since(17);
        }
    }
}
