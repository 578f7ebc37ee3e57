//! The floating-point formats, and their literals.

use std::cmp::Ordering;

use rustc_apfloat::ieee::{BFloat, Double, Half, Quad, Single, X87DoubleExtended};
use rustc_apfloat::{Float, FloatConvert};

use crate::ValueKind;
use crate::keywords::keywords;

keywords! {
    FloatType {
        Half = "half",
        BFloat = "bfloat",
        Float = "float",
        Double = "double",
        X86Fp80 = "x86_fp80",
        Fp128 = "fp128",
        PpcFp128 = "ppc_fp128",
    }
}

/// Evaluates `$body` with `$ieee` standing for the format. `ppc_fp128` is a pair of doubles, and
/// stands for its larger one, which is in the low word.
macro_rules! in_format {
    ($format:expr, $ieee:ident => $body:expr) => {
        in_format!(@ $format, $ieee, $body, Half: Half, BFloat: BFloat, Float: Single,
            Double: Double, X86Fp80: X87DoubleExtended, Fp128: Quad, PpcFp128: Double)
    };
    (@ $format:expr, $ieee:ident, $body:expr, $($variant:ident: $ty:ty),*) => {
        match $format {
            $(FloatType::$variant => {
                type $ieee = $ty;
                $body
            })*
        }
    };
}

/// The letter after `0x` of the formats that have one.
const LETTERS: [(char, FloatType); 5] = [
    ('H', FloatType::Half),
    ('R', FloatType::BFloat),
    ('K', FloatType::X86Fp80),
    ('L', FloatType::Fp128),
    ('M', FloatType::PpcFp128),
];

impl FloatType {
    pub fn bits(self) -> u32 {
        match self {
            Self::Half | Self::BFloat => 16,
            Self::Float => 32,
            Self::Double => 64,
            Self::X86Fp80 => 80,
            Self::Fp128 | Self::PpcFp128 => 128,
        }
    }

    /// The bits of the nearest value in this format, ties to even. For formats of up to 64 bits.
    pub fn encode(self, value: f64) -> u64 {
        match self {
            Self::Double => value.to_bits(),
            Self::Float if !value.is_nan() => (value as f32).to_bits().into(),
            _ => in_format!(self, F => convert::<Double, F>(value.to_bits().into()) as u64),
        }
    }

    /// The value of `bits`, exactly. For formats of up to 64 bits.
    pub fn decode(self, bits: u64) -> f64 {
        match self {
            Self::Double => f64::from_bits(bits),
            Self::Float if !f32::from_bits(bits as u32).is_nan() => {
                f32::from_bits(bits as u32).into()
            }
            _ => f64::from_bits(in_format!(self, F => convert::<F, Double>(bits.into()) as u64)),
        }
    }

    /// `None` if either is NaN.
    pub fn compare(self, left: u128, right: u128) -> Option<Ordering> {
        let order = |left, right| in_format!(self, F => read::<F>(left).partial_cmp(&read(right)));
        match order(left, right) {
            Some(Ordering::Equal) if self == Self::PpcFp128 => order(left >> 64, right >> 64),
            order => order,
        }
    }

    /// The constant of this format that has these bits.
    pub fn constant(self, bits: u128) -> ValueKind {
        match self.bits() {
            ..=64 => ValueKind::Float(bits as u64),
            _ => ValueKind::WideFloat([bits as u64, (bits >> 64) as u64]),
        }
    }

    /// The format that a literal such as `0xH3C00` names by its letter.
    pub fn of_literal(literal: &str) -> Option<Self> {
        let letter = literal.strip_prefix("0x")?.chars().next()?;
        LETTERS.iter().find(|entry| entry.0 == letter).map(|entry| entry.1)
    }

    /// The hexadecimal literal of these bits, which every release reads.
    pub fn literal(self, bits: u128) -> String {
        match self {
            Self::Half => format!("0xH{bits:04X}"),
            Self::BFloat => format!("0xR{bits:04X}"),
            Self::Float | Self::Double => format!("0x{:016X}", self.decode(bits as u64).to_bits()),
            Self::X86Fp80 => format!("0xK{bits:020X}"),
            Self::Fp128 => format!("0xL{:032X}", bits.rotate_left(64)),
            Self::PpcFp128 => format!("0xM{:032X}", bits.rotate_left(64)),
        }
    }

    /// The bits of a literal in this format, or why no release takes it there.
    pub fn parse(self, literal: &str) -> Result<u128, String> {
        let fitting = |digits| {
            let bits = u128::from_str_radix(digits, 16).ok();
            bits.filter(|bits| bits.leading_zeros() >= 128 - self.bits())
                .ok_or_else(|| format!("this has more than the {} bits of `{self}`", self.bits()))
        };
        if let Some(digits) = literal.strip_prefix("f0x") {
            return fitting(digits);
        }
        let Some(digits) = literal.strip_prefix("0x").filter(|digits| !digits.contains('.')) else {
            let bits = match (self.bits(), literal.parse()) {
                // LLVM reads a decimal as a double first.
                (..=64, Ok(value)) => Some(self.encode(value).into()),
                _ => in_format!(self, F => parse_real::<F>(literal)),
            };
            return bits.ok_or_else(|| "this is no floating-point number".into());
        };
        // LLVM drops the digits for which it has no room.
        let word = |digits: &str| {
            digits
                .chars()
                .filter_map(|it| it.to_digit(16))
                .fold(0u64, |sum, it| sum << 4 | u64::from(it))
        };
        let Some(written) = Self::of_literal(literal) else {
            let narrowed = self.encode(f64::from_bits(word(digits)));
            return match self.decode(narrowed).to_bits() == word(digits) {
                _ if self.bits() > 64 => Err(format!("this is a `double`, not `{self}`")),
                true => Ok(narrowed.into()),
                false => Err(format!("`{self}` cannot hold this `double` exactly")),
            };
        };
        let words = |first: usize| {
            let (first, second) = digits[1..].split_at(first.min(digits.len() - 1));
            [first, second].map(|digits| u128::from(word(digits)))
        };
        match written {
            _ if written != self => Err(format!("this is `{written}`, not `{self}`")),
            Self::X86Fp80 => Ok(words(4)[0] << 64 | words(4)[1]),
            // The low word is written first, if it is there in full.
            Self::Fp128 | Self::PpcFp128 => {
                let [low, high] = words(if digits.len() > 16 { 16 } else { 0 });
                Ok(high << 64 | low)
            }
            Self::Half | Self::BFloat | Self::Float | Self::Double => fitting(&digits[1..]),
        }
    }

    /// The value of `bits` for people to read, to a double's precision at most.
    pub fn decimal(self, bits: u128) -> String {
        if self == Self::PpcFp128 {
            let [high, low] = [bits, bits >> 64].map(|half| Self::Double.decimal(half));
            return if low.trim_start_matches('-') == "0.0" {
                high
            } else {
                format!("{high} + {low}")
            };
        }
        in_format!(self, F => decimal(read::<F>(bits)))
    }
}

fn read<F: Float>(bits: u128) -> F {
    F::from_bits(bits & (u128::MAX >> (128 - F::BITS)))
}

/// Unlike arithmetic, a literal keeps a signaling NaN as it is.
fn convert<From: FloatConvert<To>, To: Float>(bits: u128) -> u128 {
    let value = read::<From>(bits);
    let converted = value.convert(&mut false).value.to_bits();
    let signaling = converted & !(1 << (To::PRECISION - 2));
    if value.is_signaling() && To::from_bits(signaling).is_nan() { signaling } else { converted }
}

/// A decimal literal, or one of LLVM 23's: `0x1.8p3`, `+inf`, `-qnan`, `+nan(0x1)`, `+snan(0x1)`.
fn parse_real<F: Float>(literal: &str) -> Option<u128> {
    let unsigned = literal.trim_start_matches(['+', '-']);
    let payload = |rest: &str| u128::from_str_radix(rest.trim_end_matches(')'), 16).ok();
    let magnitude = match unsigned.split_once("0x") {
        None if unsigned == "qnan" => F::NAN,
        Some(("nan(", rest)) => F::qnan(payload(rest)),
        Some(("snan(", rest)) => F::snan(payload(rest)),
        Some(_) if !unsigned.contains(['p', 'P']) => format!("{unsigned}p0").parse().ok()?,
        _ => unsigned.parse().ok()?,
    };
    Some(if literal.starts_with('-') { -magnitude } else { magnitude }.to_bits())
}

fn decimal<F: FloatConvert<Double>>(value: F) -> String {
    let sign = if value.is_negative() { "-" } else { "" };
    if value.is_nan() {
        return format!("{sign}NaN ({})", if value.is_signaling() { "signaling" } else { "quiet" });
    } else if value.is_infinite() {
        return format!("{sign}infinity");
    }
    let mut is_rounded = false;
    let double = f64::from_bits(value.convert(&mut is_rounded).value.to_bits() as u64);
    match is_rounded {
        false if F::BITS < 64 => format!("{:?}", double as f32),
        false => format!("{double:?}"),
        true if double.is_normal() => format!("≈ {double:?}"),
        true => format!("≈ {value:.7}").replace("E+", "e").replace('E', "e"),
    }
}

#[test]
fn every_half_survives_a_round_trip() {
    for bits in 0..=0xFFFF {
        assert_eq!(FloatType::Half.encode(FloatType::Half.decode(bits)), bits);
    }
}

#[test]
fn every_spelling_of_a_float_has_the_same_bits() {
    for text in ["-12.0", "-1.2e+01", "0xC028000000000000", "f0xC1400000", "-0x1.8p3"] {
        assert_eq!(FloatType::Float.parse(text), Ok(0xC140_0000), "{text}");
    }
    assert_eq!(FloatType::Half.parse("+inf"), Ok(0x7C00));
    assert_eq!(FloatType::Half.parse("-snan(0x1)"), Ok(0xFC01));
    assert_eq!(FloatType::Fp128.parse("1.5"), Ok(0x3FFF8 << 108));
    assert!(FloatType::Float.parse("0x3FB999999999999A").is_err());
}

#[test]
fn a_printed_literal_reads_back() {
    for &format in FloatType::ALL {
        let bits = format.parse("-2.5").unwrap();
        assert_eq!(format.parse(&format.literal(bits)), Ok(bits));
        assert_eq!(format.decimal(bits), "-2.5");
        assert_eq!(format.compare(bits, 0), Some(Ordering::Less));
    }
}
