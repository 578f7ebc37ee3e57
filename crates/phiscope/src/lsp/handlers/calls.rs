//! The call hierarchy. An item is found by its name, which outlives edits, and stands at the
//! function's definition if the workspace has one.

use std::collections::HashMap;

use ide::{Calls, Entry, Linkable, Sharing};
use ir::{FileSpan, Symbol};
use tower_lsp::jsonrpc::Result;
use tower_lsp::lsp_types::*;

use crate::lsp::modules::{Module, Workspace};
use crate::lsp::{Server, Snapshot};

pub(super) async fn prepare(
    server: &Server,
    params: CallHierarchyPrepareParams,
) -> Result<Option<Vec<CallHierarchyItem>>> {
    let TextDocumentPositionParams { text_document, position } =
        params.text_document_position_params;
    let answer = server.with_workspace(&text_document.uri, move |whole, workspace| {
        let offset = whole.offset(position);
        let module = whole.module_at(offset);
        let function = ide::callable_at(&module.document, offset);
        function.map(|it| at_definitions(workspace, whole, &module, &[&it])).transpose()
    });
    answer.await
}

pub(super) async fn callers(
    server: &Server,
    CallHierarchyIncomingCallsParams { item: callee, .. }: CallHierarchyIncomingCallsParams,
) -> Result<Option<Vec<CallHierarchyIncomingCall>>> {
    let answer = server.with_workspace(&callee.uri, move |whole, workspace| {
        let snapshot = &whole.module_at(whole.offset(callee.selection_range.start));
        let name = preview::function_named(&snapshot.document, &callee.name);
        let in_module = |module: &Snapshot| {
            let convert = |Calls { function, sites }| CallHierarchyIncomingCall {
                from: item(module, &function),
                from_ranges: ranges(module, &sites),
            };
            ide::callers(&module.document, name).into_iter().map(convert).collect::<Vec<_>>()
        };
        let mut all = in_module(snapshot);
        workspace.for_each_sharing(whole, name, |other| all.extend(in_module(other)))?;
        Ok(Some(all))
    });
    answer.await
}

pub(super) async fn callees(
    server: &Server,
    CallHierarchyOutgoingCallsParams { item: caller, .. }: CallHierarchyOutgoingCallsParams,
) -> Result<Option<Vec<CallHierarchyOutgoingCall>>> {
    let answer = server.with_workspace(&caller.uri, move |whole, workspace| {
        let snapshot = &whole.module_at(whole.offset(caller.selection_range.start));
        let name = preview::function_named(&snapshot.document, &caller.name);
        let calls = ide::callees(&snapshot.document, name);
        let functions: Vec<_> = calls.iter().map(|it| &it.function).collect();
        let items = at_definitions(workspace, whole, snapshot, &functions)?;
        let convert = |(to, calls): (_, &Calls)| CallHierarchyOutgoingCall {
            to,
            from_ranges: ranges(snapshot, &calls.sites),
        };
        Ok(Some(items.into_iter().zip(&calls).map(convert).collect()))
    });
    answer.await
}

/// An item for each of the `functions` of `snapshot`, which is `whole` or a part of it.
fn at_definitions(
    workspace: &Workspace<'_>,
    whole: &Snapshot,
    snapshot: &Snapshot,
    functions: &[&Entry],
) -> Result<Vec<CallHierarchyItem>> {
    let declared = |function: &Entry| {
        let Symbol::Global(name) = function.symbol else { return None };
        (function.is_declaration && ide::is_external(&snapshot.document, name)).then_some(name)
    };
    let modules = match functions.iter().any(|it| declared(it).is_some()) {
        true => workspace.modules_around(whole)?.unwrap_or_default(),
        false => Vec::new(),
    };
    let all: Vec<Linkable<'_>> = modules.iter().map(Module::linkable).collect();
    let mut read: HashMap<usize, Option<Snapshot>> = HashMap::new();
    let mut items = Vec::new();
    for function in functions {
        let mut defined = None;
        if let Some(name) = declared(function).filter(|_| !all.is_empty())
            && let Some(index) = Sharing::of(&all, name).definition
        {
            if !read.contains_key(&index) {
                read.extend([(index, workspace.snapshot(&modules[index])?)]);
            }
            defined = read[&index].as_ref().and_then(|other| {
                let offset = ide::external_offset(&other.document, name)?;
                Some(item(other, &ide::callable_at(&other.document, offset)?))
            });
        }
        items.push(defined.unwrap_or_else(|| item(snapshot, function)));
    }
    Ok(items)
}

fn ranges(snapshot: &Snapshot, sites: &[FileSpan]) -> Vec<Range> {
    sites.iter().map(|&site| snapshot.range(site)).collect()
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
