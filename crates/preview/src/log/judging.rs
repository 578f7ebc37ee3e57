//! Gives the changes in a log their verdicts, several at a time.

use std::mem;
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use db::Document;
use diagnostics::{Diagnostic, findings};
use interpreter::{Reason, Scope};
use ir::{FileSpan, Name};
use rayon::prelude::*;
use toolchain::{Error, Limits, Spool, Spooled};

use super::LogStep;
use crate::merge::Printed;
use crate::steps::PROOF_TIME;
use crate::{Excerpt, FunctionVerdict, PassRequest, Preview, Proving, Verdict, verdict};

/// Changes wait for a thread until there are this many for each, or their texts are this long.
const WAITING_PER_THREAD: usize = 8;
const WAITING_BYTES: usize = 16 << 20;
/// For the proofs of one step, once the time for all is used up. A fault may come late in a log.
const LEAST_PROOF_TIME: Duration = Duration::from_millis(100);
/// So many steps with a finding keep the whole module before them, to be reduced.
const MOST_INPUTS: usize = 20;

/// Passes whose job is to add calls and accesses, or to trade them for those of a runtime: parts of
/// their classes, or of their names in the legacy pass manager.
const INSTRUMENTING: &[&str] = &[
    "Sanitize",
    "BoundsChecking",
    "KCFI",
    "AllocToken",
    "Instrument",
    "InstrProfiling",
    "GCOVProfiler",
    "MemProfiler",
    "ee-instrument",
    "stack-protector",
    "safe-stack",
    "cfguard",
    "CFGuard",
    "eh-prepare",
    "ehprepare",
    "atomic-expand",
    "lower-emutls",
    "loweremutls",
    "gc-lowering",
    "pre-isel-intrinsic-lowering",
    "Exception handling preparation",
    "Expand Atomic instructions",
    "Insert stack protectors",
];

pub(super) struct Change {
    pub(super) pass: String,
    pub(super) documents: [Document; 2],
    /// What is shown of each document.
    pub(super) spans: [Vec<FileSpan>; 2],
    /// The definitions that are new or differ.
    pub(super) functions: Vec<Name>,
    pub(super) basis: Basis,
    /// It leaves the function that is followed alone, and is a step only if it has a finding.
    pub(super) is_on_callee: bool,
}

/// How far the documents of a change can be judged.
#[derive(Clone, Copy)]
pub(super) enum Basis {
    Modules(Scope),
    /// The result must be valid, but is meant to behave differently.
    Instrumented,
    FunctionsAlone,
    /// The first dump of a compilation, which can only be valid or not.
    ResultAlone,
}

pub(super) fn instruments(pass: &str) -> bool {
    INSTRUMENTING.iter().any(|it| pass.contains(it))
}

pub(super) struct Judge<'a> {
    limits: Limits<'a>,
    waiting: Vec<Change>,
    /// What is left for the proofs of all steps.
    proof_time: Mutex<Duration>,
    steps: Vec<LogStep>,
    kept_inputs: usize,
    texts: Spool,
}

impl<'a> Judge<'a> {
    pub(super) fn new(limits: Limits<'a>) -> Result<Self, Error> {
        let proof_time = Mutex::new(PROOF_TIME.min(limits.timeout));
        Ok(Self {
            limits,
            waiting: Vec::new(),
            proof_time,
            steps: Vec::new(),
            kept_inputs: 0,
            texts: Spool::new()?,
        })
    }

    pub(super) fn push(&mut self, change: Change) -> Result<(), Error> {
        self.waiting.push(change);
        let bytes: usize = self.waiting.iter().map(|it| it.documents[1].len() as usize).sum();
        let count = WAITING_PER_THREAD * rayon::current_num_threads();
        if bytes >= WAITING_BYTES || self.waiting.len() >= count { self.flush() } else { Ok(()) }
    }

    /// `text` is what the log last showed of `function`, and `module` all that the pass got.
    pub(super) fn push_crash(
        &mut self,
        pass: String,
        (function, text): (Option<Name>, &str),
        module: Option<&Document>,
        message: &str,
    ) -> Result<(), Error> {
        self.flush()?;
        let message = format!("{pass}: {message}");
        let findings = vec![Diagnostic::new(findings::PASS_CRASHED, FileSpan::default(), message)];
        let (texts, input) = ([self.texts.push(text)?; 2], self.keep_input(module)?);
        self.steps.push(LogStep { pass, function, findings, functions: Vec::new(), texts, input });
        Ok(())
    }

    pub(super) fn finish(mut self) -> Result<(Vec<LogStep>, Spool), Error> {
        self.flush()?;
        Ok((self.steps, self.texts))
    }

    fn flush(&mut self) -> Result<(), Error> {
        let waiting = mem::take(&mut self.waiting);
        let steps = waiting.par_iter().with_max_len(1).map(|change| self.step(change));
        for (mut step, change) in steps.collect::<Result<Vec<_>, _>>()?.into_iter().zip(&waiting) {
            if !step.findings.is_empty() {
                step.input =
                    self.keep_input(Some(&change.documents[0]).filter(|it| !it.is_empty()))?;
            }
            if !(change.is_on_callee && step.findings.is_empty()) {
                self.steps.push(step);
            }
        }
        Ok(())
    }

    fn keep_input(&mut self, module: Option<&Document>) -> Result<Option<Spooled>, Error> {
        let module = module.filter(|_| self.kept_inputs < MOST_INPUTS);
        self.kept_inputs += usize::from(module.is_some());
        module.map(|it| self.texts.push(&it.text())).transpose()
    }

    fn step(&self, change: &Change) -> Result<LogStep, Error> {
        let (findings, functions) = match change.basis {
            Basis::Modules(scope) => self.verdict(change, &change.functions, scope)?,
            Basis::Instrumented => (
                self.verdict(change, &[], Scope::Module)?.0,
                unchecked(
                    change,
                    "the pass instruments or lowers code, which changes what it does",
                ),
            ),
            Basis::ResultAlone => (errors(&change.documents[1]), Vec::new()),
            Basis::FunctionsAlone => (
                Vec::new(),
                unchecked(
                    change,
                    "its dump lacks declarations or the data layout, which -print-module-scope gives",
                ),
            ),
        };
        let Change { pass, documents: [before, after], spans: [old, new], .. } = change;
        let Excerpt { before, after, findings, .. } =
            Excerpt::of_items((before, old), (after, new), &findings);
        Ok(LogStep {
            pass: pass.clone(),
            function: <[_; 1]>::try_from(&*change.functions).ok().map(|[only]| only),
            findings,
            functions,
            texts: [self.texts.push(&before)?, self.texts.push(&after)?],
            input: None,
        })
    }

    fn verdict(
        &self,
        Change { documents: [before, after], .. }: &Change,
        functions: &[Name],
        scope: Scope,
    ) -> Result<(Vec<Diagnostic>, Vec<FunctionVerdict>), Error> {
        let request = PassRequest::new("", self.limits);
        let mut preview = Preview::new(before, Vec::new(), &request);
        preview.after = after.clone();
        preview.changed_functions = functions.to_vec();
        verdict::judge(&mut preview, &[], Some(Printed::target(&after.text())), scope, &request)?;

        // A hard step leaves time for the others.
        let proof_time = || self.proof_time.lock().unwrap_or_else(PoisonError::into_inner);
        let (start, share) = (Instant::now(), *proof_time() / 8);
        let timeout = share.max(LEAST_PROOF_TIME).min(self.limits.timeout);
        preview.prove(&Proving::default(), &Limits { timeout, ..self.limits })?;
        let mut left = proof_time();
        *left = left.saturating_sub(start.elapsed());
        Ok((preview.findings, preview.functions))
    }
}

pub(super) fn errors(module: &Document) -> Vec<Diagnostic> {
    diagnostics::check(module).into_iter().filter(Diagnostic::is_error).collect()
}

fn unchecked(change: &Change, reason: &'static str) -> Vec<FunctionVerdict> {
    let verdict = |&name| FunctionVerdict {
        names: [name; 2],
        verdict: Verdict::Unchecked(Reason::Incomparable(reason.into())),
        not_proved: None,
        unreached: Vec::new(),
        time: Duration::ZERO,
    };
    change.functions.iter().map(verdict).collect()
}
