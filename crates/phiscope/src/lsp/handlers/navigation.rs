//! Definitions, references, highlights and renaming.

use tower_lsp::jsonrpc::Result;
use tower_lsp::lsp_types::*;

use crate::lsp::{Server, errors};

pub(super) async fn definition(
    server: &Server,
    params: GotoDefinitionParams,
) -> Result<Option<GotoDefinitionResponse>> {
    let found = server.at(params.text_document_position_params, |snapshot, offset| {
        let definition = ide::definition(&snapshot.document, offset)?;
        Some((snapshot.location(definition.span), definition.declared))
    });
    let Some((here, declared)) = found.await? else { return Ok(None) };
    let elsewhere = match declared.filter(|name| !name.is_intrinsic()) {
        Some(name) => server.exporters(name).await?,
        None => Vec::new(),
    };
    Ok(Some(if elsewhere.is_empty() { vec![here] } else { elsewhere }.into()))
}

pub(super) async fn references(
    server: &Server,
    params: ReferenceParams,
) -> Result<Option<Vec<Location>>> {
    let answer = server.at(params.text_document_position, move |snapshot, offset| {
        let all = ide::references(&snapshot.document, offset).into_iter();
        let wanted = all.filter(|it| params.context.include_declaration || !it.is_definition);
        Some(wanted.map(|it| snapshot.location(it.span)).collect())
    });
    answer.await
}

pub(super) async fn highlights(
    server: &Server,
    params: DocumentHighlightParams,
) -> Result<Option<Vec<DocumentHighlight>>> {
    let answer = server.at(params.text_document_position_params, |snapshot, offset| {
        let convert = |ide::Occurrence { span, is_definition }| DocumentHighlight {
            range: snapshot.range(span),
            kind: Some(match is_definition {
                true => DocumentHighlightKind::WRITE,
                false => DocumentHighlightKind::READ,
            }),
        };
        Some(ide::highlights(&snapshot.document, offset).into_iter().map(convert).collect())
    });
    answer.await
}

pub(super) async fn prepare_rename(
    server: &Server,
    params: TextDocumentPositionParams,
) -> Result<Option<PrepareRenameResponse>> {
    let answer = server.at(params, |snapshot, offset| {
        let span = ide::prepare_rename(&snapshot.document, offset)?;
        Some(PrepareRenameResponse::Range(snapshot.range(span)))
    });
    answer.await
}

pub(super) async fn rename(server: &Server, params: RenameParams) -> Result<Option<WorkspaceEdit>> {
    let owned = server.clone();
    let answer = server.at(params.text_document_position, move |snapshot, offset| {
        let edits = ide::rename(&snapshot.document, offset, &params.new_name);
        Ok(Some(owned.workspace_edit(snapshot, &edits.map_err(errors::failed)?)))
    });
    answer.await?
}
