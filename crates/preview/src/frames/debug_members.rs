//! The description of a frame that `coro-split` adds to a module with debug information.

use db::{Document, Item, ParsedItem};
use ir::{Metadata, Name, Symbol};
use rustc_hash::FxHashMap;

use std::sync::Arc;

/// The frame of `@f` is described by a struct named `f.coro_frame_ty`.
const SUFFIX: &str = ".coro_frame_ty";

pub(super) struct Member {
    pub(super) offset: u64,
    pub(super) size: u64,
    /// Absent where the field has no source variable, and LLVM named it after its type.
    pub(super) name: Option<String>,
    pub(super) type_name: Option<String>,
}

/// The struct of each coroutine that has one.
pub(super) fn frame_structs(document: &Document) -> FxHashMap<Name, Item> {
    let named = |item| {
        let name = string(&document.parse(item), "name")?;
        Some((Name::new(name.strip_suffix(SUFFIX)?), item))
    };
    document.items_containing(SUFFIX).into_iter().filter_map(named).collect()
}

/// By offset.
pub(super) fn members(document: &Document, frame_struct: Item) -> Option<Vec<Member>> {
    let elements = follow(document, field(&document.parse(frame_struct), "elements")?)?;
    let (pool, node) = elements.node()?;
    let members = pool.fields(node).iter().map(|element| {
        let member = follow(document, element.value)?;
        let bits = |name| match field(&member, name) {
            Some(Metadata::Int(bits)) => u64::try_from(bits).ok(),
            Some(_) => None,
            None => Some(0),
        };
        let base = field(&member, "baseType").and_then(|base| follow(document, base));
        let type_name = base.and_then(|base| string(&base, "name"));
        let is_made_up = |name: &String| {
            let number = name.strip_prefix(type_name.as_deref().unwrap_or_default());
            number.and_then(|it| it.strip_prefix('_')).is_some_and(|it| it.parse::<u32>().is_ok())
        };
        let name = string(&member, "name").filter(|name| !is_made_up(name));
        Some(Member {
            offset: bits("offset")? / 8,
            size: bits("size")?.div_ceil(8),
            name,
            type_name,
        })
    });
    let mut members: Vec<_> = members.collect::<Option<_>>()?;
    members.sort_by_key(|member| member.offset);
    Some(members)
}

fn field(item: &ParsedItem, name: &str) -> Option<Metadata> {
    let (pool, node) = item.node()?;
    Some(pool.field(node, name)?.value)
}

fn follow(document: &Document, reference: Metadata) -> Option<Arc<ParsedItem>> {
    let Metadata::Reference(id) = reference else { return None };
    document.parse_definition(Symbol::Metadata(id))
}

/// A string field of the node that `item` defines.
pub(super) fn string(item: &ParsedItem, name: &str) -> Option<String> {
    let Metadata::String(span) = field(item, name)? else { return None };
    Some(ir::escape(&ir::unescape(&item.text[span.range()])))
}
