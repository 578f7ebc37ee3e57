//! Hovers.

use tower_lsp::jsonrpc::Result;
use tower_lsp::lsp_types::{Hover, HoverContents, HoverParams, MarkupContent, MarkupKind};

use crate::lsp::Server;

pub(super) async fn hover(server: &Server, params: HoverParams) -> Result<Option<Hover>> {
    let at = params.text_document_position_params;
    let path = at.text_document.uri.to_file_path().ok();
    let folder = path.and_then(|path| Some(path.parent()?.to_owned()));
    let owned = server.clone();
    let answer = server.at(at, move |snapshot, offset| {
        let document = &snapshot.document;
        let frames = preview::frames::is_in_coroutine(document, offset)
            .then(|| super::frames::confirmation(&owned, snapshot));
        let context = ide::HoverContext { folder, frames: frames.flatten() };
        let hover = ide::hover(document, offset, &context)?;
        let contents = HoverContents::Markup(markdown(hover.markdown));
        Some(Hover { contents, range: Some(snapshot.range(hover.span)) })
    });
    answer.await
}

pub(super) fn markdown(value: String) -> MarkupContent {
    MarkupContent { kind: MarkupKind::Markdown, value }
}
