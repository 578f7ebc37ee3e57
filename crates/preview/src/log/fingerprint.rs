//! Tells whether an item is the same in two dumps. Each dump numbers its metadata and attribute
//! groups afresh, so a number stands for what it refers to.

use std::hash::{Hash, Hasher};

use db::{Document, Item};
use ir::Symbol;
use rustc_hash::{FxHashMap, FxHasher};

use crate::merge::{self, tokens};

/// How many references are followed from an item. Metadata has cycles.
const DEPTH: u8 = 3;
const ATTRIBUTES_COMMENT: &str = "; Function Attrs: ";

/// One for each global, type, comdat and named metadata of `module`. `None` if it uses a name that
/// it does not define: LLVM defines all that it prints, so such a dump was cut off.
pub(super) fn of_module(module: &Document) -> Option<FxHashMap<Symbol, u64>> {
    let mut walk = Walk { module, known: FxHashMap::default() };
    let mut fingerprints = FxHashMap::default();
    for item in module.items() {
        match module.declaration(item).symbol() {
            Some(Symbol::Metadata(_) | Symbol::AttributeGroup(_) | Symbol::Summary(_)) | None => {}
            Some(
                symbol @ (Symbol::Global(_)
                | Symbol::Type(_)
                | Symbol::Comdat(_)
                | Symbol::NamedMetadata(_)),
            ) => {
                fingerprints.insert(symbol, walk.hash(&module.slice(item.span), DEPTH)?);
            }
        }
    }
    Some(fingerprints)
}

/// Whether two prints of a function agree in all that a dump without the module shows.
pub(super) fn look_alike(old: &str, new: &str) -> bool {
    fn words(text: &str) -> impl Iterator<Item = &str> {
        tokens::words(text).filter(|word| numbered(word).is_none())
    }
    old == new || attributes_comment(old) == attributes_comment(new) && words(old).eq(words(new))
}

/// What LLVM lists above a function: those of its attributes that are not strings.
pub(super) fn attributes_comment(function: &str) -> Option<&str> {
    function.lines().next()?.strip_prefix(ATTRIBUTES_COMMENT)
}

/// The item with the comment above it that lists its attributes, and without that of the next.
pub(super) fn shown_span(document: &Document, item: Item) -> ir::FileSpan {
    let text = document.text();
    let before_comment = |end: u32| {
        let above = text[..end as usize].strip_suffix('\n').unwrap_or_default();
        let start = above.rfind('\n').map_or(0, |it| it + 1);
        if above[start..].starts_with(ATTRIBUTES_COMMENT) { start as u32 } else { end }
    };
    let start = before_comment(item.span.start);
    ir::FileSpan::new(start, before_comment(item.span.end).max(start))
}

fn numbered(word: &str) -> Option<Symbol> {
    let group = tokens::number_after('#', word).map(Symbol::AttributeGroup);
    group.or_else(|| tokens::number_after('!', word).map(Symbol::Metadata))
}

struct Walk<'a> {
    module: &'a Document,
    known: FxHashMap<(Symbol, u8), u64>,
}

impl Walk<'_> {
    fn hash(&mut self, text: &str, depth: u8) -> Option<u64> {
        let mut hasher = FxHasher::default();
        for word in tokens::words(text) {
            match numbered(word) {
                Some(symbol) => self.referent(symbol, depth)?.hash(&mut hasher),
                None if word.starts_with('@') => {
                    self.module.definition(merge::symbol(word)?)?;
                    word.hash(&mut hasher);
                }
                None => word.hash(&mut hasher),
            }
        }
        Some(hasher.finish())
    }

    fn referent(&mut self, symbol: Symbol, depth: u8) -> Option<u64> {
        if let Some(&hash) = self.known.get(&(symbol, depth)) {
            return Some(hash);
        }
        let item = self.module.definition(symbol)?;
        if depth == 0 {
            return Some(0);
        }
        let text = self.module.slice(item.span);
        let (_, content) = text.split_once('=')?;
        // Debug information is too large to follow.
        let is_debug = content.trim_start().trim_start_matches("distinct ").starts_with("!DI");
        let hash = self.hash(content, if is_debug { 0 } else { depth - 1 })?;
        self.known.insert((symbol, depth), hash);
        Some(hash)
    }
}
