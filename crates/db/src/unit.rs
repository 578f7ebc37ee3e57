use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, OnceLock};

use ir::{Declaration, Module, PointerStyle, Span};
use parser::{ItemStart, Split};
use rayon::prelude::*;

use crate::document::affects_headers;

/// What is reparsed and rechecked as a whole: one long function, or a run of small items. Batching
/// those keeps the bookkeeping for millions of metadata lines small. It starts at a line's start.
pub(crate) struct Unit {
    /// Unique in the process.
    pub(crate) id: u64,
    pub(crate) len: u32,
    /// Where each item starts in the unit. It ends where the next one starts.
    pub(crate) starts: Box<[u32]>,
    pub(crate) declarations: Box<[Declaration]>,
    /// See [`affects_headers`].
    pub(crate) affects_headers: bool,
    /// It holds a `/*` that nothing closes.
    pub(crate) has_open_comment: bool,
    pub(crate) pointer_style: OnceLock<Option<PointerStyle>>,
    pub(crate) has_poison: OnceLock<bool>,
}

const BATCH_BYTES: u32 = 32 << 10;
/// Functions depend on far more than metadata does, so a run of them is checked again more often.
const FUNCTION_BATCH_BYTES: u32 = 16 << 10;

pub(crate) fn fresh_id() -> u64 {
    static NEXT: AtomicU64 = AtomicU64::new(0);
    NEXT.fetch_add(1, Ordering::Relaxed)
}

/// Below this, handing work to other threads costs more than it saves.
pub(crate) const PARALLEL_BYTES: usize = 256 << 10;

impl Unit {
    pub(crate) fn item_span(&self, index: usize) -> Span {
        Span::new(self.starts[index], self.starts.get(index + 1).copied().unwrap_or(self.len))
    }

    /// The units that make up `text`.
    pub(crate) fn all_of(text: &str, split: &Split, module: &Module) -> Vec<Arc<Self>> {
        let batches = batches(&split.starts, text.len() as u32);
        let build = |&(items, end): &(&[ItemStart], u32)| {
            let span = Span::new(items[0].offset, end);
            let mut unit = Self {
                id: fresh_id(),
                len: span.len(),
                starts: items.iter().map(|item| item.offset - span.start).collect(),
                declarations: Box::default(),
                affects_headers: false,
                has_open_comment: split.open_comment.is_some_and(|at| span.range().contains(&at)),
                pointer_style: OnceLock::new(),
                has_poison: OnceLock::new(),
            };
            let declare = |index| parser::declare(&text[span][unit.item_span(index)], module);
            unit.declarations = (0..items.len()).map(declare).collect();
            unit.affects_headers = unit.declarations.iter().any(affects_headers);
            Arc::new(unit)
        };
        if text.len() < PARALLEL_BYTES || batches.len() < 4 {
            batches.iter().map(build).collect()
        } else {
            batches.par_iter().map(build).collect()
        }
    }
}

/// Each run of items with the offset at which it ends.
fn batches(starts: &[ItemStart], end: u32) -> Vec<(&[ItemStart], u32)> {
    let (mut batches, mut first) = (Vec::new(), 0);
    for (index, next) in starts.iter().enumerate().skip(1) {
        let (start, has_body) = (starts[first].offset, starts[first].has_body);
        let is_full = if has_body {
            starts.get(index + 1).map_or(end, |it| it.offset) - start > FUNCTION_BATCH_BYTES
        } else {
            next.has_body || next.offset - start >= BATCH_BYTES
        };
        if next.starts_line && is_full {
            batches.push((&starts[first..index], next.offset));
            first = index;
        }
    }
    batches.push((&starts[first..], end));
    batches
}
