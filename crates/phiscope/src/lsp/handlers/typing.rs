//! Completion, signature help and formatting.

use ide::CompletionKind;
use ir::FileSpan;
use tower_lsp::jsonrpc::Result;
use tower_lsp::lsp_types::*;

use crate::lsp::{Server, markup};

pub(super) async fn completion(
    server: &Server,
    params: CompletionParams,
) -> Result<Option<CompletionResponse>> {
    let owned = server.clone();
    let answer = server.at(params.text_document_position, move |snapshot, offset| {
        let support = owned.support();
        let ide::Completions { span, items } = ide::completions(&snapshot.document, offset)?;
        let range = snapshot.range(span);
        let convert = |(rank, item): (usize, ide::Completion)| CompletionItem {
            kind: Some(match item.kind {
                CompletionKind::Keyword => CompletionItemKind::KEYWORD,
                CompletionKind::Type => support
                    .completion_kinds
                    .choose(CompletionItemKind::STRUCT, CompletionItemKind::CLASS),
                CompletionKind::Value => CompletionItemKind::VARIABLE,
                CompletionKind::Block => CompletionItemKind::REFERENCE,
                CompletionKind::Function => CompletionItemKind::FUNCTION,
            }),
            detail: Some(item.detail).filter(|detail| !detail.is_empty()),
            documentation: item
                .description
                .map(|it| documentation(it, support.markdown_completions)),
            sort_text: Some(format!("{rank:04}")),
            text_edit: Some(TextEdit::new(range, item.text.clone()).into()),
            additional_text_edits: item.declaration.map(|edit| vec![snapshot.text_edit(&edit)]),
            label: item.text,
            ..CompletionItem::default()
        };
        // The list is filtered and cut short here, so the next character needs a new one.
        let items = items.into_iter().enumerate().map(convert).collect();
        Some(CompletionList { is_incomplete: true, items }.into())
    });
    answer.await
}

fn documentation(markdown: &str, is_supported: bool) -> Documentation {
    match markup::content(markdown, is_supported) {
        content if is_supported => Documentation::MarkupContent(content),
        plain => Documentation::String(plain.value),
    }
}

pub(super) async fn signature_help(
    server: &Server,
    params: SignatureHelpParams,
) -> Result<Option<SignatureHelp>> {
    let owned = server.clone();
    let answer = server.at(params.text_document_position_params, move |snapshot, offset| {
        let support = owned.support();
        let help = ide::signature_help(&snapshot.document, offset)?;
        let column = |at: usize| snapshot.encoding.length(&help.label[..at]);
        let parameter = |range: &std::ops::Range<usize>| ParameterInformation {
            label: match support.parameter_offsets {
                true => ParameterLabel::LabelOffsets([column(range.start), column(range.end)]),
                false => ParameterLabel::Simple(help.label[range.clone()].into()),
            },
            documentation: None,
        };
        let signature = SignatureInformation {
            parameters: Some(help.parameters.iter().map(parameter).collect()),
            documentation: help
                .description
                .map(|it| documentation(it, support.markdown_signatures)),
            label: help.label,
            active_parameter: None,
        };
        let active_parameter = Some(help.active as u32);
        Some(SignatureHelp {
            signatures: vec![signature],
            active_signature: Some(0),
            active_parameter,
        })
    });
    answer.await
}

pub(super) async fn format(
    server: &Server,
    uri: &Url,
    range: Option<Range>,
) -> Result<Option<Vec<TextEdit>>> {
    let answer = server.with_snapshot(uri, move |snapshot, _| {
        let span = range.map_or(FileSpan::new(0, snapshot.document.len()), |it| snapshot.span(it));
        Some(
            ide::format(&snapshot.document, span).iter().map(|it| snapshot.text_edit(it)).collect(),
        )
    });
    answer.await
}
