//! Structural analysis (Sharir, 1980) with four shapes: sequence, if-then, if-then-else, and a loop
//! with one exit. Constructs may share a join or a header. Blocks that cannot run are ignored.

use ir::{Block, EntityRef, Function, Opcode};

use crate::{Cfg, Dominators, Loops};

/// A structured part of a function, collapsed as far as it goes.
#[derive(Clone)]
pub struct Region {
    pub entry: Block,
    /// At most two. If there are two, they are the arms of one `br`.
    pub exits: Vec<RegionExit>,
}

#[derive(Clone)]
pub struct RegionExit {
    /// The entry of another region.
    pub to: Block,
    /// One for each edge.
    pub from: Vec<Block>,
}

/// One reason why a function is not structured. An edge is a pair of blocks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unstructured {
    /// The block ends in something other than `br`, `switch`, `ret` or `unreachable`.
    Terminator(Block),
    Switch(Block),
    /// The edge closes a cycle that can also be entered elsewhere.
    Irreducible(Block, Block),
    SecondLoopExit {
        edge: (Block, Block),
        first: (Block, Block),
    },
    /// The edge leads to a join that does not close the branches before it.
    Crossing(Block, Block),
    /// The edge leads to a second place where the function returns, stops or loops forever.
    SecondEnd(Block, Block),
}

impl Unstructured {
    /// `None` if the function collapses to one block.
    pub fn find(function: &Function, cfg: &Cfg) -> Option<Self> {
        let ending_in = |wanted: fn(Opcode) -> bool| {
            function.blocks().filter(|&block| cfg.is_reachable(block)).find(|&block| {
                wanted(function.terminator(block).map_or(Opcode::Invalid, |it| function[it].opcode))
            })
        };
        let is_other = |opcode| {
            !matches!(opcode, Opcode::Br | Opcode::Switch | Opcode::Ret | Opcode::Unreachable)
        };
        if let Some(block) = ending_in(is_other) {
            return Some(Self::Terminator(block));
        }
        if let Some(block) = ending_in(|opcode| opcode == Opcode::Switch) {
            return Some(Self::Switch(block));
        }
        // That is an error, and the entry would be merged into the block that branches to it.
        if !cfg.predecessors(function.entry()?).is_empty() {
            return None;
        }
        let regions = Region::collapse(cfg);
        (regions.len() > 1).then(|| Self::offending_edge(&regions, cfg.block_count()))
    }

    fn offending_edge(regions: &[Region], block_count: usize) -> Self {
        let exits = || regions.iter().flat_map(|it| it.exits.iter().map(|exit| (it.entry, exit)));
        let edges: Vec<_> = exits().map(|(from, exit)| (from, exit.to)).collect();
        let cfg = Cfg::from_edges(block_count, Some(regions[0].entry), &edges);
        let dominators = Dominators::compute(&cfg);
        let loops = Loops::compute(&cfg, &dominators);
        let mut first_exits = vec![None; loops.iter().count()];
        let mut is_entered = vec![false; block_count];
        let (mut loop_exit, mut crossing) = (None, None);
        for (from, exit) in exits() {
            let edge = (exit.from[0], exit.to);
            if cfg.order(exit.to) <= cfg.order(from) {
                if !dominators.dominates(exit.to, from) {
                    return Self::Irreducible(edge.0, edge.1);
                }
            } else if std::mem::replace(&mut is_entered[exit.to.index()], true) {
                crossing.get_or_insert(Self::Crossing(edge.0, edge.1));
            }
            let around = std::iter::successors(loops.innermost(from), |&id| loops.parent(id));
            for left in around.take_while(|&id| !loops.contains(id, exit.to)) {
                if let Some(first) = first_exits[left.index()].replace(edge) {
                    loop_exit.get_or_insert(Self::SecondLoopExit { edge, first });
                    break;
                }
            }
        }
        let mut ends = exits().filter(|(_, exit)| cfg.successors(exit.to).is_empty());
        let (_, exit) = ends.next().or_else(|| exits().last()).expect("regions are connected");
        loop_exit.or(crossing).unwrap_or(Self::SecondEnd(exit.from[0], exit.to))
    }
}

impl Region {
    /// The regions that remain, in reverse postorder. No block may have more than two successors.
    pub fn collapse(cfg: &Cfg) -> Vec<Self> {
        let mut graph = Graph(vec![Node::default(); cfg.block_count()]);
        for &block in cfg.reverse_postorder() {
            for &to in cfg.successors(block) {
                graph.attach(block, RegionExit { to, from: vec![block] });
            }
        }
        let mut pending = cfg.reverse_postorder().to_vec();
        while let Some(block) = pending.pop() {
            while graph.reduce(block) {
                let after = graph.0[block.index()].exits.iter().map(|exit| exit.to);
                pending.extend(after.chain([block]).filter_map(|it| graph.only_predecessor(it)));
            }
        }
        let region = |(position, &entry): (usize, &Block)| {
            let node = std::mem::take(&mut graph.0[entry.index()]);
            (position == 0 || node.entrances > 0).then_some(Self { entry, exits: node.exits })
        };
        cfg.reverse_postorder().iter().enumerate().filter_map(region).collect()
    }
}

/// Indexed by the entries of regions.
struct Graph(Vec<Node>);

#[derive(Clone, Default)]
struct Node {
    exits: Vec<RegionExit>,
    entrances: u32,
    /// The exclusive or of the predecessors, which names the last one that is left.
    predecessors: usize,
}

impl Graph {
    /// Collapses one shape that starts at `head`, if there is one.
    fn reduce(&mut self, head: Block) -> bool {
        let exits = &self.0[head.index()].exits;
        if exits.iter().any(|exit| exit.to == head) {
            self.detach(head, head);
            return true;
        }
        // Where an arm leads, if it is a region of its own.
        let beyond = |arm: Block| match &self.0[arm.index()] {
            Node { entrances: 1, exits, .. } if exits.len() == 1 => Some(exits[0].to),
            _ => None,
        };
        let absorbed = match &exits[..] {
            [only] => Some(only.to).filter(|next| self.0[next.index()].entrances == 1),
            [left, right] => [(left.to, right.to), (right.to, left.to)]
                .into_iter()
                .find(|&(arm, other)| {
                    beyond(arm)
                        .is_some_and(|to| to == head || to == other || beyond(other) == Some(to))
                })
                .map(|(arm, _)| arm),
            _ => None,
        };
        let Some(absorbed) = absorbed else { return false };
        self.detach(head, absorbed);
        while let Some(to) = self.0[absorbed.index()].exits.first().map(|exit| exit.to) {
            let exit = self.detach(absorbed, to);
            self.attach(head, exit);
        }
        true
    }

    fn only_predecessor(&self, block: Block) -> Option<Block> {
        let node = &self.0[block.index()];
        (node.entrances == 1).then(|| Block::new(node.predecessors))
    }

    fn attach(&mut self, from: Block, mut exit: RegionExit) {
        if let Some(same) = self.0[from.index()].exits.iter_mut().find(|it| it.to == exit.to) {
            if same.from.len() < exit.from.len() {
                std::mem::swap(same, &mut exit);
            }
            return same.from.append(&mut exit.from);
        }
        self.0[exit.to.index()].entrances += 1;
        self.0[exit.to.index()].predecessors ^= from.index();
        self.0[from.index()].exits.push(exit);
    }

    fn detach(&mut self, from: Block, to: Block) -> RegionExit {
        self.0[to.index()].entrances -= 1;
        self.0[to.index()].predecessors ^= from.index();
        let exits = &mut self.0[from.index()].exits;
        exits.remove(exits.iter().position(|exit| exit.to == to).expect("the edge exists"))
    }
}
