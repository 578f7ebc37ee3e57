//! Syntax from before LLVM 3.7, which the parser does not read.
//!
//! ```llvm
//! %x = load i32* %p                  ; load i32, i32* %p
//! call i32 (i8*, ...)* @printf(…)    ; call i32 (i8*, ...) @printf(…)
//! !0 = metadata !{metadata !"a"}     ; !0 = !{!"a"}
//! ```

use db::Item;
use edit::Edit;
use ir::{Linkage, Span, Type, ValueKind};
use parser::TokenKind;
use rustc_hash::FxHashMap;

use super::stage::{Changes, Stage};
use super::tokens::Tokens;

pub(super) fn upgrade(stage: Stage<'_>) -> Changes {
    let mut items = stage.document.items_containing("*");
    items.extend(stage.document.items_containing("metadata !"));
    items.sort_by_key(|item| item.span);
    items.dedup();
    upgrade_items(stage, items)
}

pub(super) fn upgrade_items(stage: Stage<'_>, items: Vec<Item>) -> Changes {
    stage.rewrite_tokens(items, |tokens, edits| {
        let is_node = tokens.kind(0) == TokenKind::MetadataId;
        let mut has_personality = false;
        for index in 0..tokens.len() {
            match tokens.word(index) {
                "load" | "getelementptr" => edits.extend(leading_type(tokens, index)),
                "metadata" if is_node && is_metadata(tokens.kind(index + 1)) => {
                    let span = Span::new(tokens.start(index), tokens.start(index + 1));
                    edits.push(Edit::new(span, ""));
                }
                "alias" if Linkage::from_keyword(tokens.word(index + 1)).is_some() => {
                    edits.extend(move_linkage(tokens, index).into_iter().flatten());
                }
                "landingpad" => _ = move_personality(tokens, index, &mut has_personality, edits),
                _ => continue,
            }
        }
    })
}

fn is_metadata(kind: TokenKind) -> bool {
    matches!(kind, TokenKind::Exclamation | TokenKind::MetadataId | TokenKind::MetadataName)
}

/// The type that a `load` reads or a `getelementptr` indexes, where only the pointer is written.
fn leading_type(tokens: &Tokens<'_>, opcode: usize) -> Option<Edit> {
    let is_flag = |&index: &usize| matches!(tokens.word(index), "atomic" | "volatile" | "inbounds");
    let mut first = opcode + 1 + (opcode + 1..).take_while(is_flag).count();
    first += usize::from(tokens.kind(first) == TokenKind::LeftParen);
    let last = tokens.type_end(first)?;
    if matches!(tokens.kind(last + 1), TokenKind::Comma | TokenKind::End) {
        return None;
    }
    // The base may be a vector of pointers.
    let star = last - usize::from(tokens.kind(last) == TokenKind::RightAngle);
    let pointee = tokens.span(tokens.type_start(star)?, tokens.pointee_end(star)?);
    Some(Edit::new(Span::empty(tokens.start(first)), format!("{}, ", &tokens.text[pointee])))
}

/// Up to LLVM 3.5, the linkage followed `alias`.
fn move_linkage(tokens: &Tokens<'_>, keyword: usize) -> Option<[Edit; 2]> {
    (tokens.kind(0) == TokenKind::Global && tokens.kind(1) == TokenKind::Equals).then(|| {
        [
            Edit::new(Span::empty(tokens.end(1)), format!(" {}", tokens.word(keyword + 1))),
            Edit::new(Span::new(tokens.end(keyword), tokens.end(keyword + 1)), ""),
        ]
    })
}

/// Each `landingpad` used to name the personality, and those of a function had to agree.
fn move_personality(
    tokens: &Tokens<'_>,
    opcode: usize,
    is_in_header: &mut bool,
    edits: &mut Vec<Edit>,
) -> Option<()> {
    let keyword = tokens.type_end(opcode + 1)? + 1;
    if tokens.word(keyword) != "personality" {
        return None;
    }
    let value = tokens.type_end(keyword + 1)? + 1;
    let last = match tokens.kind(value + 1) {
        TokenKind::LeftParen => tokens.partner(value + 1)?,
        _ => Some(value).filter(|&it| it < tokens.len())?,
    };
    let body = tokens.partner(tokens.len() - 1).filter(|&brace| 0 < brace && brace < opcode)?;
    if !std::mem::replace(is_in_header, true) {
        let personality = format!(" {}", &tokens.text[tokens.span(keyword, last)]);
        edits.push(Edit::new(Span::empty(tokens.end(body - 1)), personality));
    }
    edits.push(Edit::new(Span::new(tokens.end(keyword - 1), tokens.end(last)), ""));
    Some(())
}

/// A call used to spell a pointer to the callee's type, which later means a call that returns such a
/// pointer. The callee tells the two apart, or else the rest of the module.
pub(super) fn upgrade_calls(stage: Stage<'_>, is_before_3_7: bool) -> Changes {
    let mut items = stage.document.items_containing("*");
    items.retain(|item| stage.document.slice(item.span).starts_with("define"));
    stage.rewrite(items, |item| {
        // The parser took the wrong type for the result of such a call.
        let mut results = FxHashMap::default();
        for (function, call) in item.calls() {
            let data = &function[call.inst];
            results.insert(call.inst, data.ty);
            let Some(signature) = data.ty.pointee().and_then(Type::signature) else { continue };
            let written = &item.text[data.type_span];
            let Some(bare) = written.strip_suffix('*') else { continue };
            let callee = call.callee();
            let known = match *function.kind(callee.value) {
                ValueKind::Global(name) => stage.module().global(name).map(|it| it.value_type),
                ValueKind::Result(inst) if function[inst].opcode.is_call() => {
                    results.get(&inst).and_then(|ty| ty.pointee())
                }
                ValueKind::Parameter(_) | ValueKind::Result(_) => {
                    function.type_of(callee.value).pointee()
                }
                _ => data
                    .ty
                    .pointee()
                    .filter(|_| item.text[callee.span].ends_with(&format!(" to {written})"))),
            };
            if known.map_or(is_before_3_7, |known| Some(known) == data.ty.pointee()) {
                let star = data.type_span.start + bare.trim_end_matches(' ').len() as u32;
                item.replace(Span::new(star, data.type_span.end), "");
                results.insert(call.inst, signature.result);
            }
        }
    })
}
