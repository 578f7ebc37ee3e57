//! Everything outside the function: its arguments, the memory that it is given, and what the
//! external functions do. The original's run decides each part when it first needs it, and the
//! changed function then meets the same.

use std::hash::{BuildHasher, Hash};

use fastrand::Rng;
use ir::{Module, Name, Type, Value};
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use crate::Scope;
use crate::addresses::{Addresses, reach};
use crate::contract::Promises;
use crate::memory::Byte;
use crate::run::Callee;
use crate::sampler::{Sampler, Temper, pick};
use crate::shape::{Leaf, Shape};
use crate::value::{Lanes, ObjectId, Pointer, Scalar};

pub(crate) struct World<'a> {
    /// The module before the pass.
    original: &'a Module,
    scope: Scope,
    sampler: Sampler,
    addresses: Addresses,
    pub(crate) input: Input,
}

pub(crate) struct Input {
    index: u32,
    random: Rng,
    /// A hash of every choice, so that an input which comes up twice counts once.
    pub(crate) fingerprint: u64,
    pub(crate) objects: Vec<Supplied>,
    bytes: FxHashMap<Pointer, Byte>,
    /// The contents of memory in the order in which they were chosen.
    pub(crate) contents: Vec<(Pointer, Leaf, Scalar)>,
    /// The results of functions without effects, by a hash of callee and arguments.
    pure_results: FxHashMap<u64, Lanes>,
    /// For each external call of the original, in order.
    pub(crate) answers: Vec<Answer>,
    /// The callees that the original called with, or else without, effects.
    pub(crate) callees: FxHashSet<(Callee, bool)>,
}

/// A piece of memory that the input supplies.
pub(crate) struct Supplied {
    pub(crate) origin: Origin,
    pub(crate) reach: i64,
    address_space: u32,
    /// No other pointer of the input, and no external function, leads to it.
    pub(crate) is_private: bool,
    /// What it holds at the end does not matter.
    pub(crate) is_scratch: bool,
}

#[derive(Clone, Copy)]
pub(crate) enum Origin {
    Argument(Value),
    Memory,
    Result,
    /// The source of the bytes that the external call with this index stores.
    StoredBy(usize),
}

/// What one external call does.
#[derive(Clone)]
pub(crate) struct Answer {
    pub(crate) callee: Callee,
    /// For each argument, how many bytes behind it the callee looks at.
    pub(crate) reads: Vec<u64>,
    /// Where it stores, how many bytes, and where those come from.
    pub(crate) writes: Vec<(Place, u64, ObjectId)>,
    pub(crate) ending: Ending,
}

#[derive(Clone, Copy)]
pub(crate) enum Place {
    Argument(usize),
    Global(Name),
}

#[derive(Clone)]
pub(crate) enum Ending {
    Returns(Type, Lanes),
    ReturnsArgument(usize),
    Unwinds,
    NeverReturns,
}

impl Input {
    fn new(index: u32) -> Self {
        Self {
            index,
            random: Rng::with_seed(index.into()),
            fingerprint: 0,
            objects: Vec::new(),
            bytes: FxHashMap::default(),
            contents: Vec::new(),
            pure_results: FxHashMap::default(),
            answers: Vec::new(),
            callees: FxHashSet::default(),
        }
    }

    fn remember(&mut self, choice: impl Hash) {
        self.fingerprint = FxBuildHasher.hash_one((self.fingerprint, choice));
    }

    fn temper(&self) -> Temper {
        Temper::of_input(self.index)
    }

    /// Otherwise a variable holds whatever earlier calls might have left in it.
    pub(crate) fn keeps_initializers(&self) -> bool {
        self.index % 3 != 2
    }

    /// Reading memory fixes its bytes before a load can say which type suits them, so callees
    /// without effects do it only on some inputs.
    pub(crate) fn has_pure_callees_read(&self) -> bool {
        self.index % 5 == 3
    }

    /// What the changed function gets for `undef`, and for freezing poison.
    pub(crate) fn arbitrary_bits(&self) -> u128 {
        if self.index.is_multiple_of(2) { 0 } else { u128::MAX }
    }

    /// Never on the mildest inputs.
    pub(crate) fn one_in(&mut self, chances: u32) -> bool {
        let happens = self.temper() != Temper::Positive && self.random.u32(..chances) == 0;
        self.remember(happens);
        happens
    }

    pub(crate) fn supply(&mut self, origin: Origin, leaf: Leaf, promises: &Promises) -> ObjectId {
        let is_copy = promises.by_value.is_some();
        let is_fresh = promises.no_alias && matches!(origin, Origin::Result);
        self.objects.push(Supplied {
            origin,
            reach: reach(leaf.width),
            address_space: leaf.ty.address_space().unwrap_or(0),
            is_private: promises.no_alias || is_copy || matches!(origin, Origin::StoredBy(_)),
            is_scratch: promises.is_scratch || is_copy || is_fresh,
        });
        ObjectId::Supplied(self.objects.len() as u32 - 1)
    }
}

impl<'a> World<'a> {
    pub(crate) fn new(original: &'a Module, scope: Scope, sampler: Sampler) -> Self {
        Self { original, scope, sampler, addresses: Addresses::default(), input: Input::new(0) }
    }

    pub(crate) fn begin_input(&mut self, index: u32) {
        self.input = Input::new(index);
    }

    pub(crate) fn had_global(&self, name: Name) -> bool {
        self.original.global(name).is_some()
    }

    /// Whether the pass was free to rename, split or remove this global.
    pub(crate) fn belongs_to_module(&self, name: Name) -> bool {
        self.original.global(name).is_none_or(|global| {
            self.scope == Scope::Module && (global.linkage.is_local() || name.number().is_some())
        })
    }

    /// Whether the object may be at another address, or be another object, after the pass.
    pub(crate) fn is_movable(&self, object: ObjectId) -> bool {
        match object {
            ObjectId::Local(_) | ObjectId::Label { .. } => true,
            ObjectId::Global(name) => {
                self.belongs_to_module(name)
                    || self.original.global(name).is_some_and(|global| global.has_unnamed_address)
            }
            _ => false,
        }
    }

    /// Whether the function's caller can see what is stored in the object.
    pub(crate) fn outlives_call(&self, object: ObjectId) -> bool {
        match object {
            ObjectId::Null | ObjectId::Local(_) | ObjectId::Label { .. } => false,
            ObjectId::Absolute(_) => true,
            ObjectId::Global(name) => !self.belongs_to_module(name),
            ObjectId::Supplied(index) => !self.input.objects[index as usize].is_scratch,
        }
    }

    /// Whether an external function can reach the object without being handed a pointer.
    pub(crate) fn is_public(&self, object: ObjectId) -> bool {
        self.outlives_call(object)
            && match object {
                ObjectId::Global(name) => {
                    self.original.global(name).is_some_and(|global| !global.linkage.is_local())
                }
                ObjectId::Supplied(index) => !self.input.objects[index as usize].is_private,
                _ => true,
            }
    }

    pub(crate) fn address(&mut self, pointer: Pointer, width: u32) -> Option<u128> {
        if self.is_movable(pointer.object) { None } else { self.addresses.address(pointer, width) }
    }

    /// `inttoptr`, from an integer as wide as the pointer.
    pub(crate) fn to_pointer(&self, integer: Scalar, leaf: Leaf) -> Scalar {
        match integer {
            Scalar::Bits { bits, unknown: 0 } => {
                let address_space = leaf.ty.address_space().unwrap_or(0);
                Scalar::Pointer(self.addresses.pointer(bits, leaf.width, address_space))
            }
            Scalar::Bits { .. } => Scalar::Indeterminate,
            _ => integer,
        }
    }

    /// `ptrtoint`, to an integer as wide as the pointer.
    pub(crate) fn integer_of(&mut self, pointer: Scalar, width: u32) -> Scalar {
        let address = pointer.pointer().and_then(|pointer| self.address(pointer, width));
        address.map_or(pointer, Scalar::exact)
    }

    pub(crate) fn choose(&mut self, shape: &Shape, promises: &Promises, origin: Origin) -> Lanes {
        // Poison comes late, so that a finding which needs none is shown without it.
        let index = self.input.index;
        let may_be_poison = matches!(origin, Origin::Argument(_))
            && (index > 32 && index % 8 == 1)
            && !promises.must_be_defined();
        let choose = |&leaf: &Leaf| match may_be_poison && self.input.one_in(3) {
            true => Scalar::Poison,
            false => self.choose_scalar(leaf, promises, origin),
        };
        shape.leaves.iter().map(choose).collect::<Vec<_>>().into()
    }

    fn choose_scalar(&mut self, leaf: Leaf, promises: &Promises, origin: Origin) -> Scalar {
        let input = &mut self.input;
        let Some(address_space) = leaf.ty.address_space() else {
            let temper = input.temper();
            let number = self.sampler.number(&mut input.random, temper, leaf, promises);
            input.remember(number);
            return number;
        };
        let is_copy = promises.by_value.is_some();
        let may_be_null = !promises.non_null && promises.dereferenceable == 0 && !is_copy;
        if may_be_null && input.one_in(if matches!(origin, Origin::Argument(_)) { 12 } else { 5 }) {
            return Scalar::NULL;
        }
        if !promises.no_alias && !promises.is_scratch && !is_copy && input.one_in(4) {
            let count = input.objects.len() as u32;
            let index = input.random.u32(..count.max(1));
            if let Some(other) = input.objects.get(index as usize)
                && !(other.is_private || other.is_scratch)
                && other.address_space == address_space
            {
                let offset = pick(&mut input.random, &[0, 0, 0, 4, 8, -8, 16]).unwrap_or(0);
                let offset = offset & (promises.align.max(1) as i64).wrapping_neg();
                return Scalar::Pointer(Pointer { object: ObjectId::Supplied(index), offset });
            }
        }
        Scalar::Pointer(Pointer::to(input.supply(origin, leaf, promises)))
    }

    /// The same result for the same `key`, whichever run asks first.
    pub(crate) fn pure_result(
        &mut self,
        key: impl Hash,
        shape: &Shape,
        promises: &Promises,
    ) -> Lanes {
        let types: Vec<_> = shape.leaves.iter().map(|leaf| leaf.ty.erased()).collect();
        let key = FxBuildHasher.hash_one((key, types));
        if let Some(result) = self.input.pure_results.get(&key) {
            return result.clone();
        }
        let result = self.choose(shape, promises, Origin::Result);
        self.input.pure_results.insert(key, result.clone());
        result
    }

    /// Replaces each [`Byte::Input`] among the bytes of one `leaf` by what the input holds there.
    pub(crate) fn fill_in(&mut self, bytes: &mut [Byte], leaf: Leaf, promises: &Promises) {
        let big_endian = self.original.data_layout().big_endian;
        let mut chosen = None;
        for (index, byte) in bytes.iter_mut().enumerate() {
            let Byte::Input(at) = *byte else { continue };
            if let Some(&known) = self.input.bytes.get(&at) {
                *byte = known;
                continue;
            }
            let scalar = *chosen.get_or_insert_with(|| {
                let scalar = self.choose_scalar(leaf, promises, Origin::Memory);
                self.input.contents.push((at.plus(-(index as i64)), leaf, scalar));
                scalar
            });
            *byte = Byte::of(scalar, leaf.size(), big_endian).nth(index).unwrap_or(Byte::ZERO);
            self.input.bytes.insert(at, *byte);
        }
    }

    /// The byte as plain bits, unless it is part of a pointer without a fixed address.
    pub(crate) fn flatten(&mut self, mut byte: Byte) -> Byte {
        self.fill_in(std::slice::from_mut(&mut byte), Leaf::int(8), &Promises::default());
        let Byte::Pointer { pointer, index, size } = byte else { return byte };
        let address = self.address(pointer, 8 * u32::from(size));
        address.map_or(byte, |it| Byte::Bits { bits: (it >> (8 * index)) as u8, unknown: 0 })
    }
}
