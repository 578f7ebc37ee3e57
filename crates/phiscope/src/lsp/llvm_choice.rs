//! Which LLVM a document gets, and how the user changes that from a message that one gave.

use std::sync::atomic::AtomicBool;
use std::sync::{Arc, Mutex, PoisonError};

use dashmap::DashMap;
use ir::Name;
use toolchain::{Error, Opt, OptSettings};
use tower_lsp::jsonrpc::Result;
use tower_lsp::lsp_types::{MessageType, Url};

use super::server::run_blocking;
use super::settings::Settings;
use super::{Server, Snapshot, errors};

/// The extension knows this answer, and opens its own picker for it.
pub(super) const CHOOSE: &str = "Choose LLVM…";

/// For each open document, the `opt` that was last found to read it. Finding one takes a run of
/// each candidate, and the status bar, a save and the frames all ask about the same text.
#[derive(Default)]
pub(super) struct Choices(DashMap<Url, Choice>);

struct Choice {
    revision: u64,
    settings: OptSettings,
    /// Locked while it is being found.
    opt: Arc<Mutex<Option<Opt>>>,
}

impl Choices {
    pub(super) fn forget(&self, uri: &Url) {
        self.0.remove(uri);
    }
}

impl Server {
    /// Relative paths lead from the workspace folder of `file`, if the user trusts it.
    pub(super) fn opt_settings(&self, settings: &Settings, file: Option<&Url>) -> OptSettings {
        let folder = file.filter(|_| !self.support().is_untrusted);
        OptSettings {
            opt: Some(settings.opt.clone()).filter(|choice| !choice.is_empty()),
            arguments: settings.opt_arguments.clone(),
            folder: folder.and_then(|file| self.folders.containing(file)),
        }
    }

    /// The `opt` for a document, or for a pass on one `function` of it. It may run processes.
    pub(super) fn opt_for(
        &self,
        snapshot: &Snapshot,
        function: Option<Name>,
        settings: &Settings,
        cancel: &AtomicBool,
    ) -> std::result::Result<Opt, Error> {
        let (limits, revision) = (settings.limits(cancel), snapshot.revision);
        let settings = self.opt_settings(settings, Some(&snapshot.uri));
        let find = || preview::opt_for(&snapshot.document, function, &settings, &limits);
        let is_open = self.open_snapshot(&snapshot.uri).is_some_and(|it| it.revision == revision);
        if settings.opt.is_some() || function.is_some() || !is_open {
            return find();
        }
        let choices = &self.llvm_choices.0;
        choices
            .remove_if(&snapshot.uri, |_, it| it.revision != revision || it.settings != settings);
        let new = || Choice { revision, settings: settings.clone(), opt: Arc::default() };
        let slot = choices.entry(snapshot.uri.clone()).or_insert_with(new).opt.clone();
        let mut known = slot.lock().unwrap_or_else(PoisonError::into_inner);
        match &*known {
            Some(opt) => Ok(opt.clone()),
            None => Ok(known.insert(find()?).clone()),
        }
    }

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
        let question = "Which LLVM is to run passes and verify files?".into();
        if let Some(path) = self.ask_for_llvm(question).await? {
            let mut settings = Settings::clone(&self.settings());
            settings.opt = path;
            self.replace_settings(Arc::new(settings));
        }
        Ok(())
    }

    /// The path of the `opt` that the user picks among those on `PATH`.
    pub(super) async fn ask_for_llvm(&self, question: String) -> Result<Option<String>> {
        let all = run_blocking(|_| Opt::all()).await?;
        if all.is_empty() {
            return Err(errors::failed("There is no opt on PATH. Name one in the setting `opt`."));
        }
        let title = |opt: &Opt| format!("{} ({})", opt.engine(), opt.path().display());
        let titles: Vec<_> = all.iter().map(title).collect();
        let chosen = self.ask(MessageType::INFO, question, &titles).await;
        Ok(chosen.map(|index| all[index].path().to_string_lossy().into()))
    }
}
