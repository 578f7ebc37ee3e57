//! Coroutine frames.

use serde::{Deserialize, Serialize};
use tower_lsp::lsp_types::{Range, Url};
use ts_rs::TS;

#[derive(Clone, Deserialize, Serialize, TS)]
pub(crate) struct FrameParams {
    #[ts(type = "string")]
    pub(crate) uri: Url,
    /// Without its `@`.
    pub(crate) function: String,
}

/// A file whose frames `opt` has now laid out, so that asking again may give more.
#[derive(Deserialize, Serialize, TS)]
pub(crate) struct ConfirmedFile {
    #[ts(type = "string")]
    pub(crate) uri: Url,
}

#[derive(Deserialize, Serialize, TS)]
pub(crate) struct Frame {
    pub(crate) function: String,
    /// The function's name in the source, or else in the IR.
    pub(crate) name: String,
    #[ts(type = "lsp.Range")]
    pub(crate) range: Range,
    /// Its sizes and alignment in words.
    pub(crate) headline: Option<String>,
    /// Where the answer comes from, or why there is no layout.
    pub(crate) source: String,
    pub(crate) size: Option<u64>,
    /// What lies between the fields is not known to be padding.
    pub(crate) partial: bool,
    /// By offset.
    pub(crate) fields: Vec<FrameField>,
    /// For an ABI whose layout phiscope does not compute.
    pub(crate) suspends: Vec<Suspend>,
}

#[derive(Deserialize, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub(crate) struct FrameField {
    pub(crate) offset: u64,
    pub(crate) size: u64,
    pub(crate) kind: FieldKind,
    /// Short, and from the source where debug information gives it.
    pub(crate) name: String,
    /// All of its names.
    pub(crate) label: String,
    #[serde(rename = "type")]
    pub(crate) ty: String,
    pub(crate) short_type: String,
    pub(crate) reason: String,
    /// One for each value that shares the slot.
    #[ts(type = "lsp.Range[]")]
    pub(crate) definitions: Vec<Range>,
    /// The suspend that keeps it in the frame.
    #[ts(type = "lsp.Range | null")]
    pub(crate) suspend: Option<Range>,
}

#[derive(Deserialize, Serialize, TS)]
#[serde(rename_all = "lowercase")]
pub(crate) enum FieldKind {
    Header,
    Promise,
    Index,
    Value,
}

#[derive(Deserialize, Serialize, TS)]
pub(crate) struct Suspend {
    /// From 1.
    pub(crate) line: u32,
    /// What lives across it.
    pub(crate) values: Vec<String>,
}
