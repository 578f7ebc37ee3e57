//! The lists that LLVM reads from a module, such as its flags.

use ir::{Field, Metadata, MetadataKind, Name, Node, Pool};
use rustc_hash::FxHashSet;

use super::grammar::METADATA;
use super::nodes::Owner;
use super::{DEBUG_INFO, debug_info};
use crate::{ItemContext, Severity, Sink};

/// How many nodes are searched for wrong debug info, from one list.
const MOST_NODES: usize = 256;

// The behaviours of a module flag.
const REQUIRE: i64 = 3;
const APPEND: i64 = 5;
const APPEND_UNIQUE: i64 = 6;
const MAX: i64 = 7;
const MIN: i64 = 8;

pub(super) fn check(cx: &ItemContext<'_>, name: Name, pool: &Pool, list: Node, sink: &mut Sink) {
    let (owner, name) = (Owner::new(cx, pool), name.as_str());
    let mut flags = FxHashSet::default();
    let mut visited = FxHashSet::default();
    for entry in pool.fields(list) {
        let fault = match name {
            "llvm.ident" | "llvm.commandline" => owner.with_tuple(entry.value, |owner, fields| {
                let is_string = matches!(fields, [only] if owner.string(only.value).is_some());
                (!is_string).then(|| format!("an entry of `!{name}` holds one string"))
            }),
            "llvm.module.flags" => owner.with_tuple(entry.value, |owner, fields| {
                flag_fault(owner, fields).map(Into::into).or_else(|| {
                    let key = owner
                        .string(fields[1].value)
                        .filter(|_| owner.int(fields[0].value) != Some(REQUIRE))?;
                    (!flags.insert(key.to_owned()))
                        .then(|| format!("the flag `{key}` is given twice"))
                })
            }),
            "llvm.dbg.cu" => {
                if !matches!(
                    owner.kind(entry.value),
                    Some(MetadataKind::CompileUnit | MetadataKind::Invalid)
                ) {
                    sink.report(DEBUG_INFO, entry.span, "`!llvm.dbg.cu` lists `!DICompileUnit`s");
                }
                None
            }
            _ if name.starts_with("llvm.dbg.") => None,
            _ => {
                if let Some(fault) = wrong_debug_info(owner, entry.value, &mut visited) {
                    let message = format!(
                        "this leads to wrong debug info, which LLVM cannot drop while `!{name}` holds it: {fault}"
                    );
                    sink.report(DEBUG_INFO, entry.span, message).severity(Severity::Error);
                }
                None
            }
        };
        fault.map(|fault| sink.report(METADATA, entry.span, fault));
    }
}

fn flag_fault(owner: Owner<'_>, fields: &[Field]) -> Option<&'static str> {
    let [behaviour, key, value] = fields else {
        return Some("a module flag is a behaviour, a name and a value");
    };
    let Some(behaviour @ 1..=MIN) = owner.int(behaviour.value) else {
        return Some("a module flag's behaviour is an integer from 1 to 8");
    };
    let Some(key) = owner.string(key.value) else {
        return Some("a module flag's name is a string");
    };
    let (value, is_node) = (value.value, owner.kind(value.value).is_some());
    let is_requirement = |owner: Owner<'_>, pair: &[Field]| {
        Some(matches!(pair, [key, _] if owner.string(key.value).is_some()))
    };
    match behaviour {
        REQUIRE if !is_node || owner.with_tuple(value, is_requirement) == Some(false) => Some(
            "this flag's value is a pair: the name of another flag, and the value it must have",
        ),
        APPEND | APPEND_UNIQUE if !is_node => {
            Some("a flag that is appended to has a node for its value")
        }
        MAX | MIN if !owner.is_int(value) => Some("this flag's value is an integer"),
        _ if key == "wchar_size" && !owner.is_int(value) => Some("this flag's value is an integer"),
        _ if key == "CG Profile" => owner.with_tuple(value, |owner, edges| {
            let is_edge = |owner: Owner<'_>, edge: &[Field]| {
                Some(matches!(edge, [_, _, count] if owner.is_int(count.value)))
            };
            let is_wrong = |edge: &Field| {
                owner.kind(edge.value).is_none()
                    || owner.with_tuple(edge.value, is_edge) == Some(false)
            };
            edges
                .iter()
                .any(is_wrong)
                .then_some("each edge of a profile is a caller, a callee and a count")
        }),
        _ => None,
    }
}

fn wrong_debug_info(
    owner: Owner<'_>,
    root: Metadata,
    visited: &mut FxHashSet<u32>,
) -> Option<String> {
    let mut pending = vec![root];
    while let Some(metadata) = pending.pop() {
        if let Metadata::Reference(id) = metadata
            && (visited.len() >= MOST_NODES || !visited.insert(id))
        {
            continue;
        }
        let fault = owner.with_node(metadata, |owner, node| {
            let is_own_item = matches!(metadata, Metadata::Reference(_));
            let mut nodes = owner.pool.nodes().filter(|&other| is_own_item || other == node);
            nodes.find_map(|node| {
                let values = owner.pool.fields(node).iter().map(|field| field.value);
                pending.extend(values.filter(|value| matches!(value, Metadata::Reference(_))));
                debug_info::fault(owner, node)
                    .map(|(_, fault)| fault)
                    .or_else(|| debug_info::list_fault(owner, node))
            })
        });
        if fault.is_some() {
            return fault;
        }
    }
    None
}
