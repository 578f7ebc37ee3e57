use std::fmt;

use crate::Rejection;

/// Why `opt` gave no result. Displays as a message for the user.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Error {
    /// There is no `opt` that can be started.
    Unavailable(String),
    /// `opt` does not take the pipeline.
    Refused(String),
    /// LLVM's parser or verifier found these faults, at least one.
    Rejected(Vec<Rejection>),
    /// `opt` crashed, aborted, ran out of time or flooded its output.
    Crashed {
        /// What happened, then the useful part of its stderr.
        message: String,
        /// The pass that was running, if LLVM said.
        pass: Option<String>,
        /// The function that it was running on, without `@`, if LLVM said.
        function: Option<String>,
    },
    Cancelled,
}

impl Error {
    pub(crate) fn stopped(message: String) -> Self {
        Self::Crashed { message, pass: None, function: None }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Unavailable(message) | Self::Refused(message) | Self::Crashed { message, .. } => {
                f.write_str(message)
            }
            Self::Rejected(rejections) => {
                write!(f, "LLVM rejects the input: {}", rejections[0].message)?;
                rejections[0].quoted.iter().try_for_each(|line| write!(f, "\n  {line}"))
            }
            Self::Cancelled => f.write_str("cancelled"),
        }
    }
}

impl std::error::Error for Error {}
