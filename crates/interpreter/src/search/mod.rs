//! Tries input after input, until one tells the two functions apart or nothing new turns up.

mod mutation;
mod schedule;

use std::hash::BuildHasher;
use std::rc::Rc;

use fastrand::Rng;
use ir::Block;
use rustc_hash::{FxBuildHasher, FxHashSet};

use self::mutation::{Parent, tightened};
use self::schedule::Schedule;
use crate::Budget;
use crate::callers::Domain;
use crate::input::Input;
use crate::stop::Stop;
use crate::taint::Taint;
use crate::trial::{Effort, Finding, Pair, Trial};
use crate::value::Scalar;
use crate::verdict::{Counterexample, Reason, Side};

const STEPS_PER_RUN: u64 = 6_000;
/// For a function that has not yet finished on any input, at these counts of inputs.
const STEPS_PER_LONG_RUN: u64 = 300_000;
const LONG_RUNS: [u32; 2] = [6, 20];
/// How many steps may go into enumerating what the function before chooses, for one input.
const ENUMERATION_STEPS: u64 = 8_000;
/// With nothing left to aim at, the search ends after so many inputs, or so many steps, that reach
/// nothing new.
const PATIENCE: (u32, u64) = (256, 100_000);
/// It ends after so many steps that reach no new block, whatever is left.
const LONGEST_DROUGHT: u64 = 500_000;
/// And after so many inputs in a row that are not even new.
const MAX_REPEATS: u32 = 64;
/// LLVM's passes often take an argument for one value. Only a function this small gets `undef`.
const MAX_INSTS_FOR_UNDEF: usize = 24;

/// What the inputs that showed no difference add up to.
#[derive(Default)]
pub(crate) struct Tally {
    /// The fingerprints of the inputs on which both sides agree.
    pub(crate) agreeing: FxHashSet<u64>,
    /// The blocks of the function under test, after the pass, that those inputs ran.
    pub(crate) reached: FxHashSet<Block>,
    /// How many inputs gave runs that differ in something tainted, and the first reason.
    pub(crate) unjudged: Option<(u32, Reason)>,
    pub(crate) taints: Taint,
    /// Why inputs decided nothing, and how many.
    pub(crate) dropped: Vec<(Reason, u32)>,
}

struct Search<'s, 'a> {
    pair: &'s mut Pair<'a>,
    /// For each parameter, what the callers can pass. Empty if they can pass anything.
    domains: &'s [Domain],
    budget: &'s Budget<'s>,
    tally: &'s mut Tally,
    schedule: Schedule,
    random: Rng,
    inputs: u32,
    repeats: u32,
    /// The counts of inputs and of steps at the last new outcome, and of steps at the last new block.
    last_outcome: (u32, u64),
    last_block: u64,
}

/// Adds to `tally` until a counterexample turns up.
pub(crate) fn search(
    pair: &mut Pair<'_>,
    domains: &[Domain],
    budget: &Budget<'_>,
    tally: &mut Tally,
) -> Result<Option<Box<Counterexample>>, Reason> {
    let (start, random) = (pair.steps, Rng::with_seed(1));
    let schedule = Schedule::new();
    let mut search = Search {
        pair,
        domains,
        budget,
        tally,
        schedule,
        random,
        inputs: 0,
        repeats: 0,
        last_outcome: (0, start),
        last_block: start,
    };
    while search.pair.steps - start < budget.steps && search.is_promising() {
        match budget.interruption() {
            Some(Reason::OutOfTime) if !search.tally.agreeing.is_empty() => break,
            Some(reason) => return Err(reason),
            None => {}
        }
        if let Some(counterexample) = search.try_next()? {
            return Ok(Some(counterexample));
        }
    }
    Ok(None)
}

impl Tally {
    pub(crate) fn absorb(&mut self, other: Self) {
        self.agreeing.extend(other.agreeing);
        self.reached.extend(other.reached);
        self.dropped.extend(other.dropped);
        self.taints |= other.taints;
        if let Some((count, reason)) = other.unjudged {
            self.unjudged.get_or_insert((0, reason)).0 += count;
        }
    }

    fn drop_input(&mut self, reason: Reason) {
        match self.dropped.iter_mut().find(|(known, _)| *known == reason) {
            Some((_, count)) => *count += 1,
            None => self.dropped.push((reason, 1)),
        }
    }
}

impl Search<'_, '_> {
    fn is_promising(&self) -> bool {
        let (inputs, steps) =
            (self.inputs - self.last_outcome.0, self.pair.steps - self.last_outcome.1);
        let is_patient = inputs < PATIENCE.0 && (steps < PATIENCE.1 || self.inputs <= LONG_RUNS[1]);
        self.repeats < MAX_REPEATS
            && (is_patient || self.schedule.has_tasks())
            && (self.pair.steps - self.last_block < LONGEST_DROUGHT || self.inputs <= LONG_RUNS[1])
    }

    fn try_next(&mut self) -> Result<Option<Box<Counterexample>>, Reason> {
        self.prepare_input().map_err(|stop| self.pair.reason(Side::Before, &stop, 0))?;
        let is_long = self.tally.agreeing.is_empty() && LONG_RUNS.contains(&self.inputs);
        self.inputs += 1;
        let effort = Effort {
            step_limit: if is_long { STEPS_PER_LONG_RUN } else { STEPS_PER_RUN }
                .min(self.budget.steps),
            enumeration_steps: ENUMERATION_STEPS.min(self.budget.steps / 4),
            seen: Some(&self.schedule.seen),
            is_strict: false,
            budget: self.budget,
        };
        let mut trial = self.pair.attempt(effort);
        // A caller may differ for a reason of its own, which its own verdict tells.
        let subject = self.pair.subjects[1];
        let has_run_subject = self.pair.routines[1].name == subject
            || trial.after.as_ref().is_some_and(|run| run.log.routines.contains_key(&subject));
        let mut agrees = false;
        match std::mem::replace(&mut trial.finding, Finding::Agrees) {
            Finding::Inconclusive(reason) => self.tally.drop_input(reason),
            Finding::Agrees => agrees = true,
            _ if !has_run_subject => {}
            Finding::Differs(_) => match self.pair.counterexample(&trial, effort) {
                Ok(counterexample) => return Ok(Some(counterexample)),
                Err(reason) => self.tally.unjudged.get_or_insert((0, reason)).0 += 1,
            },
            Finding::Tainted(taint, reason) => {
                self.tally.unjudged.get_or_insert((0, reason)).0 += 1;
                self.tally.taints |= taint;
            }
        }
        self.learn(trial, agrees, has_run_subject);
        Ok(None)
    }

    fn prepare_input(&mut self) -> Result<(), Stop> {
        let input = self.schedule.next(&self.pair.world);
        let is_fresh = input.arguments.is_empty();
        let Pair { world, routines, taints, .. } = &mut *self.pair;
        world.begin(input);
        world.complete_arguments(&routines[0])?;
        // Poison comes late, so that a finding which needs none is shown without it.
        if self.inputs >= 24 && self.inputs % 8 < 2 && self.domains.is_empty() {
            let may_be_undef =
                routines[0].function().inst_count() <= MAX_INSTS_FOR_UNDEF && self.inputs >= 64;
            let undefined =
                if may_be_undef && self.random.bool() { Scalar::Undef } else { Scalar::Poison };
            for (lanes, promises) in
                world.input.arguments.iter_mut().zip(&routines[0].contract.parameters)
            {
                let lanes = lanes
                    .iter_mut()
                    .filter(|_| !promises.must_be_defined() && self.random.u32(..3) == 0);
                lanes.for_each(|lane| *lane = undefined.clone());
            }
        }
        taints.clear();
        for (lanes, domain) in world.input.arguments.iter_mut().zip(self.domains) {
            domain.confine(lanes, is_fresh, &mut self.random);
            taints.push(domain.taint(lanes));
        }
        Ok(())
    }

    fn learn(&mut self, mut trial: Trial, agrees: bool, has_run_subject: bool) {
        let input = std::mem::take(&mut self.pair.world.input);
        self.pair.steps += (input.memory.len() / 16 + input.calls.len()) as u64;
        let (outcomes, blocks) = (self.schedule.seen.len(), self.tally.reached.len());
        if let Some(after) = trial.after.as_ref().filter(|_| agrees) {
            self.tally.reached.extend(&after.log.finished);
            self.schedule.seen.extend(&after.log.steering.taken);
            // The function before may have gone on past the point where the comparison ends.
            if trial.is_whole() {
                self.schedule.seen.extend(&trial.before.log.steering.taken);
            }
            if has_run_subject {
                self.repeats =
                    if self.tally.agreeing.insert(fingerprint(&input, after.log.events.len())) {
                        0
                    } else {
                        self.repeats + 1
                    };
            }
        }
        let (is_new, has_new_block) =
            (self.schedule.seen.len() > outcomes, self.tally.reached.len() > blocks);
        if is_new {
            self.last_outcome = (self.inputs, self.pair.steps);
        }
        if has_new_block {
            self.last_block = self.pair.steps;
        }
        // An input whose objects were made small leaves no room for other paths.
        if self.schedule.was_tightened {
            return;
        }
        // Releases with typed pointers take a pointer to be aligned as its type is.
        let is_old = self.pair.world.programs[0].module.dialect().has_typed_pointers();
        if (has_new_block || agrees && self.inputs % 16 == 1)
            && !input.objects.is_empty()
            && !is_old
        {
            self.schedule.try_tightened(tightened(&input, &trial.before.log.needs));
        }
        for run in trial.after.iter_mut().chain([&mut trial.before]) {
            let steering = std::mem::take(&mut run.log.steering);
            let frontier = steering.frontier.filter(|(edge, _)| !self.schedule.seen.contains(edge));
            if steering.goals.is_empty() && frontier.is_none() && !is_new && !has_new_block {
                continue;
            }
            let parent = Rc::new(Parent { input: input.clone(), trace: steering.trace });
            steering.goals.into_iter().for_each(|goal| self.schedule.aim_at(goal, &parent));
            frontier
                .into_iter()
                .for_each(|(edge, progress)| self.schedule.retry(edge, progress, &parent));
            if is_new || has_new_block {
                self.schedule.keep(&parent);
            }
        }
    }
}

/// The same for inputs that list the same, so that one which comes up twice counts once.
/// `events` tells apart how far a coroutine was resumed.
fn fingerprint(input: &Input, events: usize) -> u64 {
    let memory = input.memory.iter().map(|(place, byte)| FxBuildHasher.hash_one((place, byte)));
    let calls: Vec<_> = input.calls.iter().map(|call| (call.ending as u8, &call.result)).collect();
    FxBuildHasher.hash_one((&input.arguments, memory.fold(0, u64::wrapping_add), calls, events))
}
