//! Runs the rules over a document: once, or again after each edit.

use std::panic::{self, AssertUnwindSafe};
use std::sync::atomic::AtomicBool;

use db::{Document, Item, Memo, Scope};
use ir::{FileSpan, Span};

use crate::allowances::{self, Allowance};
use crate::registry::{FUNCTION_CHECKS, ITEM_CHECKS};
use crate::verifier::{grammar, undefined_names};
use crate::{Diagnostic, FunctionContext, ItemContext, Severity, Sink, foreign, lit_test};

/// Every diagnostic of `document`, in the order of the text.
pub fn check(document: &Document) -> Vec<Diagnostic> {
    let of_inputs = lit_test::check_inputs(document, check_module);
    lit_test::with_dead_checks(document, of_inputs.unwrap_or_else(|| check_module(document)))
}

fn check_module(document: &Document) -> Vec<Diagnostic> {
    let results = document.map_items(check_item);
    collect(document, results.iter().map(|(item, found)| (*item, found)))
}

/// The first error in one item, in that item's offsets.
pub fn first_error(document: &Document, item: Item) -> Option<Diagnostic<Span>> {
    let found = document.view(item, check_item)?.diagnostics;
    found.into_iter().filter(Diagnostic::is_error).min_by_key(|error| error.span.start)
}

/// Keeps the gravest of `all` if there are more than `most`, and ends with a notice of the rest.
pub fn cap(all: &mut Vec<Diagnostic>, most: usize) {
    if all.len() > most {
        all.sort_by_key(|diagnostic| diagnostic.severity);
        let left_out = all.split_off(most - 1).len();
        all.sort_by_key(|diagnostic| diagnostic.span.start);
        let message = format!("{left_out} more diagnostics are not shown; errors come first");
        let mut notice = Diagnostic::new(grammar::LIMIT, FileSpan::default(), message);
        notice.severity(Severity::Info);
        all.push(notice);
    }
}

/// Gives what [`check`] gives, but repeats only the work that an edit calls for.
#[derive(Default)]
pub struct Checker {
    document: Option<Document>,
    memo: Memo<Found>,
    /// The diagnostics of a test with `split-file` or `sed`. Such files are short, and checked afresh.
    of_parts: Option<Vec<Diagnostic>>,
}

impl Checker {
    /// Checks what is due in `scope`, and says whether all of `document` is now checked. What was
    /// finished before `cancel` was set is kept for the next call.
    pub fn update(&mut self, document: &Document, scope: Scope, cancel: &AtomicBool) -> bool {
        self.document = Some(document.clone());
        self.of_parts = lit_test::check_inputs(document, check_module);
        self.of_parts.is_some() || self.memo.update(document, scope, cancel, check_item)
    }

    /// For the document that was last given, in the order of its text. Until an update says that
    /// all is checked, the dependants of an edited item have their earlier diagnostics.
    pub fn diagnostics(&self) -> Vec<Diagnostic> {
        let Some(document) = &self.document else { return Vec::new() };
        let all = self.of_parts.clone().unwrap_or_else(|| collect(document, self.memo.results()));
        lit_test::with_dead_checks(document, all)
    }
}

/// What one item holds, in its own offsets.
struct Found {
    diagnostics: Vec<Diagnostic<Span>>,
    allowances: Vec<Allowance>,
}

fn check_item(item: &ItemContext<'_>) -> Option<Found> {
    let mut sink = Sink::default();
    for check in ITEM_CHECKS {
        isolate(item, || check(item, &mut sink));
    }
    if let Some(function) = item.parsed.function() {
        let cx = FunctionContext::new(item, function);
        for check in FUNCTION_CHECKS {
            isolate(item, || check(&cx, &mut sink));
        }
    }
    let (diagnostics, allowances) = (sink.0, allowances::in_item(item));
    (!diagnostics.is_empty() || !allowances.is_empty()).then_some(Found { diagnostics, allowances })
}

/// In a release build, a panic costs only what that rule would have said of that item. Tests and
/// fuzzers run with debug assertions, and must see it.
#[inline]
fn isolate(item: &ItemContext<'_>, rule: impl FnOnce()) {
    if let Err(payload) = panic::catch_unwind(AssertUnwindSafe(rule)) {
        let head = item.text[item.parsed.span].lines().next().unwrap_or_default();
        tracing::error!("a rule panicked, and is skipped for: {head:.200}");
        if cfg!(debug_assertions) {
            panic::resume_unwind(payload);
        }
    }
}

fn collect<'a>(
    document: &Document,
    results: impl Iterator<Item = (Item, &'a Found)>,
) -> Vec<Diagnostic> {
    let describe = |conflict| grammar::describe_conflict(document, conflict);
    let mut all: Vec<_> = document.conflicts().map(describe).collect();
    let mut allowances = Vec::new();
    for (item, found) in results {
        let start = item.span.start;
        all.extend(
            found.diagnostics.iter().map(|it| it.clone().map_spans(|span| span.in_file(start))),
        );
        allowances.extend(found.allowances.iter().map(|allowance| allowance.shifted(start)));
    }
    if let Some(cause) = foreign::recognize(document, &all) {
        return vec![cause];
    }
    allowances::apply(document, &allowances, &mut all);
    all.sort_by_key(|diagnostic| diagnostic.span.start);
    undefined_names::merge_attribute_groups(&mut all);
    undefined_names::suggest_symbols(document.module(), &mut all);
    all
}
