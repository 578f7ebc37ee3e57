//! Whether the run of the function after is one that a run of the function before allows.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::Scope;
use crate::bits::Bits;
use crate::datum::Datum;
use crate::memory::{Cell, Life};
use crate::run::{Accesses, Completion, Event, Run, Snapshot, View};
use crate::stop::Stop;
use crate::taint::Taint;
use crate::value::{Byte, ObjectId, Pointer, Scalar};
use crate::verdict::{Callee, Difference, Location};
use crate::world::World;

/// How many bytes a finding shows around the first that differs.
const SHOWN_BYTES: i64 = 4;
/// So many bytes of two movable objects are compared even where neither run stored.
const LEADING_BYTES: i64 = 64;

pub(crate) enum Fit {
    /// If it is loose, that may be only because known bits say too little of the function before.
    Refines {
        is_loose: bool,
    },
    /// Nothing is amiss, but one of the runs left something open.
    Open,
    /// The runs differ only in what has this taint.
    Tainted(Taint),
    Differs(Mismatch),
}

/// The first thing that tells the runs apart.
#[derive(Clone)]
pub(crate) struct Mismatch {
    /// The index of the event, which one run may lack; `None` for the exit.
    pub(crate) event: Option<usize>,
    pub(crate) difference: Difference,
}

/// What need not be the same.
#[derive(Clone, Copy)]
pub(crate) struct Leeway<'a> {
    /// A difference that depends on one of these is no finding.
    pub(crate) taints: Taint,
    /// Variables that nothing reads any more.
    pub(crate) unread: &'a FxHashSet<ObjectId>,
    pub(crate) ignores_result: bool,
}

type Check = Result<(), Difference>;
/// A pointer of each run, to objects that are compared by their contents.
type Link = [Pointer; 2];

struct Judge<'run, 'a> {
    world: &'run mut World<'a>,
    leeway: Leeway<'run>,
    /// What both runs' paths depend on, up to the point that is being compared.
    control: Taint,
    tainted: Taint,
    is_open: bool,
    is_loose: bool,
    /// Those that have been met at this point and not yet followed.
    links: Vec<Link>,
    /// For contents that have been compared at an earlier point, the links within them.
    compared: FxHashMap<(Link, [usize; 2], u64), Rc<[Link]>>,
    work: u64,
}

/// `before` must have left its function, or be in a call that does not return. Also gives the
/// number of bytes that were compared.
pub(crate) fn judge(
    world: &mut World<'_>,
    before: &Run,
    after: &Run,
    leeway: Leeway<'_>,
) -> (Fit, u64) {
    let mut judge = Judge {
        world,
        leeway,
        control: Taint::empty(),
        tainted: Taint::empty(),
        is_open: false,
        is_loose: false,
        links: Vec::new(),
        compared: FxHashMap::default(),
        work: 0,
    };
    let fit = match judge.runs(before, after) {
        Err(mismatch) => Fit::Differs(mismatch),
        Ok(()) if !judge.tainted.is_empty() => Fit::Tainted(judge.tainted),
        Ok(()) if judge.is_open => Fit::Open,
        Ok(()) => Fit::Refines { is_loose: judge.is_loose },
    };
    (fit, judge.work)
}

fn view(snapshot: &Snapshot, object: ObjectId) -> Option<&View> {
    snapshot.iter().find(|view| view.object == object)
}

impl Judge<'_, '_> {
    fn runs(&mut self, before: &Run, after: &Run) -> Result<(), Mismatch> {
        let (old, new) = (&before.log.events, &after.log.events);
        for (index, (old, new)) in old.iter().zip(new).enumerate() {
            self.control = old.control | new.control;
            let at = |difference| Mismatch { event: Some(index), difference };
            if old.callee != new.callee || old.arguments.len() != new.arguments.len() {
                let are_texts =
                    matches!((&old.callee, &new.callee), (Callee::Output(_), Callee::Output(_)));
                let is_known =
                    old.is_known || new.is_known || old.is_output && new.is_output && !are_texts;
                return self.report(guess_if(is_known), || Difference::Calls).map_err(at);
            }
            self.event(old, new).map_err(at)?;
        }
        let common = old.len().min(new.len());
        let control =
            |run: &Run| run.log.events.get(common).map_or(run.log.control, |event| event.control);
        self.control = control(before) | control(after);
        let odd = old.get(common).or(new.get(common));
        let difference = match (&before.exit, &after.exit) {
            _ if new.len() > old.len() => Difference::Calls,
            (_, Err(Stop::Undecided(_) | Stop::Diverged)) => {
                self.is_open = true;
                return Ok(());
            }
            (_, Err(Stop::Undefined(kind))) => Difference::Undefined(*kind),
            _ if new.len() < old.len() => Difference::Calls,
            (Ok(old), Ok(new)) => {
                return self
                    .exit([old, new], [before, after])
                    .map_err(|difference| Mismatch { event: None, difference });
            }
            (Err(Stop::NeverReturns), Err(Stop::NeverReturns)) => return Ok(()),
            _ => Difference::Ending,
        };
        let checked = self.report(guess_if(odd.is_some_and(|event| event.is_known)), || difference);
        checked.map_err(|difference| Mismatch { event: odd.map(|_| common), difference })
    }

    /// Fails unless the difference depends on something that LLVM may change.
    fn report(&mut self, taint: Taint, difference: impl FnOnce() -> Difference) -> Check {
        let taint = (taint | self.control) & self.leeway.taints;
        self.tainted |= taint;
        if taint.is_empty() { Err(difference()) } else { Ok(()) }
    }

    fn event(&mut self, old: &Event, new: &Event) -> Check {
        let snapshots = [&old.memory, &new.memory];
        self.control |= guess_if(old.is_known);
        for (index, (old_argument, new_argument)) in
            old.arguments.iter().zip(&new.arguments).enumerate()
        {
            if !old_argument.is_copied {
                let pending = self.links.len();
                self.datum(&old_argument.datum, &new_argument.datum)
                    .map_err(|_| Difference::Calls)?;
                self.links.truncate(pending);
            }
            let pointers = [old_argument, new_argument].map(|it| it.datum.scalar().pointer());
            if let ([Some(a), Some(b)], 1..) = (pointers, old_argument.reads) {
                let place = |offset| match !matches!(a.object, ObjectId::Local(_))
                    && a.object == b.object
                {
                    true => Location::Memory(a.plus(offset).place()),
                    false => Location::Argument { index, offset },
                };
                self.contents(snapshots, [a.place(), b.place()], old_argument.reads, place)?;
            }
        }
        if old.reads_everything {
            self.shared_memory(snapshots, true)?;
            self.follow_links(snapshots)?;
        }
        self.links.clear();
        Ok(())
    }

    fn exit(&mut self, completions: [&Completion; 2], runs: [&Run; 2]) -> Check {
        match completions {
            [Completion::Returns(_), Completion::Returns(_)] if self.leeway.ignores_result => {}
            [Completion::Returns(old), Completion::Returns(new)] => self.datum(old, new)?,
            [Completion::Unwinds(_), Completion::Unwinds(_)] => {}
            _ => return self.report(Taint::empty(), || Difference::Ending),
        }
        let snapshots = runs.map(|run| &run.memory);
        self.shared_memory(snapshots, false)?;
        self.follow_links(snapshots)?;
        let is_lost = |(place, old): &(&Pointer, &Accesses)| {
            let new = runs[1].log.atomicity.get(place).copied().unwrap_or_default();
            let plain = Accesses::READ | Accesses::WRITE;
            // A plain load that is added beside an atomic one may be one whose result is not used.
            old.contains(Accesses::ATOMIC_WRITE)
                && !old.contains(Accesses::WRITE)
                && new.contains(Accesses::WRITE)
                || old.contains(Accesses::ATOMIC_READ)
                    && !old.intersects(plain)
                    && (new - plain).is_empty()
                    && new.contains(Accesses::READ)
        };
        let lost = runs[0].log.atomicity.iter().filter(is_lost).map(|(place, _)| *place);
        match lost.min_by_key(|place| self.world.address(*place)) {
            Some(place) => self.report(Taint::empty(), || Difference::Atomicity(place)),
            None => Ok(()),
        }
    }

    fn datum(&mut self, old: &Datum, new: &Datum) -> Check {
        if old.lanes.len() != new.lanes.len() {
            self.is_open = true;
            return Ok(());
        }
        for (old_lane, new_lane) in old.lanes.iter().zip(new.lanes.iter()) {
            if let Err(taint) = self.scalar(old_lane, new_lane, old.taint) {
                let difference = || {
                    if *new_lane == Scalar::Poison { Difference::Poison } else { Difference::Value }
                };
                self.report(taint | old.taint | new.taint, difference)?;
            }
        }
        Ok(())
    }

    /// Fails with any taint that the comparison itself adds. `taint` is that of `old`.
    fn scalar(&mut self, old: &Scalar, new: &Scalar, taint: Taint) -> Result<(), Taint> {
        let fits = match (old, new) {
            (Scalar::Poison, _) => true,
            (Scalar::Unknown, _) | (_, Scalar::Unknown) => {
                self.is_open = true;
                true
            }
            (_, Scalar::Poison) => false,
            (Scalar::Undef, _) => true,
            (Scalar::Partial(known), Scalar::Undef) => {
                self.is_loose = true;
                taint.contains(Taint::UNDEF) && known.unknown.is_ones()
            }
            (_, Scalar::Undef) => false,
            (Scalar::Pointer(old), Scalar::Pointer(new)) => {
                return self.pointer(old.place(), new.place());
            }
            (Scalar::Pointer(pointer), Scalar::Bits(bits))
            | (Scalar::Bits(bits), Scalar::Pointer(pointer)) => {
                self.fixed_address(*pointer).is_some_and(|it| Bits::new(bits.width(), it) == *bits)
            }
            (Scalar::Bits(old), Scalar::Bits(new)) if old.width() != new.width() => {
                self.is_open = true;
                true
            }
            (Scalar::Bits(old), Scalar::Bits(new)) => old == new,
            (Scalar::Partial(known), Scalar::Bits(new)) if known.bits.width() == new.width() => {
                self.is_loose = true;
                new.and(&known.unknown.not()) == known.bits
            }
            (Scalar::Partial(_), _) => true,
            (_, Scalar::Partial(_)) => {
                self.is_open = true;
                true
            }
        };
        if fits { Ok(()) } else { Err(Taint::empty()) }
    }

    fn fixed_address(&mut self, pointer: Pointer) -> Option<u64> {
        if self.world.is_movable(pointer.object) { None } else { self.world.address(pointer) }
    }

    fn pointer(&mut self, old: Pointer, new: Pointer) -> Result<(), Taint> {
        let is_function = |it: Pointer| matches!(it.object, ObjectId::Global(name) if self.world.header(name).is_some_and(|it| it.signature().is_some()));
        let fits = match (old.object, new.object) {
            _ if !self.world.is_movable(old.object) => {
                old == new
                    || self
                        .fixed_address(old)
                        .zip(self.fixed_address(new))
                        .is_some_and(|(a, b)| a == b)
            }
            // LLVM gives a block that it has removed the address 1.
            (ObjectId::Label(_), ObjectId::Absolute(_)) => new.offset == 1,
            (_, ObjectId::Null | ObjectId::Absolute(_)) => false,
            (ObjectId::Global(a), ObjectId::Global(b)) if a == b && a.number().is_none() => {
                old == new
            }
            _ if is_function(old) && old != new => {
                // Functions that do the same may be merged.
                return Err(if self.world.scope == Scope::Module {
                    Taint::ADDRESS
                } else {
                    Taint::empty()
                });
            }
            _ => {
                self.links.push([old, new]);
                true
            }
        };
        if fits { Ok(()) } else { Err(Taint::empty()) }
    }

    fn cell(&mut self, old: Cell, new: Cell) -> Result<(), Taint> {
        if old.byte == new.byte && matches!(old.byte, Byte::Bits(_) | Byte::Input(_) | Byte::Undef)
        {
            return Ok(());
        }
        let [old, new] = [old, new].map(|cell| self.world.filled(cell));
        let fit = match (old.byte, new.byte) {
            (Byte::Pointer(a, 0), Byte::Pointer(b, 0)) => self.pointer(a.place(), b.place()),
            (Byte::Pointer(a, i), Byte::Pointer(_, j))
                if i == j && self.world.is_movable(a.object) =>
            {
                Ok(())
            }
            bytes => {
                let [a, b] = <[Byte; 2]>::from(bytes).map(|byte| match byte {
                    Byte::Bits(bits) => Scalar::int(8, bits.into()),
                    Byte::Partial { bits, unknown } => {
                        Scalar::partial(&Bits::new(8, bits.into()), Bits::new(8, unknown.into()))
                    }
                    Byte::Pointer(pointer, index) => match self.fixed_address(pointer) {
                        Some(address) => {
                            Scalar::int(8, address.unbounded_shr(8 * u32::from(index)))
                        }
                        None => Scalar::Pointer(pointer),
                    },
                    Byte::Undef => Scalar::Undef,
                    Byte::Poison => Scalar::Poison,
                    Byte::Input(_) | Byte::Unknown => Scalar::Unknown,
                });
                self.scalar(&a, &b, old.taint)
            }
        };
        fit.map_err(|taint| taint | old.taint | new.taint)
    }

    /// The objects that both runs have. A callee sees only the public ones.
    fn shared_memory(&mut self, [old, new]: [&Snapshot; 2], is_for_callee: bool) -> Check {
        let only_new = new.iter().filter(|it| view(old, it.object).is_none());
        for either in old.iter().chain(only_new) {
            let object = either.object;
            let is_seen = if is_for_callee {
                self.world.is_public(object)
            } else {
                self.world.is_shared(object)
            };
            let is_hidden =
                view(old, object).is_some_and(|it| it.is_hidden || it.life != Life::Live);
            if !is_seen
                || is_hidden
                || self.leeway.unread.contains(&object)
                || self.world.is_movable(object)
            {
                continue;
            }
            if view(new, object).is_some_and(|it| it.life != Life::Live) {
                self.report(Taint::empty(), || Difference::Freed(Pointer::new(object, 0)))?;
                continue;
            }
            let start = Pointer::new(object, either.bounds.start.max(i64::MIN / 2));
            self.contents([old, new], [start; 2], u64::MAX, |offset| {
                Location::Memory(start.plus(offset))
            })?;
        }
        Ok(())
    }

    /// Compares the movable objects that can be reached from what has been compared.
    fn follow_links(&mut self, snapshots: [&Snapshot; 2]) -> Check {
        let mut followed = FxHashSet::default();
        while let Some(link) = self.links.pop() {
            if followed.insert(link)
                && view(snapshots[0], link[0].object).is_some_and(|it| !it.is_hidden)
            {
                self.contents(snapshots, link, u64::MAX, |offset| Location::Allocated { offset })?;
            }
        }
        Ok(())
    }

    /// Compares at most `limit` bytes behind each pointer of `link`.
    fn contents(
        &mut self,
        snapshots: [&Snapshot; 2],
        link: Link,
        limit: u64,
        place: impl Fn(i64) -> Location,
    ) -> Check {
        let is_same_object =
            link[0].object == link[1].object && !self.world.is_movable(link[0].object);
        let pristine = |view: &View| View {
            contents: view.contents.pristine(),
            life: Life::Live,
            ..view.clone()
        };
        let (old, new) = match [0, 1].map(|side| view(snapshots[side], link[side].object)) {
            [Some(old), Some(new)] => (old, new),
            [Some(old), None] if is_same_object => (old, &pristine(old)),
            [None, Some(new)] if is_same_object => (&pristine(new), new),
            _ => return Ok(()),
        };
        if old.life != Life::Live {
            return Ok(());
        }
        let key = (link, [old, new].map(|view| view.contents.identity()), limit);
        if let Some(links) = self.compared.get(&key) {
            self.links.extend_from_slice(links);
            return Ok(());
        }
        let views = [old, new];
        let room = |side: usize| views[side].bounds.end.saturating_sub(link[side].offset);
        let end = room(0).min(room(1)).min(i64::try_from(limit).unwrap_or(i64::MAX));
        let stored = |side: usize| {
            let start = link[side].offset;
            views[side]
                .contents
                .stored_offsets(start..start.saturating_add(end))
                .map(move |it| it - start)
        };
        let leading = 0..if is_same_object { 0 } else { end.min(LEADING_BYTES) };
        let mut offsets: Vec<_> = leading.chain(stored(0)).chain(stored(1)).collect();
        offsets.sort_unstable();
        offsets.dedup();
        self.work += offsets.len() as u64;
        let cell =
            |side: usize, offset: i64| views[side].contents.cell(link[side].plus(offset).offset);
        let earlier = self.links.len();
        for offset in offsets {
            let Err(taint) = self.cell(cell(0, offset), cell(1, offset)) else { continue };
            let start = (offset - link[0].plus(offset).offset.rem_euclid(SHOWN_BYTES)).max(0);
            let shown = start..(start + SHOWN_BYTES).min(end);
            let bytes = [0, 1].map(|side| {
                shown.clone().map(|it| self.world.filled(cell(side, it)).byte).collect()
            });
            self.report(taint, || Difference::Memory { place: place(start), bytes })?;
        }
        self.compared.insert(key, self.links[earlier..].into());
        Ok(())
    }
}

fn guess_if(is_known: bool) -> Taint {
    if is_known { Taint::GUESS } else { Taint::empty() }
}
