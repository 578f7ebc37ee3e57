//! IEEE 754 arithmetic in `half`, `bfloat`, `float` and `double`.
//!
//! Everything is computed in `f64`. That has over twice the precision of the narrower formats, so
//! rounding its sum, product, quotient or root once more gives the right result.

use ir::{FloatType, Opcode, Predicate, Type};

use super::integer::holds;
use super::integer_intrinsic::clamp;
use crate::value::{Scalar, mask, signed};

/// Classes as `llvm.is.fpclass` and `nofpclass` number them.
pub(crate) mod class {
    pub(crate) const SIGNALING: u32 = 0b00_0000_0001;
    pub(crate) const NAN: u32 = 0b00_0000_0011;
    pub(crate) const INFINITE: u32 = 0b10_0000_0100;
    pub(crate) const SUBNORMAL: u32 = 0b00_1001_0000;
}

/// A float type that the interpreter computes in.
#[derive(Clone, Copy)]
pub(crate) struct Format(FloatType);

/// Maps up to three operands to the result before rounding.
pub(crate) type Formula = fn([f64; 3]) -> f64;

/// `name` is an opcode, or an intrinsic without `llvm.` and the types.
pub(crate) fn formula(name: &str) -> Option<Formula> {
    Some(match name {
        "fadd" => |[a, b, _]| a + b,
        "fsub" => |[a, b, _]| a - b,
        "fmul" => |[a, b, _]| a * b,
        "fdiv" => |[a, b, _]| a / b,
        "frem" => |[a, b, _]| a % b,
        "fpext" | "fptrunc" => |[a, ..]| a,
        "sqrt" => |[a, ..]| a.sqrt(),
        "fma" | "fmuladd" => |[a, b, c]| a.mul_add(b, c),
        "floor" => |[a, ..]| a.floor(),
        "ceil" => |[a, ..]| a.ceil(),
        "trunc" => |[a, ..]| a.trunc(),
        "round" => |[a, ..]| a.round(),
        "rint" | "nearbyint" | "roundeven" => |[a, ..]| a.round_ties_even(),
        "minimum" => |[a, b, _]| minimum(a, b),
        "maximum" => |[a, b, _]| -minimum(-a, -b),
        "minnum" | "minimumnum" => |[a, b, _]| minimum_number(a, b),
        "maxnum" | "maximumnum" => |[a, b, _]| -minimum_number(-a, -b),
        _ => return None,
    })
}

fn minimum(a: f64, b: f64) -> f64 {
    if a.is_nan() || b.is_nan() { f64::NAN } else { std::cmp::min_by(a, b, f64::total_cmp) }
}

fn minimum_number(a: f64, b: f64) -> f64 {
    if a.is_nan() || b.is_nan() { a.min(b) } else { minimum(a, b) }
}

impl Format {
    pub(crate) fn of(ty: Type) -> Option<Self> {
        ty.float_type().filter(|format| format.bits() <= 64).map(Self)
    }

    pub(crate) fn width(self) -> u32 {
        self.0.bits()
    }

    fn sign(self) -> u128 {
        1 << (self.width() - 1)
    }

    fn infinity(self) -> u128 {
        self.0.encode(f64::INFINITY).into()
    }

    /// The bits that every quiet NaN has set.
    fn quiet_nan(self) -> u128 {
        self.infinity() | (self.infinity() >> 1)
    }

    /// The nearest value, ties to even.
    pub(crate) fn constant(self, number: f64) -> Scalar {
        Scalar::exact(if number.is_nan() { self.quiet_nan() } else { self.0.encode(number).into() })
    }

    /// What an operation gives: the sign and the payload of a NaN are up to the target.
    pub(crate) fn result(self, number: f64) -> Scalar {
        if number.is_nan() {
            Scalar::partial(self.quiet_nan(), !self.quiet_nan(), self.width())
        } else {
            self.constant(number)
        }
    }

    pub(crate) fn number(self, scalar: Scalar) -> Option<f64> {
        let (bits, unknown) = scalar.split(self.width());
        (unknown == 0 || bits & self.quiet_nan() == self.quiet_nan())
            .then(|| self.0.decode(bits as u64))
    }

    /// The one bit of [`class`] that `scalar` has.
    pub(crate) fn class(self, scalar: Scalar) -> Option<u32> {
        let (number, (bits, _)) = (self.number(scalar)?, scalar.split(self.width()));
        if number.is_nan() {
            return Some(if bits & self.quiet_nan() == self.quiet_nan() { 2 } else { 1 });
        }
        let from_zero = match bits & self.infinity() {
            0 if number == 0.0 => 0,
            0 => 1,
            _ if number.is_finite() => 2,
            _ => 3,
        };
        Some(if number.is_sign_positive() { 64 << from_zero } else { 32 >> from_zero })
    }

    /// `value` with the sign bit of `sign`, flipped if `negate`.
    pub(crate) fn with_sign(self, value: Scalar, sign: Scalar, negate: bool) -> Scalar {
        let ((a, a_unknown), (b, b_unknown)) =
            (value.split(self.width()), sign.split(self.width()));
        let merge = |magnitude, sign| (magnitude & !self.sign()) | (sign & self.sign());
        let bits = merge(a, if negate { !b } else { b });
        Scalar::partial(bits, merge(a_unknown, b_unknown), self.width())
    }

    /// `uitofp` or `sitofp`.
    pub(crate) fn convert(self, opcode: Opcode, width: u32, bits: u128) -> Scalar {
        let is_negative = opcode == Opcode::SiToFp && signed(bits, width) < 0;
        let mut magnitude = if is_negative { signed(bits, width).unsigned_abs() } else { bits };
        // Rounding to odd first keeps the second rounding right.
        let excess = (128 - magnitude.leading_zeros()).saturating_sub(f64::MANTISSA_DIGITS);
        if self.0 != FloatType::Double && magnitude & mask(excess) != 0 {
            magnitude = (magnitude & !mask(excess)) | 1 << excess;
        }
        self.constant(if is_negative { -(magnitude as f64) } else { magnitude as f64 })
    }
}

/// `a * b + c`, rounded to odd, so that rounding it to a narrower format is like rounding once.
/// The product must be exact.
pub(crate) fn narrow_fma([a, b, c]: [f64; 3]) -> f64 {
    let (product, sum) = (a * b, a * b + c);
    // Knuth's TwoSum.
    let part = sum - product;
    let error = (product - (sum - part)) + (c - part);
    match sum.is_finite() && sum.to_bits() & 1 == 0 {
        true if error > 0.0 => sum.next_up(),
        true if error < 0.0 => sum.next_down(),
        _ => sum,
    }
}

pub(crate) fn compare(predicate: Predicate, a: f64, b: f64) -> bool {
    use Predicate::*;
    let if_unordered = matches!(predicate, Ueq | Une | Ugt | Uge | Ult | Ule | Uno | True);
    a.partial_cmp(&b).map_or(if_unordered, |order| holds(predicate, order))
}

/// The nearest integer towards zero that `width` bits hold, and whether it had to be clamped.
pub(crate) fn to_integer(number: f64, is_signed: bool, width: u32) -> (Scalar, bool) {
    let limit = 2f64.powi(width as i32 - i32::from(is_signed));
    let fits = (if is_signed { -limit } else { 0.0 }..limit).contains(&number.trunc());
    let bits =
        if is_signed { clamp(number as i128, width) } else { mask(width).min(number as u128) };
    (Scalar::wrapping(bits, width), !fits)
}

#[test]
fn narrow_results_are_rounded_once() {
    let (float, mut random) = (Format(FloatType::Float), fastrand::Rng::with_seed(1));
    let bits = |number: f32| Scalar::exact(number.to_bits().into());
    for integer in [(1 << 60) + (1 << 36) + 1, (1 << 60) + (1 << 36), random.u128(..)] {
        assert_eq!(float.convert(Opcode::UiToFp, 128, integer), bits(integer as f32));
    }
    // In `f64` this sum is a tie between two floats, though the exact sum is not.
    let [a, b, c] = [4097.0, 4097.0, 1e-20f32];
    assert_eq!(float.constant(narrow_fma([a, b, c].map(f64::from))), bits(a.mul_add(b, c)));
}
