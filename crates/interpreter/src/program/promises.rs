//! What is promised about an argument, a result or a loaded value.

use std::ops::Range;

use ir::{Access, Type};

use crate::arithmetic::float::{self, class};
use crate::bits::Bits;
use crate::shape::Leaf;
use crate::value::Scalar;

#[derive(Clone, Default)]
pub(crate) struct Promises {
    pub(crate) no_undef: bool,
    pub(crate) non_null: bool,
    pub(crate) align: u64,
    pub(crate) is_align_implied: bool,
    pub(crate) dereferenceable: u64,
    pub(crate) dereferenceable_or_null: u64,
    /// The value is in one half-open, wrapping range of each list.
    pub(crate) ranges: Vec<Vec<(Bits, Bits)>>,
    pub(crate) excluded_classes: u32,
    /// One of them could not be read, so nothing can be said to keep it.
    pub(crate) is_unreadable: bool,
    pub(crate) by_value: Option<Type>,
    /// What is never done through this pointer.
    pub(crate) denied: Access,
    pub(crate) no_alias: bool,
    /// It points to memory of its own, as `sret` does, though nothing says `noalias`.
    pub(crate) is_separate: bool,
    pub(crate) no_capture: bool,
    pub(crate) is_writable: bool,
    pub(crate) is_dead_on_return: bool,
    pub(crate) is_dead_on_unwind: bool,
    pub(crate) is_returned: bool,
    /// The offsets that the callee writes before it reads them.
    pub(crate) initializes: Vec<Range<i64>>,
}

impl Promises {
    #[inline]
    pub(crate) fn constrains_values(&self) -> bool {
        self.must_be_defined() || self.may_poison()
    }

    pub(crate) fn may_poison(&self) -> bool {
        self.non_null
            || self.is_unreadable
            || self.align > 1
            || !self.ranges.is_empty()
            || self.excluded_classes != 0
    }

    pub(crate) fn must_be_defined(&self) -> bool {
        self.no_undef || self.dereferenceable > 0 || self.dereferenceable_or_null > 0
    }

    /// Whether no other pointer of the input may lead to the same object.
    pub(crate) fn is_exclusive(&self) -> bool {
        self.no_alias || self.is_separate || self.is_dead_on_return || self.is_dead_on_unwind
    }

    /// Whether an integer or a float keeps the promises whose breach gives poison. `None` if that
    /// is open.
    pub(crate) fn admit_number(&self, leaf: Leaf, scalar: &Scalar) -> Option<bool> {
        if self.is_unreadable {
            return None;
        }
        if let Some(format) = leaf.ty.float_type().filter(|_| self.excluded_classes != 0) {
            let (bits, unknown) = scalar.known_bits(leaf.width);
            let class = float::class_of(format, &bits);
            let is_settled = unknown.is_zero() || class == class::QUIET;
            return is_settled.then_some(class & self.excluded_classes == 0);
        }
        if self.ranges.is_empty() {
            return Some(true);
        }
        let bits = scalar.bits()?;
        let holds = |(low, high): &(Bits, Bits)| {
            let [low, high] = [low, high].map(|bound| bound.resize_signed(bits.width()));
            bits.sub(&low).cmp_unsigned(&high.sub(&low)).is_lt()
        };
        Some(self.ranges.iter().all(|choices| choices.iter().any(holds)))
    }
}
