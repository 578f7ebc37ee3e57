//! Turns a test into a proof, or into a counterexample that no sample found.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, Instant};

use db::Document;
use interpreter::{Budget, Scope};
use ir::{GlobalKind, Name, Symbol};
use prover::{Outcome, Unknown};
use rayon::prelude::*;
use rustc_hash::FxHashSet;
use toolchain::{Error, Limits, Solver};

use super::{FunctionVerdict, Judge, Verdict};
use crate::{Preview, parts};

/// Most proofs take less. Longer ones wait until every function has had this much, or a search.
pub(super) const SHORT_PROOF: Duration = Duration::from_millis(300);
/// For all functions of a preview together.
const PREVIEW_PROOFS: Duration = Duration::from_secs(10);

/// How functions are proved.
#[derive(Clone, Copy)]
pub struct Proving<'a> {
    pub unroll: u32,
    /// For what the embedded solver leaves open.
    pub solver: Option<&'a Solver>,
    /// Is told how many functions are done, and how many there are.
    pub progress: &'a (dyn Fn(usize, usize) + Sync),
}

impl Default for Proving<'_> {
    fn default() -> Self {
        Self { unroll: prover::DEFAULT_UNROLL, solver: None, progress: &|_, _| {} }
    }
}

/// What a preview's functions were judged as, until they are proved.
pub(crate) struct Unproved {
    pub(super) documents: [Document; 2],
    pub(super) scope: Scope,
    pub(super) invalid: FxHashSet<Name>,
}

impl Judge<'_> {
    /// Samples first, since most wrong folds fail at once, and searches in full only without a proof.
    pub(super) fn decide(
        &self,
        names: [Name; 2],
        proving: &Proving<'_>,
        limits: &Limits<'_>,
    ) -> FunctionVerdict {
        let (start, cancel) = (Instant::now(), limits.cancel);
        let search = |steps, time| {
            self.function(names, &Budget { steps, deadline: start.checked_add(time), cancel })
        };
        let mut function = search(Budget::QUICK_STEPS, limits.timeout);
        let embedded = Proving { solver: None, ..*proving };
        self.prove(
            &mut function,
            &embedded,
            &Limits { timeout: SHORT_PROOF.min(limits.timeout / 4), cancel },
        );
        let is_decided = match function.verdict {
            Verdict::Differs(..) => true,
            // A proof takes each callee to be as it was, so the callees' bodies are still to be run.
            Verdict::Proved => !self.calls_a_body(names[1]),
            Verdict::Bounded { .. } | Verdict::Tested(_) | Verdict::Unchecked(_) => false,
        };
        if !is_decided {
            let full = search(Budget::FULL_STEPS, limits.timeout / 2);
            if matches!(full.verdict, Verdict::Differs(..)) {
                function = full;
            } else if function.is_open() && full.is_better_than(&function) {
                function = FunctionVerdict { not_proved: function.not_proved, ..full };
            }
        }
        if function.may_yet_be_proved(proving) {
            self.prove(
                &mut function,
                proving,
                &Limits { timeout: limits.timeout.saturating_sub(start.elapsed()), cancel },
            );
        }
        FunctionVerdict { time: start.elapsed(), ..function }
    }

    fn calls_a_body(&self, name: Name) -> bool {
        let has_body = |name| {
            let global = self.documents[1].module().global(name);
            global.is_some_and(|it| it.is_definition && it.kind == GlobalKind::Function)
        };
        let item = self.documents[1].parse_definition(Symbol::Global(name));
        item.is_some_and(|it| {
            it.function().is_some_and(|function| function.mentioned_globals().any(has_body))
        })
    }

    pub(super) fn prove(
        &self,
        function: &mut FunctionVerdict,
        proving: &Proving<'_>,
        limits: &Limits<'_>,
    ) {
        const A_YEAR: Duration = Duration::from_secs(365 * 24 * 3600);
        let (start, names, cancel) = (Instant::now(), function.names, limits.cancel);
        if !function.can_improve(proving) || names.iter().any(|name| self.invalid.contains(name)) {
            return;
        }
        let run = proving.solver.map(|solver| {
            move |script: &str, deadline: Instant| {
                let limits =
                    Limits { timeout: deadline.saturating_duration_since(Instant::now()), cancel };
                solver.answer(script, &limits).map_err(|error| error.to_string())
            }
        });
        let solver = run.as_ref().map(|run| run as &prover::RunSolver<'_>);
        let options = prover::Options {
            unroll: proving.unroll,
            deadline: start + limits.timeout.min(A_YEAR),
            cancel,
            solver,
        };
        let verdict = match prover::prove(self.documents, names, &self.modules, &options) {
            Outcome::Proved => Ok(Verdict::Proved),
            Outcome::Bounded { unroll } => Ok(Verdict::Bounded { unroll }),
            Outcome::Differs(counterexample) => Ok(self.difference(counterexample)),
            Outcome::Unknown(why) => Err(why),
        };
        function.time += start.elapsed();
        match verdict {
            Ok(verdict) => (function.verdict, function.not_proved) = (verdict, None),
            Err(why) => function.not_proved = function.is_open().then_some(why),
        }
        if !function.is_open() {
            function.unreached.clear();
        }
    }
}

impl FunctionVerdict {
    pub(super) fn is_open(&self) -> bool {
        matches!(self.verdict, Verdict::Tested(_) | Verdict::Unchecked(_))
    }

    fn can_improve(&self, proving: &Proving<'_>) -> bool {
        self.is_open()
            || matches!(self.verdict, Verdict::Bounded { unroll } if unroll < proving.unroll)
    }

    /// Whether more time, or the external solver, could help.
    pub(super) fn may_yet_be_proved(&self, proving: &Proving<'_>) -> bool {
        let why = match &self.not_proved {
            Some(Unknown::WithUndef(why)) => why,
            Some(why) => why,
            None => return !self.is_open() && self.can_improve(proving),
        };
        *why == Unknown::OutOfTime || (*why == Unknown::FloatArithmetic && proving.solver.is_some())
    }
}

impl Preview {
    /// Whether [`Self::prove`] has anything to do.
    pub fn can_prove(&self) -> bool {
        let mut parts = self.parts.iter().flat_map(|parts| &parts.previews);
        (self.unproved.is_some() && self.functions.iter().any(FunctionVerdict::is_open))
            || parts.any(|(_, part)| part.can_prove())
    }

    /// Gives the prover each function that was only tested, and adds to the verdict. The result can
    /// be shown before this.
    pub fn prove(&mut self, proving: &Proving<'_>, limits: &Limits<'_>) -> Result<(), Error> {
        if let Some(parts) = &mut self.parts {
            parts
                .previews
                .iter_mut()
                .try_for_each(|(_, preview)| preview.prove(proving, limits))?;
            parts::join(self);
            return Ok(());
        }
        let Some(Unproved { documents, scope, invalid }) = self.unproved.take() else {
            return Ok(());
        };
        let (judge, cancel) = (Judge::new(documents.each_ref(), scope, &invalid), limits.cancel);
        let deadline = Instant::now() + limits.timeout.min(PREVIEW_PROOFS);
        let left = || deadline.saturating_duration_since(Instant::now());
        let mut open: Vec<_> = self.functions.iter_mut().filter(|it| it.is_open()).collect();
        let (total, done) = (open.len(), AtomicUsize::new(0));
        let count = || (proving.progress)(done.fetch_add(1, Ordering::Relaxed) + 1, total);
        open.par_iter_mut().with_max_len(1).for_each(|function| {
            judge.prove(
                function,
                &Proving { solver: None, ..*proving },
                &Limits { timeout: SHORT_PROOF.min(left()), cancel },
            );
            if !function.may_yet_be_proved(proving) {
                count();
            }
        });
        let hard: Vec<_> = open.iter_mut().filter(|it| it.may_yet_be_proved(proving)).collect();
        let share = left() / hard.len().div_ceil(rayon::current_num_threads()).max(1) as u32;
        hard.into_par_iter().with_max_len(1).for_each(|function| {
            if !left().is_zero() {
                judge.prove(
                    function,
                    proving,
                    &Limits { timeout: share.max(2 * SHORT_PROOF).min(left()), cancel },
                );
            }
            count();
        });
        self.findings.extend(open.iter().filter_map(|function| function.finding()));
        if cancel.load(Ordering::Relaxed) { Err(Error::Cancelled) } else { Ok(()) }
    }
}
