//! `check --link`.

use std::path::Path;

use db::Document;
use diagnostics::Diagnostic;

use crate::commands::selection::File;
use crate::source::Source;

/// Files that were read together, each with what is wrong between it and the others.
#[derive(Default)]
pub(super) struct Linked<'a>(Vec<(&'a Path, Document, Vec<Diagnostic>)>);

impl<'a> Linked<'a> {
    /// A file that cannot be read is left out, for the check of that file to report.
    pub(super) fn read(files: &'a [File], opt: Option<&str>) -> Self {
        let mut seen = std::collections::HashSet::new();
        // A file that is named twice does not clash with itself.
        let files = files
            .iter()
            .filter(|it| seen.insert(it.path.canonicalize().unwrap_or(it.path.clone())));
        let read = |File { path, settings }: &'a File| {
            let source = Source::read_any(path).ok()?.disassemble(opt).ok()?;
            Some((&**path, source.into_document(settings.llvm)))
        };
        let files: Vec<_> = files.filter_map(read).collect();
        let names: Vec<_> = files.iter().map(|(path, _)| path.to_string_lossy()).collect();
        let named: Vec<_> = names.iter().zip(&files).map(|(name, (_, it))| (&**name, it)).collect();
        let found = diagnostics::check_links(&named);
        Self(
            files
                .into_iter()
                .zip(found)
                .map(|((path, document), found)| (path, document, found))
                .collect(),
        )
    }

    pub(super) fn get(&self, path: &Path) -> Option<(Document, Vec<Diagnostic>)> {
        let (_, document, found) = self.0.iter().find(|(known, ..)| *known == path)?;
        Some((document.clone(), found.clone()))
    }
}
