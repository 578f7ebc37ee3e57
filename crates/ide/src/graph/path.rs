//! The blocks and edges that a diagnostic's path takes.

use std::collections::VecDeque;

use analysis::Cfg;
use ir::Block;
use rustc_hash::{FxHashMap, FxHashSet};

#[derive(Default)]
pub(super) struct Path {
    pub(super) blocks: FxHashSet<Block>,
    pub(super) edges: FxHashSet<(Block, Block)>,
}

impl Path {
    pub(super) fn through(cfg: &Cfg, stops: impl Iterator<Item = Block>) -> Self {
        let mut stops: Vec<Block> = stops.collect();
        stops.dedup();
        let mut path = Self { blocks: stops.iter().copied().collect(), ..Self::default() };
        for leg in stops.windows(2) {
            path.join(cfg, leg[0], leg[1]);
        }
        path
    }

    /// Breadth first, so a leg that is one edge costs only that block's successors.
    fn join(&mut self, cfg: &Cfg, from: Block, to: Block) {
        let mut reached_from: FxHashMap<Block, Block> = FxHashMap::default();
        let mut pending = VecDeque::from([from]);
        while let Some(block) = pending.pop_front().filter(|_| !reached_from.contains_key(&to)) {
            for &next in cfg.successors(block).iter().filter(|&&next| next != from) {
                reached_from.entry(next).or_insert_with(|| {
                    pending.push_back(next);
                    block
                });
            }
        }
        let mut block = to;
        while let Some(&previous) = reached_from.get(&block) {
            self.edges.insert((previous, block));
            self.blocks.insert(previous);
            block = previous;
        }
    }
}
