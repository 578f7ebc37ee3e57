use std::fmt;
use std::time::Duration;

use crate::Rejection;

/// Why a program gave no result. Displays as a message for the user.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Error {
    /// There is no such program, or it cannot be started.
    Unavailable(String),
    /// phiscope does not take the request.
    Refused(String),
    /// `opt` does not take its pipeline, its flags, a plugin or the target. No pass is at fault.
    Usage {
        engine: String,
        message: String,
    },
    /// LLVM's parser or verifier found these faults, at least one.
    Rejected {
        engine: String,
        rejections: Vec<Rejection>,
    },
    /// `opt` crashed, aborted, ran out of time or flooded its output.
    Crashed {
        engine: String,
        /// What happened, then the useful part of its stderr, with the backtrace.
        message: String,
        /// The pass that was running, if LLVM said.
        pass: Option<String>,
        /// The function that it was running on, without `@`, if LLVM said.
        function: Option<String>,
    },
    /// [`Opt`](crate::Opt) reports this as a crash.
    TimedOut {
        program: String,
        limit: Duration,
    },
    /// It printed more than `limit` bytes. [`Opt`](crate::Opt) reports this as a crash.
    Flooded {
        program: String,
        limit: usize,
    },
    Cancelled,
}

impl Error {
    /// The LLVM that failed, such as `LLVM 14.0.6`, if one did. Another may do better.
    pub fn engine(&self) -> Option<&str> {
        match self {
            Self::Usage { engine, .. }
            | Self::Rejected { engine, .. }
            | Self::Crashed { engine, .. } => Some(engine),
            Self::Unavailable(_)
            | Self::Refused(_)
            | Self::TimedOut { .. }
            | Self::Flooded { .. }
            | Self::Cancelled => None,
        }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Unavailable(message) | Self::Refused(message) => f.write_str(message),
            Self::Usage { engine, message } | Self::Crashed { engine, message, .. } => {
                write!(f, "{engine}: {message}")
            }
            Self::Rejected { engine, rejections } => {
                write!(f, "{engine} rejects the input: {}", rejections[0].message)?;
                rejections[0].quoted.iter().try_for_each(|line| write!(f, "\n  {line}"))
            }
            Self::TimedOut { program, limit } => {
                write!(f, "{program} timed out after {} s, and was stopped", limit.as_secs_f64())
            }
            Self::Flooded { program, limit } => {
                write!(
                    f,
                    "{program} printed more than {} MiB of output, and was stopped",
                    limit >> 20
                )
            }
            Self::Cancelled => f.write_str("cancelled"),
        }
    }
}

impl std::error::Error for Error {}
