//! Why a run ends other than by leaving its function.

use std::fmt::Display;

use crate::verdict::Undefined;

pub(crate) type Result<T> = std::result::Result<T, Stop>;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Stop {
    Undefined(Undefined),
    /// What comes next is open or not modelled. The text completes a sentence that begins "it".
    Undecided(Box<str>),
    /// The latest unknown call does not come back.
    NeverReturns,
    /// The function after made a call that the function before did not make at that point.
    Diverged,
    OutOfSteps,
}

impl Stop {
    pub(crate) fn undecided(what: &str) -> Self {
        Self::Undecided(what.into())
    }

    pub(crate) fn unsupported(what: impl Display) -> Self {
        Self::Undecided(format!("uses {what}, which is not modelled").into())
    }

    pub(crate) fn invalid() -> Self {
        Self::undecided("is not valid IR")
    }

    /// An attribute or metadata, by its keyword, says something that is not so.
    pub(crate) fn broken(promise: &'static str) -> Self {
        Self::Undefined(Undefined::BrokenPromise(promise))
    }
}

impl From<Undefined> for Stop {
    fn from(kind: Undefined) -> Self {
        Self::Undefined(kind)
    }
}
