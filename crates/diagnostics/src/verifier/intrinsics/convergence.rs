//! Functions that control convergence with tokens.

use ir::{AttributeKind, AttributePosition, Inst, Intrinsic};

use super::INTRINSIC;
use crate::verifier::fault::{Verdict, require};
use crate::{FunctionContext, Sink};

pub(in crate::verifier) fn controls_convergence(intrinsic: Intrinsic) -> bool {
    matches!(
        intrinsic,
        Intrinsic::ConvergenceEntry | Intrinsic::ConvergenceAnchor | Intrinsic::ConvergenceLoop
    )
}

pub(super) fn check(cx: &FunctionContext<'_>, sink: &mut Sink) {
    let function = cx.function;
    for block in function.blocks() {
        let mut is_first = true;
        for &inst in function[block].insts.iter().filter(|&&it| function[it].opcode.is_call()) {
            let intrinsic = function.intrinsic(inst).filter(|&it| controls_convergence(it));
            let is_convergent = intrinsic.is_some()
                || cx.module.call_has(function, inst, AttributeKind::Convergent);
            if let Err(fault) = check_call(cx, inst, intrinsic, is_convergent, is_first) {
                return fault.report(INTRINSIC, function[inst].opcode_span, "this call", sink);
            }
            // LLVM gives an intrinsic its attributes, whatever its declaration says.
            if !is_convergent
                && function.bundle(inst, "convergencectrl").is_some()
                && function.callee(inst).is_none_or(|name| !name.is_intrinsic())
            {
                let message = "only a convergent call can have a `\"convergencectrl\"` bundle";
                sink.report(INTRINSIC, function[inst].opcode_span, message)
                    .rejected_by(ir::Releases { first: 17, last: 20 });
            }
            is_first &= !is_convergent;
        }
    }
}

fn check_call(
    cx: &FunctionContext<'_>,
    call: Inst,
    intrinsic: Option<Intrinsic>,
    is_convergent: bool,
    is_first: bool,
) -> Verdict {
    let function = cx.function;
    let has_token = function.bundle(call, "convergencectrl").is_some();
    let Some(intrinsic) = intrinsic else {
        return require(
            has_token || !is_convergent,
            "is convergent, so it needs a `\"convergencectrl\"` bundle like the others",
        );
    };
    if intrinsic == Intrinsic::ConvergenceLoop {
        require(has_token, "needs a `\"convergencectrl\"` bundle")?;
    } else {
        require(!has_token, "cannot have a `\"convergencectrl\"` bundle")?;
    }
    if intrinsic == Intrinsic::ConvergenceEntry {
        let header = &function.header.attributes;
        require(
            cx.module.has_attribute(header, AttributePosition::Function, AttributeKind::Convergent),
            "needs a `convergent` function",
        )?;
        require(function.entry() == Some(function[call].block), "belongs in the entry block")?;
    }
    require(
        is_first || intrinsic == Intrinsic::ConvergenceAnchor,
        "must be the first convergent call of its block",
    )
}
