use std::sync::atomic::{AtomicBool, Ordering};

use rustc_hash::{FxHashMap, FxHashSet};

use crate::changes::Changes;
use crate::document::Placed;
use crate::{Document, Item, ItemView};

/// The result of some work for each item of a document, repeated only where an edit requires it.
pub struct Memo<T> {
    document: Option<Document>,
    /// One for each unit of `document`.
    entries: Vec<Entry<T>>,
    /// Every symbol whose text some entry has read.
    definitions_read: FxHashSet<u32>,
}

/// How much of the outstanding work to do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scope {
    /// The items whose own text changed. Their dependants keep their earlier results.
    Edited,
    All,
}

struct Entry<T> {
    state: State,
    results: Vec<(usize, T)>,
    lookups: Box<[u32]>,
    definitions_read: Box<[u32]>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum State {
    New,
    Stale,
    Current,
}

/// An update of more units than this is no keystroke, and its parses are not worth caching.
const KEYSTROKE_UNITS: usize = 3;

impl<T> Default for Memo<T> {
    fn default() -> Self {
        Self { document: None, entries: Vec::new(), definitions_read: FxHashSet::default() }
    }
}

impl<T> Default for Entry<T> {
    fn default() -> Self {
        let (lookups, definitions_read) = Default::default();
        Self { state: State::New, results: Vec::new(), lookups, definitions_read }
    }
}

impl<T: Send> Memo<T> {
    /// Brings the results up to `document`, which may be any number of edits on, and says whether
    /// all are now current. What was finished before `cancel` was set is kept.
    pub fn update(
        &mut self,
        document: &Document,
        scope: Scope,
        cancel: &AtomicBool,
        compute: impl Fn(&ItemView<'_>) -> Option<T> + Sync,
    ) -> bool {
        self.follow(document);
        let is_due = |state| state == State::New || (state == State::Stale && scope == Scope::All);
        let due: Vec<usize> =
            (0..self.entries.len()).filter(|&unit| is_due(self.entries[unit].state)).collect();
        let keep = due.len() <= KEYSTROKE_UNITS;
        let finished = document.map_units(&due, |unit| {
            if cancel.load(Ordering::Relaxed) {
                return None;
            }
            let module = document.module().recording();
            let visit = document.visit(unit, &module, keep, &compute);
            Some(Entry {
                state: State::Current,
                results: visit.results,
                lookups: module.into_lookups().into(),
                definitions_read: visit.definitions_read.iter().map(|it| it.key()).collect(),
            })
        });
        for (unit, entry) in due.into_iter().zip(finished) {
            if let Some(entry) = entry {
                self.definitions_read.extend(&entry.definitions_read);
                self.entries[unit] = entry;
            }
        }
        self.entries.iter().all(|entry| entry.state == State::Current)
    }

    /// In the order of the document that was last given to [`Self::update`].
    pub fn results(&self) -> impl Iterator<Item = (Item, &T)> {
        self.document.iter().flat_map(|document| {
            self.entries.iter().enumerate().flat_map(move |(unit, entry)| {
                entry
                    .results
                    .iter()
                    .map(move |(index, result)| (document.item(unit, *index), result))
            })
        })
    }

    /// Lines the entries up with the units of `new`, and marks those that it invalidates.
    fn follow(&mut self, new: &Document) {
        let Some(old) = self.document.replace(new.clone()) else {
            self.entries.resize_with(new.units.len(), Entry::default);
            return;
        };
        let is_same = |(old, new): &(&Placed, &Placed)| old.id == new.id;
        let prefix = old.units.iter().zip(new.units.iter()).take_while(is_same).count();
        let (old_rest, new_rest) = (&old.units[prefix..], &new.units[prefix..]);
        let suffix = old_rest.iter().rev().zip(new_rest.iter().rev()).take_while(is_same).count();
        let (old_middle, new_middle) =
            (&old_rest[..old_rest.len() - suffix], &new_rest[..new_rest.len() - suffix]);

        let middle = prefix..prefix + old_middle.len();
        let old_entries = self.entries[middle.clone()].iter_mut().map(std::mem::take);
        let mut removed: FxHashMap<u64, (&Placed, Entry<T>)> =
            old_middle.iter().zip(old_entries).map(|pair| (pair.0.id, pair)).collect();
        let mut suspects = FxHashSet::default();
        let mut suspect = |placed: &Placed| {
            suspects.extend(placed.unit.declarations.iter().filter_map(|one| one.symbol()));
        };
        let mut entries = Vec::with_capacity(new_middle.len());
        for placed in new_middle {
            let known = removed.remove(&placed.id);
            if known.is_none() {
                suspect(placed);
            }
            entries.push(known.map_or_else(Entry::default, |(_, entry)| entry));
        }
        removed.values().for_each(|(placed, _)| suspect(placed));
        self.entries.splice(middle, entries);

        let changes =
            Changes::between(&old, new, &suspects, |key| self.definitions_read.contains(&key));
        if changes.everything || !changes.interfaces.is_empty() || !changes.texts.is_empty() {
            self.invalidate(&changes);
        }
    }

    fn invalidate(&mut self, changes: &Changes) {
        let meets = |keys: &[u32], changed: &FxHashSet<u32>| {
            !changed.is_empty() && keys.iter().any(|key| changed.contains(key))
        };
        for entry in self.entries.iter_mut().filter(|entry| entry.state == State::Current) {
            if changes.everything
                || meets(&entry.lookups, &changes.interfaces)
                || meets(&entry.definitions_read, &changes.texts)
            {
                entry.state = State::Stale;
            }
        }
    }
}
