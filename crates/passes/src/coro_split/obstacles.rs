//! The coroutines that cannot be split, each with the reason and the place.

use analysis::coroutine::{Abi, Coroutine, Frame, NoFrame, is_dynamic_alloca, is_unsplit_begin};
use ir::{Flags, Function, Inst, Intrinsic, Module, Opcode, Value};

use crate::Decline;

const USE_OPT: &str = "run LLVM's coro-split with `--opt`, or from the editor's list of passes";

/// The frame of a coroutine that has no obstacle.
pub(super) fn frame(
    function: &Function,
    module: &Module,
    coroutine: &Coroutine,
) -> Result<Frame, Decline> {
    let shape = &coroutine.shape;
    let at = |inst: Inst, reason: String| Decline::new(function[inst].span, reason);
    let on = |value: Value, reason: &str| {
        let span =
            function.as_inst(value).map_or(function.definition(value), |it| function[it].span);
        Decline::new(span, format!("`{}` {reason}", function.local(value)))
    };
    let frame = coroutine.frame(function, module).map_err(|why| match why {
        NoFrame::OtherAbi => {
            let abi = if shape.abi == Abi::Async { "async" } else { "retcon" };
            at(shape.id, format!("the {abi} ABI is split only by `opt`: {USE_OPT}"))
        }
        NoFrame::Broken => Decline::new(function.header.name_span, "it has an error"),
        NoFrame::UnknownTarget => {
            at(shape.id, "the target's sizes are unknown: add its `target datalayout`".into())
        }
        NoFrame::Unsized(value) => on(value, "has to outlive a suspend, and has no fixed size"),
    })?;
    if function.header.address_space != 0 {
        let reason = "a frame cannot point to functions outside address space 0";
        return Err(Decline::new(function.header.name_span, reason));
    }
    for inst in function.insts() {
        if let Some(reason) = obstacle(function, coroutine, inst) {
            return Err(at(inst, reason));
        }
    }
    if let Some(second) = shape.suspends.iter().filter(|suspend| suspend.is_final).nth(1) {
        return Err(at(second.inst, "only one suspend can be final".into()));
    }
    for suspend in &shape.suspends {
        if !coroutine.follows_begin(suspend.save.unwrap_or(suspend.inst)) {
            return Err(at(suspend.inst, "this suspend can run before `llvm.coro.begin`".into()));
        }
    }
    for &memory in coroutine.kept() {
        if function.as_inst(memory).is_some_and(|it| function[it].flags.contains(Flags::SWIFTERROR))
        {
            return Err(on(memory, &format!("is a `swifterror` slot: {USE_OPT}")));
        }
        let mut aliases = coroutine.early_aliases(function, memory).into_iter();
        if let Some(alias) = aliases.find(|alias| alias.offset.is_none() && !alias.is_recomputed) {
            let reason = "is made before `llvm.coro.begin`, and points to an unknown place in \
                          memory that moves into the frame";
            return Err(on(alias.value, reason));
        }
    }
    Ok(frame)
}

fn obstacle(function: &Function, coroutine: &Coroutine, inst: Inst) -> Option<String> {
    let data = &function[inst];
    Some(match function.intrinsic(inst) {
        _ if is_dynamic_alloca(function, inst) => {
            format!("only `opt` lowers `llvm.coro.alloca`: {USE_OPT}")
        }
        Some(Intrinsic::CoroBegin)
            if inst != coroutine.shape.begin
                && coroutine.follows_begin(inst)
                && is_unsplit_begin(function, inst) =>
        {
            "a coroutine can have only one `llvm.coro.begin`".into()
        }
        _ if data.opcode == Opcode::IndirectBr => {
            "the addresses of its blocks would lead into the wrong function".into()
        }
        _ if data.flags.contains(Flags::MUSTTAIL) => {
            "this `musttail` call would not match the parts' signature".into()
        }
        _ => return None,
    })
}
