//! IEEE-754 operations on the bits of floats. Every NaN that they give is the preferred one; the
//! encoder chooses its sign and payload.

use std::cmp::Ordering;

use num_bigint::BigUint;
use num_traits::{One, ToPrimitive};
use rustc_apfloat::ieee::{BFloat, Double, Half, Quad, Single};
use rustc_apfloat::{Float, FloatConvert, Round, Status};

/// The binary interchange formats, and `bfloat`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Format {
    Half,
    BFloat,
    Single,
    Double,
    Quad,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Rounding {
    NearestEven,
    NearestAway,
    Up,
    Down,
    TowardZero,
}

/// The format is that of the operands, and for `FromInteger` that of the result.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum FloatOp {
    Add(Format),
    Multiply(Format),
    Divide(Format),
    FusedMultiplyAdd(Format),
    SquareRoot(Format),
    RoundToIntegral(Format, Rounding),
    Convert {
        from: Format,
        to: Format,
    },
    /// From at most 128 bits.
    FromInteger {
        format: Format,
        signed: bool,
    },
    /// To at most 128 bits, rounding toward zero. The result has one more bit on top, which says
    /// that the number fits; where it does not, all is zero.
    ToInteger {
        format: Format,
        signed: bool,
    },
}

/// Evaluates `$body` with `$name` as the type of `$format`.
macro_rules! with_type {
    ($format:expr, $name:ident, $body:expr) => {
        with_type!($format, $name, $body, Half BFloat Single Double Quad)
    };
    ($format:expr, $name:ident, $body:expr, $($each:ident)*) => {
        match $format {
            $(Format::$each => {
                type $name = $each;
                $body
            })*
        }
    };
}

impl Format {
    pub(crate) fn width(self) -> u32 {
        with_type!(self, F, F::BITS as u32)
    }

    /// Without the implied leading bit.
    pub(crate) fn fraction_bits(self) -> u32 {
        with_type!(self, F, F::PRECISION as u32 - 1)
    }

    pub(crate) fn exponent_bits(self) -> u32 {
        self.width() - self.fraction_bits() - 1
    }

    pub(crate) fn one(self) -> u128 {
        with_type!(self, F, F::from_u128(1).value.to_bits())
    }

    pub(crate) fn infinity(self) -> u128 {
        with_type!(self, F, F::INFINITY.to_bits())
    }

    pub(crate) fn preferred_nan(self) -> u128 {
        with_type!(self, F, F::NAN.to_bits())
    }
}

impl FloatOp {
    pub(super) fn evaluate(self, width: u32, operands: &[(&BigUint, u32)]) -> BigUint {
        let bits = |index: usize| operands[index].0.to_u128().expect("at most 128 bits");
        macro_rules! float {
            ($format:expr, |$x:ident| $body:expr) => {
                with_type!($format, F, {
                    let $x = |index| F::from_bits(bits(index));
                    bits_of::<F>($body)
                })
            };
        }
        match self {
            Self::Add(format) => float!(format, |x| (x(0) + x(1)).value),
            Self::Multiply(format) => float!(format, |x| (x(0) * x(1)).value),
            Self::Divide(format) => float!(format, |x| (x(0) / x(1)).value),
            Self::FusedMultiplyAdd(format) => float!(format, |x| x(0).mul_add(x(1), x(2)).value),
            Self::SquareRoot(format) => float!(format, |x| square_root(x(0))),
            Self::RoundToIntegral(format, rounding) => {
                float!(format, |x| x(0).round_to_integral(rounding.into()).value)
            }
            Self::Convert { from, to } => with_type!(from, From, {
                with_type!(
                    to,
                    To,
                    bits_of::<To>(From::from_bits(bits(0)).convert(&mut false).value)
                )
            }),
            Self::FromInteger { format, signed } => with_type!(format, F, {
                let spare = 128 - operands[0].1;
                bits_of(match signed {
                    true => F::from_i128((bits(0) << spare) as i128 >> spare).value,
                    false => F::from_u128(bits(0)).value,
                })
            }),
            Self::ToInteger { format, signed } => {
                with_type!(format, F, to_integer(F::from_bits(bits(0)), width - 1, signed))
            }
        }
    }
}

fn bits_of<F: Float>(float: F) -> BigUint {
    if float.is_nan() { F::NAN } else { float }.to_bits().into()
}

fn to_integer<F: Float>(float: F, width: u32, signed: bool) -> BigUint {
    let whole = float.round_to_integral(Round::TowardZero).value;
    let magnitude = whole.abs().to_u128(128);
    let is_negative = whole.is_negative() && !whole.is_zero();
    let (number, limit) =
        (BigUint::from(magnitude.value), BigUint::one() << (width - u32::from(signed)));
    let fits = if is_negative { signed && number <= limit } else { number < limit };
    if !fits || magnitude.status.contains(Status::INVALID_OP) {
        return BigUint::ZERO;
    }
    let top = BigUint::one() << width;
    (if is_negative { &top - number } else { number }) | top
}

/// `rustc_apfloat` has none. The integer root is taken with enough bits that one rounding is right.
fn square_root<F: Float>(float: F) -> F {
    if float.partial_cmp(&F::ZERO) == Some(Ordering::Less) {
        return F::NAN;
    }
    if !float.is_finite_non_zero() {
        return float;
    }
    let precision = F::PRECISION as i32;
    let mut exponent = float.ilogb() - (precision - 1);
    let significand = BigUint::from(float.scalbn(-exponent).to_u128(128).value);
    let shift = precision + 4 + (exponent - precision).rem_euclid(2);
    exponent -= shift;
    let scaled = significand << shift;
    let root = scaled.sqrt();
    let sticky = u128::from(&root * &root != scaled);
    let root = root.to_u128().expect("a few bits more than the significand");
    F::from_u128(root << 1 | sticky).value.scalbn(exponent / 2 - 1)
}

impl From<Rounding> for Round {
    fn from(rounding: Rounding) -> Self {
        match rounding {
            Rounding::NearestEven => Self::NearestTiesToEven,
            Rounding::NearestAway => Self::NearestTiesToAway,
            Rounding::Up => Self::TowardPositive,
            Rounding::Down => Self::TowardNegative,
            Rounding::TowardZero => Self::TowardZero,
        }
    }
}

#[test]
fn square_roots_agree_with_the_hardware() {
    let mut random = fastrand::Rng::with_seed(1);
    for bits in (0..5000).map(|_| random.u64(..) >> random.u32(1..40)) {
        let root = square_root(Double::from_bits(bits.into()));
        let expected = f64::from_bits(bits).sqrt();
        assert!(expected.is_nan() || root.to_bits() == expected.to_bits().into(), "{bits:x}");
    }
}
