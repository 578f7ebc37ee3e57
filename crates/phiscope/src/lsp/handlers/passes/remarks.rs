//! Puts a pass's remarks on the lines that they are about.

use std::collections::HashMap;

use ir::{FileSpan, Name};
use preview::analyses::{Annotation, NOT_VECTORIZED};
use preview::{Excerpt, Preview};
use toolchain::{Remark, RemarkKind};

use crate::lsp::annotations::Question;
use crate::lsp::{Server, Snapshot, protocol};

/// As inlay hints in the file, in place of any earlier remarks.
pub(in crate::lsp) fn annotate<'a>(
    server: &Server,
    input: &Snapshot,
    function: Option<Name>,
    remarks: impl IntoIterator<Item = &'a Remark>,
) {
    let annotation = |remark: &Remark| Annotation {
        offset: code_of(input, remark).end,
        label: label(remark),
        details: crate::report::remark(remark),
    };
    let list = remarks.into_iter().map(annotation).collect();
    server.annotate(input, Question::Remarks, function, list);
}

pub(in crate::lsp) fn describe(input: &Snapshot, remark: &Remark) -> protocol::Remark {
    protocol::Remark {
        kind: match remark.kind {
            RemarkKind::Passed => protocol::RemarkKind::Passed,
            RemarkKind::Missed => protocol::RemarkKind::Missed,
            RemarkKind::Analysis => protocol::RemarkKind::Analysis,
        },
        pass: remark.pass.clone(),
        message: remark.message.clone(),
        hint: label(remark),
        range: input.range(code_of(input, remark)),
        line_before: None,
    }
}

/// Each with its line on the left of the diff, which may show only some items, or opt's own print.
pub(super) fn of_preview(
    input: &Snapshot,
    preview: &Preview,
    excerpt: &Excerpt,
) -> Vec<protocol::Remark> {
    let document = &input.document;
    let is_whole = preview.whole_file.is_none() && excerpt.before.len() == document.len() as usize;
    let mut first_lines = HashMap::new();
    let mut line_before = |remark: &Remark| {
        let line = remark.line.saturating_sub(1);
        if is_whole {
            return Some(line);
        }
        let item = document.item_at(code_of(input, remark).start);
        let first_line = first_lines.entry(item).or_insert_with(|| {
            let start = excerpt.before.find(&*document.slice(item.span))?;
            Some(excerpt.before[..start].matches('\n').count() as u32)
        });
        Some((*first_line)? + line.checked_sub(document.line_of(item.span.start))?)
    };
    let placed = |it| protocol::Remark { line_before: line_before(it), ..describe(input, it) };
    preview.remarks().map(placed).collect()
}

/// There is little room after a line, so the reason comes first. The mark sets it off from the code.
fn label(Remark { kind, message, .. }: &Remark) -> String {
    match (kind, message.strip_prefix(NOT_VECTORIZED).and_then(|it| it.strip_prefix(": "))) {
        (_, Some(reason)) => format!("✗ {reason}"),
        (RemarkKind::Passed, None) => format!("✓ {message}"),
        (RemarkKind::Missed, None) => format!("✗ {message}"),
        (RemarkKind::Analysis, None) => format!("→ {message}"),
    }
}

/// The remark's line, without the space around it.
fn code_of(input: &Snapshot, remark: &Remark) -> FileSpan {
    let line = input.document.line_span(remark.line.saturating_sub(1));
    let text = input.document.slice(line);
    let start = line.end - text.trim_start().len() as u32;
    FileSpan::new(start, start + text.trim().len() as u32)
}
