//! Values at run time. What the language leaves open stays open here, so that one run of the
//! original stands for every choice that LLVM could make.

use std::ops::Deref;
use std::rc::Rc;

use ir::Name;

/// An integer, a float or a pointer. Its type says which, and how wide.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Scalar {
    /// The `unknown` bits could be anything, and are zero in `bits`.
    Bits {
        bits: u128,
        unknown: u128,
    },
    /// Also the integer value of a pointer whose address is not fixed.
    Pointer(Pointer),
    Undef,
    Poison,
    /// Any value, or poison: the interpreter cannot tell.
    Indeterminate,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Pointer {
    pub(crate) object: ObjectId,
    pub(crate) offset: i64,
}

/// A pointer's provenance. All but `Local` mean the same in both runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum ObjectId {
    Null,
    /// All of an address space that belongs to no other object. The offset is the address.
    Absolute(u32),
    Global(Name),
    /// Memory that the input supplies.
    Supplied(u32),
    /// On the stack or the heap.
    Local(u32),
    /// A `blockaddress`.
    Label {
        function: Name,
        block: Name,
    },
}

/// A value of any type, flattened to the scalars of its [`Shape`](crate::shape::Shape).
#[derive(Clone, Debug)]
pub(crate) enum Lanes {
    One(Scalar),
    Many(Rc<[Scalar]>),
}

impl Scalar {
    pub(crate) const NULL: Self = Self::Pointer(Pointer::to(ObjectId::Null));

    /// `bits` must fit the width.
    pub(crate) const fn exact(bits: u128) -> Self {
        Self::Bits { bits, unknown: 0 }
    }

    pub(crate) fn wrapping(bits: u128, width: u32) -> Self {
        Self::exact(bits & mask(width))
    }

    pub(crate) fn partial(bits: u128, unknown: u128, width: u32) -> Self {
        Self::Bits { bits: bits & !unknown & mask(width), unknown: unknown & mask(width) }
    }

    /// Some value that is not poison.
    pub(crate) fn unknown(width: u32) -> Self {
        Self::partial(0, u128::MAX, width)
    }

    pub(crate) fn known(self) -> Option<u128> {
        match self {
            Self::Bits { bits, unknown: 0 } => Some(bits),
            _ => None,
        }
    }

    /// The known bits and the mask of the others.
    pub(crate) fn split(self, width: u32) -> (u128, u128) {
        match self {
            Self::Bits { bits, unknown } => (bits, unknown),
            _ => (0, mask(width)),
        }
    }

    pub(crate) fn pointer(self) -> Option<Pointer> {
        match self {
            Self::Pointer(pointer) => Some(pointer),
            _ => None,
        }
    }

    /// What an operation gives if one of `operands` is, or may be, poison.
    pub(crate) fn tainted(operands: &[Self]) -> Option<Self> {
        [Self::Poison, Self::Indeterminate].into_iter().find(|taint| operands.contains(taint))
    }
}

impl From<bool> for Scalar {
    fn from(truth: bool) -> Self {
        Self::exact(truth.into())
    }
}

impl Pointer {
    pub(crate) const fn to(object: ObjectId) -> Self {
        Self { object, offset: 0 }
    }

    pub(crate) fn plus(self, bytes: i64) -> Self {
        Self { offset: self.offset.wrapping_add(bytes), ..self }
    }
}

impl Lanes {
    pub(crate) fn void() -> Self {
        Self::Many(Rc::default())
    }

    pub(crate) fn build<E>(
        count: usize,
        mut lane: impl FnMut(usize) -> Result<Scalar, E>,
    ) -> Result<Self, E> {
        match count {
            1 => lane(0).map(Self::One),
            _ => (0..count).map(lane).collect::<Result<_, _>>().map(Self::Many),
        }
    }

    /// A lone scalar stands for every lane, as the condition of a `select` does.
    pub(crate) fn lane(&self, index: usize) -> Scalar {
        match self {
            Self::One(scalar) => *scalar,
            Self::Many(lanes) => lanes.get(index).copied().unwrap_or(Scalar::Indeterminate),
        }
    }
}

impl From<Scalar> for Lanes {
    fn from(scalar: Scalar) -> Self {
        Self::One(scalar)
    }
}

impl From<Vec<Scalar>> for Lanes {
    fn from(lanes: Vec<Scalar>) -> Self {
        match lanes[..] {
            [scalar] => Self::One(scalar),
            _ => Self::Many(lanes.into()),
        }
    }
}

impl Deref for Lanes {
    type Target = [Scalar];

    fn deref(&self) -> &[Scalar] {
        match self {
            Self::One(scalar) => std::slice::from_ref(scalar),
            Self::Many(lanes) => lanes,
        }
    }
}

pub(crate) fn mask(width: u32) -> u128 {
    u128::MAX.unbounded_shr(128u32.saturating_sub(width))
}

/// The low `width` bits as a signed number.
pub(crate) fn signed(bits: u128, width: u32) -> i128 {
    let spare = 128u32.saturating_sub(width);
    (bits as i128).unbounded_shl(spare).unbounded_shr(spare)
}

pub(crate) fn fits_signed(number: i128, width: u32) -> bool {
    signed(number as u128, width) == number
}
