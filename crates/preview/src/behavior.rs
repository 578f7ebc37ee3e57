//! Runs the functions that a pass changed, before and after, in the interpreter.

use std::sync::atomic::Ordering;
use std::time::Instant;

use db::Document;
use diagnostics::{Diagnostic, findings};
use interpreter::{Comparison, Difference, Scope};
use ir::{Name, Symbol};
use rayon::prelude::*;
use rustc_hash::FxHashSet;
use toolchain::{Error, Limits};

use crate::Preview;
use crate::changes::global_name;
use crate::plural::counted;

/// Beyond this many functions, the notes give totals.
const MOST_LISTED: usize = 5;

/// Adds findings and notes to `preview`. The `invalid` functions have an error on either side.
pub(crate) fn judge(
    preview: &mut Preview,
    invalid: &FxHashSet<Name>,
    scope: Scope,
    limits: &Limits<'_>,
) -> Result<(), Error> {
    let Preview { before, after, changed_functions, .. } = &*preview;
    let deadline = Instant::now().checked_add(limits.timeout);
    let compare = |&name: &Name| {
        let skip = |why: &str| Comparison::NotChecked { why: why.into() };
        if invalid.contains(&name) {
            skip("it is not valid IR")
        } else if before.definition(Symbol::Global(name)).is_none() {
            skip("it is new")
        } else if deadline.is_some_and(|deadline| Instant::now() > deadline) {
            skip("the time limit was reached")
        } else {
            interpreter::compare(before, after, name, scope, limits.cancel)
        }
    };
    let functions = affected(after, changed_functions, scope);
    let comparisons: Vec<_> = functions.par_iter().map(|name| (*name, compare(name))).collect();
    if limits.cancel.load(Ordering::Relaxed) {
        return Err(Error::Cancelled);
    }
    for (name, comparison) in &comparisons {
        if let Comparison::Differs(difference) = comparison {
            preview.findings.push(behavior_changed(*name, difference));
        }
    }
    preview.notes.extend(behavior_notes(&comparisons).into_iter().map(crate::Note::Behavior));
    Ok(())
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
