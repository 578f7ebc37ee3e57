//! Simplifications of operations that move or combine bits. `None` leaves a term as it is.

use super::{Op, Term};

pub(super) fn not(term: Term<'_>) -> Option<Term<'_>> {
    term.matches(&Op::Not).map(|[inner]| inner)
}

fn are_complements<'g>(left: Term<'g>, right: Term<'g>) -> bool {
    not(left) == Some(right) || not(right) == Some(left)
}

pub(super) fn and<'g>(left: Term<'g>, right: Term<'g>) -> Option<Term<'g>> {
    if right.is_ones() || left == right {
        return Some(left);
    }
    if right.is_zero() || are_complements(left, right) {
        return Some(left.like(0u8));
    }
    if right.rank() < left.rank() {
        return Some(right & left);
    }
    absorb(left, right).or_else(|| absorb(right, left)).or_else(|| {
        let [first, second] = not(left)?.matches(&Op::And)?;
        let [third, fourth] = not(right)?.matches(&Op::And)?;
        // !(a & b) & !(a & !b) is !a: two branches that meet again.
        let pairs = [(first, second), (second, first)].into_iter();
        let mut pairs = pairs.flat_map(|(a, b)| [(a, b, third, fourth), (a, b, fourth, third)]);
        pairs.find(|&(a, b, c, d)| a == c && are_complements(b, d)).map(|(a, ..)| !a)
    })
}

/// The conjunction, where `outer` is built from `other`.
fn absorb<'g>(outer: Term<'g>, other: Term<'g>) -> Option<Term<'g>> {
    if let Some([first, second]) = outer.matches(&Op::And) {
        if other == first || other == second {
            return Some(outer);
        }
        if are_complements(other, first) || are_complements(other, second) {
            return Some(outer.like(0u8));
        }
        return (second.value().is_some() && other.value().is_some())
            .then(|| first & (second & other));
    }
    let [first, second] = not(outer)?.matches(&Op::And)?;
    if are_complements(other, first) || are_complements(other, second) {
        return Some(other);
    }
    let rest = [(first, second), (second, first)].into_iter().find(|pair| pair.0 == other)?.1;
    Some(other & !rest)
}

pub(super) fn xor<'g>(left: Term<'g>, right: Term<'g>) -> Option<Term<'g>> {
    if left == right {
        return Some(left.like(0u8));
    }
    if right.rank() < left.rank() {
        return Some(right ^ left);
    }
    if right.is_zero() || right.is_ones() {
        return Some(if right.is_zero() { left } else { !left });
    }
    [(left, right), (right, left)].into_iter().find_map(|(outer, other)| {
        if let Some(inner) = not(outer) {
            return Some(!(inner ^ other));
        }
        let [first, second] = outer.matches(&Op::Xor)?;
        if other == first || other == second {
            return Some(if other == first { second } else { first });
        }
        (second.value().is_some() && other.value().is_some()).then(|| first ^ (second ^ other))
    })
}

pub(super) fn if_then_else<'g>(
    condition: Term<'g>,
    yes: Term<'g>,
    no: Term<'g>,
) -> Option<Term<'g>> {
    if condition.value().is_some() || yes == no {
        return Some(if condition.is_zero() { no } else { yes });
    }
    if let Some(inverse) = not(condition) {
        return Some(inverse.select(no, yes));
    }
    if yes.width() == 1 {
        if yes.is_ones() || yes == condition {
            return Some(condition | no);
        }
        if no.is_zero() || no == condition {
            return Some(condition & yes);
        }
        if yes.is_zero() || no.is_ones() {
            return Some(if yes.is_zero() { !condition & no } else { !condition | yes });
        }
    }
    if let Some([inner, first, second]) = yes.matches(&Op::IfThenElse) {
        if inner == condition {
            return Some(condition.select(first, no));
        }
        if second == no {
            return Some((condition & inner).select(first, no));
        }
    }
    let [inner, first, second] = no.matches(&Op::IfThenElse)?;
    if inner == condition {
        return Some(condition.select(yes, second));
    }
    (first == yes).then(|| (condition | inner).select(yes, second))
}

/// The term that `part` is cut from, and the bit at which the cut starts.
fn as_slice(part: Term<'_>) -> (Term<'_>, u32) {
    match *part.op() {
        Op::Extract(low) => (part.operands()[0], low),
        _ => (part, 0),
    }
}

/// The two as one term that is no concatenation. This puts together what a store took apart.
fn join<'g>(high: Term<'g>, low: Term<'g>) -> Option<Term<'g>> {
    let ((whole, high_start), (other, low_start)) = (as_slice(high), as_slice(low));
    if whole == other && high_start == low_start + low.width() {
        return Some(whole.extract(low_start, high.width() + low.width()));
    }
    if high.value().is_some() && low.value().is_some() {
        return Some(high.concat(low));
    }
    let [condition, high_yes, high_no] = high.matches(&Op::IfThenElse)?;
    let [same, low_yes, low_no] = low.matches(&Op::IfThenElse)?;
    (same == condition).then(|| condition.select(high_yes.concat(low_yes), high_no.concat(low_no)))
}

/// Concatenations nest in their low part.
pub(super) fn concat<'g>(high: Term<'g>, low: Term<'g>) -> Option<Term<'g>> {
    if let Some([top, middle]) = high.matches(&Op::Concat) {
        return Some(top.concat(middle.concat(low)));
    }
    join(high, low).or_else(|| {
        let [middle, bottom] = low.matches(&Op::Concat)?;
        Some(join(high, middle)?.concat(bottom))
    })
}

pub(super) fn extract(term: Term<'_>, low: u32, width: u32) -> Option<Term<'_>> {
    let operands = term.operands();
    match (term.op(), operands.as_slice()) {
        (&Op::Extract(start), &[whole]) => Some(whole.extract(start + low, width)),
        (Op::Concat, &[top, bottom]) => {
            let split = bottom.width();
            Some(if low >= split {
                top.extract(low - split, width)
            } else if low + width <= split {
                bottom.extract(low, width)
            } else {
                top.extract(0, low + width - split).concat(bottom.extract(low, split - low))
            })
        }
        (Op::SignExtend, &[narrow]) if low + width <= narrow.width() => {
            Some(narrow.extract(low, width))
        }
        (Op::SignExtend, &[narrow]) if low == 0 || width == 1 => {
            Some(if low == 0 { narrow.resize_signed(width) } else { narrow.sign() })
        }
        // Wider parts stay whole, so that a load can join them again.
        (Op::Not, &[inner]) if width == 1 => Some(!inner.bit(low)),
        (Op::And | Op::Xor, &[left, right]) if width == 1 && right.value().is_some() => {
            Some(term.graph.make(term.op().clone(), 1, &[left.bit(low), right.bit(low)]))
        }
        _ => None,
    }
}

pub(super) fn sign_extend(term: Term<'_>, width: u32) -> Option<Term<'_>> {
    match term.matches(&Op::SignExtend) {
        Some([narrow]) => Some(narrow.resize_signed(width)),
        None => term.sign().is_zero().then(|| term.resize(width)),
    }
}
