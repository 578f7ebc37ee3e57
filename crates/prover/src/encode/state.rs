//! What is known at one point of a path, and how paths that meet become one.

use std::cell::Cell;
use std::ops::RangeInclusive;
use std::rc::Rc;

use ir::Value;
use rustc_hash::FxHashMap;

use super::memory::Memory;
use super::{Lanes, Memories, lane};
use crate::term::{Graph, Term};

const COUNT_BITS: u32 = 16;

#[derive(Clone)]
pub(crate) struct State<'g> {
    graph: &'g Graph,
    /// Each condition that was passed, and its conjunction with those before it.
    path: Vec<(Term<'g>, Term<'g>)>,
    pub(super) values: FxHashMap<Value, Rc<Defined<'g>>>,
    pub(super) memory: Memory,
    /// For each object of the function's own, whether a callee can know of it.
    pub(super) escaped: Vec<Term<'g>>,
    /// For each of them, whether it is outside its lifetime.
    pub(super) dead: Vec<Term<'g>>,
    pub(super) events: Term<'g>,
    event_range: RangeInclusive<u32>,
    /// How many events there had been after the last one that may have freed an object.
    pub(super) generation: Term<'g>,
}

pub(super) struct Defined<'g> {
    pub(super) lanes: Lanes<'g>,
    pub(super) is_used: Cell<bool>,
}

/// What a callee or the caller can see of a state.
pub(crate) struct Snapshot<'g> {
    pub(crate) reached: Term<'g>,
    pub(crate) memory: Memory,
    pub(crate) dead: Vec<Term<'g>>,
    /// How many events there have been, and how many there can have been.
    pub(crate) events: Term<'g>,
    pub(crate) event_range: RangeInclusive<u32>,
}

impl<'g> State<'g> {
    pub(super) fn new(graph: &'g Graph) -> Self {
        Self {
            graph,
            path: Vec::new(),
            values: FxHashMap::default(),
            memory: Memory::INITIAL,
            escaped: Vec::new(),
            dead: Vec::new(),
            events: graph.zero(COUNT_BITS),
            event_range: 0..=0,
            generation: graph.zero(COUNT_BITS),
        }
    }

    pub(super) fn reached(&self) -> Term<'g> {
        self.path.last().map_or(self.graph.truth(true), |step| step.1)
    }

    pub(super) fn assume(&mut self, condition: Term<'g>) {
        if !condition.is_ones() {
            self.path.push((condition, self.reached() & condition));
        }
    }

    pub(super) fn define(&mut self, value: Value, lanes: Lanes<'g>) {
        self.values.insert(value, Rc::new(Defined { lanes, is_used: Cell::new(false) }));
    }

    /// Makes room for the first `count` objects of the function's own.
    pub(super) fn know_objects(&mut self, count: usize) {
        for flags in [&mut self.escaped, &mut self.dead] {
            flags.resize(count.max(flags.len()), self.graph.truth(false));
        }
    }

    pub(super) fn count_event(&mut self) {
        self.events = self.events.plus(1);
        self.event_range = self.event_range.start() + 1..=self.event_range.end() + 1;
    }

    pub(super) fn snapshot(&self) -> Snapshot<'g> {
        Snapshot {
            reached: self.reached(),
            memory: self.memory,
            dead: self.dead.clone(),
            events: self.events,
            event_range: self.event_range.clone(),
        }
    }

    /// One state for paths that exclude each other. Those that parted last are joined first, so
    /// that a `phi` is encoded like the `select`s that it stands for.
    pub(super) fn merge(mut states: Vec<Self>, memories: &mut Memories<'g>) -> Option<Self> {
        states.sort_by_cached_key(|it| it.path.iter().map(|step| step.0.id()).collect::<Vec<_>>());
        while states.len() > 1 {
            let common = |&index: &usize| states[index - 1].common_steps(&states[index]);
            let index = (1..states.len()).max_by_key(common)?;
            let other = states.remove(index);
            states[index - 1].join(other, memories);
        }
        states.pop()
    }

    fn common_steps(&self, other: &Self) -> usize {
        self.path.iter().zip(&other.path).take_while(|(mine, its)| mine.0 == its.0).count()
    }

    fn join(&mut self, mut other: Self, memories: &mut Memories<'g>) {
        let common = self.common_steps(&other);
        let [mine, its] = [&self.path, &other.path].map(|path| &path[common..]);
        let taken = |steps: &[(Term<'g>, Term<'g>)]| self.graph.all(steps.iter().map(|it| it.0));
        let condition = match (mine.first(), its.first()) {
            (Some(first), Some(second)) if first.0 == !second.0 => first.0,
            _ => taken(mine),
        };
        let either = taken(mine) | taken(its);
        self.path.truncate(common);
        self.assume(either);
        self.values.retain(|value, mine| {
            let Some(its) = other.values.get(value) else { return false };
            if !Rc::ptr_eq(mine, its) {
                let lanes = lane::select(condition, &mine.lanes, &its.lanes);
                *mine = Rc::new(Defined { lanes, is_used: Cell::new(true) });
            }
            true
        });
        self.memory = memories.select(condition, self.memory, other.memory);
        self.know_objects(other.dead.len());
        other.know_objects(self.dead.len());
        let flags = self.escaped.iter_mut().chain(&mut self.dead);
        let terms = flags.chain([&mut self.events, &mut self.generation]);
        let others = other.escaped.into_iter().chain(other.dead);
        for (mine, its) in terms.zip(others.chain([other.events, other.generation])) {
            *mine = condition.select(*mine, its);
        }
        let (mine, its) = (&self.event_range, &other.event_range);
        self.event_range = *mine.start().min(its.start())..=*mine.end().max(its.end());
    }
}
