//! The ways to build a term from others. Operands have one width, unless a method says otherwise.

use std::ops::{Add, BitAnd, BitAndAssign, BitOr, BitOrAssign, BitXor, Mul, Neg, Not, Sub};

use num_bigint::BigUint;

use super::{Op, Sum, Term, sum};

impl<'g> Term<'g> {
    fn binary(self, op: Op, other: Self) -> Self {
        debug_assert_eq!(self.width(), other.width(), "{op:?}");
        let width = if matches!(op, Op::Equal | Op::UnsignedLess) { 1 } else { self.width() };
        self.graph.make(op, width, &[self, other])
    }

    /// A constant of this term's width.
    pub(crate) fn like(self, value: impl Into<BigUint>) -> Self {
        self.graph.constant(self.width(), value)
    }

    pub(crate) fn plus(self, value: u64) -> Self {
        self + self.like(value)
    }

    pub(crate) fn select(self, yes: Self, no: Self) -> Self {
        debug_assert_eq!((self.width(), yes.width()), (1, no.width()));
        if yes == no { yes } else { self.graph.make(Op::IfThenElse, yes.width(), &[self, yes, no]) }
    }

    pub(crate) fn implies(self, other: Self) -> Self {
        !self | other
    }

    pub(crate) fn equals(self, other: Self) -> Self {
        self.binary(Op::Equal, other)
    }

    pub(crate) fn differs(self, other: Self) -> Self {
        !self.equals(other)
    }

    pub(crate) fn is(self, value: u64) -> Self {
        self.equals(self.like(value))
    }

    pub(crate) fn ult(self, other: Self) -> Self {
        self.binary(Op::UnsignedLess, other)
    }

    pub(crate) fn ule(self, other: Self) -> Self {
        !other.ult(self)
    }

    pub(crate) fn slt(self, other: Self) -> Self {
        let sign = self.graph.sign_bit(self.width());
        (self ^ sign).ult(other ^ sign)
    }

    pub(crate) fn sle(self, other: Self) -> Self {
        !other.slt(self)
    }

    pub(crate) fn udiv(self, divisor: Self) -> Self {
        self.binary(Op::Quotient, divisor)
    }

    pub(crate) fn urem(self, divisor: Self) -> Self {
        self.binary(Op::Remainder, divisor)
    }

    pub(crate) fn shl(self, amount: Self) -> Self {
        self.binary(Op::ShiftLeft, amount)
    }

    pub(crate) fn lshr(self, amount: Self) -> Self {
        self.binary(Op::ShiftRight, amount)
    }

    pub(crate) fn ashr(self, amount: Self) -> Self {
        self.binary(Op::ShiftRightSigned, amount)
    }

    /// This term in the high bits, and `low` below it.
    pub(crate) fn concat(self, low: Self) -> Self {
        self.graph.make(Op::Concat, self.width() + low.width(), &[self, low])
    }

    /// `width` bits, from bit `low` on.
    pub(crate) fn extract(self, low: u32, width: u32) -> Self {
        debug_assert!(width > 0 && low + width <= self.width());
        if width == self.width() { self } else { self.graph.make(Op::Extract(low), width, &[self]) }
    }

    pub(crate) fn bit(self, index: u32) -> Self {
        self.extract(index, 1)
    }

    pub(crate) fn sign(self) -> Self {
        self.bit(self.width() - 1)
    }

    pub(crate) fn abs(self) -> Self {
        self.sign().select(-self, self)
    }

    /// The low bits. Unlike [`extract`](Self::extract) this narrows the arithmetic that gave them,
    /// as passes do.
    pub(crate) fn truncate(self, width: u32) -> Self {
        sum::narrow(self, width, 4)
    }

    /// Zero-extended or truncated.
    pub(crate) fn resize(self, width: u32) -> Self {
        match width.saturating_sub(self.width()) {
            0 => self.truncate(width),
            added => self.graph.zero(added).concat(self),
        }
    }

    /// Sign-extended or truncated.
    pub(crate) fn resize_signed(self, width: u32) -> Self {
        match width > self.width() {
            true => self.graph.make(Op::SignExtend, width, &[self]),
            false => self.truncate(width),
        }
    }

    /// Whether it is a multiple of `align`, a power of two.
    pub(crate) fn is_aligned(self, align: u64) -> Self {
        match align.trailing_zeros().min(self.width()) {
            0 => self.graph.truth(true),
            bits => self.truncate(bits).is(0),
        }
    }
}

impl Not for Term<'_> {
    type Output = Self;

    fn not(self) -> Self {
        self.graph.make(Op::Not, self.width(), &[self])
    }
}

impl BitAnd for Term<'_> {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        self.binary(Op::And, other)
    }
}

impl BitOr for Term<'_> {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        match (self.is_zero(), other.is_zero()) {
            (true, _) => other,
            (_, true) => self,
            _ => !(!self & !other),
        }
    }
}

impl BitXor for Term<'_> {
    type Output = Self;

    fn bitxor(self, other: Self) -> Self {
        self.binary(Op::Xor, other)
    }
}

impl BitAndAssign for Term<'_> {
    fn bitand_assign(&mut self, other: Self) {
        *self = *self & other;
    }
}

impl BitOrAssign for Term<'_> {
    fn bitor_assign(&mut self, other: Self) {
        *self = *self | other;
    }
}

impl Add for Term<'_> {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Sum::of(self).plus(Sum::of(other)).build()
    }
}

impl Sub for Term<'_> {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Sum::of(self).plus(Sum::of(other).negated()).build()
    }
}

impl Neg for Term<'_> {
    type Output = Self;

    fn neg(self) -> Self {
        Sum::of(self).negated().build()
    }
}

impl Mul for Term<'_> {
    type Output = Self;

    fn mul(self, other: Self) -> Self {
        sum::multiply(self, other)
    }
}
