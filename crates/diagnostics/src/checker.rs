//! Runs the rules over a document: once, or again after each edit.

use std::panic::{self, AssertUnwindSafe};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};

use db::{Document, Item, Memo, Scope};
use ir::{Releases, Span};

use crate::allowances::{self, Allowance};
use crate::cap::{self, MOST_DIAGNOSTICS};
use crate::registry::{FUNCTION_CHECKS, ITEM_CHECKS, check_bare_node};
use crate::verifier::{grammar, release, undefined_names};
use crate::{
    Diagnostic, FunctionContext, ItemContext, Sink, fixes, foreign, lit_test, long_strings,
};

rule! {
    /// One of phiscope's rules failed, so this item is not fully checked. That is a bug in phiscope,
    /// not in the file. Standard error, or the server's log, has the details for a report.
    ///
    /// ```console
    /// $ RUST_BACKTRACE=1 phiscope check a.ll 2> report.txt
    /// ```
    pub(crate) const INTERNAL_ERROR = warning("internal-error");
}

/// Every diagnostic of `document`, in the order of the text. Errors past [`MOST_DIAGNOSTICS`] are
/// counted in a notice at the end.
pub fn check(document: &Document) -> Vec<Diagnostic> {
    let of_inputs = lit_test::check_inputs(document, check_module);
    in_test(document, of_inputs.unwrap_or_else(|| check_module(document)))
}

/// Adds what follows from the document being a lit test, if it is one.
fn in_test(document: &Document, all: Vec<Diagnostic>) -> Vec<Diagnostic> {
    let mut all = lit_test::with_dead_checks(document, all);
    fixes::respect_tests(document, &mut all);
    all
}

fn check_module(document: &Document) -> Vec<Diagnostic> {
    let errors = AtomicUsize::new(0);
    let mut results = document.map_items(|item| {
        let mut found = check_item(item)?;
        if errors.fetch_add(found.errors().count(), Ordering::Relaxed) >= MOST_DIAGNOSTICS {
            found.keep_errors(0);
        }
        Some(found)
    });
    // Which items came too late depends on the threads, so the first in the text are done again.
    let mut errors = 0;
    for (item, found) in &mut results {
        if errors < MOST_DIAGNOSTICS && found.uncollected_errors > 0 && found.errors().count() == 0
        {
            *found = document.view(*item, check_item).unwrap_or_default();
        }
        errors += found.errors().count();
    }
    collect(document, results.iter().map(|(item, found)| (*item, found)))
}

/// The first error in one item, in that item's offsets.
pub fn first_error(document: &Document, item: Item) -> Option<Diagnostic<Span>> {
    errors_in(document, item).min_by_key(|error| error.span.start)
}

pub(crate) fn errors_in(
    document: &Document,
    item: Item,
) -> impl Iterator<Item = Diagnostic<Span>> + use<> {
    let found = document.view(item, check_item).unwrap_or_default();
    found.diagnostics.into_iter().filter(Diagnostic::is_error)
}

/// Gives what [`check`] gives, but repeats only the work that an edit calls for.
#[derive(Default)]
pub struct Checker {
    document: Option<Document>,
    memo: Memo<Box<Found>>,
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
        in_test(document, all)
    }
}

/// What one item holds, in its own offsets. Most functions have one, so lists hold it boxed.
#[derive(Default)]
struct Found {
    diagnostics: Vec<Diagnostic<Span>>,
    allowances: Vec<Allowance>,
    features: Vec<(ir::Feature, Span)>,
    /// Those that have all of `features`.
    readers: Option<Releases>,
    uncollected_errors: usize,
}

impl Found {
    fn errors(&self) -> impl Iterator<Item = &Diagnostic<Span>> {
        self.diagnostics.iter().filter(|it| it.is_error())
    }

    /// Keeps the first `most` errors in the text, and only counts the others.
    fn keep_errors(&mut self, most: usize) {
        let excess = self.errors().count().saturating_sub(most);
        if excess > 0 {
            self.diagnostics.sort_by_key(|it| (it.is_error(), it.span.start));
            self.diagnostics.truncate(self.diagnostics.len() - excess);
            self.diagnostics.shrink_to_fit();
            self.uncollected_errors += excess;
        }
    }
}

#[inline]
fn check_item(item: &ItemContext<'_>) -> Option<Box<Found>> {
    let mut sink = Sink::default();
    // Nearly every item is one, and few of the checks can fault it.
    if item.parsed.is_bare_node {
        isolate(item, &mut sink, |sink| check_bare_node(item, sink));
        if sink.0.is_empty() {
            debug_assert!(check_in_full(item, sink).is_none(), "`check_bare_node` lacks a rule");
            return None;
        }
        sink.0.clear();
    }
    check_in_full(item, sink)
}

#[inline(never)]
fn check_in_full(item: &ItemContext<'_>, mut sink: Sink) -> Option<Box<Found>> {
    for check in ITEM_CHECKS {
        isolate(item, &mut sink, |sink| check(item, sink));
    }
    if let Some(function) = item.parsed.function() {
        let cx = FunctionContext::new(item, function);
        for check in FUNCTION_CHECKS {
            isolate(item, &mut sink, |sink| check(&cx, sink));
        }
    }
    release::decide_in_item(item.module.dialect(), &mut sink.0);
    let features = item.parsed.features.clone();
    let (diagnostics, allowances) = (sink.0, allowances::in_text(item.text));
    if diagnostics.is_empty() && allowances.is_empty() && features.is_empty() {
        return None;
    }
    let readers = features.iter().map(|it| it.0.releases()).reduce(Releases::intersection);
    let mut found = Found { diagnostics, allowances, features, readers, uncollected_errors: 0 };
    found.keep_errors(MOST_DIAGNOSTICS);
    Some(Box::new(found))
}

/// In a release build, a panic costs only what that rule would have said of that item. Tests,
/// conformance runs and fuzzers have debug assertions on, and there it is passed on.
#[inline]
fn isolate(item: &ItemContext<'_>, sink: &mut Sink, rule: impl FnOnce(&mut Sink)) {
    if cfg!(debug_assertions) { rule(sink) } else { survive(item, sink, rule) }
}

#[inline]
fn survive(item: &ItemContext<'_>, sink: &mut Sink, rule: impl FnOnce(&mut Sink)) {
    if panic::catch_unwind(AssertUnwindSafe(|| rule(sink))).is_err() {
        let message = "a rule of phiscope failed here, so this item is not fully checked";
        sink.report(INTERNAL_ERROR, Span::empty(item.parsed.span.start), message);
    }
}

fn collect<'a>(
    document: &Document,
    results: impl Iterator<Item = (Item, &'a Box<Found>)>,
) -> Vec<Diagnostic> {
    let describe = |conflict| grammar::describe_conflict(document, conflict);
    let mut all: Vec<_> = document.conflicts().take(MOST_DIAGNOSTICS).map(describe).collect();
    let mut uncollected = document.conflicts().len() - all.len();
    let (mut allowances, mut errors) = (Vec::new(), 0);
    let mut evidence = release::Evidence::default();
    for (item, found) in results {
        let start = item.span.start;
        if found.readers.is_some_and(|readers| !readers.includes(evidence.readers())) {
            for &(feature, span) in &found.features {
                evidence.add(feature, span.in_file(start));
            }
        }
        let is_full = errors >= MOST_DIAGNOSTICS;
        let kept = found.diagnostics.iter().filter(|it| !(is_full && it.is_error()));
        all.extend(kept.map(|it| it.clone().map_spans(|span| span.in_file(start))));
        allowances.extend(found.allowances.iter().map(|allowance| allowance.shifted(start)));
        *(if is_full { &mut uncollected } else { &mut errors }) += found.errors().count();
        uncollected += found.uncollected_errors;
    }
    evidence.decide(document, &mut all);
    all.sort_by_key(|diagnostic| diagnostic.span.start);
    if let Some(joined) = long_strings::on_one_line(document, &all) {
        return check_module(&joined);
    }
    if let Some(cause) = foreign::recognize(document, &all) {
        return vec![cause];
    }
    crate::lossy_names::withhold(document, &mut all);
    allowances::apply(document, &allowances, &mut all);
    undefined_names::merge_attribute_groups(&mut all);
    undefined_names::complete(document, &mut all);
    all.extend((uncollected > 0).then(|| cap::notice(uncollected, uncollected)));
    all
}

#[cfg(test)]
mod tests {
    use super::*;

    fn run_a_failing_rule(
        run: fn(&ItemContext<'_>, &mut Sink, fn(&mut Sink)),
    ) -> Vec<&'static str> {
        let (document, mut sink) = (Document::new("@g = global i8 0".into()), Sink::default());
        document.view(document.item_at(0), |item| run(item, &mut sink, |_| panic!("a bug")));
        sink.0.iter().map(|it| it.code).collect()
    }

    #[test]
    #[cfg(debug_assertions)]
    #[should_panic = "a bug"]
    fn a_panic_in_a_rule_reaches_the_tests() {
        run_a_failing_rule(isolate);
    }

    #[test]
    fn a_release_build_survives_it_and_says_so() {
        assert_eq!(run_a_failing_rule(survive), [INTERNAL_ERROR.code]);
    }
}
