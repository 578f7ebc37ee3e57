//! Rules for LLVM IR and their fixes.
//!
//! A rule is declared with [`rule!`], reports into a [`Sink`], and is listed in `registry.rs`.
//! It sees one item at a time and works in that item's offsets, so that a [`Checker`] need repeat
//! it only for the items that an edit affects.

#[macro_use]
mod rule;

mod allowances;
mod checker;
mod context;
mod coroutines;
mod diagnostic;
mod dominance;
pub mod findings;
#[cfg(test)]
mod fixture;
mod flow;
mod foreign;
mod grammar;
mod invoke_not_normalized;
mod layout;
#[cfg(test)]
mod manual;
mod missing_terminator;
mod operand_types;
mod phis;
mod registry;
mod renumbering;
mod spelling;
mod split_file;
mod stale_gc_pointer;
mod undefined_names;
mod unstructured_cfg;
mod verifier;

pub use checker::{Checker, cap, check, first_error};
pub use db::Edit;
pub use diagnostic::{Diagnostic, Fix, Related, Severity};
pub use registry::RULES;
pub use rule::Rule;

use context::{FunctionContext, ItemContext};
use diagnostic::Sink;
