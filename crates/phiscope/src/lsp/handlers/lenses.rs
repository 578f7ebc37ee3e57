//! Code lenses.

use tower_lsp::jsonrpc::Result;
use tower_lsp::lsp_types::{CodeLens, CodeLensParams};

use crate::lsp::{Server, Snapshot};

/// Each is asked after every edit, on a thread that may block.
const SOURCES: &[fn(&Server, &Snapshot) -> Vec<CodeLens>] = &[
    super::frames::lenses,
    super::pairs::lenses,
    super::passes::logs::lenses,
    super::passes::run_lines,
    super::tests::lenses,
];

pub(super) async fn lenses(
    server: &Server,
    params: CodeLensParams,
) -> Result<Option<Vec<CodeLens>>> {
    let owned = server.clone();
    let answer = server.with_snapshot(&params.text_document.uri, move |snapshot, _| {
        Some(SOURCES.iter().flat_map(|source| source(&owned, snapshot)).collect())
    });
    answer.await
}
