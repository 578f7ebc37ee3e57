//! Integers of any width. Up to 64 bits they are one word, and wider ones are big integers.

use std::cmp::Ordering;
use std::sync::Arc;

use num_bigint::{BigInt, BigUint};

/// A bit vector. Operations wrap, and their operands have one width.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Bits {
    width: u32,
    /// The lowest 64 bits.
    low: u64,
    /// All the bits, exactly when there are more than 64.
    wide: Option<Arc<BigUint>>,
}

impl Bits {
    #[inline]
    pub fn new(width: u32, value: u64) -> Self {
        match width {
            ..=64 => Self { width, low: value & u64::MAX.unbounded_shr(64 - width), wide: None },
            _ => Self { width, low: value, wide: Some(Arc::new(value.into())) },
        }
    }

    #[inline]
    pub fn from_i64(width: u32, value: i64) -> Self {
        if width <= 64 {
            Self::new(width, value as u64)
        } else {
            Self::from_signed(width, value.into())
        }
    }

    pub fn from_u128(width: u32, value: u128) -> Self {
        if width <= 64 {
            Self::new(width, value as u64)
        } else {
            Self::from_unsigned(width, value.into())
        }
    }

    pub fn from_unsigned(width: u32, mut value: BigUint) -> Self {
        let low = value.iter_u64_digits().next().unwrap_or(0);
        if width <= 64 {
            return Self::new(width, low);
        }
        if value.bits() > width.into() {
            value &= (BigUint::from(1u8) << width) - 1u8;
        }
        Self { width, low, wide: Some(Arc::new(value)) }
    }

    pub fn from_signed(width: u32, value: BigInt) -> Self {
        let mask = (BigInt::from(1u8) << width) - 1u8;
        Self::from_unsigned(width, (value & mask).into_parts().1)
    }

    pub(crate) fn from_le_bytes(width: u32, bytes: &[u8]) -> Self {
        match width {
            ..=64 => {
                Self::new(width, bytes.iter().rfold(0, |high, &low| high << 8 | u64::from(low)))
            }
            _ => Self::from_unsigned(width, BigUint::from_bytes_le(bytes)),
        }
    }

    pub(crate) fn zero(width: u32) -> Self {
        Self::new(width, 0)
    }

    pub(crate) fn ones(width: u32) -> Self {
        Self::from_i64(width, -1)
    }

    /// The least signed number: the sign bit alone.
    pub(crate) fn sign_bit(width: u32) -> Self {
        Self::new(width, 1).shl(width - 1)
    }

    /// The lowest `count` bits.
    pub(crate) fn low_mask(width: u32, count: u32) -> Self {
        Self::ones(width).shl(count).not()
    }

    #[inline]
    pub fn width(&self) -> u32 {
        self.width
    }

    /// The lowest 64 bits.
    #[inline]
    pub fn low(&self) -> u64 {
        self.low
    }

    /// The lowest 64 bits, after extending the sign.
    #[inline]
    pub(crate) fn low_signed(&self) -> i64 {
        let spare = 64u32.saturating_sub(self.width);
        (self.low as i64).unbounded_shl(spare).unbounded_shr(spare)
    }

    /// The lowest 128 bits.
    pub fn low_u128(&self) -> u128 {
        let high = self.wide.as_ref().and_then(|wide| wide.iter_u64_digits().nth(1));
        u128::from(high.unwrap_or(0)) << 64 | u128::from(self.low)
    }

    /// The unsigned value, or the greatest `u64`.
    pub(crate) fn saturated(&self) -> u64 {
        if self.wide.as_ref().is_some_and(|wide| wide.bits() > 64) { u64::MAX } else { self.low }
    }

    pub fn unsigned(&self) -> BigUint {
        self.wide.as_deref().cloned().unwrap_or_else(|| self.low.into())
    }

    pub fn signed(&self) -> BigInt {
        let value = BigInt::from(self.unsigned());
        if self.is_negative() { value - (BigInt::from(1u8) << self.width) } else { value }
    }

    #[inline]
    pub(crate) fn is_zero(&self) -> bool {
        self.low == 0 && self.wide.as_ref().is_none_or(|wide| wide.bits() == 0)
    }

    pub(crate) fn is_ones(&self) -> bool {
        self.count_ones() == self.width
    }

    #[inline]
    pub(crate) fn bit(&self, index: u32) -> bool {
        self.wide.as_ref().map_or(self.low.unbounded_shr(index) & 1 == 1, |it| it.bit(index.into()))
    }

    #[inline]
    pub(crate) fn is_negative(&self) -> bool {
        self.bit(self.width - 1)
    }

    /// Counted from the least significant.
    #[inline]
    pub(crate) fn byte(&self, index: usize) -> u8 {
        let word = match &self.wide {
            _ if index < 8 => self.low,
            Some(wide) => wide.iter_u64_digits().nth(index / 8).unwrap_or(0),
            None => 0,
        };
        (word >> (8 * (index % 8))) as u8
    }

    #[inline]
    fn combine(
        &self,
        other: &Self,
        narrow: impl FnOnce(u64, u64) -> u64,
        wide: impl FnOnce(BigInt, BigInt) -> BigInt,
    ) -> Self {
        match self.wide {
            None => Self::new(self.width, narrow(self.low, other.low)),
            Some(_) => {
                Self::from_signed(self.width, wide(self.unsigned().into(), other.unsigned().into()))
            }
        }
    }

    pub(crate) fn add(&self, other: &Self) -> Self {
        self.combine(other, u64::wrapping_add, |a, b| a + b)
    }

    pub(crate) fn sub(&self, other: &Self) -> Self {
        self.combine(other, u64::wrapping_sub, |a, b| a - b)
    }

    pub(crate) fn mul(&self, other: &Self) -> Self {
        self.combine(other, u64::wrapping_mul, |a, b| a * b)
    }

    /// `other` is not zero, as for the other divisions.
    pub(crate) fn udiv(&self, other: &Self) -> Self {
        self.combine(other, |a, b| a / b, |a, b| a / b)
    }

    pub(crate) fn urem(&self, other: &Self) -> Self {
        self.combine(other, |a, b| a % b, |a, b| a % b)
    }

    pub(crate) fn sdiv(&self, other: &Self) -> Self {
        let quotient = self.abs().udiv(&other.abs());
        if self.is_negative() == other.is_negative() { quotient } else { quotient.neg() }
    }

    pub(crate) fn srem(&self, other: &Self) -> Self {
        let remainder = self.abs().urem(&other.abs());
        if self.is_negative() { remainder.neg() } else { remainder }
    }

    pub(crate) fn and(&self, other: &Self) -> Self {
        self.combine(other, |a, b| a & b, |a, b| a & b)
    }

    pub(crate) fn or(&self, other: &Self) -> Self {
        self.combine(other, |a, b| a | b, |a, b| a | b)
    }

    pub(crate) fn xor(&self, other: &Self) -> Self {
        self.combine(other, |a, b| a ^ b, |a, b| a ^ b)
    }

    pub(crate) fn not(&self) -> Self {
        self.combine(self, |a, _| !a, |a, _| !a)
    }

    pub(crate) fn neg(&self) -> Self {
        self.combine(self, |a, _| a.wrapping_neg(), |a, _| -a)
    }

    pub(crate) fn abs(&self) -> Self {
        if self.is_negative() { self.neg() } else { self.clone() }
    }

    pub(crate) fn shl(&self, by: u32) -> Self {
        self.combine(self, |a, _| a.unbounded_shl(by), |a, _| a << by.min(self.width))
    }

    pub(crate) fn lshr(&self, by: u32) -> Self {
        self.combine(self, |a, _| a.unbounded_shr(by), |a, _| a >> by)
    }

    pub(crate) fn ashr(&self, by: u32) -> Self {
        if self.is_negative() { self.not().lshr(by).not() } else { self.lshr(by) }
    }

    /// Truncates, or extends with zeros.
    #[inline]
    pub(crate) fn resize(&self, width: u32) -> Self {
        if width <= 64 {
            Self::new(width, self.low)
        } else {
            Self::from_unsigned(width, self.unsigned())
        }
    }

    /// Truncates, or extends the sign.
    #[inline]
    pub(crate) fn resize_signed(&self, width: u32) -> Self {
        match width {
            ..=64 => Self::from_i64(width, self.low_signed()),
            _ => Self::from_signed(width, self.signed()),
        }
    }

    pub(crate) fn count_ones(&self) -> u32 {
        self.wide.as_ref().map_or(self.low.count_ones(), |wide| wide.count_ones() as u32)
    }

    pub(crate) fn leading_zeros(&self) -> u32 {
        self.width - self.wide.as_ref().map_or(64 - self.low.leading_zeros(), |it| it.bits() as u32)
    }

    pub(crate) fn trailing_zeros(&self) -> u32 {
        match &self.wide {
            None => self.low.trailing_zeros().min(self.width),
            Some(wide) => wide.trailing_zeros().map_or(self.width, |count| count as u32),
        }
    }

    #[inline]
    pub(crate) fn cmp_unsigned(&self, other: &Self) -> Ordering {
        self.wide.cmp(&other.wide).then(self.low.cmp(&other.low))
    }

    #[inline]
    pub(crate) fn cmp_signed(&self, other: &Self) -> Ordering {
        other.is_negative().cmp(&self.is_negative()).then_with(|| self.cmp_unsigned(other))
    }

    /// The bits of `packed`, lowest first, spread over the places where `self` has ones.
    pub(crate) fn deposit(&self, packed: u64) -> Self {
        let places = (0..self.width).filter(|&place| self.bit(place)).take(64).enumerate();
        let set = places.filter(|(index, _)| packed >> index & 1 == 1);
        set.fold(Self::zero(self.width), |all, (_, place)| {
            all.or(&Self::new(self.width, 1).shl(place))
        })
    }
}

#[test]
fn wide_integers_agree_with_the_hardware() {
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..500 {
        let (a, b, by) =
            (random.i128(..), random.i128(..) >> random.u32(..120) | 1, random.u32(..128));
        let [x, y] = [a, b].map(|it| Bits::from_u128(128, it as u128));
        let results =
            [x.add(&y), x.sub(&y), x.mul(&y), x.sdiv(&y), x.srem(&y), x.ashr(by), x.shl(by)];
        let expected = [
            a.wrapping_add(b),
            a.wrapping_sub(b),
            a.wrapping_mul(b),
            a / b,
            a % b,
            a >> by,
            a << by,
        ];
        assert_eq!(results.map(|it| it.low_u128() as i128), expected);
        assert_eq!((x.cmp_signed(&y), y.leading_zeros()), (a.cmp(&b), b.leading_zeros()));
    }
}
