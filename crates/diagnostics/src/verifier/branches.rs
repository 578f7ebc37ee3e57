//! Where control may go: the entry block, the cases of a `switch`, and `blockaddress`.

use ir::{Function, Inst, Name, Role, Span, Symbol, ValueKind};
use parser::Content;
use rustc_hash::FxHashMap;

use super::grammar::TYPE_MISMATCH;
use crate::{FunctionContext, ItemContext, Sink};

rule! {
    /// The first block of a function cannot have predecessors. Put a block before it that only
    /// branches to it.
    ///
    /// ```llvm
    /// define void @spin() {
    /// top:
    ///   br label %top
    /// }
    /// ```
    pub(crate) const BRANCH_TO_ENTRY = error("branch-to-entry");

    /// A `switch` has two cases for one value. Constants wrap to their type, so `i8 255` is
    /// `i8 -1`.
    ///
    /// ```llvm
    /// define void @choose(i8 %x) {
    ///   switch i8 %x, label %done [ i8 255, label %done
    ///                               i8 -1, label %done ]
    /// done:
    ///   ret void
    /// }
    /// ```
    pub(crate) const DUPLICATE_CASE = error("duplicate-case");

    /// A `blockaddress` or `uselistorder_bb` names something other than a block of a function
    /// that has a body.
    ///
    /// ```llvm
    /// @target = global ptr blockaddress(@run, %missing)
    /// define void @run() {
    ///   ret void
    /// }
    /// ```
    pub(crate) const BLOCK_ADDRESS = error("block-address");
}

pub(super) fn check_entry(cx: &FunctionContext<'_>, sink: &mut Sink) {
    let function = cx.function;
    let Some(entry) = function.entry().filter(|_| !cx.has_ambiguous_blocks()) else { return };
    if function.block_count() == 1 && function.successors(entry).next().is_none() {
        return;
    }
    let mut sources = cx.cfg().predecessors(entry).to_vec();
    sources.dedup();
    for terminator in sources.into_iter().filter_map(|source| function.terminator(source)) {
        for label in function.operands(terminator) {
            if label.role == Role::Successor && label.value == function[entry].value {
                let name = cx.function.block_name(entry);
                let message = format!("`{name}` is the entry block, which nothing may branch to");
                sink.report(BRANCH_TO_ENTRY, label.span, message)
                    .related(cx.block_span(entry), "the function starts here");
            }
        }
    }
}

pub(super) fn check_cases(cx: &FunctionContext<'_>, switch: Inst, sink: &mut Sink) {
    let mut first_with_value = FxHashMap::default();
    for case in
        cx.function.as_switch(switch).into_iter().flat_map(|it| it.cases()).map(|(case, _)| case)
    {
        match cx.function.kind(case.value) {
            ValueKind::Int(_) | ValueKind::WideInt(_) => {
                let first = *first_with_value.entry(case.value).or_insert(case.span);
                if first != case.span {
                    let message = format!("there is already a case for `{}`", cx.text(case.span));
                    sink.report(DUPLICATE_CASE, case.span, message).related(first, "given here");
                }
            }
            ValueKind::Expression(cast)
                if cast.opcode != ir::Opcode::PtrToInt
                    || !cast
                        .operands
                        .iter()
                        .any(|&it| matches!(cx.function.kind(it), ValueKind::Global(_))) => {}
            ValueKind::Undef | ValueKind::Poison | ValueKind::Expression(_) => {
                sink.report(TYPE_MISMATCH, case.span, "a case must be an integer constant");
            }
            _ => {}
        }
    }
}

pub(super) fn check_block_addresses(cx: &ItemContext<'_>, sink: &mut Sink) {
    let mut by_function = cx.parsed.block_addresses.clone();
    by_function.sort_by_key(|(function, ..)| (function.as_str(), function.number()));
    for addresses in by_function.chunk_by(|a, b| a.0 == b.0) {
        let name = addresses[0].0;
        if let Some(own) = cx.parsed.function().filter(|own| own.header.name == name) {
            check_blocks_of(own, addresses, sink);
        } else if let Some(item) = cx.definition(Symbol::Global(name)) {
            match (&item.content, item.function()) {
                (Content::Other, _) => {}
                _ if !item.errors.is_empty() => {}
                (_, Some(function)) => check_blocks_of(function, addresses, sink),
                _ => {
                    let message = format!("`@{name}` is not a function with a body");
                    sink.report(BLOCK_ADDRESS, addresses[0].2, message);
                }
            }
        }
    }
}

fn check_blocks_of(function: &Function, addresses: &[(Name, Name, Span)], sink: &mut Sink) {
    let name_of = |block: ir::Block| function.name(function[block].value);
    let blocks: rustc_hash::FxHashSet<_> = function.blocks().filter_map(name_of).collect();
    for &(owner, block, span) in addresses {
        if !blocks.contains(&block.as_local()) {
            sink.report(BLOCK_ADDRESS, span, format!("`@{owner}` has no block `%{block}`"));
        } else if function.entry().and_then(name_of) == Some(block.as_local()) {
            sink.report(BLOCK_ADDRESS, span, "the entry block has no address");
        }
    }
}
