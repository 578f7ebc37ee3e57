//! Pairs the entries of a `phi` with the edges into its block.

use std::cell::OnceCell;

use ir::{Block, EntityRef, Function, Inst, Opcode, Role, Value, ValueKind};

use crate::FunctionContext;

/// What is left over. Entries are given by their index.
#[derive(Default)]
pub(super) struct Mismatch {
    /// Entries without an edge, each with the first entry for the same block if that has one.
    pub(super) stale: Vec<(usize, Option<usize>)>,
    /// Blocks with edges that lack an entry: how many, and the first entry that the block has.
    pub(super) missing: Vec<(Block, u32, Option<usize>)>,
    /// Entries that differ from the first one for their block, which comes second.
    pub(super) conflicts: Vec<(usize, usize)>,
}

pub(super) struct Matcher<'a> {
    cx: &'a FunctionContext<'a>,
    /// For each block: its edges that have no entry yet, and its first entry. Blank between calls.
    tallies: Vec<(u32, Option<u32>)>,
    has_lost_target: OnceCell<bool>,
}

impl<'a> Matcher<'a> {
    pub(super) fn new(cx: &'a FunctionContext<'a>) -> Self {
        Self {
            cx,
            tallies: vec![(0, None); cx.function.block_count()],
            has_lost_target: OnceCell::new(),
        }
    }

    /// Leaves out what follows from an error that is reported elsewhere.
    pub(super) fn compare(&mut self, phi: Inst) -> Option<Mismatch> {
        let function = self.cx.function;
        let predecessors = self.cx.cfg().predecessors(function[phi].block);
        for from in predecessors {
            self.tallies[from.index()].0 += 1;
        }
        let mut found = Mismatch::default();
        let mut is_resolved = true;
        for (index, entry) in function.incoming(phi).enumerate() {
            let Some(from) = entry.block else {
                is_resolved = false;
                continue;
            };
            let (edges, first) = &mut self.tallies[from.index()];
            if *edges == 0 {
                found.stale.push((index, first.map(|first| first as usize)));
                continue;
            }
            *edges -= 1;
            let first = *first.get_or_insert(index as u32) as usize;
            if differ(function, function.incoming_at(phi, first).value.value, entry.value.value) {
                found.conflicts.push((index, first));
            }
        }
        for &from in predecessors {
            if let (edges @ 1.., first) = std::mem::take(&mut self.tallies[from.index()])
                && is_resolved
                && !has_unknown_edges(function, from)
            {
                found.missing.push((from, edges, first.map(|first| first as usize)));
            }
        }
        found.stale.retain(|&(index, _)| {
            let from = function.incoming_at(phi, index).block;
            let is_cut_off = predecessors.is_empty() && self.has_lost_target();
            !is_cut_off && from.is_some_and(|from| !has_unknown_edges(function, from))
        });
        let is_sound =
            found.stale.is_empty() && found.missing.is_empty() && found.conflicts.is_empty();
        (!is_sound).then_some(found)
    }

    /// Whether some branch names a block that is not there, which may be one that lost its label.
    fn has_lost_target(&self) -> bool {
        let function = self.cx.function;
        *self
            .has_lost_target
            .get_or_init(|| function.blocks().any(|it| has_unknown_edges(function, it)))
    }
}

fn has_unknown_edges(function: &Function, block: Block) -> bool {
    function.terminator(block).is_none_or(|terminator| {
        let mut labels =
            function.operands(terminator).iter().filter(|it| it.role == Role::Successor);
        function[terminator].opcode == Opcode::Invalid
            || labels.any(|label| function.as_block(label.value).is_none())
    })
}

/// LLVM folds constants as it reads them, so two that are written differently may be one.
fn differ(function: &Function, first: Value, second: Value) -> bool {
    use ValueKind::*;
    let is_plain = |kind: &ValueKind| {
        matches!(kind, Int(_) | WideInt(_) | Float(_) | Null | Undef | Poison | Global(_))
    };
    if first == second {
        return false;
    }
    match (function.kind(first), function.kind(second)) {
        (Undefined | Invalid, _) | (_, Undefined | Invalid) => false,
        (Aggregate(a), Aggregate(b)) => a.iter().zip(&**b).any(|(&a, &b)| differ(function, a, b)),
        (Splat(a), Splat(b)) => differ(function, *a, *b),
        (a, b) => a.is_local() || b.is_local() || (is_plain(a) && is_plain(b) && a != b),
    }
}
