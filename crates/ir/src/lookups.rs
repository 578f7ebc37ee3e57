//! The symbols that a recording [`Module`](crate::Module) was asked for.

use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Mutex, PoisonError};

const RECENT: usize = 512;

pub(crate) struct Lookups {
    /// Keys that are in `keys`, each at its hash. It spares the lock, and drops most repeats.
    recent: [AtomicU32; RECENT],
    keys: Mutex<Vec<u32>>,
}

impl Default for Lookups {
    fn default() -> Self {
        // No key starts at its own hash, so each is added when it is first seen.
        let recent = std::array::from_fn(|index| AtomicU32::new(index as u32 + 1));
        Self { recent, keys: Mutex::default() }
    }
}

impl Lookups {
    #[inline]
    pub(crate) fn add(&self, key: u32) {
        let slot = &self.recent[key as usize % RECENT];
        if slot.load(Ordering::Relaxed) != key {
            slot.store(key, Ordering::Relaxed);
            self.push(key);
        }
    }

    #[cold]
    fn push(&self, key: u32) {
        self.keys.lock().unwrap_or_else(PoisonError::into_inner).push(key);
    }

    pub(crate) fn into_keys(self) -> Vec<u32> {
        let mut keys = self.keys.into_inner().unwrap_or_else(PoisonError::into_inner);
        keys.sort_unstable();
        keys.dedup();
        keys
    }
}
