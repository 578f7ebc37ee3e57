//! Finds and runs LLVM's `opt`, releases 9 and later, always as a subprocess: people need to see
//! what their own LLVM does, and it may crash or hang.

mod discovery;
mod dumps;
mod error;
mod opt;
mod pipeline;
mod process;
mod report;

pub use error::Error;
pub use opt::{Opt, Output};
pub use pipeline::{PassInfo, pass_names};
pub use process::Limits;
pub use report::Rejection;
