//! The comments that LLVM writes about a block: `; preds = %a, %b`, and `; <label>:7`, which stood
//! for a label up to LLVM 8. Spans are relative to the text that is searched.

use ir::Span;

use crate::{TokenKind, tokens};

const NO_PREDECESSORS: &str = "; No predecessors!";
const NUMBER: &str = "; <label>:";

pub struct Predecessors {
    /// From the `;` to the last name. What follows is the author's.
    pub span: Span,
    /// Each with its `%`.
    pub names: Vec<Span>,
}

/// The first list of predecessors in `comment`, or what LLVM says in its place.
pub fn predecessors(comment: &str) -> Option<Predecessors> {
    comment.match_indices(';').find_map(|(start, _)| {
        let rest = &comment[start..];
        if rest.starts_with(NO_PREDECESSORS) {
            let span = (start..start + NO_PREDECESSORS.len()).into();
            return Some(Predecessors { span, names: Vec::new() });
        }
        let list = rest[1..].trim_start_matches([' ', '\t']).strip_prefix("preds =")?;
        let offset = (comment.len() - list.len()) as u32;
        let entries =
            tokens(list).take_while(|it| matches!(it.kind, TokenKind::Local | TokenKind::Comma));
        let names = entries.filter(|it| it.kind == TokenKind::Local);
        let names: Vec<_> = names.map(|it| it.span.shifted(offset)).collect();
        let span = Span::new(start as u32, names.last().map_or(offset, |last| last.end));
        Some(Predecessors { span, names })
    })
}

/// The digits of the `; <label>:7` with which `comment` starts.
pub fn number(comment: &str) -> Option<Span> {
    let rest = comment.trim_start().strip_prefix(NUMBER)?;
    let (start, digits) =
        (comment.len() - rest.len(), rest.bytes().take_while(u8::is_ascii_digit).count());
    (digits > 0).then(|| (start..start + digits).into())
}

/// Whether LLVM wrote all of `comment`, so that it can go with its block.
pub fn is_generated(comment: &str) -> bool {
    let rest = match number(comment) {
        Some(digits) => comment[digits.end as usize..].trim_start_matches(':'),
        None => comment,
    }
    .trim();
    rest.is_empty() || predecessors(rest).is_some_and(|list| list.span.len() as usize == rest.len())
}

/// Each block that `comment` names, however its author has annotated the list.
pub fn blocks(comment: &str) -> impl Iterator<Item = Span> {
    let list = comment.split_once("preds =").map_or("", |(_, list)| list);
    let names = tokens(list).filter(|it| it.kind == TokenKind::Local);
    let offset = (comment.len() - list.len()) as u32;
    number(comment).into_iter().chain(names.map(move |it| it.span.shifted(offset)))
}

/// The comment for a block with these predecessors, one for each edge.
pub fn listing(names: &[String]) -> String {
    match names {
        [] => NO_PREDECESSORS.to_owned(),
        _ => format!("; preds = {}", names.join(", ")),
    }
}

#[test]
fn the_authors_words_are_no_part_of_the_list() {
    let comment = r#"; <label>:12:   ; preds = %3, %"a, b" ; not %c"#;
    let found = predecessors(comment).unwrap();
    assert_eq!(&comment[found.span], r#"; preds = %3, %"a, b""#);
    assert_eq!(
        found.names.iter().map(|&it| &comment[it]).collect::<Vec<_>>(),
        ["%3", r#"%"a, b""#]
    );
    assert_eq!(&comment[number(comment).unwrap()], "12");
    assert!(predecessors("; the preds = %a").is_none());
}

#[test]
fn a_comment_with_any_word_of_the_author_is_the_authors() {
    for comment in ["; <label>:7", "; <label>:7:   ; preds = %1, %a ", "; No predecessors!"] {
        assert!(is_generated(comment), "{comment}");
    }
    for comment in
        ["; see ; <label>:7", "; <label>:7: hot", "; preds = %a (hot)", "; hot ; preds = %a"]
    {
        assert!(!is_generated(comment), "{comment}");
    }
}

#[test]
fn an_annotated_list_still_names_its_blocks() {
    let comment = "; loop header, preds = %a (entry), %b";
    assert_eq!(blocks(comment).map(|it| &comment[it]).collect::<Vec<_>>(), ["%a", "%b"]);
}
