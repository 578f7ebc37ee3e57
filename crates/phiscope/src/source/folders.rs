//! Finding the IR in a folder.

use std::path::{Path, PathBuf};

/// The `.ll` files under `folder`, in order of name, without hidden and git-ignored ones.
pub(crate) fn ir_files(folder: &Path) -> impl Iterator<Item = Result<PathBuf, ignore::Error>> {
    walk(folder, false)
}

/// [`ir_files`], or with `takes_ignored` all of them.
pub(crate) fn walk(
    folder: &Path,
    takes_ignored: bool,
) -> impl Iterator<Item = Result<PathBuf, ignore::Error>> {
    let mut walk = ignore::WalkBuilder::new(folder);
    let entries = walk.standard_filters(!takes_ignored).sort_by_file_name(Ord::cmp).build();
    let is_ir = |entry: &ignore::DirEntry| {
        entry.path().extension().is_some_and(|it| it == "ll")
            && entry.file_type().is_some_and(|kind| kind.is_file() || kind.is_symlink())
    };
    let wanted = entries.filter(move |entry| entry.as_ref().map_or(true, is_ir));
    wanted.map(|entry| entry.map(ignore::DirEntry::into_path))
}

/// [`ir_files`] without the inputs of tests.
pub(crate) fn test_files(folder: &Path) -> impl Iterator<Item = Result<PathBuf, ignore::Error>> {
    let is_input = move |path: &PathBuf| path.strip_prefix(folder).is_ok_and(is_test_input);
    ir_files(folder).filter(move |file| !file.as_ref().is_ok_and(is_input))
}

/// Folders named `Inputs` hold what LLVM's tests read.
pub(crate) fn is_test_input(path: &Path) -> bool {
    path.iter().any(|name| name == "Inputs")
}
