//! What the server asks of the client, as far as the client has declared support for it.
//!
//! Each request runs in a task of its own, which takes the answer even when the handler that asked
//! has been cancelled. tower-lsp panics on an answer that nobody waits for.

use tower_lsp::jsonrpc::Result;
use tower_lsp::lsp_types::notification::{
    DidChangeConfiguration, DidChangeWatchedFiles, Notification,
};
use tower_lsp::lsp_types::request::ApplyWorkspaceEdit;
use tower_lsp::lsp_types::{
    ApplyWorkspaceEditParams, DidChangeWatchedFilesRegistrationOptions, FileSystemWatcher,
    GlobPattern, MessageActionItem, MessageType, Registration, ShowDocumentParams, WatchKind,
    WorkspaceEdit,
};

use super::protocol::{self, Applied, Language, NewFile, ShowNewFile};
use super::snapshot::unique_id;
use super::{Server, errors};

impl Server {
    /// Shows the user a message.
    pub(super) fn tell(&self, kind: MessageType, message: String) {
        let client = self.client.clone();
        tokio::spawn(async move { client.show_message(kind, message).await });
    }

    /// For a client with views.
    pub(super) fn notify<N: Notification<Params: Send + 'static>>(&self, content: N::Params) {
        let client = self.client.clone();
        tokio::spawn(async move { client.send_notification::<N>(content).await });
    }

    /// Opens `text` as a new file where the client can, and else as a read-only one.
    pub(super) fn show_new_file(&self, message: String, title: &str, file: NewFile) {
        let extension = match file.language {
            Language::Llvm => "ll",
            Language::Markdown => "md",
        };
        match self.support().views {
            true => self.notify::<ShowNewFile>(file),
            false => self.show_text(MessageType::INFO, message, title, extension, file.text),
        }
    }

    /// Shows `message`, and `text` as a read-only file. If the client cannot open one, the message
    /// gives its path.
    pub(super) fn show_text(
        &self,
        kind: MessageType,
        mut message: String,
        title: &str,
        extension: &str,
        text: String,
    ) {
        let title: String = title.chars().take(40).collect();
        match self.scratch_file(&format!("{title}.{}.{extension}", unique_id()), || text) {
            Ok(uri) if self.support().show_document => {
                let params = ShowDocumentParams {
                    uri,
                    external: None,
                    take_focus: Some(true),
                    selection: None,
                };
                let client = self.client.clone();
                tokio::spawn(async move {
                    client.show_message(kind, message).await;
                    client.show_document(params).await
                });
                return;
            }
            Ok(uri) => {
                message += &format!(
                    " The details are in {}",
                    uri.to_file_path().unwrap_or_default().display()
                )
            }
            Err(error) => message += &format!(" The details could not be written: {error}"),
        }
        self.tell(kind, message);
    }

    /// The index of the user's answer.
    pub(super) async fn ask(
        &self,
        kind: MessageType,
        question: String,
        answers: &[impl AsRef<str>],
    ) -> Option<usize> {
        let item =
            |title: &str| MessageActionItem { title: title.into(), properties: <_>::default() };
        let items = Some(answers.iter().map(|it| item(it.as_ref())).collect());
        let client = self.client.clone();
        let asked =
            tokio::spawn(async move { client.show_message_request(kind, question, items).await });
        let chosen = asked.await.ok()?.ok()??;
        answers.iter().position(|answer| answer.as_ref() == chosen.title)
    }

    /// Makes one undoable edit. A client that takes no edits from the server gets it as the result.
    pub(super) async fn apply_edit(&self, label: String, edit: WorkspaceEdit) -> Result<Applied> {
        if !self.support().apply_edit {
            let message = format!("{label}: this editor takes no edits from a language server.");
            self.tell(MessageType::WARNING, message);
            return Ok(Applied { applied: false, edit: Some(edit) });
        }
        let (client, params) =
            (self.client.clone(), ApplyWorkspaceEditParams { label: Some(label), edit });
        let asked =
            tokio::spawn(async move { client.send_request::<ApplyWorkspaceEdit>(params).await });
        let answer = asked.await.map_err(|_| errors::panicked())??;
        if !answer.applied {
            let reason = answer.failure_reason.map(|it| format!(": {it}")).unwrap_or_default();
            self.tell(MessageType::WARNING, format!("The editor did not make the edit{reason}."));
        }
        Ok(Applied { applied: answer.applied, edit: None })
    }

    pub(super) fn refresh_lenses(&self) {
        if self.support().refreshes_lenses {
            let client = self.client.clone();
            tokio::spawn(async move { client.code_lens_refresh().await });
        }
    }

    pub(super) fn refresh_hints(&self) {
        if self.support().refreshes_hints {
            let client = self.client.clone();
            tokio::spawn(async move { client.inlay_hint_refresh().await });
        }
    }

    /// Asks to be told of changed files and settings.
    pub(super) fn register(&self) {
        let watcher = |glob: &str, kind| FileSystemWatcher {
            glob_pattern: GlobPattern::String(glob.into()),
            kind: Some(kind),
        };
        // When a folder comes or goes, editors report the folder and not its files.
        let watchers = vec![
            watcher("**/*.ll", WatchKind::Change),
            watcher("**/phiscope.toml", WatchKind::Change),
            watcher("**/*", WatchKind::Create | WatchKind::Delete),
        ];
        let watchers = protocol::to_json(&DidChangeWatchedFilesRegistrationOptions { watchers });
        let support = self.support();
        let all = [
            (support.registers_watchers, DidChangeWatchedFiles::METHOD, Some(watchers)),
            (support.registers_configuration, DidChangeConfiguration::METHOD, None),
        ];
        let registrations: Vec<_> = all
            .into_iter()
            .filter(|(is_supported, ..)| *is_supported)
            .map(|(_, method, register_options)| Registration {
                id: method.into(),
                method: method.into(),
                register_options,
            })
            .collect();
        if !registrations.is_empty() {
            let client = self.client.clone();
            tokio::spawn(async move { client.register_capability(registrations).await });
        }
    }
}
