//! Bounds the work of laying a graph out.
//!
//! Graphviz gives an edge a hidden node in every rank that it crosses, so a few dozen jumps to one
//! exit can cost more than all the blocks. The longest edges are therefore cut, and end in a stub
//! that names their target. In a very large function, so do the edges to what is far from the cursor.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use analysis::Cfg;
use ir::{Block, Function};
use rustc_hash::{FxHashMap, FxHashSet};

/// A function with no more blocks and edges than this, together, is drawn whole.
const MAX_WHOLE: usize = 1200;
/// How many blocks and edges of a larger one are drawn.
const MAX_AROUND: usize = 500;
/// How many ranks the edges may cross in all.
const MAX_CROSSED_RANKS: u32 = 300;
/// How many successors of one block can get a stub each.
pub(super) const MAX_STUBS: usize = 6;

#[derive(Default)]
pub(super) struct Folding {
    /// `None` for all of them.
    drawn: Option<FxHashSet<Block>>,
    cut: FxHashSet<(Block, Block)>,
}

impl Folding {
    pub(super) fn around(function: &Function, cfg: &Cfg, cursor: Block) -> Self {
        let size: usize = function.blocks().map(|block| 1 + cfg.successors(block).len()).sum();
        let drawn = (size > MAX_WHOLE).then(|| nearest(cfg, cursor));
        let mut folding = Self { drawn, cut: FxHashSet::default() };
        folding.cut_longest_edges(function, cfg);
        folding
    }

    pub(super) fn draws(&self, block: Block) -> bool {
        self.drawn.as_ref().is_none_or(|drawn| drawn.contains(&block))
    }

    /// Whether the edge from a drawn block ends in a stub.
    pub(super) fn cuts(&self, from: Block, to: Block) -> bool {
        !self.draws(to) || self.cut.contains(&(from, to))
    }

    fn cut_longest_edges(&mut self, function: &Function, cfg: &Cfg) {
        // A block's rank is the longest way to it that takes no back edge.
        let mut ranks: FxHashMap<Block, u32> = FxHashMap::default();
        for &block in cfg.reverse_postorder().iter().filter(|&&block| self.draws(block)) {
            let above = cfg.predecessors(block).iter().filter_map(|from| ranks.get(from)).max();
            ranks.insert(block, above.map_or(0, |rank| rank + 1));
        }
        let rank = |block| ranks.get(&block).copied().unwrap_or(0);
        let mut edges = Vec::new();
        for from in function.blocks().filter(|&block| self.draws(block)) {
            let targets = cfg.successors(from).iter().filter(|&&to| self.draws(to));
            edges.extend(
                targets.map(|&to| (rank(from).abs_diff(rank(to)).saturating_sub(1), from, to)),
            );
        }
        edges.sort_unstable();
        edges.dedup();
        let mut crossed = 0;
        // Edges of one length are cut together, so that similar code looks similar.
        for group in edges.chunk_by(|first, second| first.0 == second.0) {
            crossed += group[0].0 * group.len() as u32;
            if crossed > MAX_CROSSED_RANKS && group[0].0 > 2 {
                self.cut.extend(group.iter().map(|&(_, from, to)| (from, to)));
            }
        }
    }
}

/// Dijkstra's algorithm, along edges in both directions. A step costs more the more choices it
/// has, since the blocks that share an exit or a `switch` have little else in common.
fn nearest(cfg: &Cfg, cursor: Block) -> FxHashSet<Block> {
    let (mut drawn, mut size) = (FxHashSet::default(), 0);
    let mut pending = BinaryHeap::from([Reverse((0, cursor))]);
    while let Some(Reverse((distance, block))) = pending.pop().filter(|_| size < MAX_AROUND) {
        if !drawn.insert(block) {
            continue;
        }
        size += 1 + cfg.successors(block).len().min(MAX_STUBS);
        for neighbors in [cfg.successors(block), cfg.predecessors(block)] {
            let unseen = neighbors.iter().filter(|next| !drawn.contains(*next));
            pending.extend(unseen.map(|&next| Reverse((distance + neighbors.len(), next))));
        }
    }
    drawn
}
