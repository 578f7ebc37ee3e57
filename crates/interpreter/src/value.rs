//! Scalars, pointers and the bytes of memory.

use std::sync::Arc;

use ir::Name;

use crate::bits::Bits;

/// One lane of a value: an integer, a float or a pointer.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Scalar {
    Bits(Bits),
    /// Also an integer that was made from a pointer and not yet computed with.
    Pointer(Pointer),
    Undef,
    Poison,
    /// Any value with these known bits. Only the function before has such values: one run of it
    /// stands for every choice that it could make.
    Partial(Arc<KnownBits>),
    /// Any value, or poison: the interpreter cannot tell.
    Unknown,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct KnownBits {
    /// Zero where `unknown` is set.
    pub bits: Bits,
    pub unknown: Bits,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Pointer {
    pub object: ObjectId,
    pub offset: i64,
    /// The innermost pointer parameter that it is based on, counted from 1 within a run.
    pub(crate) based_on: u32,
}

/// A pointer's provenance. All but `Local` and `Label` mean the same in both runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ObjectId {
    /// No object. The offset is the address.
    Null,
    /// All of an address space that belongs to no other object. The offset is the address.
    Absolute(u32),
    Global(Name),
    /// An index into [`Input::objects`](crate::Input::objects).
    Input(u32),
    /// On the stack or the heap, in the order of allocation.
    Local(u32),
    /// The block of a `blockaddress`.
    Label(Name),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Byte {
    Bits(u8),
    /// A byte of a pointer, counted from the least significant.
    Pointer(Pointer, u8),
    Undef,
    Poison,
    /// Whatever the input holds at this place. It is made up when it is first loaded, to suit the
    /// type of the load.
    Input(Pointer),
    /// As [`Scalar::Partial`].
    Partial {
        bits: u8,
        unknown: u8,
    },
    /// As [`Scalar::Unknown`].
    Unknown,
}

impl Scalar {
    pub const NULL: Self = Self::Pointer(Pointer::NULL);

    /// `value`, wrapped to `width` bits.
    pub fn int(width: u32, value: u64) -> Self {
        Self::Bits(Bits::new(width, value))
    }

    pub fn bits(&self) -> Option<&Bits> {
        if let Self::Bits(bits) = self { Some(bits) } else { None }
    }

    pub fn pointer(&self) -> Option<Pointer> {
        if let Self::Pointer(pointer) = self { Some(*pointer) } else { None }
    }

    pub(crate) fn partial(bits: &Bits, unknown: Bits) -> Self {
        match unknown.is_zero() {
            true => Self::Bits(bits.clone()),
            false => Self::Partial(Arc::new(KnownBits { bits: bits.and(&unknown.not()), unknown })),
        }
    }

    /// Some value that is not poison.
    pub(crate) fn any(width: u32) -> Self {
        Self::partial(&Bits::zero(width), Bits::ones(width))
    }

    /// The known bits and the mask of the others.
    pub(crate) fn known_bits(&self, width: u32) -> (Bits, Bits) {
        match self {
            Self::Bits(bits) => (bits.clone(), Bits::zero(width)),
            Self::Partial(known) => (known.bits.clone(), known.unknown.clone()),
            Self::Pointer(_) | Self::Undef | Self::Poison | Self::Unknown => {
                (Bits::zero(width), Bits::ones(width))
            }
        }
    }

    /// Whether it is one value, and not poison.
    pub(crate) fn is_concrete(&self) -> bool {
        matches!(self, Self::Bits(_) | Self::Pointer(_))
    }

    /// What an operation gives if one of `operands` is, or may be, poison.
    pub(crate) fn poison_among(operands: &[Self]) -> Option<Self> {
        [Self::Poison, Self::Unknown].into_iter().find(|poison| operands.contains(poison))
    }

    /// What is known of a value that is one of two.
    pub(crate) fn join(&self, other: &Self) -> Self {
        let width = match (self, other) {
            _ if self == other => return self.clone(),
            (Self::Poison | Self::Unknown, _) | (_, Self::Poison | Self::Unknown) => {
                return Self::Unknown;
            }
            (Self::Undef, _) | (_, Self::Undef) => return Self::Undef,
            (Self::Pointer(_), _) | (_, Self::Pointer(_)) => return Self::Unknown,
            (Self::Bits(bits), _) => bits.width(),
            (Self::Partial(known), _) => known.bits.width(),
        };
        let ((a, a_unknown), (b, b_unknown)) = (self.known_bits(width), other.known_bits(width));
        Self::partial(&a, a_unknown.or(&b_unknown).or(&a.xor(&b)))
    }
}

impl From<bool> for Scalar {
    fn from(truth: bool) -> Self {
        Self::int(1, truth.into())
    }
}

impl Pointer {
    pub const NULL: Self = Self::new(ObjectId::Null, 0);

    pub const fn new(object: ObjectId, offset: i64) -> Self {
        Self { object, offset, based_on: 0 }
    }

    pub(crate) fn plus(self, bytes: i64) -> Self {
        Self { offset: self.offset.wrapping_add(bytes), ..self }
    }

    /// The place alone, without what the pointer is based on.
    pub(crate) fn place(self) -> Self {
        Self::new(self.object, self.offset)
    }
}

impl Byte {
    pub(crate) fn partial(bits: u8, unknown: u8) -> Self {
        if unknown == 0 {
            Self::Bits(bits)
        } else {
            Self::Partial { bits: bits & !unknown, unknown }
        }
    }

    /// The `size` bytes of a scalar in the order of memory. Spare bits are zero.
    pub fn of(scalar: &Scalar, size: usize, big_endian: bool) -> impl Iterator<Item = Self> + '_ {
        (0..size).map(move |position| {
            let index = if big_endian { size - 1 - position } else { position };
            match scalar {
                Scalar::Bits(bits) => Self::Bits(bits.byte(index)),
                Scalar::Partial(known) => {
                    Self::partial(known.bits.byte(index), known.unknown.byte(index))
                }
                Scalar::Pointer(pointer) if pointer.place() == Pointer::NULL => Self::Bits(0),
                Scalar::Pointer(pointer) => Self::Pointer(*pointer, index as u8),
                Scalar::Undef => Self::Undef,
                Scalar::Poison => Self::Poison,
                Scalar::Unknown => Self::Unknown,
            }
        })
    }
}
