use std::collections::VecDeque;
use std::ops::Deref;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use ir::{FileSpan, Module, Symbol};
use parser::Parsed;

use crate::document::Placed;
use crate::text::Text;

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
}

type Entry = (Key, Arc<ParsedItem>);
type Slot = Mutex<Option<Entry>>;

/// What was parsed last. Each version of a document has its own, so that the parse of an edited
/// item goes with the last snapshot that has that item.
#[derive(Default)]
pub(crate) struct Cache {
    large: Mutex<VecDeque<Entry>>,
    /// The item that was edited, as it was before. Its next parse takes over its memory.
    outdated: Mutex<Option<Arc<ParsedItem>>>,
    /// By number. Function after function reads the same few, such as the types of `!tbaa`.
    tuples: Arc<OnceLock<Box<[Slot]>>>,
}

const TUPLES: usize = 1024;
/// A longer tuple is a struct or a list, which few read.
const MAX_TUPLE_BYTES: usize = 128;

/// Of text, which takes eight times that once parsed. The newest entry stays even if it is larger.
const MAX_BYTES: usize = 512 << 10;
const MAX_ENTRIES: usize = 16;
/// A smaller item is parsed again in microseconds, and would only push out those that are not.
pub(crate) const MIN_ITEM_BYTES: usize = 2 << 10;

impl Cache {
    /// The cache of a version that declares the same, but lacks these units.
    pub(crate) fn without(&self, units: &[Placed]) -> Self {
        let mut large = self.large.lock().unwrap_or_else(PoisonError::into_inner).clone();
        let is_edited = |(key, _): &Entry| units.iter().any(|it| it.id == key.unit);
        let edited = large.iter().find(|it| is_edited(it)).map(|(_, item)| item.clone());
        large.retain(|it| !is_edited(it));
        let outdated = Mutex::new(edited.or(self.take_outdated()));
        Self { large: Mutex::new(large), outdated, tuples: self.tuples.clone() }
    }

    fn take_outdated(&self) -> Option<Arc<ParsedItem>> {
        self.outdated.lock().unwrap_or_else(PoisonError::into_inner).take()
    }

    /// Parses an item, and keeps it.
    pub(crate) fn parse(
        &self,
        key: Key,
        (source, span): (&Text, FileSpan),
        module: &Module,
    ) -> Arc<ParsedItem> {
        let spare = self.take_outdated().and_then(Arc::into_inner);
        // `MAX_BYTES` counts text, so a short item must not hold the memory of a long one.
        let item = match spare.filter(|spare| spare.text.capacity() / 3 <= span.len() as usize) {
            Some(ParsedItem { mut text, parsed }) => {
                source.copy_into(span, &mut text);
                Arc::new(ParsedItem { parsed: parser::parse_reusing(&text, module, parsed), text })
            }
            None => ParsedItem::new(source.slice(span).into_owned(), module),
        };
        self.insert(key, item.clone());
        item
    }

    /// The tuple `!id`, from `parse` unless it is at hand.
    pub(crate) fn tuple(
        &self,
        id: u32,
        key: Key,
        parse: impl FnOnce() -> Arc<ParsedItem>,
    ) -> Arc<ParsedItem> {
        let slots = self.tuples.get_or_init(|| (0..TUPLES).map(|_| Mutex::default()).collect());
        let mut slot = slots[id as usize % TUPLES].lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, item)) = slot.as_ref().filter(|(known, _)| *known == key) {
            return item.clone();
        }
        let item = parse();
        // The parse of one that names a type or a global looks it up, which each reader must record.
        let looks_nothing_up = item.errors.is_empty()
            && item.references.iter().all(|it| matches!(it.symbol, Symbol::Metadata(_)));
        if looks_nothing_up && item.text.len() <= MAX_TUPLE_BYTES {
            *slot = Some((key, item.clone()));
        }
        item
    }

    pub(crate) fn get(&self, key: Key) -> Option<Arc<ParsedItem>> {
        let entries = self.large.lock().unwrap_or_else(PoisonError::into_inner);
        entries.iter().find(|(known, _)| *known == key).map(|(_, item)| item.clone())
    }

    fn insert(&self, key: Key, item: Arc<ParsedItem>) {
        let mut entries = self.large.lock().unwrap_or_else(PoisonError::into_inner);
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
