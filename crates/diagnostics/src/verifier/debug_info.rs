//! Debug info that is well formed, but that LLVM's verifier finds wrong.

use ir::MetadataKind as Kind;
use ir::{Attachment, Field, Inst, Metadata, Name, Node, Pool, Span, Symbol};
use parser::Content;

use super::grammar::METADATA;
use super::nodes::Owner;
use super::{debug_nodes, expressions};
use crate::{Edit, Fix, FunctionContext, ItemContext, Sink};

rule! {
    /// Debug info is wrong: a field holds the wrong kind of node or does not go with the node's
    /// tag, a `!DIExpression` cannot be evaluated, or a call that may be inlined has no location.
    /// So it is when a location or variable belongs to another function, a compile unit is not in
    /// `!llvm.dbg.cu`, or the module has no `Debug Info Version` flag.
    /// LLVM then drops all debug info of the module as it reads it, with only a warning. It is an
    /// error where other named metadata holds on to the node, since LLVM then rejects the module.
    ///
    /// ```llvm
    /// !0 = !DILocation(line: 3, scope: !1)
    /// !1 = !DIBasicType(name: "int")
    /// ```
    pub(crate) const DEBUG_INFO = warning("debug-info");
}

pub(crate) const VERSION_KEY: &str = "Debug Info Version";
pub(crate) const VERSION: i64 = 3;

/// Following a reference parses its node a second time, which for all of them would add half to the
/// time of a check. So a module that has a node of this number gets fewer checks.
#[inline]
pub(crate) fn is_large(module: &ir::Module) -> bool {
    module.metadata_kind(5000).is_some()
}

pub(super) fn check_nodes(cx: &ItemContext<'_>, pool: &Pool, sink: &mut Sink) {
    let owner = Owner::new(cx, pool);
    for node in pool.nodes().filter(|_| cx.parsed.errors.is_empty()) {
        let data = pool.node(node);
        if !data.distinct && must_be_distinct(owner, node) {
            let what = if data.kind == Kind::Subprogram { " that is a definition" } else { "" };
            let message = format!("a `!{}`{what} must be `distinct`", data.kind);
            let diagnostic = sink.report(METADATA, data.span, message);
            if cx.parsed.node().is_some_and(|(_, root)| root == node) {
                let edit = Edit::new(Span::empty(data.span.start), "distinct ");
                diagnostic.fix(Fix::exact("Insert `distinct`", vec![edit]));
            }
        } else if let Some((since, fault)) = syntax_fault(owner, node) {
            sink.report(METADATA, data.span, fault).since(since);
        } else if let Some((span, fault)) = fault(owner, node) {
            sink.report(DEBUG_INFO, span, fault);
        } else if !is_large(cx.module)
            && let Err(fault) = debug_nodes::check(owner, node)
            && is_kept(cx)
        {
            sink.report(DEBUG_INFO, data.span, fault.message).since(fault.since);
        }
    }
}

/// What LLVM's parser rejects, and since which release.
#[inline]
fn syntax_fault(owner: Owner<'_>, node: Node) -> Option<(u32, &'static str)> {
    let data = owner.pool.node(node);
    let field = |name| owner.pool.field(node, name).map(|field| field.value);
    let is_written = |name| owner.pool.fields(node).iter().any(|field| field.name == name);
    match data.kind {
        Kind::Subprogram if !data.distinct => is_definition(owner, node)
            .then_some((4, "a `!DISubprogram` that is a definition must be `distinct`")),
        Kind::CompileUnit if !data.distinct => Some((4, "a `!DICompileUnit` must be `distinct`")),
        Kind::GlobalVariableExpression if !is_written("expr") => {
            Some((6, "`!DIGlobalVariableExpression` needs the field `expr`"))
        }
        Kind::Enumerator if field("isUnsigned") == Some(Metadata::Bool(true)) => {
            let is_negative = owner.text[owner.pool.field(node, "value")?.span].starts_with('-');
            is_negative.then_some((0, "an unsigned enumerator cannot be negative"))
        }
        Kind::ArgList if owner.cx.parsed.node().is_some_and(|(_, root)| root == node) => {
            Some((18, "`!DIArgList` belongs in a function"))
        }
        _ => None,
    }
}

/// For a subprogram.
pub(super) fn is_definition(owner: Owner<'_>, node: Node) -> bool {
    const DEFINITION: u32 = 8;
    match owner.words(node, "spFlags") {
        Some(flags) => flags.split('|').map(str::trim).any(|flag| {
            flag == "DISPFlagDefinition" || flag.parse().is_ok_and(|it: u32| it & DEFINITION != 0)
        }),
        None => owner
            .pool
            .field(node, "isDefinition")
            .is_none_or(|it| it.value != Metadata::Bool(false)),
    }
}

/// LLVM 3.7 did not ask for that. What it wrote has fields that later releases lack.
#[inline]
fn must_be_distinct(owner: Owner<'_>, node: Node) -> bool {
    let field = |name| owner.pool.field(node, name).map(|field| field.value);
    match owner.pool.node(node).kind {
        Kind::CompileUnit => {
            field("subprograms").is_none()
                && !matches!(field("emissionKind"), Some(Metadata::Int(_)))
        }
        Kind::Subprogram if field("spFlags").is_some() => is_definition(owner, node),
        Kind::Subprogram => {
            field("isDefinition") == Some(Metadata::Bool(true))
                && field("function").or(field("variables")).is_none()
        }
        Kind::AssignId => true,
        _ => false,
    }
}

#[inline]
pub(super) fn fault(owner: Owner<'_>, node: Node) -> Option<(Span, String)> {
    let (kind, fields) = (owner.pool.node(node).kind, owner.pool.fields(node));
    match kind {
        Kind::Tuple | Kind::ArgList | Kind::GenericNode => None,
        Kind::Expression => expressions::fault(owner.text, fields),
        _ => fields.iter().find_map(|field| {
            let fault = match owner.kind(field.value) {
                Some(Kind::Invalid) => None,
                Some(held) => wanted_node(kind, field.name, held)
                    .map(|it| format!("must be {it}, not `!{held}`")),
                None if matches!(field.value, Metadata::Value(_)) => {
                    wanted_node(kind, field.name, Kind::Invalid)
                        .map(|it| format!("must be {it}, not a value"))
                }
                None => None,
            };
            let fault =
                fault.or_else(|| combination_fault(owner, node, kind, field).map(Into::into))?;
            Some((field.span, format!("`{}` {fault}", field.name)))
        }),
    }
}

#[inline]
pub(super) fn is_type(kind: Kind) -> bool {
    matches!(
        kind,
        Kind::BasicType
            | Kind::DerivedType
            | Kind::CompositeType
            | Kind::SubroutineType
            | Kind::StringType
            | Kind::SubrangeType
            | Kind::FixedPointType
    )
}

#[inline]
pub(super) fn is_scope(kind: Kind) -> bool {
    is_type(kind)
        || matches!(
            kind,
            Kind::Subprogram
                | Kind::LexicalBlock
                | Kind::LexicalBlockFile
                | Kind::File
                | Kind::CompileUnit
                | Kind::Namespace
                | Kind::Module
                | Kind::CommonBlock
        )
}

/// `None` if a node of the kind `held` may stand in the field.
#[inline]
fn wanted_node(owner: Kind, field: &str, held: Kind) -> Option<&'static str> {
    let is_local_scope =
        matches!(held, Kind::Subprogram | Kind::LexicalBlock | Kind::LexicalBlockFile);
    let is_type = is_type(held);
    let (suits, wanted) = match (field, owner) {
        (
            "scope",
            Kind::Location
            | Kind::LocalVariable
            | Kind::LexicalBlock
            | Kind::LexicalBlockFile
            | Kind::Label,
        ) => (is_local_scope, "a subprogram or a lexical block"),
        ("scope", Kind::DerivedType | Kind::CompositeType | Kind::Subprogram | Kind::Namespace) => {
            (is_scope(held), "a scope")
        }
        // LLVM does not look at these.
        (
            "file",
            Kind::SubrangeType
            | Kind::Module
            | Kind::CommonBlock
            | Kind::LexicalBlock
            | Kind::LexicalBlockFile,
        )
        | ("file" | "elements", Kind::ImportedEntity)
        | ("templateParams", Kind::GlobalVariable) => return None,
        (
            "count" | "lowerBound" | "upperBound" | "stride",
            Kind::Subrange | Kind::GenericSubrange,
        ) => (
            matches!(
                held,
                Kind::LocalVariable | Kind::GlobalVariable | Kind::Expression | Kind::Invalid
            ),
            "a number, a variable or an expression",
        ),
        ("file", _) => (held == Kind::File, "a `!DIFile`"),
        ("inlinedAt", _) => (held == Kind::Location, "a `!DILocation`"),
        ("type", Kind::Subprogram) => (held == Kind::SubroutineType, "a `!DISubroutineType`"),
        ("type" | "baseType" | "containingType" | "vtableHolder", _) => (is_type, "a type"),
        ("unit", _) => (held == Kind::CompileUnit, "a `!DICompileUnit`"),
        ("var", _) => (held == Kind::GlobalVariable, "a `!DIGlobalVariable`"),
        ("expr", _) => (held == Kind::Expression, "a `!DIExpression`"),
        (
            "elements" | "types" | "templateParams" | "retainedNodes" | "enums" | "globals"
            | "imports",
            _,
        ) => (held == Kind::Tuple, "a list, `!{…}`"),
        _ => return None,
    };
    (!suits).then_some(wanted)
}

#[inline]
fn combination_fault(
    owner: Owner<'_>,
    node: Node,
    kind: Kind,
    field: &Field,
) -> Option<&'static str> {
    if !matches!(
        kind,
        Kind::DerivedType
            | Kind::CompositeType
            | Kind::Subrange
            | Kind::GenericSubrange
            | Kind::Subprogram
            | Kind::SubroutineType
    ) || field.value == Metadata::Null
    {
        return None;
    }
    let has = |name| owner.pool.field(node, name).is_some();
    let lacks_tag = |tags: &[&str]| {
        let tag = owner.words(node, "tag").and_then(|tag| tag.strip_prefix("DW_TAG_"));
        tag.is_some_and(|tag| !tags.contains(&tag))
    };
    let (is_wrong, fault) = match field.name {
        "dwarfAddressSpace" => (
            // The largest number stands for none.
            lacks_tag(&["pointer_type", "reference_type", "rvalue_reference_type"])
                && !owner.text[field.span].ends_with("4294967295"),
            "is for pointers and references",
        ),
        "allocated" | "associated" | "dataLocation" | "rank" => {
            (lacks_tag(&["array_type"]), "is for arrays")
        }
        "discriminator" => (lacks_tag(&["variant_part"]), "is for a `DW_TAG_variant_part`"),
        "upperBound" => (has("count"), "cannot be given together with `count`"),
        "count" if kind == Kind::GenericSubrange => {
            (!has("lowerBound") || !has("stride"), "needs `lowerBound` and `stride` beside it")
        }
        "flags" if kind != Kind::DerivedType => {
            let flags = &owner.text[field.span];
            // Both pairs have a `V`, and few other flags do.
            memchr::memchr(b'V', flags.as_bytes())?;
            let both = |pair: [&str; 2]| pair.iter().all(|it| flags.contains(it));
            let is_wrong = both(["FlagLValueReference", "FlagRValueReference"])
                || both(["FlagTypePassByValue", "FlagTypePassByReference"]);
            (is_wrong, "holds two flags that contradict each other")
        }
        _ => return None,
    };
    is_wrong.then_some(fault)
}

#[inline]
pub(super) fn check_location(cx: &FunctionContext<'_>, location: &Attachment, sink: &mut Sink) {
    let kind = Owner::new(cx.item, cx.function).kind(location.node);
    if let Some(kind) = kind.filter(|kind| !matches!(kind, Kind::Location | Kind::Invalid)) {
        let message = format!("an instruction's `!dbg` must be a `!DILocation`, not `!{kind}`");
        sink.report(DEBUG_INFO, location.span, message);
    }
}

/// Without a location, the inliner could not say where the callee's code came from.
#[inline]
pub(super) fn check_call(cx: &FunctionContext<'_>, call: Inst, sink: &mut Sink) {
    let is_described =
        |attachments: &[Attachment]| attachments.iter().any(|it| it.kind == Name::DBG);
    let function = cx.function;
    if is_described(function.attachments(call)) || !is_described(&function.header_attachments) {
        return;
    }
    let callee = function.callee(call).and_then(|name| cx.module.global(name));
    let callee = callee.filter(|callee| {
        callee.is_definition
            && !callee.linkage.is_interposable()
            && callee.value_type == function[call].subject_type
    });
    let item = callee.and_then(|callee| cx.item.definition(Symbol::Global(callee.name)));
    if item
        .is_some_and(|item| item.function().is_some_and(|it| is_described(&it.header_attachments)))
    {
        let message = "this call needs a `!dbg` location, since both functions have debug info";
        sink.report(DEBUG_INFO, function[call].opcode_span, message);
    }
}

/// Whether the module has the flag without which LLVM drops its debug info unread.
pub(super) fn is_kept(cx: &ItemContext<'_>) -> bool {
    version(cx) == Some(VERSION)
}

/// The nodes of a named list.
pub(crate) fn listed(cx: &ItemContext<'_>, name: &str) -> Vec<u32> {
    let item = cx.definition(Symbol::NamedMetadata(Name::new(name)));
    let Some(&Content::NamedMetadata { ref pool, root: Some(root), .. }) =
        item.as_ref().map(|it| &it.content)
    else {
        return Vec::new();
    };
    pool.fields(root).iter().filter_map(|field| reference(field.value)).collect()
}

pub(crate) fn reference(metadata: Metadata) -> Option<u32> {
    match metadata {
        Metadata::Reference(id) => Some(id),
        _ => None,
    }
}

pub(crate) fn version(cx: &ItemContext<'_>) -> Option<i64> {
    listed(cx, "llvm.module.flags").into_iter().find_map(|flag| {
        let item = cx.definition(Symbol::Metadata(flag))?;
        let (pool, node) = item.node()?;
        let [_, key, value] = pool.fields(node) else { return None };
        let (Metadata::String(key), Metadata::Value(value)) = (key.value, value.value) else {
            return None;
        };
        pool.as_int(value).filter(|_| item.text[key.range()] == *VERSION_KEY)
    })
}
