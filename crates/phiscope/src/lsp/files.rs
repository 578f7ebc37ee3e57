//! Files that a command names, and that are no document.

use std::fmt::Display;
use std::fs::File;

use tower_lsp::jsonrpc::Result;
use tower_lsp::lsp_types::Url;

use super::errors;

/// With its length.
pub(super) fn open_regular_file(uri: &Url) -> Result<(File, u64)> {
    let path = uri.to_file_path().map_err(|()| errors::failed("Save the file first."))?;
    let unreadable =
        |why: &dyn Display| errors::failed(format!("cannot read {}: {why}", path.display()));
    let metadata = path.metadata().map_err(|error| unreadable(&error))?;
    // Nothing could cancel a read that waits on a pipe.
    if !metadata.is_file() {
        return Err(unreadable(&"it is not a regular file"));
    }
    Ok((File::open(&path).map_err(|error| unreadable(&error))?, metadata.len()))
}
