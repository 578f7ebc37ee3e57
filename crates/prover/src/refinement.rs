//! The ways in which the function after can fail to refine the one before.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::Unknown;
use crate::encode::{
    Behavior, Event, INTEGER, Kind, Lane, Memory, NO_OBJECT, Place, SharedWrite, Snapshot,
    UNINITIALIZED, Undef, World, rename, unsupported,
};
use crate::term::{Choice, Term};

/// Refinement fails if, for some input and choices after, for all choices before, `is_excluded` is
/// false and one of `failures` is true.
pub(crate) struct Goal<'g> {
    /// The function before has undefined behaviour, or goes past the bound.
    pub(crate) is_excluded: Term<'g>,
    pub(crate) failures: Vec<Term<'g>>,
    pub(crate) observations: Vec<Observation<'g>>,
}

/// A value of the function before, and the one that must refine it.
pub(crate) struct Observation<'g> {
    pub(crate) condition: Term<'g>,
    pub(crate) before: Lane<'g>,
    pub(crate) after: Lane<'g>,
    /// It is a byte at an address that stands for all addresses.
    pub(crate) is_probed: bool,
}

struct Comparison<'a, 'g> {
    world: &'a mut World<'g>,
    probe: Term<'g>,
    observations: Vec<Observation<'g>>,
}

pub(crate) fn goal<'g>(
    world: &mut World<'g>,
    [before, after]: &[Behavior<'g>; 2],
) -> Result<Goal<'g>, Unknown> {
    let graph = world.graph;
    let shares_address = |kind: &Kind<'_>| {
        matches!(kind, Kind::Stack { has_lifetime: true, is_address_used: true, .. })
    };
    if world.objects.own.iter().filter(|object| shares_address(&object.kind)).count() > 1 {
        return unsupported("the addresses of `alloca`s that may share a stack slot");
    }
    let probe = graph.input(world.objects.width);
    let mut comparison = Comparison { world, probe, observations: Vec::new() };
    let mut mismatches = comparison.exits(before, after)?;
    let mut by_signature: FxHashMap<_, Vec<_>> = FxHashMap::default();
    after
        .events
        .iter()
        .for_each(|event| by_signature.entry(event.signature).or_default().push(event));
    for event in &before.events {
        mismatches.extend(
            comparison.event(event, by_signature.get(&event.signature).map_or(&[], |it| it))?,
        );
    }
    for access in &after.promised_accesses {
        let alike = before.promised_accesses.iter().filter(|it| it.promise == access.promise);
        let is_same = alike.map(|it| {
            let (mine, its) = (access.place, it.place);
            it.reached
                & mine.object.equals(its.object)
                & mine.address.equals(its.address)
                & access.size.ule(it.size)
        });
        let mut is_same: Vec<_> = is_same.collect();
        if is_same.contains(&access.reached) {
            is_same = vec![access.reached];
        }
        mismatches.push(access.reached & !graph.any(is_same));
        comparison.world.check_limits()?;
    }
    let mut failures: Vec<_> =
        mismatches.into_iter().map(|mismatch| mismatch & !after.exceeds_bound).collect();
    failures.push(after.undefined);
    if comparison.world.undef == Undef::AsSpread {
        let spreads = comparison.observations.iter().map(
            |Observation { condition, before, after, .. }| {
                *condition
                    & !before.poison
                    & !after.spread.is(0)
                    & after.spread.differs(before.spread)
            },
        );
        let spreads: Vec<_> = spreads
            .map(|it| it & !after.exceeds_bound)
            .chain([after.undefined_by_spread])
            .collect();
        // The others have been ruled out without spreads. That stands, unless they share a choice.
        let has_choice = |term: &Term<'g>| term.contents().choice_before;
        let shares_choice =
            failures.iter().chain(&spreads).chain([&before.undefined]).any(has_choice);
        failures.retain(|_| shares_choice || comparison.world.spread_changes_values);
        failures.splice(..0, spreads);
    }
    failures.retain(|failure| !failure.is_zero());
    Ok(Goal {
        is_excluded: before.undefined | before.exceeds_bound,
        failures,
        observations: comparison.observations,
    })
}

/// The function after writes a byte that the one before leaves alone. Even if that puts back the
/// old value, it can undo the store of another thread.
pub(crate) fn added_write<'g>(
    world: &World<'g>,
    [before, after]: &[Behavior<'g>; 2],
) -> Result<Goal<'g>, Unknown> {
    let (graph, mut failures) = (world.graph, Vec::new());
    let (kept, probe) =
        (FxHashSet::from_iter(&before.shared_writes), graph.input(world.objects.width));
    for new in after.shared_writes.iter().filter(|it| !kept.contains(it)) {
        let address = new.place.address + probe;
        let covers = |old: &SharedWrite<'g>| {
            let is_inside = match old.place.address == new.place.address {
                true => new.size.ule(old.size) | probe.ult(old.size),
                false => (address - old.place.address).ult(old.size),
            };
            old.reached & old.place.object.equals(new.place.object) & is_inside
        };
        let is_added = probe.ult(new.size) & !graph.any(before.shared_writes.iter().map(covers));
        failures.push(new.reached & is_added & !after.exceeds_bound);
        world.check_limits()?;
    }
    let is_excluded = before.undefined | before.exceeds_bound;
    Ok(Goal { is_excluded, failures, observations: Vec::new() })
}

impl<'g> Comparison<'_, 'g> {
    fn exits(
        &mut self,
        before: &Behavior<'g>,
        after: &Behavior<'g>,
    ) -> Result<Vec<Term<'g>>, Unknown> {
        let Some((exit, result)) = &before.exit else { return Ok(Vec::new()) };
        let Some((exit_after, result_after)) = &after.exit else { return Ok(vec![exit.reached]) };
        let both = exit.reached & exit_after.reached;
        let mut mismatches =
            vec![exit.reached & !(exit_after.reached & exit.events.equals(exit_after.events))];
        for (&old, &new) in result.iter().zip(result_after) {
            mismatches.push(both & self.observe(both, old, new, None));
        }
        let memory = self.memory([exit, exit_after], both, |world, object| {
            let is_gone =
                |kind: &Kind<'_>| !matches!(kind, Kind::NoAlias { is_seen_on_return: true, .. });
            !world.objects.is_own(object, is_gone)
        })?;
        mismatches.extend(memory.into_iter().map(|mismatch| both & mismatch));
        Ok(mismatches)
    }

    /// The function after must make an event like `event` as the same one in order.
    fn event(&mut self, event: &Event<'g>, alike: &[&Event<'g>]) -> Result<Vec<Term<'g>>, Unknown> {
        let (graph, at) = (self.world.graph, &event.at);
        let may_match = |other: &&&Event<'g>| {
            let (mine, its) = (&at.event_range, &other.at.event_range);
            mine.start() <= its.end()
                && its.start() <= mine.end()
                && event.callee.zip(other.callee).is_none_or(|(mine, its)| mine == its)
                && event.operands.len() == other.operands.len()
                && event.promises.implies(&other.promises)
        };
        let mut candidates: Vec<_> = alike.iter().filter(may_match).collect();
        if let Some(twin) =
            candidates.iter().find(|it| (it.at.reached, it.at.events) == (at.reached, at.events))
        {
            candidates = vec![twin];
        }
        let (mut is_matched, mut mismatches) = (graph.truth(false), Vec::new());
        for other in candidates {
            let is_it = other.at.reached & at.events.equals(other.at.events);
            let both = at.reached & is_it;
            is_matched |= is_it;
            for (&old, &new) in event.operands.iter().zip(&other.operands) {
                mismatches.push(both & self.observe(both, old, new, None));
            }
            let sees = |world: &World<'g>, object: Term<'g>| {
                let own = |index: usize, _: &_| {
                    event.sees_own.get(index).copied().unwrap_or(graph.truth(false))
                };
                let is_handed = graph.any(event.sees_objects.iter().map(|it| it.equals(object)));
                is_handed | world.objects.choose(object, own, graph.truth(event.sees_outside))
            };
            for object in &self.world.objects.own {
                let [was_dead, is_dead] =
                    [at, &other.at].map(|it| self.world.objects.flag(object.id, &it.dead));
                if was_dead != is_dead {
                    mismatches.push(both & sees(self.world, object.id) & is_dead & !was_dead);
                }
            }
            mismatches.extend(
                self.memory([at, &other.at], both, sees)?
                    .into_iter()
                    .map(|mismatch| both & mismatch),
            );
        }
        mismatches.push(at.reached & !is_matched);
        Ok(mismatches)
    }

    /// Callees write the same in both functions, so only what these store can differ.
    fn memory(
        &mut self,
        states: [&Snapshot<'g>; 2],
        condition: Term<'g>,
        sees: impl Fn(&World<'g>, Term<'g>) -> Term<'g>,
    ) -> Result<Vec<Term<'g>>, Unknown> {
        let (memories, mut mismatches) = (states.map(|state| state.memory), Vec::new());
        if memories[0] == memories[1] {
            return Ok(mismatches);
        }
        self.world.check_limits()?;
        let mut seen: FxHashMap<_, Term<'g>> = FxHashMap::default();
        for (place, is_probed) in self.world.memories.footprint(memories, self.probe) {
            let is_seen = *seen.entry(place.object).or_insert_with(|| {
                sees(self.world, place.object)
                    & !self.world.objects.flag(place.object, &states[0].dead)
            });
            if !is_seen.is_zero() {
                let (old, new) = (self.read(memories[0], place)?, self.read(memories[1], place)?);
                if old != new {
                    let [old, new] = [(old, true), (new, false)]
                        .map(|(byte, is_before)| rename(&[byte], is_before, Choice::Undef)[0]);
                    mismatches.push(
                        is_seen & self.observe(condition & is_seen, old, new, Some(is_probed)),
                    );
                }
            }
        }
        Ok(mismatches)
    }

    fn read(&mut self, memory: Memory, place: Place<'g>) -> Result<Lane<'g>, Unknown> {
        self.world.memories.read(memory, place, &self.world.objects)
    }

    /// Whether `after` fails to refine `before`. `byte` is given for memory, and says if it is probed.
    fn observe(
        &mut self,
        condition: Term<'g>,
        before: Lane<'g>,
        after: Lane<'g>,
        byte: Option<bool>,
    ) -> Term<'g> {
        self.observations.push(Observation {
            condition,
            before,
            after,
            is_probed: byte == Some(true),
        });
        let is_same_basis = before.basis.equals(after.basis) | before.object.is(NO_OBJECT);
        let mut keeps_provenance = before.object.equals(after.object) & is_same_basis;
        if byte.is_some() {
            keeps_provenance |= before.object.is(INTEGER) | before.object.is(UNINITIALIZED);
        }
        !before.poison & (after.poison | before.bits.differs(after.bits) | !keeps_provenance)
    }
}
