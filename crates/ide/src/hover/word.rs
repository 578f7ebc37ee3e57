//! Hovers on what is no name: opcodes, predicates, floats and `!dbg`.

use ir::{FloatType, InstData, Opcode, Span, Symbol};
use parser::{Token, TokenKind};

use super::{HoverContext, float, symbol};
use crate::markdown::{Markdown, code};
use crate::names::Scope;
use crate::reference;

/// Gives the span of the word.
pub(super) fn hover(
    scope: &Scope<'_>,
    offset: u32,
    context: &HoverContext,
    out: &mut Markdown,
) -> Option<Span> {
    let inst = scope.function().and_then(|function| Some((function, function.inst_at(offset)?)));
    let line = inst.map_or_else(|| scope.line_at(offset), |(function, inst)| function[inst].span);
    let text = |token: Token| &scope.text[token.span.range()];
    let (mut tokens, mut float_type) = (scope.tokens(line), None);
    let token = tokens.find(|&token| {
        float_type = FloatType::from_keyword(text(token)).or(float_type);
        let is_word =
            matches!(token.kind, TokenKind::Word | TokenKind::Float | TokenKind::MetadataName);
        token.span.start > offset || (is_word && token.span.touches(offset))
    });
    let token = token.filter(|token| token.span.touches(offset))?;
    match token.kind {
        TokenKind::Float => {
            let (ty, value) = float::decode(text(token), float_type.unwrap_or(FloatType::Double))?;
            out.paragraph(&format!("{} {value}", code(ty)));
        }
        TokenKind::MetadataName => {
            // An attachment's kind stands for its node.
            let node = tokens.next().filter(|next| next.kind == TokenKind::MetadataId)?;
            let node = Symbol::Metadata(text(node)[1..].parse().ok()?);
            symbol::hover(scope.document, node, context, out);
        }
        TokenKind::Word => keyword(text(token), inst.map(|(function, inst)| &function[inst]), out),
        _ => return None,
    }
    Some(token.span)
}

fn keyword(word: &str, data: Option<&InstData>, out: &mut Markdown) {
    if let Some(data) = data
        && let Some(predicate) = data.predicate.filter(|predicate| predicate.keyword() == word)
    {
        let condition = reference::predicate(predicate, data.opcode);
        return out.paragraph(&format!("{}: {condition}", code(word)));
    }
    // After `atomicrmw`, a word such as `add` is no instruction.
    let is_operation =
        data.is_some_and(|data| data.rmw_operation.is_some_and(|it| it.keyword() == word));
    let opcode = if is_operation { Some(Opcode::AtomicRmw) } else { Opcode::from_keyword(word) };
    if let Some(entry) = opcode.and_then(reference::instruction) {
        out.code_block(entry.forms.join("\n"));
        out.paragraph(entry.description);
    }
}
