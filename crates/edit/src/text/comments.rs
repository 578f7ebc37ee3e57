//! Where comments are. Offsets and spans that come in must start outside any token.

use ir::Span;
use parser::TokenKind;

/// The comments in a part of `text`.
pub fn within(text: &str, span: Span) -> impl Iterator<Item = Span> {
    let tokens = parser::tokens(&text[span]).filter(|token| token.kind == TokenKind::Comment);
    tokens.map(move |token| token.span.shifted(span.start))
}

/// The end of the comments that follow `offset` and start on its line; `offset` if there are none.
pub fn trailing_end(text: &str, offset: u32) -> u32 {
    let mut end = offset;
    loop {
        let start = after_spaces(text, end);
        let rest = &text[start as usize..];
        let next = rest.starts_with([';', '/']).then(|| parser::tokens(rest).next()).flatten();
        match next.filter(|token| token.kind == TokenKind::Comment) {
            Some(comment) => end = start + comment.span.end,
            None => return end,
        }
    }
}

/// The end of the line, before its line ending, if only comments follow `offset` on it. A `/* */`
/// may carry it to a later line.
pub fn line_end(text: &str, offset: u32) -> Option<u32> {
    let end = after_spaces(text, trailing_end(text, offset));
    matches!(text.as_bytes().get(end as usize), None | Some(b'\n' | b'\r')).then_some(end)
}

fn after_spaces(text: &str, offset: u32) -> u32 {
    (text.len() - text[offset as usize..].trim_start_matches([' ', '\t']).len()) as u32
}

#[test]
fn a_trailing_comment_is_one_that_starts_on_the_line() {
    for (text, trailing, line) in [
        (" ; a /* b\n; c", " ; a /* b", Some(" ; a /* b")),
        (" /* a\nb */ ; c\r\nd", " /* a\nb */ ; c", Some(" /* a\nb */ ; c")),
        (" /* a */ ret", " /* a */", None),
        (" /* open\n", "", None),
        (" \n; below", "", Some(" ")),
    ] {
        assert_eq!(&text[..trailing_end(text, 0) as usize], trailing);
        assert_eq!(line_end(text, 0).map(|end| &text[..end as usize]), line);
    }
}
