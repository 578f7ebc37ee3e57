//! What changes when the file is a lit test: LLVM may read its parts or what `sed` makes of it,
//! its errors may be expected, and its CHECK lines are checked too.

use db::Document;
use ir::FileSpan;
use lit::{Command, Input, Inputs, Test};
use rustc_hash::FxHashSet;

use crate::lints::dead_check;
use crate::verifier::grammar;
use crate::verifier::undefined_names::UNDEFINED_NAME;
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

/// Turns the errors that a test exists for, or passes with, into hints, and takes their fixes away.
/// An editor shows them so; outside a project `phiscope check` still tells whether LLVM would
/// reject the file.
pub fn mark_expected_errors(document: &Document, all: &mut [Diagnostic]) {
    if !all.iter().any(Diagnostic::is_error) || !lit::is_test(&document.head()) {
        return;
    }
    let text = document.text();
    let (test, parts) = (Test::read(&text), lit::parts(&text));
    let excuse = |part, span| Some((span, Excuse::of(&test, part)?));
    let excused: Vec<_> = match &parts[..] {
        [] => excuse(None, FileSpan::new(0, document.len())).into_iter().collect(),
        _ => parts.iter().filter_map(|it| excuse(Some(it.name), it.body.clone().into())).collect(),
    };
    for error in all.iter_mut().filter(|it| it.is_error() && it.code != findings::TEST_FAILED.code)
    {
        let why = match excused.iter().find(|(span, _)| span.touches(error.span.start)) {
            Some((_, Excuse::Rejected)) => " (the test expects to fail)",
            Some((_, Excuse::Unread)) => " (no RUN line reads this IR)",
            Some((_, Excuse::Incomplete)) if error.code == UNDEFINED_NAME.code => {
                " (a RUN line may supply it)"
            }
            Some((_, Excuse::Incomplete)) | None => continue,
        };
        error.severity(Severity::Hint).message.push_str(why);
        error.fixes.clear();
    }
}

/// Why a test can pass although LLVM would reject its text.
enum Excuse {
    Rejected,
    /// The file is there for its CHECK lines, as beside the bitcode of an old release.
    Unread,
    /// It is joined with more text, or LLVM is told to make up what it lacks.
    Incomplete,
}

impl Excuse {
    /// For the file, or for its `split-file` part of this name.
    fn of(test: &Test, part: Option<&str>) -> Option<Self> {
        if test.expects_rejection(part) {
            return Some(Self::Rejected);
        }
        let names_it = |it: &&Command| match part {
            Some(part) => it.names_part(part),
            None => it.arguments().iter().chain(it.input()).any(|it| it.text.ends_with("%s")),
        };
        let (checks, users): (Vec<_>, Vec<_>) =
            test.commands().filter(names_it).partition(|it| it.tool() == "FileCheck");
        let appends = test.commands().flat_map(|it| &it.redirects).any(|it| it.operator == ">>");
        let completes = |it: &&Command| {
            it.tool() == "cat" && (appends || it.arguments().len() > 1)
                || it.arguments().iter().any(|it| it.text.ends_with("-allow-incomplete-ir"))
        };
        if users.is_empty() {
            let is_unread = part.is_none() && !checks.is_empty() && !test.has_unknown_commands();
            return is_unread.then_some(Self::Unread);
        }
        users.iter().all(completes).then_some(Self::Incomplete)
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

    #[test]
    fn errors_that_no_tool_meets_become_hints() {
        let hints = |run: &str| {
            let text = format!("; RUN: {run}\n@a = global ptr @gone\n@a = global i8 0");
            let document = Document::new(text);
            let mut all = crate::check(&document);
            mark_expected_errors(&document, &mut all);
            all.iter().filter(|it| it.severity == Severity::Hint).count()
        };
        assert_eq!(hints("llvm-dis < %s.bc | FileCheck %s"), 2);
        for run in ["cat %s %t | opt", "cat %s > %t; echo a >> %t", "opt -allow-incomplete-ir %s"] {
            assert_eq!(hints(run), 1, "{run}");
        }
        for run in ["true", "cat %s | opt", "cat %s %t | opt; llc %s", "tool -in=%s | FileCheck %s"]
        {
            assert_eq!(hints(run), 0, "{run}");
        }
    }
}
