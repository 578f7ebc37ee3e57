//! Running passes, and what comes of it.

use serde::{Deserialize, Serialize};
use tower_lsp::lsp_types::{Diagnostic, Position, Range, Url, WorkspaceEdit};
use ts_rs::TS;

use super::{ReduceParams, Remark};

#[derive(Clone, Deserialize, Serialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(optional_fields)]
pub(crate) struct PassParams {
    #[ts(type = "string")]
    pub(crate) uri: Url,
    /// A built-in pass, or a pipeline for `opt`.
    pub(crate) pass: String,
    /// Without its `@`. Absent: the function at `position`, or else the file.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) function: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[ts(optional, type = "lsp.Position")]
    pub(crate) position: Option<Position>,
    /// Runs `opt` although the name is that of a built-in pass.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) engine: Option<Engine>,
    /// Takes `optnone` off first, since `opt` skips a function that has it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) ignore_optnone: Option<bool>,
    /// Runs this one of the RUN lines that have a preview, from 0. `pass` is its title.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) run_line: Option<usize>,
    /// Refuses unless the document still has this version.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) version: Option<i32>,
    /// For `phiscope.applyPass`: the `id` of the preview to apply. No pass runs.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) preview: Option<u64>,
    /// For `phiscope.applyPass`: consent to a broken result, or to replacing the whole file.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) force: Option<bool>,
}

#[derive(Clone, Copy, PartialEq, Eq, Deserialize, Serialize, TS)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Engine {
    Opt,
}

#[derive(Clone, Deserialize, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Preview {
    /// The same in an update of this preview. A restarted server repeats none.
    pub(crate) id: u64,
    /// Makes `phiscope.applyPass` apply this preview.
    pub(crate) params: PassParams,
    /// `builtin`, or such as `LLVM 22.1.8`.
    pub(crate) engine: String,
    pub(crate) changed: bool,
    /// The file; in a large file, only the items that changed.
    pub(crate) before: String,
    pub(crate) after: String,
    /// Applying it needs consent.
    pub(crate) broken: bool,
    /// The output of `opt` could not be merged, so applying it drops comments.
    pub(crate) whole_file: bool,
    pub(crate) summary: String,
    pub(crate) notes: Vec<String>,
    pub(crate) remarks: Vec<Remark>,
    /// Their ranges are in `after`.
    #[ts(type = "lsp.Diagnostic[]")]
    pub(crate) findings: Vec<Diagnostic>,
    /// The argument of `phiscope.reduce` for each finding; empty if they cannot be reduced.
    pub(crate) reduce: Vec<ReduceParams>,
    /// What another run gave in place of `after`.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub(crate) other_after: Option<String>,
    /// `opt` skipped a function for being `optnone`. `ignoreOptnone` runs the pass on it.
    pub(crate) skipped_optnone: bool,
    /// The changed blocks of `after` that no input of a test reached.
    #[ts(type = "lsp.Range[]")]
    pub(crate) untested: Vec<Range>,
    /// Whether `phiscope.showPair` can give the change as `@src` and `@tgt`.
    pub(crate) has_pair: bool,
    /// Repeated runs or a proof are under way, and an update follows.
    pub(crate) pending: bool,
}

#[derive(Clone, Deserialize, Serialize, TS)]
pub(crate) struct Steps {
    pub(crate) params: PassParams,
    pub(crate) engine: String,
    pub(crate) summary: String,
    /// How many passes changed nothing. They are not listed.
    pub(crate) unchanged: usize,
    /// The index of the first step with a finding.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub(crate) blamed: Option<usize>,
    pub(crate) steps: Vec<Step>,
}

#[derive(Clone, Deserialize, Serialize, TS)]
pub(crate) struct Step {
    pub(crate) pass: String,
    /// The function that it ran on, without its `@`; `null` for a module pass.
    pub(crate) function: Option<String>,
    pub(crate) before: String,
    pub(crate) after: String,
    #[ts(type = "lsp.Diagnostic[]")]
    pub(crate) findings: Vec<Diagnostic>,
    /// The argument of `phiscope.reduce` for each finding; empty if they cannot be reduced.
    pub(crate) reduce: Vec<ReduceParams>,
    /// The verdict on each function that it changed.
    pub(crate) notes: Vec<String>,
}

#[derive(Deserialize, Serialize, TS)]
pub(crate) struct PreviewId {
    pub(crate) id: u64,
}

/// The result of a command that edits.
#[derive(Default, Deserialize, Serialize, TS)]
pub(crate) struct Applied {
    pub(crate) applied: bool,
    /// For a client that takes no `workspace/applyEdit`: the edit to make.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[ts(optional, type = "lsp.WorkspaceEdit")]
    pub(crate) edit: Option<WorkspaceEdit>,
}

/// The argument of `phiscope.applyFix`, for a client whose code actions are bare commands.
#[derive(Deserialize, Serialize)]
pub(crate) struct FixParams {
    pub(crate) uri: Url,
    pub(crate) title: String,
    /// Stands for the text that the edit was made for.
    pub(crate) revision: u64,
    pub(crate) edit: WorkspaceEdit,
}

#[derive(Deserialize, Serialize, TS)]
#[ts(optional_fields)]
pub(crate) struct CompareParams {
    #[serde(flatten)]
    pub(crate) run: PassParams,
    /// The other `opt`, by path or by name on `PATH`. Absent: the user is asked.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) against: Option<String>,
}

/// What two builds of `opt` make of one input.
#[derive(Clone, Deserialize, Serialize, TS)]
pub(crate) struct Comparison {
    pub(crate) params: PassParams,
    pub(crate) summary: String,
    /// Both gave a result, and the two are not the same.
    pub(crate) differs: bool,
    /// The one named by `against`.
    pub(crate) theirs: Build,
    pub(crate) ours: Build,
    /// Their result; in a large file, only the items that differ.
    pub(crate) before: String,
    /// Our result.
    pub(crate) after: String,
}

/// One `opt`, and the verdict on its result.
#[derive(Clone, Deserialize, Serialize, TS)]
pub(crate) struct Build {
    pub(crate) engine: String,
    pub(crate) path: String,
    pub(crate) summary: String,
    pub(crate) findings: Vec<String>,
    pub(crate) notes: Vec<String>,
}
