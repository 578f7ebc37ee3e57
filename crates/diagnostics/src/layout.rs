//! Where lines begin and end, so that a fix keeps comments, indentation and line ends.

use ir::{Function, Inst, Span};
use parser::line_ending;

use crate::{Edit, FunctionContext};

fn line_start(text: &str, offset: u32) -> u32 {
    text[..offset as usize].rfind('\n').map_or(0, |at| at as u32 + 1)
}

/// Before the line's `\n` or `\r\n`.
fn line_end(text: &str, offset: u32) -> u32 {
    let rest = &text[offset as usize..];
    offset + rest.find(['\r', '\n']).unwrap_or(rest.len()) as u32
}

/// What stands before `offset` on its line, if that is only white space.
fn indentation(text: &str, offset: u32) -> Option<&str> {
    let before = &text[Span::new(line_start(text, offset), offset)];
    before.trim_ascii().is_empty().then_some(before)
}

/// The end of the line, if no more than a comment follows `offset` on it.
fn end_of_comment(text: &str, offset: u32) -> Option<u32> {
    let end = line_end(text, offset);
    let rest = text[Span::new(offset, end)].trim_ascii();
    (rest.is_empty() || rest.starts_with(';')).then_some(end)
}

/// A statement with the comment that follows it on its line.
pub(crate) fn with_comment(text: &str, statement: Span) -> Span {
    Span::new(statement.start, end_of_comment(text, statement.end).unwrap_or(statement.end))
}

/// Takes out a statement with its comment, and its line if nothing else is on it.
pub(crate) fn remove(text: &str, statement: Span) -> Edit {
    let mut span = with_comment(text, statement);
    if indentation(text, span.start).is_some() && end_of_comment(text, statement.end).is_some() {
        let above = &text[..line_start(text, span.start) as usize];
        let above = above.strip_suffix('\n').unwrap_or(above);
        span.start = above.strip_suffix('\r').unwrap_or(above).len() as u32;
    }
    Edit::new(span, "")
}

/// Puts `new` on a line of its own, indented like the statement that follows it.
pub(crate) fn insert_before(text: &str, statement: Span, new: &str) -> Edit {
    let indentation = indentation(text, statement.start).unwrap_or("  ");
    Edit::new(Span::empty(statement.start), format!("{new}{}{indentation}", line_ending(text)))
}

/// Puts each of `new` on a line of its own, after a statement or label and its comment.
pub(crate) fn insert_after(text: &str, statement: Span, new: &[String]) -> Edit {
    let own = indentation(text, statement.start).filter(|_| !text[statement].ends_with(':'));
    let break_line = [line_ending(text), own.unwrap_or("  ")].concat();
    let mut lines: String = new.iter().flat_map(|line| [&break_line, line]).cloned().collect();
    let at = end_of_comment(text, statement.end).unwrap_or_else(|| {
        lines += line_ending(text);
        statement.end
    });
    Edit::new(Span::empty(at), lines)
}

/// Whether it can move or go without changing the numbers of other values.
pub(crate) fn is_named(function: &Function, inst: Inst) -> bool {
    function[inst].result.is_none_or(|result| function.text_name(result).is_some())
}

/// The lines of an instruction that shares them with nothing but a comment.
pub(crate) fn own_lines(cx: &FunctionContext<'_>, inst: Inst) -> Option<Span> {
    let (span, body) = (cx.function[inst].span, cx.function.body_span);
    let before = cx.text(Span::new(body.start, span.start)).trim_end_matches([' ', '\t']);
    let rest = cx.text(Span::new(span.end, body.end)).split_inclusive('\n').next()?;
    let is_alone =
        before.ends_with('\n') && matches!(rest.trim_start().chars().next(), None | Some(';'));
    is_alone.then(|| Span::new(body.start + before.len() as u32, span.end + rest.len() as u32))
}
