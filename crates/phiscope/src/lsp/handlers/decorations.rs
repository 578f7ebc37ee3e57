//! Semantic tokens and inlay hints.

use ide::{ClassifiedName, NameClass};
use ir::FileSpan;
use tower_lsp::jsonrpc::Result;
use tower_lsp::lsp_types::*;

use crate::lsp::{Server, Snapshot};

/// A longer document has tokens only by range.
const MAX_FULL_BYTES: u32 = 2 << 20;

const TYPES: [&str; 10] = [
    "function",
    "variable",
    "parameter",
    "label",
    "type",
    "namespace",
    "decorator",
    "property",
    "keyword",
    "regexp",
];
const DECLARATION: u32 = 1;
const STATIC: u32 = 2;
const READONLY: u32 = 4;

pub(super) fn token_options() -> SemanticTokensOptions {
    SemanticTokensOptions {
        legend: SemanticTokensLegend {
            token_types: TYPES.map(SemanticTokenType::new).into(),
            token_modifiers: ["declaration", "static", "readonly"]
                .map(SemanticTokenModifier::new)
                .into(),
        },
        range: Some(true),
        full: Some(SemanticTokensFullOptions::Bool(true)),
        ..Default::default()
    }
}

pub(super) async fn all_tokens(
    server: &Server,
    params: SemanticTokensParams,
) -> Result<Option<SemanticTokensResult>> {
    let answer = server.with_snapshot(&params.text_document.uri, |snapshot, _| {
        let length = snapshot.document.len();
        (length <= MAX_FULL_BYTES).then(|| tokens(snapshot, FileSpan::new(0, length)).into())
    });
    answer.await
}

pub(super) async fn tokens_in_range(
    server: &Server,
    params: SemanticTokensRangeParams,
) -> Result<Option<SemanticTokensRangeResult>> {
    let answer = server.with_snapshot(&params.text_document.uri, move |snapshot, _| {
        Some(tokens(snapshot, snapshot.span(params.range)).into())
    });
    answer.await
}

fn tokens(snapshot: &Snapshot, span: FileSpan) -> SemanticTokens {
    let mut previous = Position::default();
    let encode = |ClassifiedName { span, class, is_definition }| {
        let Range { start, end } =
            Some(snapshot.range(span)).filter(|it| it.start.line == it.end.line)?;
        let (name, modifiers) = match class {
            NameClass::Function => ("function", 0),
            NameClass::Global => ("variable", STATIC),
            NameClass::Constant => ("variable", STATIC | READONLY),
            NameClass::Parameter => ("parameter", 0),
            NameClass::Value => ("variable", 0),
            NameClass::Block => ("label", 0),
            NameClass::Type => ("type", 0),
            NameClass::Comdat => ("namespace", 0),
            NameClass::Attributes => ("decorator", 0),
            NameClass::Metadata => ("property", 0),
            NameClass::Directive => ("keyword", 0),
            NameClass::Regex => ("regexp", 0),
        };
        let column = if start.line == previous.line { previous.character } else { 0 };
        let token = SemanticToken {
            delta_line: start.line - previous.line,
            delta_start: start.character - column,
            length: end.character - start.character,
            token_type: TYPES.iter().position(|&it| it == name)? as u32,
            token_modifiers_bitset: modifiers | if is_definition { DECLARATION } else { 0 },
        };
        previous = start;
        Some(token)
    };
    let names = ide::classify_names(&snapshot.document, span);
    SemanticTokens { result_id: None, data: names.into_iter().filter_map(encode).collect() }
}

pub(super) async fn inlay_hints(
    server: &Server,
    params: InlayHintParams,
) -> Result<Option<Vec<InlayHint>>> {
    let (owned, settings) = (server.clone(), server.settings());
    let answer = server.with_snapshot(&params.text_document.uri, move |snapshot, _| {
        let (document, span) = (&snapshot.document, snapshot.span(params.range));
        let mut inlays = super::pairs::values(&owned, snapshot, span);
        if settings.inlay_hints.implicit_numbers {
            inlays.extend(ide::implicit_numbers(document, span));
        }
        if settings.inlay_hints.predecessors {
            inlays.extend(ide::predecessors(document, span));
        }
        inlays.sort_by_key(|inlay| inlay.offset);
        let convert = |ide::Inlay { offset, text }| InlayHint {
            position: snapshot.position(offset),
            label: text.trim().to_owned().into(),
            padding_left: Some(text.starts_with(' ')),
            padding_right: Some(text.ends_with(' ')),
            kind: None,
            text_edits: None,
            tooltip: None,
            data: None,
        };
        Some(
            inlays
                .into_iter()
                .map(convert)
                .chain(owned.annotations.hints(snapshot, span))
                .collect(),
        )
    });
    answer.await
}
