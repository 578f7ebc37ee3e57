//! Walks back from a load, translating its address across every edge, to the accesses that
//! already hold its value and those that may have changed it.

use std::ops::Range;

use ir::{
    AttachmentKind, AttachmentMeaning, Block, Flags, Function, Inst, Module, Opcode, SecondaryMap,
    Store, Type, Value,
};
use rustc_hash::{FxHashMap, FxHashSet};

use super::address::Address;
use super::alias::{Aliases, Interference, Location};
use super::effects::constant_fill;
use crate::Cfg;

/// How many instructions and edges the walk from one load may look at.
const MOST_STEPS: usize = 3000;
/// Each predecessor costs a search of the `phi`s' entries.
const MOST_PREDECESSORS: usize = 256;

/// Answers questions about the loads of one function, and remembers what they have in common.
pub struct Loads<'a> {
    pub(super) module: &'a Module,
    pub(super) function: &'a Function,
    pub(super) cfg: &'a Cfg,
    aliases: Aliases<'a>,
    position: SecondaryMap<Inst, u32>,
    most_steps: usize,
}

/// A load, a store or a `memset` of a constant that holds the bytes which a load reads.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Source {
    pub inst: Inst,
    /// Where the bytes start within its own.
    pub offset: u64,
}

/// Why the value of a load is not known on some path.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Blocker {
    Clobber(Inst),
    /// The path from the entry never touches the address.
    Entry,
    /// The address depends on this instruction, so it has no meaning any earlier.
    Untranslatable(Inst),
    /// The path comes to this block again, with another address.
    OtherAddress(Block),
    TooFar,
}

pub struct Availability {
    pub(super) load: Inst,
    /// The first runs from the top of the load's block to the load; the others are whole blocks.
    pub(super) stretches: Vec<Stretch>,
    pub(super) edges: Vec<Edge>,
    steps: usize,
}

pub(super) struct Stretch {
    pub(super) block: Block,
    address: Address,
    location: Location,
    source: Option<Source>,
    pub(super) blocker: Option<Blocker>,
    /// One for each reachable predecessor, if the walk got through the stretch.
    pub(super) edges: Range<usize>,
}

pub(super) struct Edge {
    pub(super) from: Block,
    pub(super) address: Option<Address>,
    /// The stretch that it comes from.
    pub(super) leads_to: Result<usize, Blocker>,
}

/// What is known of a load at the end of a block before it.
pub struct Predecessor<'a> {
    pub block: Block,
    pub address: Option<&'a Address>,
    pub outcome: Result<Vec<Source>, Blocker>,
}

impl<'a> Loads<'a> {
    pub fn new(module: &'a Module, function: &'a Function, cfg: &'a Cfg) -> Self {
        let mut position = SecondaryMap::with_capacity(function.inst_count());
        for block in function.blocks() {
            for (index, &inst) in function[block].insts.iter().enumerate() {
                position[inst] = index as u32;
            }
        }
        Self {
            module,
            function,
            cfg,
            aliases: Aliases::new(module, function),
            position,
            most_steps: MOST_STEPS,
        }
    }

    /// Makes each later walk give up after this many steps.
    pub fn limit_steps(&mut self, steps: usize) {
        self.most_steps = steps;
    }

    /// `None` unless `load` is a reachable load that is neither volatile nor atomic.
    pub fn availability(&mut self, load: Inst) -> Option<Availability> {
        let function = self.function;
        let data = &function[load];
        let pointer = function.as_load(load)?.pointer();
        if data.ordering.is_some()
            || data.flags.contains(Flags::VOLATILE)
            || !self.cfg.is_reachable(data.block)
        {
            return None;
        }
        let size = Some(self.aliases.store_size(data.ty)?);
        let mut found = Availability { load, stretches: Vec::new(), edges: Vec::new(), steps: 0 };
        let address = Address::Value(pointer.value);
        found.add_stretch(data.block, self.aliases.location(&address, size), address);
        let mut stretch_of = FxHashMap::default();
        let mut next = 0;
        while next < found.stretches.len() {
            if self.scan(&mut found, next) {
                self.follow_edges(&mut found, next, size, &mut stretch_of);
            }
            next += 1;
        }
        found.spread_blockers();
        Some(found)
    }

    /// Notes that `load` always gives `value`, so that addresses built on the two compare equal.
    pub fn equate(&mut self, load: Value, value: Value) {
        self.aliases.terms.equate(load, value);
    }

    /// Whether the walk gets through the stretch and on to its predecessors.
    fn scan(&mut self, found: &mut Availability, index: usize) -> bool {
        let stretch = &mut found.stretches[index];
        let insts = &self.function[stretch.block].insts;
        let end = if index == 0 { self.position[found.load] as usize } else { insts.len() };
        for &inst in insts[..end].iter().rev() {
            found.steps += 1;
            let blocker = match self.aliases.interference(inst, &stretch.location) {
                Interference::Covers { offset, .. }
                    if self.can_supply(inst, offset, found.load) =>
                {
                    stretch.source = Some(Source { inst, offset });
                    return false;
                }
                Interference::MayWrite | Interference::Covers { writes: true, .. } => {
                    Blocker::Clobber(inst)
                }
                _ if found.steps > self.most_steps => Blocker::TooFar,
                _ => continue,
            };
            stretch.blocker = Some(blocker);
            return false;
        }
        let predecessors = self.cfg.predecessors(stretch.block).len();
        stretch.blocker = if Some(stretch.block) == self.function.entry() {
            Some(Blocker::Entry)
        } else if index > 0 && stretch.block == self.function[found.load].block {
            Some(Blocker::OtherAddress(stretch.block))
        } else {
            (predecessors > MOST_PREDECESSORS).then_some(Blocker::TooFar)
        };
        stretch.blocker.is_none()
    }

    fn follow_edges(
        &mut self,
        found: &mut Availability,
        index: usize,
        size: Option<u64>,
        stretch_of: &mut FxHashMap<Block, usize>,
    ) {
        let (block, address) =
            (found.stretches[index].block, found.stretches[index].address.clone());
        let first_edge = found.edges.len();
        // The edges from one block are next to each other.
        for edges in self.cfg.predecessors(block).chunk_by(|first, second| first == second) {
            let from = edges[0];
            if !self.cfg.is_reachable(from) {
                continue;
            }
            found.steps += 1;
            let translated = address.translate(self.function, &mut self.aliases.terms, block, from);
            let leads_to =
                translated.clone().map_err(Blocker::Untranslatable).and_then(|address| {
                    let location = self.aliases.location(&address, size);
                    let start = location.start;
                    let stretch = *stretch_of
                        .entry(from)
                        .or_insert_with(|| found.add_stretch(from, location, address));
                    let is_same = found.stretches[stretch].location.start == start;
                    if is_same { Ok(stretch) } else { Err(Blocker::OtherAddress(from)) }
                });
            found.edges.push(Edge { from, address: translated.ok(), leads_to });
        }
        found.stretches[index].edges = first_edge..found.edges.len();
    }

    /// Whether the bytes of `access` from `offset` on can be turned into the result of `load`.
    fn can_supply(&self, access: Inst, offset: u64, load: Inst) -> bool {
        let function = self.function;
        let wanted = function[load].ty;
        let is_whole_bytes = |ty: Type| {
            (ty.is_int() || ty.is_float())
                && self.module.bit_width(ty).is_some_and(|bits| bits % 8 == 0)
        };
        match function[access].opcode {
            Opcode::Store => {
                let held = function.operands(access)[Store::VALUE].ty;
                offset == 0 && held.matches(wanted) && (held == wanted || held.is_pointer())
                    || is_whole_bytes(held) && is_whole_bytes(wanted)
            }
            // One poisoned byte spoils a whole load, so a wider load cannot stand in. Nor can one
            // that is poison outside some range.
            Opcode::Load => {
                let held = function[access].ty;
                let promises_more = function.attachments(access).iter().any(|promise| {
                    promise.known_kind().is_some_and(|it| it.meaning() == AttachmentMeaning::Poison)
                        && function.attachment(load, promise.kind.as_str()) != Some(promise.node)
                });
                (!promises_more
                    || function.attachment(access, AttachmentKind::NoUndef.keyword()).is_some())
                    && self.aliases.store_size(held) == self.aliases.store_size(wanted)
                    && (held == wanted || is_whole_bytes(held) && is_whole_bytes(wanted))
            }
            _ => {
                constant_fill(function, access).is_some()
                    && matches!(wanted.int_bits(), Some(8 | 16 | 32 | 64))
            }
        }
    }
}

impl Availability {
    /// The accesses that between them hold the value on every path to the load, or why none do.
    /// In a loop the load may be one of them.
    pub fn outcome(&self) -> Result<Vec<Source>, Blocker> {
        self.outcome_of(Ok(0))
    }

    /// The edges into the nearest join before the load, if the walk gets that far.
    pub fn predecessors(&self) -> Vec<Predecessor<'_>> {
        let mut edges = &self.edges[self.stretches[0].edges.clone()];
        while let &[Edge { leads_to: Ok(before), .. }] = edges {
            edges = &self.edges[self.stretches[before].edges.clone()];
        }
        let mut predecessors = Vec::new();
        for edge in edges.iter().filter(|_| edges.len() > 1) {
            let (address, outcome) = (edge.address.as_ref(), self.outcome_of(edge.leads_to));
            predecessors.push(Predecessor { block: edge.from, address, outcome });
        }
        predecessors
    }

    /// How much work the answer took, in instructions and edges.
    pub fn steps(&self) -> usize {
        self.steps
    }

    pub(super) fn blocker_of(&self, stretch: Result<usize, Blocker>) -> Option<Blocker> {
        stretch.map_or_else(Some, |stretch| self.stretches[stretch].blocker)
    }

    /// The sources that the walk came to from `starts`.
    pub(super) fn sources_behind(&self, starts: impl IntoIterator<Item = usize>) -> Vec<Source> {
        let mut pending: Vec<usize> = starts.into_iter().collect();
        let mut seen = FxHashSet::default();
        let mut sources = Vec::new();
        while let Some(index) = pending.pop() {
            if seen.insert(index) {
                let stretch = &self.stretches[index];
                sources.extend(stretch.source);
                let edges = self.edges[stretch.edges.clone()].iter().rev();
                pending.extend(edges.filter_map(|edge| edge.leads_to.ok()));
            }
        }
        sources
    }

    fn outcome_of(&self, stretch: Result<usize, Blocker>) -> Result<Vec<Source>, Blocker> {
        self.blocker_of(stretch).map_or_else(|| Ok(self.sources_behind(stretch)), Err)
    }

    fn add_stretch(&mut self, block: Block, location: Location, address: Address) -> usize {
        let stretch =
            Stretch { block, address, location, source: None, blocker: None, edges: 0..0 };
        self.stretches.push(stretch);
        self.stretches.len() - 1
    }

    /// A stretch is blocked when any path to it is. Breadth first, so it names a near blocker.
    fn spread_blockers(&mut self) {
        let mut waiting = vec![Vec::new(); self.stretches.len()];
        let mut blocked = Vec::new();
        for (index, stretch) in self.stretches.iter_mut().enumerate() {
            for edge in &self.edges[stretch.edges.clone()] {
                match edge.leads_to {
                    Ok(before) => waiting[before].push(index),
                    Err(blocker) => stretch.blocker = Some(blocker),
                }
            }
            blocked.extend(stretch.blocker.map(|blocker| (index, blocker)));
        }
        let mut next = 0;
        while let Some(&(before, blocker)) = blocked.get(next) {
            next += 1;
            for &index in &waiting[before] {
                if self.stretches[index].blocker.is_none() {
                    self.stretches[index].blocker = Some(blocker);
                    blocked.push((index, blocker));
                }
            }
        }
    }
}
