//! `phiscope/cfg`.

use tower_lsp::jsonrpc::Result;

use crate::lsp::Server;
use crate::lsp::protocol::{Graph, GraphNode, GraphParams};

pub(super) async fn graph(server: &Server, params: GraphParams) -> Result<Option<Graph>> {
    let GraphParams { text_document, position, path, around } = params;
    let answer = server.with_snapshot(&text_document.uri, move |snapshot, _| {
        let path: Vec<_> = path.into_iter().map(|range| snapshot.span(range)).collect();
        let options =
            ide::GraphOptions { path: &path, around: around.map(|it| snapshot.offset(it)) };
        let graph = ide::graph(&snapshot.document, snapshot.offset(position), options)?;
        let node = |ide::GraphNode { id, span }| GraphNode { id, range: snapshot.range(span) };
        Some(Graph {
            function: graph.function,
            version: snapshot.version,
            range: snapshot.range(graph.span),
            dot: graph.dot,
            blocks: graph.blocks.into_iter().map(node).collect(),
            stubs: graph.stubs.into_iter().map(node).collect(),
            folded: graph.folded,
        })
    });
    answer.await
}
