//! Decides where each edge lands, and which flow blocks there are.
//!
//! Units nest as they dominate. A unit is followed by its arms, which only it leads to, and then by
//! the other units that it dominates, in topological order. All edges that are still open go on to
//! one block together: to the next unit if they all want it, else to a flow block that may skip it.

use analysis::Dominators;
use edit::ir::{Editor, NewInst, Place};
use ir::{AttachmentKind, Block, EntityRef, Role, SecondaryMap, Type};
use rustc_hash::FxHashSet;

use super::nest::{Nest, Target, Unit, UnitKind};

/// Each level of nesting costs a `phi` for every target beyond it. A unit with more targets than
/// this is not nested, and what it dominates follows it instead, so that growth stays linear.
const MOST_TARGETS: usize = 8;

pub(super) struct Routes {
    /// Where the edges of each port now lead.
    pub(super) landings: Vec<Block>,
    pub(super) flows: Vec<Flow>,
    /// The block with which each unit starts.
    pub(super) entries: SecondaryMap<Unit, Option<Block>>,
}

pub(super) struct Flow {
    pub(super) block: Block,
    /// What it tests for, and where that is. Only a hub can be without.
    pub(super) test: Option<(Target, Block)>,
    pub(super) otherwise: Block,
}

/// The edges that leave what has been routed so far.
#[derive(Default)]
struct Open {
    edges: Vec<Edge>,
    targets: FxHashSet<Target>,
}

#[derive(Clone, Copy)]
enum Edge {
    Port(usize),
    /// The `otherwise` of a flow block.
    Flow(usize),
}

impl Routes {
    pub(super) fn plan(editor: &mut Editor, nest: &Nest) -> Self {
        let landings = nest.ports.iter().map(|port| port.to).collect();
        let mut routes = Self { landings, flows: Vec::new(), entries: SecondaryMap::new() };
        let Outline { is_arm, followers } = Outline::new(nest);
        let mut is_plain_exit = vec![false; nest.ports.len()];
        for unit in &nest.units {
            if let UnitKind::Loop { exit: Some(port), .. } = *unit {
                is_plain_exit[port] = true;
            }
        }
        let mut opens: Vec<Open> = nest.units.iter().map(|_| Open::default()).collect();
        for &unit in nest.graph.reverse_postorder().iter().rev() {
            let mut open = Open::default();
            let mut take = |unit: Unit| std::mem::take(&mut opens[unit.index()]);
            let entry = match nest.units[unit.index()] {
                UnitKind::Region { entry, ref ports } => {
                    for &port in ports.iter().filter(|&&port| !is_plain_exit[port]) {
                        open.merge(match nest.ports[port].target {
                            Target::Enter(arm) if is_arm[arm] => {
                                routes.landings[port] = routes.entry(arm);
                                take(arm)
                            }
                            target => Open::new(Edge::Port(port), [target]),
                        });
                    }
                    entry
                }
                UnitKind::Loop { start, exit } => {
                    open = take(start);
                    routes.dispatch(editor, nest, &mut open, Target::Repeat(unit), start);
                    if let Some(port) = exit {
                        open = Open::new(Edge::Port(port), [nest.ports[port].target]);
                    }
                    routes.entry(start)
                }
                UnitKind::Hub => {
                    let hub = routes.add_flow(editor, "Flow.cycle");
                    let picks = nest.graph.successors(unit).iter().copied().map(Target::Enter);
                    open = Open::new(Edge::Flow(hub), picks);
                    routes.flows[hub].block
                }
            };
            routes.entries[unit] = Some(entry);
            for &next in &followers[unit] {
                routes.dispatch(editor, nest, &mut open, Target::Enter(next), next);
                open.merge(take(next));
            }
            opens[unit.index()] = open;
        }
        routes
    }

    pub(super) fn entry(&self, unit: Unit) -> Block {
        self.entries[unit].expect("later units are routed first")
    }

    /// Leads to `unit` whatever is heading for `target`, and leaves the rest open.
    fn dispatch(
        &mut self,
        editor: &mut Editor,
        nest: &Nest,
        open: &mut Open,
        target: Target,
        unit: Unit,
    ) {
        let entry = self.entry(unit);
        open.targets.remove(&target);
        if open.targets.is_empty() {
            return self.land(open, entry);
        }
        let flow = match open.edges[..] {
            // The two arms of one branch need no other.
            [Edge::Port(left), Edge::Port(right)]
                if nest.ports[left].from == nest.ports[right].from =>
            {
                let is_left = nest.ports[left].target == target;
                let (taken, other) = if is_left { (left, right) } else { (right, left) };
                self.landings[taken] = entry;
                open.edges = vec![Edge::Port(other)];
                return;
            }
            [Edge::Flow(hub)] if self.flows[hub].test.is_none() => hub,
            _ => {
                let is_latch = matches!(target, Target::Repeat(_));
                let flow = self.add_flow(editor, if is_latch { "Flow.latch" } else { "Flow" });
                self.land(open, self.flows[flow].block);
                open.edges.push(Edge::Flow(flow));
                flow
            }
        };
        self.flows[flow].test = Some((target, entry));
    }

    fn land(&mut self, open: &mut Open, block: Block) {
        for edge in open.edges.drain(..) {
            match edge {
                Edge::Port(port) => self.landings[port] = block,
                Edge::Flow(flow) => self.flows[flow].otherwise = block,
            }
        }
    }

    fn add_flow(&mut self, editor: &mut Editor, name: &str) -> usize {
        let block = editor.detached_block(name);
        self.flows.push(Flow { block, test: None, otherwise: block });
        self.flows.len() - 1
    }

    /// Moves the edges. The conditions of flow blocks, and all `phi`s, are set later.
    pub(super) fn rewire(&self, editor: &mut Editor, nest: &Nest) {
        let unset = editor.int(Type::I1, 0);
        let mut loop_hints: SecondaryMap<Unit, Option<_>> = SecondaryMap::new();
        let mut moves = Vec::new();
        for (port, &landing) in nest.ports.iter().zip(&self.landings) {
            let branches = port.from.iter().filter_map(|&from| editor.terminator(from));
            for branch in branches.filter(|_| landing != port.to) {
                let labels = editor.operands(branch).iter().enumerate().filter(|(_, operand)| {
                    operand.role == Role::Successor && operand.value == editor[port.to].value
                });
                moves.extend(labels.map(|(index, _)| (branch, index, landing)));
                if let Target::Repeat(unit) = port.target
                    && editor.attachment(branch, AttachmentKind::Loop.keyword()).is_some()
                {
                    loop_hints[unit] = Some(branch);
                }
            }
        }
        for flow in &self.flows {
            let new = match flow.test {
                Some((_, entry)) => NewInst::branch(unset, entry, flow.otherwise),
                None => NewInst::jump(flow.otherwise),
            };
            let branch = editor.insert(Place::End(flow.block), new);
            if let Some((Target::Repeat(unit), _)) = flow.test
                && let Some(old) = loop_hints[unit]
            {
                editor.copy_attachment(branch, old, AttachmentKind::Loop);
                editor.remove_attachment(old, AttachmentKind::Loop);
            }
        }
        for &(branch, index, landing) in &moves {
            editor.set_operand(branch, index, editor[landing].value);
        }
        for (branch, _, landing) in moves {
            let is_current = editor.terminator(editor[branch].block) == Some(branch);
            if is_current
                && matches!(editor.operands(branch), [_, left, right] if left.value == right.value)
            {
                editor.replace(branch, NewInst::jump(landing));
            }
        }
        self.place_flows(editor);
    }

    /// Each follows the last of its predecessors in the text.
    fn place_flows(&self, editor: &mut Editor) {
        let blocks = editor.layout.clone();
        let mut position: SecondaryMap<Block, Option<usize>> = SecondaryMap::new();
        blocks.iter().enumerate().for_each(|(index, &block)| position[block] = Some(index));
        editor.layout.extend(self.flows.iter().map(|flow| flow.block));
        let cfg = analysis::Cfg::compute(editor);
        let mut added = Vec::new();
        for &block in cfg.reverse_postorder() {
            if position[block].is_none() {
                let earlier = |&&from: &&Block| cfg.order(from) < cfg.order(block);
                let predecessors = cfg.predecessors(block).iter().filter(earlier);
                position[block] = predecessors.filter_map(|&from| position[from]).max();
                added.extend(position[block].map(|index| (blocks[index], block)));
            }
        }
        editor.layout = blocks;
        super::place_blocks(editor, added);
    }
}

impl Open {
    fn new(edge: Edge, targets: impl IntoIterator<Item = Target>) -> Self {
        Self { edges: vec![edge], targets: targets.into_iter().collect() }
    }

    fn merge(&mut self, mut other: Self) {
        if self.edges.len() < other.edges.len() {
            std::mem::swap(&mut self.edges, &mut other.edges);
        }
        self.edges.append(&mut other.edges);
        unite(&mut self.targets, other.targets);
    }
}

/// Where each unit goes in the nesting.
struct Outline {
    is_arm: SecondaryMap<Unit, bool>,
    /// The units that come after a unit and its arms, in order.
    followers: SecondaryMap<Unit, Vec<Unit>>,
}

impl Outline {
    fn new(nest: &Nest) -> Self {
        let dominators = Dominators::compute(&nest.graph);
        let mut is_narrow: SecondaryMap<Unit, bool> = SecondaryMap::new();
        let mut beyond: SecondaryMap<Unit, FxHashSet<Target>> = SecondaryMap::new();
        for &unit in nest.graph.reverse_postorder().iter().rev() {
            let mut targets = std::mem::take(&mut beyond[unit]);
            if let UnitKind::Region { ports, .. } = &nest.units[unit.index()] {
                targets.extend(ports.iter().map(|&port| nest.ports[port].target));
            }
            let inside = dominators.children(unit).iter().copied().map(Target::Enter);
            inside.chain([Target::Repeat(unit)]).for_each(|target| _ = targets.remove(&target));
            is_narrow[unit] = targets.len() <= MOST_TARGETS;
            if let Some(parent) = dominators.immediate(unit) {
                unite(&mut beyond[parent], targets);
            }
        }
        let mut outline = Self { is_arm: SecondaryMap::new(), followers: SecondaryMap::new() };
        // For a unit that is not nested, the one that it follows.
        let mut leaders: SecondaryMap<Unit, Option<Unit>> = SecondaryMap::new();
        for &unit in nest.graph.reverse_postorder() {
            let Some(parent) = dominators.immediate(unit) else { continue };
            match nest.units[parent.index()] {
                UnitKind::Loop { start, .. } if start == unit => {}
                UnitKind::Region { .. }
                    if is_narrow[unit] && nest.graph.predecessors(unit).len() == 1 =>
                {
                    outline.is_arm[unit] = true;
                }
                _ => {
                    let leader = leaders[parent].unwrap_or(parent);
                    outline.followers[leader].push(unit);
                    leaders[unit] = (!is_narrow[unit]).then_some(leader);
                }
            }
        }
        outline
    }
}

/// Moves the smaller set into the larger.
fn unite(into: &mut FxHashSet<Target>, mut other: FxHashSet<Target>) {
    if into.len() < other.len() {
        std::mem::swap(into, &mut other);
    }
    into.extend(other);
}
