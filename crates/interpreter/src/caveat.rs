//! Reasons why a difference between two runs may not be the pass's fault.
//!
//! Where the interpreter makes one choice among many that are allowed, it carries on, and notes
//! that it did. Runs that agree still count. Runs that differ are a finding only if the pass left
//! alone everything that could have exploited the freedom.

use std::hash::{BuildHasher, Hash};

use ir::{Function, Inst, Opcode, Predicate, Type, ValueKind};
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use crate::library;

/// From the mildest to the gravest.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Caveat {
    /// Fast-math. Harmless if the pass changed no floating-point arithmetic.
    Rounding,
    /// Harmless if the pass changed no call of a library function.
    LibraryCall,
    /// A made-up result, of which LLVM may know more. Harmless if the pass changed only control flow.
    Guess,
    /// A promise that the interpreter does not check. Never harmless.
    Assumption,
}

/// What each caveat of a run is about, as a noun phrase.
#[derive(Default)]
pub(crate) struct Caveats {
    subjects: Vec<(Caveat, String)>,
    /// The operations that fast-math applied to, with their operands.
    pub(crate) rounded: Tally,
}

/// A multiset of hashes.
#[derive(Default)]
pub(crate) struct Tally(FxHashMap<u64, u32>);

impl Caveats {
    pub(crate) fn add(&mut self, caveat: Caveat, subject: impl std::fmt::Display) {
        if self.subjects.iter().all(|(known, _)| *known != caveat) {
            self.subjects.push((caveat, subject.to_string()));
        }
    }

    /// The gravest caveat of either run that could explain a difference, given the functions that
    /// they ran.
    pub(crate) fn excuse<'a>(
        [before, after]: [&'a Self; 2],
        functions: [&[&Function]; 2],
    ) -> Option<&'a (Caveat, String)> {
        let applies = |caveat| {
            let [old, new] = functions.map(|functions| computations(functions, caveat));
            match caveat {
                // The same instructions can be wired up in another order.
                Caveat::Rounding => {
                    let (first, second) = (&before.rounded, &after.rounded);
                    old.0 != new.0 || !(first.is_within(second) || second.is_within(first))
                }
                Caveat::LibraryCall => old.0 != new.0,
                Caveat::Guess => !old.is_within(&new),
                Caveat::Assumption => true,
            }
        };
        let subjects = after.subjects.iter().chain(&before.subjects);
        subjects.filter(|(caveat, _)| applies(*caveat)).max_by_key(|(caveat, _)| *caveat)
    }
}

impl Tally {
    pub(crate) fn add(&mut self, item: impl Hash) {
        *self.0.entry(FxBuildHasher.hash_one(item)).or_default() += 1;
    }

    fn is_within(&self, other: &Self) -> bool {
        self.0.iter().all(|(item, count)| other.0.get(item).is_some_and(|more| more >= count))
    }
}

/// The instructions that `caveat` concerns, apart from where their operands come from.
fn computations(functions: &[&Function], caveat: Caveat) -> Tally {
    let mut tally = Tally::default();
    for function in functions {
        let operands = function.insts().flat_map(|inst| function.operands(inst));
        let used: FxHashSet<_> = operands.map(|operand| operand.value).collect();
        for inst in function.insts().filter(|&inst| concerns(caveat, function, inst)) {
            let data = &function[inst];
            let constants = function.operands(inst).iter().map(|it| function.kind(it.value));
            let constants = constants.filter(|kind| {
                matches!(kind, ValueKind::Int(_) | ValueKind::Float(_) | ValueKind::Global(_))
            });
            let is_used =
                caveat == Caveat::Guess && data.result.is_some_and(|it| used.contains(&it));
            let shape = (is_used, data.opcode, data.flags, data.ty.erased(), data.attributes.len());
            // LLVM may know that a callee is commutative, or what it returns.
            let is_guessed = caveat == Caveat::Guess && data.opcode.is_call();
            let arguments = function.operands(inst).iter().filter(|_| is_guessed);
            let order: Vec<_> = arguments.map(|it| function.name(it.value)).collect();
            tally.add((
                shape,
                data.predicate.map(or_inverse),
                constants.collect::<Vec<_>>(),
                order,
            ));
        }
    }
    tally
}

fn concerns(caveat: Caveat, function: &Function, inst: Inst) -> bool {
    let is_float = |ty: Type| ty.scalar().is_float();
    match (caveat, function[inst].opcode) {
        (_, Opcode::Phi | Opcode::Br | Opcode::Ret | Opcode::Unreachable | Opcode::DebugRecord) => {
            false
        }
        (Caveat::Rounding, Opcode::Load | Opcode::Store) => false,
        (Caveat::Rounding, _) => {
            is_float(function[inst].ty) || function.operands(inst).iter().any(|it| is_float(it.ty))
        }
        (Caveat::LibraryCall, _) => {
            function.callee(inst).and_then(|name| library::classify(name.as_str())).is_some()
        }
        _ => true,
    }
}

/// The same for a predicate and its inverse, as a pass that reshapes branches may invert them.
fn or_inverse(predicate: Predicate) -> Predicate {
    use Predicate::*;
    match predicate {
        Ne => Eq,
        Sge => Slt,
        Sle => Sgt,
        Uge | Olt | Oge => Ult,
        Ule | Ogt | Ole => Ugt,
        Une => Oeq,
        Ueq => One,
        Uno => Ord,
        _ => predicate,
    }
}
