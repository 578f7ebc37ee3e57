//! Making a small case for a bug report: by extracting a function, or by reducing a finding.

use serde::{Deserialize, Serialize};
use tower_lsp::lsp_types::{Position, Url};
use ts_rs::TS;

use super::{LogStepId, PassParams};

#[derive(Clone, Deserialize, Serialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(optional_fields)]
pub(crate) struct ExtractParams {
    #[ts(type = "string")]
    pub(crate) uri: Url,
    /// Anywhere in the function.
    #[ts(type = "lsp.Position")]
    pub(crate) position: Position,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) strip_debug: Option<bool>,
    /// Makes it a lit test. Without `pass`, the user is asked for one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) as_test: Option<bool>,
    /// The pipeline for the test's RUN line.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) pass: Option<String>,
}

#[derive(Clone, Deserialize, Serialize, TS)]
#[ts(optional_fields)]
pub(crate) struct ReduceParams {
    pub(crate) source: FindingSource,
    /// The code of the finding to keep. Absent: that of the gravest.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) code: Option<String>,
    /// The function to look in first, without its `@`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) function: Option<String>,
}

#[derive(Clone, Deserialize, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub(crate) enum FindingSource {
    /// The `params` of a preview or of a pipeline's steps.
    Run(PassParams),
    LogStep(LogStepId),
}

#[derive(Clone, Deserialize, Serialize, TS)]
pub(crate) struct Reduction {
    /// For `phiscope.writeReport`.
    pub(crate) id: u64,
    /// It also says if reducing was cut short.
    pub(crate) summary: String,
    /// The finding on `output`.
    pub(crate) message: String,
    /// The smallest module that has the finding.
    pub(crate) output: String,
    /// It repeats the fault on `output` saved as `reduced.ll`.
    pub(crate) command: String,
}

#[derive(Deserialize, Serialize, TS)]
pub(crate) struct ReductionId {
    pub(crate) id: u64,
}

/// A text for the client to open as a file without a name.
#[derive(Deserialize, Serialize, TS)]
pub(crate) struct NewFile {
    pub(crate) language: Language,
    pub(crate) text: String,
}

#[derive(Clone, Copy, Deserialize, Serialize, TS)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Language {
    Llvm,
    Markdown,
}
