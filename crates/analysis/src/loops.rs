use cranelift_entity::{PrimaryMap, entity_impl};
use ir::{Block, EntityRef};

use crate::{Cfg, Dominators};

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Loop(u32);
entity_impl!(Loop, "loop");

/// The natural loops: cycles whose header dominates them. An irreducible cycle is no loop.
pub struct Loops {
    loops: PrimaryMap<Loop, LoopData>,
    innermost: Vec<Option<Loop>>,
    /// The blocks of every loop, arranged so that each loop's are one run.
    members: Vec<Block>,
    position: Vec<u32>,
}

struct LoopData {
    header: Block,
    parent: Option<Loop>,
    depth: u32,
    start: u32,
    size: u32,
}

impl Loops {
    pub fn compute(cfg: &Cfg, dominators: &Dominators) -> Self {
        let mut loops: PrimaryMap<Loop, LoopData> = PrimaryMap::new();
        let mut innermost: Vec<Option<Loop>> = vec![None; cfg.block_count()];
        // A shortcut from each loop towards the outermost one found so far.
        let mut enclosing: PrimaryMap<Loop, Loop> = PrimaryMap::new();
        let mut pending = Vec::new();
        let reachable_predecessors =
            |block| cfg.predecessors(block).iter().copied().filter(|&from| cfg.is_reachable(from));
        for &header in cfg.reverse_postorder().iter().rev() {
            pending.extend(
                reachable_predecessors(header).filter(|&from| dominators.dominates(header, from)),
            );
            if pending.is_empty() {
                continue;
            }
            let current =
                loops.push(LoopData { header, parent: None, depth: 1, start: 0, size: 1 });
            enclosing.push(current);
            innermost[header.index()] = Some(current);
            while let Some(block) = pending.pop() {
                let Some(mut inner) = innermost[block.index()] else {
                    innermost[block.index()] = Some(current);
                    loops[current].size += 1;
                    pending.extend(reachable_predecessors(block));
                    continue;
                };
                while enclosing[inner] != inner {
                    inner = std::mem::replace(&mut enclosing[inner], current);
                }
                if inner != current {
                    enclosing[inner] = current;
                    loops[inner].parent = Some(current);
                    loops[current].size += loops[inner].size;
                    pending.extend(reachable_predecessors(loops[inner].header));
                }
            }
        }
        let mut found = Self { loops, innermost, members: Vec::new(), position: Vec::new() };
        found.arrange_members(cfg);
        found
    }

    fn arrange_members(&mut self, cfg: &Cfg) {
        let total = self.innermost.iter().flatten().count();
        self.members = vec![Block::new(0); total];
        self.position = vec![u32::MAX; cfg.block_count()];
        let (mut next_free, mut next_outermost) = (vec![0; self.loops.len()], 0);
        for &block in cfg.reverse_postorder() {
            let Some(current) = self.innermost(block) else { continue };
            if self.header(current) == block {
                let parent = self.parent(current);
                let cursor =
                    parent.map_or(&mut next_outermost, |outer| &mut next_free[outer.index()]);
                let start = std::mem::replace(cursor, *cursor + self.loops[current].size);
                self.loops[current].start = start;
                self.loops[current].depth = parent.map_or(1, |outer| self.depth(outer) + 1);
                next_free[current.index()] = start;
            }
            let position = next_free[current.index()];
            next_free[current.index()] += 1;
            self.members[position as usize] = block;
            self.position[block.index()] = position;
        }
    }

    /// Each loop comes before the loops that contain it.
    pub fn iter(&self) -> impl DoubleEndedIterator<Item = Loop> + use<> {
        self.loops.keys()
    }

    pub fn innermost(&self, block: Block) -> Option<Loop> {
        self.innermost.get(block.index()).copied().flatten()
    }

    pub fn header(&self, id: Loop) -> Block {
        self.loops[id].header
    }

    pub fn parent(&self, id: Loop) -> Option<Loop> {
        self.loops[id].parent
    }

    /// 1 for an outermost loop.
    pub fn depth(&self, id: Loop) -> u32 {
        self.loops[id].depth
    }

    /// The header first. Inner loops are included.
    pub fn blocks(&self, id: Loop) -> &[Block] {
        &self.members[self.loops[id].start as usize..][..self.loops[id].size as usize]
    }

    pub fn contains(&self, id: Loop, block: Block) -> bool {
        let LoopData { start, size, .. } = self.loops[id];
        self.position.get(block.index()).is_some_and(|at| (start..start + size).contains(at))
    }

    /// The sources of the back edges.
    pub fn latches<'a>(&'a self, cfg: &'a Cfg, id: Loop) -> impl Iterator<Item = Block> + 'a {
        let predecessors = cfg.predecessors(self.header(id)).iter().copied();
        predecessors.filter(move |&from| self.contains(id, from))
    }
}

#[test]
fn loops_nest_and_an_irreducible_cycle_is_none() {
    let edges = [(0, 1), (1, 2), (2, 2), (2, 3), (3, 1), (3, 4), (3, 5), (4, 5), (5, 4)];
    let edges = edges.map(|(from, to)| (Block::new(from), Block::new(to)));
    let cfg = Cfg::from_edges(6, Some(Block::new(0)), &edges);
    let loops = Loops::compute(&cfg, &Dominators::compute(&cfg));
    let members = |id| loops.blocks(id).iter().map(|block| block.index()).collect::<Vec<_>>();
    let found: Vec<_> = loops.iter().map(|id| (members(id), loops.depth(id))).collect();
    assert_eq!(found, [(vec![2], 2), (vec![1, 2, 3], 1)]);
}
