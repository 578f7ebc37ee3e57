use ir::{Declaration, Symbol};
use rustc_hash::FxHashMap;

use crate::Item;

/// Which item defines each symbol. Items are counted from the start of the document.
#[derive(Default)]
pub(crate) struct Index {
    /// By id, as far as the ids are dense.
    metadata: Vec<u32>,
    others: FxHashMap<Symbol, u32>,
    pub(crate) conflicts: Vec<(ConflictKind, u32, u32)>,
}

/// An item that clashes with an earlier one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Conflict {
    pub kind: ConflictKind,
    pub item: Item,
    pub earlier: Item,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ConflictKind {
    /// Both define one symbol.
    Redefinition,
    /// A numbered global follows one with a higher number.
    Numbering,
}

const ABSENT: u32 = u32::MAX;

impl Index {
    pub(crate) fn new<'a>(count: u32, declarations: impl Iterator<Item = &'a Declaration>) -> Self {
        let mut index = Self { metadata: vec![ABSENT; count as usize], ..Self::default() };
        let mut last_numbered = None;
        for (item, declaration) in (0..).zip(declarations) {
            let Some(symbol) = declaration.symbol() else { continue };
            let first = match symbol {
                Symbol::Metadata(id) if id < count => &mut index.metadata[id as usize],
                _ => index.others.entry(symbol).or_insert(ABSENT),
            };
            // A later attribute group replaces an earlier one.
            if *first != ABSENT && !matches!(symbol, Symbol::AttributeGroup(_)) {
                // These add up, or are not checked by LLVM.
                let may_repeat = matches!(symbol, Symbol::NamedMetadata(_) | Symbol::Summary(_))
                    || matches!(symbol, Symbol::Global(name) if name.is_empty());
                index.conflicts.extend((!may_repeat).then_some((
                    ConflictKind::Redefinition,
                    item,
                    *first,
                )));
                continue;
            }
            *first = item;
            if let Symbol::Global(name) = symbol
                && let Some(number) = name.number()
                && let Some((previous, earlier)) = last_numbered.replace((number, item))
                && number < previous
            {
                index.conflicts.push((ConflictKind::Numbering, item, earlier));
            }
        }
        index
    }

    pub(crate) fn get(&self, symbol: Symbol) -> Option<u32> {
        let dense = match symbol {
            Symbol::Metadata(id) => self.metadata.get(id as usize),
            _ => None,
        };
        dense.or_else(|| self.others.get(&symbol)).copied().filter(|&item| item != ABSENT)
    }
}
