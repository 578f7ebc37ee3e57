//! The last few results of some kind, which a client refers to by their ids.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::snapshot::unique_id;

const MAX_KEPT: usize = 8;

/// The newest comes last.
pub(super) struct Recent<T>(Mutex<VecDeque<(u64, Arc<T>)>>);

impl<T> Default for Recent<T> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<T> Recent<T> {
    pub(super) fn add(&self, value: Arc<T>) -> u64 {
        let (id, mut all) = (unique_id(), self.lock());
        all.push_back((id, value));
        if all.len() > MAX_KEPT {
            all.pop_front();
        }
        id
    }

    pub(super) fn get(&self, id: u64) -> Option<Arc<T>> {
        self.lock().iter().find(|(known, _)| *known == id).map(|(_, value)| value.clone())
    }

    pub(super) fn last(&self) -> Option<(u64, Arc<T>)> {
        self.lock().back().cloned()
    }

    fn lock(&self) -> MutexGuard<'_, VecDeque<(u64, Arc<T>)>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
