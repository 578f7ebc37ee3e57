//! The server's state, and the snapshots of it that requests work on.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};

use dashmap::DashMap;
use db::Document;
use tokio::sync::watch;
use tower_lsp::Client;
use tower_lsp::jsonrpc::Result;
use tower_lsp::lsp_types::{
    ClientCapabilities, InitializeParams, MessageType, TextDocumentPositionParams, Url,
};

use super::convert::Encoding;
use super::errors;
use super::publishing::Publisher;
use super::scratch::Scratch;
use super::settings::Settings;

/// A clone shares all state, so a task can own one.
#[derive(Clone)]
pub(super) struct Server {
    /// Ask it in a spawned task, which still takes the answer when the handler is cancelled.
    pub(super) client: Client,
    /// What the client said of itself: capabilities, workspace folders.
    pub(super) initialize: Arc<OnceLock<InitializeParams>>,
    pub(super) settings: watch::Sender<Arc<Settings>>,
    /// Never hold a guard across an `.await`: take a [`Self::snapshot`].
    pub(super) documents: Arc<DashMap<Url, Snapshot>>,
    pub(super) publishers: Arc<DashMap<Url, Publisher>>,
    pub(super) index: Arc<super::workspace::Index>,
    pub(super) scratch: Arc<Scratch>,
    pub(super) frame_confirmations: Arc<super::handlers::frames::Confirmations>,
    /// The page of each diagnostic code that has been published.
    pub(super) explanations: Arc<DashMap<&'static str, Option<Url>>>,
}

/// One version of an open document. Cheap to clone, and untouched by later edits.
#[derive(Clone)]
pub(super) struct Snapshot {
    pub(super) uri: Url,
    pub(super) version: i32,
    pub(super) document: Document,
    pub(super) encoding: Encoding,
}

impl Server {
    pub(super) fn new(client: Client) -> Self {
        Self {
            client,
            initialize: Arc::default(),
            settings: watch::Sender::default(),
            documents: Arc::default(),
            publishers: Arc::default(),
            index: Arc::default(),
            scratch: Arc::default(),
            frame_confirmations: Arc::default(),
            explanations: Arc::default(),
        }
    }

    pub(super) fn capabilities(&self) -> &ClientCapabilities {
        &self.initialize.get().expect("tower-lsp refuses what precedes `initialize`").capabilities
    }

    pub(super) fn encoding(&self) -> Encoding {
        Encoding::negotiate(self.capabilities())
    }

    pub(super) fn settings(&self) -> Arc<Settings> {
        self.settings.borrow().clone()
    }

    /// Shows the user a message.
    pub(super) fn tell(&self, kind: MessageType, message: String) {
        let client = self.client.clone();
        tokio::spawn(async move { client.show_message(kind, message).await });
    }

    /// Take it before a handler's first `.await`, or it may show edits sent after the request.
    pub(super) fn snapshot(&self, uri: &Url) -> Result<Snapshot> {
        self.documents.get(uri).map(|open| open.clone()).ok_or_else(|| errors::not_open(uri))
    }

    /// [`run_blocking`] on a document as it is now.
    pub(super) async fn with_snapshot<T: Send + 'static>(
        &self,
        uri: &Url,
        work: impl FnOnce(&Snapshot, &AtomicBool) -> T + Send + 'static,
    ) -> Result<T> {
        let snapshot = self.snapshot(uri)?;
        run_blocking(move |cancelled| work(&snapshot, cancelled)).await
    }

    /// [`Self::with_snapshot`] for a request about one place, which `work` gets as an offset.
    pub(super) async fn at<T: Send + 'static>(
        &self,
        TextDocumentPositionParams { text_document, position }: TextDocumentPositionParams,
        work: impl FnOnce(&Snapshot, u32) -> T + Send + 'static,
    ) -> Result<T> {
        let work = move |snapshot: &Snapshot, _: &_| work(snapshot, snapshot.offset(position));
        self.with_snapshot(&text_document.uri, work).await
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
