//! What LLVM asks of debug info beyond the kinds of a node's fields. Much of it takes reading other
//! nodes, so it is not asked of every node of a large module.

use ir::{Metadata, MetadataKind as Kind, Node};

use super::debug_info::{is_definition, is_scope, is_type};
use super::fault::{Verdict, fail, require_since};
use super::nodes::Owner;

/// Nothing is known of what the releases before this one ask.
const FIRST: u32 = ir::Releases::TARGETS.first;

pub(super) fn check(owner: Owner<'_>, node: Node) -> Verdict {
    let kind = owner.pool.node(node).kind;
    if let (Some(tag), Some(tags)) = (tag(owner, node), tags_of(kind))
        && !tags.contains(&tag)
    {
        return fail(FIRST, format!("a `!{kind}` cannot have the tag `DW_TAG_{tag}`"));
    }
    for field in owner.pool.fields(node).iter().filter(|it| it.value != Metadata::Null) {
        let holds = |owner: Owner<'_>, value, suits: fn(Kind) -> bool| {
            owner.kind(value).is_some_and(|it| it == Kind::Invalid || suits(it))
        };
        if let Some((suits, wanted)) = wanted_in_field(kind, field.name)
            && !matches!(field.value, Metadata::Int(_))
            && !holds(owner, field.value, suits)
        {
            return fail(FIRST, format!("`{}` must be {wanted}", field.name));
        } else if let Some((suits, wanted)) =
            wanted_in_list(field.name).filter(|_| kind != Kind::GlobalVariable)
        {
            // A result of `void` is written `null`.
            let is_void = |it: &ir::Field| field.name == "types" && it.value == Metadata::Null;
            let read = |owner: Owner<'_>, list: &[ir::Field]| {
                Some(list.iter().all(|it| is_void(it) || holds(owner, it.value, suits)))
            };
            if !holds(owner, field.value, |it| it == Kind::Tuple)
                || owner.with_tuple(field.value, read) == Some(false)
            {
                return fail(FIRST, format!("`{}` must list {wanted}", field.name));
            }
        }
    }
    check_together(owner, node, kind)
}

fn tag<'a>(owner: Owner<'a>, node: Node) -> Option<&'a str> {
    owner.words(node, "tag")?.strip_prefix("DW_TAG_")
}

/// Those of any release.
#[rustfmt::skip]
fn tags_of(kind: Kind) -> Option<&'static [&'static str]> {
    Some(match kind {
        Kind::BasicType => &["base_type", "unspecified_type", "string_type"],
        Kind::FixedPointType => &["base_type"],
        Kind::StringType => &["string_type"],
        Kind::DerivedType => &[
            "member", "pointer_type", "typedef", "const_type", "reference_type", "inheritance",
            "rvalue_reference_type", "ptr_to_member_type", "volatile_type", "restrict_type",
            "atomic_type", "immutable_type", "LLVM_ptrauth_type", "variable", "friend", "set_type",
            "template_alias",
        ],
        Kind::CompositeType => &[
            "structure_type", "class_type", "array_type", "enumeration_type", "union_type",
            "variant_part", "variant", "namelist",
        ],
        Kind::TemplateValueParameter => &[
            "template_value_parameter", "GNU_template_template_param", "GNU_template_parameter_pack",
        ],
        Kind::ImportedEntity => &["imported_module", "imported_declaration"],
        _ => return None,
    })
}

type Wanted = (fn(Kind) -> bool, &'static str);

fn wanted_in_field(kind: Kind, field: &str) -> Option<Wanted> {
    Some(match (field, kind) {
        (
            "scope",
            Kind::GlobalVariable
            | Kind::ImportedEntity
            | Kind::CommonBlock
            | Kind::DerivedType
            | Kind::CompositeType
            | Kind::Subprogram,
        ) => (is_scope, "a scope"),
        ("baseType" | "containingType" | "vtableHolder", _)
        | (
            "type",
            Kind::GlobalVariable | Kind::TemplateTypeParameter | Kind::TemplateValueParameter,
        ) => (is_type, "a type"),
        ("type", Kind::LocalVariable) => {
            (|it| is_type(it) && it != Kind::SubroutineType, "the type of a value")
        }
        ("declaration", Kind::Subprogram) => (|it| it == Kind::Subprogram, "a `!DISubprogram`"),
        ("declaration", Kind::CommonBlock) => {
            (|it| it == Kind::GlobalVariable, "a `!DIGlobalVariable`")
        }
        ("declaration", Kind::GlobalVariable) | ("discriminator", Kind::CompositeType) => {
            (|it| it == Kind::DerivedType, "a member")
        }
        ("entity", _) => (
            |it| {
                !matches!(
                    it,
                    Kind::Tuple
                        | Kind::Location
                        | Kind::Expression
                        | Kind::GlobalVariableExpression
                )
            },
            "a declaration or a scope",
        ),
        _ => return None,
    })
}

fn wanted_in_list(field: &str) -> Option<Wanted> {
    Some(match field {
        "types" | "thrownTypes" => (is_type, "types"),
        "templateParams" => (
            |it| matches!(it, Kind::TemplateTypeParameter | Kind::TemplateValueParameter),
            "template parameters",
        ),
        // LLVM 23 keeps local types and static variables there too.
        "retainedNodes" => (
            |it| {
                is_type(it)
                    || matches!(
                        it,
                        Kind::LocalVariable
                            | Kind::Label
                            | Kind::ImportedEntity
                            | Kind::GlobalVariableExpression
                    )
            },
            "variables, labels and imports",
        ),
        "retainedTypes" => (|it| is_type(it) || it == Kind::Subprogram, "types"),
        "enums" => (|it| it == Kind::CompositeType, "enumerations"),
        "globals" => (|it| it == Kind::GlobalVariableExpression, "`!DIGlobalVariableExpression`s"),
        "imports" => (|it| it == Kind::ImportedEntity, "`!DIImportedEntity`s"),
        "macros" | "nodes" => (|it| matches!(it, Kind::Macro | Kind::MacroFile), "macros"),
        _ => return None,
    })
}

/// How the fields of one node go together.
fn check_together(owner: Owner<'_>, node: Node, kind: Kind) -> Verdict {
    let value = |name| owner.pool.field(node, name).map_or(Metadata::Null, |it| it.value);
    let has = |name| !matches!(value(name), Metadata::Null | Metadata::Int(0));
    let has_flag = |flag| {
        owner.words(node, "flags").is_some_and(|it| it.split('|').any(|it| it.trim() == flag))
    };
    let is_named = owner.string(value("name")).is_some_and(|it| !it.is_empty());
    let defines = |name| {
        owner.with_node(value(name), |owner, node| {
            (owner.pool.node(node).kind == Kind::Subprogram).then(|| is_definition(owner, node))
        })
    };
    let require = |holds, message| require_since(FIRST, holds, message);
    match kind {
        Kind::Location | Kind::LexicalBlock | Kind::LexicalBlockFile => require(
            defines("scope") != Some(false),
            "this scope is a subprogram that is only declared",
        ),
        Kind::Subprogram => {
            require(has("file") || !has("line"), "a `line` needs a `file`")?;
            require(defines("declaration") != Some(true), "`declaration` cannot be a definition")?;
            if is_definition(owner, node) {
                return require(has("unit"), "a definition needs its `unit`");
            }
            require(!has("unit"), "only a definition has a `unit`")?;
            require(
                !has_flag("DIFlagAllCallsDescribed"),
                "only a definition has calls to describe",
            )?;
            require_since(17, !has("declaration"), "only a definition has a `declaration`")
        }
        Kind::DerivedType => match tag(owner, node) {
            Some("variable") => require(
                has_flag("DIFlagStaticMember")
                    || owner.words(node, "flags").is_some_and(|it| it.contains(char::is_numeric)),
                "only a static member has the tag of a variable",
            ),
            Some("ptr_to_member_type") => require(
                !has("extraData")
                    || owner
                        .kind(value("extraData"))
                        .is_some_and(|it| it == Kind::Invalid || is_type(it)),
                "`extraData` must be the type of the class",
            ),
            Some("set_type") => {
                let is_float = |owner: Owner<'_>, node| {
                    Some(owner.words(node, "encoding")?.ends_with("float"))
                };
                require(
                    owner.with_node(value("baseType"), is_float) != Some(true),
                    "a set is of an enumeration or of integers",
                )
            }
            _ => Ok(()),
        },
        Kind::CompositeType => {
            let shape = owner.with_tuple(value("elements"), |_, list| {
                Some((list.len(), list.iter().any(|it| it.value == Metadata::Null)))
            });
            let (count, has_null) = shape.unwrap_or((usize::from(has("elements")), false));
            require(
                count == 1 || !has_flag("DIFlagVector"),
                "a vector has one subrange in `elements`",
            )?;
            require_since(
                18,
                has("baseType") || tag(owner, node) != Some("array_type"),
                "an array needs a `baseType`",
            )?;
            require_since(20, !has_null, "`elements` cannot list `null`")
        }
        Kind::FixedPointType => require(
            owner.words(node, "encoding").is_none_or(|it| it.ends_with("_fixed")),
            "its `encoding` is one of a fixed point",
        ),
        Kind::GenericSubrange => require(
            ["lowerBound", "stride"].iter().all(|it| value(it) != Metadata::Null),
            "a generic subrange needs `lowerBound` and `stride`",
        ),
        Kind::File => {
            let digits = match owner.words(node, "checksumkind") {
                Some("CSK_MD5") => 32,
                Some("CSK_SHA1") => 40,
                Some("CSK_SHA256") => 64,
                _ => return Ok(()),
            };
            let sum = ir::unescape(owner.string(value("checksum")).unwrap_or_default());
            match sum.len() == digits && sum.iter().all(u8::is_ascii_hexdigit) {
                true => Ok(()),
                false => {
                    fail(FIRST, format!("a checksum of this kind is {digits} hexadecimal digits"))
                }
            }
        }
        Kind::CompileUnit => {
            let is_empty = |owner: Owner<'_>, file| {
                Some(owner.string(owner.pool.field(file, "filename")?.value)?.is_empty())
            };
            require(
                owner.with_node(value("file"), is_empty) != Some(true),
                "the `file` of a unit needs a name",
            )
        }
        Kind::GlobalVariable => require(
            has("type") || value("isDefinition") == Metadata::Bool(false),
            "a definition needs its `type`",
        ),
        Kind::GlobalVariableExpression => require(has("var"), "`var` cannot be `null`"),
        Kind::GenericNode => {
            require(has("tag") && tag(owner, node) != Some("null"), "a `tag` cannot be zero")
        }
        Kind::Expression => {
            let mut operations = owner.pool.fields(node).iter().map(|it| &owner.text[it.span]);
            require_since(
                10,
                operations.all(|it| it != "DW_OP_entry_value"),
                "LLVM's own operation is `DW_OP_LLVM_entry_value`",
            )
        }
        Kind::Module => require(is_named, "a module needs a name"),
        Kind::Macro => {
            require(
                owner
                    .words(node, "type")
                    .is_none_or(|it| it.ends_with("define") || it.ends_with("undef")),
                "a macro is defined or undefined",
            )?;
            require(is_named, "a macro needs a name")
        }
        _ => Ok(()),
    }
}
