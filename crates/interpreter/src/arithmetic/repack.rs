//! The bits of a vector or scalar, cut into lanes of another width.

use crate::value::{Lanes, Scalar, mask};

/// `lanes` of `from` bits each, as lanes of `to` bits.
pub(crate) fn repack(lanes: &Lanes, from: u32, to: u32, big_endian: bool) -> Lanes {
    if from == to {
        return lanes.clone();
    }
    let mut lanes = lanes.to_vec();
    // With the first lane in the highest bits, both lists just run the other way.
    if big_endian {
        lanes.reverse();
    }
    let count = lanes.len() as u32 * from / to;
    let mut result: Vec<_> = (0..count).map(|index| cut(&lanes, from, index * to, to)).collect();
    if big_endian {
        result.reverse();
    }
    result.into()
}

fn cut(lanes: &[Scalar], lane_width: u32, start: u32, width: u32) -> Scalar {
    let first = start / lane_width;
    let parts = &lanes[first as usize..(start + width).div_ceil(lane_width) as usize];
    if let Some(taint) = Scalar::tainted(parts) {
        return taint;
    }
    if parts.iter().all(|&part| part == Scalar::Undef) {
        return Scalar::Undef;
    }
    let (mut bits, mut unknown) = (0, 0);
    for (part, index) in parts.iter().zip(first..) {
        let at = index * lane_width;
        let place = |part: u128| {
            (part & mask(lane_width)) >> start.saturating_sub(at) << at.saturating_sub(start)
        };
        let (part, part_unknown) = part.split(lane_width);
        (bits, unknown) = (bits | place(part), unknown | place(part_unknown));
    }
    Scalar::partial(bits, unknown, width)
}
