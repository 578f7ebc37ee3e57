//! Undefined values and blocks.

use edit::text::lines;
use ir::{Block, Inst, LocalName, Opcode, Role, Type, Value, ValueKind};
use rustc_hash::FxHashMap;

use super::{UNDEFINED_NAME, suggest};
use crate::verifier::dominance;
use crate::{FunctionContext, Sink, spelling};

/// A search for a similar name reads every name, so only this many are made for one function.
const MOST_SUGGESTIONS: usize = 20;

/// An instruction, and the index of one of its operands.
type Use = (Inst, usize);

pub(crate) fn check_locals(cx: &FunctionContext<'_>, sink: &mut Sink) {
    let function = cx.function;
    let is_undefined = |value| matches!(function.kind(value), ValueKind::Undefined);
    if !function.values().any(is_undefined) {
        return;
    }
    let mut uses: FxHashMap<Value, Vec<Use>> = FxHashMap::default();
    // A broken statement may have been misread, and a broken header may have lost parameters.
    let is_header_lost = function.header.value_type.is_unknown();
    for inst in function.insts().filter(|&inst| function[inst].opcode != Opcode::Invalid) {
        for (index, operand) in function.operands(inst).iter().enumerate() {
            let is_numbered = function.number(operand.value).is_some();
            if is_undefined(operand.value) && !(is_numbered && is_header_lost) {
                uses.entry(operand.value).or_default().push((inst, index));
            }
        }
    }
    let mut undefined: Vec<_> = uses.into_iter().collect();
    undefined.retain(|&(value, _)| !is_in_broken_definition(cx, value));
    undefined.sort_by_key(|(_, uses)| uses[0]);
    for (count, (value, uses)) in undefined.into_iter().enumerate() {
        let operand = |&(inst, index): &Use| function.operands(inst)[index];
        let (first, name) = (operand(&uses[0]), function.local(value));
        let what = if first.ty == Type::LABEL { "the block " } else { "" };
        let diagnostic =
            sink.report(UNDEFINED_NAME, first.span, format!("{what}`{name}` is not defined"));
        for other in &uses[1..] {
            diagnostic.related(operand(other).span, "also used here");
        }
        if count < MOST_SUGGESTIONS
            && let Some(similar) = similar_local(cx, value, &uses)
        {
            suggest(diagnostic, &format!("%{}", LocalName::Text(similar)));
        }
    }
}

/// Whether a statement such as `%x add i32 1, 2` or a label without its colon was meant to define it.
fn is_in_broken_definition(cx: &FunctionContext<'_>, local: Value) -> bool {
    let name = cx.function.local(local).to_string();
    let errors = cx.item.parsed.errors.iter().take(MOST_SUGGESTIONS);
    errors.filter(|error| error.kind == parser::ErrorKind::Syntax).any(|error| {
        let line = &cx.item.text[lines::at(cx.item.text, error.span.start)];
        parser::tokens(line).next().is_some_and(|first| {
            let word = &line[first.span];
            word == name || word == &name[1..]
        })
    })
}

/// The likeliest name of those that could stand at every use.
fn similar_local<'a>(cx: &FunctionContext<'a>, undefined: Value, uses: &[Use]) -> Option<&'a str> {
    let function = cx.function;
    let written = function.text_name(undefined)?;
    let candidates = function.locals().filter_map(|local| {
        let name = spelling::nearest(written, function.text_name(local).into_iter())?;
        uses.iter().all(|&used| can_stand_at(cx, local, used)).then_some(name)
    });
    spelling::nearest(written, candidates)
}

fn can_stand_at(cx: &FunctionContext<'_>, local: Value, (user, index): Use) -> bool {
    let function = cx.function;
    let (operand, block) = (function.operands(user)[index], function[user].block);
    if !function.type_of(local).matches(operand.ty) {
        return false;
    }
    match (function.as_block(local), function.as_inst(local)) {
        (Some(from), _) if operand.role == Role::IncomingBlock => {
            let edges = cx.cfg().successors(from).iter().filter(|&&to| to == block).count();
            function.incoming(user).filter(|entry| entry.block == Some(from)).count() < edges
        }
        (Some(to), _) => can_branch(cx, user, index, to),
        (_, Some(definition)) if operand.role != Role::Debug => {
            dominance::reaches_use(cx, definition, user, index)
        }
        _ => true,
    }
}

/// Whether that successor of `terminator` could be `to`, as far as `to` itself tells.
fn can_branch(cx: &FunctionContext<'_>, terminator: Inst, index: usize, to: Block) -> bool {
    let function = cx.function;
    let from = function[terminator].block;
    let edges = cx.cfg().successors(from).iter().filter(|&&it| it == to).count();
    let has_spare_entry =
        |phi| function.incoming(phi).filter(|entry| entry.block == Some(from)).count() > edges;
    let is_pad = function.first_non_phi(to).is_some_and(|first| function[first].opcode.is_pad());
    let needs_pad = match function[terminator].opcode {
        Opcode::Invoke => index + 1 == function.operands(terminator).len(),
        opcode => matches!(opcode, Opcode::CatchSwitch | Opcode::CleanupRet),
    };
    Some(to) != function.entry() && is_pad == needs_pad && function.phis(to).all(has_spare_entry)
}
