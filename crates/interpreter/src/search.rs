//! Tries input after input, until one tells the two functions apart or the budget is spent.

use std::rc::Rc;
use std::sync::atomic::{AtomicBool, Ordering};

use db::Document;
use ir::{Block, Function, Name, Span};
use rustc_hash::FxHashSet;

use crate::caveat::{Caveat, Caveats};
use crate::machine::{Machine, Side};
use crate::program::{Program, Routine};
use crate::refinement::{self, Fit, Mismatch};
use crate::report::{self, Report};
use crate::run::Run;
use crate::sampler::Sampler;
use crate::stop::Stop;
use crate::value::Lanes;
use crate::world::{Origin, World};
use crate::{Comparison, Difference, Execution, Scope, obstacle};

const TOTAL_STEPS: u64 = 1_500_000;
const STEPS_PER_RUN: u64 = 10_000;
/// For a function that has not yet finished on any input, once or twice.
const STEPS_PER_LONG_RUN: u64 = 300_000;
const LONG_RUNS: [u32; 2] = [9, 20];
/// The changed function counts as stuck after this many steps, and this many for each of the
/// original's.
const STUCK_STEPS: (u64, u64) = (100_000, 32);
const MAX_INPUTS: u32 = 1000;
/// The search ends after so many inputs in a row that take no new edge.
const PATIENCE: u32 = 200;
/// And after so many that are not even new.
const MAX_REPEATS: u32 = 64;
/// How many callees lend their constants to the inputs.
const SAMPLED_CALLEES: usize = 8;

struct Search<'a> {
    programs: [Program<'a>; 2],
    routines: [Rc<Routine>; 2],
    world: World<'a>,
    steps: u64,
    edges: FxHashSet<(usize, Block, Block)>,
    /// The fingerprints of the inputs on which both sides agree.
    agreeing: FxHashSet<u64>,
    /// How many inputs in a row were among those already.
    repeats: u32,
    /// The inputs on which the results differ for a reason that cannot be judged, and one reason.
    unjudged: (u32, String),
    /// Why inputs were dropped, and how many.
    dropped: Vec<(String, u32)>,
}

pub(crate) fn search(
    documents: [&Document; 2],
    name: Name,
    scope: Scope,
    cancel: &AtomicBool,
) -> Result<Comparison, String> {
    let mut programs = documents.map(Program::new);
    obstacle::in_headers(&programs, name)?;
    let [before, after] = programs.each_mut().map(|program| program.routine(name));
    let routines = [before.map_err(original)?, after.map_err(changed)?];
    obstacle::in_bodies(&programs, routines.each_ref().map(|it| &it.function))?;
    let world = World::new(programs[0].module, scope, sampler(&mut programs[0], &routines));
    let mut search = Search {
        programs,
        routines,
        world,
        steps: 0,
        edges: FxHashSet::default(),
        agreeing: FxHashSet::default(),
        repeats: 0,
        unjudged: (0, String::new()),
        dropped: Vec::new(),
    };
    let mut last_progress = 0;
    for index in 0..MAX_INPUTS {
        if cancel.load(Ordering::Relaxed) {
            return Err("the comparison was cancelled".into());
        }
        if search.steps > TOTAL_STEPS
            || index - last_progress >= PATIENCE
            || search.repeats >= MAX_REPEATS
        {
            break;
        }
        let known_edges = search.edges.len();
        match search.try_input(index) {
            Ok(Some(difference)) => return Ok(Comparison::Differs(difference.into())),
            Ok(None) => {}
            Err(why) => match search.dropped.iter_mut().find(|(known, _)| *known == why) {
                Some((_, count)) => *count += 1,
                None => search.dropped.push((why, 1)),
            },
        }
        if search.edges.len() > known_edges {
            last_progress = index;
        }
    }
    search.conclude()
}

fn original(stop: Stop) -> String {
    format!("the original {stop}")
}

fn changed(stop: Stop) -> String {
    format!("the result {stop}")
}

fn sampler(program: &mut Program<'_>, routines: &[Rc<Routine>; 2]) -> Sampler {
    let mut sampler = Sampler::default();
    let (function, module) = (&routines[0].function, program.module);
    let has_body = |&name: &Name| {
        module.global(name).is_some_and(|it| it.is_definition && it.signature().is_some())
    };
    let callees = function.mentioned_globals().filter(has_body).take(SAMPLED_CALLEES);
    let callees: Vec<_> = callees.flat_map(|name| program.routine(name)).collect();
    routines.iter().chain(&callees).for_each(|routine| sampler.learn_constants(&routine.function));
    sampler
}

impl Search<'_> {
    /// `Err` says why the input decides nothing.
    fn try_input(&mut self, index: u32) -> Result<Option<Difference>, String> {
        self.world.begin_input(index);
        let arguments = self.choose_arguments().map_err(original)?;
        let is_long = self.agreeing.is_empty() && LONG_RUNS.contains(&index);
        let before = self.run(
            Side::Before,
            &arguments,
            if is_long { STEPS_PER_LONG_RUN } else { STEPS_PER_RUN },
        );
        match &before.exit {
            Err(Stop::NoReturn) if !self.routines[0].contract.will_return => {}
            Err(stop) => return Err(original(stop.clone())),
            Ok(_) => {}
        }
        let after =
            self.run(Side::After, &arguments, STUCK_STEPS.0 + STUCK_STEPS.1 * before.log.steps);
        match refinement::judge(&mut self.world, &before, &after) {
            Fit::Refines if self.agreeing.insert(self.world.input.fingerprint) => self.repeats = 0,
            Fit::Refines => self.repeats += 1,
            Fit::Open => {
                return Err(after
                    .exit
                    .err()
                    .map_or_else(|| "the results are not fully specified".into(), changed));
            }
            Fit::Differs(mismatch) => match self.excuse([&before, &after], &mismatch) {
                None => return Ok(Some(self.describe(&arguments, [&before, &after], &mismatch))),
                Some((Caveat::Rounding, subject)) => {
                    return Err(format!("the results differ, but that may be {subject}"));
                }
                Some((_, subject)) => self.unjudged = (self.unjudged.0 + 1, subject),
            },
        }
        Ok(None)
    }

    fn choose_arguments(&mut self) -> Result<Vec<Lanes>, Stop> {
        let Routine { function, contract, .. } = &*self.routines[0];
        let choose = |(&parameter, promises)| {
            let shape = self.programs[0].shape(function.type_of(parameter))?;
            Ok(self.world.choose(&shape, promises, Origin::Argument(parameter)))
        };
        function.parameters.iter().zip(&contract.parameters).map(choose).collect()
    }

    fn run(&mut self, side: Side, arguments: &[Lanes], step_limit: u64) -> Run {
        let (index, routine) = (side as usize, &self.routines[side as usize]);
        let run = Machine::new(&mut self.programs[index], &mut self.world, side, step_limit)
            .run(routine, arguments);
        self.steps += run.log.steps.min(step_limit) + routine.function.values().len() as u64 / 16;
        self.edges.extend(run.log.path.windows(2).map(|edge| (index, edge[0], edge[1])));
        run
    }

    /// Why a mismatch need not be the pass's fault.
    fn excuse(&mut self, runs: [&Run; 2], mismatch: &Mismatch) -> Option<(Caveat, String)> {
        let name = self.routines[0].function.header.name;
        if self.world.belongs_to_module(name) {
            let subject = "what the pass knows of the callers of an internal function";
            return Some((Caveat::Assumption, subject.into()));
        }
        let mut seen = FxHashSet::default();
        let names = runs.iter().flat_map(|run| &run.log.routines).map(|it| it.function.header.name);
        let names: Vec<_> = names.filter(|&name| seen.insert(name)).collect();
        let routines = self.programs.each_mut().map(|program| {
            names.iter().flat_map(|&name| program.routine(name)).collect::<Vec<_>>()
        });
        let [old, new]: [Vec<&Function>; 2] =
            routines.each_ref().map(|it| it.iter().map(|it| &it.function).collect());
        self.steps += old.iter().chain(&new).map(|it| it.inst_count() as u64).sum::<u64>();
        let excuse = Caveats::excuse(runs.map(|run| &run.log.caveats), [&old, &new]).cloned();
        let mut events = runs.iter().filter_map(|run| run.log.events.get(mismatch.event?));
        let moved = || (Caveat::Assumption, "a call that LLVM may move or drop".into());
        excuse.or_else(|| events.any(|event| event.is_movable).then(moved))
    }

    fn describe(
        &mut self,
        arguments: &[Lanes],
        runs: [&Run; 2],
        mismatch: &Mismatch,
    ) -> Difference {
        let (module, function) = (self.programs[0].module, &self.routines[0].function);
        let mut report = Report { world: &mut self.world, module, function };
        let [before, after] = [0, 1].map(|side| Execution {
            result: report.result(runs[side], side, mismatch),
            path: report::path(&self.routines[side].function, &runs[side].log.path),
        });
        let (log, routine) = (&runs[1].log, &self.routines[1]);
        let event = mismatch.event.and_then(|index| log.events.get(index));
        let position = event.map_or(log.position, |event| event.position);
        let span: Span =
            position.map_or(routine.function.header.name_span, |inst| routine.function[inst].span);
        Difference {
            input: report.input(arguments),
            before,
            after,
            span: span.in_file(routine.start),
        }
    }

    fn conclude(self) -> Result<Comparison, String> {
        // A few such inputs are to be expected. More mean that the pass changed what is unknown.
        let ((count, subject), inputs) = (self.unjudged, self.agreeing.len() as u32);
        if count > inputs / 10 {
            return Err(format!("the results differ, but they depend on {subject}"));
        }
        match self.dropped.into_iter().rev().max_by_key(|&(_, count)| count) {
            Some((why, _)) if inputs == 0 => Err(why),
            _ => Ok(Comparison::NoDifference { inputs }),
        }
    }
}
