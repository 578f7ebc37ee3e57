//! Runs the rules over a document: once, or again after each edit.

use std::panic::{self, AssertUnwindSafe};
use std::sync::atomic::AtomicBool;

use db::{Document, Item, Memo, Scope};

use crate::registry::{FUNCTION_CHECKS, ITEM_CHECKS};
use crate::{Diagnostic, FunctionContext, ItemContext, Sink, grammar, undefined_names};

/// Every diagnostic of `document`, in the order of the text.
pub fn check(document: &Document) -> Vec<Diagnostic> {
    let results = document.map_items(check_item);
    collect(document, results.iter().map(|(item, found)| (*item, found)))
}

/// Gives what [`check`] gives, but repeats only the work that an edit calls for.
#[derive(Default)]
pub struct Checker {
    document: Option<Document>,
    memo: Memo<Vec<Diagnostic>>,
}

impl Checker {
    /// Checks what is due in `scope`, and says whether all of `document` is now checked. What was
    /// finished before `cancel` was set is kept for the next call.
    pub fn update(&mut self, document: &Document, scope: Scope, cancel: &AtomicBool) -> bool {
        self.document = Some(document.clone());
        self.memo.update(document, scope, cancel, check_item)
    }

    /// For the document that was last given, in the order of its text. Until an update says that
    /// all is checked, the dependants of an edited item have their earlier diagnostics.
    pub fn diagnostics(&self) -> Vec<Diagnostic> {
        let collect = |document| collect(document, self.memo.results());
        self.document.as_ref().map(collect).unwrap_or_default()
    }
}

fn check_item(item: &ItemContext<'_>) -> Option<Vec<Diagnostic>> {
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
    (!sink.0.is_empty()).then_some(sink.0)
}

/// A panic costs only what that rule would have said of that item.
#[inline]
fn isolate(item: &ItemContext<'_>, rule: impl FnOnce()) {
    if let Err(payload) = panic::catch_unwind(AssertUnwindSafe(rule)) {
        let head = item.text[item.parsed.span].lines().next().unwrap_or_default();
        tracing::error!("a rule panicked, and is skipped for: {head:.200}");
        if cfg!(test) {
            panic::resume_unwind(payload);
        }
    }
}

fn collect<'a>(
    document: &Document,
    results: impl Iterator<Item = (Item, &'a Vec<Diagnostic>)>,
) -> Vec<Diagnostic> {
    let describe = |conflict| grammar::describe_conflict(document, conflict);
    let mut all: Vec<_> = document.conflicts().map(describe).collect();
    for (item, found) in results {
        all.extend(found.iter().map(|diagnostic| diagnostic.clone().shifted(item.span.start)));
    }
    all.sort_by_key(|diagnostic| diagnostic.span.start);
    undefined_names::suggest_symbols(document.module(), &mut all);
    all
}
