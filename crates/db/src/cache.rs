use std::collections::VecDeque;
use std::ops::Deref;
use std::sync::{Arc, Mutex, PoisonError};

use ir::Module;
use parser::Parsed;

/// An item's text and what it parses to. Spans index `text`.
pub struct ParsedItem {
    pub text: String,
    pub parsed: Parsed,
}

impl ParsedItem {
    pub(crate) fn new(text: String, module: &Module) -> Arc<Self> {
        Arc::new(Self { parsed: parser::parse(&text, module), text })
    }
}

impl Deref for ParsedItem {
    type Target = Parsed;

    fn deref(&self) -> &Parsed {
        &self.parsed
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Key {
    pub(crate) unit: u64,
    pub(crate) index_in_unit: usize,
    /// Stands for the declarations that the item was parsed against.
    pub(crate) generation: u64,
}

/// The large items that were parsed last, shared by all snapshots of a document.
#[derive(Default)]
pub(crate) struct Cache(Mutex<VecDeque<(Key, Arc<ParsedItem>)>>);

/// Of text. The newest entry stays even if it is larger.
const MAX_BYTES: usize = 2 << 20;
const MAX_ENTRIES: usize = 16;
/// A smaller item is parsed again in microseconds, and would only push out those that are not.
pub(crate) const MIN_ITEM_BYTES: usize = 2 << 10;

impl Cache {
    pub(crate) fn get(&self, key: Key) -> Option<Arc<ParsedItem>> {
        let entries = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        entries.iter().find(|(known, _)| *known == key).map(|(_, item)| item.clone())
    }

    pub(crate) fn insert(&self, key: Key, item: Arc<ParsedItem>) {
        let mut entries = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        entries.push_front((key, item));
        let mut bytes = 0;
        let fitting = entries.iter().take(MAX_ENTRIES).take_while(|(_, item)| {
            bytes += item.text.len();
            bytes <= MAX_BYTES
        });
        let kept = fitting.count().max(1);
        entries.truncate(kept);
    }
}
