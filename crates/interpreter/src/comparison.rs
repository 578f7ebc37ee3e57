//! From two names to a verdict: decides which functions to run, and sums up what the search found.

use std::collections::VecDeque;
use std::rc::Rc;

use ir::{Function, Linkage, Name, Opcode};
use rustc_hash::FxHashSet;

use crate::callers::{Callers, Domain};
use crate::input::Input;
use crate::program::{Program, Promises, Routine};
use crate::search::{Tally, search};
use crate::stop::Stop;
use crate::taint::Taint;
use crate::trial::{Effort, Finding, Pair};
use crate::verdict::{Counterexample, Reason, Replay, Side, Tested, Verdict};
use crate::world::World;
use crate::world::sampler::Sampler;
use crate::{Budget, Modules, Scope, obstacle};

/// How many callees lend their constants to the inputs.
const SAMPLED_CALLEES: usize = 8;
/// An internal function is run through at most so many of its callers.
const MAX_CALLERS: u32 = 4;

type Found = Result<Option<Box<Counterexample>>, Reason>;

pub(crate) struct Comparison<'a> {
    pub(crate) modules: &'a Modules<'a>,
    pub(crate) programs: &'a [Program<'a>; 2],
    pub(crate) names: [Name; 2],
    pub(crate) budget: &'a Budget<'a>,
}

impl<'a> Comparison<'a> {
    pub(crate) fn search(&self) -> Result<Verdict, Reason> {
        if let Some(coroutine) = crate::machine::coroutine_of(self.programs, self.names[1]) {
            return self.search_part(coroutine);
        }
        let (routines, mut tally) = (self.routines(self.names)?, Tally::default());
        let is_direct = obstacle::have_same_interface(routines.each_ref().map(|it| it.function()));
        if is_direct && let Some(counterexample) = self.search_from(&routines, &mut tally)? {
            return Ok(Verdict::Differs(counterexample));
        }
        let mut callers = 0;
        if !is_direct || tally.taints.contains(Taint::CALLERS) {
            let direct = self.callers(self.names[1]).map(|callers| callers.names);
            let mut pending = VecDeque::from(direct.unwrap_or_default());
            let mut visited: FxHashSet<_> = pending.iter().copied().collect();
            while let Some(name) = pending.pop_front().filter(|_| callers < MAX_CALLERS) {
                match self.routines([name; 2]) {
                    Ok(caller)
                        if obstacle::have_same_interface(
                            caller.each_ref().map(|it| it.function()),
                        ) =>
                    {
                        callers += 1;
                        if let Some(counterexample) = self.search_from(&caller, &mut tally)? {
                            return Ok(Verdict::Differs(counterexample));
                        }
                    }
                    _ => pending.extend(
                        self.callers(name)
                            .into_iter()
                            .flat_map(|it| it.names)
                            .filter(|&it| visited.insert(it)),
                    ),
                }
                if routines[1].function().blocks().all(|block| tally.reached.contains(&block)) {
                    break;
                }
            }
        }
        let inputs = tally.agreeing.len() as u32;
        match tally.unjudged {
            // Rounding is expected to differ on most inputs. Anything else means that the pass
            // changed what the interpreter does not know.
            Some((count, reason))
                if inputs == 0
                    || count > inputs
                        && !(tally.taints - Taint::ROUNDING - Taint::CALLERS).is_empty() =>
            {
                Err(reason)
            }
            _ if inputs == 0 && !is_direct => Err(Reason::Incomparable(match callers {
                0 => "the pass changed the function's type".into(),
                _ => "the pass changed the function's type, and no input of its callers reached it"
                    .into(),
            })),
            _ if inputs == 0 => {
                let commonest = tally.dropped.into_iter().rev().max_by_key(|&(_, count)| count);
                Err(commonest.map_or(Reason::OutOfTime, |(reason, _)| reason))
            }
            unjudged => {
                let unreached = routines[1]
                    .function()
                    .blocks()
                    .filter(|it| !tally.reached.contains(it))
                    .collect();
                Ok(Verdict::Tested(Tested {
                    inputs,
                    unreached,
                    unjudged,
                    callers: if is_direct { 0 } else { callers },
                }))
            }
        }
    }

    /// Searches the inputs of `routines`, which are the functions under test or callers of them.
    pub(crate) fn search_from(&self, routines: &[Rc<Routine>; 2], tally: &mut Tally) -> Found {
        let (mut pair, mut first) = (self.pair(routines), Tally::default());
        // Finding the callers means searching the whole module, which few verdicts need.
        let is_internal = self.is_internal(routines[1].name);
        let found =
            search(&mut pair, &[], self.budget, if is_internal { &mut first } else { tally })?;
        if found.is_some()
            && is_internal
            && self.modules.usage(Side::After).is_callback(routines[1].name)
        {
            let why = "it is a `!callback`, which the pass may have fitted to its arguments";
            return Err(Reason::Incomparable(why.into()));
        }
        let callers = if found.is_some() { self.callers(routines[1].name) } else { None };
        let Some(callers) = callers else {
            tally.absorb(first);
            return Ok(found);
        };
        let domains = self.confine(&mut pair, &callers)?;
        search(&mut pair, &domains, self.budget, tally)
    }

    pub(crate) fn replay(&self, input: &Input) -> Result<Replay, Reason> {
        let routines = self.routines(self.names)?;
        if !obstacle::have_same_interface(routines.each_ref().map(|it| it.function())) {
            return Err(Reason::Incomparable("the pass changed the function's type".into()));
        }
        let mut pair = self.pair(&routines);
        pair.world.begin(input.clone());
        pair.world
            .complete_arguments(&routines[0])
            .map_err(|stop| pair.reason(Side::Before, &stop, 0))?;
        if let Some(callers) = self.callers(self.names[1]) {
            let domains = self.confine(&mut pair, &callers)?;
            pair.taints = pair
                .world
                .input
                .arguments
                .iter()
                .zip(domains)
                .map(|(lanes, it)| it.taint(lanes))
                .collect();
        }
        let steps = self.budget.steps;
        let effort = Effort {
            step_limit: steps,
            enumeration_steps: steps,
            seen: None,
            is_strict: true,
            budget: self.budget,
        };
        let trial = pair.attempt(effort);
        match trial.finding {
            Finding::Agrees => Ok(Replay::Agrees),
            Finding::Differs(_) => pair.counterexample(&trial, effort).map(Replay::Differs),
            Finding::Tainted(_, reason) | Finding::Inconclusive(reason) => Err(reason),
        }
    }

    pub(crate) fn routines(&self, names: [Name; 2]) -> Result<[Rc<Routine>; 2], Reason> {
        obstacle::in_modules(self.programs, names)?;
        let load = |side: Side| {
            self.programs[side as usize].routine(names[side as usize]).map_err(|stop| match stop {
                Stop::Undecided(what) => Reason::Stopped { side, what: what.into() },
                _ => Reason::Unspecified,
            })
        };
        let routines = [load(Side::Before)?, load(Side::After)?];
        let functions = routines.each_ref().map(|it| it.function());
        obstacle::in_bodies(self.programs, functions)?;
        if self.is_discarded(functions) {
            let why = "nothing uses it any more, and the pass emptied it in order to remove it";
            return Err(Reason::Incomparable(why.into()));
        }
        Ok(routines)
    }

    /// The inliner leaves only `unreachable` in a function whose last call it has inlined.
    fn is_discarded(&self, [before, after]: [&Function; 2]) -> bool {
        use Linkage::*;
        self.modules.scope == Scope::Module
            && before.header.name == after.header.name
            && matches!(before.header.linkage, LinkOnce | LinkOnceOdr | AvailableExternally)
            && after.insts().map(|inst| after[inst].opcode).eq([Opcode::Unreachable])
            && self.modules.usage(Side::After).is_unused(after.header.name)
    }

    fn pair(&self, routines: &[Rc<Routine>; 2]) -> Pair<'a> {
        let (mut sampler, original) = (Sampler::default(), &self.programs[0]);
        routines.iter().for_each(|routine| sampler.learn_constants(routine.function()));
        let has_body = |&name: &Name| {
            original
                .module
                .global(name)
                .is_some_and(|it| it.is_definition && it.signature().is_some())
        };
        let callees =
            routines[0].function().mentioned_globals().filter(has_body).take(SAMPLED_CALLEES);
        callees
            .flat_map(|name| original.routine(name))
            .for_each(|it| sampler.learn_constants(it.function()));
        Pair::new(
            self.modules,
            World::new(self.programs, self.modules.scope, sampler),
            routines.clone(),
            self.names,
        )
    }

    fn is_internal(&self, name: Name) -> bool {
        self.modules.scope == Scope::Module
            && self.names[0] == self.names[1]
            && self.programs[1].module.global(name).is_some_and(|it| it.linkage.is_local())
    }

    /// `None` unless the pass could see every call of the function.
    fn callers(&self, name: Name) -> Option<Callers> {
        let callers = |side| self.modules.usage(side).callers(name);
        let after = self.is_internal(name).then(|| callers(Side::After)).flatten()?;
        // A function that never had a caller is there to be tested, unless the pass took it for dead.
        let is_dead = |routine: Rc<Routine>| {
            let function = routine.function();
            function
                .entry()
                .and_then(|entry| function.terminator(entry))
                .is_some_and(|it| function[it].opcode == Opcode::Unreachable)
        };
        let is_alone =
            after.names.is_empty() && callers(Side::Before).is_some_and(|it| it.names.is_empty());
        (!is_alone || self.programs[1].routine(name).is_ok_and(is_dead)).then_some(after)
    }

    /// Holds `pair` to what its callers need of it, and gives what they can pass.
    fn confine(&self, pair: &mut Pair<'_>, callers: &Callers) -> Result<Vec<Domain>, Reason> {
        if callers.names.is_empty() {
            let why = "it is internal and nothing calls it, so the pass may change it at will";
            return Err(Reason::Incomparable(why.into()));
        }
        (pair.ignores_result, pair.has_known_callers) = (!callers.use_result, true);
        let [before, after] = &pair.routines;
        let parameters =
            before.contract.parameters.iter().zip(&after.contract.parameters).enumerate();
        let domain = |(index, (old, new)): (usize, (&Promises, &Promises))| match new.no_alias
            && !old.no_alias
        {
            true => Domain::unknown(),
            false => self.modules.usage(Side::After).domain(after.name, index),
        };
        Ok(parameters.map(domain).collect())
    }
}
