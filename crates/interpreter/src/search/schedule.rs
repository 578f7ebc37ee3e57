//! Which input to try next: one aimed at an outcome that no run has had, or a random one.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::rc::Rc;

use fastrand::Rng;
use rustc_hash::{FxHashMap, FxHashSet};

use super::mutation::{Parent, assign};
use crate::input::Input;
use crate::run::{Edge, Goal, Progress};
use crate::world::World;
use crate::world::sampler::{Style, pick};

/// How often an outcome in the function under test is aimed at, and one in a callee.
const ATTEMPTS: [u32; 2] = [10, 3];
/// The first inputs are all fresh ones, the mildest first, so that a finding is easy to read.
const FRESH_INPUTS: u64 = 4;
const STYLES: [Style; 6] =
    [Style::Sparse, Style::Sparse, Style::Small, Style::Small, Style::Positive, Style::Mixed];

pub(super) struct Schedule {
    /// The outcomes of the runs that agreed.
    pub(super) seen: FxHashSet<Edge>,
    /// The most promising last.
    tasks: BTreeMap<Rank, (Edge, Task, Rc<Parent>)>,
    pending: FxHashSet<Edge>,
    attempts: FxHashMap<Edge, u32>,
    /// Inputs that had a new outcome.
    corpus: Vec<Rc<Parent>>,
    /// The input to try next, if the last one has a variant with small objects.
    tightened: Option<Input>,
    pub(super) was_tightened: bool,
    random: Rng,
    turns: u64,
    fresh_count: u64,
    task_count: u64,
}

/// Few attempts and a shallow depth come first, and then age.
type Rank = Reverse<(u32, u64)>;

enum Task {
    /// Gives a node another value.
    Solve(Goal),
    /// Gets to a new outcome again, where the last run got stuck after it.
    Retry(Progress),
}

impl Schedule {
    pub(super) fn new() -> Self {
        Self {
            seen: FxHashSet::default(),
            tasks: BTreeMap::new(),
            pending: FxHashSet::default(),
            attempts: FxHashMap::default(),
            corpus: Vec::new(),
            tightened: None,
            was_tightened: false,
            random: Rng::with_seed(0),
            turns: 0,
            fresh_count: 0,
            task_count: 0,
        }
    }

    pub(super) fn has_tasks(&self) -> bool {
        !self.tasks.is_empty() || self.tightened.is_some()
    }

    pub(super) fn try_tightened(&mut self, input: Input) {
        self.tightened = Some(input);
    }

    pub(super) fn keep(&mut self, parent: &Rc<Parent>) {
        self.corpus.push(parent.clone());
    }

    pub(super) fn aim_at(&mut self, goal: Goal, parent: &Rc<Parent>) {
        self.add(goal.edge, goal.depth, Task::Solve(goal), parent);
    }

    pub(super) fn retry(&mut self, edge: Edge, progress: Progress, parent: &Rc<Parent>) {
        // Another edge, so that it has attempts of its own.
        self.add(!edge, 0, Task::Retry(progress), parent);
    }

    fn add(&mut self, edge: Edge, depth: u32, task: Task, parent: &Rc<Parent>) {
        let attempts = self.attempts.get(&edge).copied().unwrap_or(0);
        if attempts < ATTEMPTS[usize::from(depth > 0)]
            && !self.seen.contains(&edge)
            && self.pending.insert(edge)
        {
            self.task_count += 1;
            self.tasks.insert(
                Reverse((attempts + 3 * depth, self.task_count)),
                (edge, task, parent.clone()),
            );
        }
    }

    pub(super) fn next(&mut self, world: &World<'_>) -> Input {
        self.was_tightened = self.tightened.is_some();
        if let Some(input) = self.tightened.take() {
            return input;
        }
        self.turns += 1;
        let is_aimed = self.turns > FRESH_INPUTS && !self.turns.is_multiple_of(5);
        let aimed = if is_aimed { self.aimed(world) } else { None };
        let is_derived = aimed.is_none() && self.turns > FRESH_INPUTS && self.random.bool();
        aimed.or_else(|| if is_derived { self.derived(world) } else { None }).unwrap_or_else(|| {
            self.fresh_count += 1;
            let index = self.fresh_count - 1;
            Input { seed: index & 0xFF | index << 8, ..Input::default() }
        })
    }

    fn style(&mut self) -> Style {
        pick(&mut self.random, &STYLES).unwrap_or(Style::Small)
    }

    fn aimed(&mut self, world: &World<'_>) -> Option<Input> {
        loop {
            let (_, (edge, task, parent)) = self.tasks.pop_last()?;
            self.pending.remove(&edge);
            *self.attempts.entry(edge).or_default() += 1;
            let style = self.style();
            match task {
                Task::Retry(_) if self.seen.contains(&!edge) => {}
                Task::Retry(progress) => {
                    return Some(parent.prefix(progress, style, &mut self.random));
                }
                Task::Solve(_) if self.seen.contains(&edge) => {}
                Task::Solve(goal) => {
                    let solve =
                        |_| Some(parent.trace.solve(goal.node, goal.wanted, &mut self.random));
                    let Some(assignments) = (0..4).filter_map(solve).find(|it| !it.is_empty())
                    else {
                        continue;
                    };
                    let mut input = match self.random.bool() {
                        true => parent.reseeded(style, &mut self.random),
                        false => parent.prefix(goal.progress, style, &mut self.random),
                    };
                    assignments
                        .into_iter()
                        .for_each(|it| assign(world, &mut input, it, &mut self.random));
                    // The new run may miss the site, and then would not aim at it again.
                    if self.attempts[&edge].is_multiple_of(2) {
                        self.aim_at(goal, &parent);
                    }
                    return Some(input);
                }
            }
        }
    }

    fn derived(&mut self, world: &World<'_>) -> Option<Input> {
        // Later inputs tend to go deeper.
        let count = Some(self.corpus.len() as u32).filter(|&count| count > 0)?;
        let index = self.random.u32(..count).max(self.random.u32(..count));
        let parent = self.corpus[index as usize].clone();
        let style = Style::of_seed(self.random.u64(..));
        if self.random.u32(..3) == 0 {
            let slots = self.random.u32(..=parent.trace.slots.len() as u32) as usize;
            let calls = parent.input.calls.len() * slots / parent.trace.slots.len().max(1);
            return Some(parent.prefix(Progress { slots, calls }, style, &mut self.random));
        }
        let mut input = parent.reseeded(style, &mut self.random);
        for _ in 0..self.random.u32(1..3) {
            assign(
                world,
                &mut input,
                parent.random_assignment(&mut self.random)?,
                &mut self.random,
            );
        }
        Some(input)
    }
}
