//! Allocated objects: their numbers, bounds and layout.
//!
//! An object is *outside* if the caller can reach it, and the function's *own* if it is an `alloca`
//! or belongs to a `noalias` or `byval` parameter. The top bit of its number says which, so that
//! most questions of aliasing never reach a solver.

use ir::Name;

use super::{Lanes, Place};
use crate::Unknown;
use crate::term::{Graph, Op, Term};

pub(crate) const OBJECT_BITS: u32 = 12;
pub(super) const BASIS_BITS: u32 = 4;
/// The provenance of `null`. Globals follow.
pub(crate) const NO_OBJECT: u64 = 0;
const FIRST_OWN: u64 = 1 << (OBJECT_BITS - 1);
/// What is no pointer, or was made of an integer and points to whatever is at its address.
pub(crate) const INTEGER: u64 = 2 * FIRST_OWN - 1;
/// A byte that nothing has been stored to.
pub(crate) const UNINITIALIZED: u64 = INTEGER - 1;

/// These two leave enough numbers for each unknown pointer to have an object to itself.
const MAX_GLOBALS: usize = 1000;
const MAX_UNKNOWN_OBJECTS: usize = 1000;
const MAX_OWN: usize = 500;
/// Only so many objects are kept apart, as that takes an axiom for each pair.
const MAX_DISJOINT: usize = 40;

pub(crate) struct Objects<'g> {
    graph: &'g Graph,
    /// Of an address.
    pub(crate) width: u32,
    pub(crate) globals: Vec<Object<'g>>,
    pub(crate) own: Vec<Object<'g>>,
    /// All pointers are in one address space, in which nothing is at `null`.
    pub(super) is_flat: bool,
    /// If so, two outside objects may have had the same addresses at different times.
    pub(super) may_be_freed: bool,
}

pub(crate) struct Object<'g> {
    pub(crate) id: Term<'g>,
    pub(crate) address: Term<'g>,
    pub(super) align: u64,
    /// A lower bound, unless the size `is_exact`.
    pub(super) size: u64,
    pub(super) is_exact: bool,
    pub(crate) kind: Kind<'g>,
}

pub(crate) enum Kind<'g> {
    Global {
        name: Name,
        is_constant: bool,
        /// It may have the address of another one.
        is_mergeable: bool,
        /// The bytes of a constant, where they are known.
        bytes: Option<Lanes<'g>>,
        /// Whether the function before, and the one after, has come to it.
        is_seen: [bool; 2],
    },
    Stack {
        name: Option<String>,
        may_escape: bool,
        has_lifetime: bool,
        /// Only the function after has it so far, so an `alloca` of the one before may share it.
        is_unmatched: bool,
        is_address_used: bool,
    },
    ByValue,
    NoAlias {
        is_seen_on_return: bool,
        is_seen_on_unwind: bool,
    },
}

impl<'g> Objects<'g> {
    pub(super) fn new(graph: &'g Graph, width: u32) -> Self {
        Self {
            graph,
            width,
            globals: Vec::new(),
            own: Vec::new(),
            is_flat: true,
            may_be_freed: false,
        }
    }

    pub(crate) fn id(&self, number: u64) -> Term<'g> {
        self.graph.constant(OBJECT_BITS, number)
    }

    pub(super) fn add(
        &mut self,
        size: u64,
        is_exact: bool,
        align: u64,
        kind: Kind<'g>,
    ) -> Result<&Object<'g>, Unknown> {
        let zeros = align.trailing_zeros();
        let is_too_large = size.checked_ilog2().max(Some(zeros)) >= Some(self.width - 1);
        if self.globals.len() >= MAX_GLOBALS || self.own.len() >= MAX_OWN || is_too_large {
            return Err(Unknown::TooLarge);
        }
        let is_global = matches!(kind, Kind::Global { .. });
        let number = if is_global {
            1 + self.globals.len() as u64
        } else {
            FIRST_OWN + self.own.len() as u64
        };
        let (id, high) = (self.id(number), self.graph.input(self.width - zeros));
        let address = if zeros == 0 { high } else { high.concat(self.graph.zero(zeros)) };
        let list = if is_global { &mut self.globals } else { &mut self.own };
        Ok(list.push_mut(Object { id, address, align, size, is_exact, kind }))
    }

    pub(crate) fn known(&self, id: Term<'g>) -> Option<&Object<'g>> {
        match id.as_u64()? {
            number @ FIRST_OWN.. => self.own.get((number - FIRST_OWN) as usize),
            number => self.globals.get(number.checked_sub(1)? as usize),
        }
    }

    pub(super) fn own_index(&self, id: Term<'g>) -> Option<usize> {
        Some(id.as_u64()?.checked_sub(FIRST_OWN)? as usize).filter(|&index| index < self.own.len())
    }

    /// What `own` says of the object if it is the function's own, and otherwise `outside`.
    pub(crate) fn choose(
        &self,
        id: Term<'g>,
        own: impl Fn(usize, &Object<'g>) -> Term<'g>,
        outside: Term<'g>,
    ) -> Term<'g> {
        if let Some(index) = self.own_index(id) {
            return own(index, &self.own[index]);
        }
        if id.sign().is_zero() {
            return outside;
        }
        let candidates =
            self.own.iter().enumerate().map(|(index, it)| (id.equals(it.id), index, it));
        let candidates = candidates.filter(|candidate| !candidate.0.is_zero());
        candidates.fold(outside, |other, (is_it, index, it)| is_it.select(own(index, it), other))
    }

    /// Whether it is an object of the function's own whose flag is set.
    pub(crate) fn flag(&self, id: Term<'g>, flags: &[Term<'g>]) -> Term<'g> {
        let unset = self.graph.truth(false);
        self.choose(id, |index, _| flags.get(index).copied().unwrap_or(unset), unset)
    }

    pub(crate) fn is_own(&self, id: Term<'g>, wanted: impl Fn(&Kind<'g>) -> bool) -> Term<'g> {
        self.choose(id, |_, it| self.graph.truth(wanted(&it.kind)), self.graph.truth(false))
    }

    /// Any outside object, by all but the top bit of `bits`.
    pub(crate) fn outside(&self, bits: Term<'g>) -> Term<'g> {
        bits.extract(0, OBJECT_BITS - 1).resize(OBJECT_BITS)
    }

    /// Any object that a callee can know of.
    pub(super) fn reachable(&self, bits: Term<'g>, escaped: &[Term<'g>]) -> Term<'g> {
        self.flag(bits, escaped).select(bits, self.outside(bits))
    }

    /// The first address, and the one after the last.
    pub(crate) fn bounds(&self, id: Term<'g>) -> [Term<'g>; 2] {
        let of = |it: &Object<'g>| match it.is_exact {
            true => [it.address, it.address.plus(it.size)],
            false => [it.address, self.unknown_bounds(it.id)[1]],
        };
        match self.known(id) {
            Some(object) => of(object),
            None if id.is_zero() => [self.graph.zero(self.width); 2],
            None => {
                [0, 1].map(|end| self.choose(id, |_, it| of(it)[end], self.unknown_bounds(id)[end]))
            }
        }
    }

    fn unknown_bounds(&self, id: Term<'g>) -> [Term<'g>; 2] {
        [0, 1].map(|end| self.graph.make(Op::Apply("bound", end), self.width, &[id]))
    }

    /// Whether `size` bytes from the place on are inside its object. For 0, its end counts too.
    pub(super) fn contains(&self, place: Place<'g>, size: Term<'g>) -> Term<'g> {
        let (Place { object, address }, [low, high]) = (place, self.bounds(place.object));
        let end = address + size;
        let between = low.ule(address) & address.ule(end) & end.ule(high);
        let Some(known) = self.known(object) else { return between };
        let total = size.like(known.size);
        let by_offset = size.ule(total) & (address - low).ule(total - size);
        if known.is_exact || by_offset.is_ones() { by_offset } else { between }
    }

    pub(crate) fn is_writable(&self, id: Term<'g>) -> Term<'g> {
        let unknown = |id| self.graph.make(Op::Apply("writable", 0), 1, &[id]);
        match self.known(id).map(|object| &object.kind) {
            Some(Kind::Global { is_constant, .. }) => self.graph.truth(!is_constant),
            _ => self.is_private(id) | unknown(id),
        }
    }

    /// Whether it has not been freed by the time of `generation`.
    pub(crate) fn is_allocated(&self, id: Term<'g>, generation: Term<'g>) -> Term<'g> {
        match self.known(id).map(|object| &object.kind) {
            Some(Kind::Global { .. }) => self.graph.truth(true),
            _ => {
                self.is_private(id)
                    | self.graph.make(Op::Apply("allocated", 0), 1, &[id, generation])
            }
        }
    }

    /// Whether it ends with the function.
    pub(crate) fn is_private(&self, id: Term<'g>) -> Term<'g> {
        self.is_own(id, |kind| matches!(kind, Kind::Stack { .. } | Kind::ByValue))
    }

    /// The objects that `terms` ask about without knowing which they are.
    pub(crate) fn unknown_among(&self, terms: &[Term<'g>]) -> Vec<Term<'g>> {
        let is_about_object = |term: &&Term<'g>| {
            matches!(term.op(), Op::Apply("bound" | "writable" | "allocated", _))
        };
        let mut ids: Vec<_> =
            terms.iter().filter(is_about_object).map(|it| it.operands()[0]).collect();
        ids.sort_unstable_by_key(|id| id.id());
        ids.dedup();
        ids
    }

    /// What holds in every execution of the objects that `terms` mention.
    pub(crate) fn axioms(&self, terms: &[Term<'g>]) -> Result<Vec<Term<'g>>, Unknown> {
        let (graph, unknown) = (self.graph, self.unknown_among(terms));
        if unknown.len() > MAX_UNKNOWN_OBJECTS {
            return Err(Unknown::TooLarge);
        }
        let mut axioms = Vec::new();
        let is_mentioned = |object: &&Object<'g>| {
            let variable =
                object.address.matches(&Op::Concat).map_or(object.address, |[high, _]| high);
            terms.binary_search_by_key(&variable.id(), |term| term.id()).is_ok()
        };
        let known: Vec<_> = self.own.iter().chain(&self.globals).filter(is_mentioned).collect();
        let ids = known.iter().map(|object| object.id).chain(unknown.iter().copied());
        for id in ids.clone() {
            let [low, high] = self.bounds(id);
            let at_null =
                id.is(NO_OBJECT).select(high.is(0), !(graph.truth(self.is_flat) & low.is(0)));
            axioms.push(low.ule(high) & !(high - low).sign() & at_null);
        }
        for object in &known {
            let [low, high] = self.bounds(object.id);
            axioms.push(low.like(object.size).ule(high - low));
        }
        for question in terms.iter().filter(|_| !self.globals.is_empty()) {
            axioms.extend(self.answer_for_globals(*question));
        }
        let ids: Vec<_> = ids.take(if self.is_flat { MAX_DISJOINT } else { 0 }).collect();
        for (index, &first) in ids.iter().enumerate() {
            axioms.extend(ids[..index].iter().filter_map(|&second| self.disjoint(first, second)));
        }
        Ok(axioms)
    }

    /// An unknown object may be one of the globals.
    fn answer_for_globals(&self, question: Term<'g>) -> Option<Term<'g>> {
        let Op::Apply(name @ ("bound" | "writable" | "allocated"), end) = *question.op() else {
            return None;
        };
        let operands = question.operands();
        let (&object, rest) = operands.split_first()?;
        let answers = self.globals.iter().take(MAX_DISJOINT).map(|global| {
            let answer = match (name, rest) {
                ("bound", _) => self.bounds(global.id)[end as usize],
                ("allocated", &[generation]) => self.is_allocated(global.id, generation),
                _ => self.is_writable(global.id),
            };
            object.equals(global.id).implies(question.equals(answer))
        });
        Some(self.graph.all(answers))
    }

    /// That two objects do not overlap, as far as that is certain.
    fn disjoint(&self, first: Term<'g>, second: Term<'g>) -> Option<Term<'g>> {
        let kinds = [first, second].map(|id| self.known(id).map(|object| &object.kind));
        let has_lifetime = |kind| matches!(kind, Some(&Kind::Stack { has_lifetime: true, .. }));
        let may_share = |kind| {
            matches!(kind, Some(&(Kind::NoAlias { .. } | Kind::Global { is_mergeable: true, .. })))
        };
        let is_private = |kind| matches!(kind, Some(&(Kind::Stack { .. } | Kind::ByValue)));
        let unknown = kinds.map(|kind| kind.is_none());
        if kinds.into_iter().all(has_lifetime)
            || (kinds.into_iter().any(may_share) && !kinds.into_iter().any(is_private))
            || (unknown == [true; 2] && self.may_be_freed)
        {
            return None;
        }
        let applies = [first, second].map(|id| match self.known(id) {
            Some(Object {
                kind: Kind::Global { .. } | Kind::Stack { .. } | Kind::ByValue, ..
            }) => self.graph.truth(true),
            Some(_) => self.is_allocated(id, super::State::new(self.graph).generation),
            None => {
                let mergeable = self.globals.iter().filter(|it| may_share(Some(&it.kind)));
                let is_mergeable = self.graph.any(mergeable.map(|global| id.equals(global.id)));
                !id.sign()
                    & !is_mergeable
                    & self.is_allocated(id, super::State::new(self.graph).generation)
            }
        });
        let ([first_low, first_high], [second_low, second_high]) =
            (self.bounds(first), self.bounds(second));
        let is_empty = first_low.equals(first_high) | second_low.equals(second_high);
        let apart = is_empty | first_high.ule(second_low) | second_high.ule(first_low);
        Some((applies[0] & applies[1] & first.differs(second)).implies(apart))
    }
}
