//! A lit test's CHECK lines as code, and its `split-file` parts as modules.

mod decorations;
mod ir_names;
mod parts;
#[cfg(test)]
mod tests;
mod variables;

use db::Document;
use edit::FileEdit;
use ir::FileSpan;
use lit::{Check, FileCheck, Test};

pub(crate) use self::decorations::{classify, folds};
pub use self::parts::module_at;
use crate::names::Target;
use crate::{Definition, Occurrence};

/// The lines of a test that FileCheck reads.
struct CheckLines<'a> {
    document: &'a Document,
    text: &'a str,
    test: Test,
    runs: Vec<FileCheck>,
    checks: Vec<Check<'a>>,
}

/// `None` unless `document` is a test.
fn with_lines<T>(
    document: &Document,
    work: impl FnOnce(&CheckLines<'_>) -> Option<T>,
) -> Option<T> {
    if !lit::is_test(&document.head()) {
        return None;
    }
    let text = document.text();
    let test = Test::read(&text);
    let (runs, checks) = (test.file_checks(), test.checks(&text));
    work(&CheckLines { document, text: &text, test, runs, checks })
}

impl<'a> CheckLines<'a> {
    fn check_at(&self, offset: u32) -> Option<&Check<'a>> {
        self.checks.iter().find(|check| FileSpan::from(check.range.clone()).touches(offset))
    }
}

/// From a variable to its definition, from a name in a CHECK line to the IR, and from a function's
/// own name to its label.
pub(crate) fn definition(document: &Document, offset: u32) -> Option<Definition> {
    let span = with_lines(document, |lines| {
        (lines.variable_definition(offset))
            .or_else(|| lines.ir_definition(offset))
            .or_else(|| lines.label_of_function(offset))
    });
    span.map(|span| Definition { span, declared: None })
}

/// Where the IR defines what a CHECK line names at `offset`. Any other offset stands for itself.
pub(crate) fn in_ir(document: &Document, offset: u32) -> u32 {
    with_lines(document, |lines| lines.ir_definition(offset)).map_or(offset, |span| span.start)
}

/// The definitions and uses of the variable at `offset`, if there is one.
pub(crate) fn variable_occurrences(document: &Document, offset: u32) -> Option<Vec<Occurrence>> {
    with_lines(document, |lines| lines.variable_occurrences(offset))
}

/// The name at `offset` in a CHECK line, if it can be renamed.
pub(crate) fn prepare_rename(document: &Document, offset: u32) -> Option<FileSpan> {
    with_lines(document, |lines| {
        let variable = lines.variable_at(offset).map(|it| it.range.into());
        variable.or_else(|| lines.ir_definition(offset).and(lines.ir_name_span(offset)))
    })
}

/// `None` if there is no variable at `offset`.
pub(crate) fn rename_variable(
    document: &Document,
    offset: u32,
    new: &str,
) -> Option<Result<Vec<FileEdit>, String>> {
    with_lines(document, |lines| lines.rename_variable(offset, new))
}

/// What the CHECK lines need once `edits` have renamed `target`, of the item at `offset`.
pub(crate) fn follow_rename(
    document: &Document,
    offset: u32,
    target: Target,
    edits: &[FileEdit],
) -> Vec<FileEdit> {
    with_lines(document, |lines| Some(lines.follow_rename(offset, target, edits)))
        .unwrap_or_default()
}
