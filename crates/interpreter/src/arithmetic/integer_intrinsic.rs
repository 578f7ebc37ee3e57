//! The intrinsics that map integers to an integer.

use ir::Opcode;

use super::integer::overflowing;
use crate::value::{Scalar, mask, signed};

/// Takes the operands' width and up to three operands. `None` is poison.
pub(crate) type Formula = fn(u32, [u128; 3]) -> Option<u128>;

/// `name` is without `llvm.` and the types.
pub(crate) fn formula(name: &str) -> Option<Formula> {
    Some(match name {
        "abs" => |width, [a, is_strict, _]| {
            (is_strict == 0 || a != 1 << (width - 1)).then(|| signed(a, width).unsigned_abs())
        },
        "umax" => |_, [a, b, _]| Some(a.max(b)),
        "umin" => |_, [a, b, _]| Some(a.min(b)),
        "smax" => |width, [a, b, _]| Some(signed(a, width).max(signed(b, width)) as u128),
        "smin" => |width, [a, b, _]| Some(signed(a, width).min(signed(b, width)) as u128),
        "ucmp" => |_, [a, b, _]| Some(a.cmp(&b) as i128 as u128),
        "scmp" => |width, [a, b, _]| Some(signed(a, width).cmp(&signed(b, width)) as i128 as u128),
        "ctpop" => |_, [a, ..]| Some(a.count_ones().into()),
        "ctlz" => |width, [a, is_strict, _]| {
            (is_strict == 0 || a != 0).then(|| (a.leading_zeros() + width).wrapping_sub(128).into())
        },
        "cttz" => |width, [a, is_strict, _]| {
            (is_strict == 0 || a != 0).then(|| a.trailing_zeros().min(width).into())
        },
        "bswap" => |width, [a, ..]| Some(a.swap_bytes() >> (128 - width)),
        "bitreverse" => |width, [a, ..]| Some(a.reverse_bits() >> (128 - width)),
        "fshl" => |width, [high, low, by]| {
            let by = (by % u128::from(width)) as u32;
            Some(high << by | low.unbounded_shr(width - by))
        },
        "fshr" => |width, [high, low, by]| {
            let by = (by % u128::from(width)) as u32;
            Some(high.unbounded_shl(width - by) | low >> by)
        },
        "uadd.sat" => |width, [a, b, _]| Some(a.saturating_add(b).min(mask(width))),
        "usub.sat" => |_, [a, b, _]| Some(a.saturating_sub(b)),
        "sadd.sat" => {
            |width, [a, b, _]| Some(clamp(signed(a, width).saturating_add(signed(b, width)), width))
        }
        "ssub.sat" => {
            |width, [a, b, _]| Some(clamp(signed(a, width).saturating_sub(signed(b, width)), width))
        }
        "ushl.sat" => |width, [a, by, _]| {
            (by < width.into()).then(|| a.saturating_mul(1 << by).min(mask(width)))
        },
        "sshl.sat" => |width, [a, by, _]| {
            let doubled = || (0..by).fold(signed(a, width), |a, _| a.saturating_mul(2));
            (by < width.into()).then(|| clamp(doubled(), width))
        },
        _ => return None,
    })
}

pub(crate) fn apply(formula: Formula, from: u32, to: u32, operands: [Scalar; 3]) -> Scalar {
    match operands.map(Scalar::known) {
        [Some(a), Some(b), Some(c)] => {
            formula(from, [a, b, c]).map_or(Scalar::Poison, |bits| Scalar::wrapping(bits, to))
        }
        _ => Scalar::tainted(&operands).unwrap_or(Scalar::Indeterminate),
    }
}

/// The two results of `llvm.sadd.with.overflow` and its kin.
pub(crate) fn with_overflow(
    opcode: Opcode,
    is_signed: bool,
    width: u32,
    operands: [Scalar; 2],
) -> [Scalar; 2] {
    let [Some(a), Some(b)] = operands.map(Scalar::known) else {
        return [Scalar::tainted(&operands).unwrap_or(Scalar::Indeterminate); 2];
    };
    let (result, unsigned, signed) = overflowing(opcode, width, a, b);
    [Scalar::exact(result), if is_signed { signed } else { unsigned }.into()]
}

/// The signed integer of `width` bits that is nearest to `number`.
pub(super) fn clamp(number: i128, width: u32) -> u128 {
    let greatest = mask(width - 1) as i128;
    number.clamp(!greatest, greatest) as u128
}
