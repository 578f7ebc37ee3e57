//! Tests of rules: IR in, text out.

use std::fmt::Write;

use db::Document;
use expect_test::Expect;
use ir::FileSpan;

use crate::{Diagnostic, Edit};

/// Asserts that all rules together report exactly what the comments mark on the line above them:
///
/// ```text
///   ret i8 %gone
///   ;      ^^^^^ error: `%gone` is not defined
/// ```
///
/// One `^` marks just the start, and a `;` that touches a `^` counts as one. `error[code]:` also
/// checks the code. Related places are checked if any is marked, with `related:`.
#[track_caller]
pub(crate) fn check(text: &str) {
    let document = Document::new(text.to_owned());
    let mut marks = marks(text);
    let with_related = marks.iter().any(|mark| mark.label.starts_with("related:"));
    let mut faults = String::new();
    let mut claim = |span: FileSpan, labels: &[String]| {
        let line = document.line_span(document.line_of(span.start));
        let shown = text[line.range()].trim_end();
        let end = span.end.min(line.start + shown.len() as u32).max(span.start);
        let width = document.slice(FileSpan::new(span.start, end)).chars().count();
        let column = document.slice(FileSpan::new(line.start, span.start)).chars().count();
        let matches = |mark: &Mark<'_>| {
            (mark.line_start, mark.column) == (line.start, column)
                && (mark.width == 1 || mark.width == width)
                && labels.iter().any(|label| label == mark.label)
        };
        if let Some(index) = marks.iter().position(matches) {
            marks.remove(index);
        } else {
            let (indent, carets) = (" ".repeat(column), "^".repeat(width.max(1)));
            _ = writeln!(faults, "not marked:\n{shown}\n{indent}{carets} {}", labels[0]);
        }
    };
    for Diagnostic { code, severity, span, message, related, .. } in crate::check(&document) {
        claim(span, &[format!("{severity}[{code}]: {message}"), format!("{severity}: {message}")]);
        for related in related.iter().filter(|_| with_related) {
            claim(related.span, &[format!("related: {}", related.message)]);
        }
    }
    for mark in marks {
        _ = writeln!(faults, "not reported: {}", mark.label);
    }
    assert!(faults.is_empty(), "\n{faults}");
}

/// Shows each fix that is offered, by its title and the lines that it changes, and asserts that
/// it removes its diagnostic and brings no new error.
#[track_caller]
pub(crate) fn check_fix(text: &str, expected: Expect) {
    let check = |text: &str| crate::check(&Document::new(text.to_owned()));
    let (document, before) = (Document::new(text.to_owned()), check(text));
    let mut shown = String::new();
    for diagnostic in &before {
        for fix in &diagnostic.fixes {
            let Some(edits) = fix.edits(&document) else {
                _ = writeln!(shown, "{} (withheld)", fix.title);
                continue;
            };
            let fixed = Edit::apply(text, &edits);
            let after = check(&fixed);
            let errors = |all: &[Diagnostic]| all.iter().filter(|it| it.is_error()).count();
            let alike = |all: &[Diagnostic]| {
                let kind = |it: &Diagnostic| (it.code, it.severity);
                all.iter().filter(|it| kind(it) == kind(diagnostic)).count()
            };
            assert!(
                alike(&after) < alike(&before)
                    && errors(&after) + usize::from(diagnostic.is_error()) <= errors(&before),
                "`{}` leaves\n{fixed}\n{after:#?}",
                fix.title,
            );
            _ = writeln!(shown, "{}{}", fix.title, if fix.is_exact { "" } else { " (a guess)" });
            shown += &changed_lines(text, &fixed);
        }
    }
    expected.assert_eq(&shown);
}

struct Mark<'a> {
    /// Of the line that is marked.
    line_start: u32,
    column: usize,
    width: usize,
    label: &'a str,
}

fn marks(text: &str) -> Vec<Mark<'_>> {
    let (mut marks, mut offset, mut line_start) = (Vec::new(), 0, 0);
    for line in text.split_inclusive('\n') {
        let comment = line.trim_start().strip_prefix(';').unwrap_or_default();
        match comment.trim_start().split_once(' ').filter(|(carets, _)| carets.starts_with('^')) {
            Some((carets, label)) => {
                let touches = usize::from(comment.starts_with('^'));
                let column = line.len() - comment.trim_start().len() - touches;
                let width = if carets == "^" { 1 } else { carets.len() + touches };
                marks.push(Mark { line_start, column, width, label: label.trim() });
            }
            None => line_start = offset,
        }
        offset += line.len() as u32;
    }
    marks
}

/// The lines of `new` from the first that differs to the last; if there is none, those that went.
fn changed_lines(old: &str, new: &str) -> String {
    let (mut old, mut new): (Vec<_>, Vec<_>) = (old.lines().collect(), new.lines().collect());
    for _ in ["end", "start"] {
        while !old.is_empty() && old.last() == new.last() {
            old.pop();
            new.pop();
        }
        old.reverse();
        new.reverse();
    }
    let (sign, lines) = if new.is_empty() { ('-', old) } else { ('|', new) };
    lines.iter().map(|line| format!("{sign}{line}\n")).collect()
}
