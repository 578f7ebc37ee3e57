//! A document's symbols, folds and call hierarchy.

use ide::{Calls, Entry};
use ir::Name;
use tower_lsp::jsonrpc::Result;
use tower_lsp::lsp_types::*;

use crate::lsp::convert::symbol_kind;
use crate::lsp::{Server, Snapshot};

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

pub(super) async fn prepare_calls(
    server: &Server,
    params: CallHierarchyPrepareParams,
) -> Result<Option<Vec<CallHierarchyItem>>> {
    let answer = server.at(params.text_document_position_params, |snapshot, offset| {
        Some(vec![item(snapshot, &ide::callable_at(&snapshot.document, offset)?)])
    });
    answer.await
}

pub(super) async fn callers(
    server: &Server,
    params: CallHierarchyIncomingCallsParams,
) -> Result<Option<Vec<CallHierarchyIncomingCall>>> {
    let convert = |from, from_ranges| CallHierarchyIncomingCall { from, from_ranges };
    calls(server, params.item, ide::callers, convert).await
}

pub(super) async fn callees(
    server: &Server,
    params: CallHierarchyOutgoingCallsParams,
) -> Result<Option<Vec<CallHierarchyOutgoingCall>>> {
    let convert = |to, from_ranges| CallHierarchyOutgoingCall { to, from_ranges };
    calls(server, params.item, ide::callees, convert).await
}

/// The item is found by its name, which outlives edits.
async fn calls<T: Send + 'static>(
    server: &Server,
    function: CallHierarchyItem,
    find: fn(&db::Document, Name) -> Vec<Calls>,
    convert: fn(CallHierarchyItem, Vec<Range>) -> T,
) -> Result<Option<Vec<T>>> {
    let answer = server.with_snapshot(&function.uri, move |snapshot, _| {
        let name = preview::function_named(&snapshot.document, &function.name);
        let convert = |Calls { function, sites }| {
            convert(item(snapshot, &function), sites.iter().map(|&it| snapshot.range(it)).collect())
        };
        Some(find(&snapshot.document, name).into_iter().map(convert).collect())
    });
    answer.await
}

fn item(snapshot: &Snapshot, function: &Entry) -> CallHierarchyItem {
    CallHierarchyItem {
        name: function.symbol.to_string(),
        kind: SymbolKind::FUNCTION,
        detail: function.detail(&snapshot.document),
        uri: snapshot.uri.clone(),
        range: snapshot.range(function.span),
        selection_range: snapshot.range(function.name_span),
        tags: None,
        data: None,
    }
}
