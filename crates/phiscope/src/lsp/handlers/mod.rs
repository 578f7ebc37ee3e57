//! Which methods the server answers. Each is one line that delegates to a file of this folder.

mod actions;
mod analyses;
mod bitcode;
mod calls;
mod capabilities;
mod commands;
mod decorations;
mod extract;
mod frames;
mod graph;
mod hover;
mod lenses;
mod navigation;
mod offers;
mod outline;
mod pairs;
mod passes;
mod rename;
mod tests;
mod toolchains;
mod typing;

use tower_lsp::jsonrpc::Result;
use tower_lsp::lsp_types::request::Request;
use tower_lsp::lsp_types::*;
use tower_lsp::{ClientSocket, LanguageServer, LspService};

use super::support::Support;
use super::{Server, protocol};

pub(super) fn service() -> (LspService<Server>, ClientSocket) {
    let builder = LspService::build(Server::new)
        .custom_method(protocol::GetGraph::METHOD, graph::graph)
        .custom_method(protocol::GetFrame::METHOD, frames::frame)
        .custom_method(protocol::GetLogStep::METHOD, passes::logs::step)
        .custom_method(protocol::FindTests::METHOD, tests::find)
        .custom_method(protocol::RunTests::METHOD, tests::run)
        .custom_method(protocol::ListToolchains::METHOD, toolchains::list)
        .custom_method(protocol::ListPasses::METHOD, toolchains::passes);
    #[cfg(debug_assertions)]
    let builder = builder.custom_method("phiscope/panic", panic_on_request);
    builder.finish()
}

/// Stands in for a bug, so that tests can see the server outlive one. No release has it.
#[cfg(debug_assertions)]
async fn panic_on_request(_: &Server, params: serde_json::Value) -> Result<()> {
    if params["blocking"] == true {
        return super::server::run_blocking(|_| panic!("a test asked for this")).await;
    }
    panic!("a test asked for this")
}

#[tower_lsp::async_trait]
impl LanguageServer for Server {
    async fn initialize(&self, params: InitializeParams) -> Result<InitializeResult> {
        self.support
            .get_or_init(|| Support::read(&params.capabilities.experimental.unwrap_or_default()));
        let folders = params.workspace_folders.into_iter().flatten().map(|folder| folder.uri);
        folders.chain(params.root_uri).for_each(|folder| self.folders.add(folder));
        self.configure(&params.initialization_options.unwrap_or_default());
        let version = Some(env!("CARGO_PKG_VERSION").into());
        let server_info = Some(ServerInfo { name: "phiscope".into(), version });
        Ok(InitializeResult { capabilities: capabilities::of(self), server_info })
    }

    async fn initialized(&self, _: InitializedParams) {
        self.register();
        self.ask_for_settings();
        self.follow_projects();
        self.reindex(self.folders.all());
    }

    async fn shutdown(&self) -> Result<()> {
        Ok(())
    }

    async fn did_change_configuration(&self, params: DidChangeConfigurationParams) {
        if !self.configure(&params.settings) {
            self.ask_for_settings();
        }
    }

    async fn did_change_workspace_folders(&self, params: DidChangeWorkspaceFoldersParams) {
        params.event.removed.iter().for_each(|folder| self.folders.remove(&folder.uri));
        params.event.added.iter().for_each(|folder| self.folders.add(folder.uri.clone()));
        self.forget_folders(params.event.removed.into_iter().map(|folder| folder.uri));
        self.reindex(params.event.added.into_iter().map(|folder| folder.uri));
    }

    async fn did_open(&self, params: DidOpenTextDocumentParams) {
        self.open(params.text_document);
    }

    async fn did_change(&self, params: DidChangeTextDocumentParams) {
        self.change(params);
    }

    async fn did_save(&self, params: DidSaveTextDocumentParams) {
        self.verify_saved(&params.text_document.uri);
    }

    async fn did_close(&self, params: DidCloseTextDocumentParams) {
        self.close(&params.text_document.uri);
        self.reindex([params.text_document.uri]);
    }

    async fn did_change_watched_files(&self, params: DidChangeWatchedFilesParams) {
        if params.changes.iter().any(|it| it.uri.path().ends_with(crate::project::FILE_NAME)) {
            self.projects.look_again();
        }
        self.reindex(params.changes.into_iter().map(|change| change.uri));
    }

    // Language features.

    async fn goto_definition(
        &self,
        params: GotoDefinitionParams,
    ) -> Result<Option<GotoDefinitionResponse>> {
        navigation::definition(self, params).await
    }

    async fn references(&self, params: ReferenceParams) -> Result<Option<Vec<Location>>> {
        navigation::references(self, params).await
    }

    async fn document_highlight(
        &self,
        params: DocumentHighlightParams,
    ) -> Result<Option<Vec<DocumentHighlight>>> {
        navigation::highlights(self, params).await
    }

    async fn prepare_rename(
        &self,
        params: TextDocumentPositionParams,
    ) -> Result<Option<PrepareRenameResponse>> {
        rename::prepare(self, params).await
    }

    async fn rename(&self, params: RenameParams) -> Result<Option<WorkspaceEdit>> {
        rename::rename(self, params).await
    }

    async fn document_symbol(
        &self,
        params: DocumentSymbolParams,
    ) -> Result<Option<DocumentSymbolResponse>> {
        outline::symbols(self, params).await
    }

    async fn folding_range(&self, params: FoldingRangeParams) -> Result<Option<Vec<FoldingRange>>> {
        outline::folds(self, params).await
    }

    async fn prepare_call_hierarchy(
        &self,
        params: CallHierarchyPrepareParams,
    ) -> Result<Option<Vec<CallHierarchyItem>>> {
        calls::prepare(self, params).await
    }

    async fn incoming_calls(
        &self,
        params: CallHierarchyIncomingCallsParams,
    ) -> Result<Option<Vec<CallHierarchyIncomingCall>>> {
        calls::callers(self, params).await
    }

    async fn outgoing_calls(
        &self,
        params: CallHierarchyOutgoingCallsParams,
    ) -> Result<Option<Vec<CallHierarchyOutgoingCall>>> {
        calls::callees(self, params).await
    }

    async fn semantic_tokens_full(
        &self,
        params: SemanticTokensParams,
    ) -> Result<Option<SemanticTokensResult>> {
        decorations::all_tokens(self, params).await
    }

    async fn semantic_tokens_range(
        &self,
        params: SemanticTokensRangeParams,
    ) -> Result<Option<SemanticTokensRangeResult>> {
        decorations::tokens_in_range(self, params).await
    }

    async fn inlay_hint(&self, params: InlayHintParams) -> Result<Option<Vec<InlayHint>>> {
        decorations::inlay_hints(self, params).await
    }

    async fn completion(&self, params: CompletionParams) -> Result<Option<CompletionResponse>> {
        typing::completion(self, params).await
    }

    async fn signature_help(&self, params: SignatureHelpParams) -> Result<Option<SignatureHelp>> {
        typing::signature_help(self, params).await
    }

    async fn symbol(
        &self,
        params: WorkspaceSymbolParams,
    ) -> Result<Option<Vec<SymbolInformation>>> {
        self.workspace_symbols(params.query).await.map(Some)
    }

    async fn formatting(&self, params: DocumentFormattingParams) -> Result<Option<Vec<TextEdit>>> {
        typing::format(self, &params.text_document.uri, None).await
    }

    async fn range_formatting(
        &self,
        params: DocumentRangeFormattingParams,
    ) -> Result<Option<Vec<TextEdit>>> {
        typing::format(self, &params.text_document.uri, Some(params.range)).await
    }

    async fn hover(&self, params: HoverParams) -> Result<Option<Hover>> {
        hover::hover(self, params).await
    }

    async fn code_lens(&self, params: CodeLensParams) -> Result<Option<Vec<CodeLens>>> {
        lenses::lenses(self, params).await
    }

    // Fixes and passes.

    async fn code_action(&self, params: CodeActionParams) -> Result<Option<CodeActionResponse>> {
        actions::list(self, params).await
    }

    async fn code_action_resolve(&self, action: CodeAction) -> Result<CodeAction> {
        actions::resolve(self, action).await
    }

    async fn execute_command(&self, params: ExecuteCommandParams) -> Result<Option<LSPAny>> {
        commands::execute(self, params).await.map(Some)
    }
}
