//! The folders of the workspace.

use std::path::PathBuf;

use dashmap::DashSet;
use tower_lsp::lsp_types::Url;

#[derive(Default)]
pub(super) struct Folders(DashSet<Url>);

impl Folders {
    pub(super) fn add(&self, folder: Url) {
        self.0.insert(folder);
    }

    pub(super) fn remove(&self, folder: &Url) {
        self.0.remove(folder);
    }

    pub(super) fn all(&self) -> Vec<Url> {
        self.0.iter().map(|folder| folder.clone()).collect()
    }

    /// The innermost one that holds `file`.
    pub(super) fn containing(&self, file: &Url) -> Option<PathBuf> {
        let file = file.to_file_path().ok()?;
        let paths = self.all().into_iter().filter_map(|folder| folder.to_file_path().ok());
        paths
            .filter(|it| file.starts_with(it) && it.is_dir())
            .max_by_key(|it| it.components().count())
    }
}
