//! What LLVM's parser or verifier rejects: a file for each family of checks, and one walk over the
//! instructions.
//!
//! An error must hold in every release that can read the file. So a check that came after LLVM 9
//! says since when, and `release.rs` decides whether it applies.

mod across_items;
mod aliases;
mod assembly;
mod atomics;
mod attachments;
mod attributes;
mod branches;
mod bundles;
pub(crate) mod calls;
pub(crate) mod debug_info;
mod debug_nodes;
pub(crate) mod dominance;
mod exceptions;
mod expressions;
mod fault;
mod funclets;
pub(crate) mod grammar;
mod headers;
mod intrinsics;
mod late_types;
mod linkage;
pub(crate) mod missing_terminator;
mod musttail;
mod named_metadata;
mod nodes;
pub(crate) mod operand_types;
pub(crate) mod phis;
pub(crate) mod release;
mod string_attributes;
mod target_types;
#[cfg(test)]
mod tests;
mod typed_pointers;
pub(crate) mod undefined_names;
mod unusual_types;
mod use_lists;

use ir::{Name, Opcode};
use parser::Content;

pub(crate) use self::assembly::INLINE_ASSEMBLY;
pub(crate) use self::atomics::ATOMIC;
pub(crate) use self::branches::{BLOCK_ADDRESS, BRANCH_TO_ENTRY, DUPLICATE_CASE};
pub(crate) use self::calls::CALL;
pub(crate) use self::debug_info::DEBUG_INFO;
pub(crate) use self::exceptions::EXCEPTION_HANDLING;
pub(crate) use self::intrinsics::{INTRINSIC, OUTDATED_INTRINSIC, UNKNOWN_INTRINSIC};
pub(crate) use self::linkage::LINKAGE;
pub(crate) use self::musttail::MUSTTAIL;
use crate::{FunctionContext, ItemContext, Sink};

/// More kinds of attachment than any real instruction has. It keeps a search for repeats linear.
const MOST_KINDS: usize = 64;

pub(crate) fn check_item(cx: &ItemContext<'_>, sink: &mut Sink) {
    match &cx.parsed.content {
        Content::Metadata { .. } => check_node(cx, sink),
        Content::Function(function) => {
            // A broken header may have lost the very keyword that would make it right.
            let end =
                if function.body_span.is_empty() { u32::MAX } else { function.body_span.start };
            if cx.parsed.errors.iter().all(|error| error.span.start > end) {
                linkage::check_function(cx, &function.header, sink);
                headers::check(cx, function, sink);
            }
            debug_info::check_nodes(cx, function, sink);
        }
        _ if !cx.parsed.errors.is_empty() => {}
        Content::Global(global) => {
            linkage::check_global(cx, global, sink);
            attachments::check_global(cx, &global.header, &global.pool, &global.attachments, sink);
            attributes::check_positions(&global.header.attributes, sink);
            intrinsics::check_initializer(cx, global, sink);
        }
        &Content::Type(name, _) => unusual_types::check_definition(cx, name, sink),
        Content::AttributeGroup(_, members) => attributes::check_positions(members, sink),
        &Content::NamedMetadata { name, ref pool, root: Some(root) } => {
            named_metadata::check(cx, name, pool, root, sink);
        }
        _ => {}
    }
    branches::check_block_addresses(cx, sink);
    typed_pointers::check(cx, sink);
}

#[inline]
pub(crate) fn check_node(cx: &ItemContext<'_>, sink: &mut Sink) {
    if let Content::Metadata { pool, .. } = &cx.parsed.content {
        debug_info::check_nodes(cx, pool, sink);
    }
}

pub(crate) fn check_body(cx: &FunctionContext<'_>, sink: &mut Sink) {
    let function = cx.function;
    let mut attachments = attachments::Checked::default();
    let mut seen = calls::Seen::default();
    let mut has_exceptions = false;
    for inst in function.insts() {
        let (data, reported) = (&function[inst], sink.0.len());
        match data.opcode {
            Opcode::Invalid | Opcode::DebugRecord => continue,
            Opcode::Call | Opcode::Invoke | Opcode::CallBr => {
                calls::check(cx, inst, &mut seen, sink);
            }
            Opcode::Switch => branches::check_cases(cx, inst, sink),
            _ if data.ordering.is_some() => atomics::check(cx, inst, sink),
            _ => {}
        }
        unusual_types::check_instruction(cx, inst, sink);
        has_exceptions |= exceptions::is_involved(data.opcode);
        let before_attachments = sink.0.len();
        let all = function.attachments(inst);
        for (index, attachment) in all.iter().enumerate() {
            // Of two of one kind, LLVM keeps the later.
            if all[index + 1..].iter().take(MOST_KINDS).any(|it| it.kind == attachment.kind) {
                continue;
            }
            if attachment.kind == Name::DBG {
                debug_info::check_location(cx, attachment, sink);
            } else {
                attachments.check(cx, inst, attachment, sink);
            }
        }
        if sink.0.len() > before_attachments {
            calls::limit_to_kept_call(function, inst, &mut sink.0[before_attachments..]);
        }
        if sink.0.len() > reported && function.is_debug(inst) {
            release::limit_to_debug_intrinsics(cx.item, &mut sink.0[reported..]);
        }
    }
    if has_exceptions {
        exceptions::check(cx, sink);
    }
    branches::check_entry(cx, sink);
    intrinsics::check_function(cx, &seen.intrinsics, sink);
    calls::check_naked(cx, sink);
    calls::check_swift_errors(cx, sink);
    use_lists::check(cx, sink);
}
