use ir::{Block, EntityRef};

use crate::Cfg;
use crate::groups::Groups;

/// The dominator tree, by Lengauer and Tarjan's simple algorithm (1979): O(edges × log blocks)
/// on any graph, where the iterative algorithms are quadratic on long chains of early exits.
pub struct Dominators {
    immediate: Vec<Option<Block>>,
    /// A block dominates those whose interval starts within its own. Empty if unreachable.
    intervals: Vec<(u32, u32)>,
    children: Groups<Block>,
}

const NONE: u32 = u32::MAX;

impl Dominators {
    pub fn compute(cfg: &Cfg) -> Self {
        let tree = &cfg.spanning_tree;
        let parents = immediate_dominators(cfg);
        let mut sizes = vec![1u32; tree.len()];
        for vertex in (1..tree.len()).rev() {
            sizes[parents[vertex] as usize] += sizes[vertex];
        }
        let mut immediate = vec![None; cfg.block_count()];
        let mut intervals = vec![(0, 0); cfg.block_count()];
        let mut next_free = vec![0u32; tree.len()];
        for (vertex, &(block, _)) in tree.iter().enumerate() {
            let parent = parents[vertex] as usize;
            let start = next_free[parent];
            next_free[parent] += sizes[vertex];
            next_free[vertex] = start + 1;
            intervals[block.index()] = (start, start + sizes[vertex]);
            immediate[block.index()] = (vertex != 0).then(|| tree[parent].0);
        }
        let blocks = cfg.reverse_postorder().iter();
        let pairs = blocks.filter_map(|&block| Some((immediate[block.index()]?.index(), block)));
        let children = Groups::new(cfg.block_count(), pairs);
        Self { immediate, intervals, children }
    }

    /// `None` for the entry and for unreachable blocks.
    pub fn immediate(&self, block: Block) -> Option<Block> {
        self.immediate[block.index()]
    }

    /// In reverse postorder.
    pub fn children(&self, block: Block) -> &[Block] {
        self.children.get(block.index())
    }

    /// A block dominates itself. As in LLVM, every block dominates an unreachable one.
    #[inline]
    pub fn dominates(&self, dominator: Block, block: Block) -> bool {
        let (outer, inner) = (self.intervals[dominator.index()], self.intervals[block.index()]);
        inner.0 == inner.1 || (outer.0 <= inner.0 && inner.0 < outer.1)
    }

    /// The places, in a preorder of the tree, of the blocks that `block` dominates. Its own is the
    /// first. Empty if it is unreachable.
    pub fn subtree(&self, block: Block) -> std::ops::Range<u32> {
        let (start, end) = self.intervals[block.index()];
        start..end
    }

    /// Whether every path to `block` takes the one edge from `from` to `to`.
    pub fn edge_dominates(&self, cfg: &Cfg, from: Block, to: Block, block: Block) -> bool {
        let mut ways_in = cfg.predecessors(to).iter().filter(|&&way| !self.dominates(to, way));
        self.intervals[block.index()].1 == 0
            || (self.dominates(to, block)
                && ways_in.next() == Some(&from)
                && ways_in.next().is_none())
    }

    /// The nearest block that dominates both; they must be reachable.
    pub fn common(&self, mut first: Block, second: Block) -> Block {
        while !self.dominates(first, second)
            && let Some(parent) = self.immediate(first)
        {
            first = parent;
        }
        first
    }
}

/// Works on indices into the spanning tree's preorder.
fn immediate_dominators(cfg: &Cfg) -> Vec<u32> {
    let tree = &cfg.spanning_tree;
    let mut vertex_of = vec![NONE; cfg.block_count()];
    for (vertex, (block, _)) in tree.iter().enumerate() {
        vertex_of[block.index()] = vertex as u32;
    }
    let mut forest = Forest {
        vertices: (0..tree.len() as u32)
            .map(|vertex| Vertex { semi: vertex, best: vertex, ancestor: NONE })
            .collect(),
        path: Vec::new(),
    };
    let mut dominator = vec![0u32; tree.len()];
    // Each vertex waits in the linked list of its semidominator.
    let (mut bucket, mut next_in_bucket) = (vec![NONE; tree.len()], vec![NONE; tree.len()]);
    for (vertex, &(block, parent)) in tree.iter().enumerate().skip(1).rev() {
        let mut semi = parent;
        for predecessor in cfg.predecessors(block) {
            if vertex_of[predecessor.index()] != NONE {
                let best = forest.evaluate(vertex_of[predecessor.index()]);
                semi = semi.min(forest.semi(best));
            }
        }
        forest.vertices[vertex].semi = semi;
        forest.vertices[vertex].ancestor = parent;
        next_in_bucket[vertex] = std::mem::replace(&mut bucket[semi as usize], vertex as u32);
        let mut waiting = std::mem::replace(&mut bucket[parent as usize], NONE);
        while waiting != NONE {
            let best = forest.evaluate(waiting);
            dominator[waiting as usize] = if forest.semi(best) < parent { best } else { parent };
            waiting = next_in_bucket[waiting as usize];
        }
    }
    for vertex in 1..tree.len() {
        if dominator[vertex] != forest.vertices[vertex].semi {
            dominator[vertex] = dominator[dominator[vertex] as usize];
        }
    }
    dominator
}

#[derive(Clone, Copy)]
struct Vertex {
    semi: u32,
    best: u32,
    ancestor: u32,
}

struct Forest {
    vertices: Vec<Vertex>,
    path: Vec<u32>,
}

impl Forest {
    fn semi(&self, vertex: u32) -> u32 {
        self.vertices[vertex as usize].semi
    }

    /// The vertex with the least semidominator on the way to the root; compresses that way.
    fn evaluate(&mut self, vertex: u32) -> u32 {
        let mut top = vertex;
        while let Some(above) = self.vertices.get(self.vertices[top as usize].ancestor as usize)
            && above.ancestor != NONE
        {
            self.path.push(top);
            top = self.vertices[top as usize].ancestor;
        }
        while let Some(below) = self.path.pop() {
            let above = self.vertices[top as usize];
            if self.semi(above.best) < self.semi(self.vertices[below as usize].best) {
                self.vertices[below as usize].best = above.best;
            }
            self.vertices[below as usize].ancestor = above.ancestor;
            top = below;
        }
        self.vertices[vertex as usize].best
    }
}

#[test]
fn a_block_dominates_what_its_removal_cuts_off() {
    let mut rng = fastrand::Rng::with_seed(1);
    for _ in 0..300 {
        let count = rng.usize(1..14);
        let mut any_block = || Block::new(rng.usize(..count));
        let edges: Vec<_> = (0..count * 2).map(|_| (any_block(), any_block())).collect();
        let entry = Block::new(0);
        let dominators = Dominators::compute(&Cfg::from_edges(count, Some(entry), &edges));
        for removed in (1..count).map(Block::new) {
            let rest: Vec<_> = edges.iter().copied().filter(|edge| edge.1 != removed).collect();
            let without = Cfg::from_edges(count, Some(entry), &rest);
            for block in (0..count).map(Block::new) {
                assert_eq!(dominators.dominates(removed, block), !without.is_reachable(block));
            }
        }
    }
}
