//! The server's state, and how a handler gets a document and a thread to work on.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, OnceLock};

use dashmap::DashMap;
use tokio::sync::watch;
use tokio::task::AbortHandle;
use tower_lsp::Client;
use tower_lsp::jsonrpc::Result;
use tower_lsp::lsp_types::{TextDocumentPositionParams, Url};

use super::annotations::Annotations;
use super::confirmations::Confirmations;
use super::folders::Folders;
use super::llvm_choice::Choices;
use super::modules::ClosedModules;
use super::pairs::Pairs;
use super::previews::Previews;
use super::projects::OpenProjects;
use super::publishing::Publisher;
use super::recent::Recent;
use super::reductions::Reductions;
use super::scratch::Scratch;
use super::settings::Settings;
use super::support::Support;
use super::verification::Verifications;
use super::workspace::Index;
use super::{Snapshot, errors};

/// A clone shares all state, so a task can own one.
#[derive(Clone)]
pub(super) struct Server {
    /// Ask it in a spawned task, which still takes the answer when the handler is cancelled.
    pub(super) client: Client,
    pub(super) support: Arc<OnceLock<Support>>,
    pub(super) settings: watch::Sender<Arc<Settings>>,
    /// Never hold a guard across an `.await`: take a [`Self::snapshot`].
    pub(super) documents: Arc<DashMap<Url, Snapshot>>,
    /// Held while `documents` is changed, so that a change of settings cannot undo an edit.
    pub(super) storing: Arc<Mutex<()>>,
    pub(super) projects: Arc<OpenProjects>,
    pub(super) closed_modules: Arc<ClosedModules>,
    pub(super) publishers: Arc<DashMap<Url, Publisher>>,
    pub(super) folders: Arc<Folders>,
    pub(super) llvm_choices: Arc<Choices>,
    pub(super) index: Arc<Index>,
    pub(super) scratch: Arc<Scratch>,
    pub(super) pairs: Arc<Pairs>,
    pub(super) previews: Arc<Previews>,
    pub(super) annotations: Arc<Annotations>,
    /// Each with the file that it was read from.
    pub(super) logs: Arc<Recent<(Url, preview::Log)>>,
    pub(super) reductions: Arc<Reductions>,
    pub(super) verifications: Arc<Verifications>,
    pub(super) frame_confirmations: Arc<Confirmations>,
    /// The page of each diagnostic code that has been published.
    pub(super) explanations: Arc<DashMap<&'static str, Option<Url>>>,
}

impl Server {
    pub(super) fn new(client: Client) -> Self {
        Self {
            client,
            support: Arc::default(),
            settings: watch::Sender::default(),
            documents: Arc::default(),
            storing: Arc::default(),
            projects: Arc::default(),
            closed_modules: Arc::default(),
            publishers: Arc::default(),
            folders: Arc::default(),
            llvm_choices: Arc::default(),
            index: Arc::default(),
            scratch: Arc::default(),
            pairs: Arc::default(),
            previews: Arc::default(),
            annotations: Arc::default(),
            logs: Arc::default(),
            reductions: Arc::default(),
            verifications: Arc::default(),
            frame_confirmations: Arc::default(),
            explanations: Arc::default(),
        }
    }

    pub(super) fn support(&self) -> &Support {
        self.support.get().expect("tower-lsp refuses what precedes `initialize`")
    }

    pub(super) fn settings(&self) -> Arc<Settings> {
        self.settings.borrow().clone()
    }

    pub(super) fn open_snapshot(&self, uri: &Url) -> Option<Snapshot> {
        self.documents.get(uri).map(|open| open.clone())
    }

    /// The open document, or else the file on disk. Let this be a handler's first `.await`, or it
    /// may show edits that were sent after the request.
    pub(super) async fn snapshot(&self, uri: &Url) -> Result<Snapshot> {
        if let Some(open) = self.open_snapshot(uri) {
            return Ok(open);
        }
        let (closed, encoding) = (uri.clone(), self.support().encoding);
        let read = run_blocking(move |_| Snapshot::read(closed, encoding)).await?;
        read.ok_or_else(|| errors::unreadable(uri))
    }

    /// [`run_blocking`] on a document as it is now.
    pub(super) async fn with_snapshot<T: Send + 'static>(
        &self,
        uri: &Url,
        work: impl FnOnce(&Snapshot, &AtomicBool) -> T + Send + 'static,
    ) -> Result<T> {
        let snapshot = self.snapshot(uri).await?;
        run_blocking(move |cancelled| work(&snapshot, cancelled)).await
    }

    /// [`Self::with_snapshot`] for a request about one place, which `work` gets as an offset. Of
    /// a `split-file` test, it sees the module that holds the place.
    pub(super) async fn at<T: Send + 'static>(
        &self,
        TextDocumentPositionParams { text_document, position }: TextDocumentPositionParams,
        work: impl FnOnce(&Snapshot, u32) -> T + Send + 'static,
    ) -> Result<T> {
        let work = move |snapshot: &Snapshot, _: &_| {
            let offset = snapshot.offset(position);
            work(&snapshot.module_at(offset), offset)
        };
        self.with_snapshot(&text_document.uri, work).await
    }
}

/// A task that ends when this is dropped, and with it any `opt` that it runs.
pub(super) struct Background(AbortHandle);

impl Background {
    pub(super) fn spawn(task: impl Future<Output = ()> + Send + 'static) -> Self {
        Self(tokio::spawn(task).abort_handle())
    }
}

impl Drop for Background {
    fn drop(&mut self) {
        self.0.abort();
    }
}

/// Runs `work` on a thread of its own. Its flag is raised when the future is dropped: when the
/// request is cancelled or the server ends. A panic costs this answer only.
pub(super) async fn run_blocking<T: Send + 'static>(
    work: impl FnOnce(&AtomicBool) -> T + Send + 'static,
) -> Result<T> {
    struct CancelOnDrop(Arc<AtomicBool>);
    impl Drop for CancelOnDrop {
        fn drop(&mut self) {
            self.0.store(true, Ordering::Relaxed);
        }
    }

    let cancelled = Arc::new(AtomicBool::new(false));
    let _guard = CancelOnDrop(cancelled.clone());
    tokio::task::spawn_blocking(move || work(&cancelled)).await.map_err(|_| errors::panicked())
}
