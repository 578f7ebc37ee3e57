//! Uses of a GC pointer that some path reaches through a statepoint. The rules are those of
//! LLVM's `verify<safepoint-ir>`: a stale pointer may be offset, cast or merged, which gives
//! another stale pointer, and may be compared with `null` or with another stale pointer.

use ir::{Block, Function, Inst, Module, Opcode, Value, ValueKind};
use rustc_hash::{FxHashMap, FxHashSet};

use super::liveness::{BOTTOM, Pointers, passes_pointer_on};
use super::statepoints::is_statepoint;
use crate::{Cfg, Use};

#[derive(Clone, Copy)]
pub struct StaleUse {
    pub used: Use,
    pub statepoint: Inst,
    /// The value that was live across the statepoint: the operand, or what it was made from.
    pub pointer: Value,
}

/// In the order of the instructions' ids.
pub fn stale_uses(module: &Module, function: &Function, cfg: &Cfg) -> Vec<StaleUse> {
    let statepoints: Vec<Inst> =
        function.insts().filter(|&inst| is_statepoint(function, inst)).collect();
    if statepoints.is_empty() {
        return Vec::new();
    }
    let pointers = Pointers::new(module, function, cfg, &statepoints);
    let mut pending = Vec::new();
    for &pointer in &pointers.movable {
        add_direct_uses(&pointers, cfg, pointer, &mut pending);
    }
    let mut stale = FxHashMap::default();
    let mut tainted = FxHashSet::default();
    let mut next = 0;
    while let Some(&found) = pending.get(next) {
        next += 1;
        let user = &function[found.used.inst];
        if !matches!(user.opcode, Opcode::GetElementPtr | Opcode::BitCast | Opcode::Phi) {
            stale.entry((found.used.inst, found.used.operand)).or_insert(found);
        } else if let Some(result) = user.result.filter(|&result| tainted.insert(result)) {
            let uses =
                pointers.uses.of(result).iter().filter(|&&used| pointers.place(used).is_some());
            pending.extend(uses.map(|&used| StaleUse { used, ..found }));
        }
    }
    let is_harmless = |Use { inst, operand }: Use| {
        function[inst].opcode == Opcode::ICmp
            && (stale.contains_key(&(inst, operand ^ 1))
                || function
                    .operands(inst)
                    .get(operand ^ 1)
                    .is_some_and(|other| is_offset_from_null(function, other.value)))
    };
    let mut harmful: Vec<StaleUse> =
        stale.values().copied().filter(|found| !is_harmless(found.used)).collect();
    harmful.sort_by_key(|found| (found.used.inst, found.used.operand));
    harmful
}

fn add_direct_uses(pointers: &Pointers<'_>, cfg: &Cfg, pointer: Value, out: &mut Vec<StaleUse>) {
    let range = pointers.live_range(pointer);
    let last_before = |block: Block, end| {
        pointers.safepoints_between(block, range.extents.get(&block)?.0, end).last().copied()
    };
    let mut pending: Vec<(Block, Inst)> = range
        .extents
        .keys()
        .filter_map(|&block| Some((block, last_before(block, BOTTOM)?)))
        .collect();
    pending.sort_unstable();
    let home = pointers.definition(pointer).map(|(block, _)| block);
    let mut stale_at_top = FxHashMap::default();
    while let Some((block, statepoint)) = pending.pop() {
        for &next in cfg.successors(block) {
            if Some(next) != home
                && range.extents.contains_key(&next)
                && !stale_at_top.contains_key(&next)
            {
                stale_at_top.insert(next, statepoint);
                pending.push((next, last_before(next, BOTTOM).unwrap_or(statepoint)));
            }
        }
    }
    for &used in pointers.uses.of(pointer) {
        let Some((block, position)) = pointers.place(used) else { continue };
        let statepoint = last_before(block, position).or(stale_at_top.get(&block).copied());
        out.extend(statepoint.map(|statepoint| StaleUse { used, statepoint, pointer }));
    }
}

fn is_offset_from_null(function: &Function, pointer: Value) -> bool {
    let mut seen = FxHashSet::from_iter([pointer]);
    let mut pending = vec![pointer];
    while let Some(pointer) = pending.pop() {
        match *function.kind(pointer) {
            ValueKind::Null | ValueKind::Zero => {}
            ValueKind::Result(inst) if passes_pointer_on(function[inst].opcode) => {
                let operands =
                    function.operands(inst).iter().filter(|o| o.ty.scalar().is_pointer());
                pending.extend(operands.map(|operand| operand.value).filter(|&v| seen.insert(v)));
            }
            _ => return false,
        }
    }
    true
}
