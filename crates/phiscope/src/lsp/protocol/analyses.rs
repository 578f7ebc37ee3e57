//! Questions to the user's LLVM about a function, and its answers.

use serde::{Deserialize, Serialize};
use tower_lsp::lsp_types::{Position, Range, Url};
use ts_rs::TS;

#[derive(Deserialize, Serialize, TS)]
pub(crate) struct AnalysisParams {
    #[ts(type = "string")]
    pub(crate) uri: Url,
    /// Anywhere in the function.
    #[ts(type = "lsp.Position")]
    pub(crate) position: Position,
    pub(crate) analysis: Analysis,
}

#[derive(Clone, Copy, Deserialize, Serialize, TS)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Analysis {
    ScalarEvolution,
    Divergence,
}

#[derive(Deserialize, Serialize, TS)]
pub(crate) struct LoopParams {
    #[ts(type = "string")]
    pub(crate) uri: Url,
    /// Anywhere in a loop that holds no other.
    #[ts(type = "lsp.Position")]
    pub(crate) position: Position,
}

#[derive(Deserialize, Serialize, TS)]
pub(crate) struct FileParams {
    #[ts(type = "string")]
    pub(crate) uri: Url,
}

/// What the loop vectoriser says of one loop.
#[derive(Clone, Deserialize, Serialize, TS)]
pub(crate) struct LoopRemarks {
    #[ts(type = "string")]
    pub(crate) uri: Url,
    pub(crate) summary: String,
    pub(crate) remarks: Vec<Remark>,
}

/// What a pass said about a line, as the line was before the pass.
#[derive(Clone, Deserialize, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Remark {
    pub(crate) kind: RemarkKind,
    pub(crate) pass: String,
    pub(crate) message: String,
    /// For the end of its line.
    pub(crate) hint: String,
    /// The line in the file.
    #[ts(type = "lsp.Range")]
    pub(crate) range: Range,
    /// The same line in a preview's `before`, from 0, if that has it.
    pub(crate) line_before: Option<u32>,
}

#[derive(Clone, Copy, Deserialize, Serialize, TS)]
#[serde(rename_all = "lowercase")]
pub(crate) enum RemarkKind {
    Passed,
    Missed,
    Analysis,
}
