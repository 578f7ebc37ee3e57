//! The integer instructions.

use std::cmp::Ordering;

use ir::{Flags, Opcode, Predicate};

use crate::stop::{Result, Stop};
use crate::value::{Scalar, fits_signed, mask, signed};

pub(crate) fn binary(
    opcode: Opcode,
    flags: Flags,
    width: u32,
    left: Scalar,
    right: Scalar,
) -> Result<Scalar> {
    if matches!(opcode, Opcode::UDiv | Opcode::URem | Opcode::SDiv | Opcode::SRem) {
        check_division(matches!(opcode, Opcode::SDiv | Opcode::SRem), width, left, right)?;
    }
    if let (Some(left), Some(right)) = (left.known(), right.known()) {
        return Ok(exact(opcode, flags, width, left, right));
    }
    Ok(Scalar::tainted(&[left, right]).unwrap_or_else(|| {
        // Whether a flag holds may depend on the bits that are not known.
        let result = if flags.is_empty() { inexact(opcode, width, left, right) } else { None };
        keep_undef(result.unwrap_or(Scalar::Indeterminate), width, &[left, right])
    }))
}

/// LLVM folds an operation on `undef` that can give every value to `undef`.
fn keep_undef(result: Scalar, width: u32, operands: &[Scalar]) -> Scalar {
    let is_undef = result == Scalar::unknown(width) && operands.contains(&Scalar::Undef);
    if is_undef { Scalar::Undef } else { result }
}

fn check_division(is_signed: bool, width: u32, left: Scalar, right: Scalar) -> Result<()> {
    if matches!(right, Scalar::Poison | Scalar::Undef) {
        return Err(Stop::Undefined("divides by poison or undef"));
    }
    let may_overflow = is_signed && right.known() == Some(mask(width));
    match (left.known(), right.known()) {
        (_, Some(0)) => Err(Stop::Undefined("divides by zero")),
        (Some(left), _) if may_overflow && left == 1 << (width - 1) => {
            Err(Stop::Undefined("divides the least integer by -1"))
        }
        (None, _) if may_overflow => Err(Stop::Undecided("divides an unspecified value by -1")),
        (_, None) => Err(Stop::Undecided("divides by an unspecified value")),
        _ => Ok(()),
    }
}

/// The wrapped result of `add`, `sub` or `mul`, and whether it overflowed unsigned and signed.
pub(super) fn overflowing(opcode: Opcode, width: u32, a: u128, b: u128) -> (u128, bool, bool) {
    let (x, y) = (signed(a, width), signed(b, width));
    let ((wrapped, carry), exact) = match opcode {
        Opcode::Add => (a.overflowing_add(b), x.checked_add(y)),
        Opcode::Sub => (a.overflowing_sub(b), x.checked_sub(y)),
        _ => (a.overflowing_mul(b), x.checked_mul(y)),
    };
    let fits = exact.is_some_and(|exact| fits_signed(exact, width));
    (wrapped & mask(width), carry || wrapped > mask(width), !fits)
}

fn exact(opcode: Opcode, flags: Flags, width: u32, a: u128, b: u128) -> Scalar {
    let (x, y) = (signed(a, width), signed(b, width));
    let broken = |flag, is_broken| if is_broken { flag } else { Flags::empty() };
    let (result, broken) = match opcode {
        Opcode::Add | Opcode::Sub | Opcode::Mul => {
            let (result, unsigned, signed) = overflowing(opcode, width, a, b);
            (result, broken(Flags::NUW, unsigned) | broken(Flags::NSW, signed))
        }
        Opcode::UDiv => (a / b, broken(Flags::EXACT, !a.is_multiple_of(b))),
        Opcode::URem => (a % b, Flags::empty()),
        Opcode::SDiv => (x.wrapping_div(y) as u128, broken(Flags::EXACT, x.wrapping_rem(y) != 0)),
        Opcode::SRem => (x.wrapping_rem(y) as u128, Flags::empty()),
        Opcode::And => (a & b, Flags::empty()),
        Opcode::Or => (a | b, broken(Flags::DISJOINT, a & b != 0)),
        Opcode::Xor => (a ^ b, Flags::empty()),
        _ if b >= width.into() => return Scalar::Poison,
        Opcode::Shl => {
            let result = (a << b) & mask(width);
            let unsigned = broken(Flags::NUW, result >> b != a);
            (result, unsigned | broken(Flags::NSW, signed(result, width) >> b != x))
        }
        _ => {
            let result = if opcode == Opcode::LShr { a >> b } else { (x >> b) as u128 };
            (result, broken(Flags::EXACT, a & mask(b as u32) != 0))
        }
    };
    if flags.intersects(broken) { Scalar::Poison } else { Scalar::wrapping(result, width) }
}

/// `None` if the result may be poison.
fn inexact(opcode: Opcode, width: u32, left: Scalar, right: Scalar) -> Option<Scalar> {
    let offset = |scalar: Scalar| scalar.known().map(|bits| signed(bits, width) as i64);
    let moved = match (opcode, left.pointer(), right.pointer()) {
        (Opcode::Sub, Some(a), Some(b)) if a.object == b.object => {
            return Some(Scalar::wrapping(a.offset.wrapping_sub(b.offset) as u128, width));
        }
        (Opcode::Add, Some(pointer), None) => offset(right).map(|by| pointer.plus(by)),
        (Opcode::Add, None, Some(pointer)) => offset(left).map(|by| pointer.plus(by)),
        (Opcode::Sub, Some(pointer), _) => offset(right).map(|by| pointer.plus(by.wrapping_neg())),
        _ => None,
    };
    if let Some(pointer) = moved {
        return Some(Scalar::Pointer(pointer));
    }
    let ((a, a_unknown), (b, b_unknown)) = (left.split(width), right.split(width));
    let either = a_unknown | b_unknown;
    let (bits, unknown) = match opcode {
        Opcode::And => (a & b, (a | a_unknown) & (b | b_unknown) & either),
        Opcode::Or => (a | b, either & !(a | b)),
        Opcode::Xor => (a ^ b, either),
        Opcode::Add | Opcode::Sub | Opcode::Mul => {
            (overflowing(opcode, width, a, b).0, either | either.wrapping_neg())
        }
        Opcode::Shl | Opcode::LShr | Opcode::AShr => {
            let shift = |bits| exact(opcode, Flags::empty(), width, bits, right.known()?).known();
            (shift(a)?, shift(a_unknown)?)
        }
        _ => (0, u128::MAX),
    };
    Some(Scalar::partial(bits, unknown, width))
}

pub(crate) fn compare(
    predicate: Predicate,
    flags: Flags,
    width: u32,
    left: Scalar,
    right: Scalar,
) -> Scalar {
    if let Some(taint) = Scalar::tainted(&[left, right]) {
        return taint;
    }
    let ((a, a_unknown), (b, b_unknown)) = (left.split(width), right.split(width));
    let (unknown, sign) = (a_unknown | b_unknown, 1 << (width - 1));
    if flags.contains(Flags::SAMESIGN) && (unknown | (a ^ b)) & sign != 0 {
        return if unknown & sign == 0 { Scalar::Poison } else { Scalar::Indeterminate };
    }
    let differing = (a ^ b) & !unknown;
    let is_decided = match predicate {
        Predicate::Eq | Predicate::Ne => differing != 0,
        _ => differing > unknown,
    };
    if unknown != 0 && !is_decided {
        return keep_undef(Scalar::unknown(1), 1, &[left, right]);
    }
    let order = if is_signed(predicate) { (a ^ sign).cmp(&(b ^ sign)) } else { a.cmp(&b) };
    holds(predicate, order).into()
}

pub(crate) fn is_signed(predicate: Predicate) -> bool {
    matches!(predicate, Predicate::Sgt | Predicate::Sge | Predicate::Slt | Predicate::Sle)
}

/// Whether a predicate of either comparison holds of two operands that are in `order`.
pub(crate) fn holds(predicate: Predicate, order: Ordering) -> bool {
    use Predicate::*;
    match predicate {
        Eq | Oeq | Ueq => order.is_eq(),
        Ne | One | Une => order.is_ne(),
        Sgt | Ugt | Ogt => order.is_gt(),
        Sge | Uge | Oge => order.is_ge(),
        Slt | Ult | Olt => order.is_lt(),
        Sle | Ule | Ole => order.is_le(),
        Ord | True => true,
        Uno | False => false,
    }
}

/// `trunc`, `zext` or `sext`.
pub(crate) fn resize(opcode: Opcode, flags: Flags, from: u32, to: u32, value: Scalar) -> Scalar {
    if let Some(taint) = Scalar::tainted(&[value]) {
        return taint;
    }
    let (bits, unknown) = value.split(from);
    if unknown != 0 && !flags.is_empty() {
        return Scalar::Indeterminate;
    }
    if (flags.contains(Flags::NNEG) && signed(bits, from) < 0)
        || (flags.contains(Flags::NUW) && bits > mask(to))
        || (flags.contains(Flags::NSW) && !fits_signed(signed(bits, from), to))
    {
        return Scalar::Poison;
    }
    let extend = |bits| if opcode == Opcode::SExt { signed(bits, from) as u128 } else { bits };
    keep_undef(Scalar::partial(extend(bits), extend(unknown), to), to, &[value])
}

/// What is known of a value that is one of two.
pub(crate) fn either(width: u32, first: Scalar, second: Scalar) -> Scalar {
    match (first, second) {
        _ if first == second => first,
        (Scalar::Bits { bits: a, unknown: x }, Scalar::Bits { bits: b, unknown: y }) => {
            Scalar::partial(a, x | y | (a ^ b), width)
        }
        _ => Scalar::Indeterminate,
    }
}

#[test]
fn unknown_bits_cover_every_choice() {
    let mut random = fastrand::Rng::with_seed(1);
    let covers = |wide: Scalar, narrow: Scalar| match (wide, narrow.known()) {
        (Scalar::Bits { bits, unknown }, Some(known)) => known & !unknown == bits,
        _ => wide == Scalar::Indeterminate || wide == narrow,
    };
    for _ in 0..5000 {
        let [a, b] = [(); 2].map(|()| random.u128(..16));
        let [x, y] = [a, b].map(|bits| Scalar::partial(bits, random.u128(..) & random.u128(..), 4));
        let (a, b, flags) = (Scalar::exact(a), Scalar::exact(b), Flags::empty());
        for &opcode in Opcode::ALL.iter().filter(|opcode| opcode.is_int_binary()) {
            if let Ok(wide) = binary(opcode, flags, 4, x, y) {
                assert!(covers(wide, binary(opcode, flags, 4, a, b).unwrap()), "{opcode}");
            }
        }
        for &test in Predicate::ALL.iter().filter(|test| test.suits(Opcode::ICmp)) {
            assert!(covers(compare(test, flags, 4, x, y), compare(test, flags, 4, a, b)), "{test}");
        }
    }
}
