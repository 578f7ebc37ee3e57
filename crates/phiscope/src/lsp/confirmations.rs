//! Has `opt` confirm the frames of a document's coroutines, in the background.

use std::sync::{Arc, OnceLock};
use std::time::Duration;

use dashmap::DashMap;
use preview::frames::FrameConfirmation;
use tower_lsp::lsp_types::Url;

use super::protocol::{ConfirmedFile, FramesConfirmed};
use super::server::{Background, run_blocking};
use super::settings::Settings;
use super::{Server, Snapshot};

/// Lenses are asked for on every edit, and typing should not start a process for each.
const PAUSE: Duration = Duration::from_millis(300);

/// The latest run of `opt` for each open document whose frames were asked about.
#[derive(Default)]
pub(super) struct Confirmations(DashMap<Url, Run>);

struct Run {
    revision: u64,
    settings: Arc<Settings>,
    _task: Background,
    answer: Arc<OnceLock<Arc<FrameConfirmation>>>,
}

impl Confirmations {
    pub(super) fn forget(&self, uri: &Url) {
        self.0.remove(uri);
    }
}

impl Server {
    /// What `opt` has said of this text. If it has not been asked yet, it is now, for later requests.
    pub(super) fn frame_confirmation(&self, snapshot: &Snapshot) -> Option<Arc<FrameConfirmation>> {
        // A slow request must not replace the run for a newer text.
        let revision = snapshot.revision;
        self.open_snapshot(&snapshot.uri).filter(|open| open.revision == revision)?;
        let (settings, runs) = (self.settings(), &self.frame_confirmations.0);
        runs.remove_if(&snapshot.uri, |_, run| {
            run.revision != revision || !Arc::ptr_eq(&run.settings, &settings)
        });
        let run = runs.entry(snapshot.uri.clone()).or_insert_with(|| {
            let answer = Arc::default();
            let task = confirm(self.clone(), snapshot.clone(), Arc::clone(&answer));
            Run { revision, settings, _task: Background::spawn(task), answer }
        });
        run.answer.get().cloned()
    }
}

async fn confirm(
    server: Server,
    snapshot: Snapshot,
    answer: Arc<OnceLock<Arc<FrameConfirmation>>>,
) {
    tokio::time::sleep(PAUSE).await;
    let (worker, settings, uri) = (server.clone(), server.settings(), snapshot.uri.clone());
    let outcome = run_blocking(move |cancel| {
        // With no `opt`, the builtin answer stands and says so itself.
        let opt = worker.opt_for(&snapshot, None, &settings, cancel).ok()?;
        let outcome = FrameConfirmation::run(&snapshot.document, &opt, &settings.limits(cancel));
        Some(outcome.unwrap_or_else(|error| FrameConfirmation::failed(&opt, &error)))
    });
    let Ok(Some(confirmation)) = outcome.await else { return };
    answer.get_or_init(|| Arc::new(confirmation));
    server.refresh_lenses();
    if server.support().views {
        let message = ConfirmedFile { uri };
        server.client.send_notification::<FramesConfirmed>(message).await;
    }
}
