//! What a comparison finds, as data. [`describe`](crate::describe) puts words on it.

use ir::{Block, Inst, Name, Type, Value};

use crate::cause::Runtime;
use crate::input::Input;
use crate::value::{Byte, Pointer, Scalar};

/// The result of a search. Never a proof: only the inputs that were tried are known to agree.
#[derive(Clone, Debug, PartialEq)]
pub enum Verdict {
    Differs(Box<Counterexample>),
    Tested(Tested),
    Unchecked(Reason),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Tested {
    /// How many distinct inputs gave runs that agree.
    pub inputs: u32,
    /// The blocks of the function after that none of those runs went through, in the text's order.
    pub unreached: Vec<Block>,
    /// How many other inputs gave runs that differ only in what LLVM is free to change, and why.
    pub unjudged: Option<(u32, Reason)>,
    /// The function is internal, and was run through this many of its callers instead of by itself.
    pub callers: u32,
}

/// The result of one input.
#[derive(Clone, Debug, PartialEq)]
pub enum Replay {
    /// No behaviour of the function before explains the run of the function after.
    Differs(Box<Counterexample>),
    Agrees,
    Inconclusive(Reason),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Counterexample {
    /// The functions that ran, before and after: a caller, if an internal function was run through it.
    pub functions: [Name; 2],
    pub difference: Difference,
    pub input: Input,
    /// What the runs loaded from the input's memory, in order.
    pub loads: Vec<(Pointer, Typed)>,
    /// The calls of unknown functions that the function before made, one for each of `input.calls`,
    /// with the type of the result.
    pub calls: Vec<(Callee, Type)>,
    pub before: Execution,
    pub after: Execution,
    pub runtime: Runtime,
}

/// How the function after departs from the one before.
#[derive(Clone, Debug, PartialEq)]
pub enum Difference {
    /// It returns another value, or `undef`.
    Value,
    /// It returns poison.
    Poison,
    Undefined(Undefined),
    /// Memory differs where a callee or the caller can see it.
    Memory {
        place: Location,
        bytes: [Vec<Byte>; 2],
    },
    /// It makes another call or volatile access, passes other arguments, or makes one more or less.
    Calls,
    /// One returns, unwinds or goes on for ever, and the other does not.
    Ending,
    /// An atomic access of this place has become a plain one.
    Atomicity(Pointer),
    /// It frees an object that the function before leaves alone.
    Freed(Pointer),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Location {
    /// In a global or an object of the input.
    Memory(Pointer),
    /// In an object that the function made, and that this argument of the call leads to.
    Argument { index: usize, offset: i64 },
    /// In an object that the function made, and that its result or other memory leads to.
    Allocated { offset: i64 },
}

/// One side's run.
#[derive(Clone, Debug, PartialEq)]
pub struct Execution {
    /// What it does at the point where the two part.
    pub outcome: Outcome,
    /// The instruction of the function at which it does that.
    pub position: Option<Inst>,
    pub path: Vec<Block>,
    /// The parameters, then each result in the order of execution. A long run keeps its last ones.
    pub values: Vec<(Value, Vec<Scalar>)>,
    /// A load gave poison, because its `!tbaa` rules out the store that it reads.
    pub has_mistyped_load: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Outcome {
    Returns(Typed),
    Unwinds,
    /// `index` counts the calls with side effects and the volatile accesses, from 0.
    Calls {
        index: usize,
        callee: Callee,
        arguments: Vec<Typed>,
    },
    /// It stays in a call that does not return.
    NeverReturns,
    Undefined(Undefined),
    StillRunning {
        steps: u64,
    },
}

#[derive(Clone, Debug, PartialEq)]
pub struct Typed {
    pub ty: Type,
    pub lanes: Vec<Scalar>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Callee {
    Named(Name),
    Indirect(Pointer),
    /// By its constraints, which are spelt alike in every printing.
    Assembly(Box<str>),
    /// `puts`, `fwrite` or another of the functions that LLVM exchanges, with the text they write.
    Output(Box<[u8]>),
    VolatileLoad,
    VolatileStore,
    /// A coroutine is suspended. The arguments are its frame, its promise and the promise's end.
    Suspension,
}

/// A kind of undefined behaviour.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Undefined {
    DivisionByZero,
    DivisionByPoison,
    DivisionOverflow,
    BranchOnPoison,
    BranchOnUndef,
    Unreachable,
    FalseAssumption,
    PoisonAddress,
    NullAccess,
    OutOfBounds,
    Misaligned,
    StoreToConstant,
    DeadObject,
    InvalidFree,
    OverlappingCopy,
    InvalidCallee,
    MismatchedCall,
    InvalidJump,
    InvalidResume,
    StalePointer,
    /// An attribute or metadata, by its keyword, says something that is not so.
    BrokenPromise(&'static str),
}

/// Why a function, or one input, cannot be judged.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Reason {
    /// The two cannot be compared. The text is a clause: "the pass changed the function's type".
    Incomparable(String),
    /// The function before has undefined behaviour, at this line of its document, counted from 1.
    Undefined {
        kind: Undefined,
        line: Option<u32>,
    },
    /// One side's run could not go on. The text is a predicate: "runs for too long".
    Stopped {
        side: Side,
        what: String,
    },
    /// The runs differ, but the difference depends on this, which LLVM may change or know more of.
    DependsOn(String),
    /// The function before leaves so much open that it may explain the function after.
    Unspecified,
    OutOfTime,
    Cancelled,
    /// The interpreter panicked, with this message.
    Failed(String),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Side {
    Before,
    After,
}
