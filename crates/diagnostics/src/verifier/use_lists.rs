//! Whether a function's `uselistorder` directives count the uses of its locals rightly.

use ir::{LocalName, Name, Opcode, Role, ValueKind};
use parser::TokenKind;
use rustc_hash::FxHashMap;

use super::grammar::USE_LIST_ORDER;
use crate::{FunctionContext, Sink};

pub(super) fn check(cx: &FunctionContext<'_>, sink: &mut Sink) {
    let function = cx.function;
    if function.use_list_orders.is_empty() || !cx.item.parsed.errors.is_empty() {
        return;
    }
    let mut counts: FxHashMap<LocalName<'_>, usize> = FxHashMap::default();
    let real = function.insts().filter(|&inst| function[inst].opcode != Opcode::DebugRecord);
    for operand in real.flat_map(|inst| function.operands(inst)) {
        if operand.role == Role::Value
            && !matches!(function.kind(operand.value), ValueKind::Block(_))
            && let Some(name) = function.name(operand.value)
        {
            *counts.entry(name).or_default() += 1;
        }
    }
    for &directive in &function.use_list_orders {
        let text = cx.text(directive);
        let tokens: Vec<_> = parser::tokens(text).collect();
        let Some(open) = tokens.iter().rposition(|token| token.kind == TokenKind::LeftBrace) else {
            continue;
        };
        // The uses of a block or a constant may lie in other items.
        let [.., ty, local, _comma] = &tokens[..open] else { continue };
        if local.kind != TokenKind::Local || &text[ty.span] == "label" {
            continue;
        }
        let name = Name::from_spelling(&text[local.span][1..]).as_local();
        let uses = counts.get(&name).copied().unwrap_or(0);
        let indices = tokens[open..].iter().filter(|it| it.kind == TokenKind::Integer).count();
        if indices != uses {
            let message = format!("this orders {indices} uses, but `%{name}` has {uses}");
            sink.report(USE_LIST_ORDER, local.span.shifted(directive.start), message);
        }
    }
}
