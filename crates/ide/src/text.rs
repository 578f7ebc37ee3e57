//! Plain text as the features show it: on one line, cut short and searched.

use parser::TokenKind;

/// The tokens of `text` without comments, with one space wherever there was any.
pub(crate) fn on_one_line(text: &str) -> String {
    let (mut line, mut end) = (String::new(), 0);
    for token in parser::tokens(text).filter(|token| token.kind != TokenKind::Comment) {
        if token.span.start > end && !line.is_empty() {
            line.push(' ');
        }
        line.push_str(&text[token.span]);
        end = token.span.end;
    }
    line
}

pub(crate) fn shorten(text: &str, characters: usize) -> String {
    match text.char_indices().nth(characters) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.to_owned(),
    }
}

/// Whether `text` has the characters of `query` in their order, whatever their case.
pub fn holds_in_order(text: &str, query: &str) -> bool {
    let mut rest = text.bytes();
    query.bytes().all(|wanted| rest.any(|byte| byte.eq_ignore_ascii_case(&wanted)))
}
