//! How each value of a run was computed from the input, so that a search can steer a comparison.
//!
//! [`Trace::solve`] pushes a wanted value back along one path of operands until it reaches a part
//! of the input, as in "Propagation based local search for bit-precise reasoning" (Niemetz, Preiner
//! and Biere, 2017). It only proposes: the next run shows whether the value came out.

use std::rc::Rc;

use fastrand::Rng;
use ir::{Opcode, Predicate};

use crate::bits::Bits;
use crate::shape::Leaf;
use crate::value::Pointer;

/// How many operations one solution may go through.
const MAX_VISITS: u32 = 200;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct NodeId(u32);

/// A part of the input.
#[derive(Clone, Debug)]
pub(crate) enum Slot {
    Argument {
        index: usize,
        lane: usize,
    },
    Memory(Pointer),
    Result {
        call: usize,
        lane: usize,
    },
    /// Whether the call unwinds.
    Unwinds {
        call: usize,
    },
    /// Memory that is compared with this text.
    Text(Pointer, Rc<[u8]>),
}

#[derive(Clone, Copy)]
pub(crate) enum Step {
    /// An index into [`Trace::slots`].
    Input(u32),
    Binary(Opcode),
    Compare(Predicate),
    CompareFloats,
    /// From this width.
    Resize(u32),
    /// The operands are the condition and the chosen arm; the second value is the other arm's.
    Select,
    /// A load from a constant table. The operand is the index.
    Lookup,
    /// Any other operation.
    Opaque,
    Constant,
}

#[derive(Clone, Copy)]
pub(crate) struct Node {
    pub(crate) step: Step,
    /// That of the operands of a comparison, and of the result of anything else.
    pub(crate) width: u32,
    pub(crate) operands: [NodeId; 2],
    /// Those of the operands, or that of a part of the input.
    pub(crate) values: [u64; 2],
}

#[derive(Default)]
pub(crate) struct Trace {
    nodes: Vec<Node>,
    /// In the order in which the run read them.
    pub(crate) slots: Vec<(Slot, Leaf)>,
}

/// A new value for a part of the input. That of a pointer is its address.
pub(crate) type Assignment = (Slot, Leaf, u64);

impl NodeId {
    /// The value does not depend on the input, or is too wide to follow.
    pub(crate) const NONE: Self = Self(0);

    pub(crate) fn exists(self) -> bool {
        self != Self::NONE
    }

    /// That of a lane of an aggregate.
    pub(crate) fn lane(self, index: usize) -> Self {
        if self.exists() { Self(self.0 + index as u32) } else { self }
    }
}

impl Node {
    pub(crate) const CONSTANT: Self =
        Self { step: Step::Constant, width: 1, operands: [NodeId::NONE; 2], values: [0; 2] };
}

impl Trace {
    pub(crate) fn push(&mut self, node: Node) -> NodeId {
        self.nodes.push(node);
        NodeId(self.nodes.len() as u32)
    }

    pub(crate) fn input(&mut self, slot: Slot, leaf: Leaf, value: u64) -> NodeId {
        self.slots.push((slot, leaf));
        let step = Step::Input(self.slots.len() as u32 - 1);
        self.push(Node { step, width: leaf.width.min(64), values: [value, 0], ..Node::CONSTANT })
    }

    pub(crate) fn node(&self, id: NodeId) -> Node {
        id.0.checked_sub(1)
            .and_then(|it| self.nodes.get(it as usize))
            .copied()
            .unwrap_or(Node::CONSTANT)
    }

    /// Changes to the input that may give `id` the value `wanted`.
    pub(crate) fn solve(&self, id: NodeId, wanted: u64, random: &mut Rng) -> Vec<Assignment> {
        let (mut pending, mut assignments) = (vec![(id, wanted)], Vec::new());
        for _ in 0..MAX_VISITS {
            let Some((id, wanted)) = pending.pop() else { break };
            let node = self.node(id);
            let side = match node.operands.map(NodeId::exists) {
                [true, true] => usize::from(random.bool()),
                [first, _] => usize::from(!first),
            };
            let (own, other) = (node.values[side], node.values[1 - side]);
            let target = match node.step {
                Step::Constant => continue,
                Step::Input(index) => {
                    let (slot, leaf) = self.slots[index as usize].clone();
                    assignments.push((slot, leaf, Bits::new(node.width, wanted).low()));
                    continue;
                }
                Step::Binary(opcode @ (Opcode::And | Opcode::Or)) if node.width == 1 => {
                    // Either both operands must have the value, or one is enough.
                    let needs_both = (opcode == Opcode::And) == (wanted & 1 == 1);
                    if needs_both && other != wanted & 1 {
                        pending.push((node.operands[1 - side], wanted & 1));
                    }
                    wanted & 1
                }
                Step::Binary(opcode) => {
                    invert(opcode, node.width, side, [own, other], wanted, random)
                }
                Step::Compare(predicate) => {
                    let predicate = if side == 0 { predicate } else { predicate.swapped() };
                    let is_true = wanted & 1 == 1;
                    let predicate =
                        if is_true { predicate } else { predicate.inverse(Opcode::ICmp) };
                    satisfy(predicate, other, self.node(node.operands[side]), random)
                }
                Step::CompareFloats => {
                    let nudges =
                        [0, 1, u64::MAX, 1 << (node.width - 1), u64::MAX >> 1 >> (64 - node.width)];
                    other.wrapping_add(nudges[random.u32(..5) as usize])
                }
                Step::Resize(from) if from > node.width => {
                    let mask = Bits::ones(node.width).low();
                    own & !mask | wanted & mask
                }
                Step::Resize(_) => wanted,
                Step::Select
                    if side == 0 || node.operands[0].exists() && node.values[1] == wanted =>
                {
                    pending.push((node.operands[0], node.values[0] ^ 1));
                    continue;
                }
                Step::Select => wanted,
                Step::Lookup => {
                    let limit = [16, 96, 128, 256][random.u32(..4) as usize];
                    random.u64(..limit)
                }
                Step::Opaque => [wanted, 0, own ^ 1 << random.u32(..64), random.u64(..)]
                    [random.u32(..4) as usize],
            };
            if target != own || matches!(node.step, Step::Select) {
                pending.push((node.operands[side], target));
            }
        }
        assignments
    }
}

/// A value for the operand at `side` that brings the operation to `wanted`, or near it.
fn invert(
    opcode: Opcode,
    width: u32,
    side: usize,
    [own, other]: [u64; 2],
    wanted: u64,
    random: &mut Rng,
) -> u64 {
    let signed = |bits| Bits::new(width, bits).low_signed();
    let (by, mask) = (other.min(63) as u32, Bits::ones(width).low());
    match (opcode, side) {
        (Opcode::Add, _) => wanted.wrapping_sub(other),
        (Opcode::Sub, 0) => wanted.wrapping_add(other),
        (Opcode::Sub, _) => other.wrapping_sub(wanted),
        (Opcode::Xor, _) => wanted ^ other,
        (Opcode::And, _) => own & !other | wanted,
        (Opcode::Or, _) => (own & other | wanted & !other) & wanted,
        (Opcode::Mul, _) if other == 0 => own,
        (Opcode::Mul, _) => {
            let (zeros, quotient) =
                (other.trailing_zeros(), signed(wanted).wrapping_div(signed(other)));
            let odd = other >> zeros;
            // Each round of Newton's method doubles the bits of the inverse that are right.
            let inverse =
                (0..5).fold(odd, |it, _| it.wrapping_mul(2u64.wrapping_sub(odd.wrapping_mul(it))));
            match quotient.wrapping_mul(signed(other)) == signed(wanted) || random.bool() {
                true => (quotient as u64).wrapping_add(u64::from(random.u32(..4) == 0)),
                false => (wanted >> zeros).wrapping_mul(inverse),
            }
        }
        (Opcode::Shl, 0) => own & !(mask >> by) | (wanted & mask).div_ceil(1 << by),
        (Opcode::LShr | Opcode::AShr, 0) => wanted << by | own & !(u64::MAX << by),
        (Opcode::Shl, _) => wanted.trailing_zeros().abs_diff(other.trailing_zeros()).into(),
        (Opcode::LShr | Opcode::AShr, _) if wanted != 0 && other != 0 && random.bool() => {
            // Most likely a test of one bit of a constant set.
            let start = random.u32(..width);
            (0..width)
                .map(|it| (start + it) % width)
                .find(|it| other >> it & 1 == wanted & 1)
                .unwrap_or(0)
                .into()
        }
        (Opcode::UDiv | Opcode::SDiv, 0) => wanted.wrapping_mul(other),
        (Opcode::URem | Opcode::SRem, 0) => wanted,
        _ => random.u64(..u64::from(width)),
    }
}

/// A value that stands to `other` as `predicate` says. `operand` is what computes it.
fn satisfy(predicate: Predicate, other: u64, operand: Node, random: &mut Rng) -> u64 {
    let distance = [0, 0, 1, 3, 7, 15, 63][random.u32(..7) as usize];
    match predicate {
        Predicate::Ne => match operand.step {
            // Only the bits of the mask can differ.
            Step::Binary(Opcode::And)
                if !operand.operands[1].exists() && operand.values[1] != 0 =>
            {
                let (mask, some) = (operand.values[1], operand.values[1] & random.u64(..));
                other ^ if some == 0 { mask & mask.wrapping_neg() } else { some }
            }
            _ if random.u32(..8) == 0 => other.wrapping_sub(1),
            _ => other.wrapping_add(1 + distance),
        },
        Predicate::Ugt | Predicate::Sgt => other.wrapping_add(1 + distance),
        Predicate::Uge | Predicate::Sge => other.wrapping_add(distance),
        Predicate::Ult => other.saturating_sub(1 + distance),
        Predicate::Ule => other.saturating_sub(distance),
        Predicate::Slt => other.wrapping_sub(1 + distance),
        Predicate::Sle => other.wrapping_sub(distance),
        _ => other,
    }
}
