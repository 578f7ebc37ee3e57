//! Lets the user change the LLVM from a message that one gave.

use std::sync::Arc;

use toolchain::Opt;
use tower_lsp::jsonrpc::Result;
use tower_lsp::lsp_types::MessageType;

use super::server::run_blocking;
use super::settings::Settings;
use super::{Server, errors};

/// The extension knows this answer, and opens its own picker for it.
pub(super) const CHOOSE: &str = "Choose LLVM…";

impl Server {
    /// Shows what an LLVM said, with the offer of another.
    pub(super) fn tell_about_llvm(&self, message: String) {
        let server = self.clone();
        tokio::spawn(async move {
            if server.ask(MessageType::WARNING, message, &[CHOOSE]).await.is_some()
                && let Err(error) = server.switch_llvm().await
            {
                server.tell(MessageType::ERROR, error.message.into());
            }
        });
    }

    /// Asks for one of the LLVMs on `PATH`. A server cannot save a setting, so the choice holds
    /// until the client sends its settings again.
    pub(super) async fn switch_llvm(&self) -> Result<()> {
        let all = run_blocking(|_| Opt::all()).await?;
        if all.is_empty() {
            return Err(errors::failed("There is no opt on PATH. Name one in the setting `opt`."));
        }
        let title = |opt: &Opt| format!("{} ({})", opt.engine(), opt.path().display());
        let titles: Vec<_> = all.iter().map(title).collect();
        let question = "Which LLVM is to run passes and verify files?".into();
        if let Some(index) = self.ask(MessageType::INFO, question, &titles).await {
            let mut settings = Settings::clone(&self.settings());
            settings.opt = all[index].path().to_string_lossy().into();
            self.replace_settings(Arc::new(settings));
        }
        Ok(())
    }
}
