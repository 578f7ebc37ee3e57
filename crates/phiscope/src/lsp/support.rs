//! What the client says that it can do. Whatever it leaves out, it cannot.
//!
//! The capabilities are read from their JSON. tower-lsp's types would refuse `initialize` over one
//! enumeration value that they do not know, and LSP lets a client send such values.

use serde_json::{Map, Value};

use super::convert::Encoding;

/// Every client knows the kinds of symbols, and of completions, up to this one.
const LAST_BASIC_KIND: u64 = 18;

pub(super) struct Support {
    pub(super) encoding: Encoding,
    /// It has phiscope's own views, as the VS Code extension does.
    pub(super) views: bool,
    /// The user does not trust the workspace, so no relative path may lead into it.
    pub(super) is_untrusted: bool,

    pub(super) markdown_hovers: bool,
    pub(super) markdown_completions: bool,
    pub(super) markdown_signatures: bool,
    pub(super) parameter_offsets: bool,
    pub(super) nested_symbols: bool,
    pub(super) prepare_rename: bool,
    pub(super) document_symbol_kinds: Kinds,
    pub(super) workspace_symbol_kinds: Kinds,
    pub(super) completion_kinds: Kinds,

    pub(super) related_information: bool,
    pub(super) code_descriptions: bool,
    pub(super) diagnostic_data: bool,

    pub(super) action_literals: bool,
    pub(super) preferred_actions: bool,
    /// It can ask for an action's edit once the action is chosen.
    pub(super) resolves_edits: bool,
    pub(super) apply_edit: bool,
    pub(super) versioned_edits: bool,

    pub(super) configuration: bool,
    pub(super) registers_configuration: bool,
    pub(super) registers_watchers: bool,
    pub(super) refreshes_hints: bool,
    pub(super) refreshes_lenses: bool,
    pub(super) progress: bool,
    pub(super) show_document: bool,
}

/// The values of an enumeration that the client knows.
pub(super) struct Kinds {
    /// A client that lists its kinds also promises to cope with any other.
    takes_any: bool,
}

impl Kinds {
    pub(super) fn choose<K: serde::Serialize>(&self, wanted: K, basic: K) -> K {
        let is_basic = super::protocol::to_json(&wanted).as_u64() <= Some(LAST_BASIC_KIND);
        if self.takes_any || is_basic { wanted } else { basic }
    }
}

/// Puts the capabilities of an `initialize` where tower-lsp takes any JSON, for [`Support::read`].
pub(super) fn shield_capabilities(params: &mut Map<String, Value>) {
    let declared = params.remove("capabilities").unwrap_or_default();
    let shielded = Map::from_iter([("experimental".to_owned(), declared)]);
    params.insert("capabilities".into(), shielded.into());
    // Another enumeration, and the server does not trace.
    params.remove("trace");
}

impl Support {
    pub(super) fn read(capabilities: &Value) -> Self {
        let list = |path: &str| capabilities.pointer(path).and_then(Value::as_array);
        let has = |path: &str| capabilities.pointer(path).is_some_and(|value| value == true);
        let lists = |path: &str, item: &str| list(path).is_some_and(|it| it.contains(&item.into()));
        let kinds = |path: &str| Kinds { takes_any: list(path).is_some() };
        // The formats are in the client's order of preference.
        let prefers_markdown = |path: &str| {
            let mut formats = list(path).into_iter().flatten();
            formats
                .find(|it| *it == "markdown" || *it == "plaintext")
                .is_some_and(|it| it == "markdown")
        };
        Self {
            encoding: match lists("/general/positionEncodings", "utf-8") {
                true => Encoding::Utf8,
                false => Encoding::Utf16,
            },
            views: has("/experimental/phiscope/views"),
            is_untrusted: has("/experimental/phiscope/untrusted"),

            markdown_hovers: prefers_markdown("/textDocument/hover/contentFormat"),
            markdown_completions: prefers_markdown(
                "/textDocument/completion/completionItem/documentationFormat",
            ),
            markdown_signatures: prefers_markdown(
                "/textDocument/signatureHelp/signatureInformation/documentationFormat",
            ),
            parameter_offsets: has(
                "/textDocument/signatureHelp/signatureInformation/parameterInformation/labelOffsetSupport",
            ),
            nested_symbols: has("/textDocument/documentSymbol/hierarchicalDocumentSymbolSupport"),
            prepare_rename: has("/textDocument/rename/prepareSupport"),
            document_symbol_kinds: kinds("/textDocument/documentSymbol/symbolKind/valueSet"),
            workspace_symbol_kinds: kinds("/workspace/symbol/symbolKind/valueSet"),
            completion_kinds: kinds("/textDocument/completion/completionItemKind/valueSet"),

            related_information: has("/textDocument/publishDiagnostics/relatedInformation"),
            code_descriptions: has("/textDocument/publishDiagnostics/codeDescriptionSupport"),
            diagnostic_data: has("/textDocument/publishDiagnostics/dataSupport"),

            action_literals: capabilities
                .pointer("/textDocument/codeAction/codeActionLiteralSupport")
                .is_some_and(Value::is_object),
            preferred_actions: has("/textDocument/codeAction/isPreferredSupport"),
            resolves_edits: has("/textDocument/codeAction/dataSupport")
                && lists("/textDocument/codeAction/resolveSupport/properties", "edit"),
            apply_edit: has("/workspace/applyEdit"),
            versioned_edits: has("/workspace/workspaceEdit/documentChanges"),

            configuration: has("/workspace/configuration"),
            registers_configuration: has("/workspace/didChangeConfiguration/dynamicRegistration"),
            registers_watchers: has("/workspace/didChangeWatchedFiles/dynamicRegistration"),
            refreshes_hints: has("/workspace/inlayHint/refreshSupport"),
            refreshes_lenses: has("/workspace/codeLens/refreshSupport"),
            progress: has("/window/workDoneProgress"),
            show_document: has("/window/showDocument/support"),
        }
    }
}
