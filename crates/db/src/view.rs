use std::cell::{LazyCell, RefCell};
use std::sync::Arc;

use ir::{Declaration, MetadataKind, Module, Symbol};
use parser::{Parsed, Reader};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use crate::cache::MIN_ITEM_BYTES;
use crate::unit::PARALLEL_BYTES;
use crate::{Document, ParsedItem};

/// One parsed item and all that work on it may depend on, so that a [`Memo`](crate::Memo) knows
/// when to repeat that work. It has no absolute offsets: those change without a recheck.
pub struct ItemView<'a> {
    pub text: &'a str,
    pub parsed: &'a Parsed,
    pub module: &'a Module,
    document: &'a Document,
    definitions: &'a Definitions,
}

type Definitions = RefCell<FxHashMap<Symbol, Option<Arc<ParsedItem>>>>;

impl ItemView<'_> {
    /// Another item in full, such as a metadata node. Any edit to it repeats the caller's work.
    pub fn definition(&self, symbol: Symbol) -> Option<Arc<ParsedItem>> {
        let mut definitions = self.definitions.borrow_mut();
        let parsed = definitions.entry(symbol).or_insert_with(|| {
            let item = self.document.definition(symbol)?;
            let parse =
                || ParsedItem::new(self.document.slice(item.span).into_owned(), self.module);
            Some(match *self.document.declaration(item) {
                Declaration::Metadata { id, kind: MetadataKind::Tuple, .. } => {
                    self.document.cache.tuple(id, self.document.cache_key(item), parse)
                }
                _ => parse(),
            })
        });
        parsed.clone()
    }
}

/// What the work on one unit gave, by the index of the item in it, and whose text it read.
pub(crate) struct Visit<T> {
    pub(crate) results: Vec<(usize, T)>,
    pub(crate) definitions_read: Vec<Symbol>,
}

impl Document {
    /// Parses every item, in parallel, and keeps only what `compute` makes of it.
    pub fn map_items<T: Send>(
        &self,
        compute: impl Fn(&ItemView<'_>) -> Option<T> + Sync,
    ) -> Vec<(crate::Item, T)> {
        let units: Vec<usize> = (0..self.units.len()).collect();
        let visits =
            self.map_units(&units, |unit| self.visit(unit, &self.module, false, &compute).results);
        let items = visits.into_iter().enumerate().flat_map(|(unit, results)| {
            results.into_iter().map(move |(index, result)| (self.item(unit, index), result))
        });
        items.collect()
    }

    /// What `compute` makes of one item.
    pub fn view<T>(&self, item: crate::Item, compute: impl FnOnce(&ItemView<'_>) -> T) -> T {
        let (parsed, definitions) = (self.parse(item), &Definitions::default());
        let (text, module) = (&parsed.text, &self.module);
        compute(&ItemView { text, parsed: &parsed, module, document: self, definitions })
    }

    pub(crate) fn map_units<T: Send>(
        &self,
        units: &[usize],
        work: impl Fn(usize) -> T + Sync,
    ) -> Vec<T> {
        let bytes: usize = units.iter().map(|&unit| self.units[unit].span.len() as usize).sum();
        if bytes < PARALLEL_BYTES || units.len() == 1 {
            units.iter().map(|&unit| work(unit)).collect()
        } else {
            // Units differ in size a thousandfold, so each must be free to move to an idle thread.
            units.par_iter().with_max_len(1).map(|&unit| work(unit)).collect()
        }
    }

    /// With `keep`, large items go into the cache: requests about them are about to come.
    pub(crate) fn visit<T>(
        &self,
        unit: usize,
        module: &Module,
        keep: bool,
        compute: &impl Fn(&ItemView<'_>) -> Option<T>,
    ) -> Visit<T> {
        let placed = &self.units[unit];
        let unit_text = LazyCell::new(|| self.slice(placed.span));
        let (definitions, mut results) = (Definitions::default(), Vec::new());
        let mut reader = Reader::new(module);
        for index in 0..placed.item_count as usize {
            let span = placed.unit.item_span(index);
            let kept;
            let (text, parsed) = if keep && span.len() as usize >= MIN_ITEM_BYTES {
                kept = self.parse_and_keep(self.item(unit, index), module);
                (&*kept.text, &kept.parsed)
            } else {
                let text = &unit_text[span.range()];
                (text, reader.parse(text))
            };
            let view = ItemView { text, parsed, module, document: self, definitions: &definitions };
            if let Some(result) = compute(&view) {
                results.push((index, result));
            }
        }
        results.shrink_to_fit();
        Visit { results, definitions_read: definitions.into_inner().into_keys().collect() }
    }
}
