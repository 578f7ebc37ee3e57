//! The objects of one run, byte by byte.

use std::ops::Range;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use crate::value::{ObjectId, Pointer, Scalar};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Byte {
    Bits {
        bits: u8,
        unknown: u8,
    },
    /// Part of a pointer of `size` bytes, counted from the least significant.
    Pointer {
        pointer: Pointer,
        index: u8,
        size: u8,
    },
    /// Whatever the input holds at this place. It is chosen when it is first loaded, to suit the
    /// type of the load.
    Input(Pointer),
    Undef,
    Poison,
    Indeterminate,
}

/// The bytes that have been stored, by offset. Shared with snapshots until the next store.
pub(crate) type Stored = Rc<FxHashMap<i64, Byte>>;

pub(crate) struct Object {
    pub(crate) bounds: Range<i64>,
    /// Otherwise the object may go on beyond `bounds`.
    pub(crate) has_exact_bounds: bool,
    pub(crate) is_constant: bool,
    pub(crate) is_live: bool,
    /// A promise of invariance, or of not aliasing, is broken if the object is ever stored to.
    pub(crate) is_suspect: bool,
    pub(crate) initial: Initial,
    pub(crate) stored: Stored,
    /// For each byte, the aliasing metadata of its accesses.
    pub(crate) alias_tags: FxHashMap<i64, u64>,
}

/// What an object holds where nothing has been stored.
#[derive(Clone)]
pub(crate) enum Initial {
    Fill(Byte),
    Image(Rc<[Byte]>),
    Input,
}

impl Object {
    pub(crate) fn new(bounds: Range<i64>, has_exact_bounds: bool, initial: Initial) -> Self {
        Self {
            bounds,
            has_exact_bounds,
            is_constant: false,
            is_live: true,
            is_suspect: false,
            initial,
            stored: Stored::default(),
            alias_tags: FxHashMap::default(),
        }
    }

    pub(crate) fn holds(&self, offset: i64, size: u64) -> bool {
        offset >= self.bounds.start && offset.saturating_add_unsigned(size) <= self.bounds.end
    }

    /// `at` points into this object.
    pub(crate) fn byte(&self, at: Pointer) -> Byte {
        match self.stored.get(&at.offset) {
            Some(&byte) => byte,
            None if self.bounds.contains(&at.offset) => self.initial.byte(at),
            None => Byte::Indeterminate,
        }
    }

    pub(crate) fn store(&mut self, offset: i64, bytes: impl IntoIterator<Item = Byte>) {
        let places = (0..).map(|index| offset.wrapping_add(index));
        Rc::make_mut(&mut self.stored).extend(places.zip(bytes));
    }
}

impl Initial {
    pub(crate) fn byte(&self, at: Pointer) -> Byte {
        match self {
            Self::Fill(byte) => *byte,
            Self::Image(image) => *image.get(at.offset as usize).unwrap_or(&Byte::Indeterminate),
            Self::Input => Byte::Input(at),
        }
    }
}

impl Byte {
    pub(crate) const ZERO: Self = Self::Bits { bits: 0, unknown: 0 };

    /// The bytes of a scalar in the order of memory. Spare bits are zero.
    pub(crate) fn of(scalar: Scalar, size: usize, big_endian: bool) -> impl Iterator<Item = Self> {
        (0..size as u8).map(move |position| {
            let size = size as u8;
            let index = if big_endian { size - 1 - position } else { position };
            let part = |bits: u128| (bits >> (8 * index)) as u8;
            match scalar {
                Scalar::Bits { bits, unknown } => {
                    Self::Bits { bits: part(bits), unknown: part(unknown) }
                }
                Scalar::Pointer(pointer) if pointer == Pointer::to(ObjectId::Null) => Self::ZERO,
                Scalar::Pointer(pointer) => Self::Pointer { pointer, index, size },
                Scalar::Undef => Self::Undef,
                Scalar::Poison => Self::Poison,
                Scalar::Indeterminate => Self::Indeterminate,
            }
        })
    }
}
