//! A lens on each `; RUN: opt …` line.

use preview::RunLine;
use tower_lsp::lsp_types::CodeLens;

use crate::lsp::protocol::{PassParams, command};
use crate::lsp::{Server, Snapshot};

pub(in crate::lsp) fn run_lines(_: &Server, snapshot: &Snapshot) -> Vec<CodeLens> {
    let lens = |(index, line): (usize, RunLine)| {
        // A lens outlives the version that it was made for.
        let params = PassParams {
            version: None,
            run_line: Some(index),
            ..super::params(snapshot, &line.title, None, true)
        };
        let command =
            command::with(format!("Preview {}", line.title), command::PREVIEW_PASS, &params);
        CodeLens { range: snapshot.range(line.span), command: Some(command), data: None }
    };
    preview::run_lines(&snapshot.document).into_iter().enumerate().map(lens).collect()
}

/// The line that `params` were made for, if they were made for one.
pub(super) fn run_line(
    snapshot: &Snapshot,
    params: &PassParams,
) -> Result<Option<RunLine>, toolchain::Error> {
    let find = |index| {
        let line = preview::run_lines(&snapshot.document).into_iter().nth(index);
        let changed = || toolchain::Error::Refused("That RUN line has changed. Try again.".into());
        line.filter(|line| line.title == params.pass).ok_or_else(changed)
    };
    params.run_line.map(find).transpose()
}
