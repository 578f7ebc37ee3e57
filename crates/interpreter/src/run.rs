//! What can be seen of one run from outside.

use std::ops::Range;
use std::rc::Rc;

use ir::{Block, Inst, Name, Type, Value};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::cause::Runtime;
use crate::datum::Datum;
use crate::memory::{Contents, Life};
use crate::program::Routine;
use crate::stop::Result;
use crate::taint::{Sources, Taint, Tally};
use crate::trace::{NodeId, Trace};
use crate::value::{ObjectId, Pointer, Scalar};
use crate::verdict::{Callee, Typed};

pub(crate) struct Run {
    pub(crate) exit: Result<Completion>,
    /// As the function left it.
    pub(crate) memory: Snapshot,
    pub(crate) log: Log,
}

pub(crate) enum Completion {
    Returns(Datum),
    /// With the exception.
    Unwinds(Datum),
}

#[derive(Default)]
pub(crate) struct Log {
    pub(crate) events: Vec<Event>,
    /// The unknown calls, with side effects or without, and the types of their results.
    pub(crate) calls: Vec<(Callee, Type)>,
    /// What the path and the addresses have depended on so far.
    pub(crate) control: Taint,
    pub(crate) sources: Sources,
    /// The inexact float operations, with their operands.
    pub(crate) rounded: Tally,
    /// How many bits the function before left open where it could have chosen them.
    pub(crate) open_bits: u32,
    pub(crate) steps: u64,
    /// Each function that ran.
    pub(crate) routines: FxHashMap<Name, Rc<Routine>>,
    /// The latest instruction of the outermost function.
    pub(crate) position: Option<Inst>,
    /// Where the latest instruction of any function starts in its document.
    pub(crate) offset: u32,
    /// The blocks of the function under test that ran to their end.
    pub(crate) finished: FxHashSet<Block>,
    /// What the run needed of each object of the input.
    pub(crate) needs: FxHashMap<u32, Needs>,
    /// The bytes of shared memory that were accessed, if the function has atomic accesses.
    pub(crate) atomicity: FxHashMap<Pointer, Accesses>,
    pub(crate) steering: Steering,
    pub(crate) runtime: Runtime,
    /// Only for a counterexample.
    pub(crate) details: Option<Details>,
}

#[derive(Clone)]
pub(crate) struct Needs {
    pub(crate) bounds: Range<i64>,
    pub(crate) align: u64,
    pub(crate) is_writable: bool,
}

bitflags::bitflags! {
    #[derive(Clone, Copy, Default)]
    pub(crate) struct Accesses: u8 {
        const READ = 1;
        const WRITE = 1 << 1;
        const ATOMIC_READ = 1 << 2;
        const ATOMIC_WRITE = 1 << 3;
    }
}

/// What a search learns from a run.
#[derive(Default)]
pub(crate) struct Steering {
    pub(crate) trace: Trace,
    /// Each outcome of a branch or a comparison that the run had.
    pub(crate) taken: FxHashSet<Edge>,
    /// Outcomes that no run has had, with the values that would give them.
    pub(crate) goals: Vec<Goal>,
    /// The subtractions of pointers for which the run has a goal already.
    pub(crate) repairs: FxHashSet<Edge>,
    /// The last new outcome in the function under test, and how much of the input had been read.
    pub(crate) frontier: Option<(Edge, Progress)>,
}

/// A hash of a side, an instruction, the call that led to it, and one of its outcomes.
pub(crate) type Edge = u64;

#[derive(Clone, Copy)]
pub(crate) struct Goal {
    pub(crate) edge: Edge,
    pub(crate) node: NodeId,
    pub(crate) wanted: u64,
    /// How many calls deep it lies below the function under test.
    pub(crate) depth: u32,
    pub(crate) progress: Progress,
}

/// How many slots of the trace, and how many unknown calls, came before a point of a run.
#[derive(Clone, Copy, Default)]
pub(crate) struct Progress {
    pub(crate) slots: usize,
    pub(crate) calls: usize,
}

#[derive(Default)]
pub(crate) struct Details {
    pub(crate) path: Vec<Block>,
    pub(crate) values: Vec<(Value, Vec<Scalar>)>,
    pub(crate) loads: Vec<(Pointer, Typed)>,
    pub(crate) has_mistyped_load: bool,
}

/// A call with side effects, or a volatile access. Both runs must have the same, in order.
pub(crate) struct Event {
    pub(crate) callee: Callee,
    pub(crate) arguments: Vec<Passed>,
    pub(crate) memory: Snapshot,
    /// The callee reads more than what its arguments point to.
    pub(crate) reads_everything: bool,
    /// LLVM knows the callee, so it may replace, move or drop the call.
    pub(crate) is_known: bool,
    /// It writes to a stream, and LLVM may replace it by another call that does.
    pub(crate) is_output: bool,
    /// The index in `Log::calls` of a call that is free not to return.
    pub(crate) may_stay: Option<usize>,
    pub(crate) control: Taint,
    pub(crate) position: Option<Inst>,
}

pub(crate) struct Passed {
    pub(crate) datum: Datum,
    /// How many bytes behind a pointer the callee looks at.
    pub(crate) reads: u64,
    /// The callee gets a copy of those bytes, and never sees the address.
    pub(crate) is_copied: bool,
}

/// The objects that have been stored to, and the movable ones that may have escaped.
pub(crate) type Snapshot = Vec<View>;

#[derive(Clone)]
pub(crate) struct View {
    pub(crate) object: ObjectId,
    pub(crate) bounds: Range<i64>,
    pub(crate) life: Life,
    /// A promise keeps the observer from reaching it other than through an argument.
    pub(crate) is_hidden: bool,
    pub(crate) contents: Contents,
}
