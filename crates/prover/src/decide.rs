//! Decides a goal, which has "for all choices before" inside "there is an input".
//!
//! The choices before are replaced by guesses. If no input beats all guesses, refinement holds. If
//! one does, a second query asks whether other choices would have done; those become the next guess
//! (counterexample-guided quantifier instantiation).

use std::time::{Duration, Instant};

use rustc_hash::{FxHashMap, FxHashSet};

use crate::encode::{World, rename};
use crate::instantiate::{Instantiation, choices_in};
use crate::refinement::Goal;
use crate::solver::{Clock, Embedded, Solver};
use crate::term::{Choice, Model, Op, Term, postorder};
use crate::{Unknown, cases};

/// How long a query is tried as a whole, before it is split into cases.
const BEFORE_CASES: Duration = Duration::from_millis(100);
const MAX_GUESSES: u32 = 48;
/// How many terms are tried as the reason for one choice's value.
const MAX_CANDIDATES: usize = 12;
/// Past this many, failures are asked for all at once.
const MAX_QUERIES: usize = 64;

pub(crate) struct Decision<'a, 'g> {
    world: &'a World<'g>,
    solver: Box<dyn Solver<'g> + 'a>,
    /// The goal as one condition, with its choices.
    fails: Term<'g>,
    choices: Vec<Term<'g>>,
    first: Instantiation<'g>,
    /// For a second guess, which steers before it follows.
    goal: Option<Goal<'g>>,
    guesses: u32,
    /// What holds of each input that is still looked at.
    required: Term<'g>,
    /// The failures under the first guess that have not been ruled out.
    open: Vec<Term<'g>>,
    /// The terms whose objects have their axioms.
    known: FxHashSet<Term<'g>>,
}

fn guess<'g>(
    goal: &Goal<'g>,
    steers_first: bool,
    clock: Clock<'_>,
) -> Result<Instantiation<'g>, Unknown> {
    let mut guess = Instantiation::new(|contents| contents.choice_before);
    for observation in &goal.observations {
        let (before, after) = (observation.before.terms(), observation.after.terms());
        if !before.iter().any(|term| term.contents().choice_before) {
            continue;
        }
        clock.check()?;
        if !steers_first {
            guess.follow(&before, &after);
        }
        if observation.is_probed && before.iter().any(|term| term.contents().frozen_before) {
            continue;
        }
        for field in [0, 2, 3, 1] {
            // A byte may have been read where the function before chose to store.
            let wanted = guess.apply(after[field]);
            guess.steer(before[field], wanted);
        }
        guess.follow(&before, &after);
    }
    let everything: Vec<_> = goal.failures.iter().copied().chain([goal.is_excluded]).collect();
    guess.follow(&everything, &goal.failures);
    Ok(guess)
}

/// A choice that is made once must do for every use of an `undef` and for every probed address, but
/// a query sees only one of those. So where both meet, the choice must be the first guess.
pub(crate) fn first_guess<'g>(
    goal: &mut Goal<'g>,
    clock: Clock<'_>,
) -> Result<Instantiation<'g>, Unknown> {
    let mut first = guess(goal, false, clock)?;
    for observation in &goal.observations {
        let (after, condition) = (observation.after, observation.condition);
        let terms = observation.before.terms().into_iter().chain([condition]);
        let frozen = choices_in(terms, |contents| contents.frozen_before);
        if frozen.is_empty() {
            continue;
        }
        clock.check()?;
        let varies = match observation.is_probed {
            true => condition,
            false => condition & after.differs(rename(&[after], false, Choice::Undef)[0]),
        };
        if !varies.is_zero() {
            let is_other = varies
                .graph()
                .any(frozen.into_iter().map(|choice| choice.differs(first.apply(choice))));
            goal.failures.extend(Some(varies & is_other).filter(|failure| !failure.is_zero()));
        }
    }
    Ok(first)
}

impl<'a, 'g> Decision<'a, 'g> {
    pub(crate) fn new(
        world: &'a World<'g>,
        mut goal: Goal<'g>,
        solver: Box<dyn Solver<'g> + 'a>,
    ) -> Result<Self, Unknown> {
        let (graph, mut first) = (world.graph, first_guess(&mut goal, world.clock)?);
        let fails = !goal.is_excluded & graph.any(goal.failures.iter().copied());
        let mut seen = FxHashSet::default();
        let mut open: Vec<_> = goal.failures.iter().map(|&failure| first.apply(failure)).collect();
        open.retain(|failure| !failure.is_zero() && seen.insert(*failure));
        let size = open.len().div_ceil(MAX_QUERIES).max(1);
        let open: Vec<_> =
            open.chunks(size).rev().map(|chunk| graph.any(chunk.iter().copied())).collect();
        let choices = choices_in([fails], |contents| contents.choice_before);
        let is_excluded = first.apply(goal.is_excluded);
        world.check_limits()?;
        let mut decision = Self {
            world,
            solver,
            fails,
            choices,
            first,
            goal: Some(goal),
            guesses: 0,
            required: graph.truth(true),
            open,
            known: FxHashSet::default(),
        };
        if !decision.open.is_empty() {
            decision.require(!is_excluded)?;
            decision.add_axioms(decision.open.clone())?;
        }
        Ok(decision)
    }

    /// From now on only inputs for which `condition` holds are looked at.
    fn require(&mut self, condition: Term<'g>) -> Result<(), Unknown> {
        self.required &= condition;
        self.solver.assert(condition);
        self.add_axioms(vec![condition])
    }

    fn add_axioms(&mut self, conditions: Vec<Term<'g>>) -> Result<(), Unknown> {
        let count = self.known.len();
        self.known.extend(postorder(conditions, |term| !self.known.contains(&term)));
        if self.known.len() > count {
            let terms = self.terms();
            self.world
                .axioms(&terms)?
                .into_iter()
                .for_each(|axiom| self.solver.assert_lazily(axiom));
        }
        Ok(())
    }

    /// All that the solver has been asked about, operands first.
    pub(crate) fn terms(&self) -> Vec<Term<'g>> {
        let mut terms: Vec<_> = self.known.iter().copied().collect();
        terms.sort_unstable_by_key(|term| term.id());
        terms
    }

    /// A condition on the run of the function before, under the first guess.
    pub(crate) fn as_guessed(&mut self, term: Term<'g>) -> Term<'g> {
        self.first.apply(term)
    }

    /// An input and choices after that no choices before explain. `None` is a proof.
    pub(crate) fn counterexample(&mut self) -> Result<Option<Model<'g>>, Unknown> {
        let clock = self.world.clock;
        self.set_deadline(clock.deadline.min(Instant::now() + BEFORE_CASES));
        let mut found = self.next_failure();
        if matches!(found, Err(Unknown::OutOfTime)) {
            let (query, share) = (self.world.graph.any(self.open.iter().copied()), clock.share(2));
            if cases::refute(self.world, query & self.required, share) == Ok(true) {
                self.open.clear();
            }
            self.set_deadline(clock.deadline);
            found = self.next_failure();
        }
        self.set_deadline(clock.deadline);
        found
    }

    fn next_failure(&mut self) -> Result<Option<Model<'g>>, Unknown> {
        while let Some(&failure) = self.open.last() {
            if let Some(model) = self.satisfy(&[failure])? {
                return Ok(Some(model));
            }
            self.solver.assert(!failure);
            self.open.pop();
        }
        Ok(None)
    }

    /// Turns to another way in which refinement may fail. After this, `None` is no proof.
    pub(crate) fn skip_failure(&mut self) {
        self.open.pop();
    }

    pub(crate) fn set_deadline(&mut self, deadline: Instant) {
        self.solver.set_deadline(deadline);
    }

    /// A counterexample for which `wishes` hold too.
    pub(crate) fn counterexample_with(
        &mut self,
        wishes: &[Term<'g>],
    ) -> Result<Option<Model<'g>>, Unknown> {
        let any = self.world.graph.any(self.open.iter().copied());
        self.satisfy(&[&[any], wishes].concat())
    }

    fn satisfy(&mut self, assumptions: &[Term<'g>]) -> Result<Option<Model<'g>>, Unknown> {
        loop {
            let Some(mut model) = self.solver.solve(assumptions)? else { return Ok(None) };
            if self.choices.is_empty() {
                return Ok(Some(model));
            }
            let next = match self.goal.take() {
                Some(goal) => Some(guess(&goal, true, self.world.clock)?),
                None => self.better_guess(&mut model)?,
            };
            let Some(mut next) = next else { return Ok(Some(model)) };
            self.guesses += 1;
            if self.guesses > MAX_GUESSES {
                return Err(Unknown::Choices);
            }
            let fails = next.apply(self.fails);
            self.world.check_limits()?;
            self.require(fails)?;
        }
    }

    /// A guess under which `model` is no counterexample, if there is one.
    fn better_guess(
        &mut self,
        model: &mut Model<'g>,
    ) -> Result<Option<Instantiation<'g>>, Unknown> {
        let terms = postorder([self.fails], |_| true);
        // Everything but the choices before becomes a number.
        let mut numbers = FxHashMap::default();
        for &term in terms.iter().filter(|term| term.contents().choice_before) {
            for operand in term.operands().into_iter().filter(|it| !it.contents().choice_before) {
                numbers.insert(operand, operand.like(model.value(operand)));
            }
        }
        let fails = self.fails.substitute(
            &mut numbers,
            |term| term.contents().choice_before,
            |choice| choice,
        );
        let mut solver = Embedded::new(self.world.clock);
        solver.assert(!fails);
        // The unknown functions are those of the model, wherever it has asked for them.
        let asked: Vec<_> =
            self.terms().into_iter().filter(|it| matches!(it.op(), Op::Apply(..))).collect();
        for term in
            postorder([fails], |_| true).into_iter().filter(|it| matches!(it.op(), Op::Apply(..)))
        {
            for &other in asked
                .iter()
                .filter(|it| (it.op(), it.width()) == (term.op(), term.width()))
                .take(256)
            {
                let point: Vec<_> =
                    other.operands().iter().map(|it| it.like(model.value(*it))).collect();
                solver.assert_lazily(
                    other.with_operands(&point).equals(other.like(model.value(other))),
                );
            }
        }
        let Some(mut witness) = solver.solve(&[])? else { return Ok(None) };
        let (mut guess, mut kept) =
            (Instantiation::new(|contents| contents.choice_before), Vec::new());
        for &choice in &self.choices.clone() {
            self.world.check_limits()?;
            let mut chosen = None;
            for candidate in self.candidates(choice, &terms) {
                let value = model.value(candidate);
                kept.push(choice.equals(choice.like(value.clone())));
                if witness.value(choice) == value
                    || solver.solve(&kept)?.map(|other| witness = other).is_some()
                {
                    chosen = Some(candidate);
                    break;
                }
                kept.pop();
            }
            let chosen = chosen.unwrap_or_else(|| {
                kept.push(choice.equals(choice.like(witness.value(choice))));
                let value = witness.value(choice);
                let mut known = terms
                    .iter()
                    .copied()
                    .filter(|it| it.width() == choice.width() && !it.contents().choice_before);
                known.rfind(|it| model.value(*it) == value).unwrap_or(choice.like(value))
            });
            guess.force(choice, chosen);
        }
        Ok(Some(guess))
    }

    /// Terms that are likely to be a good guess for `choice` on other inputs too.
    fn candidates(&mut self, choice: Term<'g>, terms: &[Term<'g>]) -> Vec<Term<'g>> {
        let (graph, width) = (self.world.graph, choice.width());
        let twins = terms
            .iter()
            .copied()
            .filter(|it| it.shape() == choice.shape() && it.contents().choice_after);
        let extremes =
            [graph.zero(width), graph.ones(width), graph.sign_bit(width), !graph.sign_bit(width)];
        [self.first.apply(choice)]
            .into_iter()
            .chain(twins.take(MAX_CANDIDATES))
            .chain(extremes)
            .collect()
    }
}
