//! Judges a pass by its result: diagnostics that it introduced, and behaviour that it changed.

use db::Document;
use diagnostics::{Diagnostic, Severity};
use interpreter::Scope;
use ir::{Name, Symbol};
use rustc_hash::{FxHashMap, FxHashSet};
use toolchain::{Error, Rejection};

use crate::changes::global_name;
use crate::{PassRequest, Preview, behavior, rejections};

/// Adds findings and notes to `preview`. `rejected` is what LLVM said of the result.
pub(crate) fn judge(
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
    preview.findings.extend(findings);
    behavior::judge(preview, &invalid, scope, &request.limits)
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
