//! The value of a floating-point literal that is written as its bits.

use ir::FloatType;

/// The literal's type, and its value in decimal. `written` is the type that stands before it.
pub(super) fn decode(literal: &str, written: FloatType) -> Option<(FloatType, String)> {
    let parse = |digits: &str| u128::from_str_radix(digits, 16).ok();
    if let Some(digits) = literal.strip_prefix("f0x") {
        let fits = digits.len() as u32 * 4 == written.bits();
        return Some((written, decimal(written, parse(digits).filter(|_| fits)?)));
    }
    let rest = literal.strip_prefix("0x")?;
    let (letter, digits) = rest.split_at(usize::from(rest.starts_with(['H', 'R', 'K', 'L', 'M'])));
    let bits = parse(digits)?;
    let (ty, bits) = match (letter, digits.len()) {
        // These are a double's bits, whatever the type.
        ("", ..=16) if written.bits() < 64 => {
            (written, written.encode(f64::from_bits(bits as u64)).into())
        }
        ("", ..=16) => (FloatType::Double, bits),
        ("H", ..=4) => (FloatType::Half, bits),
        ("R", ..=4) => (FloatType::BFloat, bits),
        ("K", 20) => (FloatType::X86Fp80, bits),
        // The low word is written first.
        ("L", 32) => (FloatType::Fp128, bits.rotate_left(64)),
        ("M", 32) => (FloatType::PpcFp128, bits.rotate_left(64)),
        _ => return None,
    };
    Some((ty, decimal(ty, bits)))
}

fn decimal(ty: FloatType, bits: u128) -> String {
    match ty {
        FloatType::X86Fp80 => wide(bits >> 64, bits & (u128::from(u64::MAX) >> 1), 63),
        FloatType::Fp128 => wide(bits >> 112, bits & ((1 << 112) - 1), 112),
        FloatType::PpcFp128 => {
            let [high, low] = [bits, bits >> 64].map(|half| decimal(FloatType::Double, half));
            if low.trim_start_matches('-') == "0.0" { high } else { format!("{high} + {low}") }
        }
        _ => match ty.decode(bits as u64) {
            value if !value.is_finite() => {
                let fraction = value.to_bits() & ((1 << 52) - 1);
                not_finite(value.is_sign_negative(), fraction.into(), 52)
            }
            value if ty == FloatType::Double => format!("{value:?}"),
            value => format!("{:?}", value as f32),
        },
    }
}

fn not_finite(is_negative: bool, fraction: u128, fraction_bits: i32) -> String {
    let name = match fraction >> (fraction_bits - 1) {
        _ if fraction == 0 => "infinity",
        1 => "NaN (quiet)",
        _ => "NaN (signaling)",
    };
    format!("{}{name}", if is_negative { "-" } else { "" })
}

/// The formats with a 15-bit exponent, to a double's precision.
fn wide(sign_and_exponent: u128, fraction: u128, fraction_bits: i32) -> String {
    let (is_negative, exponent) = (sign_and_exponent >> 15 == 1, sign_and_exponent as i32 & 0x7FFF);
    if exponent == 0x7FFF {
        return not_finite(is_negative, fraction, fraction_bits);
    }
    let sign = if is_negative { "-" } else { "" };
    let significand = fraction | u128::from(exponent != 0) << fraction_bits;
    if significand == 0 {
        return format!("{sign}0.0");
    }
    let mantissa = significand as f64 / 2f64.powi(fraction_bits);
    let power = exponent.max(1) - 0x3FFF;
    let value = mantissa * 2f64.powi(power);
    if value.is_normal() {
        let about = if significand as f64 as u128 == significand { "" } else { "≈ " };
        return format!("{about}{sign}{value:?}");
    }
    let logarithm = mantissa.log10() + f64::from(power) * std::f64::consts::LOG10_2;
    let tens = logarithm.floor();
    format!("≈ {sign}{:.6}e{tens}", 10f64.powf(logarithm - tens))
}

#[test]
fn decodes_every_format() {
    use FloatType::{Double, Float};
    for (literal, written, expected) in [
        ("0x400921FB54442D18", Double, "double 3.141592653589793"),
        ("0x3FB99999A0000000", Float, "float 0.1"),
        ("0x3FB99999A0000000", Double, "double 0.10000000149011612"),
        ("0xFFF0000000000000", Float, "float -infinity"),
        ("0x7FF8000000000000", Float, "float NaN (quiet)"),
        ("0x7FF0000000000001", Double, "double NaN (signaling)"),
        ("0x1", Double, "double 5e-324"),
        ("0xH3C00", Double, "half 1.0"),
        ("0xH8000", Double, "half -0.0"),
        ("0xH0001", Double, "half 5.9604645e-8"),
        ("0xRC020", Double, "bfloat -2.5"),
        ("0xK4000C90FDAA22168C235", Double, "x86_fp80 ≈ 3.141592653589793"),
        ("0xK7FFEFFFFFFFFFFFFFFFF", Double, "x86_fp80 ≈ 1.189731e4932"),
        ("0xL00000000000000003FFF800000000000", Double, "fp128 1.5"),
        ("0xM3FF00000000000003C90000000000000", Double, "ppc_fp128 1.0 + 5.551115123125783e-17"),
        ("f0x3F800000", Float, "float 1.0"),
    ] {
        let (name, value) = decode(literal, written).unwrap();
        assert_eq!(format!("{name} {value}"), expected);
    }
    assert_eq!(decode("0xH12345", Double), None);
    assert_eq!(decode("0x", Double), None);
}
