use ir::{Declaration, Symbol};
use rustc_hash::FxHashMap;

use crate::Item;

/// Which item defines each symbol. Items are counted from the start of the document.
#[derive(Default)]
pub(crate) struct Index {
    /// The nodes whose ids rise in the order of the text. LLVM prints a module's as one run.
    runs: Vec<Run>,
    others: FxHashMap<Symbol, u32>,
    pub(crate) conflicts: Vec<(ConflictKind, u32, u32)>,
}

/// Nodes with consecutive ids in consecutive items.
struct Run {
    first_id: u32,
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
        for (item, declaration) in (0..).zip(declarations) {
            let Some(symbol) = declaration.symbol() else { continue };
            if matches!(symbol, Symbol::Metadata(id) if index.add_to_runs(id, item)) {
                continue;
            }
            match (symbol, index.get(symbol)) {
                // A later attribute group replaces an earlier one.
                (Symbol::AttributeGroup(_), _) | (_, None) => _ = index.others.insert(symbol, item),
                // These add up, or are not checked by LLVM.
                (Symbol::NamedMetadata(_) | Symbol::Summary(_), _) => continue,
                (Symbol::Global(name), _) if name.is_empty() => continue,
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

    /// False unless `id` is the highest so far.
    fn add_to_runs(&mut self, id: u32, item: u32) -> bool {
        match self.runs.last_mut() {
            Some(run) if id <= run.last_id => return false,
            Some(run) if id - 1 == run.last_id && item - run.first_item == id - run.first_id => {
                run.last_id = id;
            }
            _ => self.runs.push(Run { first_id: id, last_id: id, first_item: item }),
        }
        true
    }

    pub(crate) fn get(&self, symbol: Symbol) -> Option<u32> {
        if let Symbol::Metadata(id) = symbol
            && let Some(run) = self.runs.get(self.runs.partition_point(|run| run.last_id < id))
            && run.first_id <= id
        {
            return Some(run.first_item + (id - run.first_id));
        }
        self.others.get(&symbol).copied()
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
