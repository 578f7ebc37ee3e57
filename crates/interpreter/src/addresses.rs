//! Integer addresses for the objects that both runs share.
//!
//! Each gets a slot of its own when its address is first needed, and starts in the middle of it.
//! The slots lie where no sampled integer is likely to point.

use rustc_hash::FxHashMap;

use crate::value::{ObjectId, Pointer, mask, signed};

#[derive(Default)]
pub(crate) struct Addresses {
    /// By the width of the pointer.
    slots: FxHashMap<u32, Vec<ObjectId>>,
}

/// How far a pointer of `width` bits can stray from the start of its object, either way.
pub(crate) fn reach(width: u32) -> i64 {
    match width {
        48.. => 1 << 36,
        32.. => 1 << 19,
        _ => 1 << width.saturating_sub(8),
    }
}

/// The number of the first slot, and how many there are.
fn slot_range(width: u32) -> (u128, usize) {
    let all = (1 << width.min(50)) / (2 * reach(width) as u128);
    (all * 5 / 16 + 1, all as usize / 8)
}

impl Addresses {
    pub(crate) fn address(&mut self, pointer: Pointer, width: u32) -> Option<u128> {
        if matches!(pointer.object, ObjectId::Null | ObjectId::Absolute(_)) {
            return Some(pointer.offset as u128 & mask(width));
        }
        let (reach, (first, count)) = (reach(width), slot_range(width));
        let slots = self.slots.entry(width).or_default();
        let known = slots.iter().position(|&object| object == pointer.object);
        if known.is_none() && slots.len() < count {
            slots.push(pointer.object);
        } else if known.is_none() {
            return None;
        }
        let start = (2 * (first + known.unwrap_or(slots.len() - 1) as u128) + 1) * reach as u128;
        (-reach..reach)
            .contains(&pointer.offset)
            .then(|| start.wrapping_add_signed(pointer.offset.into()))
    }

    pub(crate) fn pointer(&self, address: u128, width: u32, address_space: u32) -> Pointer {
        let (reach, (first, _)) = (reach(width), slot_range(width));
        let (slot, within) = (address / (2 * reach as u128), address % (2 * reach as u128));
        let slot = slot.checked_sub(first).and_then(|slot| usize::try_from(slot).ok());
        match slot.and_then(|slot| self.slots.get(&width)?.get(slot)) {
            Some(&object) => Pointer { object, offset: within as i64 - reach },
            None if address == 0 => Pointer::to(ObjectId::Null),
            None => Pointer {
                object: ObjectId::Absolute(address_space),
                offset: signed(address, width) as i64,
            },
        }
    }
}
