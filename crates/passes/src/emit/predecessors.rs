//! The comments that LLVM writes about a block: `; preds = %a, %b`, and formerly `; <label>:7`.

use ir::Span;

pub(super) const LIST: &str = "; preds = ";
const NONE: &str = "; No predecessors!";
const NUMBER: &str = "; <label>:";
/// Where LLVM starts the comment.
pub(super) const COLUMN: usize = 50;

/// `names` has one for each edge.
pub(super) fn comment(names: &[String]) -> String {
    if names.is_empty() { NONE.to_owned() } else { format!("{LIST}{}", names.join(", ")) }
}

/// The part of a comment that lists predecessors, and their names.
pub(super) fn find_list(text: &str, comment: Span) -> Option<(Span, Vec<&str>)> {
    let written = &text[comment];
    if let Some(start) = written.find(NONE) {
        return Some((Span::from(start..start + NONE.len()).shifted(comment.start), Vec::new()));
    }
    let start = written.find(LIST)?;
    let (mut end, mut rest) = (start + LIST.len(), &written[start + LIST.len()..]);
    let mut names = Vec::new();
    while let Some(name) = rest.strip_prefix('%') {
        let length = 1 + super::name_length(name);
        names.push(&rest[..length]);
        end = written.len() - rest.len() + length;
        rest = rest[length..].trim_start_matches([',', ' ']);
    }
    Some((Span::from(start..end).shifted(comment.start), names))
}

/// The digits of `; <label>:7`.
pub(super) fn find_number(text: &str, comment: Span) -> Option<Span> {
    let digits = text[comment].strip_prefix(NUMBER)?.bytes().take_while(u8::is_ascii_digit).count();
    (digits > 0).then(|| Span::from(NUMBER.len()..NUMBER.len() + digits).shifted(comment.start))
}
