//! Judges a pass by its result: diagnostics that it introduced, and behaviour that it changed.

use std::sync::atomic::Ordering;
use std::time::Instant;

use db::Document;
use diagnostics::{Diagnostic, Severity, findings};
use interpreter::{Comparison, Difference, Scope};
use ir::{Name, Symbol};
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use toolchain::{Error, Rejection};

use super::changes::global_name;
use super::{PassRequest, Preview, rejections};
use crate::text::counted;

/// Beyond this many functions, the notes give totals.
const MOST_LISTED: usize = 5;

/// Adds findings and notes to `preview`. `rejected` is what LLVM said of the result.
pub(super) fn judge(
    preview: &mut Preview,
    rejected: &[Rejection],
    scope: Scope,
    request: &PassRequest<'_>,
) -> Result<(), Error> {
    let Preview { before, after, changed_functions, .. } = &*preview;
    let (old, new) = (diagnostics::check(before), diagnostics::check(after));
    let mut findings = introduced(before, &old, after, &new);

    let definition = |&name| after.definition(Symbol::Global(name));
    let mut items: Vec<_> = changed_functions.iter().filter_map(definition).collect();
    if items.is_empty() {
        items.extend(after.items());
    }
    findings.extend(rejections::place(after, &items, false, rejected, &findings, &preview.engine));

    let has_error = |document: &Document, diagnostics: &[Diagnostic]| -> Vec<Name> {
        let errors = diagnostics.iter().filter(|it| it.is_error());
        errors
            .filter_map(|error| global_name(document, document.item_at(error.span.start)))
            .collect()
    };
    let invalid: FxHashSet<_> =
        [has_error(before, &old), has_error(after, &new), has_error(after, &findings)]
            .concat()
            .into_iter()
            .collect();
    let deadline = Instant::now().checked_add(request.limits.timeout);
    let compare = |&name: &Name| {
        let skip = |why: &str| Comparison::NotChecked { why: why.into() };
        if invalid.contains(&name) {
            skip("it is not valid IR")
        } else if before.definition(Symbol::Global(name)).is_none() {
            skip("it is new")
        } else if deadline.is_some_and(|deadline| Instant::now() > deadline) {
            skip("the time limit was reached")
        } else {
            interpreter::compare(before, after, name, scope, request.limits.cancel)
        }
    };
    let functions = affected(after, changed_functions, scope);
    let comparisons: Vec<_> = functions.par_iter().map(|name| (*name, compare(name))).collect();
    if request.limits.cancel.load(Ordering::Relaxed) {
        return Err(Error::Cancelled);
    }
    for (name, comparison) in &comparisons {
        if let Comparison::Differs(difference) = comparison {
            findings.push(behavior_changed(*name, difference));
        }
    }
    preview.findings.extend(findings);
    preview.notes.extend(behavior_notes(&comparisons));
    Ok(())
}

/// The errors and warnings of `new` that have no counterpart in `old`.
fn introduced(
    before: &Document,
    old: &[Diagnostic],
    after: &Document,
    new: &[Diagnostic],
) -> Vec<Diagnostic> {
    type Key<'a> = (&'static str, Option<Symbol>, &'a str);
    // A pass renames values, which changes a message, and moves code into new functions.
    fn key<'a>(document: &Document, diagnostic: &'a Diagnostic, looseness: u8) -> Key<'a> {
        let symbol = document.declaration(document.item_at(diagnostic.span.start)).symbol();
        let message = if looseness == 0 { &*diagnostic.message } else { "" };
        (diagnostic.code, symbol.filter(|_| looseness < 2), message)
    }
    // What `spill-order` warns of is the file's FileCheck lines, which no pass touches.
    let counts = |it: &&Diagnostic| {
        matches!(it.severity, Severity::Error | Severity::Warning) && it.code != "spill-order"
    };
    let (mut old, mut new): (Vec<_>, Vec<_>) =
        (old.iter().filter(counts).collect(), new.iter().filter(counts).collect());
    for looseness in 0..3 {
        let mut unmatched: FxHashMap<_, Vec<_>> = FxHashMap::default();
        for diagnostic in old {
            unmatched.entry(key(before, diagnostic, looseness)).or_default().push(diagnostic);
        }
        new.retain(|it| unmatched.get_mut(&key(after, it, looseness)).and_then(Vec::pop).is_none());
        old = unmatched.into_values().flatten().collect();
    }
    new.into_iter().cloned().collect()
}

/// A module pass may specialise an internal function for its callers, so they are run as well.
fn affected(after: &Document, changed: &[Name], scope: Scope) -> Vec<Name> {
    let is_local =
        |name: &Name| after.module().global(*name).is_some_and(|it| it.linkage.is_local());
    let local: FxHashSet<_> = changed.iter().copied().filter(is_local).collect();
    if matches!(scope, Scope::Function) || local.is_empty() {
        return changed.to_vec();
    }
    let changed: FxHashSet<_> = changed.iter().collect();
    let is_affected = |item| {
        let name = global_name(after, item)?;
        let calls_local = || {
            Some(after.parse(item).function()?.mentioned_globals().any(|it| local.contains(&it)))
        };
        (changed.contains(&name) || !is_local(&name) && calls_local()?).then_some(name)
    };
    after.functions().filter_map(is_affected).collect()
}

fn behavior_changed(function: Name, difference: &Difference) -> Diagnostic {
    let Difference { input, before, after, span } = difference;
    let message = format!(
        "@{function} behaves differently on {input}\nbefore, it {}\n  path: {}\nafter, it {}\n  path: {}",
        before.result, before.path, after.result, after.path,
    );
    Diagnostic::new(findings::BEHAVIOR_CHANGED, *span, message)
}

fn behavior_notes(comparisons: &[(Name, Comparison)]) -> Vec<String> {
    let note = |(name, comparison): &(Name, Comparison)| match comparison {
        Comparison::Differs(_) => format!("Behaviour of @{name}: differs."),
        Comparison::NoDifference { inputs } => {
            format!(
                "Behaviour of @{name}: no difference on {}.",
                counted((*inputs).into(), "input")
            )
        }
        Comparison::NotChecked { why } => format!("Behaviour of @{name}: not checked, as {why}."),
    };
    if comparisons.len() <= MOST_LISTED {
        return comparisons.iter().map(note).collect();
    }
    let (mut differing, mut same, mut all_inputs, mut unchecked) = (0, 0, 0, Vec::new());
    for entry in comparisons {
        match entry.1 {
            Comparison::Differs(_) => differing += 1,
            Comparison::NoDifference { inputs } => {
                (same, all_inputs) = (same + 1, all_inputs + u64::from(inputs))
            }
            Comparison::NotChecked { .. } => unchecked.push(entry),
        }
    }
    let totals = format!(
        "Behaviour of {} functions: {differing} differ; {same} show no difference, on {} in all; {} not checked.",
        comparisons.len(),
        counted(all_inputs, "input"),
        unchecked.len(),
    );
    [totals].into_iter().chain(unchecked.into_iter().take(MOST_LISTED).map(note)).collect()
}
