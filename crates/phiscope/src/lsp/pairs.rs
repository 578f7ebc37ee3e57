//! Keeps a verdict on each pair of `@src…` and `@tgt…` in an open document.
//!
//! Pairs are judged one by one after a pause in the typing, by the embedded solver alone, and the
//! next edit cancels the work.

use std::sync::atomic::AtomicBool;
use std::sync::{Arc, LazyLock};
use std::time::Duration;

use dashmap::DashMap;
use diagnostics::findings::BEHAVIOR_CHANGED;
use preview::{FunctionVerdict, Proving};
use rayon::{ThreadPool, ThreadPoolBuilder};
use tokio::sync::watch;
use toolchain::Limits;
use tower_lsp::lsp_types::Url;

use super::server::{Background, run_blocking};
use super::{Server, Snapshot, transport};

const PAUSE: Duration = Duration::from_millis(150);
/// For one pair.
const TIMEOUT: Duration = Duration::from_secs(10);
/// Each edit starts from the first pair again, so later ones are left to `phiscope diff`.
pub(super) const MAX_PAIRS: usize = 100;

/// One thread apart from rayon's global pool, which checks what is being typed.
static PROVER: LazyLock<ThreadPool> = LazyLock::new(|| {
    let builder = ThreadPoolBuilder::new().num_threads(1).stack_size(transport::STACK_SIZE);
    builder.build().expect("threads can be started")
});

#[derive(Default)]
pub(super) struct Pairs(DashMap<Url, Run>);

struct Run {
    revision: u64,
    _task: Background,
    verdicts: watch::Receiver<Vec<Arc<FunctionVerdict>>>,
}

impl Pairs {
    pub(super) fn forget(&self, uri: &Url) {
        self.0.remove(uri);
    }

    /// Those that are known so far for this text.
    pub(super) fn verdicts(&self, snapshot: &Snapshot) -> Vec<Arc<FunctionVerdict>> {
        let run = self.0.get(&snapshot.uri).filter(|run| run.revision == snapshot.revision);
        run.map(|run| run.verdicts.borrow().clone()).unwrap_or_default()
    }
}

impl Server {
    pub(super) fn judge_pairs(&self, snapshot: &Snapshot) {
        let (sender, verdicts) = watch::channel(Vec::new());
        let task = Background::spawn(judge(self.clone(), snapshot.clone(), sender));
        let run = Run { revision: snapshot.revision, _task: task, verdicts };
        self.pairs.0.insert(snapshot.uri.clone(), run);
    }
}

async fn judge(
    server: Server,
    snapshot: Snapshot,
    verdicts: watch::Sender<Vec<Arc<FunctionVerdict>>>,
) {
    tokio::time::sleep(PAUSE).await;
    let document = snapshot.document.clone();
    let pairs = run_blocking(move |_| preview::pairs(&document)).await.unwrap_or_default();
    for [source, _] in pairs.into_iter().take(MAX_PAIRS) {
        let document = snapshot.document.clone();
        let compare = move |cancel: &AtomicBool| {
            let limits = Limits { timeout: TIMEOUT, cancel };
            PROVER.install(|| {
                preview::compare(&document, None, Some(source), &Proving::default(), &limits)
            })
        };
        // A panic is in the log, and costs this pair only.
        let Ok(Ok(found)) = run_blocking(compare).await else { continue };
        let differs = found.iter().any(|verdict| verdict.finding().is_some());
        verdicts.send_modify(|all| all.extend(found.into_iter().map(Arc::new)));
        if differs {
            let findings = verdicts.borrow().iter().filter_map(|it| it.finding()).collect();
            server.add_diagnostics(&snapshot, BEHAVIOR_CHANGED, findings);
            server.refresh_hints();
        }
        server.refresh_lenses();
    }
}
