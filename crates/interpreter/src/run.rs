//! What can be seen of one run from outside.

use std::rc::Rc;

use ir::{Block, Inst, Name, Type};

use crate::caveat::Caveats;
use crate::memory::{Byte, Initial, Stored};
use crate::program::Routine;
use crate::shape::Shape;
use crate::stop::Result;
use crate::value::{Lanes, ObjectId, Pointer};

pub(crate) struct Run {
    pub(crate) exit: Result<Exit>,
    /// As the function left it.
    pub(crate) memory: Snapshot,
    pub(crate) log: Log,
}

#[derive(Default)]
pub(crate) struct Log {
    pub(crate) events: Vec<Event>,
    /// The blocks of the outermost function.
    pub(crate) path: Vec<Block>,
    /// The latest instruction of the outermost function.
    pub(crate) position: Option<Inst>,
    /// Each function that ran.
    pub(crate) routines: Vec<Rc<Routine>>,
    pub(crate) caveats: Caveats,
    pub(crate) steps: u64,
}

pub(crate) enum Exit {
    Returns(Passed),
    Unwinds,
}

/// A value that leaves the module.
pub(crate) struct Passed {
    pub(crate) ty: Type,
    pub(crate) shape: Rc<Shape>,
    pub(crate) value: Lanes,
    /// The bytes behind a pointer, as far as the receiver looks.
    pub(crate) pointee: Vec<Byte>,
    /// The receiver gets a copy of `pointee`, and never sees the address.
    pub(crate) is_copied: bool,
}

/// An external call with effects, or a volatile access.
pub(crate) struct Event {
    pub(crate) callee: Callee,
    pub(crate) arguments: Vec<Passed>,
    /// What the callee can read besides its arguments.
    pub(crate) memory: Option<Snapshot>,
    /// LLVM may know enough about the callee to move or drop the call.
    pub(crate) is_movable: bool,
    pub(crate) position: Option<Inst>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) enum Callee {
    Named(Name),
    Indirect(Pointer),
    /// By its constraints, which are spelt alike in every printing.
    Assembly(Box<str>),
    VolatileLoad,
    VolatileStore,
}

/// The objects that a run has touched and that others can see, in the order of first touch.
pub(crate) type Snapshot = Vec<Contents>;

pub(crate) struct Contents {
    pub(crate) object: ObjectId,
    pub(crate) is_live: bool,
    pub(crate) initial: Initial,
    pub(crate) stored: Stored,
}
