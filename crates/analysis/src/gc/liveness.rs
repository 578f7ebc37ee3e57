//! The GC pointers that are live across each safepoint. Each value is followed back from its
//! uses to its definition, so the cost is the total size of the live ranges.

use ir::{Block, Function, Inst, Module, Opcode, SecondaryMap, Value};
use rustc_hash::{FxHashMap, FxHashSet};

use super::statepoints::{holds_gc_pointer, relocated_pointer};
use crate::{Cfg, Use, Uses};

/// What must survive one safepoint, in the order of the definitions.
#[derive(Clone, Default)]
pub struct LiveSet {
    /// Used after it returns, or described by its `"deopt"` bundle.
    pub normal: Vec<Value>,
    /// Used after an `invoke` unwinds.
    pub unwind: Vec<Value>,
}

pub struct LivePointers(SecondaryMap<Inst, LiveSet>);

impl LivePointers {
    /// `safepoints` are in the order of the layout. The destinations of an `invoke` among them
    /// may have `phi`s only on their other edges.
    pub fn compute(module: &Module, function: &Function, cfg: &Cfg, safepoints: &[Inst]) -> Self {
        let pointers = Pointers::new(module, function, cfg, safepoints);
        let mut sets: SecondaryMap<Inst, LiveSet> = SecondaryMap::new();
        for &value in &pointers.movable {
            let range = pointers.live_range(value);
            for (&block, &(start, end)) in &range.extents {
                for &safepoint in pointers.safepoints_between(block, start, end) {
                    let live = &mut sets[safepoint];
                    if function[safepoint].opcode != Opcode::Invoke {
                        live.normal.push(value);
                        continue;
                    }
                    let edges = [&mut live.normal, &mut live.unwind];
                    for (set, successor) in edges.into_iter().zip(function.successors(block)) {
                        set.extend(range.edges.contains(&(block, successor)).then_some(value));
                    }
                }
            }
        }
        let movable: FxHashSet<Value> = pointers.movable.iter().copied().collect();
        for &safepoint in safepoints {
            for operand in function.bundle(safepoint, "deopt").unwrap_or_default() {
                let live = &mut sets[safepoint].normal;
                if movable.contains(&operand.value) && !live.contains(&operand.value) {
                    live.push(operand.value);
                }
            }
        }
        Self(sets)
    }

    pub fn across(&self, safepoint: Inst) -> &LiveSet {
        &self.0[safepoint]
    }
}

/// A place in a block: 0 is its top, `n + 1` its instruction at index `n`.
pub(super) type Position = u32;
pub(super) const BOTTOM: Position = Position::MAX;

pub(super) struct Pointers<'a> {
    function: &'a Function,
    cfg: &'a Cfg,
    pub(super) uses: Uses,
    /// The values that hold GC pointers, except those that are only ever offsets from constants.
    pub(super) movable: Vec<Value>,
    position: SecondaryMap<Inst, Position>,
    safepoints: SecondaryMap<Block, Vec<Inst>>,
}

pub(super) struct LiveRange {
    /// Where it is live in each block, both ends excluded.
    pub(super) extents: FxHashMap<Block, (Position, Position)>,
    pub(super) edges: FxHashSet<(Block, Block)>,
}

impl<'a> Pointers<'a> {
    pub(super) fn new(
        module: &Module,
        function: &'a Function,
        cfg: &'a Cfg,
        points: &[Inst],
    ) -> Self {
        let mut position = SecondaryMap::new();
        for block in function.blocks() {
            for (index, &inst) in function[block].insts.iter().enumerate() {
                position[inst] = index as Position + 1;
            }
        }
        let mut safepoints: SecondaryMap<Block, Vec<Inst>> = SecondaryMap::new();
        for &point in points {
            safepoints[function[point].block].push(point);
        }
        let uses = Uses::compute(function);
        let movable = movable(module, function, &uses);
        Self { function, cfg, uses, movable, position, safepoints }
    }

    pub(super) fn safepoints_between(
        &self,
        block: Block,
        start: Position,
        end: Position,
    ) -> &[Inst] {
        let all = &self.safepoints[block];
        let after_start = &all[all.partition_point(|&point| self.position[point] <= start)..];
        &after_start[..after_start.partition_point(|&point| self.position[point] < end)]
    }

    pub(super) fn definition(&self, value: Value) -> Option<(Block, Position)> {
        match self.function.as_inst(value) {
            Some(inst) => Some((self.function[inst].block, self.position[inst])),
            None => Some((self.function.entry()?, 0)),
        }
    }

    /// Where a reachable use reads its value: for a `phi`, at the bottom of the incoming block.
    pub(super) fn place(&self, used: Use) -> Option<(Block, Position)> {
        let function = self.function;
        let place = if function[used.inst].opcode == Opcode::Phi {
            (function.incoming_block(used.inst, used.operand)?, BOTTOM)
        } else {
            (function[used.inst].block, self.position[used.inst])
        };
        self.cfg.is_reachable(place.0).then_some(place)
    }

    pub(super) fn live_range(&self, value: Value) -> LiveRange {
        let mut range = LiveRange { extents: FxHashMap::default(), edges: FxHashSet::default() };
        let Some((home, defined)) = self.definition(value) else { return range };
        let mut pending = Vec::new();
        for &used in self.uses.of(value) {
            let Some((block, position)) = self.place(used) else { continue };
            if position == BOTTOM {
                range.edges.insert((block, self.function[used.inst].block));
            }
            pending.push((block, position));
        }
        while let Some((block, position)) = pending.pop() {
            let start = if block == home { defined } else { 0 };
            let mut is_new = false;
            let extent = range.extents.entry(block).or_insert_with(|| {
                is_new = true;
                (start, position)
            });
            extent.1 = extent.1.max(position);
            if is_new && block != home {
                for &from in self.cfg.predecessors(block) {
                    if self.cfg.is_reachable(from) && range.edges.insert((from, block)) {
                        pending.push((from, BOTTOM));
                    }
                }
            }
        }
        range
    }
}

/// Whether the result points into the object of one of the instruction's GC pointer operands.
pub(super) fn passes_pointer_on(opcode: Opcode) -> bool {
    use Opcode::{BitCast, Freeze, GetElementPtr, Phi, Select};
    matches!(opcode, GetElementPtr | BitCast | Freeze | Phi | Select)
}

fn movable(module: &Module, function: &Function, uses: &Uses) -> Vec<Value> {
    let results = function.insts().filter_map(|inst| function[inst].result);
    let values = function.parameters.iter().copied().chain(results);
    let mut holders: Vec<Value> =
        values.filter(|&value| holds_gc_pointer(module, function.type_of(value))).collect();
    let mut relocations: FxHashMap<Value, Vec<Value>> = FxHashMap::default();
    let mut pending = Vec::new();
    for &value in &holders {
        let inst = function.as_inst(value);
        match inst.and_then(|inst| relocated_pointer(function, inst)) {
            Some(pointer) => relocations.entry(pointer).or_default().push(value),
            None if inst.is_some_and(|inst| passes_pointer_on(function[inst].opcode)) => {}
            None => pending.push(value),
        }
    }
    let mut reached: FxHashSet<Value> = pending.iter().copied().collect();
    while let Some(value) = pending.pop() {
        let users = uses.of(value).iter().map(|used| &function[used.inst]);
        let derived =
            users.filter(|user| passes_pointer_on(user.opcode)).filter_map(|user| user.result);
        let copies = relocations.get(&value).into_iter().flatten().copied();
        pending.extend(derived.chain(copies).filter(|&next| reached.insert(next)));
    }
    holders.retain(|value| reached.contains(value));
    holders
}
