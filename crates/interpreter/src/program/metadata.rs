//! The fields of metadata tuples.

use std::rc::Rc;

use ir::{Metadata, Node, Pool, Symbol};

use super::Program;
use crate::bits::Bits;
use crate::machine::integer_constant;

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Item {
    Int(Bits),
    /// `!7`.
    Node(u32),
    Text,
    Other,
}

impl Item {
    pub(crate) fn bits(&self) -> Option<&Bits> {
        if let Self::Int(bits) = self { Some(bits) } else { None }
    }

    pub(super) fn number(&self) -> Option<u64> {
        self.bits().map(Bits::saturated)
    }

    pub(super) fn node(&self) -> Option<u32> {
        if let Self::Node(id) = self { Some(*id) } else { None }
    }
}

impl Program<'_> {
    /// Those of a node that is attached to something in `pool`.
    pub(crate) fn items(&self, pool: &Pool, node: Metadata) -> Rc<[Item]> {
        match node {
            Metadata::Inline(node) => items(pool, node),
            Metadata::Reference(id) => self.node(id),
            _ => Rc::default(),
        }
    }

    pub(super) fn node(&self, id: u32) -> Rc<[Item]> {
        self.nodes.get(id, || {
            let item = self.document.parse_definition(Symbol::Metadata(id));
            item.and_then(|item| item.node().map(|(pool, node)| items(pool, node)))
                .unwrap_or_default()
        })
    }
}

fn items(pool: &Pool, node: Node) -> Rc<[Item]> {
    let item = |field: &ir::Field| match field.value {
        Metadata::Value(value) => integer_constant(pool, value).map_or(Item::Other, Item::Int),
        Metadata::Reference(id) => Item::Node(id),
        Metadata::String(_) => Item::Text,
        _ => Item::Other,
    };
    pool.fields(node).iter().map(item).collect()
}
