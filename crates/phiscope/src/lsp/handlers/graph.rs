//! `phiscope/cfg`.

use serde::Deserialize;
use serde_json::{Value, json};
use tower_lsp::jsonrpc::Result;
use tower_lsp::lsp_types::{Range, TextDocumentPositionParams};

use crate::lsp::Server;

#[derive(Deserialize)]
pub(super) struct Params {
    #[serde(flatten)]
    at: TextDocumentPositionParams,
    #[serde(default)]
    path: Vec<Range>,
}

pub(super) async fn graph(server: &Server, Params { at, path }: Params) -> Result<Option<Value>> {
    let answer = server.at(at, move |snapshot, offset| {
        let path: Vec<_> = path.into_iter().map(|range| snapshot.span(range)).collect();
        let graph = ide::graph(&snapshot.document, offset, &path)?;
        let block =
            |(index, span)| json!({ "id": format!("b{index}"), "range": snapshot.range(span) });
        Some(json!({
            "function": graph.function,
            "version": snapshot.version,
            "range": snapshot.range(graph.span),
            "dot": graph.dot,
            "blocks": graph.blocks.into_iter().enumerate().map(block).collect::<Value>(),
        }))
    });
    answer.await
}
