//! Finds the metadata nodes that a pass has left without a use.

use std::borrow::Cow;

use db::{Document, Item};
use ir::Symbol;
use rustc_hash::{FxHashMap, FxHashSet};

use super::tokens;

/// The nodes, old or `added`, that nothing leads to once the `replaced` items have their new text.
/// A node that was unused before stays, with all that it leads to: the author put it there.
pub(super) fn find(
    document: &Document,
    replaced: &[(Item, String)],
    added: &[(Symbol, Cow<'_, str>)],
) -> FxHashSet<u32> {
    let mut graph = Graph::default();
    let symbol = |item| document.declaration(item).symbol();
    let replaced: FxHashMap<_, _> = replaced.iter().map(|(item, text)| (*item, text)).collect();
    let mut kept_roots = Vec::new();
    for item in document.items() {
        let first = graph.roots.len();
        graph.add(symbol(item), &document.slice(item.span));
        if !replaced.contains_key(&item) {
            kept_roots.extend_from_slice(&graph.roots[first..]);
        }
    }
    kept_roots.extend(graph.unreachable());
    graph.roots = kept_roots;
    replaced.iter().for_each(|(&item, text)| graph.add(symbol(item), text));
    added.iter().for_each(|(symbol, text)| graph.add(Some(*symbol), text));
    graph.unreachable()
}

#[derive(Default)]
struct Graph {
    /// The nodes that items other than nodes mention.
    roots: Vec<u32>,
    operands: FxHashMap<u32, Vec<u32>>,
}

impl Graph {
    fn add(&mut self, symbol: Option<Symbol>, text: &str) {
        let nodes = tokens::words(text).filter_map(|word| tokens::number_after('!', word));
        match symbol {
            Some(Symbol::Metadata(id)) => drop(self.operands.insert(id, nodes.collect())),
            _ => self.roots.extend(nodes),
        }
    }

    fn unreachable(&self) -> FxHashSet<u32> {
        let mut left: FxHashSet<_> = self.operands.keys().copied().collect();
        let mut pending = self.roots.clone();
        while let Some(id) = pending.pop() {
            if left.remove(&id) {
                pending.extend(&self.operands[&id]);
            }
        }
        left
    }
}
