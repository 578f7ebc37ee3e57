//! The user's LLVMs and their passes.

use serde::{Deserialize, Serialize};
use tower_lsp::lsp_types::Url;
use ts_rs::TS;

#[derive(Deserialize, Serialize, TS)]
pub(crate) struct ToolchainParams {
    /// The file that the LLVM is for. With no `opt` set, the choice depends on it.
    #[ts(optional, type = "string")]
    pub(crate) uri: Option<Url>,
}

#[derive(Deserialize, Serialize, TS)]
pub(crate) struct Toolchains {
    pub(crate) active: Option<Toolchain>,
    /// Why none is active, and how to get one.
    pub(crate) problem: Option<String>,
    /// The release that the file is checked for, if one is named.
    pub(crate) target: Option<u32>,
    /// Every one on `PATH`, newest first.
    pub(crate) available: Vec<Toolchain>,
}

#[derive(Deserialize, Serialize, TS)]
pub(crate) struct Toolchain {
    pub(crate) path: String,
    /// Such as `22.1.8`.
    pub(crate) version: String,
}

#[derive(Deserialize, Serialize, TS)]
pub(crate) struct Pass {
    pub(crate) name: String,
    /// `builtin`, or such as `LLVM 22.1.8`.
    pub(crate) engine: String,
    pub(crate) description: String,
}

/// The `data` of an error that another LLVM might not give.
#[derive(Deserialize, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub(crate) struct FailureData {
    pub(crate) from_llvm: bool,
}
