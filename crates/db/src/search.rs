//! Finds items by their text, so that a search need not parse them all.

use ir::FileSpan;
use memchr::memmem;

use crate::{Document, Item};

/// How much text is taken from the document at a time.
const WINDOW: u32 = 256 << 10;

impl Document {
    /// The items whose text, comments included, holds `needle`.
    pub fn items_containing(&self, needle: &str) -> Vec<Item> {
        self.items_with_hits(FileSpan::new(0, self.len()), |text| {
            memmem::find_iter(text.as_bytes(), needle).collect()
        })
    }

    /// The items of `within` in which `hits`, given a run of whole items, names an offset.
    pub fn items_with_hits(
        &self,
        within: FileSpan,
        hits: impl Fn(&str) -> Vec<usize>,
    ) -> Vec<Item> {
        let mut items: Vec<Item> = Vec::new();
        let mut start = self.item_at(within.start).span.start;
        while start < within.end {
            let end = self.item_at(start.saturating_add(WINDOW).min(within.end - 1)).span.end;
            for hit in hits(&self.slice(FileSpan::new(start, end))) {
                let offset = start + hit as u32;
                if items.last().is_none_or(|last| last.span.end <= offset) {
                    items.push(self.item_at(offset));
                }
            }
            start = end;
        }
        items
    }
}
