//! Bounded execution of a function, to compare what it does before a pass with what it does after.
//!
//! A difference is reported only if no behaviour that the original may have explains it. Whatever
//! cannot be decided drops the input instead. Nothing native is ever run.

mod addresses;
mod arithmetic;
mod caveat;
mod contract;
mod library;
mod machine;
mod memory;
mod notes;
mod obstacle;
mod program;
mod refinement;
mod report;
mod run;
mod sampler;
mod search;
mod shape;
mod stop;
mod value;
mod world;

use std::fmt;
use std::sync::atomic::AtomicBool;

use db::Document;
use ir::{FileSpan, Name};

/// Runs `function` of both documents on the same seeded inputs. The same documents always give the
/// same answer, unless `cancel` is set.
pub fn compare(
    before: &Document,
    after: &Document,
    function: Name,
    scope: Scope,
    cancel: &AtomicBool,
) -> Comparison {
    search::search([before, after], function, scope, cancel)
        .unwrap_or_else(|why| Comparison::NotChecked { why })
}

/// How much the pass could see.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scope {
    /// One function at a time.
    Function,
    /// Possibly everything, so it was free to specialise internal functions and variables.
    Module,
}

/// Never a proof: only the inputs that were tried are known to agree.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Comparison {
    Differs(Box<Difference>),
    NoDifference { inputs: u32 },
    NotChecked { why: String },
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Difference {
    /// The arguments, the memory that was read, and what external calls returned.
    pub input: String,
    pub before: Execution,
    pub after: Execution,
    /// The instruction of the changed document at which the difference shows.
    pub span: FileSpan,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Execution {
    /// Such as `returns 0.8`.
    pub result: String,
    /// Such as `%entry -> %loop x3 -> %exit`.
    pub path: String,
}

impl fmt::Display for Comparison {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Differs(difference) => {
                let Difference { input, before, after, .. } = &**difference;
                write!(
                    f,
                    "differs: for {input}, the original {} but the result {}",
                    before.result, after.result
                )
            }
            Self::NoDifference { inputs: 1 } => f.write_str("no difference on 1 input"),
            Self::NoDifference { inputs } => write!(f, "no difference on {inputs} inputs"),
            Self::NotChecked { why } => write!(f, "not checked: {why}"),
        }
    }
}
