//! The control flow of a random function: joins, repeated edges, irreducible loops, and invokes
//! that share landing pads.

use fastrand::Rng;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Exit {
    /// Any successor may be taken; with none, the function returns.
    Choice,
    /// The second successor leads back, and is taken a bounded number of times.
    Repeat,
    /// The second successor is a landing pad.
    Invoke,
}

pub(super) struct Shape {
    pub(super) successors: Vec<Vec<usize>>,
    pub(super) exits: Vec<Exit>,
    /// Bit `d` of entry `b` is set when `d` dominates `b`.
    pub(super) dominators: Vec<u64>,
}

impl Shape {
    pub(super) fn random(rng: &mut Rng, most_pads: usize) -> Self {
        let count = rng.usize(3..12);
        let mut successors = vec![Vec::new(); count];
        for block in 1..count {
            successors[rng.usize(block.saturating_sub(3)..block)].push(block);
        }
        let mut shape = Self { successors, exits: vec![Exit::Choice; count], dominators: vec![] };
        // A pad may only go on to a block that is later than this, or it could loop for ever.
        let mut rank: Vec<usize> = (0..count).collect();
        for block in 0..count - 1 {
            while shape.successors[block].is_empty() || rng.u8(..4) == 0 {
                shape.successors[block].push(rng.usize(block + 1..count.min(block + 4)));
            }
            if block > 0 && shape.successors[block].len() == 1 && rng.u8(..3) == 0 {
                let mut target = rng.usize(1..=block);
                if rng.bool() {
                    target = shape.add_block(target);
                    rank.push(block);
                }
                shape.successors[block].push(target);
                shape.exits[block] = Exit::Repeat;
            }
        }
        for _ in 0..rng.usize(..=most_pads) {
            let mut invokes: Vec<usize> =
                (0..rank.len()).filter(|&block| shape.successors[block].len() == 1).collect();
            rng.shuffle(&mut invokes);
            invokes.truncate(rng.usize(1..4));
            let Some(latest) = invokes.iter().map(|&block| rank[block]).max() else { break };
            let pad = shape.add_block(rng.usize(latest + 1..count));
            for block in invokes {
                shape.successors[block].push(pad);
                shape.exits[block] = Exit::Invoke;
            }
        }
        shape.find_dominators();
        shape
    }

    /// One entry for each edge.
    pub(super) fn predecessors(&self, block: usize) -> Vec<usize> {
        let edges = self.successors.iter().enumerate();
        edges
            .flat_map(|(from, to)| to.iter().filter(|&&to| to == block).map(move |_| from))
            .collect()
    }

    pub(super) fn is_pad(&self, block: usize) -> bool {
        self.exits.iter().zip(&self.successors).any(|(&e, to)| e == Exit::Invoke && to[1] == block)
    }

    fn add_block(&mut self, successor: usize) -> usize {
        self.successors.push(vec![successor]);
        self.exits.push(Exit::Choice);
        self.exits.len() - 1
    }

    fn find_dominators(&mut self) {
        let count = self.exits.len();
        self.dominators = vec![u64::MAX; count];
        self.dominators[0] = 1;
        for _ in 0..count {
            for (from, successors) in self.successors.iter().enumerate() {
                for &to in successors {
                    self.dominators[to] &= self.dominators[from] | 1 << to;
                }
            }
        }
    }
}
