//! Integer addresses for objects.
//!
//! The objects of the input, the globals and the local objects each have a region of the address
//! space, where no sampled integer is likely to point. An object starts in the middle of a slot.

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Region {
    Input = 1,
    Global = 2,
    Local = 3,
}

/// The width of a slot's offsets, for pointers of `width` bits.
fn slot_bits(width: u32) -> u32 {
    match width {
        48.. => 37,
        32.. => 19,
        _ => width.saturating_sub(7).max(3),
    }
}

/// How far a made-up object extends from its address, either way.
pub(crate) fn reach(width: u32) -> i64 {
    1 << (slot_bits(width) - 2)
}

fn region_bits(width: u32) -> u32 {
    width.min(64).saturating_sub(3)
}

/// `None` if the region is full.
pub(crate) fn slot_address(region: Region, slot: usize, width: u32) -> Option<u64> {
    let start = (slot as u64 + 1) << slot_bits(width);
    (start >> region_bits(width) == 0)
        .then(|| (region as u64) << region_bits(width) | start | 1 << (slot_bits(width) - 1))
}

pub(crate) fn slot_at(region: Region, address: u64, width: u32) -> Option<usize> {
    let within = address.checked_sub((region as u64) << region_bits(width))?;
    let slot = (within >> slot_bits(width))
        .checked_sub(1)
        .filter(|_| within >> region_bits(width) == 0)?;
    usize::try_from(slot).ok()
}
