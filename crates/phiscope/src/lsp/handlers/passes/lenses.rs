//! A lens on each `; RUN: opt …` line.

use tower_lsp::lsp_types::CodeLens;

use super::{PREVIEW, PassParams};
use crate::lsp::{Server, Snapshot};

pub(in crate::lsp) fn run_lines(_: &Server, snapshot: &Snapshot) -> Vec<CodeLens> {
    let lens = |line: preview::RunLine| {
        // A lens outlives the version that it was made for.
        let params =
            PassParams { version: None, ..PassParams::new(snapshot, &line.pipeline, None, true) };
        let command = params.command(format!("Preview {}", line.pipeline), PREVIEW);
        CodeLens { range: snapshot.range(line.span), command: Some(command), data: None }
    };
    preview::run_lines(&snapshot.document).into_iter().map(lens).collect()
}
