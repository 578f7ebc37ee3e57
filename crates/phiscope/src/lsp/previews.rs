//! The previews that the user has been shown, so that Apply writes exactly one of them.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use edit::FileEdit;
use tokio::sync::watch;

use super::Snapshot;
use super::protocol::PassParams;
use super::settings::Settings;

/// Each holds on to a version of its document. An older one has to be run again.
const MAX_KEPT: usize = 64;

/// The newest comes last.
#[derive(Default)]
pub(super) struct Previews {
    results: Mutex<VecDeque<(u64, Arc<PassResult>)>>,
    /// The preview whose repeated runs and proof may go on. The next preview takes over.
    pub(super) being_checked: watch::Sender<Option<u64>>,
}

/// What it takes to apply one run of a pass.
pub(super) struct PassResult {
    pub(super) params: PassParams,
    pub(super) settings: Arc<Settings>,
    /// The text that `edits` are for.
    pub(super) input: Snapshot,
    pub(super) edits: Vec<FileEdit>,
    pub(super) warning: Option<Warning>,
    /// The change as a file with `@src` and `@tgt`.
    pub(super) pair: Option<String>,
}

/// Why a result must not be applied unasked.
pub(super) struct Warning {
    pub(super) message: String,
    /// The answer that applies it all the same.
    pub(super) consent: &'static str,
}

impl Previews {
    /// Takes the place of an earlier verdict with the same id.
    pub(super) fn remember(&self, id: u64, result: PassResult) {
        let mut all = self.lock();
        match all.iter_mut().find(|(known, _)| *known == id) {
            Some((_, known)) => *known = Arc::new(result),
            None => all.push_back((id, Arc::new(result))),
        }
        if all.len() > MAX_KEPT {
            all.pop_front();
        }
    }

    pub(super) fn get(&self, id: u64) -> Option<Arc<PassResult>> {
        self.lock().iter().find(|(known, _)| *known == id).map(|(_, result)| result.clone())
    }

    /// The last preview that changed this text by the same pass and the same `opt`.
    pub(super) fn latest(
        &self,
        params: &PassParams,
        input: &Snapshot,
        settings: &Settings,
    ) -> Option<Arc<PassResult>> {
        let is_same_run = |result: &&Arc<PassResult>| {
            let PassParams { uri, pass, function, engine, .. } = &result.params;
            (uri, pass, function, engine)
                == (&params.uri, &params.pass, &params.function, &params.engine)
                && result.params.run_line == params.run_line
                && result.settings.has_same_opt(settings)
                && result.input.has_same_text(input)
        };
        let latest = self.lock().iter().rev().map(|(_, result)| result).find(is_same_run).cloned();
        latest.filter(|result| !result.edits.is_empty())
    }

    pub(super) fn last_of(&self, input: &Snapshot) -> Option<(u64, Arc<PassResult>)> {
        self.lock().iter().rev().find(|(_, it)| it.input.revision == input.revision).cloned()
    }

    fn lock(&self) -> MutexGuard<'_, VecDeque<(u64, Arc<PassResult>)>> {
        self.results.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
