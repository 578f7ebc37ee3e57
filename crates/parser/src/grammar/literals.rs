//! The values of integer literals.

use ir::ValueKind;
use num_bigint::BigInt;

/// The literal wrapped to `bits`. `text` is decimal, or starts with `u0x` or `s0x`.
pub(super) fn integer(text: &str, bits: u32) -> ValueKind {
    ValueKind::integer(&value(text, bits), bits)
}

/// Whether the literal, read as signed or as unsigned, needs no more than `bits`.
pub(super) fn fits(text: &str, bits: u32) -> bool {
    let int = value(text, bits + 1);
    if int < BigInt::ZERO { (int + 1u8).bits() < bits.into() } else { int.bits() <= bits.into() }
}

/// Exact in its low `bits` bits. Earlier decimal digits cannot reach those, and would take long.
fn value(text: &str, bits: u32) -> BigInt {
    let read =
        |digits: &str, radix| BigInt::parse_bytes(digits.as_bytes(), radix).unwrap_or_default();
    let decimal =
        |digits: &str| read(&digits[digits.len().saturating_sub(bits as usize + 20)..], 10);
    match text.as_bytes()[0] {
        b'u' => read(&text[3..], 16),
        // LLVM takes the highest set bit of a signed hexadecimal literal as its sign.
        b's' => match read(&text[3..], 16) {
            int if int == BigInt::ZERO => int,
            int => &int - (BigInt::from(1) << int.bits()),
        },
        b'-' => -decimal(&text[1..]),
        _ => decimal(text),
    }
}

#[test]
fn integers_wrap_to_their_type() {
    assert_eq!(integer("255", 8), ValueKind::Int(-1));
    assert_eq!(integer("-5", 128), ValueKind::Int(-5));
    assert_eq!(integer("s0x0F", 32), ValueKind::Int(-1));
    assert_eq!(integer("u0x0F", 32), ValueKind::Int(15));
    assert_eq!(integer("18446744073709551615", 64), ValueKind::Int(-1));
    assert_eq!(integer("18446744073709551615", 65), ValueKind::WideInt([u64::MAX, 0].into()));
    assert_eq!(
        integer("-18446744073709551616", 192),
        ValueKind::WideInt([0, u64::MAX, u64::MAX].into())
    );
}
