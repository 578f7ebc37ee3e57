//! Rules for LLVM IR and their fixes: `verifier/` has those for what LLVM rejects, and `lints/`
//! the rest. Start at [`check`].
//!
//! A rule is declared with [`rule!`], reports into a [`Sink`], and is listed in `registry.rs`.
//! It sees one item at a time and works in that item's offsets, so that a [`Checker`] need repeat
//! it only for the items that an edit affects.

#[macro_use]
mod rule;

mod allowances;
mod checker;
mod context;
mod diagnostic;
pub mod findings;
#[cfg(test)]
mod fixture;
mod foreign;
mod layout;
mod lints;
mod lit_test;
#[cfg(test)]
mod manual;
mod registry;
mod renumbering;
mod spelling;
mod verifier;

pub use checker::{Checker, cap, check, first_error};
pub use diagnostic::{Diagnostic, Fix, Related, Severity};
pub use lit_test::{check_test_inputs, mark_expected_errors};
pub use registry::RULES;
pub use rule::Rule;

use context::{FunctionContext, ItemContext};
use diagnostic::Sink;
use edit::Edit;
