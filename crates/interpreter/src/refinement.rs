//! Whether the run of the changed function is one that the original's run allows.

use crate::memory::Byte;
use crate::run::{Contents, Event, Exit, Passed, Run, Snapshot};
use crate::stop::Stop;
use crate::value::{ObjectId, Pointer, Scalar};
use crate::world::World;

/// How many bytes a finding shows around the first that differs.
const SHOWN_BYTES: i64 = 4;

pub(crate) enum Fit {
    Refines,
    /// Nothing is amiss, but one of the runs left something open.
    Open,
    Differs(Mismatch),
}

/// The first thing that tells the runs apart.
pub(crate) struct Mismatch {
    /// The index of the event, which one run may lack; `None` for the exit.
    pub(crate) event: Option<usize>,
    pub(crate) memory: Option<MemoryMismatch>,
}

pub(crate) struct MemoryMismatch {
    pub(crate) place: Whereabouts,
    pub(crate) bytes: [Vec<Byte>; 2],
}

pub(crate) enum Whereabouts {
    Shared(Pointer),
    /// Behind the argument at `index`, or the result.
    Behind {
        index: usize,
        offset: usize,
    },
}

/// `Err(None)` is a difference in something other than memory.
type Check = Result<(), Option<MemoryMismatch>>;

struct Judge<'run, 'a> {
    world: &'run mut World<'a>,
    is_open: bool,
}

/// `before` must have left its function, or be in a call that does not return.
pub(crate) fn judge(world: &mut World<'_>, before: &Run, after: &Run) -> Fit {
    let mut judge = Judge { world, is_open: false };
    let (old, new) = (&before.log.events, &after.log.events);
    for (index, (old, new)) in old.iter().zip(new).enumerate() {
        if let Err(memory) = judge.event(old, new) {
            return Fit::Differs(Mismatch { event: Some(index), memory });
        }
    }
    let check = match (&before.exit, &after.exit) {
        _ if new.len() > old.len() => {
            return Fit::Differs(Mismatch { event: Some(old.len()), memory: None });
        }
        (_, Err(Stop::Undecided(_) | Stop::Unsupported(_) | Stop::Diverged)) => return Fit::Open,
        _ if new.len() < old.len() => {
            return Fit::Differs(Mismatch { event: Some(new.len()), memory: None });
        }
        (Ok(Exit::Returns(old)), Ok(Exit::Returns(new))) => judge
            .passed(0, old, new)
            .and_then(|()| judge.memory(&before.memory, &after.memory, World::outlives_call)),
        (Ok(Exit::Unwinds), Ok(Exit::Unwinds)) => {
            judge.memory(&before.memory, &after.memory, World::is_public)
        }
        (Err(Stop::NoReturn), Err(Stop::NoReturn)) => Ok(()),
        _ => Err(None),
    };
    match check {
        Err(memory) => Fit::Differs(Mismatch { event: None, memory }),
        Ok(()) if judge.is_open => Fit::Open,
        Ok(()) => Fit::Refines,
    }
}

impl<'a> Judge<'_, 'a> {
    fn event(&mut self, old: &Event, new: &Event) -> Check {
        if old.callee != new.callee || old.arguments.len() != new.arguments.len() {
            return Err(None);
        }
        for (index, (old, new)) in old.arguments.iter().zip(&new.arguments).enumerate() {
            self.passed(index, old, new)?;
        }
        match (&old.memory, &new.memory) {
            (Some(old), Some(new)) => self.memory(old, new, World::is_public),
            _ => Ok(()),
        }
    }

    fn passed(&mut self, index: usize, old: &Passed, new: &Passed) -> Check {
        let widths =
            |passed: &Passed| passed.shape.leaves.iter().map(|it| it.width).collect::<Vec<_>>();
        if old.ty != new.ty && widths(old) != widths(new) {
            self.is_open = true;
            return Ok(());
        }
        for (lane, leaf) in old.shape.leaves.iter().enumerate().filter(|_| !old.is_copied) {
            if !self.scalar(old.value.lane(lane), new.value.lane(lane), leaf.width) {
                return Err(None);
            }
        }
        let mut bytes = old.pointee.iter().zip(&new.pointee);
        let Some(first) = bytes.position(|(&old, &new)| !self.byte(old, new)) else {
            return Ok(());
        };
        let offset = first - first % SHOWN_BYTES as usize;
        let shown = |passed: &Passed| {
            passed.pointee[offset..].iter().take(SHOWN_BYTES as usize).copied().collect()
        };
        Err(Some(MemoryMismatch {
            place: Whereabouts::Behind { index, offset },
            bytes: [shown(old), shown(new)],
        }))
    }

    fn scalar(&mut self, old: Scalar, new: Scalar, width: u32) -> bool {
        match (self.world.integer_of(old, width), self.world.integer_of(new, width)) {
            // LLVM replaces `undef` by values that may be poison, and is not blamed for that.
            (Scalar::Poison | Scalar::Undef, _) => true,
            (Scalar::Indeterminate, _) | (_, Scalar::Indeterminate) => {
                self.is_open = true;
                true
            }
            (Scalar::Pointer(old), Scalar::Pointer(new)) if old.object == new.object => {
                old.offset == new.offset || !self.world.outlives_call(old.object)
            }
            (Scalar::Pointer(_), _) => true,
            (Scalar::Bits { unknown, .. }, Scalar::Undef) => unknown != 0,
            (_, Scalar::Poison) => false,
            (Scalar::Bits { bits, unknown }, new) => {
                let (new_bits, new_unknown) = new.split(width);
                self.is_open |= new_unknown & !unknown != 0;
                (bits ^ new_bits) & !(unknown | new_unknown) == 0
            }
        }
    }

    fn byte(&mut self, old: Byte, new: Byte) -> bool {
        if old == new && old != Byte::Indeterminate {
            return true;
        }
        let [old, new] = [old, new].map(|byte| match self.world.flatten(byte) {
            Byte::Bits { bits, unknown } => Scalar::partial(bits.into(), unknown.into(), 8),
            Byte::Undef => Scalar::Undef,
            Byte::Poison => Scalar::Poison,
            Byte::Indeterminate => Scalar::Indeterminate,
            Byte::Pointer { .. } | Byte::Input(_) => Scalar::unknown(8),
        });
        self.scalar(old, new, 8)
    }

    fn memory(
        &mut self,
        old: &Snapshot,
        new: &Snapshot,
        is_seen: fn(&World<'a>, ObjectId) -> bool,
    ) -> Check {
        let mut written: Vec<_> =
            old.iter().chain(new).filter(|it| !it.stored.is_empty()).collect();
        let mut seen = rustc_hash::FxHashSet::default();
        written.retain(|it| seen.insert(it.object) && is_seen(self.world, it.object));
        let sides = [old, new].map(|side| {
            side.iter().map(|it| (it.object, it)).collect::<rustc_hash::FxHashMap<_, _>>()
        });
        for either in written {
            let contents = sides.each_ref().map(|side| side.get(&either.object).copied());
            if contents[0].is_none_or(|old| old.is_live) {
                self.object(either, contents)?;
            }
        }
        Ok(())
    }

    /// A run that never touched the object has no contents for it.
    fn object(&mut self, either: &Contents, sides: [Option<&Contents>; 2]) -> Check {
        let place = |offset| Pointer { object: either.object, offset };
        let byte = |side: Option<&Contents>, offset| {
            let stored = side.and_then(|side| side.stored.get(&offset).copied());
            stored.unwrap_or_else(|| side.unwrap_or(either).initial.byte(place(offset)))
        };
        let mut offsets: Vec<_> =
            sides.iter().flatten().flat_map(|it| it.stored.keys().copied()).collect();
        offsets.sort_unstable();
        offsets.dedup();
        let differs = |&offset: &i64| !self.byte(byte(sides[0], offset), byte(sides[1], offset));
        let Some(first) = offsets.into_iter().find(differs) else { return Ok(()) };
        let start = first - first.rem_euclid(SHOWN_BYTES);
        let shown = |side| (0..SHOWN_BYTES).map(|index| byte(side, start + index)).collect();
        Err(Some(MemoryMismatch {
            place: Whereabouts::Shared(place(start)),
            bytes: sides.map(shown),
        }))
    }
}
