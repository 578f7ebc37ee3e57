//! Finds one LLVM, release 9 or later, and runs its tools, or any other program such as a solver.
//!
//! [`OptSettings`] picks an [`Opt`], which stands for its LLVM: it runs pipelines, and
//! [`Opt::tool`] finds the tools beside it. Everything runs through [`Program`].
//!
//! LLVM is always a subprocess: people need to see what their own LLVM does, and it may crash or
//! hang. Every run has a time limit, can be cancelled, and leaves no process and no temporary file.

mod analyses;
mod bitcode;
mod choice;
mod discovery;
mod dumps;
mod error;
pub mod lit;
mod log;
mod nesting;
mod opt;
mod pipeline;
mod process_tree;
mod program;
mod reducer;
mod remarks;
mod report;
mod solver;
mod spool;

pub use analyses::Analysis;
pub use bitcode::{Disassembly, is_bitcode};
pub use choice::OptSettings;
pub use dumps::Dump;
pub use error::Error;
pub use log::{Banner, Crash, Dumped, LogEntry, Unit, When, is_log, read_log};
pub use nesting::NestedPass;
pub use opt::{Opt, Output, Stage};
pub use pipeline::{PassInfo, pass_names};
pub use program::{Finished, Limits, Program, Stream};
pub use reducer::{REDUCE_TEST_COMMAND, Reducer, ask_about_candidate};
pub use remarks::{Remark, RemarkKind};
pub use report::Rejection;
pub use solver::Solver;
pub use spool::{Spool, Spooled};
