//! Coroutine frames: their code lenses, and their confirmation by `opt` in the background.

use std::sync::{Arc, OnceLock};
use std::time::Duration;

use dashmap::DashMap;
use preview::frames::FrameConfirmation;
use tokio::task::AbortHandle;
use tower_lsp::lsp_types::{CodeLens, Command, Url};

use crate::lsp::server::run_blocking;
use crate::lsp::settings::Settings;
use crate::lsp::{Server, Snapshot};

/// Lenses are asked for on every edit, and typing should not start a process for each.
const PAUSE: Duration = Duration::from_millis(300);

/// The latest run of `opt` for each open document whose frames were asked about.
#[derive(Default)]
pub(in crate::lsp) struct Confirmations(DashMap<Url, Run>);

struct Run {
    version: i32,
    settings: Arc<Settings>,
    task: AbortHandle,
    answer: Arc<OnceLock<Arc<FrameConfirmation>>>,
}

impl Drop for Run {
    fn drop(&mut self) {
        self.task.abort();
    }
}

impl Confirmations {
    pub(in crate::lsp) fn forget(&self, uri: &Url) {
        self.0.remove(uri);
    }
}

pub(super) fn lenses(server: &Server, snapshot: &Snapshot) -> Vec<CodeLens> {
    let document = &snapshot.document;
    let mut reports = preview::frames::frames(document, None);
    if reports.iter().any(|report| !report.is_split)
        && let Some(confirmation) = confirmation(server, snapshot)
    {
        reports = preview::frames::frames(document, Some(&confirmation));
    }
    let lenses = reports.iter().filter_map(|report| {
        let command = Some(Command::new(report.title()?, String::new(), None));
        Some(CodeLens { range: snapshot.range(report.span), command, data: None })
    });
    lenses.collect()
}

/// What `opt` has said of this version. If it has not been asked yet, it is now, for later requests.
pub(super) fn confirmation(server: &Server, snapshot: &Snapshot) -> Option<Arc<FrameConfirmation>> {
    // A slow request must not replace the run for a newer version.
    server.snapshot(&snapshot.uri).ok().filter(|open| open.version == snapshot.version)?;
    let (settings, runs) = (server.settings(), &server.frame_confirmations.0);
    runs.remove_if(&snapshot.uri, |_, run| {
        run.version != snapshot.version || !Arc::ptr_eq(&run.settings, &settings)
    });
    let run = runs.entry(snapshot.uri.clone()).or_insert_with(|| {
        let answer = Arc::default();
        let task = confirm(server.clone(), snapshot.document.clone(), Arc::clone(&answer));
        Run { version: snapshot.version, settings, task: tokio::spawn(task).abort_handle(), answer }
    });
    run.answer.get().cloned()
}

async fn confirm(
    server: Server,
    document: db::Document,
    answer: Arc<OnceLock<Arc<FrameConfirmation>>>,
) {
    tokio::time::sleep(PAUSE).await;
    let settings = server.settings();
    let outcome = run_blocking(move |cancel| {
        // With no `opt`, the builtin answer stands and says so itself.
        let opt = settings.find_opt().ok()?;
        let outcome = FrameConfirmation::run(&document, &opt, &settings.limits(cancel));
        Some(outcome.unwrap_or_else(|error| FrameConfirmation::failed(&opt, &error)))
    });
    let Ok(Some(confirmation)) = outcome.await else { return };
    answer.get_or_init(|| Arc::new(confirmation));
    let workspace = server.capabilities().workspace.as_ref();
    if workspace.and_then(|it| it.code_lens.as_ref()?.refresh_support) == Some(true) {
        // In a task of its own, which an edit does not abort while it waits for the client.
        tokio::spawn(async move { server.client.code_lens_refresh().await });
    }
}
