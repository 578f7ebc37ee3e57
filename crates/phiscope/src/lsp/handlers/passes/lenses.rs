//! Code lenses.

use tower_lsp::jsonrpc::Result;
use tower_lsp::lsp_types::{CodeLens, CodeLensParams};

use super::{PREVIEW, PassParams};
use crate::lsp::{Server, Snapshot};

pub(in crate::lsp) async fn code_lenses(
    server: &Server,
    params: CodeLensParams,
) -> Result<Option<Vec<CodeLens>>> {
    server.with_snapshot(&params.text_document.uri, |snapshot, _| Some(run_lines(snapshot))).await
}

fn run_lines(snapshot: &Snapshot) -> Vec<CodeLens> {
    let lens = |line: ide::RunLine| {
        // A lens outlives the version that it was made for.
        let params =
            PassParams { version: None, ..PassParams::new(snapshot, &line.pipeline, None, true) };
        let command = params.command(format!("Preview {}", line.pipeline), PREVIEW);
        CodeLens { range: snapshot.range(line.span), command: Some(command), data: None }
    };
    ide::run_lines(&snapshot.document).into_iter().map(lens).collect()
}
