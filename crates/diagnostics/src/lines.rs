//! Instructions as lines of text, for the fixes that move them.

use ir::{Function, Inst, LocalName, Span};

use crate::FunctionContext;

/// Whether it can move or go without changing the numbers of other values.
pub(crate) fn is_named(function: &Function, inst: Inst) -> bool {
    function[inst]
        .result
        .is_none_or(|result| matches!(function.name(result), Some(LocalName::Text(_))))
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

pub(crate) fn line_end(cx: &FunctionContext<'_>) -> &'static str {
    let first_line = cx.text(cx.function.body_span).split_inclusive('\n').next();
    if first_line.is_some_and(|line| line.ends_with("\r\n")) { "\r\n" } else { "\n" }
}
