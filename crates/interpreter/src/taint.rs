//! What a value depends on besides the input.
//!
//! Where LLVM is free to give another result than the interpreter's, the result is tainted. Taint
//! follows data, through memory too, and a tainted branch or address taints the rest of the run.
//! Runs that agree count whatever their taint. A difference is reported unless it is tainted.

use std::fmt::Display;
use std::hash::{BuildHasher, Hash};

use ir::{Function, Inst, Opcode, Type, ValueKind};
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub(crate) struct Taint: u8 {
        /// Computed from `undef`, so each use may see another value. This one explains no difference.
        const UNDEF = 1;
        /// Only the sign is specified, as for `strcmp`. Comparing with zero removes it.
        const SIGN_ONLY = 1 << 1;
        /// Fast-math or an inexact function. Void if the pass left the float operations alone.
        const ROUNDING = 1 << 2;
        /// A made-up result, of which LLVM may know more. Void if the pass changed only control flow.
        const GUESS = 1 << 3;
        /// The address of an object that the pass may move.
        const ADDRESS = 1 << 4;
        /// An argument or a variable to which the rest of the module may never give this value.
        const CALLERS = 1 << 5;
        /// A promise that the interpreter does not check.
        const PROMISE = 1 << 6;
    }
}

/// For each kind of taint, its first source in a run, as a noun phrase.
#[derive(Default)]
pub(crate) struct Sources(Vec<(Taint, String)>);

impl Sources {
    pub(crate) fn add(&mut self, taint: Taint, source: impl Display) {
        if self.0.iter().all(|(known, _)| *known != taint) {
            self.0.push((taint, source.to_string()));
        }
    }

    pub(crate) fn of(&self, taint: Taint) -> Option<&str> {
        self.0.iter().find(|(known, _)| taint.contains(*known)).map(|(_, source)| &**source)
    }
}

/// A multiset of hashes.
#[derive(Default, PartialEq)]
pub(crate) struct Tally(FxHashMap<u64, u32>);

impl Tally {
    pub(crate) fn add(&mut self, item: impl Hash) {
        *self.0.entry(FxBuildHasher.hash_one(item)).or_default() += 1;
    }

    pub(crate) fn is_within(&self, other: &Self) -> bool {
        self.0.iter().all(|(item, count)| other.0.get(item).is_some_and(|more| more >= count))
    }
}

/// The kinds of taint that cannot explain a difference, as the pass did not use that freedom.
/// `functions` are those that ran on each side, and `rounded` the inexact operations that they did.
pub(crate) fn unused_freedom(functions: [&[&Function]; 2], rounded: [&Tally; 2]) -> Taint {
    let [old, new] = functions.map(|functions| computations(functions, Taint::ROUNDING));
    // The same instructions can be wired up in another order.
    let has_same_rounding =
        old == new && (rounded[0].is_within(rounded[1]) || rounded[1].is_within(rounded[0]));
    let [old, new] = functions.map(|functions| computations(functions, Taint::GUESS));
    // A call that the pass added may be another spelling of one that it kept.
    let [old_calls, new_calls] = functions.map(|functions| {
        let count = |it: &&Function| it.insts().filter(|&inst| it[inst].opcode.is_call()).count();
        functions.iter().map(count).sum::<usize>()
    });
    let mut unused = Taint::empty();
    unused.set(Taint::ROUNDING, has_same_rounding);
    unused.set(Taint::GUESS | Taint::SIGN_ONLY, old.is_within(&new) && old_calls == new_calls);
    unused
}

/// The instructions that `taint` concerns, apart from where their operands come from.
fn computations(functions: &[&Function], taint: Taint) -> Tally {
    let mut tally = Tally::default();
    for function in functions {
        let operands = function.insts().flat_map(|inst| function.operands(inst));
        let used: FxHashSet<_> = operands.map(|operand| operand.value).collect();
        for inst in function.insts().filter(|&inst| concerns(taint, function, inst)) {
            let data = &function[inst];
            let constants = function.operands(inst).iter().map(|it| function.kind(it.value));
            let constants = constants.filter(|kind| {
                matches!(kind, ValueKind::Int(_) | ValueKind::Float(_) | ValueKind::Global(_))
            });
            let is_used = taint == Taint::GUESS && data.result.is_some_and(|it| used.contains(&it));
            let shape = (is_used, data.opcode, data.flags, data.ty.erased(), data.attributes.len());
            // What LLVM knows of a result may become a promise about it.
            let promises = (taint == Taint::GUESS).then(|| (data.align(), data.attachments.len()));
            // LLVM may know that a callee is commutative, or what it returns.
            let arguments = function.operands(inst).iter().filter(|_| data.opcode.is_call());
            let order: Vec<_> = arguments.map(|it| function.name(it.value)).collect();
            // A pass that reshapes branches may invert their conditions.
            let predicate = data.predicate.map(|it| it.min(it.inverse(data.opcode)));
            tally.add((shape, promises, predicate, constants.collect::<Vec<_>>(), order));
        }
    }
    tally
}

fn concerns(taint: Taint, function: &Function, inst: Inst) -> bool {
    let is_float = |ty: Type| ty.scalar().is_float();
    match function[inst].opcode {
        Opcode::Phi | Opcode::Br | Opcode::Ret | Opcode::Unreachable | Opcode::DebugRecord => false,
        _ if taint != Taint::ROUNDING => true,
        Opcode::Load | Opcode::Store => false,
        _ => {
            is_float(function[inst].ty) || function.operands(inst).iter().any(|it| is_float(it.ty))
        }
    }
}
