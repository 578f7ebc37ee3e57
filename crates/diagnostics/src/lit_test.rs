//! What changes when the file is a lit test: LLVM may read its parts or what `sed` makes of it,
//! its errors may be expected, and its CHECK lines are checked too.

use db::Document;
use ir::FileSpan;
use lit::{Input, Inputs, Test};
use rustc_hash::FxHashSet;

use crate::lints::dead_check;
use crate::verifier::grammar;
use crate::{Diagnostic, Severity, allowances, findings};

/// The diagnostics of the modules that the test makes, or `None` if `document` is one module.
pub(crate) fn check_inputs(
    document: &Document,
    check_module: impl Fn(&Document) -> Vec<Diagnostic>,
) -> Option<Vec<Diagnostic>> {
    check_test_inputs(document, |module| Ok::<_, ()>(check_module(module))).ok()?
}

/// Runs `check_module` on each module that a test makes with `split-file` or `sed`, and places the
/// results in `document`. Gives `None` if `document` itself is what LLVM reads.
pub fn check_test_inputs<E>(
    document: &Document,
    check_module: impl Fn(&Document) -> Result<Vec<Diagnostic>, E>,
) -> Result<Option<Vec<Diagnostic>>, E> {
    if !lit::is_test(&document.head()) {
        return Ok(None);
    }
    let mut all = Vec::new();
    match lit::inputs(&document.text()) {
        Inputs::File => return Ok(None),
        Inputs::Derived(inputs) => {
            for input in &inputs {
                let found = check_module(&document.with_text(input.text().to_owned()))?;
                all.extend(found.into_iter().map(|diagnostic| place(diagnostic, input)));
            }
            // A fault that several results of `sed` share is one fault.
            if inputs.iter().any(|input| !input.is_verbatim()) {
                let mut seen = FxHashSet::default();
                all.retain(|it| seen.insert((it.span, it.code)));
                all.sort_by_key(|diagnostic| diagnostic.span.start);
            }
        }
        Inputs::Unknown(sed) => {
            all = check_module(document)?;
            if all.iter().any(Diagnostic::is_error) {
                let message = "the IR is not checked, because it is complete only after this \
                               `sed`, whose script has more than `s` commands, or too many";
                all = vec![Diagnostic::new(grammar::LIMIT, sed.into(), message)];
                all[0].severity(Severity::Info);
            }
        }
    }
    Ok(Some(all))
}

fn place(mut diagnostic: Diagnostic, input: &Input) -> Diagnostic {
    if !input.is_verbatim() {
        // A fix would write one result of `sed` into the text that makes them all.
        diagnostic.fixes.clear();
    }
    diagnostic.map_spans(|span| FileSpan::from(input.origin(span.range())))
}

/// `all` with the faults of the test's own CHECK lines, in the order of the text.
pub(crate) fn with_dead_checks(document: &Document, mut all: Vec<Diagnostic>) -> Vec<Diagnostic> {
    if !lit::is_test(&document.head()) {
        return all;
    }
    let text = document.text();
    let test = Test::read(&text);
    let mut dead = dead_check::check(document.module(), &test, &text);
    if let Some((line, limit)) = test.past_limit {
        let (most, unit) = (limit.most(), limit.unit());
        let message = format!("RUN lines are not read from here on: the limit is {most} {unit}");
        let mut notice = Diagnostic::new(grammar::LIMIT, line.into(), message);
        notice.severity(Severity::Info);
        dead.push(notice);
    }
    if !dead.is_empty() {
        allowances::apply(document, &allowances::in_text(&text), &mut dead);
        all.extend(dead);
        all.sort_by_key(|diagnostic| diagnostic.span.start);
    }
    all
}

/// Turns the errors that a test exists for into hints, and takes their fixes away. An editor shows
/// them so; `phiscope check` still tells whether LLVM would reject the file.
pub fn mark_expected_errors(document: &Document, all: &mut [Diagnostic]) {
    if !all.iter().any(Diagnostic::is_error) || !lit::is_test(&document.head()) {
        return;
    }
    let text = document.text();
    let (test, parts) = (Test::read(&text), lit::parts(&text));
    let rejected = parts.iter().filter(|part| test.expects_rejection(Some(part.name)));
    let mut rejected: Vec<_> = rejected.map(|part| FileSpan::from(part.body.clone())).collect();
    if parts.is_empty() && test.expects_rejection(None) {
        rejected.push(FileSpan::new(0, document.len()));
    }
    let is_expected = |it: &&mut Diagnostic| {
        let is_about_the_ir = it.is_error() && it.code != findings::TEST_FAILED.code;
        is_about_the_ir && rejected.iter().any(|span| span.touches(it.span.start))
    };
    for error in all.iter_mut().filter(is_expected) {
        error.severity(Severity::Hint).message.push_str(" (the test expects to fail)");
        error.fixes.clear();
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixture::check;

    #[test]
    fn each_part_is_a_module() {
        check(
            r"
; RUN: split-file %s %t
;--- a.ll
@a = global i8 0
;--- b.ll
@a = global ptr @b
;               ^^ error: `@b` is not defined
;--- c.ll
@b = global i8 0",
        );
    }

    #[test]
    fn is_checked_after_sed() {
        check(
            r"
; RUN: sed 's/iXLen/i32/g' %s | llc
; RUN: sed 's/iXLen/i64/g' %s | llc
define iXLen @f(iXLen %a) {
  %b = add iXLen %a, %gone
  ;                  ^^^^^ error: `%gone` is not defined
  ret iXLen %b
}",
        );
    }

    #[test]
    fn a_variant_that_has_to_fail_is_not_checked() {
        check("; RUN: sed s/.T1:// %s | not llvm-as\n;T1: @a = global ptr @gone");
    }

    #[test]
    fn says_when_it_cannot_follow_sed() {
        let text = "; RUN: sed /BAD/d %s | opt\nBAD";
        let found = crate::check(&Document::new(text.into()));
        let found: Vec<_> = found.iter().map(|it| (it.severity, &text[it.span.range()])).collect();
        assert_eq!(found, [(Severity::Info, "sed")]);
    }

    #[test]
    fn says_where_it_stops_reading_run_lines() {
        let text = "; RUN: true\n".repeat(2_000) + "; RUN: FileCheck %s\n; CHECK-NEXT: a";
        let found = crate::check(&Document::new(text.clone()));
        let found: Vec<_> = found.iter().map(|it| (it.severity, &text[it.span.range()])).collect();
        assert_eq!(found, [(Severity::Info, "; RUN: FileCheck %s")]);
    }

    #[test]
    fn expected_errors_become_hints() {
        let severities = |runs: &str| {
            let parts = ";--- a.ll\n@a = global ptr @x\n;--- b.ll\n@b = global ptr @y";
            let document = Document::new(format!("{runs}\n{parts}"));
            let mut all = crate::check(&document);
            mark_expected_errors(&document, &mut all);
            all.iter().map(|it| it.severity).collect::<Vec<_>>()
        };
        assert_eq!(severities("; RUN: not opt %s"), [Severity::Hint; 2]);
        assert_eq!(severities("; RUN: opt %s\n; XFAIL: *"), [Severity::Hint; 2]);
        assert_eq!(severities("; RUN: opt %s | not grep a"), [Severity::Error; 2]);
        assert_eq!(
            severities("; RUN: split-file %s %t\n; RUN: not opt %t/a.ll\n; RUN: opt %t/b.ll"),
            [Severity::Hint, Severity::Error]
        );
    }
}
