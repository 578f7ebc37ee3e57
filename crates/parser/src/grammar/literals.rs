//! The values of integer and floating-point literals.

use ir::{FloatType, ValueKind};

/// The literal wrapped to `bits`. `text` is decimal, or starts with `u0x` or `s0x`.
pub(super) fn integer(text: &str, bits: u32) -> ValueKind {
    let (radix, digits, negative) = match text.as_bytes()[0] {
        b'u' | b's' => (16, &text[3..], false),
        b'-' => (10, &text[1..], true),
        _ => (10, text, false),
    };
    // One spare word keeps the sign; the type's width is no use as a bound, being up to 2^24.
    let word_count = (bits.div_ceil(64) as usize).min(digits.len() / 16 + 2);
    let mut words = vec![0u64; word_count];
    for chunk in digits.as_bytes().chunks(15) {
        let digit = |&byte: &u8| u128::from(char::from(byte).to_digit(radix).unwrap_or(0));
        let mut carry = chunk.iter().fold(0, |sum, byte| sum * u128::from(radix) + digit(byte));
        for word in &mut words {
            carry += u128::from(*word) * u128::from(radix).pow(chunk.len() as u32);
            (*word, carry) = (carry as u64, carry >> 64);
        }
    }
    if negative {
        let mut carry = true;
        for word in &mut words {
            (*word, carry) = (!*word).overflowing_add(carry.into());
        }
    }
    let mut width = bits;
    if text.starts_with('s') {
        // LLVM takes the highest set bit of a signed hexadecimal literal as its sign.
        let top = words.iter().rposition(|&word| word != 0);
        width = top.map_or(bits, |top| bits.min(top as u32 * 64 + words[top].ilog2() + 1));
    }
    if let Some(top) = words.get_mut((width as usize - 1) / 64) {
        let spare = (64 - width % 64) % 64;
        *top = ((*top as i64) << spare >> spare) as u64;
        words.truncate(width.div_ceil(64) as usize);
    }
    let sign = |word: u64| ((word as i64) >> 63) as u64;
    if words[1..].iter().all(|&word| word == sign(words[0])) {
        return ValueKind::Int(words[0] as i64);
    }
    words.resize(bits.div_ceil(64) as usize, sign(words[words.len() - 1]));
    ValueKind::WideInt(words.into())
}

/// The literal in `format`, or why no release takes it there.
pub(super) fn float(text: &str, format: FloatType) -> Result<ValueKind, String> {
    let is_wide = format.bits() > 64;
    let wide = || ValueKind::WideFloat(text.into());
    let of_bits = |digits: &str| match u64::from_str_radix(digits, 16) {
        _ if is_wide => Ok(wide()),
        Ok(bits) if bits.leading_zeros() >= 64 - format.bits() => Ok(ValueKind::Float(bits)),
        _ => Err(format!("this has more than the {} bits of `{format}`", format.bits())),
    };
    if let Some(digits) = text.strip_prefix("f0x") {
        return of_bits(digits);
    }
    let Some(digits) = text.strip_prefix("0x").filter(|digits| !digits.contains('.')) else {
        return Ok(if is_wide {
            wide()
        } else {
            ValueKind::Float(format.encode(real(text, format)))
        });
    };
    let written = match digits.as_bytes()[0] {
        b'H' => FloatType::Half,
        b'R' => FloatType::BFloat,
        b'K' => FloatType::X86Fp80,
        b'L' => FloatType::Fp128,
        b'M' => FloatType::PpcFp128,
        _ => {
            let bits = u64::from_str_radix(digits, 16).map_err(|_| "this has more than 64 bits")?;
            let narrowed = format.encode(f64::from_bits(bits));
            return match format.decode(narrowed).to_bits() == bits {
                _ if is_wide => Err(format!("this is a `double`, not `{format}`")),
                true => Ok(ValueKind::Float(narrowed)),
                false => Err(format!("`{format}` cannot hold this `double` exactly")),
            };
        }
    };
    if written == format {
        of_bits(&digits[1..])
    } else {
        Err(format!("this is `{written}`, not `{format}`"))
    }
}

/// A decimal literal, or one of LLVM 23's: `0x1.8p3`, `+inf`, `-qnan`, `+nan(0x1)`, `+snan(0x1)`.
fn real(text: &str, format: FloatType) -> f64 {
    let unsigned = text.trim_start_matches(['+', '-']);
    let payload = |rest: &str| {
        let payload = u64::from_str_radix(rest.trim_end_matches(')'), 16).unwrap_or(1);
        format.decode(format.encode(f64::INFINITY) | payload).to_bits() & (u64::MAX >> 1)
    };
    let magnitude = match unsigned.split_once("0x") {
        None if unsigned == "qnan" => f64::NAN,
        None => unsigned.parse().unwrap_or(f64::NAN),
        Some(("nan(", rest)) => f64::from_bits(payload(rest) | f64::NAN.to_bits()),
        Some(("snan(", rest)) => f64::from_bits(payload(rest)),
        Some((_, hex)) => {
            let (digits, exponent) = hex.split_once(['p', 'P']).unwrap_or((hex, "0"));
            let fraction_digits = digits.split_once('.').map_or(0, |(_, fraction)| fraction.len());
            let digits = digits.chars().filter_map(|digit| digit.to_digit(16));
            let whole = digits.fold(0.0, |sum, digit| sum * 16.0 + f64::from(digit));
            let exponent = exponent.parse().unwrap_or(0.0) - 4.0 * fraction_digits as f64;
            // In two steps, because the whole power may be out of range.
            whole * (exponent / 2.0).floor().exp2() * (exponent / 2.0).ceil().exp2()
        }
    };
    if text.starts_with('-') { -magnitude } else { magnitude }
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

#[test]
fn every_spelling_of_a_float_has_the_same_bits() {
    for text in ["-12.0", "-1.2e+01", "0xC028000000000000", "f0xC1400000", "-0x1.8p3"] {
        assert_eq!(float(text, FloatType::Float), Ok(ValueKind::Float(0xC140_0000)), "{text}");
    }
    assert_eq!(float("+inf", FloatType::Half), Ok(ValueKind::Float(0x7C00)));
    assert_eq!(float("-snan(0x1)", FloatType::Half), Ok(ValueKind::Float(0xFC01)));
    assert!(float("0x3FB999999999999A", FloatType::Float).is_err());
}
