//! The reductions that can be started, those that are under way, and the last few results.

use std::sync::{Mutex, PoisonError};

use preview::reduce::Reduction;
use tokio::sync::watch;
use tower_lsp::lsp_types::Url;

use super::Snapshot;
use super::protocol::ReduceParams;
use super::recent::Recent;

/// More would bury the other code actions.
const MOST_OFFERED: usize = 5;

#[derive(Default)]
pub(super) struct Reductions {
    /// The findings that were shown last, and the file that they came from.
    offered: Mutex<Option<(Url, Vec<ReduceParams>)>>,
    /// Each reduction that is under way listens to it.
    pub(super) stop: watch::Sender<()>,
    pub(super) done: Recent<Reduction>,
}

impl Reductions {
    pub(super) fn offer<'a>(&self, uri: &Url, all: impl IntoIterator<Item = &'a ReduceParams>) {
        let mut offers: Vec<_> = all.into_iter().cloned().collect();
        offers.dedup_by(|one, other| (&one.code, &one.function) == (&other.code, &other.function));
        offers.truncate(MOST_OFFERED);
        *self.offered.lock().unwrap_or_else(PoisonError::into_inner) = Some((uri.clone(), offers));
    }

    pub(super) fn offered(&self, snapshot: &Snapshot) -> Vec<ReduceParams> {
        let offered = self.offered.lock().unwrap_or_else(PoisonError::into_inner);
        let of_file = offered.as_ref().filter(|(uri, _)| *uri == snapshot.uri);
        of_file.map(|(_, offers)| offers.clone()).unwrap_or_default()
    }

    pub(super) fn is_running(&self) -> bool {
        self.stop.receiver_count() > 0
    }
}
