//! Rules for LLVM IR and their fixes: `verifier/` has those for what LLVM rejects, and `lints/`
//! the rest. Start at [`check`].
//!
//! A rule is declared with [`rule!`], reports into a [`Sink`], and is listed in `registry.rs`.
//! It sees one item at a time and works in that item's offsets, so that a [`Checker`] need repeat
//! it only for the items that an edit affects.

#[macro_use]
mod rule;

mod allowances;
mod cap;
mod checker;
mod context;
mod diagnostic;
pub mod findings;
mod fixes;
#[cfg(test)]
mod fixture;
mod foreign;
mod lints;
mod lit_test;
mod long_strings;
mod lossy_names;
#[cfg(test)]
mod manual;
mod registry;
mod spelling;
mod verifier;

pub use cap::{MOST_DIAGNOSTICS, cap, error_count};
pub use checker::{Checker, check, first_error};
pub use diagnostic::{Diagnostic, Related, Severity};
pub use fixes::{Fix, exact_edits, may_need_its_errors};
pub use foreign::not_llvm_ir;
pub use lints::front_end::is_exposed_by_passes;
pub use lints::link::{check_links, disagrees_on, is_linked_by_name, is_unique_definition};
pub use lit_test::{check_test_inputs, mark_expected_errors};
pub use registry::RULES;
pub use rule::Rule;

use context::{FunctionContext, ItemContext};
use diagnostic::Sink;
use edit::Edit;
