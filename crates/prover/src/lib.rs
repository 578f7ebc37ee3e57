//! Decides whether one function refines another, for all inputs. The entry point is [`prove`].
//!
//! The method is that of "Alive2: Bounded Translation Validation for LLVM" (PLDI 2021) and "An SMT
//! Encoding of LLVM's Memory Model for Bounded Translation Validation" (CAV 2021):
//!
//! ```text
//! encode -> refinement -> decide -> solver -> input -> replay in the interpreter
//! ```
//!
//! - [`Outcome::Proved`] rests on the encoding alone, so that errs only towards finding a difference.
//! - [`Outcome::Differs`] rests on the interpreter alone, which has replayed the input.
//! - The two share `ir`'s tables but no semantics, so each checks the other.
//! - No process is started here. The caller runs an external solver.

#![expect(clippy::mutable_key_type, reason = "a term is hashed by its number, not by its graph")]

mod cases;
mod decide;
mod encode;
mod input;
mod instantiate;
mod refinement;
mod search;
mod solver;
mod term;
mod unknown;

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::AtomicBool;
use std::time::Instant;

use db::Document;
use interpreter::{Counterexample, Modules};
use ir::{Name, Symbol};

pub use unknown::Unknown;

/// How often a loop may go round, unless the caller says otherwise.
pub const DEFAULT_UNROLL: u32 = 4;

#[derive(Clone, Debug, PartialEq)]
pub enum Outcome {
    Proved,
    /// It holds for the inputs on which no loop goes round more often than this. That is
    /// [`Options::unroll`], unless there was no time for so much.
    Bounded {
        unroll: u32,
    },
    Differs(Box<Counterexample>),
    Unknown(Unknown),
}

#[derive(Clone, Copy)]
pub struct Options<'a> {
    pub unroll: u32,
    pub deadline: Instant,
    pub cancel: &'a AtomicBool,
    /// Gets what the embedded solver leaves open.
    pub solver: Option<&'a RunSolver<'a>>,
}

/// Gives an SMT solver's answer to an SMT-LIB script, by the deadline.
pub type RunSolver<'a> = dyn Fn(&str, Instant) -> Result<String, String> + Sync + 'a;

/// Compares two functions that have no errors. Each list has the one before first, and `modules` is
/// the interpreter's view of `documents`.
pub fn prove(
    documents: [&Document; 2],
    names: [Name; 2],
    modules: &Modules<'_>,
    options: &Options<'_>,
) -> Outcome {
    let items = [0, 1].map(|side| documents[side].parse_definition(Symbol::Global(names[side])));
    let subject = |side: usize| {
        let item = items[side].as_ref().filter(|item| item.errors.is_empty())?;
        Some(encode::Subject {
            document: documents[side],
            function: item.function()?,
            text: &item.text,
        })
    };
    let Some((before, after)) = subject(0).zip(subject(1)) else {
        return Outcome::Unknown(Unknown::Unsupported(
            "a function that is new or has errors".into(),
        ));
    };
    let search = search::Search {
        subjects: [before, after],
        names,
        modules,
        options,
        unroll: options.unroll.min(1),
    };
    catch_unwind(AssertUnwindSafe(|| search.run())).unwrap_or(Outcome::Unknown(Unknown::Failed))
}
