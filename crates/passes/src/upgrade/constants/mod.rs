//! Constant expressions that the release no longer has. Each becomes its value where that is known,
//! and else, in a function, instructions. In an initialiser or in metadata it has to stay.

mod evaluate;
mod expand;

use db::Item;
use edit::Edit;
use ir::{Feature, Opcode, Pool, Span, Value, ValueKind};
use parser::TokenKind;
use rayon::prelude::*;

pub(super) use self::expand::expand;
use super::layout;
use super::stage::{Changes, Stage};
use super::tokens::Tokens;

pub(super) fn fold(stage: Stage<'_>) -> Changes {
    let items = items_with_dropped_expressions(stage);
    let knows_layout = !items.is_empty() && layout::is_known(stage);
    stage.rewrite_tokens(items, |tokens, edits| {
        let (mut index, mut open) = (0, Vec::new());
        while index < tokens.len() {
            // Each level of an expression is read again, so the depth is bounded.
            while open.pop_if(|close| *close < index).is_some() {}
            if let Some(close) = dropped_expression(stage, tokens, index)
                && open.len() < parser::MAX_NESTING as usize
            {
                let span = tokens.span(index, close);
                match value_of(stage, knows_layout, &tokens.text[span]) {
                    Some(value) => {
                        edits.push(Edit::new(span, value));
                        index = close;
                    }
                    None => open.push(close),
                }
            }
            index += 1;
        }
    })
}

/// Lexes every item, and parses none.
fn items_with_dropped_expressions(stage: Stage<'_>) -> Vec<Item> {
    let has_one = |item: &Item| {
        let (text, mut previous) = (&*stage.document.slice(item.span), TokenKind::End);
        parser::tokens(text).any(|token| {
            std::mem::replace(&mut previous, token.kind) != TokenKind::Equals
                && token.kind == TokenKind::Word
                && is_dropped_keyword(stage, &text[token.span])
        })
    };
    stage.document.items().collect::<Vec<_>>().into_par_iter().filter(has_one).collect()
}

fn is_dropped_keyword(stage: Stage<'_>, word: &str) -> bool {
    Opcode::from_keyword(word).is_some_and(|opcode| stage.has_dropped(Feature::Expression(opcode)))
}

fn is_dropped(stage: Stage<'_>, pool: &Pool, value: Value) -> bool {
    matches!(pool.kind(value), ValueKind::Expression(expression)
        if stage.has_dropped(Feature::Expression(expression.opcode)))
}

/// The closing parenthesis of the expression that starts at `index`.
fn dropped_expression(stage: Stage<'_>, tokens: &Tokens<'_>, index: usize) -> Option<usize> {
    if !is_dropped_keyword(stage, tokens.word(index)) {
        return None;
    }
    tokens.parenthesis_after_flags(index).and_then(|open| tokens.partner(open))
}

fn value_of(stage: Stage<'_>, knows_layout: bool, expression: &str) -> Option<String> {
    let (mut pool, written) = parser::parse_expression(expression, stage.module())?;
    let value = evaluate::simplify(stage.module(), knows_layout, &mut pool, written);
    match pool.kind(value) {
        _ if is_dropped(stage, &pool, value) => None,
        ValueKind::WideInt(_) => Some(pool.as_big_int(value)?.to_string()),
        _ => Some(pool.display(stage.module(), value).to_string()),
    }
}

/// `inrange` used to mark an index. It now gives bytes around the result.
///
/// ```llvm
/// getelementptr ({ [3 x ptr] }, ptr @table, i32 0, inrange i32 0, i32 2)
/// getelementptr inrange(-16, 8) ({ [3 x ptr] }, ptr @table, i32 0, i32 0, i32 2)
/// ```
pub(super) fn move_inrange(stage: Stage<'_>) -> Changes {
    if !stage.has_dropped(Feature::InRangeIndex) {
        return Changes::default();
    }
    let items = stage.document.items_containing("inrange");
    let knows_layout = !items.is_empty() && layout::is_known(stage);
    stage.rewrite(items, |item| {
        let tokens = &Tokens::new(item.text);
        for keyword in (0..tokens.len()).filter(|&it| tokens.word(it) == "getelementptr") {
            let Some(open) = tokens.parenthesis_after_flags(keyword) else { continue };
            let Some(close) = tokens.partner(open) else { continue };
            let inside = std::iter::successors(Some(open + 1), |&it| Some(tokens.next_sibling(it)));
            let commas = inside
                .take_while(|&it| it < close)
                .filter(|&it| tokens.kind(it) == TokenKind::Comma);
            // The first comma is before the base, so the others count the indices from one.
            let mut marked = commas.enumerate().filter(|it| tokens.word(it.1 + 1) == "inrange");
            let Some((count, comma)) = marked.next() else { continue };
            item.replace(Span::new(tokens.start(comma + 1), tokens.start(comma + 2)), "");
            // It only allows an optimisation, so it can be left out where the sizes are not known.
            let expression = &tokens.text[tokens.span(keyword, close)];
            if knows_layout && let Some((start, end)) = range_in_bytes(stage, expression, count) {
                let range = format!(" inrange({start}, {end})");
                item.replace(Span::empty(tokens.end(open - 1)), range);
            } else {
                item.note(
                    tokens.span(comma + 1, comma + 1),
                    "removed `inrange`, since the layout of its type is not known",
                );
            }
        }
    })
}

/// The element that the first `count` indices select, relative to the result.
fn range_in_bytes(stage: Stage<'_>, expression: &str, count: usize) -> Option<(i64, i64)> {
    let module = stage.module();
    let (pool, value) = parser::parse_expression(expression, module)?;
    let ValueKind::Expression(gep) = pool.kind(value) else { return None };
    let (&base, indices) = gep.operands.split_first()?;
    let offset = |indices: &[Value]| {
        let indices = indices.iter().map(|&index| pool.as_int(index));
        module.gep_offset(pool.type_of(base), gep.subject_type, indices)
    };
    let element = indices.get(1..count)?.iter().try_fold(gep.subject_type, |ty, &index| {
        module.element_type(ty, pool.as_unsigned(index)?)
    })?;
    let start = offset(&indices[..count])?.checked_sub(offset(indices)?)?;
    let size = module.size_of(element).filter(|&size| size > 0)?;
    Some((start, start.checked_add_unsigned(size)?))
}
