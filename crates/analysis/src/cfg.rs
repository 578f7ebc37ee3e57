use ir::{Block, EntityRef, Function, SecondaryMap};

use crate::groups::Groups;

/// The edges between blocks. Two edges between the same blocks count twice.
pub struct Cfg {
    successors: Groups<Block>,
    predecessors: Groups<Block>,
    reverse_postorder: Vec<Block>,
    /// Each block's place in `reverse_postorder`.
    order: Vec<u32>,
    /// The reachable blocks in preorder, each with the index here of the block that reached it.
    pub(crate) spanning_tree: Vec<(Block, u32)>,
}

const UNREACHED: u32 = u32::MAX;

impl Cfg {
    pub fn compute(function: &Function) -> Self {
        let mut edges = Vec::with_capacity(function.block_count() * 2);
        for from in function.blocks() {
            edges.extend(function.successors(from).map(|to| (from, to)));
        }
        Self::from_edges(function.block_count(), function.entry(), &edges)
    }

    /// Any graph over block ids below `count`, such as a function's with its edges reversed.
    pub fn from_edges(count: usize, entry: Option<Block>, edges: &[(Block, Block)]) -> Self {
        let successors = Groups::new(count, edges.iter().map(|&(from, to)| (from.index(), to)));
        let predecessors = Groups::new(count, edges.iter().map(|&(from, to)| (to.index(), from)));
        let mut order = vec![UNREACHED; count];
        let mut postorder = Vec::with_capacity(count);
        let mut spanning_tree = Vec::with_capacity(count);
        let mut open = Vec::new();
        let mut next = entry.map(|entry| (entry, 0));
        loop {
            if let Some((block, parent)) = next.take() {
                order[block.index()] = 0;
                open.push((spanning_tree.len() as u32, successors.get(block.index()).iter()));
                spanning_tree.push((block, parent));
            }
            let Some((index, left)) = open.last_mut() else { break };
            // The last successor first, so that the reversed order follows the text.
            next = left.rfind(|to| order[to.index()] == UNREACHED).map(|&to| (to, *index));
            if next.is_none() {
                postorder.push(spanning_tree[*index as usize].0);
                open.pop();
            }
        }
        postorder.reverse();
        for (position, block) in postorder.iter().enumerate() {
            order[block.index()] = position as u32;
        }
        Self { successors, predecessors, reverse_postorder: postorder, order, spanning_tree }
    }

    #[inline]
    pub fn successors(&self, block: Block) -> &[Block] {
        self.successors.get(block.index())
    }

    /// In the order of the layout, unreachable ones included.
    #[inline]
    pub fn predecessors(&self, block: Block) -> &[Block] {
        self.predecessors.get(block.index())
    }

    /// The reachable blocks, each before its successors except along retreating edges.
    pub fn reverse_postorder(&self) -> &[Block] {
        &self.reverse_postorder
    }

    /// The block's place in [`Self::reverse_postorder`].
    #[inline]
    pub fn order(&self, block: Block) -> Option<u32> {
        self.order.get(block.index()).copied().filter(|&position| position != UNREACHED)
    }

    #[inline]
    pub fn is_reachable(&self, block: Block) -> bool {
        self.order(block).is_some()
    }

    /// For each reachable block, the first in reverse postorder of its strongly connected
    /// component. These firsts are in topological order. Kosaraju's second search.
    pub fn components(&self) -> SecondaryMap<Block, Option<Block>> {
        let mut component: SecondaryMap<Block, Option<Block>> = SecondaryMap::new();
        for &first in self.reverse_postorder() {
            let mut pending = vec![first];
            while let Some(block) = pending.pop() {
                if self.is_reachable(block) && component[block].is_none() {
                    component[block] = Some(first);
                    pending.extend(self.predecessors(block));
                }
            }
        }
        component
    }

    pub(crate) fn block_count(&self) -> usize {
        self.order.len()
    }
}
