//! Arithmetic on words of bits, least significant first.

use num_bigint::BigUint;

use super::gates::{Bit, FALSE, Gates, TRUE};

pub(super) type Word = Vec<Bit>;

pub(super) fn constant(value: &BigUint, width: usize) -> Word {
    (0..width as u64).map(|index| if value.bit(index) { TRUE } else { FALSE }).collect()
}

pub(super) fn complement(word: &[Bit]) -> Word {
    word.iter().map(|&bit| !bit).collect()
}

impl Gates {
    pub(super) fn zip(
        &mut self,
        left: &[Bit],
        right: &[Bit],
        mut gate: impl FnMut(&mut Self, Bit, Bit) -> Bit,
    ) -> Word {
        left.iter().zip(right).map(|(&left, &right)| gate(self, left, right)).collect()
    }

    pub(super) fn equal(&mut self, left: &[Bit], right: &[Bit]) -> Bit {
        let differences = self.zip(left, right, Self::xor);
        differences.into_iter().fold(TRUE, |all, difference| self.and(all, !difference))
    }

    /// The carry out of `right + !left`, so it shares its gates with a subtraction.
    pub(super) fn less(&mut self, left: &[Bit], right: &[Bit]) -> Bit {
        let bits = left.iter().zip(right);
        bits.fold(FALSE, |carry, (&left, &right)| self.majority([!left, right, carry]))
    }

    /// Adds `addend` and `carry` to `total`, as far as that reaches. Gives the carry out.
    fn add_to(&mut self, total: &mut [Bit], addend: &[Bit], mut carry: Bit) -> Bit {
        for (bit, &other) in total.iter_mut().zip(addend) {
            let half = self.xor(*bit, other);
            (*bit, carry) = (self.xor(half, carry), self.majority([*bit, other, carry]));
        }
        carry
    }

    /// Adds `coefficient` times `word`. A run of ones in the coefficient costs one addition and one
    /// subtraction (its non-adjacent form).
    pub(super) fn add_multiple(&mut self, total: &mut [Bit], coefficient: &BigUint, word: &[Bit]) {
        let mut rest = coefficient.clone();
        for shift in 0..total.len() {
            if rest.bit(0) && rest.bit(1) {
                self.add_to(&mut total[shift..], &complement(word), TRUE);
                rest += 1u8;
            } else if rest.bit(0) {
                self.add_to(&mut total[shift..], word, FALSE);
            }
            rest >>= 1;
        }
    }

    /// The low bits of the product, and whether any of the others is set.
    pub(super) fn multiply(&mut self, left: &[Bit], right: &[Bit]) -> (Word, Bit) {
        let width = left.len();
        let (mut total, mut overflow, mut lost) = (vec![FALSE; width], FALSE, FALSE);
        for (shift, &bit) in right.iter().enumerate() {
            if shift > 0 {
                lost = self.or(lost, left[width - shift]);
            }
            if bit != FALSE {
                let row: Word = left[..width - shift].iter().map(|&it| self.and(it, bit)).collect();
                let carry = self.add_to(&mut total[shift..], &row, FALSE);
                let dropped = self.and(lost, bit);
                overflow = [carry, dropped].into_iter().fold(overflow, |any, it| self.or(any, it));
            }
        }
        (total, overflow)
    }

    /// Whether `quotient` and `remainder` are those of a division by a divisor that is not zero.
    pub(super) fn divides(&mut self, [dividend, divisor, quotient, remainder]: [&[Bit]; 4]) -> Bit {
        let (mut total, overflow) = self.multiply(quotient, divisor);
        let carry = self.add_to(&mut total, remainder, FALSE);
        let holds =
            [!overflow, !carry, self.equal(&total, dividend), self.less(remainder, divisor)];
        holds.into_iter().fold(TRUE, |all, it| self.and(all, it))
    }

    /// Shifts towards the low end, and shifts `fill` in.
    pub(super) fn shift_right(&mut self, word: &[Bit], amount: &[Bit], fill: Bit) -> Word {
        let (mut word, mut too_far) = (word.to_vec(), FALSE);
        for (stage, &bit) in amount.iter().enumerate() {
            match 1usize.checked_shl(stage as u32).filter(|&step| step < word.len()) {
                Some(step) => {
                    let shifted: Word =
                        word[step..].iter().copied().chain(vec![fill; step]).collect();
                    word = self.zip(&shifted, &word, |gates, yes, no| gates.select(bit, yes, no));
                }
                None => too_far = self.or(too_far, bit),
            }
        }
        word.into_iter().map(|bit| self.select(too_far, fill, bit)).collect()
    }
}
