//! Definitions, references and highlights.

use tower_lsp::jsonrpc::Result;
use tower_lsp::lsp_types::*;

use crate::lsp::{Server, Snapshot};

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
    let TextDocumentPositionParams { text_document, position } = params.text_document_position;
    let answer = server.with_workspace(&text_document.uri, move |whole, workspace| {
        let in_module = |module: &Snapshot, offset| -> Vec<_> {
            let all = ide::references(&module.document, offset).into_iter();
            let wanted = all.filter(|it| params.context.include_declaration || !it.is_definition);
            wanted.map(|it| module.location(it.span)).collect()
        };
        let offset = whole.offset(position);
        let module = whole.module_at(offset);
        let mut all = in_module(&module, offset);
        if let Some(name) = ide::external_at(&module.document, offset) {
            workspace.for_each_sharing(whole, name, |other| {
                let offset = ide::external_offset(&other.document, name);
                all.extend(offset.into_iter().flat_map(|offset| in_module(other, offset)));
            })?;
        }
        Ok(Some(all))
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
