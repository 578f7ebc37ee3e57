//! Reads metadata nodes, whether they are written in place or in an item of their own.

use ir::{Field, Metadata, MetadataKind, Node, Pool, Symbol, Type};

use super::fault::Verdict;
use crate::ItemContext;

/// The pool and the text that an item's metadata refers to.
#[derive(Clone, Copy)]
pub(super) struct Owner<'a> {
    pub(super) cx: &'a ItemContext<'a>,
    pub(super) pool: &'a Pool,
    pub(super) text: &'a str,
}

impl<'a> Owner<'a> {
    pub(super) fn new(cx: &'a ItemContext<'a>, pool: &'a Pool) -> Self {
        Self { cx, pool, text: cx.text }
    }

    /// `None` also if `metadata` is no node, or one that is broken or undefined.
    pub(super) fn with_node<T>(
        self,
        metadata: Metadata,
        read: impl FnOnce(Owner<'_>, Node) -> Option<T>,
    ) -> Option<T> {
        match metadata {
            Metadata::Inline(node) => read(self, node),
            Metadata::Reference(id) => {
                let item = self.cx.definition(Symbol::Metadata(id))?;
                let (pool, node) = item.node().filter(|_| item.errors.is_empty())?;
                read(Owner { cx: self.cx, pool, text: &item.text }, node)
            }
            _ => None,
        }
    }

    /// Like [`Self::with_node`], for the elements of a tuple.
    pub(super) fn with_tuple<T>(
        self,
        metadata: Metadata,
        read: impl FnOnce(Owner<'_>, &[Field]) -> Option<T>,
    ) -> Option<T> {
        self.with_node(metadata, |owner, node| {
            let is_tuple = owner.pool.node(node).kind == MetadataKind::Tuple;
            is_tuple.then(|| read(owner, owner.pool.fields(node)))?
        })
    }

    /// What is no tuple, or is broken, passes.
    pub(super) fn check_tuple(
        self,
        metadata: Metadata,
        check: &dyn Fn(Owner<'_>, &[Field]) -> Verdict,
    ) -> Verdict {
        self.with_tuple(metadata, |owner, fields| Some(check(owner, fields))).unwrap_or(Ok(()))
    }

    /// LLVM makes one node of two that have the same contents. This compares their first strings.
    pub(super) fn may_be_equal(self, one: Metadata, other: Metadata) -> bool {
        let name = |node| {
            self.with_tuple(node, |owner, fields| {
                Some(owner.string(fields.first()?.value)?.to_owned())
            })
        };
        name(one) == name(other)
    }

    pub(super) fn unsigned(self, metadata: Metadata) -> Option<u64> {
        match metadata {
            Metadata::Value(value) => self.pool.as_unsigned(value),
            _ => None,
        }
    }

    /// `None` for what is no node. A reference to nothing is [`MetadataKind::Invalid`].
    #[inline]
    pub(super) fn kind(self, metadata: Metadata) -> Option<MetadataKind> {
        match metadata {
            Metadata::Inline(node) => Some(self.pool.node(node).kind),
            Metadata::Reference(id) => {
                Some(self.cx.module.metadata_kind(id).unwrap_or(MetadataKind::Invalid))
            }
            _ => None,
        }
    }

    pub(super) fn string(self, metadata: Metadata) -> Option<&'a str> {
        match metadata {
            Metadata::String(span) => Some(&self.text[span]),
            _ => None,
        }
    }

    /// The keywords of a field such as `tag:` or `flags:`.
    pub(super) fn words(self, node: Node, field: &str) -> Option<&'a str> {
        match self.pool.field(node, field)?.value {
            Metadata::Words(span) => Some(&self.text[span]),
            _ => None,
        }
    }

    /// The type of a constant such as `i32 7`.
    pub(super) fn type_of(self, metadata: Metadata) -> Option<Type> {
        match metadata {
            Metadata::Value(value) => Some(self.pool.type_of(value)),
            _ => None,
        }
    }

    pub(super) fn is_int(self, metadata: Metadata) -> bool {
        self.type_of(metadata).is_some_and(Type::is_int)
    }

    pub(super) fn int(self, metadata: Metadata) -> Option<i64> {
        match metadata {
            Metadata::Value(value) => self.pool.as_int(value),
            _ => None,
        }
    }
}
