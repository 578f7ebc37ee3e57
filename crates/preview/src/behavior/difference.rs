//! Looks for a single difference, and stops at the cheapest that there is. Reducing needs no more.

use std::panic::{self, AssertUnwindSafe};
use std::time::{Duration, Instant};

use db::Document;
use interpreter::{Budget, Input, Replay, Scope};
use ir::Name;
use prover::Unknown;
use rayon::prelude::*;
use rustc_hash::FxHashSet;
use toolchain::Limits;

use super::proofs::SHORT_PROOF;
use super::{FunctionVerdict, Judge, Proving, SHORT_STEPS, Verdict};

/// How hard to look, from the cheapest up. Each includes those before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Effort {
    Sample,
    Search,
    Proof,
}

/// The functions that were found to differ at the least effort that finds any.
pub(crate) struct Differences {
    pub(crate) functions: Vec<FunctionVerdict>,
    pub(crate) effort: Effort,
}

/// Both documents are valid. The time limit is for the searches and for the proofs, each.
pub(crate) fn differences(
    documents: [&Document; 2],
    scope: Scope,
    names: &[Name],
    most_effort: Effort,
    proving: &Proving<'_>,
    limits: &Limits<'_>,
) -> Option<Differences> {
    let invalid = FxHashSet::default();
    let (judge, cancel) = (Judge::new(documents, scope, &invalid), limits.cancel);
    let found = |verdicts: &[FunctionVerdict], effort| {
        let differing = verdicts.iter().filter(|it| matches!(it.verdict, Verdict::Differs(..)));
        let functions: Vec<_> = differing.cloned().collect();
        (!functions.is_empty()).then_some(Differences { functions, effort })
    };
    let find = || {
        let (mut verdicts, deadline) = (Vec::new(), Instant::now().checked_add(limits.timeout));
        for (effort, steps) in [(Effort::Sample, SHORT_STEPS), (Effort::Search, Budget::FULL_STEPS)]
        {
            let budget = Budget { steps, deadline, cancel };
            verdicts = names.par_iter().map(|&name| judge.function([name; 2], &budget)).collect();
            let found = found(&verdicts, effort);
            if found.is_some() || effort == most_effort {
                return found;
            }
        }
        let start = Instant::now();
        let left = || limits.timeout.saturating_sub(start.elapsed());
        for (timeout, solver) in [(SHORT_PROOF, None), (limits.timeout / 3, proving.solver)] {
            verdicts.par_iter_mut().with_max_len(1).for_each(|function| {
                // With little time, the prover may settle for an input that does not replay.
                let is_worthwhile = function.is_open()
                    && (matches!(function.not_proved, None | Some(Unknown::NotReplayed))
                        || function.may_yet_be_proved(proving));
                if is_worthwhile && !left().is_zero() {
                    let limits = Limits { timeout: timeout.min(left()), cancel };
                    judge.prove(function, &Proving { solver, ..*proving }, &limits);
                }
            });
            if let Some(found) = found(&verdicts, Effort::Proof) {
                return Some(found);
            }
        }
        None
    };
    panic::catch_unwind(AssertUnwindSafe(find)).ok().flatten()
}

/// The verdict on `name`, if it differs on `input`.
pub(crate) fn replayed(
    documents: [&Document; 2],
    scope: Scope,
    name: Name,
    input: &Input,
    limits: &Limits<'_>,
) -> Option<FunctionVerdict> {
    let invalid = FxHashSet::default();
    let judge = Judge::new(documents, scope, &invalid);
    let deadline = Instant::now().checked_add(limits.timeout);
    let budget = Budget { steps: 10 * SHORT_STEPS, deadline, cancel: limits.cancel };
    let Replay::Differs(counterexample) = judge.modules.replay([name; 2], input, &budget) else {
        return None;
    };
    Some(FunctionVerdict {
        names: [name; 2],
        verdict: judge.difference(counterexample),
        not_proved: None,
        unreached: Vec::new(),
        time: Duration::ZERO,
    })
}
