//! The edges of a random function. Block 0 is the entry, and every block can be reached.

use fastrand::Rng;

use super::Shape;

pub(super) enum Exit {
    Return,
    Unreachable,
    /// To one block or two.
    Branch(Vec<usize>),
    /// The default comes first.
    Switch(Vec<usize>),
}

impl Exit {
    pub(super) fn targets(&self) -> &[usize] {
        match self {
            Exit::Return | Exit::Unreachable => &[],
            Exit::Branch(targets) | Exit::Switch(targets) => targets,
        }
    }
}

pub(super) fn generate(rng: &mut Rng, shape: Shape, blocks: usize) -> Vec<Exit> {
    match shape {
        Shape::Structured | Shape::Loops | Shape::Switches => nested(rng, shape, blocks),
        _ => scattered(rng, shape, blocks),
    }
}

/// A part of a function still to be written, which starts in `block` and goes on to `next`.
struct Hole {
    block: usize,
    next: usize,
    size: usize,
    /// The headers and the exits of the loops around it.
    jumps: Vec<usize>,
}

/// What a front end makes of nested statements.
fn nested(rng: &mut Rng, shape: Shape, blocks: usize) -> Vec<Exit> {
    let mut exits = vec![Exit::Branch(vec![2]), Exit::Return, Exit::Return];
    let mut holes = vec![Hole { block: 2, next: 1, size: blocks - 1, jumps: Vec::new() }];
    while let Some(Hole { block, next, size, mut jumps }) = holes.pop() {
        let mut add = |exit| {
            exits.push(exit);
            exits.len() - 1
        };
        let mut hole = |block, next, size, jumps: &[usize]| {
            holes.push(Hole { block, next, size, jumps: jumps.to_vec() });
            block
        };
        let exit = if size <= 1 {
            match rng.choice(jumps) {
                _ if shape == Shape::Structured || rng.u8(..4) == 0 => Exit::Branch(vec![next]),
                Some(jump) if rng.u8(..5) > 0 => Exit::Branch(vec![jump, next]),
                _ if rng.u8(..4) == 0 => Exit::Branch(vec![add(Exit::Unreachable), next]),
                _ => Exit::Branch(vec![next, add(Exit::Return)]),
            }
        } else {
            let first = add(Exit::Return);
            let part = rng.usize(1..size);
            match rng.u8(..if shape == Shape::Switches { 10 } else { 7 }) {
                0 | 1 => {
                    hole(first, next, size - part, &jumps);
                    hole(block, first, part, &jumps);
                    continue;
                }
                2 => Exit::Branch(vec![hole(first, next, size - 1, &jumps), next]),
                3 => Exit::Branch(vec![
                    hole(first, next, part, &jumps),
                    hole(add(Exit::Return), next, size - part - 1, &jumps),
                ]),
                4 | 5 => {
                    jumps.extend([block, next]);
                    Exit::Branch(vec![hole(first, block, size - 1, &jumps), next])
                }
                6 => {
                    let latch = add(Exit::Branch(vec![block, next]));
                    jumps.extend([latch, next]);
                    Exit::Branch(vec![hole(first, latch, size - 2, &jumps)])
                }
                _ => {
                    let count = rng.usize(2..5);
                    let default = if rng.u8(..4) == 0 { add(Exit::Unreachable) } else { next };
                    let mut targets = vec![default, hole(first, next, size / count, &jumps)];
                    for _ in 1..count {
                        let after = if rng.bool() { next } else { targets[targets.len() - 1] };
                        targets.push(hole(add(Exit::Return), after, size / count, &jumps));
                    }
                    targets.push(targets[rng.usize(..targets.len())]);
                    Exit::Switch(targets)
                }
            }
        };
        exits[block] = exit;
    }
    exits
}

/// What `goto` makes. Each block gets an edge from an earlier one, and then more edges are added.
fn scattered(rng: &mut Rng, shape: Shape, blocks: usize) -> Vec<Exit> {
    let reach = if shape == Shape::Tangled { blocks } else { 5 };
    let mut targets = vec![Vec::new(); blocks];
    for block in 1..blocks {
        let earlier = rng.usize(block.saturating_sub(3)..block);
        let parent = if targets[earlier].len() < 2 { earlier } else { block - 1 };
        targets[parent].push(block);
    }
    let exit = |(block, mut targets): (usize, Vec<usize>)| {
        if block == blocks - 1 {
            return Exit::Return;
        }
        let lowest =
            if shape == Shape::Acyclic { block + 1 } else { block.saturating_sub(reach).max(1) };
        let nearby = lowest..blocks.min(block + reach + 1);
        if targets.is_empty() {
            match rng.u8(..10) {
                0 | 2 | 3 if shape == Shape::Endless => return Exit::Branch(vec![block]),
                0 | 1 => return Exit::Return,
                2 => return Exit::Unreachable,
                _ => targets.push(rng.usize(nearby.clone())),
            }
        }
        if matches!(shape, Shape::Tangled | Shape::Endless) && rng.u8(..8) == 0 {
            targets.extend((0..rng.usize(..4)).map(|_| rng.usize(nearby.clone())));
            rng.shuffle(&mut targets);
            return Exit::Switch(targets);
        }
        match rng.u8(..12) {
            0 if targets.len() == 1 => targets.push(targets[0]),
            1..9 if targets.len() == 1 => targets.push(rng.usize(nearby)),
            _ => {}
        }
        rng.shuffle(&mut targets);
        Exit::Branch(targets)
    };
    targets.into_iter().enumerate().map(exit).collect()
}
