//! One input: runs the function before in every way that it can go, and the function after once.

use std::rc::Rc;

use ir::{Function, Name};
use rustc_hash::FxHashSet;

use crate::input::{Ending, Input};
use crate::machine::{Forks, Machine, Options, Script};
use crate::program::Routine;
use crate::refinement::{self, Fit, Leeway, Mismatch};
use crate::run::{Completion, Details, Edge, Run};
use crate::stop::Stop;
use crate::taint::{self, Taint};
use crate::value::ObjectId;
use crate::verdict::{Counterexample, Difference, Execution, Location, Outcome, Reason, Side};
use crate::world::World;
use crate::{Budget, Modules, Scope};

/// The function after counts as stuck after this many steps, and this many for each of the other's.
const STUCK_STEPS: (u64, u64) = (100_000, 32);
/// How many ways the branches of the function before may go on one input.
const MAX_FORKS: u32 = 256;
/// What setting up a run costs, in steps.
const RUN_OVERHEAD: u64 = 16;

/// Two functions, and what holds for all their inputs.
pub(crate) struct Pair<'a> {
    pub(crate) modules: &'a Modules<'a>,
    pub(crate) world: World<'a>,
    pub(crate) routines: [Rc<Routine>; 2],
    /// The functions under test: those of `routines`, or one that they call.
    pub(crate) subjects: [Name; 2],
    /// For each argument of the current input, what it depends on.
    pub(crate) taints: Vec<Taint>,
    /// No caller uses the result, so the pass was free to change it.
    pub(crate) ignores_result: bool,
    /// The pass saw every call, so what it promises of the parameters is so of every input.
    pub(crate) has_known_callers: bool,
    /// The steps of all runs so far.
    pub(crate) steps: u64,
    unread: FxHashSet<ObjectId>,
}

/// How hard one input is tried.
#[derive(Clone, Copy)]
pub(crate) struct Effort<'a> {
    /// For one run of the function before.
    pub(crate) step_limit: u64,
    /// The function before is run for each value that it may choose, if that takes no more steps.
    pub(crate) enumeration_steps: u64,
    pub(crate) seen: Option<&'a FxHashSet<Edge>>,
    pub(crate) is_strict: bool,
    pub(crate) budget: &'a Budget<'a>,
}

pub(crate) struct Trial {
    pub(crate) finding: Finding,
    /// The first run of each side.
    pub(crate) before: Run,
    pub(crate) after: Option<Run>,
    /// The unknown call that was taken not to return, since the function before got stuck later.
    staying_call: Option<usize>,
    is_loose: bool,
}

pub(crate) enum Finding {
    Agrees,
    Differs(Mismatch),
    /// The runs differ in something that has this taint.
    Tainted(Taint, Reason),
    Inconclusive(Reason),
}

impl Trial {
    /// Whether all of the run of the function before was compared.
    pub(crate) fn is_whole(&self) -> bool {
        self.staying_call.is_none()
    }
}

impl<'a> Pair<'a> {
    pub(crate) fn new(
        modules: &'a Modules<'a>,
        world: World<'a>,
        routines: [Rc<Routine>; 2],
        subjects: [Name; 2],
    ) -> Self {
        Self {
            modules,
            world,
            routines,
            subjects,
            taints: Vec::new(),
            ignores_result: false,
            has_known_callers: false,
            steps: 0,
            unread: FxHashSet::default(),
        }
    }

    /// Tries the world's current input.
    pub(crate) fn attempt(&mut self, effort: Effort<'_>) -> Trial {
        self.attempt_with(effort, false)
    }

    fn attempt_with(&mut self, effort: Effort<'_>, keeps_details: bool) -> Trial {
        let trial = self.explore(effort, false, keeps_details);
        let is_unsure = trial.is_loose
            || matches!(
                trial.finding,
                Finding::Inconclusive(Reason::Unspecified | Reason::Stopped { .. })
            );
        let (bits, steps) = (trial.before.log.open_bits, trial.before.log.steps + RUN_OVERHEAD);
        if is_unsure && (1..32).contains(&bits) && steps << bits <= effort.enumeration_steps {
            let exact = self.explore(effort, true, keeps_details);
            if matches!(exact.finding, Finding::Agrees | Finding::Differs(_)) {
                return exact;
            }
        }
        trial
    }

    /// The function after differs only if it differs from each way that the function before can go.
    fn explore(&mut self, effort: Effort<'_>, is_enumerating: bool, keeps_details: bool) -> Trial {
        let mut forks = Forks::new(is_enumerating);
        let mut first = self.run_both(effort, &mut forks, keeps_details, None);
        let (mut count, limit) =
            (1, self.steps + effort.enumeration_steps.max(effort.step_limit) * 2);
        while !matches!(first.finding, Finding::Agrees) && first.after.is_some() && forks.advance()
        {
            count += 1;
            let is_spent = !is_enumerating && count > MAX_FORKS || self.steps > limit;
            if let Some(reason) =
                effort.budget.interruption().or(is_spent.then_some(Reason::Unspecified))
            {
                first.finding = Finding::Inconclusive(reason);
                break;
            }
            // Without unknown calls the function after does the same each time.
            let known = first.after.as_ref().filter(|_| first.before.log.calls.is_empty());
            let next = self.run_both(Effort { seen: None, ..effort }, &mut forks, false, known);
            match next.finding {
                Finding::Differs(_) => {}
                Finding::Agrees | Finding::Tainted(..) => {
                    (first.finding, first.is_loose) = (next.finding, next.is_loose)
                }
                Finding::Inconclusive(_) => {
                    first.finding = next.finding;
                    break;
                }
            }
        }
        first
    }

    fn run(
        &mut self,
        side: Side,
        effort: Effort<'_>,
        script: &mut Script,
        forks: &mut Forks,
        keeps_details: bool,
    ) -> Run {
        let options = Options {
            side,
            step_limit: effort.step_limit,
            subject: self.subjects[side as usize],
            original: &self.routines[0],
            precondition: self.has_known_callers.then(|| &self.routines[1].contract),
            ignores_result: self.ignores_result,
            seen: effort.seen,
            taints: &self.taints,
            is_strict: effort.is_strict,
            keeps_details,
        };
        let run = Machine::new(&mut self.world, script, forks, options)
            .run(&self.routines[side as usize]);
        self.steps += run.log.steps.min(effort.step_limit) + RUN_OVERHEAD;
        run
    }

    /// `known` is a run of the function after that serves if the function before makes no calls.
    fn run_both(
        &mut self,
        effort: Effort<'_>,
        forks: &mut Forks,
        keeps_details: bool,
        known: Option<&Run>,
    ) -> Trial {
        let (mut script, is_first) = (Script::default(), !forks.has_forked());
        let mut before = self.run(Side::Before, effort, &mut script, forks, keeps_details);
        let mut staying_call = None;
        if let Some(stop) =
            before.exit.as_ref().err().filter(|&it| *it != Stop::NeverReturns).cloned()
        {
            // Whatever comes later, the run up to a call that need not return is a whole behaviour.
            let last = before.log.events.iter().rposition(|event| event.may_stay.is_some());
            let Some(last) = last.filter(|_| !forks.has_forked()) else {
                let finding =
                    Finding::Inconclusive(self.reason(Side::Before, &stop, before.log.offset));
                return Trial { finding, before, after: None, staying_call, is_loose: false };
            };
            script.stay_in(last);
            before.log.events.truncate(last + 1);
            (before.exit, before.log.control) =
                (Err(Stop::NeverReturns), before.log.events[last].control);
            staying_call = before.log.events[last].may_stay;
        }
        let step_limit = STUCK_STEPS.0 + STUCK_STEPS.1 * before.log.steps.min(effort.step_limit);
        let known = known.filter(|_| before.log.calls.is_empty());
        let after = known.is_none().then(|| {
            self.run(
                Side::After,
                Effort { step_limit, ..effort },
                &mut script,
                forks,
                keeps_details,
            )
        });
        let (finding, is_loose) = match after.as_ref().or(known) {
            Some(after) if is_first || !script.has_replaced_call => self.judge(&before, after),
            _ => (Finding::Inconclusive(Reason::Unspecified), false),
        };
        Trial { finding, before, after, staying_call, is_loose }
    }

    fn judge(&mut self, before: &Run, after: &Run) -> (Finding, bool) {
        let mut taints = Taint::all() - Taint::UNDEF;
        loop {
            let leeway =
                Leeway { taints, unread: &self.unread, ignores_result: self.ignores_result };
            let (fit, work) = refinement::judge(&mut self.world, before, after, leeway);
            self.steps += work / 8;
            let finding = match fit {
                Fit::Refines { is_loose } => return (Finding::Agrees, is_loose),
                Fit::Open => Finding::Inconclusive(match &after.exit {
                    Err(stop @ Stop::Undecided(_)) => self.reason(Side::After, stop, 0),
                    _ => Reason::Unspecified,
                }),
                Fit::Tainted(taint) => {
                    let may_be_unused =
                        taint.intersects(Taint::ROUNDING | Taint::GUESS | Taint::SIGN_ONLY);
                    let unused = if may_be_unused {
                        self.unused_freedom([before, after])
                    } else {
                        Taint::empty()
                    };
                    if taint.intersects(unused) {
                        taints -= unused;
                        continue;
                    }
                    let source =
                        [before, after].into_iter().find_map(|run| run.log.sources.of(taint));
                    Finding::Tainted(
                        taint,
                        Reason::DependsOn(source.unwrap_or("the address of a function").into()),
                    )
                }
                Fit::Differs(mismatch) => match self.unread_variable(&mismatch) {
                    Some(variable) if self.unread.insert(variable) => continue,
                    _ => Finding::Differs(mismatch),
                },
            };
            return (finding, false);
        }
    }

    fn unused_freedom(&mut self, runs: [&Run; 2]) -> Taint {
        let names: FxHashSet<_> =
            runs.iter().flat_map(|run| run.log.routines.keys().copied()).collect();
        let routines = [0, 1].map(|side| {
            let others =
                names.iter().filter(|&&name| self.routines.iter().all(|it| it.name != name));
            let others = others.flat_map(|&name| self.world.programs[side].routine(name));
            others.chain([self.routines[side].clone()]).collect::<Vec<_>>()
        });
        let [old, new]: [Vec<&Function>; 2] =
            routines.each_ref().map(|it| it.iter().map(|it| it.function()).collect());
        self.steps += old.iter().chain(&new).map(|it| it.inst_count() as u64).sum::<u64>();
        taint::unused_freedom([&old, &new], runs.map(|run| &run.log.rounded))
    }

    /// A module pass may drop the stores to an internal variable that nothing reads.
    fn unread_variable(&self, mismatch: &Mismatch) -> Option<ObjectId> {
        let Difference::Memory { place: Location::Memory(place), .. } = mismatch.difference else {
            return None;
        };
        let ObjectId::Global(name) = place.object else { return None };
        let is_internal = self.world.scope == Scope::Module && self.world.global(name).is_internal;
        (is_internal && !self.modules.usage(Side::After).is_read(name)).then_some(place.object)
    }

    pub(crate) fn reason(&self, side: Side, stop: &Stop, offset: u32) -> Reason {
        let what = match stop {
            &Stop::Undefined(kind) => {
                let document = self.world.programs[0].document;
                return Reason::Undefined {
                    kind,
                    line: Some(document.line_of(offset.min(document.len())) + 1),
                };
            }
            Stop::Undecided(what) => what,
            Stop::NeverReturns => "stays in a call that does not return",
            Stop::Diverged => "makes other calls",
            Stop::OutOfSteps => "runs for too long",
        };
        Reason::Stopped { side, what: what.into() }
    }

    /// Runs the current input again, which `trial` found to differ, and keeps every value.
    pub(crate) fn counterexample(
        &mut self,
        trial: &Trial,
        effort: Effort<'_>,
    ) -> Result<Box<Counterexample>, Reason> {
        let mut input: Input = self.world.input.clone();
        if let Some(call) = trial.staying_call {
            input.calls[call].ending = Ending::NeverReturns;
        }
        self.world.begin(input);
        let (mismatch, mut runs) = match self.attempt_with(Effort { seen: None, ..effort }, true) {
            Trial { finding: Finding::Differs(mismatch), before, after: Some(after), .. } => {
                (mismatch, [before, after])
            }
            Trial {
                finding: Finding::Inconclusive(reason) | Finding::Tainted(_, reason), ..
            } => return Err(reason),
            _ => return Err(Reason::Unspecified),
        };
        let mut loads: Vec<(_, _)> = Vec::new();
        for load in runs.iter().flat_map(|run| &run.log.details).flat_map(|details| &details.loads)
        {
            if loads.iter().all(|known| known.0 != load.0) {
                loads.push(load.clone());
            }
        }
        let (mut input, calls) = (self.world.input.clone(), std::mem::take(&mut runs[0].log.calls));
        input.calls.truncate(calls.len());
        let runtime = std::mem::take(&mut runs[1].log.runtime);
        let [before, after] = runs.map(|run| execution(run, mismatch.event));
        let functions = self.routines.each_ref().map(|routine| routine.name);
        Ok(Box::new(Counterexample {
            functions,
            difference: mismatch.difference,
            input,
            loads,
            calls,
            before,
            after,
            runtime,
        }))
    }
}

fn execution(run: Run, event: Option<usize>) -> Execution {
    let (event, details) = (
        event.and_then(|it| Some((it, run.log.events.get(it)?))),
        run.log.details.unwrap_or_default(),
    );
    let outcome = match (event, run.exit) {
        (Some((index, event)), _) => Outcome::Calls {
            index,
            callee: event.callee.clone(),
            arguments: event.arguments.iter().map(|argument| argument.datum.typed()).collect(),
        },
        (None, Ok(Completion::Returns(result))) => Outcome::Returns(result.typed()),
        (None, Ok(Completion::Unwinds(_))) => Outcome::Unwinds,
        (None, Err(Stop::Undefined(kind))) => Outcome::Undefined(kind),
        (None, Err(Stop::NeverReturns)) => Outcome::NeverReturns,
        (None, Err(Stop::OutOfSteps | Stop::Undecided(_) | Stop::Diverged)) => {
            Outcome::StillRunning { steps: run.log.steps }
        }
    };
    let position = event.map_or(run.log.position, |(_, event)| event.position);
    let Details { path, values, has_mistyped_load, .. } = details;
    Execution { outcome, position, path, values, has_mistyped_load }
}
