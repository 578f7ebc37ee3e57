//! Keeps the open documents equal to the editor's. Nothing here awaits, so edits stay in order.

use ropey::Rope as Document;
use tower_lsp::lsp_types::{DidChangeTextDocumentParams, TextDocumentItem, Url};

use super::{Server, Snapshot};

impl Server {
    pub(super) fn open(&self, TextDocumentItem { uri, version, text, .. }: TextDocumentItem) {
        let document = Document::from(text);
        let snapshot = Snapshot { uri: uri.clone(), version, document, encoding: self.encoding() };
        self.documents.insert(uri, snapshot);
    }

    pub(super) fn change(&self, params: DidChangeTextDocumentParams) {
        let Some(mut open) = self.documents.get_mut(&params.text_document.uri) else {
            return tracing::warn!("{} changed but is not open", params.text_document.uri);
        };
        open.version = params.text_document.version;
        for change in params.content_changes {
            match change.range {
                Some(range) => {
                    let span = open.span(range);
                    let [start, end] =
                        [span.start, span.end].map(|at| open.document.byte_to_char(at as usize));
                    open.document.remove(start..end);
                    open.document.insert(start, &change.text);
                }
                None => open.document = Document::from(change.text),
            }
        }
    }

    pub(super) fn close(&self, uri: &Url) {
        self.documents.remove(uri);
    }
}
