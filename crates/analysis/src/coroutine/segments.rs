//! The graph on which LLVM decides what crosses a suspend. Each `coro.save`, suspend and `coro.end`
//! is a segment of its own, and so is each edge into a `phi`. One of its searches gives up after a
//! number of segments, so even empty ones are where LLVM has them.

use ir::{
    Block, EntityRef, Function, Inst, Intrinsic, Opcode, Role, SecondaryMap, Value, ValueKind,
};
use rustc_hash::FxHashMap;

use super::intrinsic::{Abi, argument, is_end, is_set, strip_pointer_casts};
use super::live_code::LiveCode;
use super::shape::Shape;
use crate::groups::Groups;
use crate::{Cfg, Dominators};

/// A node of [`Segments::cfg`], not a block of the function.
pub(super) type Segment = Block;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    Plain,
    /// Once it is saved a coroutine can be resumed, so this counts as its suspend.
    Save(Inst),
    Suspend(Inst),
    /// What follows a suspend in its block.
    Resumed,
    End,
}

#[derive(Clone, Copy)]
pub(super) struct User {
    pub(super) inst: Inst,
    pub(super) operand: usize,
    /// For a `phi`, the edge.
    pub(super) segment: Segment,
}

pub(super) struct Segments {
    pub(super) cfg: Cfg,
    pub(super) dominators: Dominators,
    pub(super) kinds: Vec<Kind>,
    /// Where each live instruction's result appears.
    of_inst: SecondaryMap<Inst, Option<Segment>>,
    of_edge: FxHashMap<(Block, Block), Segment>,
    /// Values that LLVM replaces before it looks for spills.
    sources: FxHashMap<Value, Value>,
    users: Groups<User>,
}

impl Kind {
    pub(super) fn suspend(self) -> Option<Inst> {
        match self {
            Self::Save(suspend) | Self::Suspend(suspend) => Some(suspend),
            _ => None,
        }
    }
}

#[derive(Default)]
struct Graph {
    kinds: Vec<Kind>,
    edges: Vec<(Segment, Segment)>,
}

impl Graph {
    fn add(&mut self, kind: Kind, after: Option<Segment>) -> Segment {
        let segment = Segment::new(self.kinds.len());
        self.kinds.push(kind);
        self.edges.extend(after.map(|after| (after, segment)));
        segment
    }
}

impl Segments {
    pub(super) fn compute(function: &Function, code: &LiveCode, shape: &Shape) -> Self {
        let sources = sources(function, code, shape);
        let mut barriers = FxHashMap::default();
        for suspend in &shape.suspends {
            barriers.insert(suspend.inst, (Kind::Suspend(suspend.inst), suspend.save.is_none()));
            barriers.extend(suspend.save.map(|save| (save, (Kind::Save(suspend.inst), false))));
        }
        let mut graph = Graph::default();
        let mut of_inst = SecondaryMap::new();
        // The operands of other ABIs' suspends and ends are read before them.
        let mut read_in = FxHashMap::default();
        let mut bounds = FxHashMap::default();
        for &block in code.cfg.reverse_postorder() {
            let first = graph.add(Kind::Plain, None);
            let mut current = first;
            let mut is_reusable =
                code.cfg.predecessors(block).len() == 1 && shape.abi == Abi::Switch;
            for &inst in code.insts_of(function, block) {
                let end = is_end(function, inst).then_some((Kind::End, false));
                let barrier = barriers.get(&inst).copied().or(end);
                let Some((kind, lacks_save)) = barrier else {
                    of_inst[inst] = Some(current);
                    is_reusable &= function.is_debug(inst);
                    continue;
                };
                let before = current;
                for kind in lacks_save.then_some(Kind::Save(inst)).into_iter().chain([kind]) {
                    if is_reusable && graph.kinds[current.index()] == Kind::Plain {
                        graph.kinds[current.index()] = kind;
                    } else {
                        current = graph.add(kind, Some(current));
                    }
                }
                let is_early = match function.intrinsic(inst) {
                    Some(Intrinsic::CoroEnd) => false,
                    Some(Intrinsic::CoroEndAsync) => true,
                    _ => shape.abi != Abi::Switch,
                };
                read_in.insert(inst, if is_early { before } else { current });
                let next = if kind == Kind::Suspend(inst) { Kind::Resumed } else { Kind::Plain };
                let own = std::mem::replace(&mut current, Segment::new(graph.kinds.len()));
                graph.add(next, Some(own));
                of_inst[inst] = Some(if next == Kind::Resumed { current } else { own });
                is_reusable = shape.abi == Abi::Switch;
            }
            bounds.insert(block, (first, current));
        }
        let mut of_edge = FxHashMap::default();
        for &block in code.cfg.reverse_postorder() {
            let merges =
                |phi: Inst| function[phi].result.is_some_and(|phi| !sources.contains_key(&phi));
            let has_phi = function.phis(block).any(merges);
            for &from in code.cfg.predecessors(block) {
                let mut last = bounds[&from].1;
                if has_phi {
                    last = graph.add(Kind::Plain, Some(last));
                }
                of_edge.insert((from, block), last);
                graph.edges.push((last, bounds[&block].0));
            }
        }
        let cfg = Cfg::from_edges(graph.kinds.len(), Some(Segment::new(0)), &graph.edges);
        let (dominators, users) = (Dominators::compute(&cfg), Groups::new(0, [].into_iter()));
        let mut segments =
            Self { cfg, dominators, kinds: graph.kinds, of_inst, of_edge, sources, users };
        segments.users = segments.find_users(function, code, shape, &read_in);
        segments
    }

    fn find_users(
        &self,
        function: &Function,
        code: &LiveCode,
        shape: &Shape,
        read_in: &FxHashMap<Inst, Segment>,
    ) -> Groups<User> {
        let mut pairs = Vec::new();
        for inst in code.insts(function).filter(|&inst| inst != shape.id) {
            // A `phi` that was written with one entry loses its users but stays.
            let is_replaced =
                function[inst].result.is_some_and(|it| self.sources.contains_key(&it));
            if is_replaced
                && (function[inst].opcode != Opcode::Phi || function.incoming(inst).len() > 1)
            {
                continue;
            }
            let is_marker = function.is_lifetime_marker(inst);
            for (operand, written) in function.operands(inst).iter().enumerate() {
                let value = match is_marker {
                    true => strip_pointer_casts(function, written.value),
                    false => self.source(written.value),
                };
                let segment = match is_replaced {
                    true => self.of_inst[inst],
                    false => read_in.get(&inst).copied().or(self.of_use(function, inst, operand)),
                };
                if let Some(segment) = segment
                    && written.role == Role::Value
                    && (!is_marker || function.result_of(Opcode::Alloca, value).is_some())
                {
                    pairs.push((value.index(), User { inst, operand, segment }));
                }
            }
        }
        Groups::new(function.values().len(), pairs.iter().copied())
    }

    pub(super) fn of_inst(&self, inst: Inst) -> Option<Segment> {
        self.of_inst[inst]
    }

    pub(super) fn of_use(
        &self,
        function: &Function,
        user: Inst,
        operand: usize,
    ) -> Option<Segment> {
        if function[user].opcode != Opcode::Phi {
            return self.of_inst[user];
        }
        let from = function.incoming_block(user, operand)?;
        self.of_edge.get(&(from, function[user].block)).copied()
    }

    pub(super) fn of_definition(&self, function: &Function, value: Value) -> Option<Segment> {
        match *function.kind(value) {
            ValueKind::Parameter(_) => Some(Segment::new(0)),
            ValueKind::Result(inst) => self.of_inst[inst],
            _ => None,
        }
    }

    pub(super) fn kind(&self, segment: Segment) -> Kind {
        self.kinds[segment.index()]
    }

    /// Every segment is reachable.
    pub(super) fn order(&self, segment: Segment) -> u32 {
        self.cfg.order(segment).unwrap_or_default()
    }

    pub(super) fn source(&self, value: Value) -> Value {
        self.sources.get(&value).copied().unwrap_or(value)
    }

    /// In the order of the text. They include the users of values that stand for this one.
    pub(super) fn users(&self, value: Value) -> &[User] {
        self.users.get(value.index())
    }

    /// Whether `earlier` has run whenever `inst`, which reads in `segment`, runs.
    pub(super) fn follows(&self, earlier: Inst, inst: Inst, segment: Segment) -> bool {
        self.of_inst[earlier].is_some_and(|first| match first == segment {
            true => earlier < inst,
            false => self.dominators.dominates(first, segment),
        })
    }
}

/// In reverse postorder, so that no source has a source of its own.
fn sources(function: &Function, code: &LiveCode, shape: &Shape) -> FxHashMap<Value, Value> {
    let mut sources = FxHashMap::default();
    let handle = function[shape.begin].result;
    for skipped in &shape.skipped_suspends {
        sources.extend(function[skipped.inst].result.map(|result| (result, skipped.outcome)));
    }
    let mut leads_to = SecondaryMap::new();
    for &block in code.cfg.reverse_postorder() {
        let predecessors = code.cfg.predecessors(block);
        predecessors.iter().for_each(|&from| leads_to[from] = Some(block));
        for &inst in code.insts_of(function, block) {
            let Some(result) = function[inst].result else { continue };
            let resolve = |value| sources.get(&value).copied().unwrap_or(value);
            let source = match function.intrinsic(inst) {
                Some(Intrinsic::CoroFrame) => handle,
                Some(Intrinsic::CoroPromise) => {
                    let (from, to) = match is_set(function, inst, "from_promise") {
                        true => (shape.promise, handle),
                        false => (handle, shape.promise),
                    };
                    to.filter(|_| argument(function, inst, "pointer").map(resolve) == from)
                }
                _ if function[inst].opcode == Opcode::Phi
                    && (predecessors.len() == 1
                        || function.incoming(inst).len() != predecessors.len()) =>
                {
                    let mut values = function
                        .incoming(inst)
                        .filter(|entry| {
                            entry.block.is_some_and(|from| leads_to[from] == Some(block))
                        })
                        .map(|entry| resolve(entry.value.value))
                        .filter(|&value| value != result);
                    values.next().filter(|&first| values.all(|other| other == first))
                }
                _ => None,
            };
            sources.extend(source.map(|source| (result, source)));
        }
    }
    sources
}
