use std::collections::BTreeMap;

use ir::{Declaration, Symbol};
use rustc_hash::FxHashMap;

use crate::Item;

/// Which item defines each symbol. Items are counted from the start of the document.
#[derive(Default)]
pub(crate) struct Index {
    /// The numbered nodes, by the first id of each run. LLVM prints a module's as one run.
    runs: BTreeMap<u32, Run>,
    others: FxHashMap<Symbol, u32>,
    pub(crate) conflicts: Vec<(ConflictKind, u32, u32)>,
}

/// Nodes with consecutive ids in consecutive items.
struct Run {
    last_id: u32,
    first_item: u32,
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

impl Index {
    pub(crate) fn new<'a>(declarations: impl Iterator<Item = &'a Declaration>) -> Self {
        let mut index = Self::default();
        let mut last_numbered = None;
        let mut declarations = (0..).zip(declarations).peekable();
        while let Some((item, declaration)) = declarations.next() {
            let Some(symbol) = declaration.symbol() else { continue };
            match (symbol, index.get(symbol)) {
                (Symbol::Metadata(first_id), None) => {
                    let next_run = index.runs.range(first_id..).next().map(|(&id, _)| id);
                    let is_next = |id: u32, (_, next): &(u32, &Declaration)| {
                        matches!(**next, Declaration::Metadata { id: next, .. }
                            if next.checked_sub(1) == Some(id) && Some(next) != next_run)
                    };
                    let mut last_id = first_id;
                    while declarations.next_if(|next| is_next(last_id, next)).is_some() {
                        last_id += 1;
                    }
                    index.runs.insert(first_id, Run { last_id, first_item: item });
                }
                // A later attribute group replaces an earlier one.
                (Symbol::AttributeGroup(_), _) | (_, None) => _ = index.others.insert(symbol, item),
                // These add up, or are not checked by LLVM.
                (Symbol::NamedMetadata(_) | Symbol::Summary(_), _) => {}
                (Symbol::Global(name), _) if name.is_empty() => {}
                (_, Some(first)) => {
                    index.conflicts.push((ConflictKind::Redefinition, item, first));
                    continue;
                }
            }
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
        let Symbol::Metadata(id) = symbol else { return self.others.get(&symbol).copied() };
        let (first_id, run) = self.runs.range(..=id).next_back()?;
        (id <= run.last_id).then(|| run.first_item + (id - first_id))
    }
}

#[test]
fn nodes_are_found_in_any_order() {
    let node = |id| Declaration::Metadata { id, kind: ir::MetadataKind::Tuple, distinct: false };
    let mut rng = fastrand::Rng::with_seed(1);
    for _ in 0..500 {
        let ids: Vec<u32> = (0..12).map(|at| if rng.bool() { at } else { rng.u32(..14) }).collect();
        let declarations: Vec<_> = ids.iter().map(|&id| node(id)).collect();
        let index = Index::new(declarations.iter());
        let first = |id| ids.iter().position(|&it| it == id).map(|at| at as u32);
        for id in 0..15 {
            assert_eq!(index.get(Symbol::Metadata(id)), first(id), "{ids:?}");
        }
        let repeats = (0..).zip(&ids).filter(|&(at, &id)| first(id) != Some(at));
        assert_eq!(index.conflicts.len(), repeats.count(), "{ids:?}");
    }
}
