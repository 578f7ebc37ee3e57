//! Judges a pass by its result: diagnostics that it introduced, and behaviour that it changed.

use std::mem;
use std::panic::{self, AssertUnwindSafe};

use db::Document;
use diagnostics::{Diagnostic, Severity};
use interpreter::Scope;
use ir::{Declaration, Name, Symbol};
use rustc_hash::{FxHashMap, FxHashSet};
use toolchain::{Error, Rejection};

use crate::changes::global_name;
use crate::merge::{Target, tokens};
use crate::{Note, PassRequest, Preview, behavior, rejections};

/// Adds findings and notes to `preview`. `rejected` is what LLVM said of the result, and `target`
/// what it took the target to be.
pub(crate) fn judge(
    preview: &mut Preview,
    rejected: &[Rejection],
    target: Option<Target<'_>>,
    scope: Scope,
    request: &PassRequest<'_>,
) -> Result<(), Error> {
    let Preview { before, after, changed_functions, notes, .. } = preview;
    let (before, after) = (&*before, &*after);
    let (mut old, mut new) = (diagnostics::check(before), diagnostics::check(after));
    let mut findings = introduced(before, &old, after, &new);
    // Another release's opt writes its own syntax, which is no fault of the pass.
    let is_other = |&release: &u32| request.opt.is_some_and(|opt| opt.release() != release);
    if let Some(release) = before.module().dialect().target().filter(is_other) {
        [old, new] = [before, after].map(|it| diagnostics::check(&for_any_release(it)));
        let in_release = mem::replace(&mut findings, introduced(before, &old, after, &new));
        let is_own =
            |it: &Diagnostic| it.is_error() && findings.iter().all(|any| any.span != it.span);
        if let Some(Diagnostic { message, .. }) = in_release.into_iter().find(is_own) {
            notes.push(Note::NotForRelease { release, message });
        }
    }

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

    let for_target = |document: &mut Document| {
        let changed = target.and_then(|target| with_target(document, target))?;
        Some(mem::replace(document, changed))
    };
    let shown = (for_target(&mut preview.before), for_target(&mut preview.after));
    let judge = || behavior::judge(preview, &invalid, scope, &request.limits);
    let result = panic::catch_unwind(AssertUnwindSafe(judge)).unwrap_or_else(|_| {
        preview.notes.push(Note::VerdictFailed);
        Ok(())
    });
    if let Some(before) = shown.0 {
        preview.before = before;
    }
    if let Some(after) = shown.1 {
        preview.after = after;
    }
    result
}

/// `document` with no target release, neither from a setting nor from a comment. No span moves.
fn for_any_release(document: &Document) -> Document {
    let mut text = document.text().into_owned();
    if let Some(span) = document.target_comment() {
        text.replace_range(span.range(), &" ".repeat(span.range().len()));
    }
    Document::new(text)
}

/// `document` with the layout and triple that opt used, unless it states them already. Releases up
/// to 17 infer no layout from a triple, and flags can override both. The lines go at the end, where
/// they count and move no span.
pub(crate) fn with_target(document: &Document, target: Target<'_>) -> Option<Document> {
    /// Little-endian, and all else as LLVM has it when no layout is given.
    const DEFAULT_LAYOUT: &str = "target datalayout = \"e\"";

    let is_target = |item: &_| {
        matches!(document.declaration(*item), Declaration::DataLayout(_) | Declaration::Triple(_))
    };
    let stated: Vec<_> =
        document.items().filter(is_target).map(|it| document.slice(it.span)).collect();
    let is_stated = |line: &&str| stated.iter().any(|it| tokens::words(it).eq(tokens::words(line)));
    let layout = match target.layout {
        "" if stated.is_empty() && target.triple.is_empty() => return None,
        "" => DEFAULT_LAYOUT,
        layout => layout,
    };
    let lines = [layout, target.triple].into_iter().filter(|it| !it.is_empty() && !is_stated(it));
    let lines: String = lines.flat_map(|line| ["\n", line]).collect();
    (!lines.is_empty()).then(|| Document::new(document.text().into_owned() + &lines))
}

/// The errors and warnings of `new` that have no counterpart in `old`.
pub(crate) fn introduced(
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
    // What these two warn of is the file's FileCheck lines, which no pass touches.
    let counts = |it: &&Diagnostic| {
        matches!(it.severity, Severity::Error | Severity::Warning)
            && !["spill-order", "dead-check"].contains(&it.code)
            && !diagnostics::is_exposed_by_passes(it.code)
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
