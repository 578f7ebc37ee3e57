//! Control-flow graphs.

use serde::{Deserialize, Serialize};
use tower_lsp::lsp_types::{Position, Range, TextDocumentIdentifier};
use ts_rs::TS;

#[derive(Deserialize, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub(crate) struct GraphParams {
    #[ts(type = "lsp.TextDocumentIdentifier")]
    pub(crate) text_document: TextDocumentIdentifier,
    #[ts(type = "lsp.Position")]
    pub(crate) position: Position,
    /// The blocks that hold these ranges are marked.
    #[serde(default)]
    #[ts(type = "lsp.Range[]")]
    pub(crate) path: Vec<Range>,
    /// Asks for a graph that is quick to lay out, with what is far from this place folded.
    #[ts(optional, type = "lsp.Position")]
    pub(crate) around: Option<Position>,
}

#[derive(Deserialize, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Graph {
    /// Without its `@`.
    pub(crate) function: String,
    pub(crate) version: Option<i32>,
    #[ts(type = "lsp.Range")]
    pub(crate) range: Range,
    pub(crate) dot: String,
    /// The blocks that are drawn.
    pub(crate) blocks: Vec<GraphNode>,
    /// Small nodes that stand for a block which is far away or folded.
    pub(crate) stubs: Vec<GraphNode>,
    /// How many blocks are not drawn.
    pub(crate) folded: usize,
}

#[derive(Deserialize, Serialize, TS)]
pub(crate) struct GraphNode {
    /// Its id in the DOT.
    pub(crate) id: String,
    #[ts(type = "lsp.Range")]
    pub(crate) range: Range,
}

/// The `data` of a diagnostic that is about a path through the function.
#[derive(Deserialize, Serialize, TS)]
pub(crate) struct DiagnosticData {
    #[ts(type = "lsp.Range[]")]
    pub(crate) path: Vec<Range>,
}
