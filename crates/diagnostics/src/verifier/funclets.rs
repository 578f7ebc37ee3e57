//! How unwinding leaves and enters nested funclets.
//!
//! An unwind edge leaves zero or more pads, from the innermost outwards, and then enters exactly
//! one. All edges that leave a pad go to the same place.

use ir::{Block, Function, Inst, Opcode, Span, ValueKind};
use rustc_hash::{FxHashMap, FxHashSet};

use super::EXCEPTION_HANDLING;
use crate::{FunctionContext, Sink};

/// Pads are followed outwards this far, which also ends a cycle.
const DEEPEST: usize = 256;

/// A pad, or `None` for the function's own level and for its caller.
type Pad = Option<Inst>;

pub(super) struct Edge {
    pub(super) terminator: Inst,
    pub(super) to: Pad,
    pub(super) span: Span,
}

pub(super) fn check(cx: &FunctionContext<'_>, edges: &[Edge], sink: &mut Sink) {
    let function = cx.function;
    let of_switch =
        edges.iter().filter(|edge| function[edge.terminator].opcode == Opcode::CatchSwitch);
    // For each pad, the first edge that leaves it.
    let mut exits: FxHashMap<Inst, &Edge> = of_switch.map(|edge| (edge.terminator, edge)).collect();
    for edge in edges {
        if let Some((message, other)) = follow(function, edge, &mut exits) {
            let diagnostic = sink.report(EXCEPTION_HANDLING, edge.span, message);
            other.map(|span| diagnostic.related(span, "it unwinds elsewhere here"));
            return;
        }
    }
    let next = |&pad: &Inst| {
        exits.get(&pad)?.to.filter(|&to| parent(function, to) == parent(function, pad))
    };
    let in_cycle =
        |to: Inst| std::iter::successors(next(&to), next).take(DEEPEST).any(|it| it == to);
    if let Some(edge) = edges.iter().find(|edge| edge.to.is_some_and(in_cycle)) {
        sink.report(EXCEPTION_HANDLING, edge.span, "pads cannot handle each other's exceptions");
    }
}

fn follow<'a>(
    function: &Function,
    edge: &'a Edge,
    exits: &mut FxHashMap<Inst, &'a Edge>,
) -> Option<(&'static str, Option<Span>)> {
    let outer = match edge.to {
        Some(pad) => parent(function, pad)?,
        None => None,
    };
    let mut from = match function[edge.terminator].opcode {
        // One that never unwinds may say `to caller` inside a pad that unwinds elsewhere.
        Opcode::CatchSwitch if edge.to.is_none() => return None,
        Opcode::CatchSwitch => Some(edge.terminator),
        Opcode::CleanupRet if parent(function, edge.terminator)? == outer => {
            return Some(("a `cleanupret` must leave its pad, not enter one inside it", None));
        }
        Opcode::CleanupRet => parent(function, edge.terminator)?,
        // LLVM does not follow the edges of an intrinsic that cannot unwind.
        _ if function.callee(edge.terminator).is_some_and(|name| name.is_intrinsic()) => {
            return None;
        }
        _ => match function.bundle(edge.terminator, "funclet") {
            Some(operands) => Some(function.as_inst(operands.first()?.value)?),
            None => None,
        },
    };
    for _ in 0..DEEPEST {
        if from == outer {
            break;
        } else if from == edge.to {
            return Some(("a pad cannot handle the exceptions that are raised within it", None));
        }
        let Some(pad) = from else {
            return Some((
                "an unwind edge can enter only one pad, and this is inside another",
                None,
            ));
        };
        let first = *exits.entry(pad).or_insert(edge);
        if first.to != edge.to {
            return Some((
                "every edge that unwinds out of a funclet must go to the same place",
                Some(first.span),
            ));
        }
        from = parent(function, pad)?;
    }
    None
}

pub(super) fn is_within_itself(function: &Function, pad: Inst) -> bool {
    let outer = |&inner: &Inst| parent(function, inner).flatten();
    std::iter::successors(outer(&pad), outer).take(DEEPEST).any(|it| it == pad)
}

/// The blocks that run inside a `catchpad` or a `cleanuppad` on some path from the entry.
pub(super) fn blocks_inside(function: &Function) -> FxHashSet<Block> {
    let (mut seen, mut inside) = (FxHashSet::default(), FxHashSet::default());
    let mut pending = Vec::from_iter(function.entry().map(|entry| (entry, false)));
    while let Some((block, was_inside)) = pending.pop() {
        let pad =
            function.first_non_phi(block).map(|it| function[it].opcode).filter(|it| it.is_pad());
        let is_inside =
            pad.map_or(was_inside, |it| matches!(it, Opcode::CatchPad | Opcode::CleanupPad));
        if !seen.insert((block, is_inside)) {
            continue;
        }
        inside.extend(is_inside.then_some(block));
        // A `catchret` goes back to what its `catchswitch` is within.
        let stays_inside = match function.terminator(block) {
            Some(exit) if function[exit].opcode == Opcode::CatchRet => {
                (0..3).try_fold(exit, |inner, _| parent(function, inner).flatten()).is_some()
            }
            _ => is_inside,
        };
        pending.extend(function.successors(block).map(|next| (next, stays_inside)));
    }
    inside
}

/// What a pad is within, or what a `cleanupret` is from. `None` if that is broken.
fn parent(function: &Function, inst: Inst) -> Option<Pad> {
    let is_funclet =
        |inst: Inst| function[inst].opcode.is_pad() && function[inst].opcode != Opcode::LandingPad;
    match *function.kind(function.operands(inst).first()?.value) {
        ValueKind::Result(pad) if is_funclet(pad) => Some(Some(pad)),
        ValueKind::None => Some(None),
        _ => None,
    }
}
