//! The start of an item as it is written. Nothing here parses, so a large item costs no more
//! than a small one.

use db::{Document, Item};
use ir::{Declaration, FileSpan, GlobalKind};
use parser::TokenKind;

use crate::text::{on_one_line, shorten};

const MAX_CHARACTERS: usize = 1000;

/// A function's header, or any other definition, on one line and cut short if it is very long.
pub(crate) fn heading(document: &Document, item: Item) -> String {
    let name = document.name_span(item);
    let start = document.line_span(document.line_of(name.start)).start.max(item.span.start);
    let text = match document.declaration(item) {
        Declaration::Global(global) if global.kind == GlobalKind::Function => {
            let last = global.parameter_spans.last().map_or(name, |it| it.in_file(item.span.start));
            let line_end = document.line_span(document.line_of(last.end)).end.min(item.span.end);
            let mut text = excerpt(document, FileSpan::new(start, line_end));
            let is_after_parameters = |token: &parser::Token| start + token.span.start >= last.end;
            let mut rest = parser::tokens(&text).filter(is_after_parameters);
            let body = rest.find(|token| token.kind == TokenKind::LeftBrace);
            drop(rest);
            text.truncate(body.map_or(text.len(), |brace| brace.span.start as usize));
            text
        }
        _ => excerpt(document, FileSpan::new(start, item.span.end)),
    };
    shorten(&on_one_line(&text), MAX_CHARACTERS)
}

fn excerpt(document: &Document, span: FileSpan) -> String {
    document.rope().byte_slice(span.range()).chars().take(2 * MAX_CHARACTERS).collect()
}
