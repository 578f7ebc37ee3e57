//! The value of a floating-point literal that is written as its bits.

use ir::FloatType;

/// The literal's type, and its value in decimal. `written` is the type that stands before it.
pub(super) fn decode(literal: &str, written: FloatType) -> Option<(FloatType, String)> {
    if !literal.contains("0x") || literal.ends_with('x') {
        return None;
    }
    let is_double = literal.starts_with("0x") && written.bits() > 64;
    let ty = FloatType::of_literal(literal).unwrap_or(if is_double {
        FloatType::Double
    } else {
        written
    });
    Some((ty, ty.decimal(ty.parse(literal).ok()?)))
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
