//! Has `llvm-reduce` shrink a case, and decides for it which candidates keep the finding.

use std::hash::{BuildHasher, RandomState};
use std::time::{Duration, Instant};

use rustc_hash::FxHashMap;
use toolchain::{Error, Limits, Reducer};

use super::extraction::keep;
use super::finding::{Finding, Symptom};
use super::tidy::tidy;
use super::trial::{Trial, Wanted};
use super::undefined::UndefinedCode;
use super::{Case, Context, End, Progress};

/// A candidate may take ten times as long as the case did, and at least this long.
const SHORTEST_TEST_LIMIT: Duration = Duration::from_secs(5);
/// Each candidate that hangs takes all of its limit. The final check gives it the full one.
const HANG_TEST_LIMIT: Duration = Duration::from_secs(2);
/// How many of the smallest cases are kept, should the last fail its final check.
const KEPT_CASES: usize = 16;

struct Test<'a> {
    trial: Trial<'a>,
    /// Of the last candidate that was taken, from which `llvm-reduce` goes on.
    finding: Finding,
    /// That candidate's too. `None` for a crash and the like, which are faults on any valid input.
    undefined_code: Option<UndefinedCode>,
    /// By hash. `llvm-reduce` shows many candidates again, and must get the same answer.
    answers: FxHashMap<u64, bool>,
    hasher: RandomState,
    /// Each is smaller than the one before.
    smallest: Vec<(String, Finding)>,
}

impl Context<'_> {
    pub(super) fn shrink(&self, case: &mut Case) -> Result<End, Error> {
        let opt = match self.request.opt {
            Some(opt) => opt.clone(),
            None => match self.options.settings.find_for(&case.module, &self.request.limits) {
                Err(Error::Unavailable(_)) => return Ok(End::NoReducer(None)),
                found => found?,
            },
        };
        let Ok(reducer) = Reducer::find(&opt) else {
            return Ok(End::NoReducer(Some(opt.engine())));
        };
        self.time_left()?;
        let trial = self.trial(case.stage.clone());
        if self.request.opt.is_none() {
            // Candidates come in LLVM's print, which can be longer than the text of more code.
            let printed = opt.print(&case.module, &[], &self.request.limits)?;
            keep(&trial, case, Some(tidy(&printed.module)))?;
        }
        let mut test = Test::new(trial, case)?;
        let progress = |module: &str| {
            (self.options.progress)(Progress::Reducing { lines: module.lines().count() })
        };
        let result = loop {
            let start = test.module().to_owned();
            progress(&start);
            let result = self.time_left().and_then(|timeout| {
                let limits = Limits { timeout, ..self.request.limits };
                reducer.run(&start, self.options.phiscope, &limits, &mut |candidate| {
                    let is_interesting = test.is_interesting(candidate)?;
                    if is_interesting {
                        progress(test.module());
                    }
                    Ok(is_interesting)
                })
            });
            // When `llvm-reduce` crashes, it often gets further from a smaller start.
            let may_go_on = match &result {
                Ok(()) => !reducer.runs_to_a_fixpoint(),
                Err(error) => matches!(error, Error::Crashed { .. }),
            };
            if !may_go_on || test.module() == start {
                break result;
            }
        };
        // The final check is made after cancelling too.
        let limits = Limits { cancel: &false.into(), ..self.request.limits };
        let trial = Trial::new(self.request.opt, case.stage.clone(), self.options.proving, limits);
        for (module, finding) in test.smallest.into_iter().rev() {
            if module == case.module {
                break;
            }
            if let Some(finding) = found_afresh(&trial, &module, finding)? {
                (case.module, case.finding) = (module, finding);
                break;
            }
        }
        result.map(|()| End::Finished)
    }
}

/// The finding, if whoever runs the pass on `module` sees it with no counterexample to go by.
fn found_afresh(
    trial: &Trial<'_>,
    module: &str,
    finding: Finding,
) -> Result<Option<Finding>, Error> {
    let wanted = Wanted { proves: true, ..Wanted::like(&finding) };
    Ok(match finding.symptom {
        Symptom::Miscompile(_) | Symptom::Nondeterminism => {
            trial.search(module, &wanted)?.finding.map(|_| finding)
        }
        Symptom::Crash(_) | Symptom::InvalidIr(_) => trial.shows(module, &finding)?,
        Symptom::Duty | Symptom::Diagnostic => Some(finding),
    })
}

impl<'a> Test<'a> {
    fn new(mut trial: Trial<'a>, case: &Case) -> Result<Self, Error> {
        let limit = if case.finding.is_hang() {
            HANG_TEST_LIMIT
        } else {
            let start = Instant::now();
            trial.shows(&case.module, &case.finding)?;
            SHORTEST_TEST_LIMIT.max(10 * start.elapsed())
        };
        trial.limits.timeout = trial.limits.timeout.min(limit);
        let undefined_code = match case.finding.symptom {
            Symptom::Miscompile(_) | Symptom::Diagnostic => Some(UndefinedCode::of(&case.module)),
            Symptom::Crash(_) | Symptom::InvalidIr(_) | Symptom::Nondeterminism | Symptom::Duty => {
                None
            }
        };
        let hasher = RandomState::new();
        Ok(Self {
            trial,
            finding: case.finding.clone(),
            undefined_code,
            answers: FxHashMap::from_iter([(hasher.hash_one(&case.module), true)]),
            hasher,
            smallest: vec![(case.module.clone(), case.finding.clone())],
        })
    }

    /// The smallest so far.
    fn module(&self) -> &str {
        &self.smallest.last().expect("it starts with one").0
    }

    fn is_interesting(&mut self, candidate: &str) -> Result<bool, Error> {
        let module = tidy(candidate);
        let hash = self.hasher.hash_one(&module);
        if let Some(&answer) = self.answers.get(&hash) {
            return Ok(answer);
        }
        let undefined_code = self.undefined_code.map(|_| UndefinedCode::of(&module));
        let finding = match undefined_code.zip(self.undefined_code) {
            Some((new, old)) if new.exceeds(old) => None,
            _ => self.trial.shows(&module, &self.finding)?,
        };
        self.answers.insert(hash, finding.is_some());
        let Some(finding) = finding else { return Ok(false) };
        (self.finding, self.undefined_code) = (finding.clone(), undefined_code);
        let size = |module: &str| (module.lines().count(), module.len());
        if size(&module) < size(self.module()) {
            self.smallest.push((module, finding));
            self.smallest.drain(..self.smallest.len().saturating_sub(KEPT_CASES));
        }
        Ok(true)
    }
}
