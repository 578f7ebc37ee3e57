//! Records how values depend on the input, and which outcomes a run had or just missed.

use std::hash::BuildHasher;

use ir::{Inst, Name, Type};
use rustc_hash::FxBuildHasher;

use super::Machine;
use crate::datum::{Datum, Lanes};
use crate::run::{Edge, Goal, Progress};
use crate::stop::Result;
use crate::trace::{Node, NodeId, Slot, Step};
use crate::value::{ObjectId, Scalar};

/// Branches of callees are steered down to this depth below the function under test.
const MAX_DEPTH: u32 = 3;
/// An aggregate with more lanes is not followed.
const MAX_LANES: usize = 8;

/// An instruction with several outcomes, in one calling context.
#[derive(Clone, Copy)]
pub(super) struct Site {
    hash: u64,
    depth: u32,
}

impl Machine<'_, '_> {
    /// The number that steering works with. That of a movable object is none that an input can give.
    #[inline]
    pub(super) fn steered_value(&mut self, scalar: &Scalar) -> u64 {
        match scalar {
            Scalar::Bits(bits) => bits.low(),
            Scalar::Pointer(pointer) => {
                let is_fixed =
                    pointer.object == ObjectId::Null || self.world.is_public(pointer.object);
                let address = if is_fixed { self.world.address(*pointer) } else { None };
                address.unwrap_or((1u64 << 62).wrapping_add_signed(pointer.offset))
            }
            _ => 0,
        }
    }

    /// The nodes for a value that comes straight from the input.
    pub(super) fn trace_input(
        &mut self,
        ty: Type,
        lanes: &Lanes,
        slot: impl Fn(usize) -> Slot,
    ) -> Result<NodeId> {
        if self.options.seen.is_none() || lanes.len() > MAX_LANES || ty.lanes().is_some() {
            return Ok(NodeId::NONE);
        }
        let mut first = None;
        for (index, &leaf) in self.program.shape(ty)?.leaves.iter().enumerate() {
            let value = self.steered_value(lanes.lane(index));
            first.get_or_insert(self.log.steering.trace.input(slot(index), leaf, value));
        }
        Ok(first.unwrap_or(NodeId::NONE))
    }

    /// Gives `result` the node of an operation on up to two scalars.
    #[inline]
    pub(super) fn trace_step(&mut self, step: Step, operands: &[Datum], result: &mut Datum) {
        let node = |index: usize| operands.get(index).map_or(NodeId::NONE, |it| it.node);
        if !(node(0).exists() || node(1).exists()) || result.lanes.len() != 1 {
            return;
        }
        let ty = match (step, operands) {
            (Step::Compare(_) | Step::CompareFloats, [compared, ..]) => compared.ty,
            _ => result.ty,
        };
        let width = self.leaf(ty).map_or(64, |leaf| leaf.width.min(64));
        let values =
            [0, 1].map(|index| operands.get(index).map_or(0, |it| self.steered_value(it.scalar())));
        let node = Node { step, width, operands: [node(0), node(1)], values };
        result.node = self.log.steering.trace.push(node);
    }

    /// Consecutive copies of `nodes`, for the lanes of an aggregate.
    pub(super) fn trace_lanes(&mut self, nodes: &[NodeId]) -> NodeId {
        match nodes {
            [node] => *node,
            _ if nodes.len() > MAX_LANES || !nodes.iter().any(|node| node.exists()) => NodeId::NONE,
            _ => {
                let trace = &mut self.log.steering.trace;
                nodes.iter().map(|&node| trace.push(trace.node(node))).collect::<Vec<_>>()[0]
            }
        }
    }

    /// `None` if the instruction is not steered.
    #[inline]
    pub(super) fn steered_site(&self, function: Name, inst: Inst) -> Option<Site> {
        self.options.seen?;
        let (depth, context) = match self.subject_frame {
            _ if function == self.options.subject => (0, None),
            Some((depth, call)) => ((self.activations.len() - depth) as u32, call),
            None => (self.activations.len() as u32, None),
        };
        let hash = || FxBuildHasher.hash_one((self.side, function, inst, context));
        (depth <= MAX_DEPTH).then(|| Site { hash: hash(), depth })
    }

    /// Notes that the site had outcome number `outcome`. False if it had that before in this run.
    #[inline]
    pub(super) fn take_edge(&mut self, site: Site, outcome: usize) -> bool {
        let edge = edge(site, outcome);
        let is_first = self.log.steering.taken.insert(edge);
        if is_first && site.depth == 0 && self.is_unseen(edge) {
            self.log.steering.frontier = Some((edge, self.progress()));
        }
        is_first
    }

    /// Notes that the site would have outcome number `outcome` if `node` were `wanted`.
    pub(super) fn miss_edge(&mut self, site: Site, outcome: usize, node: NodeId, wanted: u64) {
        let edge = edge(site, outcome);
        if node.exists() && self.is_unseen(edge) {
            let goal = Goal { edge, node, wanted, depth: site.depth, progress: self.progress() };
            self.log.steering.goals.push(goal);
        }
    }

    /// For a branch, a `select` or a comparison.
    #[inline]
    pub(super) fn steer_condition(&mut self, site: Option<Site>, condition: &Datum) {
        if let (Some(site), [Scalar::Bits(bits)]) = (site, &condition.lanes[..]) {
            let truth = bits.low() as usize & 1;
            if self.take_edge(site, truth) {
                self.miss_edge(site, truth ^ 1, condition.node, truth as u64 ^ 1);
            }
        }
    }

    /// For an operation that treats negative numbers apart, and rounds the odd ones.
    pub(super) fn steer_sign(&mut self, site: Option<Site>, operand: &Datum) {
        if let (Some(site @ Site { depth: 0, .. }), [Scalar::Bits(bits)]) =
            (site, &operand.lanes[..])
        {
            let is_usual = !(bits.is_negative() && bits.bit(0));
            if self.take_edge(site, is_usual.into()) && is_usual {
                self.miss_edge(Site { depth: 1, ..site }, 0, operand.node, -7i64 as u64);
            }
        }
    }

    /// Two pointers of the input that are subtracted are meant to point into one buffer.
    pub(super) fn steer_distance(&mut self, end: &Datum, start: &Datum) {
        let (Some(a), Some(b)) = (end.scalar().pointer(), start.scalar().pointer()) else { return };
        let (ObjectId::Input(later), ObjectId::Input(earlier)) = (a.object, b.object) else {
            return;
        };
        let edge = FxBuildHasher.hash_one((self.side, self.log.offset));
        if later == earlier
            || self.options.seen.is_none()
            || !self.log.steering.repairs.insert(edge)
        {
            return;
        }
        // The object that was made up first stays, so that several pointers end up in the same one.
        let distance = [0, 48, 96, 192][self.random.u32(..4) as usize];
        let (node, wanted) = match later > earlier {
            true => (end.node, self.steered_value(start.scalar()).wrapping_add(distance)),
            false => (start.node, self.steered_value(end.scalar()).wrapping_sub(distance)),
        };
        let goal = Goal { edge, node, wanted, depth: 0, progress: self.progress() };
        self.log.steering.goals.push(goal);
    }

    /// The run is about to end because `node` has a bad value, and `wanted` might save it.
    pub(super) fn suggest_repair(&mut self, node: NodeId, wanted: u64) {
        if node.exists() {
            let edge = FxBuildHasher.hash_one((self.log.offset, self.log.position));
            let goal = Goal { edge, node, wanted, depth: 1, progress: self.progress() };
            self.log.steering.goals.push(goal);
        }
    }

    fn is_unseen(&self, edge: Edge) -> bool {
        self.options.seen.is_some_and(|seen| !seen.contains(&edge))
    }

    fn progress(&self) -> Progress {
        Progress { slots: self.log.steering.trace.slots.len(), calls: self.log.calls.len() }
    }
}

fn edge(site: Site, outcome: usize) -> Edge {
    FxBuildHasher.hash_one((site.hash, outcome))
}
