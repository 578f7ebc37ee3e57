//! The code that `coro-split` looks at. It first drops what plainly never runs, so a use on the
//! wrong side of a constant branch, or in the landing pad of a `nounwind` call, costs no slot.

use ir::{
    AttributeKind, AttributePosition, Block, Call, EntityRef, Function, Inst, Intrinsic, Module,
    Opcode, SecondaryMap, Store, Value, ValueKind,
};

use super::intrinsic::argument;
use crate::Cfg;

pub(super) struct LiveCode {
    pub(super) cfg: Cfg,
    /// How many of each block's instructions are left.
    lengths: SecondaryMap<Block, usize>,
}

impl LiveCode {
    pub(super) fn compute(function: &Function, module: &Module) -> Self {
        let mut lengths = SecondaryMap::new();
        let mut seen = vec![false; function.block_count()];
        let mut edges = Vec::new();
        let mut pending: Vec<_> = function.entry().into_iter().collect();
        while let Some(block) = pending.pop() {
            if std::mem::replace(&mut seen[block.index()], true) {
                continue;
            }
            let insts = &function[block].insts;
            if let Some(last) = insts.iter().position(|&inst| stops(function, module, inst)) {
                lengths[block] = last + 1;
                continue;
            }
            let successors = successors(function, module, block);
            // A branch with one way left no longer uses its condition.
            let is_folded = successors.len() == 1
                && function.terminator(block).is_some_and(|terminator| {
                    matches!(function[terminator].opcode, Opcode::Br | Opcode::Switch)
                });
            lengths[block] = insts.len() - usize::from(is_folded);
            edges.extend(successors.iter().map(|&successor| (block, successor)));
            pending.extend(successors);
        }
        Self { cfg: Cfg::from_edges(function.block_count(), function.entry(), &edges), lengths }
    }

    pub(super) fn insts_of<'a>(&self, function: &'a Function, block: Block) -> &'a [Inst] {
        &function[block].insts[..self.lengths[block]]
    }

    /// In the order of the text.
    pub(super) fn insts<'a>(&'a self, function: &'a Function) -> impl Iterator<Item = Inst> + 'a {
        function.blocks().flat_map(|block| self.insts_of(function, block).iter().copied())
    }
}

/// Where a `br` or `switch` goes when its condition is the constant `condition`.
pub fn branch_taken(function: &Function, terminator: Inst, condition: Value) -> Option<Block> {
    let known = function.as_int(condition)?;
    let Some(switch) = function.as_switch(terminator) else {
        let branch = function.as_branch(terminator).filter(|it| it.condition().is_some())?;
        return branch.target(known != 0);
    };
    let taken = switch.cases().find(|(case, _)| function.as_int(case.value) == Some(known));
    function.as_block(taken.map_or(switch.default(), |(_, label)| label).value)
}

/// Whether control never passes `inst`.
fn stops(function: &Function, module: &Module, inst: Inst) -> bool {
    let is_nowhere = |operand: usize| {
        let Some(address) = function.operands(inst).get(operand) else { return false };
        let (attributes, position) = (&function.header.attributes, AttributePosition::Function);
        function.is_undef_or_poison(address.value)
            || (*function.kind(address.value) == ValueKind::Null
                && address.ty.address_space().is_none_or(|space| space == 0)
                && !module.has_attribute(attributes, position, AttributeKind::NullPointerIsValid))
    };
    match function[inst].opcode {
        Opcode::Store => {
            !function[inst].flags.contains(ir::Flags::VOLATILE) && is_nowhere(Store::POINTER)
        }
        Opcode::Call if function.intrinsic(inst) == Some(Intrinsic::Assume) => {
            argument(function, inst, "condition").is_some_and(|fact| {
                function.as_int(fact) == Some(0) || function.is_undef_or_poison(fact)
            })
        }
        Opcode::Call => {
            is_nowhere(Call::CALLEE)
                || function.intrinsic(inst) == Some(Intrinsic::Trap)
                || module.call_has(function, inst, AttributeKind::NoReturn)
        }
        Opcode::Invoke => is_nowhere(Call::CALLEE),
        _ => false,
    }
}

fn successors(function: &Function, module: &Module, block: Block) -> Vec<Block> {
    let mut successors: Vec<_> = function.successors(block).collect();
    let Some(terminator) = function.terminator(block) else { return successors };
    let condition = function.condition(terminator);
    if let Some(taken) = condition.and_then(|on| branch_taken(function, terminator, on.value)) {
        return vec![taken];
    }
    match (function[terminator].opcode, &successors[..]) {
        (Opcode::Br, [yes, no]) if yes == no => successors.truncate(1),
        (Opcode::Switch, &[default, ..]) => {
            successors.retain(|&case| case != default);
            let is_impossible = function
                .first_non_phi(default)
                .is_some_and(|first| function[first].opcode == Opcode::Unreachable);
            if is_impossible && successors.windows(2).all(|pair| pair[0] == pair[1]) {
                successors.resize(1, default);
            } else {
                successors.push(default);
            }
        }
        (Opcode::Invoke, [_, _]) => {
            if module.call_has(function, terminator, AttributeKind::NoUnwind)
                && !catches_faults(function)
            {
                successors.pop();
            }
            if module.call_has(function, terminator, AttributeKind::NoReturn) {
                successors.remove(0);
            }
        }
        _ => {}
    }
    successors
}

/// Structured exception handling also catches what a `nounwind` callee does.
fn catches_faults(function: &Function) -> bool {
    function.personality.is_some_and(|personality| {
        let routine = function.kind(function.strip_constant_casts(personality.value));
        matches!(routine, ValueKind::Global(name)
            if name.as_str().starts_with("_except_handler") || name.as_str() == "__C_specific_handler")
    })
}
