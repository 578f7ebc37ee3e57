//! `check --fix`.

use std::collections::HashSet;
use std::hash::{BuildHasher, RandomState};
use std::io;

use db::Document;

use crate::project::FileSettings;
use crate::source::Source;

/// What `--fix` did to one file.
pub(super) enum Fixed {
    Applied(usize),
    /// It has fixes, but is a test whose errors may be meant.
    MayNeedErrors,
}

/// Applies the fixes that involve no guess until none is left, and saves the result. After a
/// failure `source` is as it was read.
pub(super) fn apply_exact(source: &mut Source, settings: &FileSettings) -> io::Result<Fixed> {
    let outcome = fix_in_memory(source, settings).and_then(|fixed| source.save().map(|()| fixed));
    outcome.inspect_err(|_| source.revert())
}

/// A fix can uncover a fault, or wait for another that touches the same text.
fn fix_in_memory(source: &mut Source, settings: &FileSettings) -> io::Result<Fixed> {
    let (mut applied, mut seen, hasher) = (0, HashSet::new(), RandomState::new());
    // Two fixes that undo each other must not go on for ever.
    while seen.insert(hasher.hash_one(source.bytes())) {
        let document = Document::new(source.text().into_owned()).with_target(settings.llvm);
        let mut found = diagnostics::check(&document);
        settings.grade(&document, &mut found);
        let (count, edits) = diagnostics::exact_edits(&document, &found);
        let has_fixes = found.iter().any(|it| it.is_error() && !it.fixes.is_empty());
        if count == 0 && has_fixes && diagnostics::may_need_its_errors(&document.text()) {
            return Ok(Fixed::MayNeedErrors);
        }
        source.edit(edits.iter().map(|edit| (edit.span, &*edit.text)))?;
        applied += count;
    }
    Ok(Fixed::Applied(applied))
}
