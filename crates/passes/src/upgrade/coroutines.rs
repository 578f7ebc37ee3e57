//! What LLVM's coroutine passes used to do by themselves.

use analysis::coroutine::{Abi, argument, is_unsplit_begin};
use edit::text::headers;
use ir::{AttributeKind, AttributePosition, Feature, Function, Inst, Intrinsic, Opcode};

use super::stage::{Changes, Rewriter, Stage};
use crate::coro_split::is_marker;

pub(super) fn upgrade(stage: Stage<'_>) -> Changes {
    if !stage.module().dialect().has_typed_pointers() {
        return Changes::default();
    }
    stage.rewrite(stage.document.items_containing(Intrinsic::CoroBegin.name()), |item| {
        if let Some(function) = item.function() {
            mark(item, function);
        }
    })
}

/// Up to LLVM 14, `coro-early` marked each coroutine. Later releases skip one without the mark.
fn mark(item: &mut Rewriter<'_>, function: &Function) {
    let (header, marker) = (&function.header, AttributeKind::PresplitCoroutine);
    let is_switch = |begin| {
        let id = argument(function, begin, "id").and_then(|id| function.as_inst(id));
        id.and_then(|id| Abi::chosen_by(function, id)) == Some(Abi::Switch)
    };
    let module = item.stage.module();
    let mut attributes = module.attributes_at(&header.attributes, AttributePosition::Function);
    if item.stage.has(Feature::Attribute(marker))
        && function.insts().any(|inst| is_unsplit_begin(function, inst) && is_switch(inst))
        && !attributes.any(|it| is_marker(&it))
    {
        item.insert(headers::attributes_start(item.text, header), format!(" {marker}"));
    }
}

/// `coro-split` used to make a resume before a suspend `musttail`. What has replaced that needs a
/// wrapper function, which only the front end can write.
pub(super) fn note_transfers(stage: Stage<'_>) -> Changes {
    let successor = Intrinsic::CoroAwaitSuspendHandle;
    if !successor.releases().contains(stage.release) {
        return Changes::default();
    }
    stage.rewrite(stage.document.items_containing(Intrinsic::CoroSuspend.name()), |item| {
        for (function, call) in item.calls() {
            if call.intrinsic() == Some(Intrinsic::CoroResume) && suspends_next(function, call.inst)
            {
                let message = format!(
                    "LLVM {} does not make this resume a tail call, so a long chain of them can \
                     overflow the stack: call `{}`",
                    stage.release,
                    successor.name()
                );
                item.note(function[call.inst].span, message);
            }
        }
    })
}

fn suspends_next(function: &Function, resume: Inst) -> bool {
    let block = function[resume].block;
    let insts = &function[block].insts;
    let rest = &insts[insts.partition_point(|&inst| inst <= resume)..];
    let next = function.successors(block).next().map_or(&[][..], |it| &function[it].insts);
    let mut calls = rest.iter().chain(next).filter(|&&inst| {
        matches!(function[inst].opcode, Opcode::Call | Opcode::Invoke)
            && !function.is_debug(inst)
            && !function.is_lifetime_marker(inst)
    });
    calls.next().is_some_and(|&call| function.intrinsic(call) == Some(Intrinsic::CoroSuspend))
}
