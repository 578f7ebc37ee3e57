//! Every rule, and the checks that report them.

use crate::{FunctionContext, ItemContext, Rule, Sink};

/// In the order of the manual.
pub const RULES: &[Rule] = &[
    crate::grammar::SYNTAX,
    crate::grammar::REDEFINITION,
    crate::grammar::NUMBERING,
    crate::grammar::TYPE_MISMATCH,
    // PHIs and flow blocks
    // The rest of LLVM's verifier
    crate::grammar::ATTRIBUTE,
    crate::grammar::DATA_LAYOUT,
    crate::grammar::METADATA,
    crate::grammar::USE_LIST_ORDER,
    // Control flow on GPUs
    crate::unstructured_cfg::UNSTRUCTURED_CFG,
    // Coroutines
    crate::coroutines::spill_order::RULE,
    crate::coroutines::not_presplit::RULE,
    crate::coroutines::frame_underaligned::RULE,
    crate::coroutines::late_lifetime_end::RULE,
    // Garbage collection
    crate::invoke_not_normalized::RULE,
    crate::stale_gc_pointer::RULE,
    // Whole files
    crate::grammar::LIMIT,
    // Passes
    crate::findings::LLVM_VERIFIER,
    crate::findings::PASS_CRASHED,
    crate::findings::NONDETERMINISTIC_PASS,
    crate::findings::BEHAVIOR_CHANGED,
];

/// Run on every item, millions of metadata lines included.
pub(crate) const ITEM_CHECKS: &[fn(&ItemContext<'_>, &mut Sink)] = &[
    // What LLVM rejects
    crate::grammar::check,
    // Lints
    crate::coroutines::pinned_spills::check,
];

/// Run on every function that has a body.
pub(crate) const FUNCTION_CHECKS: &[fn(&FunctionContext<'_>, &mut Sink)] = &[
    // Names, types, control flow and PHIs
    // The rest of LLVM's verifier
    // Control flow on GPUs
    crate::unstructured_cfg::check,
    // Coroutines
    crate::coroutines::check,
    // Garbage collection
    crate::invoke_not_normalized::check,
    crate::stale_gc_pointer::check,
];
