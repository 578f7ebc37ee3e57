//! How `invoke`s, landing pads and funclets fit together.

use ir::{Block, Flags, Inst, Opcode, Operand, Role, TypeKind, ValueKind};

use super::fault::{Verdict, require, require_since};
use super::funclets;
use crate::{FunctionContext, Sink};

rule! {
    /// Unwinding goes to a block that is no pad, ordinary control flow goes to one that is, a pad
    /// is not first in its block or belongs to the wrong kind of parent, or the function has no
    /// `personality`.
    ///
    /// ```llvm
    /// declare void @work()
    /// declare i32 @personality(...)
    /// define void @try() personality ptr @personality {
    ///   invoke void @work() to label %done unwind label %failed
    /// failed:
    ///   ret void
    /// done:
    ///   ret void
    /// }
    /// ```
    pub(crate) const EXCEPTION_HANDLING = error("exception-handling");
}

#[inline]
pub(super) fn is_involved(opcode: Opcode) -> bool {
    opcode.is_pad()
        || matches!(opcode, Opcode::Invoke | Opcode::Resume | Opcode::CatchRet | Opcode::CleanupRet)
}

pub(super) fn check(cx: &FunctionContext<'_>, sink: &mut Sink) {
    let (function, before) = (cx.function, sink.0.len());
    let involved: Vec<Inst> =
        function.insts().filter(|&inst| is_involved(function[inst].opcode)).collect();
    // A pad that is out of place still makes its block a pad: that is one mistake.
    let mut pads = ir::SecondaryMap::<Block, Option<Opcode>>::new();
    for &inst in involved.iter().filter(|&&inst| function[inst].opcode.is_pad()) {
        pads[function[inst].block].get_or_insert(function[inst].opcode);
        check_pad(cx, inst, sink);
    }
    involved.iter().for_each(|&inst| check_parent(cx, inst, sink));
    check_personality(cx, &involved, sink);
    check_exception_types(cx, &involved, sink);
    if cx.has_ambiguous_blocks() {
        return;
    }
    let mut unwinding = Vec::new();
    for terminator in function.blocks().filter_map(|block| function.terminator(block)) {
        let operands = function.operands(terminator).iter();
        let labels: Vec<_> = operands.filter(|it| it.role == Role::Successor).collect();
        for (index, label) in labels.iter().enumerate() {
            let Some(target) = function.as_block(label.value) else { continue };
            let edge = edge_kind(cx, terminator, index + 1 == labels.len(), label);
            check_edge(cx, function[terminator].opcode, edge, label, target, pads[target], sink);
            let pad = function.first_non_phi(target).filter(|_| edge != Edge::Ordinary);
            match (edge, pads[target], pad) {
                (Edge::Unwind, Some(Opcode::CleanupPad | Opcode::CatchSwitch), to) => {
                    unwinding.push(funclets::Edge { terminator, to, span: label.span });
                }
                (Edge::Handler, Some(Opcode::CatchPad), Some(pad)) => {
                    check_handler(cx, terminator, pad, label, sink)
                }
                _ => {}
            }
        }
        let has_destination =
            labels.last().is_some_and(|it| edge_kind(cx, terminator, true, it) == Edge::Unwind);
        if matches!(function[terminator].opcode, Opcode::CleanupRet | Opcode::CatchSwitch)
            && !has_destination
        {
            unwinding.push(funclets::Edge {
                terminator,
                to: None,
                span: function[terminator].opcode_span,
            });
        }
    }
    // The nesting of pads that are wrong in themselves means nothing.
    if sink.0.len() == before && cx.item.parsed.errors.is_empty() {
        funclets::check(cx, &unwinding, sink);
    }
}

fn check_handler(
    cx: &FunctionContext<'_>,
    switch: Inst,
    pad: Inst,
    label: &Operand,
    sink: &mut Sink,
) {
    let function = cx.function;
    let parent = function
        .operands(pad)
        .first()
        .and_then(|it| function.result_of(Opcode::CatchSwitch, it.value));
    if function[pad].opcode == Opcode::CatchPad && parent.is_some_and(|it| it != switch) {
        sink.report(EXCEPTION_HANDLING, label.span, "this handler is within another `catchswitch`");
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Edge {
    Ordinary,
    Unwind,
    Handler,
}

fn edge_kind(cx: &FunctionContext<'_>, terminator: Inst, is_last: bool, label: &Operand) -> Edge {
    match cx.function[terminator].opcode {
        Opcode::Invoke | Opcode::CleanupRet if is_last => Edge::Unwind,
        Opcode::CatchSwitch if is_last && !is_listed(cx, terminator, label) => Edge::Unwind,
        Opcode::CatchSwitch => Edge::Handler,
        _ => Edge::Ordinary,
    }
}

/// Whether a label of a `catchswitch` stands between its brackets.
fn is_listed(cx: &FunctionContext<'_>, catchswitch: Inst, label: &Operand) -> bool {
    let rest = cx.text(ir::Span::new(label.span.end, cx.function[catchswitch].span.end));
    parser::tokens(rest).any(|token| token.kind == parser::TokenKind::RightBracket)
}

fn check_edge(
    cx: &FunctionContext<'_>,
    source: Opcode,
    edge: Edge,
    label: &Operand,
    target: Block,
    pad: Option<Opcode>,
    sink: &mut Sink,
) {
    let fault = match (edge, pad) {
        _ if source == Opcode::Invalid => return,
        (Edge::Ordinary, None) | (Edge::Handler, Some(Opcode::CatchPad)) => return,
        (Edge::Ordinary, Some(pad)) => {
            format!("starts with `{pad}`, so only unwinding can reach it")
        }
        (Edge::Handler, _) => "must start with a `catchpad` to be a handler".into(),
        (Edge::Unwind, None) => "is unwound to, so it must start with a pad".into(),
        (Edge::Unwind, Some(Opcode::CatchPad)) => {
            "starts with `catchpad`, so only its `catchswitch` can reach it".into()
        }
        (Edge::Unwind, Some(Opcode::LandingPad)) if source != Opcode::Invoke => {
            "starts with `landingpad`, so only an `invoke` can unwind to it".into()
        }
        (Edge::Unwind, Some(_)) => return,
    };
    let insts = &cx.function[target].insts;
    if insts.iter().all(|&inst| cx.function[inst].opcode != Opcode::Invalid) {
        sink.report(
            EXCEPTION_HANDLING,
            label.span,
            format!("`{}` {fault}", cx.function.block_name(target)),
        )
        .related(cx.block_span(target), "the block is here");
    }
}

fn check_pad(cx: &FunctionContext<'_>, pad: Inst, sink: &mut Sink) {
    let function = cx.function;
    let (data, operands) = (&function[pad], function.operands(pad));
    let opcode = data.opcode;
    let mut report = |span, message: &str| _ = sink.report(EXCEPTION_HANDLING, span, message);
    let first = function.first_non_phi(data.block).unwrap_or(pad);
    if first != pad && function[first].opcode != Opcode::Invalid {
        report(data.opcode_span, &format!("only `phi`s may come before `{opcode}` in its block"));
    } else if function.entry() == Some(data.block) {
        report(data.opcode_span, &format!("`{opcode}` cannot be in the entry block"));
    }
    let is_handler = |it: &Operand| it.role == Role::Successor && is_listed(cx, pad, it);
    if opcode == Opcode::CatchSwitch && !operands.iter().any(is_handler) {
        report(data.opcode_span, "a `catchswitch` needs at least one handler");
    }
    if opcode != Opcode::LandingPad {
        return;
    }
    if operands.is_empty() && !data.flags.contains(Flags::CLEANUP) {
        report(data.opcode_span, "a `landingpad` needs `cleanup`, `catch` or `filter`");
    }
    for clause in operands.iter().filter(|clause| !clause.ty.is_unknown()) {
        if let Err(fault) = check_clause(function, clause) {
            sink.report(EXCEPTION_HANDLING, clause.full_span(), fault.message).since(fault.since);
        }
    }
}

/// Up to LLVM 19, the type of a clause tells its kind, whatever its keyword is.
fn check_clause(function: &ir::Function, clause: &Operand) -> Verdict {
    let is_filter = clause.role == Role::Filter;
    let fault = if is_filter { "a `filter` is an array" } else { "a `catch` takes a pointer" };
    let is_array = matches!(clause.ty.kind(), TypeKind::Array { .. });
    require(is_array || clause.ty.is_pointer(), fault)?;
    require_since(20, is_array == is_filter, fault)?;
    require(
        !is_array || !is_undefined(function, clause.value),
        "a `filter` lists its types, or is `zeroinitializer`",
    )?;
    let mut parts = function.kind(clause.value).parts().iter();
    require(
        !is_array || parts.all(|&it| function.as_int(it).is_none_or(|it| it == 0)),
        "a `filter` is an array of pointers",
    )
}

/// LLVM reads an array that has only undefined elements, or none, as undefined itself.
fn is_undefined(function: &ir::Function, array: ir::Value) -> bool {
    let is_all = |parts: &[ir::Value], kind| parts.iter().all(|&it| *function.kind(it) == kind);
    match function.kind(array) {
        ValueKind::Aggregate(parts) => {
            is_all(parts, ValueKind::Undef) || is_all(parts, ValueKind::Poison)
        }
        _ => function.is_undef_or_poison(array),
    }
}

fn check_parent(cx: &FunctionContext<'_>, inst: Inst, sink: &mut Sink) {
    let function = cx.function;
    let opcode = function[inst].opcode;
    let (allowed, wanted): (&[Opcode], _) = match opcode {
        Opcode::CatchPad => (&[Opcode::CatchSwitch], "a `catchswitch`"),
        Opcode::CatchRet => (&[Opcode::CatchPad], "a `catchpad`"),
        Opcode::CleanupRet => (&[Opcode::CleanupPad], "a `cleanuppad`"),
        Opcode::CleanupPad | Opcode::CatchSwitch => {
            (&[Opcode::CatchPad, Opcode::CleanupPad], "`none`, a `catchpad` or a `cleanuppad`")
        }
        _ => return,
    };
    let returned_from = || function.operands(inst).first().copied();
    let Some(parent) = function.as_pad(inst).map(ir::Pad::parent).or_else(returned_from) else {
        return;
    };
    let suits = match *function.kind(parent.value) {
        ValueKind::Result(pad) => {
            allowed.contains(&function[pad].opcode) || function[pad].ty != ir::Type::TOKEN
        }
        ValueKind::None => matches!(opcode, Opcode::CleanupPad | Opcode::CatchSwitch),
        ValueKind::Undefined | ValueKind::Invalid => true,
        _ => false,
    };
    if !suits {
        sink.report(EXCEPTION_HANDLING, parent.span, format!("`{opcode}` needs {wanted} here"));
    } else if opcode.is_pad() && funclets::is_within_itself(function, inst) {
        sink.report(EXCEPTION_HANDLING, parent.span, "this pad is within itself");
    }
}

fn check_personality(cx: &FunctionContext<'_>, involved: &[Inst], sink: &mut Sink) {
    let function = cx.function;
    let needs_one = |opcode: Opcode| opcode.is_pad() || opcode == Opcode::Resume;
    let mut errors = cx.item.parsed.errors.iter();
    if function.personality.is_none()
        && errors.all(|error| error.span.start > function.body_span.start)
        && let Some(data) = involved.iter().map(|&it| &function[it]).find(|it| needs_one(it.opcode))
    {
        let message = format!("`{}` needs a function with a `personality`", data.opcode);
        sink.report(EXCEPTION_HANDLING, data.opcode_span, message)
            .related(function.header.name_span, "this function has none");
    }
}

fn check_exception_types(cx: &FunctionContext<'_>, involved: &[Inst], sink: &mut Sink) {
    let function = cx.function;
    let mut exceptions = involved.iter().filter_map(|&inst| match function[inst].opcode {
        Opcode::LandingPad => Some((function[inst].ty, function[inst].type_span)),
        Opcode::Resume => function.operands(inst).first().map(|it| (it.ty, it.full_span())),
        _ => None,
    });
    let Some((expected, first)) = exceptions.next() else { return };
    if let Some((ty, span)) = exceptions.find(|(ty, _)| !ty.matches(expected)) {
        let message = format!("this function's exceptions are `{expected}`, not `{ty}`");
        sink.report(EXCEPTION_HANDLING, span, message).related(first, "as here");
    }
}
