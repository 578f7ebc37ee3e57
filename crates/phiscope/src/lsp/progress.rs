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
pub(super) struct Progress(watch::Sender<(usize, usize)>);

impl Progress {
    pub(super) fn report(&self, done: usize, total: usize) {
        self.0.send_replace((done, total));
    }
}

impl Server {
    pub(super) fn progress(&self, title: impl Into<String>) -> Progress {
        let (sender, counts) = watch::channel((0, 0));
        if self.support().progress {
            tokio::spawn(show(self.client.clone(), title.into(), counts));
        }
        Progress(sender)
    }
}

async fn show(client: Client, title: String, mut counts: watch::Receiver<(usize, usize)>) {
    static NEXT_TOKEN: AtomicI32 = AtomicI32::new(0);

    tokio::time::sleep(PAUSE).await;
    let Ok(is_counted) = counts.has_changed() else { return };
    let token = ProgressToken::Number(NEXT_TOKEN.fetch_add(1, Ordering::Relaxed));
    let create = WorkDoneProgressCreateParams { token: token.clone() };
    if client.send_request::<WorkDoneProgressCreate>(create).await.is_err() {
        return;
    }
    let send = |progress| {
        let value = ProgressParamsValue::WorkDone(progress);
        client.send_notification::<notification::Progress>(ProgressParams {
            token: token.clone(),
            value,
        })
    };

    let percentage = is_counted.then_some(0);
    send(WorkDoneProgress::Begin(WorkDoneProgressBegin { title, percentage, ..<_>::default() }))
        .await;
    while counts.changed().await.is_ok() {
        let (done, total) = *counts.borrow_and_update();
        let report = WorkDoneProgressReport {
            message: Some(format!("{done}/{total}")),
            percentage: (done * 100).checked_div(total).map(|share| share as u32),
            cancellable: None,
        };
        send(WorkDoneProgress::Report(report)).await;
        tokio::time::sleep(PAUSE).await;
    }
    send(WorkDoneProgress::End(WorkDoneProgressEnd::default())).await;
}
