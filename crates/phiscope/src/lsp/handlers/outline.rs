//! A document's symbols and folds.

use ide::Entry;
use tower_lsp::jsonrpc::Result;
use tower_lsp::lsp_types::*;

use crate::lsp::Server;
use crate::lsp::convert::symbol_kind;

pub(super) async fn symbols(
    server: &Server,
    params: DocumentSymbolParams,
) -> Result<Option<DocumentSymbolResponse>> {
    let owned = server.clone();
    let answer = server.with_snapshot(&params.text_document.uri, move |snapshot, _| {
        let kinds = &owned.support().document_symbol_kinds;
        let block_kind = kinds.choose(SymbolKind::KEY, SymbolKind::FIELD);
        #[expect(deprecated, reason = "the field cannot be left out")]
        let symbol = |name, kind, span, name_span| DocumentSymbol {
            name,
            kind,
            range: snapshot.range(span),
            selection_range: snapshot.range(name_span),
            detail: None,
            children: None,
            tags: None,
            deprecated: None,
        };
        let convert = |entry: Entry| {
            let blocks = entry.blocks(&snapshot.document).into_iter();
            let blocks = blocks.map(|(name, span, label)| symbol(name, block_kind, span, label));
            DocumentSymbol {
                detail: entry.detail(&snapshot.document),
                children: Some(blocks.collect()).filter(|blocks: &Vec<_>| !blocks.is_empty()),
                ..symbol(
                    entry.symbol.to_string(),
                    symbol_kind(entry.kind, kinds),
                    entry.span,
                    entry.name_span,
                )
            }
        };
        let symbols = ide::outline(&snapshot.document).map(convert);
        Some(match owned.support().nested_symbols {
            true => DocumentSymbolResponse::Nested(symbols.collect()),
            false => DocumentSymbolResponse::Flat(
                symbols.flat_map(|it| flatten(&snapshot.uri, it, None)).collect(),
            ),
        })
    });
    answer.await
}

/// A symbol and then its children, which name it as their container.
fn flatten(uri: &Url, symbol: DocumentSymbol, container: Option<&str>) -> Vec<SymbolInformation> {
    #[expect(deprecated, reason = "the field cannot be left out")]
    let own = SymbolInformation {
        name: symbol.name.clone(),
        kind: symbol.kind,
        location: Location::new(uri.clone(), symbol.range),
        container_name: container.map(String::from),
        tags: None,
        deprecated: None,
    };
    let children = symbol.children.into_iter().flatten();
    std::iter::once(own)
        .chain(children.flat_map(|it| flatten(uri, it, Some(&symbol.name))))
        .collect()
}

pub(super) async fn folds(
    server: &Server,
    params: FoldingRangeParams,
) -> Result<Option<Vec<FoldingRange>>> {
    let answer = server.with_snapshot(&params.text_document.uri, |snapshot, _| {
        let convert = |fold: ide::Fold| FoldingRange {
            start_line: fold.first_line,
            end_line: fold.last_line,
            kind: fold.is_comment.then_some(FoldingRangeKind::Comment),
            ..FoldingRange::default()
        };
        Some(ide::folds(&snapshot.document).into_iter().map(convert).collect())
    });
    answer.await
}
