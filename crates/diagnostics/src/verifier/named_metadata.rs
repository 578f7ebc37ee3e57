//! The lists that LLVM reads from a module, such as its flags.

use ir::{Field, Metadata, MetadataKind, Name, Node, Pool};
use rustc_hash::FxHashSet;

use super::grammar::METADATA;
use super::nodes::Owner;
use super::{DEBUG_INFO, aliases, attachments, debug_info, debug_nodes};
use crate::{ItemContext, Severity, Sink};

/// How many nodes are searched for wrong debug info, from one list.
const MOST_NODES: usize = 256;

const PAIRED: [&str; 2] = ["aarch64-elf-pauthabi-platform", "aarch64-elf-pauthabi-version"];

// The behaviours of a module flag.
const ERROR: u64 = 1;
const REQUIRE: u64 = 3;
const APPEND: u64 = 5;
const APPEND_UNIQUE: u64 = 6;
const MAX: u64 = 7;
const MIN: u64 = 8;

pub(super) fn check(cx: &ItemContext<'_>, name: Name, pool: &Pool, list: Node, sink: &mut Sink) {
    let (owner, name) = (Owner::new(cx, pool), name.as_str());
    let mut flags = FxHashSet::default();
    let mut visited = FxHashSet::default();
    if name == "llvm.errno.tbaa" {
        check_errno_tags(owner, list, sink);
    }
    for entry in pool.fields(list) {
        let is_specialised =
            !matches!(owner.kind(entry.value), Some(MetadataKind::Tuple | MetadataKind::Invalid));
        let fault = match name {
            "llvm.ident" | "llvm.commandline" | "llvm.module.flags" if is_specialised => {
                Some(format!("an entry of `!{name}` is a tuple"))
            }
            "llvm.ident" | "llvm.commandline" => owner.with_tuple(entry.value, |owner, fields| {
                let is_string = matches!(fields, [only] if owner.string(only.value).is_some());
                (!is_string).then(|| format!("an entry of `!{name}` holds one string"))
            }),
            "llvm.module.flags" => owner.with_tuple(entry.value, |owner, fields| {
                let fault = flag_fault(owner, fields).filter(|_| !is_rewritten(owner, fields));
                fault.map(Into::into).or_else(|| {
                    let key = owner
                        .string(fields[1].value)
                        .filter(|_| owner.unsigned(fields[0].value) != Some(REQUIRE))?;
                    // Keys with bytes that are not UTF-8 may only look alike.
                    (!flags.insert(key.to_owned()) && !key.contains(char::REPLACEMENT_CHARACTER))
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
            _ => None,
        };
        // These lists are dropped with the rest of the debug info.
        if !name.starts_with("llvm.dbg.")
            && name != "llvm.gcov"
            && fault.is_none()
            && let Some((since, fault)) = wrong_debug_info(owner, entry.value, &mut visited)
        {
            let message = format!(
                "this leads to wrong debug info, which LLVM cannot drop while `!{name}` holds it: {fault}"
            );
            sink.report(DEBUG_INFO, entry.span, message).severity(Severity::Error).since(since);
        }
        match fault {
            Some(fault) => _ = sink.report(METADATA, entry.span, fault),
            None if name == "llvm.module.flags" => check_flag_in_release(owner, list, entry, sink),
            None => {}
        }
    }
}

fn check_errno_tags(owner: Owner<'_>, list: Node, sink: &mut Sink) {
    let tags = owner.pool.fields(list);
    if tags.is_empty() {
        sink.report(METADATA, owner.pool.node(list).span, "this lists one or more access tags")
            .since(22);
    }
    for tag in tags {
        if let Err(fault) = owner.check_tuple(tag.value, &attachments::check_access_tag) {
            sink.report(METADATA, tag.span, format!("an access tag {}", fault.message)).since(22);
        }
    }
}

/// On Arm, LLVM 22 writes the flags for branch protection anew if they are set.
fn is_rewritten(owner: Owner<'_>, flag: &[Field]) -> bool {
    let module = owner.cx.module;
    let is_arm = ["arm", "thumb", "aarch64"].iter().any(|it| module.triple().starts_with(it));
    let is_protection = |key: &str| {
        key.starts_with("sign-return-address")
            || matches!(
                key,
                "branch-target-enforcement"
                    | "branch-protection-pauth-lr"
                    | "guarded-control-stack"
            )
    };
    is_arm
        && !module.dialect().is_at_most(21)
        && matches!(flag, [_, key, value] if owner.string(key.value).is_some_and(is_protection) && owner.int(value.value) == Some(1))
}

/// What tells the value of a flag from another, as far as that is plain.
fn identity(owner: Owner<'_>, value: Metadata) -> (Option<ir::Type>, Option<i64>, Option<Name>) {
    let text = owner.string(value).map(|it| Name::new(&ir::escape(&ir::unescape(it))));
    (owner.type_of(value).map(ir::Type::erased), owner.int(value), text)
}

/// For a flag that has the right shape.
fn check_flag_in_release(outer: Owner<'_>, list: Node, entry: &Field, sink: &mut Sink) {
    let value_of = |wanted: &str| {
        outer.pool.fields(list).iter().find_map(|other| {
            outer.with_tuple(other.value, |owner, fields| match fields {
                [behaviour, key, value]
                    if owner.string(key.value) == Some(wanted)
                        && owner.unsigned(behaviour.value) != Some(REQUIRE) =>
                {
                    Some(identity(owner, value.value))
                }
                _ => None,
            })
        })
    };
    outer.with_tuple(entry.value, |owner, fields| {
        let [behaviour, key, value] = fields else { return None };
        let mut report = |message: &str, first, last| {
            _ = sink.report(METADATA, entry.span, message).rejected_by(ir::Releases { first, last })
        };
        let (oldest, newest) = (ir::Releases::OLDEST, ir::Releases::NEWEST);
        match (owner.unsigned(behaviour.value)?, owner.string(key.value)?) {
            (MIN, _) => report("a module flag's behaviour is an integer from 1 to 7", oldest, 14),
            (_, "SemanticInterposition") if !owner.is_int(value.value) => {
                report("this flag's value is an integer", 11, newest)
            }
            // LLVM gives these flags the behaviour of a minimum or a maximum as it reads them.
            (ERROR, "PIC Level" | "PIE Level") if !owner.is_int(value.value) => {
                report("this flag's value is an integer", 9, newest)
            }
            (ERROR | MAX, "PIC Level") if owner.int(value.value).is_some_and(|it| it < 0) => {
                report("this flag's value cannot be negative", 16, newest)
            }
            (ERROR, key)
                if (key == "branch-target-enforcement"
                    || key.starts_with("sign-return-address"))
                    && !owner.is_int(value.value) =>
            {
                report("this flag's value is an integer", 15, newest)
            }
            (_, key) if PAIRED.contains(&key) && PAIRED.iter().any(|it| value_of(it).is_none()) => {
                report(
                    "the flags for the platform and the version of this ABI go together",
                    19,
                    newest,
                )
            }
            (REQUIRE, _) => owner.with_tuple(value.value, |owner, pair| {
                let found = value_of(owner.string(pair.first()?.value)?);
                let wanted = identity(owner, pair.get(1)?.value);
                found.is_none_or(|it| it != wanted).then(|| {
                    report(
                        "the flag that this requires is missing, or has another value",
                        oldest,
                        newest,
                    )
                })
            })?,
            _ => {}
        }
        Some(())
    });
}

fn flag_fault(owner: Owner<'_>, fields: &[Field]) -> Option<&'static str> {
    let [behaviour, key, value] = fields else {
        return Some("a module flag is a behaviour, a name and a value");
    };
    let Some(behaviour @ 1..=MIN) = owner.unsigned(behaviour.value) else {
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
        MIN if owner.int(value).is_some_and(|it| it < 0) => {
            Some("this flag's value cannot be negative")
        }
        _ if key == "Linker Options"
            && !owner
                .cx
                .module
                .defines(ir::Symbol::NamedMetadata(Name::new("llvm.linker.options")))
            && owner.cx.module.dialect().is_at_least(5) =>
        {
            Some("`!llvm.linker.options` has replaced this flag")
        }
        _ if key == "wchar_size" && !owner.is_int(value) => Some("this flag's value is an integer"),
        _ if key == "CG Profile" => owner.with_tuple(value, |owner, edges| {
            let is_function = |owner: Owner<'_>, end: &Field| match end.value {
Metadata::Value(value) => aliases::global_behind(owner.pool, value).and_then(|it| owner.cx.module.global(it)).is_none_or(|it| it.kind != ir::GlobalKind::Variable),
other => other == Metadata::Null,
};
let is_edge = |owner: Owner<'_>, edge: &[Field]| { Some(matches!(edge, [caller, callee, count] if is_function(owner, caller) && is_function(owner, callee) && owner.is_int(count.value))) };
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

/// With the release from which it is wrong.
fn wrong_debug_info(
    owner: Owner<'_>,
    root: Metadata,
    visited: &mut FxHashSet<u32>,
) -> Option<(u32, String)> {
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
                debug_info::fault(owner, node).map(|(_, fault)| (0, fault)).or_else(|| {
                    debug_nodes::check(owner, node).err().map(|it| (it.since, it.message.into()))
                })
            })
        });
        if let Some(fault) = fault.or_else(|| Some((0, unit_fault(owner, metadata)?))) {
            return Some(fault);
        }
    }
    None
}

/// Without a version, LLVM drops `!llvm.dbg.cu`, and then misses the unit in it.
fn unit_fault(owner: Owner<'_>, metadata: Metadata) -> Option<String> {
    let is_unit = owner.kind(metadata) == Some(MetadataKind::CompileUnit);
    let id = debug_info::reference(metadata).filter(|_| is_unit)?;
    if debug_info::listed(owner.cx, "llvm.dbg.cu").contains(&id) {
        let key = debug_info::VERSION_KEY;
        (!debug_info::is_kept(owner.cx)).then(|| format!("the unit `!{id}` needs the flag `{key}`"))
    } else {
        Some(format!("`!llvm.dbg.cu` does not list the unit `!{id}`"))
    }
}
