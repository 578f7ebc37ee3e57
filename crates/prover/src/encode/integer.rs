//! Integer instructions, with their poison flags.

use ir::{Flags, Opcode, Predicate};

use super::{Encoder, Lane, unsupported};
use crate::Unknown;
use crate::term::Term;

/// Whether `add`, `sub` or `mul` wraps.
pub(super) fn overflows<'g>(
    opcode: Opcode,
    signed: bool,
    left: Term<'g>,
    right: Term<'g>,
) -> Term<'g> {
    match (opcode, signed) {
        (Opcode::Add, false) => (!right).ult(left),
        (Opcode::Sub, false) => left.ult(right),
        (Opcode::Add, true) => {
            left.sign().equals(right.sign()) & (left + right).sign().differs(left.sign())
        }
        (Opcode::Sub, true) => {
            left.sign().differs(right.sign()) & (left - right).sign().differs(left.sign())
        }
        _ => product_overflows(signed, left, right),
    }
}

fn product_overflows<'g>(signed: bool, left: Term<'g>, right: Term<'g>) -> Term<'g> {
    let (graph, width) = (left.graph(), left.width());
    let (left, right) = if left.value().is_some() { (right, left) } else { (left, right) };
    // A constant factor gives a range for the other, which needs no multiplier.
    if right.is_zero() {
        return graph.truth(false);
    }
    if right.value().is_some() && !signed {
        return graph.ones(width).udiv(right).ult(left);
    }
    if right.value().is_some() && right.sign().is_zero() {
        let least = graph.sign_bit(width);
        return (!least).udiv(right).slt(left) | left.slt(-least.udiv(right));
    }
    let widen = |term: Term<'g>| {
        if signed { term.resize_signed(2 * width) } else { term.resize(2 * width) }
    };
    let product = widen(left) * widen(right);
    product.differs(widen(product.extract(0, width)))
}

/// Whether a left shift by less than the width loses a set bit, or for `signed` changes the sign.
pub(super) fn shift_overflows<'g>(signed: bool, value: Term<'g>, amount: Term<'g>) -> Term<'g> {
    let shifted = value.shl(amount);
    value.differs(if signed { shifted.ashr(amount) } else { shifted.lshr(amount) })
}

pub(super) fn shifts_too_far(amount: Term<'_>) -> Term<'_> {
    amount.like(amount.width() - 1).ult(amount)
}

impl<'g> Encoder<'_, 'g> {
    pub(super) fn integer_binary(
        &mut self,
        opcode: Opcode,
        flags: Flags,
        left: Lane<'g>,
        right: Lane<'g>,
    ) -> Lane<'g> {
        let (x, y, graph) = (left.bits, right.bits, self.graph);
        let flagged = |flag, broken: &dyn Fn() -> Term<'g>| {
            if flags.contains(flag) { broken() } else { graph.truth(false) }
        };
        let wraps = |overflows: &dyn Fn(bool) -> Term<'g>| {
            flagged(Flags::NUW, &|| overflows(false)) | flagged(Flags::NSW, &|| overflows(true))
        };
        let arithmetic = |bits| (bits, wraps(&|signed| overflows(opcode, signed, x, y)));
        let shifted_right = |bits: Term<'g>| {
            (bits, shifts_too_far(y) | flagged(Flags::EXACT, &|| bits.shl(y).differs(x)))
        };
        let (bits, poison) = match opcode {
            Opcode::Add => arithmetic(x + y),
            Opcode::Sub => arithmetic(x - y),
            Opcode::Mul => arithmetic(x * y),
            Opcode::Shl => {
                (x.shl(y), shifts_too_far(y) | wraps(&|signed| shift_overflows(signed, x, y)))
            }
            Opcode::LShr => shifted_right(x.lshr(y)),
            Opcode::AShr => shifted_right(x.ashr(y)),
            Opcode::And => (x & y, graph.truth(false)),
            Opcode::Or => (x | y, flagged(Flags::DISJOINT, &|| !(x & y).is(0))),
            Opcode::Xor => (x ^ y, graph.truth(false)),
            _ => return self.divide(opcode, flags, left, right),
        };
        Lane::new(bits, left.poison | right.poison | poison)
    }

    fn divide(
        &mut self,
        opcode: Opcode,
        flags: Flags,
        left: Lane<'g>,
        right: Lane<'g>,
    ) -> Lane<'g> {
        let (x, y) = (left.bits, right.bits);
        let signed = matches!(opcode, Opcode::SDiv | Opcode::SRem);
        self.undefined_if(right.poison | y.is(0));
        if signed {
            // Poison may be the least number.
            let is_least = left.poison | x.equals(self.graph.sign_bit(x.width()));
            self.undefined_if(is_least & (!y).is(0));
        }
        let (dividend, divisor) = if signed { (x.abs(), y.abs()) } else { (x, y) };
        let negated_if = |negative: Term<'g>, magnitude: Term<'g>| {
            if signed { negative.select(-magnitude, magnitude) } else { magnitude }
        };
        if matches!(opcode, Opcode::URem | Opcode::SRem) {
            return Lane::new(negated_if(x.sign(), dividend.urem(divisor)), left.poison);
        }
        let quotient =
            Lane::new(negated_if(x.sign() ^ y.sign(), dividend.udiv(divisor)), left.poison);
        match flags.contains(Flags::EXACT) {
            true => quotient.poison_if(!dividend.urem(divisor).is(0)),
            false => quotient,
        }
    }
}

pub(super) fn compare<'g>(
    predicate: Predicate,
    flags: Flags,
    left: Lane<'g>,
    right: Lane<'g>,
) -> Result<Lane<'g>, Unknown> {
    let (x, y) = (left.bits, right.bits);
    let holds = match predicate {
        Predicate::Eq => x.equals(y),
        Predicate::Ne => x.differs(y),
        Predicate::Ult => x.ult(y),
        Predicate::Ule => x.ule(y),
        Predicate::Ugt => y.ult(x),
        Predicate::Uge => y.ule(x),
        Predicate::Slt => x.slt(y),
        Predicate::Sle => x.sle(y),
        Predicate::Sgt => y.slt(x),
        Predicate::Sge => y.sle(x),
        _ => return unsupported(format!("`icmp {}`", predicate.keyword())),
    };
    let result = Lane::new(holds, left.poison | right.poison);
    Ok(if flags.contains(Flags::SAMESIGN) { result.poison_if(x.sign() ^ y.sign()) } else { result })
}

/// `trunc`, `zext` or `sext`.
pub(super) fn cast(opcode: Opcode, flags: Flags, lane: Lane<'_>, width: u32) -> Lane<'_> {
    let x = lane.bits;
    let bits = if opcode == Opcode::SExt { x.resize_signed(width) } else { x.resize(width) };
    let mut result = Lane::new(bits, lane.poison);
    if flags.contains(Flags::NNEG) {
        result.poison |= x.sign();
    }
    if flags.contains(Flags::NUW) {
        result.poison |= x.extract(0, width).resize(x.width()).differs(x);
    }
    if flags.contains(Flags::NSW) {
        result.poison |= x.extract(0, width).resize_signed(x.width()).differs(x);
    }
    result
}
