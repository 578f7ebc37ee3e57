//! Many exact fixes at once, for `check --fix`.

use std::collections::BTreeMap;

use db::Document;
use edit::FileEdit;
use edit::text::splice;
use rustc_hash::FxHashMap;

use super::Change;
use crate::{Diagnostic, Severity};

/// As many of the exact fixes in `found` as can be applied together: their number, and their edits.
/// Checking the result again shows the others. A hint marks no fault, so its fix is not taken.
pub fn exact_edits(document: &Document, found: &[Diagnostic]) -> (usize, Vec<FileEdit>) {
    let mut taken = Taken::default();
    // For each item with a fix, whether that was made on demand. Such a fix may rename or renumber
    // anything in its function, so it shares the function with no other.
    let mut fixed_items = FxHashMap::default();
    for diagnostic in found.iter().filter(|it| it.severity != Severity::Hint) {
        let Some(fix) = diagnostic.fixes.iter().find(|fix| fix.is_exact) else { continue };
        let item = document.item_at(diagnostic.span.start).span.start;
        let (edits, is_on_demand) = match (&fix.change, fixed_items.get(&item)) {
            (Change::Edits(edits), None | Some(false)) => (Some(edits.clone()), false),
            (Change::OnDemand(..), None) => (fix.edits(document), true),
            (_, Some(_)) => continue,
        };
        if edits.is_some_and(|edits| taken.add(edits)) {
            fixed_items.insert(item, is_on_demand);
        }
    }
    (taken.fixes, splice::safe_in_file(document, taken.edits.into_values().collect()))
}

#[derive(Default)]
struct Taken {
    fixes: usize,
    /// By start, end and the order in which they came.
    edits: BTreeMap<(u32, u32, usize), FileEdit>,
}

impl Taken {
    /// Takes all of one fix's edits, unless one of them touches an edit that is taken.
    fn add(&mut self, edits: Vec<FileEdit>) -> bool {
        let adds_lines =
            |edit: &FileEdit| edit.span.is_empty() && edit.text.starts_with(['\r', '\n']);
        let clashes = |edit: &FileEdit| {
            let before = self.edits.range(..(edit.span.end + 1, 0, 0)).next_back();
            before.is_some_and(|(_, other)| {
                other.span.end >= edit.span.start && !(adds_lines(edit) && adds_lines(other))
            })
        };
        if edits.is_empty() || edits.iter().any(clashes) {
            return false;
        }
        for edit in edits {
            self.edits.insert((edit.span.start, edit.span.end, self.edits.len()), edit);
        }
        self.fixes += 1;
        true
    }
}
