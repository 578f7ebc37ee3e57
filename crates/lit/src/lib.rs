//! Reads the directives of a lit test: its RUN lines, its CHECK lines and its `split-file` parts.
//!
//! [`Test::read`] is the entry point. Every range is in bytes of the text that was given, and
//! includes no line end. Nothing here starts a process or opens a file, and any text can be read.

mod bindings;
mod check;
mod file_check;
mod inputs;
mod limit;
mod line;
mod parts;
mod pattern;
mod script;
mod sed;
mod shell;
mod unread;

pub use bindings::Binding;
pub use check::{Check, CheckKind};
pub use file_check::FileCheck;
pub use inputs::{Input, Inputs, inputs};
pub use limit::Limit;
pub use parts::{Part, parts};
pub use pattern::{Piece, PieceKind, Variable};
pub use script::{RunLine, Test, is_test};
pub use shell::{Command, Pipeline, Redirect, Word};
pub use unread::{Unread, UnreadKind};
