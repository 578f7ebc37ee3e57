//! Diagnostics as the command line prints them.

pub(crate) mod github;
mod human;
mod notes;
pub(crate) mod sarif;
mod statistics;
pub(crate) mod verdicts;

use std::io::IsTerminal;

use db::Document;
use diagnostics::Diagnostic;
use ir::FileSpan;
use serde_json::{Value, json};

pub(crate) use human::human;
pub(crate) use notes::{not_merged, notes, notes_without_remarks, remark, remark_to_json};
pub(crate) use statistics::Statistics;

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub(crate) enum Format {
    /// With excerpts of the source
    Human,
    /// One object a line
    Json,
    /// One SARIF 2.1.0 log, for code-scanning services
    Sarif,
    /// Annotations for GitHub Actions
    Github,
}

pub(crate) fn wants_color(stream: &impl IsTerminal) -> bool {
    stream.is_terminal() && std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty())
}

pub(crate) fn json(file: &str, document: &Document, diagnostic: &Diagnostic) -> Value {
    let placed = |span: FileSpan, message: &str| {
        let ((line, column), (end_line, end_column)) =
            (position(document, span.start), position(document, span.end));
        json!({
            "file": file,
            "message": message,
            "line": line,
            "column": column,
            "end_line": end_line,
            "end_column": end_column,
        })
    };
    let mut object = placed(diagnostic.span, &diagnostic.message);
    object["code"] = diagnostic.code.into();
    object["severity"] = diagnostic.severity.to_string().into();
    object["related"] = diagnostic.related.iter().map(|it| placed(it.span, &it.message)).collect();
    let fixes = diagnostic.fixes.iter();
    object["fixes"] = fixes.map(|it| json!({ "title": it.title, "exact": it.is_exact })).collect();
    object
}

/// The line and the column, from 1. Columns count characters, and a byte-order mark is none.
fn position(document: &Document, offset: u32) -> (u32, usize) {
    let line = document.line_of(offset);
    let before = document.slice(FileSpan::new(document.line_span(line).start, offset));
    (line + 1, before.trim_start_matches('\u{feff}').chars().count() + 1)
}
