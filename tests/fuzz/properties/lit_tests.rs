//! RUN lines and CHECK lines.

use std::ops::Range;

use db::Document;
use lit::{Check, Command, Inputs, Limit, Test};

use crate::as_saved_on_windows;

/// Every range lies in the text, commands are whole, limits hold, and line ends change nothing.
pub fn run_lines(text: &str) {
    let test = Test::read(text);
    let lines: Vec<_> = test.runs.iter().flat_map(|run| &run.lines).collect();
    assert!(lines.iter().all(|&line| !text[line.clone()].contains(['\r', '\n'])));
    assert!(lines.is_sorted_by(|a, b| a.end < b.start));
    assert!(test.runs.is_empty() || lit::is_test(text));
    assert!(test.commands().count() <= Limit::Commands.most());
    assert!(test.runs.iter().flat_map(|run| &run.pipelines).all(|it| !it.is_empty()));
    for command in test.commands() {
        let targets = command.redirects.iter().map(|it| &it.target);
        assert!(command.words.iter().chain(targets).all(|it| !text[it.range.clone()].is_empty()));
        assert!(command.program().text.contains(command.tool()));
    }
    for prefix in test.file_checks().iter().flat_map(|run| &run.prefixes) {
        assert!(text.get(prefix.range.clone()).is_some() && !prefix.text.is_empty());
    }
    for run in preview::run_lines(&Document::new(text.into())) {
        assert!(lines.contains(&&run.span.range()));
    }

    let parts = lit::parts(text);
    assert!(parts.iter().all(|it| text[it.separator.clone()].contains(it.name)));
    assert!(parts.is_sorted_by(|a, b| a.body.end == b.separator.start));
    assert!(parts.last().is_none_or(|it| it.body.end == text.len()));
    match lit::inputs(text) {
        Inputs::File => assert!(parts.is_empty()),
        Inputs::Unknown(sed) => assert!(text.get(sed).is_some()),
        Inputs::Derived(inputs) => inputs.iter().for_each(|input| {
            for (at, character) in input.text().char_indices() {
                let origin = &text[input.origin(at..at + character.len_utf8())];
                assert!(!input.is_verbatim() || origin == character.to_string());
            }
        }),
    }

    let meaning = |text: &str| {
        let test = Test::read(text);
        let words = |it: &Command| it.words.iter().map(|word| word.text.clone()).collect();
        let part = |it: &lit::Part<'_>| {
            (it.name.to_owned(), it.is_ir, test.expects_rejection(Some(it.name)))
        };
        let commands: Vec<Vec<_>> = test.commands().map(words).collect();
        let parts: Vec<_> = lit::parts(text).iter().map(part).collect();
        (commands, parts, test.expects_rejection(None), test.has_unknown_commands())
    };
    if let Some(other) = as_saved_on_windows(text) {
        assert_eq!(meaning(&other), meaning(text));
    }
}

/// Pieces cover each pattern, names are where they are said to be, a use is bound to a definition
/// of its name, and line ends change nothing.
pub fn check_lines(text: &str) {
    let text = &match lit::is_test(text) {
        true => text.to_owned(),
        false => format!("; RUN: opt %s | FileCheck %s\n{text}"),
    };
    let test = Test::read(text);
    let checks = test.checks(text);
    assert!(checks.is_sorted_by(|a, b| a.range.end < b.range.start));
    let comments = parser::tokens(text).map(|it| it.span.range());
    let guessed = comments.filter_map(|range| Check::in_comment(text, range));
    checks.iter().cloned().chain(guessed).for_each(|check| assert_consistent(text, &check));
    for binding in test.file_checks().iter().flat_map(|run| run.bindings(&checks)) {
        assert!(binding.definition.is_none_or(|it| text[it] == *binding.variable.name));
    }
    let is_read = |range: &Range<usize>| checks.iter().any(|it| it.range.start == range.start);
    for unread in test.unread_lines(text, &checks) {
        assert!(!text[unread.range.clone()].is_empty() && !is_read(&unread.range));
    }

    let meaning = |text: &str| {
        let test = Test::read(text);
        let checks = test.checks(text);
        let unread: Vec<_> =
            test.unread_lines(text, &checks).into_iter().map(|it| it.kind).collect();
        let checks: Vec<_> = checks.iter().map(|it| (it.prefix, it.kind, it.pattern)).collect();
        format!("{checks:?} {unread:?}")
    };
    if let Some(other) = as_saved_on_windows(text) {
        assert_eq!(meaning(&other), meaning(text));
    }
}

fn assert_consistent(text: &str, check: &Check<'_>) {
    assert!(text[check.range.clone()].starts_with(check.prefix));
    assert_eq!(check.suffix.start, check.range.start + check.prefix.len());
    assert_eq!(&text[check.pattern_range()], check.pattern);
    let pieces: String = check.pieces().into_iter().map(|it| &text[it.range]).collect();
    assert_eq!(pieces, check.pattern);
    let variables = check.variables().into_iter().map(|it| (it.name, it.range));
    assert!(variables.chain(check.function()).all(|(name, range)| text[range] == *name));
}
