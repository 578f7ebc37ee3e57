//! A lens on each `; RUN: opt …` line.

use tower_lsp::lsp_types::CodeLens;

use crate::lsp::protocol::{PassParams, command};
use crate::lsp::{Server, Snapshot};

pub(in crate::lsp) fn run_lines(_: &Server, snapshot: &Snapshot) -> Vec<CodeLens> {
    let lens = |line: preview::RunLine| {
        // A lens outlives the version that it was made for.
        let params =
            PassParams { version: None, ..super::params(snapshot, &line.pipeline, None, true) };
        let command =
            command::with(format!("Preview {}", line.pipeline), command::PREVIEW_PASS, &params);
        CodeLens { range: snapshot.range(line.span), command: Some(command), data: None }
    };
    preview::run_lines(&snapshot.document).into_iter().map(lens).collect()
}
