//! Files that exist only so that an editor can open them: diffs, and pages of the manual.

use std::path::Path;
use std::sync::{Mutex, PoisonError};
use std::{fs, io};

use tempfile::TempDir;
use tower_lsp::lsp_types::Url;

use super::Server;

/// A private temporary folder, made when first needed.
#[derive(Default)]
pub(super) struct Scratch(Mutex<Option<TempDir>>);

impl Scratch {
    pub(super) fn remove(&self) {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).take();
    }
}

impl Server {
    /// A read-only file that lasts until the server ends. `name` may be any text, but must stand
    /// for these contents alone: a file is written once.
    pub(super) fn scratch_file(
        &self,
        name: &str,
        contents: impl FnOnce() -> String,
    ) -> io::Result<Url> {
        let mut folder = self.scratch.0.lock().unwrap_or_else(PoisonError::into_inner);
        let folder = match &mut *folder {
            Some(folder) => folder,
            absent => absent.insert(TempDir::with_prefix("phiscope-")?),
        };
        let is_portable = |letter: char| letter.is_ascii_alphanumeric() || "-.".contains(letter);
        let path = folder.path().join(name.replace(|letter| !is_portable(letter), "_"));
        if !path.exists() {
            write_read_only(&path, &contents())?;
        }
        Url::from_file_path(&path).map_err(|()| io::ErrorKind::InvalidFilename.into())
    }
}

fn write_read_only(path: &Path, contents: &str) -> io::Result<()> {
    fs::write(path, contents)?;
    let mut permissions = fs::metadata(path)?.permissions();
    permissions.set_readonly(true);
    fs::set_permissions(path, permissions)
}
