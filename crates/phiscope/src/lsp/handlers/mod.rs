//! Which methods the server answers. Each is one line that delegates to a file of this folder.

pub(super) mod frames;
mod hover;
mod lenses;
mod passes;

use tower_lsp::jsonrpc::Result;
use tower_lsp::lsp_types::*;
use tower_lsp::{ClientSocket, LanguageServer, LspService};

use super::Server;

pub(super) fn service() -> (LspService<Server>, ClientSocket) {
    let builder = LspService::build(Server::new)
        .custom_method("phiscope/toolchains", passes::list_toolchains)
        .custom_method("phiscope/passes", passes::list_passes);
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

fn capabilities(server: &Server) -> ServerCapabilities {
    ServerCapabilities {
        position_encoding: Some(server.encoding().kind()),
        text_document_sync: Some(TextDocumentSyncCapability::Options(TextDocumentSyncOptions {
            open_close: Some(true),
            change: Some(TextDocumentSyncKind::INCREMENTAL),
            save: Some(TextDocumentSyncSaveOptions::Supported(true)),
            ..Default::default()
        })),

        // Language features.
        hover_provider: Some(true.into()),
        code_lens_provider: Some(CodeLensOptions { resolve_provider: None }),

        // Fixes and passes.
        code_action_provider: Some(CodeActionProviderCapability::Options(CodeActionOptions {
            code_action_kinds: Some(vec![
                CodeActionKind::QUICKFIX,
                CodeActionKind::REFACTOR_REWRITE,
            ]),
            resolve_provider: Some(true),
            ..Default::default()
        })),
        execute_command_provider: Some(ExecuteCommandOptions {
            commands: passes::COMMANDS.map(String::from).into(),
            ..Default::default()
        }),
        ..Default::default()
    }
}

#[tower_lsp::async_trait]
impl LanguageServer for Server {
    async fn initialize(&self, params: InitializeParams) -> Result<InitializeResult> {
        let params = self.initialize.get_or_init(|| params);
        params.initialization_options.iter().for_each(|options| self.configure(options));
        let version = Some(env!("CARGO_PKG_VERSION").into());
        let server_info = Some(ServerInfo { name: "phiscope".into(), version });
        Ok(InitializeResult { capabilities: capabilities(self), server_info })
    }

    async fn initialized(&self, _: InitializedParams) {}

    async fn shutdown(&self) -> Result<()> {
        Ok(())
    }

    async fn did_change_configuration(&self, params: DidChangeConfigurationParams) {
        self.configure(&params.settings);
    }

    async fn did_open(&self, params: DidOpenTextDocumentParams) {
        self.open(params.text_document);
    }

    async fn did_change(&self, params: DidChangeTextDocumentParams) {
        self.change(params);
    }

    async fn did_save(&self, params: DidSaveTextDocumentParams) {
        passes::verify_saved(self, &params.text_document.uri);
    }

    async fn did_close(&self, params: DidCloseTextDocumentParams) {
        self.close(&params.text_document.uri);
        self.frame_confirmations.forget(&params.text_document.uri);
    }

    // Language features.

    async fn hover(&self, params: HoverParams) -> Result<Option<Hover>> {
        hover::hover(self, params).await
    }

    async fn code_lens(&self, params: CodeLensParams) -> Result<Option<Vec<CodeLens>>> {
        lenses::lenses(self, params).await
    }

    // Fixes and passes.

    async fn code_action(&self, params: CodeActionParams) -> Result<Option<CodeActionResponse>> {
        passes::code_actions(self, params).await
    }

    async fn code_action_resolve(&self, action: CodeAction) -> Result<CodeAction> {
        passes::resolve(self, action).await
    }

    async fn execute_command(&self, params: ExecuteCommandParams) -> Result<Option<LSPAny>> {
        passes::execute(self, params).await
    }
}
