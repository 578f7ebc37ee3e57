//! Why there is neither a proof nor a counterexample.

use std::fmt;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Unknown {
    /// What the encoding lacks, as a noun phrase.
    Unsupported(String),
    OutOfTime,
    /// The formula would pass the limits on memory.
    TooLarge,
    Cancelled,
    /// The embedded solver would have to know what an operation on floats gives.
    FloatArithmetic,
    /// No guesses for the choices of the function before were found that cover every input.
    Choices,
    /// Every run goes round a loop more often than the bound.
    Bound,
    /// The solver found an input, but the interpreter found no difference on it.
    NotReplayed,
    /// Refinement holds for one thread, but the function after may race with another.
    AddedWrite,
    /// Refinement holds for all arguments but `undef`. For those, this is why it is not known.
    WithUndef(Box<Unknown>),
    /// The external solver failed, for this reason.
    Solver(String),
    /// The prover panicked.
    Failed,
}

impl Unknown {
    /// Whether a smaller query might have been decided.
    pub(crate) fn is_for_lack_of_resources(&self) -> bool {
        let why = if let Self::WithUndef(why) = self { why } else { self };
        matches!(why, Self::OutOfTime | Self::TooLarge | Self::Choices)
    }
}

/// A clause, to follow "not proved:".
impl fmt::Display for Unknown {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Unsupported(what) => write!(f, "the prover cannot model {what}"),
            Self::OutOfTime => f.write_str("the prover ran out of time"),
            Self::TooLarge => f.write_str("it is too large for the prover"),
            Self::Cancelled => f.write_str("the proof was cancelled"),
            Self::FloatArithmetic => {
                f.write_str("it takes exact floating-point arithmetic, and so an external solver")
            }
            Self::Choices => f.write_str(
                "the original has too many ways to choose `undef`, a frozen value or a NaN",
            ),
            Self::Bound => {
                f.write_str("every run goes round a loop more often than the prover unrolls it")
            }
            Self::NotReplayed => {
                f.write_str("the prover could not rule out a difference, but no run shows one")
            }
            Self::AddedWrite => f.write_str(
                "it may store where the original does not, which is wrong if another thread uses \
                 that memory",
            ),
            Self::WithUndef(why) => {
                write!(f, "it holds unless an argument is `undef`, and for that {why}")
            }
            Self::Solver(why) => write!(f, "the external solver failed: {why}"),
            Self::Failed => f.write_str("the prover failed, which is a bug in phiscope"),
        }
    }
}
