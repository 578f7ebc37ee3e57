//! Checks each open document after each edit, and pushes the result.
//!
//! One task for each document does all of its publishing, so the last message is always about its
//! last state. Edits that arrive during a check are checked together afterwards.

use std::sync::atomic::Ordering;
use std::sync::{Arc, LazyLock, Mutex, PoisonError};

use db::{Document, Scope};
use diagnostics::findings::TEST_FAILED;
use diagnostics::{Checker, Diagnostic, Rule};
use rayon::{ThreadPool, ThreadPoolBuilder};
use serde::{Deserialize, Serialize};
use tokio::sync::watch;
use tower_lsp::jsonrpc::{Error, Result};
use tower_lsp::lsp_types::notification::{Notification, PublishDiagnostics};
use tower_lsp::lsp_types::{PublishDiagnosticsParams, Url};

use super::server::run_blocking;
use super::{Server, Snapshot};
use crate::project::FileSettings;

/// A shorter document is checked in full so quickly that an earlier answer would only flicker.
const LARGE: u32 = 1 << 20;

/// Rechecks the dependants of an edit, and leaves one core to answer requests meanwhile.
static BACKGROUND: LazyLock<ThreadPool> = LazyLock::new(|| {
    let threads = rayon::current_num_threads().max(2) - 1;
    ThreadPoolBuilder::new().num_threads(threads).build().expect("threads can be started")
});

/// What a document's task is to publish next: `None` once it is closed.
pub(super) type Publisher = watch::Sender<Option<Revision>>;

#[derive(Clone)]
pub(super) struct Revision {
    snapshot: Snapshot,
    /// From outside the checker. They last until the next edit.
    added: Vec<Diagnostic>,
    /// Dropped with the revision, which ends the wait of a request about a skipped version.
    found: watch::Sender<Option<Arc<Vec<Diagnostic>>>>,
}

impl Server {
    /// Has `snapshot` checked, in place of any version of it that still waits.
    pub(super) fn check(&self, snapshot: Snapshot) {
        let uri = snapshot.uri.clone();
        let revision = Some(Revision { snapshot, added: Vec::new(), found: <_>::default() });
        let publisher = self.publishers.entry(uri.clone()).or_insert_with(|| {
            let (publisher, revisions) = watch::channel(None);
            tokio::spawn(follow(self.clone(), uri, revisions));
            publisher
        });
        publisher.send_replace(revision);
    }

    pub(super) fn publish_again(&self, uri: &Url) {
        if let Some(publisher) = self.publishers.get(uri) {
            publisher.send_modify(|_| {});
        }
    }

    pub(super) fn clear_diagnostics(&self, uri: &Url) {
        if let Some(publisher) = self.publishers.get(uri) {
            publisher.send_replace(None);
        }
    }

    /// Publishes `diagnostics` beside our own, in place of the last of `rule`, unless the document
    /// has changed since `snapshot`.
    pub(super) fn add_diagnostics(
        &self,
        snapshot: &Snapshot,
        rule: Rule,
        diagnostics: Vec<Diagnostic>,
    ) {
        let Some(publisher) = self.publishers.get(&snapshot.uri) else { return };
        publisher.send_if_modified(|revision| {
            let Some(Revision { added, .. }) = revision.as_mut().filter(|it| it.is_of(snapshot))
            else {
                return false;
            };
            let old: Vec<_> = added.extract_if(.., |it| it.code == rule.code).collect();
            let is_news = old != diagnostics;
            added.extend(diagnostics);
            is_news
        });
    }

    /// What the user is shown of this version. It waits for the edited items, but not for the
    /// rest of a large document.
    pub(super) async fn diagnostics(&self, snapshot: &Snapshot) -> Result<Arc<Vec<Diagnostic>>> {
        if snapshot.version.is_none() {
            let (server, Snapshot { uri, document, .. }) = (self.clone(), snapshot.clone());
            let check = move |_: &_| {
                let settings = server.file_settings(&uri);
                let document = document.with_target(settings.llvm);
                let mut found = diagnostics::check(&document);
                apply_settings(&settings, &document, &mut found);
                Arc::new(found)
            };
            return run_blocking(check).await;
        }
        let found = self.publishers.get(&snapshot.uri).and_then(|publisher| {
            let revision = publisher.borrow();
            Some(revision.as_ref().filter(|it| it.is_of(snapshot))?.found.subscribe())
        });
        let mut found = found.ok_or_else(Error::content_modified)?;
        let found = found.wait_for(Option::is_some).await;
        Ok(found.map_err(|_| Error::content_modified())?.clone().unwrap_or_default())
    }
}

/// Of an excluded file, only the failures of a test are left, since the user asked for its run.
fn apply_settings(settings: &FileSettings, document: &Document, all: &mut Vec<Diagnostic>) {
    all.retain(|it| settings.excluded_by.is_none() || it.code == TEST_FAILED.code);
    settings.grade(document, all);
}

impl Revision {
    fn is_of(&self, snapshot: &Snapshot) -> bool {
        self.snapshot.revision == snapshot.revision
    }
}

async fn follow(server: Server, uri: Url, mut revisions: watch::Receiver<Option<Revision>>) {
    let mut task = Task { server: server.clone(), checker: None };
    while revisions.changed().await.is_ok() {
        let revision = revisions.borrow_and_update().clone();
        if let Some(revision) = revision {
            task.publish(&revision, revisions.clone()).await;
            continue;
        }
        task.checker = None;
        let cleared = PublishDiagnosticsParams::new(uri.clone(), Vec::new(), None);
        server.client.send_notification::<PublishDiagnostics>(cleared).await;
        server.publishers.remove_if(&uri, |_, publisher| publisher.borrow().is_none());
    }
}

struct Task {
    server: Server,
    /// Absent before the first check.
    checker: Option<Arc<Mutex<Checker>>>,
}

impl Task {
    /// The edited items are checked whatever is typed meanwhile, so that fast typing starves
    /// nothing. The check of their dependants gives way to the next revision.
    async fn publish(&mut self, revision: &Revision, mut next: watch::Receiver<Option<Revision>>) {
        let is_large = revision.snapshot.document.len() >= LARGE;
        let name = revision.snapshot.file_name();
        let _progress = is_large.then(|| self.server.progress(format!("Checking {name}")));
        if is_large && self.checker.is_none() {
            revision.found.send_replace(Some(Arc::default()));
        }
        let first = if is_large { Scope::Edited } else { Scope::All };
        let mut until_closed = next.clone();
        let is_complete = tokio::select! {
            is_complete = self.run(revision, first) => is_complete,
            _ = until_closed.wait_for(Option::is_none) => return,
        };
        if !is_complete {
            tokio::select! {
                biased;
                _ = next.changed() => {}
                _ = self.run(revision, Scope::All) => {}
            }
        }
    }

    /// Checks `scope` and publishes. Says whether nothing is left to check.
    async fn run(&mut self, revision: &Revision, scope: Scope) -> bool {
        let Revision { snapshot, mut added, found } = revision.clone();
        let (server, checker) = (self.server.clone(), self.checker.get_or_insert_default().clone());
        let checked = run_blocking(move |cancel| {
            let mut checker = checker.lock().unwrap_or_else(PoisonError::into_inner);
            let checker = &mut *checker;
            let mut update = || checker.update(&snapshot.document, scope, cancel);
            let is_background = scope == Scope::All && snapshot.document.len() >= LARGE;
            let is_complete = if is_background { BACKGROUND.install(update) } else { update() };
            if cancel.load(Ordering::Relaxed) {
                return (Vec::new(), false);
            }
            let settings = server.file_settings(&snapshot.uri);
            let mut own = checker.diagnostics();
            for all in [&mut own, &mut added] {
                apply_settings(&settings, &snapshot.document, all);
            }
            let all = own.iter().cloned().chain(added).collect();
            found.send_replace(Some(Arc::new(own)));
            (server.lsp_diagnostics(&snapshot, all), is_complete)
        });
        let (diagnostics, is_complete) = checked.await.unwrap_or_else(|_| {
            // After a panic its state cannot be trusted, and the squiggles are of an older text.
            self.checker = None;
            revision.found.send_replace(Some(Arc::default()));
            (Vec::new(), true)
        });
        let Snapshot { uri, version, .. } = &revision.snapshot;
        let standard = PublishDiagnosticsParams::new(uri.clone(), diagnostics, *version);
        let message = Publish { standard, partial: !is_complete };
        self.server.client.send_notification::<Publish>(message).await;
        is_complete
    }
}

#[derive(Serialize, Deserialize)]
struct Publish {
    #[serde(flatten)]
    standard: PublishDiagnosticsParams,
    /// Another message about this version follows, unless an edit comes first.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    partial: bool,
}

impl Notification for Publish {
    type Params = Self;
    const METHOD: &'static str = PublishDiagnostics::METHOD;
}
