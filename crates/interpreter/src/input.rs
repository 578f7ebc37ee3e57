//! Everything outside the function: its arguments, its memory, and what unknown callees do.

use std::ops::Range;

use ir::{Inst, Name};
use rustc_hash::FxHashMap;

use crate::value::{Byte, Pointer, Scalar};

/// One input for both functions. Whatever it leaves out is made up from `seed` when the function
/// before first needs it, and is then added, so the input of a counterexample is complete.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Input {
    /// The lanes of each argument: one for a scalar, and those of a vector or an aggregate in order.
    pub arguments: Vec<Vec<Scalar>>,
    /// What [`ObjectId::Input`](crate::ObjectId::Input) counts.
    pub objects: Vec<Object>,
    /// The addresses of globals, where they matter.
    pub addresses: FxHashMap<Name, u64>,
    /// What objects and mutable globals hold on entry. An unlisted byte of a global is that of its
    /// initializer, if it has one.
    pub memory: FxHashMap<Pointer, Byte>,
    /// One for each call of an unknown function that the function before makes, in order, whatever
    /// its attributes. Intrinsics and library functions that have a model do not count.
    pub calls: Vec<Call>,
    /// What the function after picks where it is free to.
    pub choices: Vec<Choice>,
    /// Zero gives small positive numbers, fresh objects, calls that return, and zero for `undef`.
    pub seed: u64,
}

/// An allocation that exists before the call.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Object {
    /// The address of offset 0, which gives the alignment. Objects must not overlap each other
    /// or address 0.
    pub address: u64,
    /// The offsets that are in bounds: `0..size`, or also some before 0.
    pub bounds: Range<i64>,
    pub address_space: u32,
    pub is_constant: bool,
}

/// What one call of an unknown function does. The function after gets the same from the call that
/// corresponds: the one at the same place among the calls with side effects, or else the one with
/// the same arguments. Whatever the call's attributes rule out is ignored.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Call {
    /// If this is given and another function is called, the entry is made up anew.
    pub callee: Option<Name>,
    pub ending: Ending,
    /// The lanes of the result, or of the exception. Empty to have them made up.
    pub result: Vec<Scalar>,
    pub writes: Vec<Write>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Ending {
    #[default]
    Returns,
    Unwinds,
    NeverReturns,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Write {
    pub place: Place,
    pub bytes: Vec<Byte>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    /// So many bytes behind a pointer that the call is passed. The way to write to an `alloca`.
    Argument { index: usize, offset: i64 },
    /// In a global or an object of the input.
    Memory(Pointer),
}

/// A value that an instruction of the function after picks. Several choices for one site are used
/// up in order, one for each execution, and the last one stays.
#[derive(Clone, Debug, PartialEq)]
pub struct Choice {
    pub inst: Inst,
    /// `Some(index)` in `Function::operands`: what the `undef` lanes of that operand are at this use.
    /// `None`: the result, for the lanes that are a frozen `undef` or poison, a NaN that arithmetic
    /// made, a zero under `nsz`, or loaded from memory that is `undef`.
    pub operand: Option<usize>,
    /// One for each lane. Those where there is nothing to choose are ignored.
    pub lanes: Vec<Scalar>,
}
