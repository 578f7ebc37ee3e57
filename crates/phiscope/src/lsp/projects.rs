//! Keeps the settings of each open document equal to the `phiscope.toml` files above it.
//!
//! The files are polled, since some editors watch nothing, and none watches above its workspace.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use dashmap::DashMap;
use tokio::sync::Notify;
use tower_lsp::lsp_types::{Diagnostic, DiagnosticSeverity, MessageType, Position, Range, Url};

use super::Server;
use super::server::run_blocking;
use crate::project::{FILE_NAME, Fault, FileSettings, Level, Project, Projects};

const POLL: Duration = Duration::from_secs(1);

#[derive(Default)]
pub(super) struct OpenProjects {
    by_document: DashMap<Url, FileSettings>,
    wake: Notify,
}

impl OpenProjects {
    /// Reads the settings of a document that is being opened.
    pub(super) fn add(&self, uri: &Url) {
        self.by_document.insert(uri.clone(), settings_for(&mut Projects::default(), uri));
        self.look_again();
    }

    pub(super) fn forget(&self, uri: &Url) {
        self.by_document.remove(uri);
    }

    /// Does not wait for the next poll.
    pub(super) fn look_again(&self) {
        self.wake.notify_one();
    }

    /// Says whether the settings of a document changed.
    fn refresh(&self, projects: &mut Projects) -> bool {
        let open: Vec<_> = self.by_document.iter().map(|entry| entry.key().clone()).collect();
        let mut has_changed = false;
        for uri in open {
            let settings = settings_for(projects, &uri);
            if let Some(mut known) = self.by_document.get_mut(&uri) {
                has_changed |= *known != settings;
                *known = settings;
            }
        }
        has_changed
    }
}

fn settings_for(projects: &mut Projects, uri: &Url) -> FileSettings {
    // The path of a document that was never saved, such as `untitled:1`, is no file's.
    uri.to_file_path().map(|path| projects.settings_for(&path)).unwrap_or_default()
}

impl Server {
    /// The editor's settings over the project's. For a file that is not open, it reads the disk.
    pub(super) fn file_settings(&self, uri: &Url) -> FileSettings {
        let known = self.projects.by_document.get(uri).map(|it| it.clone());
        let mut settings = known.unwrap_or_else(|| settings_for(&mut Projects::default(), uri));
        settings.expected_errors.get_or_insert(Level::Hint);
        self.settings().apply_to(&mut settings);
        // The text of bitcode is in the syntax of its `llvm-dis`, whichever release will read it.
        if uri.path().ends_with(".bc") {
            settings.llvm = None;
        }
        settings
    }

    /// Runs until the server ends.
    pub(super) fn follow_projects(&self) {
        let server = self.clone();
        tokio::spawn(async move {
            let (mut projects, mut shown) = (Projects::default(), Shown::new());
            loop {
                let worker = server.clone();
                // A file with faults is followed until they are mended, whatever is open.
                let mut others: Vec<_> = shown.keys().cloned().collect();
                let poll = move |_: &_| {
                    projects.look_again();
                    let folders = worker.folders.all().into_iter();
                    others.extend(
                        folders.flat_map(|it| it.to_file_path()).map(|it| it.join(FILE_NAME)),
                    );
                    others.iter().for_each(|path| _ = projects.settings_for(path));
                    if worker.projects.refresh(&mut projects) {
                        worker.apply_new_settings();
                    }
                    projects
                };
                projects = run_blocking(poll).await.unwrap_or_default();
                shown = server.show_faults(&projects, shown).await;
                _ = tokio::time::timeout(POLL, server.projects.wake.notified()).await;
            }
        });
    }

    async fn show_faults(&self, projects: &Projects, mut old: Shown) -> Shown {
        let new: Shown = projects.broken().map(|it| (it.path.clone(), it.clone())).collect();
        for (path, project) in &new {
            let before = old.remove(path);
            if before.as_ref().is_some_and(|it| Arc::ptr_eq(it, project)) {
                continue;
            }
            // Many editors show the diagnostics of a file only while it is open.
            if let (None, Some(first)) = (before, project.describe_faults().next()) {
                self.tell(MessageType::ERROR, first);
            }
            let faults = project.faults.iter().map(|fault| self.fault_diagnostic(project, fault));
            self.publish_faults(path, faults.collect()).await;
        }
        for mended in old.keys() {
            self.publish_faults(mended, Vec::new()).await;
        }
        new
    }

    async fn publish_faults(&self, path: &Path, faults: Vec<Diagnostic>) {
        if let Ok(uri) = Url::from_file_path(path) {
            self.client.publish_diagnostics(uri, faults, None).await;
        }
    }

    fn fault_diagnostic(&self, project: &Project, Fault { span, message }: &Fault) -> Diagnostic {
        let position = |offset| {
            let (line, before) = project.place(offset);
            Position::new(line, self.support().encoding.length(before))
        };
        Diagnostic {
            range: Range::new(position(span.start), position(span.end)),
            severity: Some(DiagnosticSeverity::ERROR),
            source: Some("phiscope".into()),
            message: message.clone(),
            ..Diagnostic::default()
        }
    }
}

/// The projects whose faults the editor has, by path.
type Shown = HashMap<PathBuf, Arc<Project>>;
