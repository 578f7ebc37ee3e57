//! Formatting. It changes only spaces and tabs outside strings and comments, keeps every line
//! break, and leaves what LLVM prints as it is.

use db::Document;
use edit::{Edit, FileEdit};
use ir::{AttributeKind, FileSpan, Opcode, Span};
use parser::TokenKind;
use rustc_hash::FxHashMap;

use crate::names::Scope;

#[derive(Clone, Copy)]
struct Token {
    kind: TokenKind,
    span: Span,
}

/// The edits for the lines that touch `range`. Of a `split-file` test, only the parts that are IR
/// have any.
pub fn format(document: &Document, range: FileSpan) -> Vec<FileEdit> {
    let text = if lit::is_test(&document.head()) { document.text() } else { "".into() };
    let parts = lit::parts(&text);
    if parts.is_empty() {
        return format_module(document, range);
    }
    let modules = parts.into_iter().filter(|part| part.is_ir).map(|part| FileSpan::from(part.body));
    let in_part = |body: FileSpan| {
        let [start, end] =
            [range.start, range.end].map(|it| it.clamp(body.start, body.end) - body.start);
        let module = Document::new(text[body.range()].to_owned());
        format_module(&module, FileSpan::new(start, end)).into_iter().map(move |edit| {
            Edit::new(
                FileSpan::new(edit.span.start + body.start, edit.span.end + body.start),
                edit.text,
            )
        })
    };
    modules
        .filter(|body| body.start <= range.end && range.start < body.end)
        .flat_map(in_part)
        .collect()
}

fn format_module(document: &Document, range: FileSpan) -> Vec<FileEdit> {
    if document.cut_string().is_some() {
        return Vec::new();
    }
    let lines = |offset| document.line_span(document.line_of(offset));
    let range = lines(range.start).cover(lines(range.end));
    let mut edits = Vec::new();
    for item in document.items_in(range) {
        let scope = Scope::of(document, item);
        let starts_line = lines(scope.start).start == scope.start;
        format_item(&scope, starts_line, &mut |span: Span, text| {
            let absolute = span.in_file(scope.start);
            let is_inside = range.start <= absolute.start && absolute.start < range.end;
            let old = &scope.text[span.range()];
            if is_inside && old != text && old.bytes().all(|it| it == b' ' || it == b'\t') {
                edits.push(Edit::new(absolute, text));
            }
        });
    }
    edits
}

fn format_item(scope: &Scope<'_>, starts_line: bool, set: &mut dyn FnMut(Span, &str)) {
    let indents = indents(scope);
    let mut previous: Option<Token> = None;
    let (mut is_statement_name, mut is_in_pair) = (false, false);
    let end = Token { kind: TokenKind::End, span: Span::empty(scope.whole().end) };
    let tokens = scope.tokens(scope.whole()).map(|it| Token { kind: it.kind, span: it.span });
    for token in tokens.chain([end]) {
        let gap = Span::new(previous.map_or(0, |it| it.span.end), token.span.start);
        let line_end = scope.text[gap.range()].find(['\r', '\n']).map(|at| gap.start + at as u32);
        match (previous, line_end) {
            (Some(_), None) if token.kind == TokenKind::End => {
                // Otherwise the next item starts on this line.
                if scope.item.span.end == scope.document.len() {
                    set(gap, "");
                }
            }
            (Some(before), None) if is_in_pair && before.kind == TokenKind::Comma => {}
            (Some(before), None) => {
                let wanted = spacing(before, token, is_statement_name);
                wanted.into_iter().for_each(|wanted| set(gap, wanted));
            }
            _ => {
                if let Some(line_end) = line_end.filter(|_| previous.is_some()) {
                    set(Span::new(gap.start, line_end), "");
                }
                let line = scope.line_at(gap.end).start.max(gap.start) as usize;
                let indent = scope.text[line..gap.end as usize].trim_start_matches('\u{feff}');
                let indent = Span::new(gap.end - indent.len() as u32, gap.end);
                let wanted = indents.get(&gap.end).filter(|_| starts_line || line_end.is_some());
                wanted.into_iter().for_each(|it| set(indent, it));
            }
        }
        is_statement_name = indents.contains_key(&token.span.start)
            || is_statement_name && token.kind == TokenKind::Equals;
        if token.kind == TokenKind::Word {
            // LLVM prints no space between their two numbers.
            let attribute = AttributeKind::from_keyword(&scope.text[token.span.range()]);
            is_in_pair =
                matches!(attribute, Some(AttributeKind::AllocSize | AttributeKind::VScaleRange));
        }
        is_in_pair &= token.kind != TokenKind::RightParen;
        previous = Some(token);
    }
}

/// By where each statement starts. The further lines of a statement keep their own.
fn indents(scope: &Scope<'_>) -> FxHashMap<u32, &'static str> {
    let mut indents = FxHashMap::default();
    if !scope.span.is_empty() {
        indents.insert(scope.span.start, "");
    }
    let Some(function) = scope.function() else { return indents };
    for block in function.blocks() {
        indents.insert(function[block].span.start, "");
        for data in function[block].insts.iter().map(|&inst| &function[inst]) {
            let indent = if data.opcode == Opcode::DebugRecord { "    " } else { "  " };
            indents.insert(data.span.start, indent);
        }
    }
    if scope.text[function.body_span.range()].ends_with('}') {
        indents.insert(function.body_span.end - 1, "");
    }
    indents
}

/// What belongs between two tokens of one line, or `None` to leave it.
fn spacing(before: Token, after: Token, follows_name: bool) -> Option<&'static str> {
    use TokenKind::{Comma, Comment, Equals, Error, LeftParen, RightParen};
    match (before.kind, after.kind) {
        (Comment | Error, _) | (_, Comment | Error) => None,
        (_, Comma | RightParen) | (LeftParen, _) => Some(""),
        (Comma, _) => Some(" "),
        (Equals, _) | (_, Equals) if follows_name => Some(" "),
        _ => (before.span.end < after.span.start).then_some(" "),
    }
}

#[test]
fn the_pairs_that_llvm_prints_stay() {
    let text = "declare ptr @f(i8,i8) allocsize(0,1) vscale_range(1, 16)";
    let edits = format(&Document::new(text.to_owned()), FileSpan::new(0, 1));
    assert_eq!(edits.iter().map(|edit| edit.span.start).collect::<Vec<_>>(), [18]);
}

#[test]
fn a_line_of_a_string_stays_even_if_it_looks_like_a_definition() {
    let document = Document::new("module asm \"\n@a  =  b\n\"\n".to_owned());
    assert!(format(&document, FileSpan::new(0, document.len())).is_empty());
}

#[test]
fn a_body_without_its_brace_may_follow_any_character() {
    let document = Document::new("define void @f(z* %a) \u{e9}\n    ret void\n}".to_owned());
    let edits = format(&document, FileSpan::new(0, document.len()));
    assert_eq!(edits.iter().map(|edit| &edit.text).collect::<Vec<_>>(), ["  "]);
}
