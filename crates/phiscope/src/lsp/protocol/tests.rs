//! Running lit tests, and regenerating their CHECK lines.

use serde::{Deserialize, Serialize};
use tower_lsp::lsp_types::Url;
use ts_rs::TS;

#[derive(Deserialize, Serialize, TS)]
pub(crate) struct FindTestsParams {
    /// A folder or a file.
    #[ts(type = "string")]
    pub(crate) uri: Url,
}

#[derive(Deserialize, Serialize, TS)]
pub(crate) struct FoundTest {
    #[ts(type = "string")]
    pub(crate) uri: Url,
    /// Of its first RUN line, from 0.
    pub(crate) line: u32,
}

/// Also the argument of `phiscope.runTests`.
#[derive(Deserialize, Serialize, TS)]
pub(crate) struct RunTestsParams {
    /// Files. Each runs as it is on disk.
    #[ts(type = "string[]")]
    pub(crate) uris: Vec<Url>,
    /// Also judges each run of `opt`, as a preview does.
    #[serde(default)]
    pub(crate) verdicts: bool,
    /// Comes back in each `phiscope/testEnded`. Without it, none is sent.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub(crate) run: Option<u32>,
}

#[derive(Clone, Deserialize, Serialize, TS)]
#[ts(optional_fields)]
pub(crate) struct TestReport {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) run: Option<u32>,
    /// Its place in `uris`.
    pub(crate) index: usize,
    #[ts(type = r#""pass" | "fail" | "xfail" | "xpass" | "unsupported" | "not-run""#)]
    pub(crate) result: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) reason: Option<String>,
    pub(crate) failures: Vec<TestFailure>,
    /// What lit printed of it, and what was not judged. Only in `phiscope/testEnded`.
    pub(crate) output: String,
}

#[derive(Clone, Deserialize, Serialize, TS)]
pub(crate) struct TestFailure {
    /// From 0.
    pub(crate) line: u32,
    pub(crate) message: String,
}

/// The argument of `phiscope.updateChecks`.
#[derive(Deserialize, Serialize, TS)]
#[ts(optional_fields)]
pub(crate) struct UpdateChecksParams {
    #[ts(type = "string")]
    pub(crate) uri: Url,
    /// Without its `@`. Absent: the file.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) function: Option<String>,
    /// Makes the edit, in place of showing a preview of it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) apply: Option<bool>,
}
