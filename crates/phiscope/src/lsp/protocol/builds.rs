//! What a build leaves behind: logs and bitcode.

use serde::{Deserialize, Serialize};
use tower_lsp::lsp_types::{Diagnostic, Url};
use ts_rs::TS;

use super::ReduceParams;

#[derive(Deserialize, Serialize, TS)]
#[ts(optional_fields)]
pub(crate) struct LogParams {
    /// It is streamed from disk, unless it is open in the server.
    #[ts(type = "string")]
    pub(crate) uri: Url,
    /// Read in place of the file, for a log that is not saved.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) text: Option<String>,
    /// Follows only this function.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) function: Option<String>,
}

/// The result of `phiscope.readLog`.
#[derive(Deserialize, Serialize, TS)]
pub(crate) struct LogSummary {
    pub(crate) id: u64,
    pub(crate) summary: String,
    /// The index of the first step with a finding.
    pub(crate) blamed: Option<usize>,
    /// Of its steps.
    pub(crate) count: usize,
}

/// The steps of a log, without their texts: `phiscope/logStep` gives those.
#[derive(Clone, Deserialize, Serialize, TS)]
pub(crate) struct Log {
    pub(crate) id: u64,
    #[ts(type = "string")]
    pub(crate) uri: Url,
    pub(crate) summary: String,
    /// The index of the first step with a finding.
    pub(crate) blamed: Option<usize>,
    pub(crate) steps: Vec<LogEntry>,
}

#[derive(Clone, Deserialize, Serialize, TS)]
pub(crate) struct LogEntry {
    pub(crate) pass: String,
    /// Without its `@`; `null` unless it changed exactly one.
    pub(crate) function: Option<String>,
    /// Their ranges are in the step's `after`.
    #[ts(type = "lsp.Diagnostic[]")]
    pub(crate) findings: Vec<Diagnostic>,
    /// The argument of `phiscope.reduce` for each finding; empty if they cannot be reduced.
    pub(crate) reduce: Vec<ReduceParams>,
    /// The verdict on each function that it changed.
    pub(crate) notes: Vec<String>,
}

#[derive(Clone, Copy, Deserialize, Serialize, TS)]
pub(crate) struct LogStepId {
    /// The `id` of one of the last 8 logs.
    pub(crate) log: u64,
    pub(crate) index: usize,
}

#[derive(Deserialize, Serialize, TS)]
#[ts(optional_fields)]
pub(crate) struct BitcodeParams {
    #[ts(type = "string")]
    pub(crate) uri: Url,
    /// The user has agreed to run `llvm-dis` on this file of a workspace that is not trusted.
    pub(crate) consent: Option<bool>,
}
