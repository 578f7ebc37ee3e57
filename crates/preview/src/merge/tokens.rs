//! IR as a flat run of words, which is all that comparing and patching text needs.

use ir::Span;

pub(crate) fn spans(text: &str) -> impl Iterator<Item = Span> + '_ {
    parser::tokens(text).map(|token| token.span)
}

/// The tokens of `text` without its comments.
pub(crate) fn words(text: &str) -> impl Iterator<Item = &str> {
    spans(text).map(|span| &text[span]).filter(|token| !is_comment(token))
}

pub(crate) fn comments(text: &str) -> impl Iterator<Item = &str> {
    spans(text).map(|span| &text[span]).filter(|token| is_comment(token))
}

pub(crate) fn is_comment(token: &str) -> bool {
    token.starts_with(';') || token.starts_with("/*")
}

/// The 7 of `!7`, for the sigil `!`.
pub(crate) fn number_after(sigil: char, token: &str) -> Option<u32> {
    token.strip_prefix(sigil)?.parse().ok()
}

/// `%7` or `7:`. Any change earlier in the function renumbers these.
pub(crate) fn is_numbered_local(token: &str) -> bool {
    let digits = token.strip_prefix('%').or(token.strip_suffix(':'));
    digits.is_some_and(|digits| digits.parse::<u32>().is_ok())
}

/// `text` with some of its tokens replaced.
pub(crate) fn rewrite<'a>(
    text: &'a str,
    mut replace: impl FnMut(&'a str) -> Option<String>,
) -> String {
    let mut rewritten = String::with_capacity(text.len());
    let mut copied = 0;
    for span in spans(text) {
        if let Some(new) = replace(&text[span]) {
            rewritten.extend([&text[copied..span.start as usize], &new]);
            copied = span.end as usize;
        }
    }
    rewritten + &text[copied..]
}
