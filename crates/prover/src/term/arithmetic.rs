//! Simplifications of comparisons, divisions and shifts. `None` leaves a term as it is.

use num_bigint::BigUint;
use num_traits::{One, Zero};

use super::{Op, Sum, Term, ones};

pub(super) fn equal<'g>(left: Term<'g>, right: Term<'g>) -> Option<Term<'g>> {
    if left == right {
        return Some(left.graph.truth(true));
    }
    if left.width() == 1 {
        return Some(!(left ^ right));
    }
    if *left.op() == Op::Sum || *right.op() == Op::Sum {
        let (first, second) = cancel(left, right);
        return ((first, second) != (left, right)).then(|| first.equals(second));
    }
    if right.rank() < left.rank() {
        return Some(right.equals(left));
    }
    if let (Some([first_high, first_low]), Some([second_high, second_low])) =
        (left.matches(&Op::Concat), right.matches(&Op::Concat))
        && first_low.width() == second_low.width()
    {
        return Some(first_high.equals(second_high) & first_low.equals(second_low));
    }
    right.value()?;
    match (left.op(), left.operands().as_slice()) {
        (Op::Not, &[inner]) => Some(inner.equals(!right)),
        (Op::Xor, &[inner, mask]) if mask.value().is_some() => Some(inner.equals(mask ^ right)),
        (Op::Concat, &[high, low]) => {
            let (top, bottom) =
                (right.extract(low.width(), high.width()), right.extract(0, low.width()));
            Some(high.equals(top) & low.equals(bottom))
        }
        (Op::IfThenElse, &[condition, yes, no]) => {
            let (if_yes, if_no) = (yes.equals(right), no.equals(right));
            (if_yes.value().is_some() || if_no.value().is_some())
                .then(|| condition.select(if_yes, if_no))
        }
        _ => None,
    }
}

/// The sides of an equation without what both have, and with the constant on the right. So the
/// addresses `p + 1` and `q + 2` are compared by the same term as `p` and `q + 1`.
fn cancel<'g>(left: Term<'g>, right: Term<'g>) -> (Term<'g>, Term<'g>) {
    let mut sides = [left, right].map(Sum::of);
    let shared = |term| sides.iter().all(|side| side.addends.iter().any(|it| it.1 == term));
    let mut common = sides[1].clone();
    common.constant = BigUint::ZERO;
    common.addends.retain(|addend| shared(addend.1));
    sides = sides.map(|side| side.plus(common.clone().negated()));
    sides.sort_by_key(|side| side.addends.iter().map(|it| it.1.rank()).min().ok_or(()));
    let [mut first, second] = sides;
    let constant = Sum::of(left.like(std::mem::take(&mut first.constant)));
    let second = second.plus(constant.negated());
    // x - y = 0 is x = y.
    if let [(this, x), (that, y)] = first.addends.as_slice()
        && this.min(that).is_one()
        && *this.max(that) == ones(left.width())
        && second.addends.is_empty()
        && second.constant.is_zero()
    {
        return (*x, *y);
    }
    (first.build(), second.build())
}

/// How many of the high bits are plainly zero.
fn leading_zeros(term: Term<'_>) -> u32 {
    match (term.value(), term.matches(&Op::Concat), term.matches(&Op::And)) {
        (Some(value), ..) => term.width() - value.bits() as u32,
        (_, Some([high, _]), _) | (_, _, Some([_, high])) if high.value().is_some() => {
            leading_zeros(high)
        }
        _ => 0,
    }
}

/// Both without the high bits that are zero in both, if there are any.
fn without_leading_zeros<'g>(left: Term<'g>, right: Term<'g>) -> Option<(Term<'g>, Term<'g>)> {
    let width = (left.width() - leading_zeros(left).min(leading_zeros(right))).max(1);
    (width < left.width()).then(|| (left.extract(0, width), right.extract(0, width)))
}

pub(super) fn unsigned_less<'g>(left: Term<'g>, right: Term<'g>) -> Option<Term<'g>> {
    if left == right || right.is_zero() || left.is_ones() {
        return Some(left.graph.truth(false));
    }
    if left.is_zero() || right.is_ones() {
        return Some(left.differs(right));
    }
    if right.as_u64() == Some(1) {
        return Some(left.is(0));
    }
    if left.width() == 1 {
        return Some(!left & right);
    }
    if right == left.graph.sign_bit(left.width()) {
        return Some(!left.sign());
    }
    without_leading_zeros(left, right).map(|(left, right)| left.ult(right))
}

pub(super) fn divide<'g>(op: &Op, dividend: Term<'g>, divisor: Term<'g>) -> Option<Term<'g>> {
    if let Some(value) = divisor.value().filter(|value| value.count_ones() == 1) {
        return Some(match op {
            Op::Quotient => dividend.lshr(divisor.like(value.bits() - 1)),
            _ => dividend & divisor.like(value - 1u8),
        });
    }
    let (narrow_dividend, narrow_divisor) = without_leading_zeros(dividend, divisor)?;
    let width = dividend.width();
    Some(match op {
        Op::Quotient => {
            let quotient = narrow_dividend.udiv(narrow_divisor).resize(width);
            divisor.is(0).select(dividend.graph.ones(width), quotient)
        }
        _ => narrow_dividend.urem(narrow_divisor).resize(width),
    })
}

pub(super) fn shift<'g>(op: &Op, term: Term<'g>, amount: Term<'g>) -> Option<Term<'g>> {
    if term.is_zero() {
        return Some(term);
    }
    let width = term.width();
    let amount = u32::try_from(amount.value()?).map_or(width, |amount| amount.min(width));
    Some(match op {
        Op::ShiftLeft => term * term.like(BigUint::one() << amount),
        Op::ShiftRight if amount == width => term.like(0u8),
        Op::ShiftRight => term.extract(amount, width - amount).resize(width),
        _ => {
            let amount = amount.min(width - 1);
            term.extract(amount, width - amount).resize_signed(width)
        }
    })
}
