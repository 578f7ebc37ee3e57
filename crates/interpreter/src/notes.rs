//! What the metadata and the operand bundles of an instruction promise.

use std::hash::BuildHasher;

use db::Document;
use ir::{Function, Inst, Metadata, Pool, Symbol};
use rustc_hash::FxBuildHasher;

use crate::contract::Promises;

#[derive(Default)]
pub(crate) struct Notes {
    /// About the result.
    pub(crate) promises: Promises,
    pub(crate) is_invariant: bool,
    /// Accesses with different tags may have promised not to alias.
    pub(crate) alias_tag: Option<u64>,
    pub(crate) has_loose_rounding: bool,
    /// A promise that the interpreter cannot check.
    pub(crate) unchecked: Option<&'static str>,
}

impl Notes {
    pub(crate) fn of(document: &Document, function: &Function, inst: Inst) -> Self {
        let mut notes = Self::default();
        for attachment in function.attachments(inst) {
            let fields = || integers(document, function, attachment.node);
            let number = || fields().first().copied().flatten().unwrap_or(0) as u64;
            let promises = &mut notes.promises;
            match attachment.kind.as_str() {
                "noundef" => promises.no_undef = true,
                "nonnull" => promises.non_null = true,
                "align" => promises.align = number(),
                "dereferenceable" => promises.dereferenceable = number(),
                "dereferenceable_or_null" => promises.dereferenceable_or_null = number(),
                "nofpclass" => promises.excluded_classes = number() as u32,
                "range" => {
                    let ranges: Option<_> =
                        fields().chunks_exact(2).map(|it| it[0].zip(it[1])).collect();
                    promises.is_unreadable |= ranges.is_none();
                    promises.ranges.extend(ranges);
                }
                "invariant.load" | "invariant.group" => notes.is_invariant = true,
                kind @ ("tbaa" | "tbaa.struct" | "alias.scope" | "noalias") => {
                    notes.alias_tag =
                        Some(FxBuildHasher.hash_one((notes.alias_tag, attachment.node)));
                    // A tag can end in a flag which says that the memory is constant.
                    notes.is_invariant |=
                        kind == "tbaa" && matches!(fields()[..], [_, _, .., Some(1 | -1)]);
                }
                "fpmath" => notes.has_loose_rounding = true,
                "callees" => notes.unchecked = Some("`!callees`"),
                _ => {}
            }
        }
        if function.calls(inst, "llvm.assume") && !function.bundles(inst).is_empty() {
            notes.unchecked = Some("the operand bundles of `llvm.assume`");
        }
        notes
    }
}

/// The fields of a node, where they are integers.
fn integers(document: &Document, function: &Function, node: Metadata) -> Vec<Option<i64>> {
    let read = |(pool, node): (&Pool, _)| {
        let integer = |field: &ir::Field| match field.value {
            Metadata::Value(value) => pool.as_int(value),
            _ => None,
        };
        pool.fields(node).iter().map(integer).collect()
    };
    match node {
        Metadata::Inline(node) => read((function, node)),
        Metadata::Reference(id) => {
            let item = document.parse_definition(Symbol::Metadata(id));
            item.and_then(|item| item.node().map(read)).unwrap_or_default()
        }
        _ => Vec::new(),
    }
}
