//! Runs a function before and after a pass on the same inputs, and says whether the one after
//! refines the one before. Nothing native is ever run.
//!
//! [`Modules::search`] looks for an input that tells them apart, [`Modules::replay`] tries one given
//! [`Input`], and [`Modules::describe`] puts words on a [`Counterexample`].
//!
//! - A difference is reported only if no behaviour that the function before may have explains it.
//!   An input on which that cannot be decided decides nothing.
//! - Runs that differ are never counted as agreeing. Where the difference depends on something that
//!   LLVM may change, such as rounding under fast-math, the verdict says so.
//! - The same documents and steps always give the same answer, unless the budget interrupts.
//! - No panic leaves this crate.

mod arithmetic;
mod bits;
mod callers;
mod cause;
mod comparison;
mod datum;
mod history;
mod input;
mod library;
mod machine;
mod memory;
mod obstacle;
mod parts;
mod program;
mod refinement;
mod run;
mod search;
mod shape;
mod stop;
mod taint;
mod trace;
mod trial;
mod value;
mod verdict;
mod wording;
mod world;

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Instant;

use db::Document;
use ir::Name;

pub use self::bits::Bits;
use self::callers::Usage;
pub use self::cause::{Cause, Instruction, Resumption, Runtime};
use self::comparison::Comparison;
pub use self::input::{Call, Choice, Ending, Input, Object, Place, Write};
use self::program::Program;
pub use self::value::{Byte, KnownBits, ObjectId, Pointer, Scalar};
pub use self::verdict::{
    Callee, Counterexample, Difference, Execution, Location, Outcome, Reason, Replay, Side, Tested,
    Typed, Undefined, Verdict,
};
pub use self::wording::Description;

/// A module before and after a pass. One of these serves all their functions, on any thread.
pub struct Modules<'a> {
    documents: [&'a Document; 2],
    scope: Scope,
    usage: [Usage<'a>; 2],
}

/// How much the pass could see.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scope {
    /// One function at a time.
    Function,
    /// Possibly everything, so it was free to specialise internal functions and variables.
    Module,
}

/// When to give up.
#[derive(Clone, Copy)]
pub struct Budget<'a> {
    /// About as many instructions are run at most. A search ends sooner if it finds nothing new.
    pub steps: u64,
    pub deadline: Option<Instant>,
    pub cancel: &'a AtomicBool,
}

impl Budget<'_> {
    /// A first sample, of about a millisecond.
    pub const QUICK_STEPS: u64 = 4_000;
    /// A whole search. As a replay's budget it lets about 16 open bits be enumerated.
    pub const FULL_STEPS: u64 = 4_000_000;

    fn interruption(&self) -> Option<Reason> {
        match self.cancel.load(Ordering::Relaxed) {
            true => Some(Reason::Cancelled),
            false => self
                .deadline
                .filter(|&deadline| Instant::now() > deadline)
                .map(|_| Reason::OutOfTime),
        }
    }
}

impl<'a> Modules<'a> {
    /// The two may be one document, whose `@src` is compared with its `@tgt`.
    pub fn new(before: &'a Document, after: &'a Document, scope: Scope) -> Self {
        Self { documents: [before, after], scope, usage: [before, after].map(Usage::new) }
    }

    /// Runs the functions with these names, before and after, on made-up inputs.
    pub fn search(&self, names: [Name; 2], budget: &Budget<'_>) -> Verdict {
        self.compare(names, budget, |comparison| comparison.search())
            .unwrap_or_else(Verdict::Unchecked)
    }

    /// Runs the functions with these names, before and after, on one input.
    pub fn replay(&self, names: [Name; 2], input: &Input, budget: &Budget<'_>) -> Replay {
        self.compare(names, budget, |comparison| comparison.replay(input))
            .unwrap_or_else(Replay::Inconclusive)
    }

    fn compare<T>(
        &self,
        names: [Name; 2],
        budget: &Budget<'_>,
        run: impl FnOnce(&Comparison<'_>) -> Result<T, Reason>,
    ) -> Result<T, Reason> {
        let result = catch_unwind(AssertUnwindSafe(|| {
            let programs = self.documents.map(Program::new);
            run(&Comparison { modules: self, programs: &programs, names, budget })
        }));
        result.unwrap_or_else(|panic| {
            let message = panic
                .downcast_ref::<&str>()
                .copied()
                .or(panic.downcast_ref::<String>().map(|it| &**it));
            Err(Reason::Failed(message.unwrap_or("no message").into()))
        })
    }

    fn usage(&self, side: Side) -> &Usage<'a> {
        &self.usage[side as usize]
    }
}
