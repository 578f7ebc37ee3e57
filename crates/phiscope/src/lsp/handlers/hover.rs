//! Hovers.

use tower_lsp::jsonrpc::Result;
use tower_lsp::lsp_types::{Hover, HoverContents, HoverParams};

use crate::lsp::{Server, markup};

pub(super) async fn hover(server: &Server, params: HoverParams) -> Result<Option<Hover>> {
    let at = params.text_document_position_params;
    let path = at.text_document.uri.to_file_path().ok();
    let folder = path.and_then(|path| Some(path.parent()?.to_owned()));
    let owned = server.clone();
    let answer = server.at(at, move |snapshot, offset| {
        let document = &snapshot.document;
        let frames = preview::frames::is_in_coroutine(document, offset)
            .then(|| owned.frame_confirmation(snapshot));
        let context = ide::HoverContext { folder, frames: frames.flatten() };
        let hover = ide::hover(document, offset, &context)?;
        let contents = HoverContents::Markup(markup::content(
            &hover.markdown,
            owned.support().markdown_hovers,
        ));
        Some(Hover { contents, range: Some(snapshot.range(hover.span)) })
    });
    answer.await
}
