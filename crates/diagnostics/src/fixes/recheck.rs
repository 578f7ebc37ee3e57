//! Tries a fix on a copy of the document.

use db::Document;
use edit::FileEdit;
use ir::FileSpan;
use rustc_hash::FxHashMap;

use crate::checker::errors_in;

/// Whether the item at `offset`, and any other that they touch, has no more errors of any code after `edits`.
pub(super) fn adds_no_error(module: &Document, offset: u32, edits: &[FileEdit]) -> bool {
    let (Some(first), Some(last)) = (edits.first(), edits.last()) else { return false };
    let item = module.item_at(offset).span;
    let touched = item.cover(first.span).cover(last.span);
    // One edit of the document for all, since each has its items split again.
    let relative = |edit: &FileEdit| edit::Edit::new(edit.span.relative_to(touched), &edit.text);
    let edits: Vec<_> = edits.iter().map(relative).collect();
    let text = edit::Edit::apply(&module.slice(touched), &edits);
    let mut fixed = module.clone();
    fixed.edit(touched, &text);

    let before = error_counts(module, touched);
    let after =
        error_counts(&fixed, FileSpan::new(touched.start, touched.start + text.len() as u32));
    fixed.conflicts().len() <= module.conflicts().len()
        && after.iter().all(|(code, count)| before.get(code) >= Some(count))
}

fn error_counts(module: &Document, span: FileSpan) -> FxHashMap<&'static str, usize> {
    let mut counts = FxHashMap::default();
    let items =
        module.items_in(span).filter(|it| it.span.start < span.end && span.start < it.span.end);
    for error in items.flat_map(|item| errors_in(module, item)) {
        *counts.entry(error.code).or_default() += 1;
    }
    counts
}
