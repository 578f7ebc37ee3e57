//! The upgrade of a file to a later release.

use serde::{Deserialize, Serialize};
use tower_lsp::lsp_types::Url;

/// The argument of `phiscope.upgrade`.
#[derive(Deserialize, Serialize)]
pub(crate) struct UpgradeParams {
    pub(crate) uri: Url,
    /// By default the file's target release, or else the newest.
    pub(crate) llvm: Option<u32>,
}
