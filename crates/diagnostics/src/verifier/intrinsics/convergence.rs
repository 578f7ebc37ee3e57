//! Functions that control convergence with tokens.

use analysis::{Loop, Loops};
use ir::{AttributeKind, AttributePosition, Block, Inst, Intrinsic};
use rustc_hash::{FxHashMap, FxHashSet};

use super::INTRINSIC;
use crate::verifier::fault::{Verdict, require};
use crate::{FunctionContext, Sink};

/// Each block gets a copy of the tokens that are live, so their number is bounded.
const MOST_LIVE_TOKENS: usize = 256;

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
    if !cx.has_ambiguous_blocks() {
        check_regions(cx, sink);
    }
}

/// A use of a token ends the regions of all later ones.
fn check_regions(cx: &FunctionContext<'_>, sink: &mut Sink) {
    let (function, cfg, dominators) = (cx.function, cx.cfg(), cx.dominators());
    let (loops, mut hearts) = (Loops::compute(cfg, dominators), FxHashSet::default());
    let mut live_at: FxHashMap<Block, Vec<Inst>> = FxHashMap::default();
    let makes_token = |inst| function.intrinsic(inst).is_some_and(controls_convergence);
    for &block in cfg.reverse_postorder() {
        let mut live = live_at.remove(&block).unwrap_or_default();
        for &inst in &function[block].insts {
            let used = function.bundle(inst, "convergencectrl").and_then(|it| it.first());
            let token =
                used.and_then(|it| function.as_inst(it.value)).filter(|&it| makes_token(it));
            // A token that does not dominate its use has been reported.
            let dominates = |&token: &Inst| match function[token].block {
                home if home == block => token < inst,
                home => dominators.dominates(home, block),
            };
            if let Some(token) = token.filter(dominates) {
                let depth = live.iter().position(|&it| it == token);
                let verdict = require(
                    depth.is_some(),
                    "uses a token whose region has been left for an earlier one",
                )
                .and_then(|()| check_cycles(cx, &loops, &mut hearts, inst, function[token].block));
                if let Err(fault) = verdict {
                    return fault.report(INTRINSIC, function[inst].opcode_span, "this call", sink);
                }
                live.truncate(depth.map_or(0, |it| it + 1));
            }
            live.extend(makes_token(inst).then_some(inst));
        }
        if live.len() > MOST_LIVE_TOKENS {
            return;
        }
        for &next in cfg.successors(block) {
            let reaching = live
                .iter()
                .copied()
                .take_while(|&it| dominators.dominates(function[it].block, next));
            live_at
                .entry(next)
                .or_insert_with(|| reaching.collect())
                .retain(|it| live.contains(it));
        }
    }
}

/// A token from outside a loop enters it only through one `llvm.experimental.convergence.loop`.
fn check_cycles(
    cx: &FunctionContext<'_>,
    loops: &Loops,
    hearts: &mut FxHashSet<Loop>,
    call: Inst,
    home: Block,
) -> Verdict {
    let block = cx.function[call].block;
    let around = std::iter::successors(loops.innermost(block), |&it| loops.parent(it));
    let Some(entered) = around.take_while(|&it| !loops.contains(it, home)).last() else {
        return Ok(());
    };
    require(
        cx.function.intrinsic(call) == Some(Intrinsic::ConvergenceLoop),
        "uses a token from outside its loop, which only the loop's heart can",
    )?;
    require(
        loops.header(entered) == block && hearts.insert(entered),
        "is the heart of a loop, which has one, in its header",
    )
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
