//! Why a run ends other than by leaving its function.

use std::fmt::Display;

pub(crate) type Result<T> = std::result::Result<T, Stop>;

/// Each text completes a sentence that begins "it".
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Stop {
    /// Certainly undefined behaviour.
    Undefined(&'static str),
    /// What comes next rests on something that the language leaves open.
    Undecided(&'static str),
    Unsupported(String),
    /// The latest external call does not come back.
    NoReturn,
    /// The changed function made an external call that the original did not make at that point.
    Diverged,
    OutOfSteps,
}

impl Stop {
    pub(crate) fn unsupported(what: impl Display) -> Self {
        Self::Unsupported(format!("uses {what}, which is not modelled"))
    }

    pub(crate) fn invalid() -> Self {
        Self::Unsupported("is not valid IR".into())
    }
}

impl Display for Stop {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Undefined(what) => write!(f, "has undefined behavior: it {what}"),
            Self::Undecided(what) => f.write_str(what),
            Self::Unsupported(what) => f.write_str(what),
            Self::NoReturn => f.write_str("stays in a call that does not return"),
            Self::Diverged => f.write_str("makes other calls"),
            Self::OutOfSteps => f.write_str("runs for too long"),
        }
    }
}
