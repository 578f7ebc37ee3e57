//! Every rule, and the checks that report them.

use crate::{FunctionContext, ItemContext, Rule, Sink};

/// In the order of the manual.
pub const RULES: &[Rule] = &[
    crate::grammar::SYNTAX,
    crate::undefined_names::UNDEFINED_NAME,
    crate::undefined_names::UNDEFINED_ATTRIBUTE_GROUP,
    crate::grammar::REDEFINITION,
    crate::grammar::NUMBERING,
    crate::grammar::TYPE_MISMATCH,
    crate::missing_terminator::RULE,
    crate::dominance::RULE,
    // PHIs and flow blocks
    crate::phis::entries::MISSING,
    crate::phis::entries::STALE,
    crate::phis::conflicting_entries::RULE,
    crate::phis::not_first::RULE,
    crate::flow::undef_flow_phi::RULE,
    crate::flow::constant_loop_exit::RULE,
    // The rest of LLVM's verifier
    crate::verifier::BRANCH_TO_ENTRY,
    crate::verifier::DUPLICATE_CASE,
    crate::verifier::BLOCK_ADDRESS,
    crate::verifier::EXCEPTION_HANDLING,
    crate::verifier::CALL,
    crate::verifier::MUSTTAIL,
    crate::verifier::INTRINSIC,
    crate::verifier::INLINE_ASSEMBLY,
    crate::grammar::ATTRIBUTE,
    crate::verifier::LINKAGE,
    crate::verifier::ATOMIC,
    crate::grammar::DATA_LAYOUT,
    crate::grammar::METADATA,
    crate::verifier::DEBUG_INFO,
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
    crate::foreign::RULE,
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
    crate::undefined_names::check_symbols,
    crate::verifier::check_item,
    // Lints
    crate::coroutines::spill_order::pinned::check,
];

/// Run on every function that has a body.
pub(crate) const FUNCTION_CHECKS: &[fn(&FunctionContext<'_>, &mut Sink)] = &[
    // Names, types, control flow and PHIs
    crate::undefined_names::check_locals,
    crate::operand_types::check,
    crate::missing_terminator::check,
    crate::dominance::check,
    crate::phis::check,
    crate::flow::undef_flow_phi::check,
    crate::flow::constant_loop_exit::check,
    // The rest of LLVM's verifier
    crate::verifier::check_body,
    // Control flow on GPUs
    crate::unstructured_cfg::check,
    // Coroutines
    crate::coroutines::check,
    // Garbage collection
    crate::invoke_not_normalized::check,
    crate::stale_gc_pointer::check,
];
