//! The intrinsics that map integers to an integer.

use std::cmp::{max_by, min_by};

use ir::{Intrinsic, Opcode};

use super::integer::overflows;
use crate::bits::Bits;
use crate::value::Scalar;

/// Takes up to three operands, the last one repeated. `None` is poison. The result's sign is
/// extended to the width of the call.
pub(crate) type Formula = fn([&Bits; 3]) -> Option<Bits>;

pub(crate) fn formula(intrinsic: Intrinsic) -> Option<Formula> {
    Some(match intrinsic {
        Intrinsic::Abs => |[a, is_strict, _]| {
            (is_strict.is_zero() || *a != Bits::sign_bit(a.width())).then(|| a.abs())
        },
        Intrinsic::Umax => |[a, b, _]| Some(max_by(a, b, |a, b| a.cmp_unsigned(b)).clone()),
        Intrinsic::Umin => |[a, b, _]| Some(min_by(a, b, |a, b| a.cmp_unsigned(b)).clone()),
        Intrinsic::Smax => |[a, b, _]| Some(max_by(a, b, |a, b| a.cmp_signed(b)).clone()),
        Intrinsic::Smin => |[a, b, _]| Some(min_by(a, b, |a, b| a.cmp_signed(b)).clone()),
        Intrinsic::Ucmp => |[a, b, _]| Some(Bits::from_i64(2, a.cmp_unsigned(b) as i64)),
        Intrinsic::Scmp => |[a, b, _]| Some(Bits::from_i64(2, a.cmp_signed(b) as i64)),
        Intrinsic::Ctpop => |[a, ..]| Some(Bits::new(a.width(), a.count_ones().into())),
        Intrinsic::Ctlz => |[a, is_strict, _]| {
            (is_strict.is_zero() || !a.is_zero())
                .then(|| Bits::new(a.width(), a.leading_zeros().into()))
        },
        Intrinsic::Cttz => |[a, is_strict, _]| {
            (is_strict.is_zero() || !a.is_zero())
                .then(|| Bits::new(a.width(), a.trailing_zeros().into()))
        },
        Intrinsic::Bswap => |[a, ..]| Some(reverse_bytes(a, |byte| byte)),
        Intrinsic::Bitreverse => |[a, ..]| {
            let whole = a.width().next_multiple_of(8);
            let reversed = reverse_bytes(&a.resize(whole), u8::reverse_bits);
            Some(reversed.lshr(whole - a.width()).resize(a.width()))
        },
        Intrinsic::Clmul => |[a, b, _]| {
            let places = (0..b.width()).filter(|&place| b.bit(place));
            Some(places.fold(Bits::zero(a.width()), |sum, place| sum.xor(&a.shl(place))))
        },
        Intrinsic::Fshl => {
            |[high, low, by]| Some(high.shl(rotation(by)).or(&low.lshr(by.width() - rotation(by))))
        }
        Intrinsic::Fshr => {
            |[high, low, by]| Some(high.shl(by.width() - rotation(by)).or(&low.lshr(rotation(by))))
        }
        Intrinsic::UaddSat => |[a, b, _]| {
            Some(if overflows(Opcode::Add, false, a, b) { Bits::ones(a.width()) } else { a.add(b) })
        },
        Intrinsic::UsubSat => |[a, b, _]| {
            Some(if overflows(Opcode::Sub, false, a, b) { Bits::zero(a.width()) } else { a.sub(b) })
        },
        Intrinsic::SaddSat => {
            |[a, b, _]| Some(if overflows(Opcode::Add, true, a, b) { limit(a) } else { a.add(b) })
        }
        Intrinsic::SsubSat => {
            |[a, b, _]| Some(if overflows(Opcode::Sub, true, a, b) { limit(a) } else { a.sub(b) })
        }
        Intrinsic::UshlSat => |[a, by, _]| {
            let by = shift(by)?;
            Some(if a.shl(by).lshr(by) == *a { a.shl(by) } else { Bits::ones(a.width()) })
        },
        Intrinsic::SshlSat => |[a, by, _]| {
            let by = shift(by)?;
            Some(if a.shl(by).ashr(by) == *a { a.shl(by) } else { limit(a) })
        },
        _ => return None,
    })
}

/// The operation of `llvm.sadd.with.overflow` or one of its kin, and whether it is signed.
pub(crate) fn with_overflow(intrinsic: Intrinsic) -> Option<(Opcode, bool)> {
    Some(match intrinsic {
        Intrinsic::SaddWithOverflow => (Opcode::Add, true),
        Intrinsic::UaddWithOverflow => (Opcode::Add, false),
        Intrinsic::SsubWithOverflow => (Opcode::Sub, true),
        Intrinsic::UsubWithOverflow => (Opcode::Sub, false),
        Intrinsic::SmulWithOverflow => (Opcode::Mul, true),
        Intrinsic::UmulWithOverflow => (Opcode::Mul, false),
        _ => return None,
    })
}

/// Whether the formula gives a value for all operands, given its flag if it has one.
pub(crate) fn is_total(intrinsic: Intrinsic, last: &Scalar) -> bool {
    match intrinsic {
        Intrinsic::Abs | Intrinsic::Ctlz | Intrinsic::Cttz => *last == false.into(),
        Intrinsic::UshlSat | Intrinsic::SshlSat => last.bits().and_then(shift).is_some(),
        _ => true,
    }
}

pub(crate) fn apply(formula: Formula, is_total: bool, width: u32, operands: &[Scalar]) -> Scalar {
    let operand = |index: usize| operands.get(index).or(operands.last()).and_then(Scalar::bits);
    match [0, 1, 2].map(operand) {
        [Some(a), Some(b), Some(c)] => formula([a, b, c])
            .map_or(Scalar::Poison, |bits| Scalar::Bits(bits.resize_signed(width))),
        _ => Scalar::poison_among(operands)
            .unwrap_or_else(|| if is_total { Scalar::any(width) } else { Scalar::Unknown }),
    }
}

fn reverse_bytes(bits: &Bits, each: fn(u8) -> u8) -> Bits {
    let bytes: Vec<_> =
        (0..bits.width() as usize / 8).rev().map(|it| each(bits.byte(it))).collect();
    Bits::from_le_bytes(bits.width(), &bytes)
}

fn rotation(by: &Bits) -> u32 {
    by.urem(&Bits::new(by.width(), by.width().into())).low() as u32
}

fn shift(by: &Bits) -> Option<u32> {
    u32::try_from(by.saturated()).ok().filter(|&amount| amount < by.width())
}

/// The signed number furthest from zero on the side of `bits`.
fn limit(bits: &Bits) -> Bits {
    let least = Bits::sign_bit(bits.width());
    if bits.is_negative() { least } else { least.not() }
}
