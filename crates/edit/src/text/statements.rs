//! Edits of whole statements, which keep the indentation and line endings of the text.

use ir::Span;
use parser::line_ending;

use super::{comments, lines};
use crate::Edit;

/// As LLVM indents an instruction.
pub(crate) const INDENT: &str = "  ";

/// A statement with the comments that follow it on its line.
pub fn with_comments(text: &str, statement: Span) -> Span {
    Span::new(statement.start, comments::trailing_end(text, statement.end))
}

/// The whole lines of a statement, with the last one's ending, if it shares them with nothing but
/// comments.
pub fn own_lines(text: &str, statement: Span) -> Option<Span> {
    let start = statement.start - lines::indentation(text, statement.start)?.len() as u32;
    Some(Span::new(start, lines::next(text, comments::line_end(text, statement.end)?)))
}

/// Takes out a statement with its comments, and its lines if nothing else is on them.
/// [`safe`](super::splice::safe) puts back each comment that no other edit writes.
pub fn remove(text: &str, statement: Span) -> Edit {
    Edit::new(own_lines(text, statement).unwrap_or_else(|| with_comments(text, statement)), "")
}

/// Puts `new` on a line of its own, indented like the statement that follows it.
pub fn insert_before(text: &str, statement: Span, new: &str) -> Edit {
    let indentation = lines::indentation(text, statement.start).unwrap_or(INDENT);
    Edit::new(Span::empty(statement.start), format!("{new}{}{indentation}", line_ending(text)))
}

/// Puts each of `new` on a line of its own, after a statement or a label and its comments.
pub fn insert_after(text: &str, statement: Span, new: &[String]) -> Edit {
    let is_instruction = !text[statement].ends_with(':') && !text[statement].starts_with('#');
    let own = lines::indentation(text, statement.start).filter(|_| is_instruction);
    let line_break = [line_ending(text), own.unwrap_or(INDENT)].concat();
    let mut inserted: String = new.iter().flat_map(|line| [&line_break, line]).cloned().collect();
    let at = comments::line_end(text, statement.end).unwrap_or_else(|| {
        inserted += line_ending(text);
        statement.end
    });
    Edit::new(Span::empty(at), inserted)
}

#[test]
fn statements_move_with_their_comments_and_keep_the_layout() {
    let text = "a:\r\n\tfirst /* one */ ; two\r\n\tsecond\r\n\tthird }";
    let span = |word: &str| text.find(word).map(|at| Span::from(at..at + word.len())).unwrap();
    let moved = text[with_comments(text, span("first"))].to_owned();
    let edits = vec![
        remove(text, span("first")),
        insert_before(text, span("second"), "new"),
        insert_after(text, span("third"), &[moved]),
    ];
    assert_eq!(
        Edit::apply(text, &super::splice::safe(text, edits)),
        "a:\r\n\tnew\r\n\tsecond\r\n\tthird\r\n\tfirst /* one */ ; two\r\n }"
    );
}
