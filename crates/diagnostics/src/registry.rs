//! Every rule, and the checks that report them.

use crate::{FunctionContext, ItemContext, Rule, Sink};

/// In the order of the manual.
pub const RULES: &[Rule] = &[
    crate::verifier::grammar::SYNTAX,
    crate::verifier::undefined_names::UNDEFINED_NAME,
    crate::verifier::undefined_names::UNDEFINED_ATTRIBUTE_GROUP,
    crate::verifier::grammar::REDEFINITION,
    crate::verifier::grammar::NUMBERING,
    crate::verifier::grammar::TYPE_MISMATCH,
    crate::verifier::missing_terminator::RULE,
    crate::verifier::dominance::RULE,
    // PHIs and flow blocks
    crate::verifier::phis::entries::MISSING,
    crate::verifier::phis::entries::STALE,
    crate::verifier::phis::conflicting_entries::RULE,
    crate::verifier::phis::not_first::RULE,
    crate::lints::flow::undef_flow_phi::RULE,
    crate::lints::flow::constant_loop_exit::RULE,
    // The rest of LLVM's verifier
    crate::verifier::BRANCH_TO_ENTRY,
    crate::verifier::DUPLICATE_CASE,
    crate::verifier::BLOCK_ADDRESS,
    crate::verifier::EXCEPTION_HANDLING,
    crate::verifier::CALL,
    crate::verifier::MUSTTAIL,
    crate::verifier::INTRINSIC,
    crate::verifier::UNKNOWN_INTRINSIC,
    crate::verifier::OUTDATED_INTRINSIC,
    crate::verifier::INLINE_ASSEMBLY,
    crate::verifier::grammar::ATTRIBUTE,
    crate::verifier::LINKAGE,
    crate::verifier::ATOMIC,
    crate::verifier::grammar::DATA_LAYOUT,
    crate::verifier::grammar::METADATA,
    crate::verifier::DEBUG_INFO,
    crate::verifier::grammar::USE_LIST_ORDER,
    // Releases
    crate::verifier::release::RELEASE,
    crate::verifier::release::MIXED_RELEASES,
    // Valid, but wrong
    crate::lints::front_end::call_mismatch::RULE,
    crate::lints::front_end::undefined::RULE,
    crate::lints::front_end::alloca_in_loop::RULE,
    crate::lints::front_end::format::RULE,
    crate::lints::link::RULE,
    // Control flow on GPUs
    crate::lints::unstructured_cfg::UNSTRUCTURED_CFG,
    // Coroutines
    crate::lints::coroutines::spill_order::RULE,
    crate::lints::coroutines::not_presplit::RULE,
    crate::lints::coroutines::escaped_alloca::RULE,
    crate::lints::coroutines::frame_underaligned::RULE,
    crate::lints::coroutines::late_lifetime_end::RULE,
    // Garbage collection
    crate::lints::gc::invoke_not_normalized::RULE,
    crate::lints::gc::stale_pointer::RULE,
    // Tests
    crate::lints::dead_check::RULE,
    crate::findings::TEST_FAILED,
    // Whole files
    crate::foreign::RULE,
    crate::verifier::grammar::LIMIT,
    crate::checker::INTERNAL_ERROR,
    // Passes
    crate::findings::LLVM_VERIFIER,
    crate::findings::PASS_CRASHED,
    crate::findings::NONDETERMINISTIC_PASS,
    crate::findings::BEHAVIOR_CHANGED,
    crate::findings::STALE_ANALYSIS,
    crate::findings::LOST_DEBUG_LOCATION,
];

/// Run on every item but a node that passes [`check_bare_node`].
pub(crate) const ITEM_CHECKS: &[fn(&ItemContext<'_>, &mut Sink)] = &[
    // What LLVM rejects
    crate::verifier::grammar::check,
    crate::verifier::undefined_names::check_symbols,
    crate::verifier::check_item,
    crate::verifier::release::check,
    // Lints
    crate::lints::coroutines::spill_order::pinned::check,
    crate::lints::front_end::library_prototype::check,
    crate::lints::front_end::debug_info::check_item,
];

/// Those of [`ITEM_CHECKS`] that can fault an item that
/// [`is_bare_node`](parser::Parsed::is_bare_node). A file may have millions.
#[inline]
pub(crate) fn check_bare_node(cx: &ItemContext<'_>, sink: &mut Sink) {
    crate::verifier::undefined_names::check_symbols(cx, sink);
    crate::verifier::check_node(cx, sink);
    crate::lints::front_end::debug_info::check_item(cx, sink);
}

/// Run on every function that has a body.
pub(crate) const FUNCTION_CHECKS: &[fn(&FunctionContext<'_>, &mut Sink)] = &[
    // Names, types, control flow and PHIs
    crate::verifier::undefined_names::check_locals,
    crate::verifier::operand_types::check,
    crate::verifier::missing_terminator::check,
    crate::verifier::dominance::check,
    crate::verifier::phis::check,
    crate::lints::flow::undef_flow_phi::check,
    crate::lints::flow::constant_loop_exit::check,
    // The rest of LLVM's verifier
    crate::verifier::check_body,
    // Valid, but wrong
    crate::lints::front_end::check,
    // Control flow on GPUs
    crate::lints::unstructured_cfg::check,
    // Coroutines
    crate::lints::coroutines::check,
    // Garbage collection
    crate::lints::gc::invoke_not_normalized::check,
    crate::lints::gc::stale_pointer::check,
];
