//! The bits of a vector or scalar, cut into lanes of another width.

use crate::bits::Bits;
use crate::datum::Lanes;
use crate::value::Scalar;

/// `lanes` of `from` bits each, as lanes of `to` bits. None of them is a pointer.
pub(crate) fn repack(mut lanes: Vec<Scalar>, from: u32, to: u32, big_endian: bool) -> Lanes {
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
    if let Some(poison) = Scalar::poison_among(parts) {
        return poison;
    }
    if parts.iter().all(|part| *part == Scalar::Undef) {
        return Scalar::Undef;
    }
    let (mut bits, mut unknown) = (Bits::zero(width), Bits::zero(width));
    for (part, index) in parts.iter().zip(first..) {
        let at = index * lane_width;
        let place = |part: Bits| {
            part.lshr(start.saturating_sub(at)).resize(width).shl(at.saturating_sub(start))
        };
        let (part, part_unknown) = part.known_bits(lane_width);
        (bits, unknown) = (bits.or(&place(part)), unknown.or(&place(part_unknown)));
    }
    Scalar::partial(&bits, unknown)
}
