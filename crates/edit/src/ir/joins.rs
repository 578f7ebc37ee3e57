//! The blocks where a variable needs a `phi`: the iterated dominance frontier of its definitions
//! (Cytron et al., 1991), found in one of two ways.

use analysis::{Cfg, Dominators};
use ir::{Block, EntityRef, SecondaryMap, Value};
use rustc_hash::{FxHashMap, FxHashSet};

/// Each block's dominance frontier. With them a variable costs time for its own definitions and
/// joins, however far it lives. In loops nested `n` deep they take `n²` time and space.
pub(super) struct Frontiers(SecondaryMap<Block, Vec<Block>>);

impl Frontiers {
    pub(super) fn compute(cfg: &Cfg, dominators: &Dominators, crosses_back_edges: bool) -> Self {
        let mut frontiers: SecondaryMap<Block, Vec<Block>> = SecondaryMap::new();
        for &join in cfg.reverse_postorder() {
            let ways_in = cfg.predecessors(join).iter().filter(|&&from| {
                cfg.is_reachable(from) && (crosses_back_edges || !dominators.dominates(join, from))
            });
            for &from in ways_in {
                let mut runner = Some(from);
                while let Some(block) = runner
                    && runner != dominators.immediate(join)
                    && frontiers[block].last() != Some(&join)
                {
                    frontiers[block].push(join);
                    runner = dominators.immediate(block);
                }
            }
        }
        Self(frontiers)
    }

    /// The iterated frontier of `blocks`, through the joins that are wanted.
    pub(super) fn iterated(
        &self,
        blocks: impl Iterator<Item = Block>,
        is_wanted: impl Fn(Block) -> bool,
    ) -> FxHashSet<Block> {
        let mut joins = FxHashSet::default();
        let mut pending: Vec<Block> = blocks.collect();
        while let Some(block) = pending.pop() {
            let frontier = self.0[block].iter().copied();
            pending.extend(frontier.filter(|&join| is_wanted(join) && joins.insert(join)));
        }
        joins
    }
}

/// The joins among the blocks where the variable is live, in time for those blocks alone. It is live
/// at the top of each of `readers`.
///
/// In a graph of those blocks whose root leads to each definition, two definitions first meet at
/// just the blocks that the root alone dominates.
pub(super) fn in_live_range(
    cfg: &Cfg,
    definitions: &FxHashMap<Block, Value>,
    readers: impl Iterator<Item = Block>,
) -> FxHashSet<Block> {
    // The top of a live block, or the end of a defining one. Node 0 is the root.
    let mut nodes: Vec<(Block, bool)> = Vec::new();
    let mut numbers = FxHashMap::default();
    let mut number = |nodes: &mut Vec<_>, node| {
        *numbers.entry(node).or_insert_with(|| {
            nodes.push(node);
            Block::new(nodes.len())
        })
    };
    readers.for_each(|block| _ = number(&mut nodes, (block, false)));
    let (root, mut edges, mut done) = (Block::new(0), Vec::new(), 0);
    while let Some(&(block, is_definition)) = nodes.get(done) {
        done += 1;
        if is_definition || cfg.predecessors(block).is_empty() {
            edges.push((root, Block::new(done)));
            continue;
        }
        for &from in cfg.predecessors(block).iter().filter(|&&from| cfg.is_reachable(from)) {
            edges.push((
                number(&mut nodes, (from, definitions.contains_key(&from))),
                Block::new(done),
            ));
        }
    }
    let dominators = Dominators::compute(&Cfg::from_edges(nodes.len() + 1, Some(root), &edges));
    let below_root = dominators.children(root).iter().map(|node| nodes[node.index() - 1]);
    let joins = below_root
        .filter(|&(block, is_definition)| !is_definition && !cfg.predecessors(block).is_empty());
    joins.map(|(block, _)| block).collect()
}

#[test]
fn both_ways_agree_wherever_the_variable_is_read() {
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..500 {
        let count = random.usize(2..14);
        let edge = |_| (Block::new(random.usize(..count)), Block::new(random.usize(1..count)));
        let edges: Vec<_> = (0..2 * count).map(edge).collect();
        let cfg = Cfg::from_edges(count, Some(Block::new(0)), &edges);
        let defining = (0..count).map(Block::new).filter(|_| random.u8(..4) == 0);
        let definitions: FxHashMap<_, _> = defining.map(|block| (block, Value::new(0))).collect();
        let frontiers = Frontiers::compute(&cfg, &Dominators::compute(&cfg), true);
        let all = frontiers.iterated(definitions.keys().copied(), |_| true);
        for &reader in cfg.reverse_postorder() {
            let live = in_live_range(&cfg, &definitions, [reader].into_iter());
            assert!(
                live.is_subset(&all) && live.contains(&reader) == all.contains(&reader),
                "{edges:?}"
            );
        }
    }
}
