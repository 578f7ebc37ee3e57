//! Whether a suspend lies between two segments, without LLVM's quadratic bit sets.
//!
//! A definition crosses a suspend on the way to a use when some path leads from a suspend to the
//! use and meets neither the definition nor a `coro.end`. As the definition dominates the use, a
//! path avoids it just when all its segments come later in reverse postorder. So it is enough to
//! know, for each segment, the path from a suspend whose earliest segment is latest: one search for
//! widest paths answers every question in constant time.

use std::collections::{BinaryHeap, VecDeque};

use ir::{EntityRef, Inst, SecondaryMap};
use rustc_hash::{FxHashMap, FxHashSet};

use super::segments::{Kind, Segment, Segments};

pub(super) struct Crossing {
    /// The place of the earliest segment on the widest path, and the suspend it starts from.
    widest: SecondaryMap<Segment, Option<(u32, Inst)>>,
}

impl Crossing {
    /// Counts only the suspends that `counts` accepts.
    pub(super) fn compute(segments: &Segments, counts: impl Fn(Inst) -> bool) -> Self {
        let mut widest = SecondaryMap::new();
        let mut pending = BinaryHeap::new();
        for &segment in segments.cfg.reverse_postorder() {
            let suspend = segments.kind(segment).suspend().filter(|&suspend| counts(suspend));
            pending.extend(suspend.map(|suspend| (segments.order(segment), segment, suspend)));
        }
        while let Some((width, segment, suspend)) = pending.pop() {
            if segments.kind(segment) == Kind::End || Option::is_some(&widest[segment]) {
                continue;
            }
            widest[segment] = Some((width, suspend));
            let successors = segments.cfg.successors(segment).iter();
            pending
                .extend(successors.map(|&next| (width.min(segments.order(next)), next, suspend)));
        }
        Self { widest }
    }

    pub(super) fn reaches(&self, segment: Segment) -> bool {
        self.widest[segment].is_some()
    }

    /// A suspend between `from` and a segment that it dominates.
    pub(super) fn between(&self, segments: &Segments, from: Segment, to: Segment) -> Option<Inst> {
        let (width, suspend) = self.widest[to]?;
        (width > segments.order(from)).then_some(suspend)
    }
}

/// The same question for the users of memory, where nothing dominates. The strongly connected
/// components keep each search to the stretch between the first user and the last.
pub(super) struct Paths<'a> {
    segments: &'a Segments,
    crossing: &'a Crossing,
    /// Each segment's component, numbered in topological order.
    component: SecondaryMap<Segment, usize>,
    components: Vec<Component>,
}

#[derive(Clone, Copy, Default)]
struct Component {
    suspend: Option<Inst>,
    has_end: bool,
    /// How many earlier components hold a suspend.
    suspending_before: usize,
}

/// Asks for a path from an origin over a suspend to a target.
pub(super) struct Query<'a> {
    pub(super) origins: &'a [Segment],
    pub(super) targets: &'a [(Segment, Inst)],
    /// Whether a path may end in the segment where it began.
    pub(super) may_return: bool,
    /// After a suspend, paths do not enter these.
    pub(super) restarts: &'a FxHashSet<Segment>,
    /// Paths do not leave these.
    pub(super) stops: &'a FxHashSet<Segment>,
}

impl<'a> Paths<'a> {
    pub(super) fn new(segments: &'a Segments, crossing: &'a Crossing) -> Self {
        let firsts = segments.cfg.components();
        let mut component = SecondaryMap::new();
        let mut components: Vec<Component> = Vec::new();
        for &segment in segments.cfg.reverse_postorder() {
            component[segment] = match firsts[segment] {
                Some(first) if first != segment => component[first],
                _ => {
                    components.push(Component::default());
                    components.len() - 1
                }
            };
            let (own, kind) = (&mut components[component[segment]], segments.kind(segment));
            own.suspend = own.suspend.or(kind.suspend());
            own.has_end |= kind == Kind::End;
        }
        components.push(Component::default());
        let mut suspending = 0;
        for own in &mut components {
            own.suspending_before = suspending;
            suspending += usize::from(own.suspend.is_some());
        }
        Self { segments, crossing, component, components }
    }

    /// The suspend and the target on such a path.
    pub(super) fn find(&self, query: &Query<'_>) -> Option<(Inst, Inst)> {
        let first = *query.origins.iter().min_by_key(|&&origin| self.segments.order(origin))?;
        let lowest = query.origins.iter().map(|&origin| self.component[origin]).min()?;
        let highest = query.targets.iter().map(|&(target, _)| self.component[target]).max()?;
        if self.components[highest + 1].suspending_before
            <= self.components[lowest].suspending_before
        {
            return None;
        }
        let dominated = query.targets.iter().find_map(|&(target, inst)| {
            let suspend = self.crossing.between(self.segments, first, target)?;
            self.segments.dominators.dominates(first, target).then_some((suspend, inst))
        });
        dominated.or_else(|| self.around_loop(query)).or_else(|| self.search(query, highest))
    }

    /// Within a component every segment reaches every other by way of its suspend.
    fn around_loop(&self, query: &Query<'_>) -> Option<(Inst, Inst)> {
        if !query.stops.is_empty() || !query.restarts.is_empty() {
            return None;
        }
        // The one origin in each component, or `None` for several.
        let mut sole_origin = FxHashMap::default();
        for &origin in query.origins {
            let sole = sole_origin.entry(self.component[origin]).or_insert(Some(origin));
            *sole = sole.filter(|&known| known == origin);
        }
        query.targets.iter().find_map(|&(target, inst)| {
            let Component { suspend, has_end, .. } = self.components[self.component[target]];
            let sole = *sole_origin.get(&self.component[target])?;
            (!has_end && (query.may_return || sole != Some(target))).then_some((suspend?, inst))
        })
    }

    /// Breadth first. Two origins for each state are enough, as a target rules out only itself.
    fn search(&self, query: &Query<'_>, highest: usize) -> Option<(Inst, Inst)> {
        let targets: FxHashMap<_, _> = query.targets.iter().rev().copied().collect();
        let mut seen: FxHashMap<(usize, bool), Option<Segment>> = FxHashMap::default();
        let mut pending: VecDeque<_> = query.origins.iter().map(|&at| (at, at, None)).collect();
        while let Some((segment, origin, crossed)) = pending.pop_front() {
            let kind = self.segments.kind(segment);
            let crossed = kind.suspend().or(crossed).filter(|_| kind != Kind::End);
            if let Some(suspend) = crossed {
                let is_back = segment == origin && !query.may_return && kind.suspend().is_none();
                if is_back || query.restarts.contains(&segment) {
                    continue;
                }
                if let Some(&inst) = targets.get(&segment) {
                    return Some((suspend, inst));
                }
            }
            let state = (segment.index(), crossed.is_some());
            match seen.get(&state) {
                None => seen.insert(state, Some(origin)),
                Some(&Some(known)) if known != origin => seen.insert(state, None),
                Some(_) => continue,
            };
            if !query.stops.contains(&segment) {
                let successors = self.segments.cfg.successors(segment).iter();
                let in_range = successors.filter(|&&next| self.component[next] <= highest);
                pending.extend(in_range.map(|&next| (next, origin, crossed)));
            }
        }
        None
    }
}
