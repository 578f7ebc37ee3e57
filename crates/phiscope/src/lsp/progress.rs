//! The editor's progress indicator, for work that turns out to be long.

use std::sync::atomic::{AtomicI32, Ordering};
use std::time::Duration;

use tokio::sync::watch;
use tower_lsp::Client;
use tower_lsp::lsp_types::request::WorkDoneProgressCreate;
use tower_lsp::lsp_types::{
    ProgressParams, ProgressParamsValue, ProgressToken, WorkDoneProgress, WorkDoneProgressBegin,
    WorkDoneProgressCreateParams, WorkDoneProgressEnd, WorkDoneProgressReport, notification,
};

use super::Server;

/// Work that ends sooner shows nothing, and reports are sent no more often than this.
const PAUSE: Duration = Duration::from_millis(200);

/// Shown until it is dropped. It can move to any thread, and never blocks.
pub(super) struct Progress(watch::Sender<WorkDoneProgressReport>);

impl Progress {
    pub(super) fn report(&self, done: usize, total: usize) {
        let percentage = (done * 100).checked_div(total).map(|share| share as u32);
        self.say(format!("{done}/{total}"), percentage);
    }

    pub(super) fn say(&self, message: String, percentage: Option<u32>) {
        let message = Some(message);
        self.0.send_replace(WorkDoneProgressReport { message, percentage, cancellable: None });
    }
}

impl Server {
    pub(super) fn progress(&self, title: impl Into<String>) -> Progress {
        self.progress_of(None, title)
    }

    /// For a request that may bring a `token`. The client then shows the progress its own way.
    pub(super) fn progress_of(
        &self,
        token: Option<ProgressToken>,
        title: impl Into<String>,
    ) -> Progress {
        let (sender, reports) = watch::channel(WorkDoneProgressReport::default());
        if token.is_some() || self.support().progress {
            tokio::spawn(show(self.client.clone(), token, title.into(), reports));
        }
        Progress(sender)
    }
}

async fn new_token(client: &Client) -> Option<ProgressToken> {
    static NEXT: AtomicI32 = AtomicI32::new(0);

    let token = ProgressToken::Number(NEXT.fetch_add(1, Ordering::Relaxed));
    let create = WorkDoneProgressCreateParams { token: token.clone() };
    client.send_request::<WorkDoneProgressCreate>(create).await.ok().map(|()| token)
}

async fn show(
    client: Client,
    token: Option<ProgressToken>,
    title: String,
    mut reports: watch::Receiver<WorkDoneProgressReport>,
) {
    tokio::time::sleep(PAUSE).await;
    if reports.has_changed().is_err() {
        return;
    }
    let token = match token {
        Some(token) => Some(token),
        None => new_token(&client).await,
    };
    let Some(token) = token else { return };
    let send = |progress| {
        let value = ProgressParamsValue::WorkDone(progress);
        client.send_notification::<notification::Progress>(ProgressParams {
            token: token.clone(),
            value,
        })
    };

    let percentage = reports.borrow().percentage.map(|_| 0);
    send(WorkDoneProgress::Begin(WorkDoneProgressBegin { title, percentage, ..<_>::default() }))
        .await;
    while reports.changed().await.is_ok() {
        let report = reports.borrow_and_update().clone();
        send(WorkDoneProgress::Report(report)).await;
        tokio::time::sleep(PAUSE).await;
    }
    send(WorkDoneProgress::End(WorkDoneProgressEnd::default())).await;
}
