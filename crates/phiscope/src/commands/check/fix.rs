//! `check --fix`.

use std::collections::BTreeMap;
use std::io;

use db::Document;
use diagnostics::{Diagnostic, Severity};
use edit::FileEdit;

use crate::source::Source;

/// A fix can uncover a fault, or wait for another that touches the same text.
const MOST_ROUNDS: usize = 50;

/// Applies the fixes that involve no guess, saves the result, and says how many there were.
pub(super) fn apply_exact(source: &mut Source) -> io::Result<usize> {
    let mut applied = 0;
    for _ in 0..MOST_ROUNDS {
        let found = diagnostics::check(&Document::new(source.text().into_owned()));
        let (count, edits) = compatible_fixes(&found);
        if count == 0 {
            break;
        }
        source.edit(edits.map(|edit| (edit.span, &*edit.text)))?;
        applied += count;
    }
    if applied > 0 || source.is_standard_input() {
        source.save()?;
    }
    Ok(applied)
}

/// As many exact fixes as do not touch one another. A hint marks no fault, so its fix is not taken.
fn compatible_fixes(found: &[Diagnostic]) -> (usize, impl Iterator<Item = &FileEdit>) {
    let mut taken: BTreeMap<(u32, u32, usize), &FileEdit> = BTreeMap::new();
    let mut count = 0;
    for diagnostic in found.iter().filter(|it| it.severity != Severity::Hint) {
        let Some(fix) = diagnostic.fixes.iter().find(|fix| fix.is_exact) else { continue };
        let touches = |edit: &FileEdit| {
            let before = taken.range(..(edit.span.end + 1, 0, 0)).next_back();
            before.is_some_and(|(_, other)| other.span.end >= edit.span.start)
        };
        if !fix.edits.iter().any(touches) {
            let edits = fix.edits.iter().enumerate();
            taken.extend(edits.map(|(at, edit)| ((edit.span.start, edit.span.end, at), edit)));
            count += 1;
        }
    }
    (count, taken.into_values())
}
