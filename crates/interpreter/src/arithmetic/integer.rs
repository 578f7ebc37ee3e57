//! The integer instructions. No operand is a pointer.

use ir::{Flags, Opcode, Predicate};

use crate::bits::Bits;
use crate::stop::{Result, Stop};
use crate::value::Scalar;
use crate::verdict::Undefined;

pub(crate) fn binary(
    opcode: Opcode,
    flags: Flags,
    width: u32,
    operands: &[Scalar; 2],
) -> Result<Scalar> {
    if matches!(opcode, Opcode::UDiv | Opcode::URem | Opcode::SDiv | Opcode::SRem) {
        check_division(matches!(opcode, Opcode::SDiv | Opcode::SRem), width, operands)?;
    }
    if let [Scalar::Bits(a), Scalar::Bits(b)] = operands {
        return Ok(exact(opcode, flags, a, b).map_or(Scalar::Poison, Scalar::Bits));
    }
    Ok(Scalar::poison_among(operands).unwrap_or_else(|| {
        // Whether a flag holds may depend on the bits that are not known.
        let result = if flags.is_empty() { inexact(opcode, width, operands) } else { None };
        let result = result.unwrap_or(Scalar::Unknown);
        // These give fewer values than their known bits say.
        let is_sparse = matches!(opcode, Opcode::AShr | Opcode::SDiv | Opcode::SRem | Opcode::URem);
        if is_sparse { result } else { keep_undef(result, width, operands) }
    }))
}

/// LLVM folds an operation on `undef` that can give every value to `undef`.
fn keep_undef(result: Scalar, width: u32, operands: &[Scalar]) -> Scalar {
    let is_undef = operands.contains(&Scalar::Undef) && result == Scalar::any(width);
    if is_undef { Scalar::Undef } else { result }
}

fn check_division(is_signed: bool, width: u32, [left, right]: &[Scalar; 2]) -> Result<()> {
    if matches!(right, Scalar::Poison | Scalar::Undef) {
        return Err(Undefined::DivisionByPoison.into());
    }
    let (divisor, unknown) = right.known_bits(width);
    let may_be_minus_one = is_signed && divisor.or(&unknown).is_ones();
    let may_be_least = || {
        let (dividend, unknown) = left.known_bits(width);
        dividend.xor(&Bits::sign_bit(width)).and(&unknown.not()).is_zero()
    };
    match (left.bits(), right.bits()) {
        (_, Some(_)) if divisor.is_zero() => Err(Undefined::DivisionByZero.into()),
        (Some(_), Some(_)) if may_be_minus_one && may_be_least() => {
            Err(Undefined::DivisionOverflow.into())
        }
        _ if divisor.is_zero() || may_be_minus_one && may_be_least() => {
            Err(Stop::undecided("divides with an unspecified value"))
        }
        _ => Ok(()),
    }
}

/// Whether `add`, `sub` or `mul` overflows.
pub(crate) fn overflows(opcode: Opcode, is_signed: bool, a: &Bits, b: &Bits) -> bool {
    let signs_differ = a.is_negative() != b.is_negative();
    match (opcode, is_signed) {
        (Opcode::Add, false) => a.add(b).cmp_unsigned(a).is_lt(),
        (Opcode::Add, true) => !signs_differ && a.add(b).is_negative() != a.is_negative(),
        (Opcode::Sub, false) => a.cmp_unsigned(b).is_lt(),
        (Opcode::Sub, true) => signs_differ && a.sub(b).is_negative() != a.is_negative(),
        _ if a.is_zero() => false,
        (_, false) => a.mul(b).udiv(a) != *b,
        (_, true) => a.mul(b).sdiv(a) != *b || a.is_ones() && *b == Bits::sign_bit(b.width()),
    }
}

/// `None` is poison.
pub(crate) fn exact(opcode: Opcode, flags: Flags, a: &Bits, b: &Bits) -> Option<Bits> {
    let by = || u32::try_from(b.saturated()).ok().filter(|&by| by < a.width());
    let result = match opcode {
        Opcode::Add => a.add(b),
        Opcode::Sub => a.sub(b),
        Opcode::Mul => a.mul(b),
        Opcode::UDiv => a.udiv(b),
        Opcode::URem => a.urem(b),
        Opcode::SDiv => a.sdiv(b),
        Opcode::SRem => a.srem(b),
        Opcode::And => a.and(b),
        Opcode::Or => a.or(b),
        Opcode::Xor => a.xor(b),
        Opcode::Shl => a.shl(by()?),
        Opcode::LShr => a.lshr(by()?),
        Opcode::AShr => a.ashr(by()?),
        _ => unreachable!("`{opcode}` is no integer operation"),
    };
    let is_broken = |flag| match (opcode, flag) {
        (Opcode::Shl, Flags::NUW) => result.lshr(b.low() as u32) != *a,
        (Opcode::Shl, _) => result.ashr(b.low() as u32) != *a,
        (Opcode::LShr | Opcode::AShr, _) => result.shl(b.low() as u32) != *a,
        (Opcode::UDiv | Opcode::SDiv, _) => result.mul(b) != *a,
        (Opcode::Or, _) => !a.and(b).is_zero(),
        _ => overflows(opcode, flag == Flags::NSW, a, b),
    };
    let poisoning = [Flags::NUW, Flags::NSW, Flags::EXACT, Flags::DISJOINT];
    let is_poison =
        !flags.is_empty() && poisoning.into_iter().any(|it| flags.contains(it) && is_broken(it));
    (!is_poison).then_some(result)
}

/// `None` if the result may be poison.
fn inexact(opcode: Opcode, width: u32, [left, right]: &[Scalar; 2]) -> Option<Scalar> {
    let ((a, a_unknown), (b, b_unknown)) = (left.known_bits(width), right.known_bits(width));
    let (either, a_most, b_most) = (a_unknown.or(&b_unknown), a.or(&a_unknown), b.or(&b_unknown));
    let from_bit = |lowest: u32| Bits::ones(width).shl(lowest);
    let up_to = |most: &Bits| (Bits::zero(width), Bits::ones(width).lshr(most.leading_zeros()));
    let (bits, unknown) = match opcode {
        Opcode::And => (a.and(&b), a_most.and(&b_most).and(&either)),
        Opcode::Or => (a.or(&b), either.and(&a.or(&b).not())),
        Opcode::Xor => (a.xor(&b), either),
        Opcode::Add => (a.add(&b), from_bit(either.trailing_zeros())),
        Opcode::Sub => (a.sub(&b), from_bit(either.trailing_zeros())),
        Opcode::Mul => {
            let lowest = (a_unknown.trailing_zeros() + b_most.trailing_zeros())
                .min(b_unknown.trailing_zeros() + a_most.trailing_zeros());
            (a.mul(&b), from_bit(lowest))
        }
        Opcode::Shl | Opcode::LShr | Opcode::AShr if b_unknown.is_zero() => {
            let shift = |bits| exact(opcode, Flags::empty(), bits, &b);
            let Some(bits) = shift(&a) else { return Some(Scalar::Poison) };
            (bits, shift(&a_unknown)?)
        }
        Opcode::Shl | Opcode::LShr | Opcode::AShr if b_most.saturated() >= width.into() => {
            return None;
        }
        Opcode::UDiv => up_to(&a_most.udiv(&b)),
        Opcode::URem => up_to(&b_most.sub(&Bits::new(width, 1))),
        _ => (Bits::zero(width), Bits::ones(width)),
    };
    Some(Scalar::partial(&bits, unknown))
}

pub(crate) fn holds(predicate: Predicate, a: &Bits, b: &Bits) -> bool {
    predicate.holds(Some(if predicate.is_signed() { a.cmp_signed(b) } else { a.cmp_unsigned(b) }))
}

pub(crate) fn compare(
    predicate: Predicate,
    flags: Flags,
    width: u32,
    operands: &[Scalar; 2],
) -> Scalar {
    let has_same_sign = flags.contains(Flags::SAMESIGN);
    if let [Scalar::Bits(a), Scalar::Bits(b)] = operands {
        let is_poison = has_same_sign && a.is_negative() != b.is_negative();
        return if is_poison { Scalar::Poison } else { holds(predicate, a, b).into() };
    }
    if let Some(poison) = Scalar::poison_among(operands) {
        return poison;
    }
    let [(a, a_unknown), (b, b_unknown)] = operands.each_ref().map(|it| it.known_bits(width));
    let unknown = a_unknown.or(&b_unknown);
    if has_same_sign && unknown.or(&a.xor(&b)).is_negative() {
        return if unknown.is_negative() { Scalar::Unknown } else { Scalar::Poison };
    }
    let truths = if matches!(predicate, Predicate::Eq | Predicate::Ne) {
        let may_be_equal = a.xor(&b).and(&unknown.not()).is_zero();
        [predicate == Predicate::Ne, (predicate == Predicate::Eq) == may_be_equal]
    } else {
        let sign = if predicate.is_signed() { Bits::sign_bit(width) } else { Bits::zero(width) };
        let least = |bits: &Bits, unknown: &Bits| bits.or(&unknown.and(&sign));
        let most = |bits: &Bits, unknown: &Bits| bits.or(&unknown.and(&sign.not()));
        [
            holds(predicate, &least(&a, &a_unknown), &most(&b, &b_unknown)),
            holds(predicate, &most(&a, &a_unknown), &least(&b, &b_unknown)),
        ]
    };
    if truths[0] == truths[1] { truths[0].into() } else { keep_undef(Scalar::any(1), 1, operands) }
}

/// `trunc`, `zext` or `sext`.
pub(crate) fn resize(opcode: Opcode, flags: Flags, from: u32, to: u32, value: Scalar) -> Scalar {
    let convert =
        |bits: &Bits| if opcode == Opcode::SExt { bits.resize_signed(to) } else { bits.resize(to) };
    match &value {
        Scalar::Bits(bits) => {
            let result = convert(bits);
            let is_poison = flags.contains(Flags::NNEG) && bits.is_negative()
                || flags.contains(Flags::NUW) && result.resize(from) != *bits
                || flags.contains(Flags::NSW) && result.resize_signed(from) != *bits;
            if is_poison { Scalar::Poison } else { Scalar::Bits(result) }
        }
        Scalar::Poison | Scalar::Unknown => value,
        _ if !flags.is_empty() => Scalar::Unknown,
        Scalar::Partial(_) | Scalar::Undef | Scalar::Pointer(_) => {
            let (bits, unknown) = value.known_bits(from);
            keep_undef(Scalar::partial(&convert(&bits), convert(&unknown)), to, &[value])
        }
    }
}

#[test]
fn known_bits_cover_every_choice() {
    let mut random = fastrand::Rng::with_seed(1);
    let covers = |wide: Scalar, narrow: Scalar| match (&wide, narrow.bits()) {
        (Scalar::Partial(known), Some(bits)) => bits.and(&known.unknown.not()) == known.bits,
        _ => wide == Scalar::Unknown || wide == narrow,
    };
    for _ in 0..5000 {
        let bits = [(); 2].map(|()| Bits::new(4, random.u64(..)));
        let mut blur = |bits| Scalar::partial(bits, Bits::new(4, random.u64(..) & random.u64(..)));
        let (blurred, flags) = (bits.each_ref().map(&mut blur), Flags::empty());
        let sharp = bits.clone().map(Scalar::Bits);
        for &opcode in Opcode::ALL.iter().filter(|opcode| opcode.is_int_binary()) {
            if let Ok(wide) = binary(opcode, flags, 4, &blurred) {
                assert!(covers(wide, binary(opcode, flags, 4, &sharp).unwrap()), "{opcode}");
            }
        }
        for &test in Predicate::ALL.iter().filter(|test| test.suits(Opcode::ICmp)) {
            let [wide, narrow] = [&blurred, &sharp].map(|it| compare(test, flags, 4, it));
            assert!(covers(wide, narrow), "{test}");
        }
    }
}

#[test]
fn overflow_agrees_with_the_hardware() {
    for (a, b) in (0..=255u8).flat_map(|a| (0..=255u8).map(move |b| (a, b))) {
        let [x, y] = [a, b].map(|it| Bits::new(8, it.into()));
        let found = [Opcode::Add, Opcode::Sub, Opcode::Mul]
            .map(|opcode| [false, true].map(|is_signed| !overflows(opcode, is_signed, &x, &y)));
        let (c, d) = (a as i8, b as i8);
        let expected = [
            [a.checked_add(b).is_some(), c.checked_add(d).is_some()],
            [a.checked_sub(b).is_some(), c.checked_sub(d).is_some()],
            [a.checked_mul(b).is_some(), c.checked_mul(d).is_some()],
        ];
        assert_eq!(found, expected, "{a} and {b}");
    }
}
