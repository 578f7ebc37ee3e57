//! The queries that make up one verdict, from the cheapest on.

use std::time::{Duration, Instant};

use interpreter::{Budget, Counterexample, Input, Modules, Replay};
use ir::{AttributeKind, AttributePosition, Name};
use rustc_hash::FxHashMap;

use crate::decide::Decision;
use crate::encode::{Behavior, Origin, Subject, Undef, World};
use crate::instantiate::choices_in;
use crate::solver::{Clock, Embedded, External, Solver};
use crate::term::{Graph, Model, Op, Variable};
use crate::{Options, Outcome, Unknown, input, refinement};

/// How many of the solver's inputs are replayed before it is given up.
const MAX_REPLAYS: usize = 4;
/// How long a counterexample is made smaller.
const SHRINKING_TIME: Duration = Duration::from_millis(300);

pub(crate) struct Search<'a> {
    pub(crate) subjects: [Subject<'a>; 2],
    pub(crate) names: [Name; 2],
    pub(crate) modules: &'a Modules<'a>,
    pub(crate) options: &'a Options<'a>,
    /// The bound that is being tried.
    pub(crate) unroll: u32,
}

/// Which solver a query goes to, and for how long.
#[derive(Clone, Copy)]
struct Attempt<'a> {
    clock: Clock<'a>,
    is_external: bool,
}

impl<'a> Search<'a> {
    /// Doubles the bound up to the one that was asked for, so that a time-out still leaves a verdict.
    pub(crate) fn run(mut self) -> Outcome {
        let mut best = None;
        loop {
            let is_last = self.unroll == self.options.unroll;
            match self.within_bound() {
                outcome @ Outcome::Bounded { .. } if !is_last => best = Some(outcome),
                Outcome::Unknown(Unknown::Bound) if !is_last => {}
                Outcome::Unknown(why) if why.is_for_lack_of_resources() => {
                    return best.unwrap_or(Outcome::Unknown(why));
                }
                outcome => return outcome,
            }
            self.unroll = self.options.unroll.min(self.unroll.saturating_mul(2));
        }
    }

    /// Arguments that are `undef` come second: they cost more, and make a worse counterexample.
    fn within_bound(&self) -> Outcome {
        let defined = match self.with_either_solver(&Undef::Nowhere) {
            Ok(outcome @ (Outcome::Proved | Outcome::Bounded { .. })) => outcome,
            other => return other.unwrap_or_else(Outcome::Unknown),
        };
        let (document, function) = (self.subjects[0].document, self.subjects[0].function);
        let is_defined = |index| {
            let position = AttributePosition::Parameter(index);
            document.module().has_attribute(
                &function.header.attributes,
                position,
                AttributeKind::NoUndef,
            )
        };
        if (0..function.parameters.len() as u32).all(is_defined)
            || self.holds_with_spreads() == Ok(true)
        {
            return defined;
        }
        let with_undef = self.lanes_that_need_undef().and_then(|lanes| match lanes.is_empty() {
            true => Ok(Outcome::Proved),
            false => self.with_either_solver(&Undef::InLanes(lanes)),
        });
        match with_undef {
            Ok(Outcome::Proved) => defined,
            Ok(outcome) => outcome,
            Err(Unknown::Cancelled) => Outcome::Unknown(Unknown::Cancelled),
            Err(why) => Outcome::Unknown(Unknown::WithUndef(why.into())),
        }
    }

    fn clock(&self) -> Clock<'a> {
        Clock { deadline: self.options.deadline, cancel: self.options.cancel }
    }

    fn with_either_solver(&self, undef: &Undef) -> Result<Outcome, Unknown> {
        let has_external = self.options.solver.is_some();
        let clock = self.clock().share(if has_external { 2 } else { 1 });
        match self.decide(undef, Attempt { clock, is_external: false }) {
            Err(Unknown::OutOfTime | Unknown::FloatArithmetic) if has_external => {
                self.decide(undef, Attempt { clock: self.clock(), is_external: true })
            }
            result => result,
        }
    }

    fn holds_with_spreads(&self) -> Result<bool, Unknown> {
        let (graph, clock) = (Graph::default(), self.clock().share(2));
        let mut world = World::new(&graph, clock, self.subjects, Undef::AsSpread)?;
        let behaviors = world.encode(self.unroll)?;
        let goal = refinement::goal(&mut world, &behaviors)?;
        // Whether a loop goes on must not depend on a spread either.
        let is_bounded = behaviors.iter().any(|it| !it.exceeds_bound.is_zero());
        let mut decision = Decision::new(&world, goal, Box::new(Embedded::new(clock)))?;
        Ok(!(is_bounded && world.spread_changes_values) && decision.counterexample()?.is_none())
    }

    /// If the function after makes one choice for an `undef` argument, the one before can make that
    /// choice at each use, and the argument might as well have had that value.
    fn lanes_that_need_undef(&self) -> Result<Vec<usize>, Unknown> {
        let graph = Graph::default();
        let mut world = World::new(&graph, self.clock(), self.subjects, Undef::Anywhere)?;
        let behaviors = world.encode(self.unroll)?;
        let mut goal = refinement::goal(&mut world, &behaviors)?;
        crate::decide::first_guess(&mut goal, world.clock)?;
        let mut counts: FxHashMap<u32, usize> = FxHashMap::default();
        let terms = goal.failures.into_iter().chain([behaviors[1].exceeds_bound]);
        for choice in choices_in(terms, |contents| contents.choice_after) {
            if let Op::Variable(_, Variable::Choice { origin, .. }) = *choice.op() {
                *counts.entry(origin).or_default() += 1;
            }
        }
        let is_needed = |&lane: &usize| {
            counts.get(&Origin::Argument(lane as u32).number()) > Some(&1)
                || behaviors[1].checked_arguments.contains(&world.arguments[lane].is_undef)
        };
        Ok((0..world.arguments.len()).filter(is_needed).collect())
    }

    fn decide(&self, undef: &Undef, attempt: Attempt<'a>) -> Result<Outcome, Unknown> {
        let graph = Graph::default();
        let mut world = World::new(&graph, attempt.clock, self.subjects, undef.clone())?;
        let behaviors = world.encode(self.unroll)?;
        let goal = refinement::goal(&mut world, &behaviors)?;
        let mut decision = Decision::new(&world, goal, self.solver(attempt))?;
        let mut why_open = Unknown::NotReplayed;
        for replays in 0..MAX_REPLAYS {
            match decision.counterexample() {
                Ok(Some(model)) => match self.confirm(&world, &behaviors, &mut decision, model) {
                    Ok(counterexample) => return Ok(Outcome::Differs(counterexample)),
                    Err(why) => {
                        if why == Unknown::OutOfTime {
                            why_open = why;
                        }
                        decision.skip_failure();
                    }
                },
                Ok(None) if replays == 0 => {
                    let goal = refinement::added_write(&world, &behaviors)?;
                    let mut decision = Decision::new(&world, goal, self.solver(attempt))?;
                    return match decision.counterexample()? {
                        Some(_) => Err(Unknown::AddedWrite),
                        None => self.coverage(&world, &behaviors, attempt),
                    };
                }
                Err(why) if replays == 0 || why == Unknown::Cancelled => return Err(why),
                Err(Unknown::OutOfTime) => return Err(Unknown::OutOfTime),
                Ok(None) | Err(_) => break,
            }
        }
        Err(why_open)
    }

    fn solver<'g>(&self, attempt: Attempt<'a>) -> Box<dyn Solver<'g> + 'g>
    where
        'a: 'g,
    {
        match self.options.solver.filter(|_| attempt.is_external) {
            Some(run) => Box::new(External::new(run, attempt.clock)),
            None => Box::new(Embedded::new(attempt.clock)),
        }
    }

    /// Whether what was proved covers all runs, some or none.
    fn coverage<'g>(
        &self,
        world: &World<'g>,
        [before, after]: &[Behavior<'g>; 2],
        attempt: Attempt<'a>,
    ) -> Result<Outcome, Unknown>
    where
        'a: 'g,
    {
        let exceeds = before.exceeds_bound | after.exceeds_bound;
        if exceeds.is_zero() {
            return Ok(Outcome::Proved);
        }
        let mut solver = self.solver(attempt);
        let terms = crate::term::postorder([before.undefined, exceeds], |_| true);
        world.axioms(&terms)?.into_iter().for_each(|axiom| solver.assert_lazily(axiom));
        solver.assert(!before.undefined);
        if solver.solve(&[exceeds]).is_ok_and(|model| model.is_none()) {
            return Ok(Outcome::Proved);
        }
        solver
            .solve(&[!exceeds])?
            .map(|_| Outcome::Bounded { unroll: self.unroll })
            .ok_or(Unknown::Bound)
    }

    /// Replays the plainest input like `model` that can be found, and else `model` itself.
    /// `OutOfTime` says that with more time it might have found one that the interpreter can run.
    fn confirm<'g>(
        &self,
        world: &World<'g>,
        behaviors: &[Behavior<'g>; 2],
        decision: &mut Decision<'_, 'g>,
        mut model: Model<'g>,
    ) -> Result<Box<Counterexample>, Unknown> {
        let [needed, nice] = input::wishes(world, &behaviors[0], decision);
        let (mut best, mut granted, mut why) = (None, Vec::new(), Unknown::NotReplayed);
        for (wishes, time) in [(needed, Duration::MAX), (nice, SHRINKING_TIME)] {
            let share = world.clock.share(3).deadline;
            decision
                .set_deadline(Instant::now().checked_add(time).map_or(share, |end| end.min(share)));
            for wish in wishes {
                granted.push(wish);
                if !best.as_mut().unwrap_or(&mut model).holds(wish) {
                    match decision.counterexample_with(&granted) {
                        Ok(Some(model)) => best = Some(model),
                        Err(Unknown::OutOfTime) if time != SHRINKING_TIME => {
                            why = Unknown::OutOfTime;
                            granted.pop();
                        }
                        Ok(None) | Err(_) => _ = granted.pop(),
                    }
                }
            }
        }
        decision.set_deadline(world.clock.deadline);
        let budget =
            Budget { steps: Budget::FULL_STEPS, deadline: None, cancel: self.options.cancel };
        let found = best.into_iter().chain([model]).find_map(|mut model| {
            let input = input::of(world, behaviors, decision, &mut model);
            // An `undef` that should not be one shows only if it is left as it is.
            let unchosen =
                (!input.choices.is_empty()).then(|| Input { choices: Vec::new(), ..input.clone() });
            [input].into_iter().chain(unchosen).find_map(|input| {
                match self.modules.replay(self.names, &input, &budget) {
                    Replay::Differs(counterexample) => Some(counterexample),
                    Replay::Agrees | Replay::Inconclusive(_) => None,
                }
            })
        });
        found.ok_or(why)
    }
}
