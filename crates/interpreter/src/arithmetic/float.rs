//! IEEE 754 arithmetic in every format of LLVM, on the bits of the operands.

use std::cmp::Ordering;

use ir::FloatType;
use num_bigint::{BigInt, BigUint};
use rustc_apfloat::ieee::{BFloat, Double, Half, Quad, Single, X87DoubleExtended};
use rustc_apfloat::ppc::DoubleDouble;
use rustc_apfloat::{Float, FloatConvert, Round};

use crate::bits::Bits;

/// Classes as `llvm.is.fpclass` and `nofpclass` number them.
pub(crate) mod class {
    pub(crate) const SIGNALING: u32 = 0b00_0000_0001;
    pub(crate) const QUIET: u32 = 0b00_0000_0010;
    pub(crate) const NAN: u32 = SIGNALING | QUIET;
    pub(crate) const INFINITE: u32 = 0b10_0000_0100;
    pub(crate) const SUBNORMAL: u32 = 0b00_1001_0000;
    pub(crate) const ZERO: u32 = 0b00_0110_0000;
}

/// An operation from floats to a float.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Operation {
    Add,
    Sub,
    Mul,
    Div,
    Rem,
    Fma,
    /// Fused or not, as the target likes.
    MulAdd,
    Sqrt,
    Round(Round),
    /// To the result's format, which may be the same.
    Convert,
    Neg,
    Abs,
    CopySign,
    /// The lesser or greater operand, with -0 below +0.
    Extreme(Ordering, NanRule),
    /// A function of the C library whose rounding is not specified.
    Inexact(&'static str, fn(f64, f64) -> f64),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum NanRule {
    /// `minimum`.
    Propagate,
    /// `minimumnum`.
    Ignore,
    /// `minnum`, whose result for two zeros has varied between releases.
    IgnoreWithEitherZero,
}

/// Evaluates `$body` with `$float` as the type for `$format`.
macro_rules! in_format {
    ($format:expr, $float:ident => $body:expr) => {
        in_format!($format, $float => $body, PpcFp128 => {
            type $float = DoubleDouble;
            $body
        })
    };
    ($format:expr, $float:ident => $body:expr, PpcFp128 => $pair:expr) => {
        in_format!(@ $format, $float => $body, $pair,
            Half Half, BFloat BFloat, Float Single, Double Double, X86Fp80 X87DoubleExtended, Fp128 Quad)
    };
    (@ $format:expr, $float:ident => $body:expr, $pair:expr, $($variant:ident $ty:ident),*) => {
        match $format {
            $(FloatType::$variant => {
                type $float = $ty;
                $body
            })*
            FloatType::PpcFp128 => $pair,
        }
    };
}

impl Operation {
    /// Whether it only moves bits, so that a NaN keeps its payload.
    pub(crate) fn is_bitwise(self) -> bool {
        matches!(self, Self::Neg | Self::Abs | Self::CopySign)
    }

    /// The same for equal operations.
    pub(crate) fn key(self) -> (std::mem::Discriminant<Self>, &'static str) {
        (std::mem::discriminant(&self), if let Self::Inexact(name, _) = self { name } else { "" })
    }

    /// `operands` are in the format `from`, the last one repeated.
    pub(crate) fn apply(self, from: FloatType, to: FloatType, operands: [&Bits; 3]) -> Bits {
        let [a, b, _] = operands;
        let sign = || sign_bit(from);
        match self {
            Self::Convert => narrow(to, widen(from, a)),
            Self::Sqrt => square_root(from, a),
            Self::Inexact(_, function) => from_f64(to, function(to_f64(from, a), to_f64(from, b))),
            // The sign of `ppc_fp128` is in both of its halves.
            Self::Neg if from != FloatType::PpcFp128 => a.xor(&sign()),
            Self::Abs if from != FloatType::PpcFp128 => a.and(&sign().not()),
            Self::CopySign if from != FloatType::PpcFp128 => {
                a.and(&sign().not()).or(&b.and(&sign()))
            }
            _ => in_format!(from, F => {
                let result = self.compute(operands.map(|it| F::from_bits(it.low_u128())));
                Bits::from_u128(from.bits(), result.to_bits())
            }),
        }
    }

    fn compute<F: Float>(self, [a, b, c]: [F; 3]) -> F {
        match self {
            Self::Add => (a + b).value,
            Self::Sub => (a - b).value,
            Self::Mul => (a * b).value,
            Self::Div => (a / b).value,
            Self::Rem => a.c_fmod(b).value,
            Self::Fma | Self::MulAdd => a.mul_add(b, c).value,
            Self::Round(direction) => a.round_to_integral(direction).value,
            Self::Neg => -a,
            Self::Abs => a.abs(),
            Self::CopySign => a.copy_sign(b),
            Self::Extreme(_, rule) if rule != NanRule::Propagate && a.is_nan() => b,
            Self::Extreme(_, rule) if rule != NanRule::Propagate && b.is_nan() => a,
            Self::Extreme(Ordering::Less, _) => a.minimum(b),
            Self::Extreme(..) => a.maximum(b),
            Self::Convert | Self::Sqrt | Self::Inexact(..) => unreachable!("`apply` does {self:?}"),
        }
    }
}

pub(crate) fn sign_bit(format: FloatType) -> Bits {
    let place = if format == FloatType::PpcFp128 { 63 } else { format.bits() - 1 };
    Bits::new(format.bits(), 1).shl(place)
}

/// The bits that every quiet NaN has set.
pub(crate) fn quiet_nan(format: FloatType) -> Bits {
    Bits::from_u128(format.bits(), in_format!(format, F => F::NAN.to_bits()))
}

/// The one bit of [`class`] that the number has.
pub(crate) fn class_of(format: FloatType, bits: &Bits) -> u32 {
    in_format!(format, F => {
        let number = F::from_bits(bits.low_u128());
        let from_zero = match () {
            () if number.is_signaling() => return class::SIGNALING,
            () if number.is_nan() => return class::QUIET,
            () if number.is_zero() => 0,
            () if number.is_denormal() => 1,
            () if number.is_finite() => 2,
            () => 3,
        };
        if number.is_negative() { 32 >> from_zero } else { 64 << from_zero }
    })
}

pub(crate) fn order(format: FloatType, a: &Bits, b: &Bits) -> Option<Ordering> {
    in_format!(format, F => F::from_bits(a.low_u128()).partial_cmp(&F::from_bits(b.low_u128())))
}

/// Exact, except for the rare `ppc_fp128` whose halves lie far apart.
fn widen(format: FloatType, bits: &Bits) -> Quad {
    in_format!(format, F => F::from_bits(bits.low_u128()).convert(&mut false).value, PpcFp128 => {
        let [high, low] = [0, 64].map(|by| widen(FloatType::Double, &bits.lshr(by).resize(64)));
        if low.is_zero() { high } else { (high + low).value }
    })
}

fn narrow(format: FloatType, number: Quad) -> Bits {
    let bits = in_format!(format, F => FloatConvert::<F>::convert(number, &mut false).value.to_bits(),
        PpcFp128 => {
            let high = narrow(FloatType::Double, number);
            let rest = (number - widen(FloatType::Double, &high)).value;
            let low = if rest.is_finite() { narrow(FloatType::Double, rest).low_u128() } else { 0 };
            low << 64 | high.low_u128()
        }
    );
    Bits::from_u128(format.bits(), bits)
}

pub(crate) fn to_f64(format: FloatType, bits: &Bits) -> f64 {
    f64::from_bits(narrow(FloatType::Double, widen(format, bits)).low())
}

/// The nearest value, ties to even.
pub(crate) fn from_f64(format: FloatType, number: f64) -> Bits {
    narrow(format, widen(FloatType::Double, &Bits::new(64, number.to_bits())))
}

/// `number * 2^exponent`.
pub(crate) fn scale(format: FloatType, bits: &Bits, exponent: i32) -> Bits {
    let scaled = in_format!(format, F => F::from_bits(bits.low_u128()).scalbn(exponent).to_bits());
    Bits::from_u128(format.bits(), scaled)
}

/// The magnitude of a finite number that is not zero, as `significand * 2^exponent`.
fn decompose(number: Quad) -> (u128, i32) {
    let exponent = number.ilogb() - (Quad::PRECISION as i32 - 1);
    (number.abs().scalbn(-exponent).to_u128(128).value, exponent)
}

/// The nearest value to `magnitude * 2^exponent`, which is no subnormal number.
fn compose(format: FloatType, magnitude: &BigUint, exponent: i32) -> Bits {
    // Rounding to odd first keeps the second rounding right.
    let excess = magnitude.bits().saturating_sub(128);
    let is_inexact = magnitude.trailing_zeros().is_some_and(|zeros| zeros < excess);
    let kept = Bits::from_unsigned(128, magnitude >> excess).low_u128() | u128::from(is_inexact);
    let rounded = in_format!(format, F => F::from_u128(kept).value.to_bits());
    scale(format, &Bits::from_u128(format.bits(), rounded), exponent + excess as i32)
}

fn square_root(format: FloatType, bits: &Bits) -> Bits {
    let number = widen(format, bits);
    // `double` has over twice the precision of the narrower formats, so rounding twice is right.
    if format.bits() <= 64 || !number.is_finite_non_zero() || number.is_negative() {
        let root = if number.is_negative() && !number.is_zero() {
            f64::NAN
        } else {
            to_f64(format, bits).sqrt()
        };
        return from_f64(format, root);
    }
    let (significand, exponent) = decompose(number);
    let shift = 160 + exponent.rem_euclid(2);
    let square = BigUint::from(significand) << shift;
    let root = square.sqrt();
    let is_inexact = &root * &root != square;
    compose(format, &(root | BigUint::from(is_inexact)), (exponent - shift) / 2)
}

/// `uitofp` or `sitofp`.
pub(crate) fn from_integer(format: FloatType, bits: &Bits, is_signed: bool) -> Bits {
    let is_negative = is_signed && bits.is_negative();
    let magnitude =
        compose(format, &if is_negative { bits.neg() } else { bits.clone() }.unsigned(), 0);
    if is_negative { Operation::Neg.apply(format, format, [&magnitude; 3]) } else { magnitude }
}

/// The nearest integer towards zero that `width` bits hold, and whether it had to be clamped.
pub(crate) fn to_integer(
    format: FloatType,
    bits: &Bits,
    is_signed: bool,
    width: u32,
) -> (Bits, bool) {
    let number = widen(format, bits);
    if number.is_nan() || number.is_zero() {
        return (Bits::zero(width), number.is_nan());
    }
    let (significand, exponent) =
        if number.is_infinite() { (2, width as i32) } else { decompose(number) };
    let magnitude = BigInt::from(significand) << exponent.max(0) >> (-exponent).max(0);
    let exact = if number.is_negative() { -magnitude } else { magnitude };
    let limit = BigInt::from(1u8) << (width - u32::from(is_signed));
    let clamped = exact.clone().clamp(if is_signed { -&limit } else { BigInt::ZERO }, limit - 1u8);
    (Bits::from_signed(width, clamped.clone()), clamped != exact)
}

/// The shortest decimal that reads back as the number, for the formats that Rust has.
pub(crate) fn spell(format: FloatType, bits: &Bits) -> String {
    let number = to_f64(format, bits);
    match format {
        _ if number.is_nan() && *bits != quiet_nan(format) => {
            format!("NaN ({:#x})", bits.unsigned())
        }
        FloatType::Half | FloatType::BFloat | FloatType::Float => format!("{:?}", number as f32),
        _ if from_f64(format, number) == *bits => format!("{number:?}"),
        _ => widen(format, bits).to_string(),
    }
}

#[test]
fn conversions_and_roots_round_once() {
    let bits = |number: f32| Bits::new(32, number.to_bits().into());
    for integer in [(1u128 << 60) + (1 << 36) + 1, (1 << 60) + (1 << 36), u128::MAX >> 3] {
        let converted = from_integer(FloatType::Float, &Bits::from_u128(200, integer), false);
        assert_eq!(converted, bits(integer as f32));
    }
    assert_eq!(to_integer(FloatType::Float, &bits(-128.9), true, 8), (Bits::new(8, 128), false));
    assert_eq!(to_integer(FloatType::Float, &bits(1e30), false, 8), (Bits::new(8, 255), true));
    let root = |format, number| square_root(format, &from_f64(format, number)).low_u128();
    assert_eq!(root(FloatType::Fp128, 2.0), 0x3FFF_6A09_E667_F3BC_C908_B2FB_1366_EA95);
    assert_eq!(root(FloatType::X86Fp80, 2.0), 0x3FFF_B504_F333_F9DE_6484);
    assert_eq!(root(FloatType::Fp128, 2.25), from_f64(FloatType::Fp128, 1.5).low_u128());
}
