//! Linkage, visibility and comdats; aliases; and the variables that LLVM gives a meaning.

use ir::{
    DllStorage, Global, GlobalDefinition, GlobalKind, Linkage, Name, Pool, Span, Symbol, Type,
    TypeKind, Value, ValueKind, Visibility,
};
use parser::Content;

use super::fault::{Fault, Verdict, fail, require, require_since};
use super::grammar::{NUMBERING, TYPE_MISMATCH};
use crate::{ItemContext, Sink};

rule! {
    /// A global's linkage does not go with its kind, visibility, storage class, comdat or
    /// initialiser; an alias leads to no definition; or `@llvm.used` or `@llvm.global_ctors` is
    /// not of the shape that LLVM reads.
    ///
    /// ```llvm
    /// @count = internal hidden global i32 0
    /// ```
    pub(crate) const LINKAGE = error("linkage");
}

/// A chain of aliases is followed this far.
const MOST_ALIASES: usize = 64;

pub(super) fn check_function(cx: &ItemContext<'_>, header: &Global, sink: &mut Sink) {
    let linkage = header.linkage;
    let fault = match linkage {
        Linkage::Common | Linkage::Appending => format!("a function cannot be `{linkage}`"),
        Linkage::ExternWeak if header.is_definition => "`extern_weak` is for declarations".into(),
        Linkage::External | Linkage::ExternWeak => return check_common(cx, header, sink),
        _ if header.is_definition => return check_common(cx, header, sink),
        _ => format!("a declaration cannot be `{linkage}`: it is defined in another module"),
    };
    sink.report(LINKAGE, keyword_span(cx, header, linkage.keyword()), fault);
}

pub(super) fn check_global(cx: &ItemContext<'_>, global: &GlobalDefinition, sink: &mut Sink) {
    let header = &global.header;
    let (linkage, ty) = (header.linkage, header.value_type);
    let is_nonzero = || global.value.is_some_and(|it| is_surely_nonzero(&global.pool, it.value));
    let fault = match (header.kind, linkage) {
        (GlobalKind::Variable, Linkage::Common) if header.is_constant => Some("cannot be constant"),
        (GlobalKind::Variable, Linkage::Common) if header.comdat.is_some() => {
            Some("cannot be in a comdat")
        }
        (GlobalKind::Variable, Linkage::Common) if is_nonzero() => Some("must start as zero"),
        (GlobalKind::Variable, Linkage::Appending) => {
            (!matches!(ty.kind(), TypeKind::Array { .. } | TypeKind::Unknown))
                .then_some("must be an array")
        }
        (GlobalKind::Alias, Linkage::Common | Linkage::Appending | Linkage::ExternWeak) => {
            Some("cannot be an alias")
        }
        _ => None,
    };
    if let Some(fault) = fault {
        let span = keyword_span(cx, header, linkage.keyword());
        sink.report(LINKAGE, span, format!("what is `{linkage}` {fault}"));
        return;
    }
    check_common(cx, header, sink);
    if header.kind == GlobalKind::Variable && cx.module.is_scalable(ty) {
        let message = format!("a variable needs a fixed size, and `{ty}` is scalable");
        sink.report(TYPE_MISMATCH, header.type_span, message);
    }
    if header.kind == GlobalKind::Variable {
        super::unusual_types::check_target_type(ty, header.type_span, sink);
    } else if header.kind == GlobalKind::Alias && linkage == Linkage::AvailableExternally {
        sink.report(LINKAGE, header.name_span, "an alias cannot be `available_externally`")
            .until(15);
    }
    let Some(value) = global.value else { return };
    let verdict = match header.kind {
        GlobalKind::Variable => {
            let entry = cx
                .module
                .element_type(ty, 0)
                .filter(|_| is_list(header.name))
                .map(|it| cx.module.resolve(it).kind());
            if matches!(entry, Some(TypeKind::Struct { fields: &[_, function], .. }) if function.pointee().is_some())
            {
                sink.report(LINKAGE, header.type_span, "an entry has a third field, for data")
                    .since(9);
            }
            let is_sized = cx.module.layout(ty) != Err(ir::NoLayout::Unsized);
            require_since(21, is_sized, "an initialiser needs a type with a size")
        }
        GlobalKind::Alias => check_aliasee_linkage(cx, global, value.value),
        GlobalKind::IFunc => check_resolver(cx, global, value.value),
        GlobalKind::Function => Ok(()),
    };
    if let Err(Fault { message, since }) = verdict {
        sink.report(LINKAGE, value.full_span(), message).since(since);
    }
    let fault = match (header.kind, header.name.as_str()) {
        (GlobalKind::Alias, _) => alias_fault(cx, global, value.value),
        (_, name) if is_list(header.name) && linkage != Linkage::Appending => {
            Some(format!("`@{name}` must be `appending`"))
        }
        (_, "llvm.used" | "llvm.compiler.used") => used_fault(global, value.value),
        (_, "llvm.global_ctors" | "llvm.global_dtors") => constructors_fault(cx, header),
        _ => None,
    };
    fault.map(|fault| sink.report(LINKAGE, value.full_span(), fault));
}

fn check_common(cx: &ItemContext<'_>, header: &Global, sink: &mut Sink) {
    check_number(cx, header, sink);
    let Global { linkage, visibility, dll_storage, .. } = *header;
    let is_imported = dll_storage == Some(DllStorage::Import);
    let is_elsewhere = !header.is_definition || linkage == Linkage::AvailableExternally;
    let (word, fault) = if linkage.is_local() && visibility != Visibility::Default {
        (visibility.keyword(), format!("what is `{linkage}` cannot also be `{visibility}`"))
    } else if is_imported && !is_elsewhere {
        ("dllimport", "`dllimport` is for what another module defines".into())
    } else if is_imported && visibility != Visibility::Default {
        ("dllimport", format!("what is `{visibility}` cannot be imported"))
    } else if is_imported && keyword_span(cx, header, "dso_local") != header.name_span {
        ("dllimport", "what is `dso_local` cannot be imported".into())
    } else if header.comdat.is_some() && is_elsewhere {
        ("comdat", "what another module defines cannot be in a comdat".into())
    } else if header.comdat == Some(header.name)
        && linkage == Linkage::Private
        && ir::Target::parse(cx.module.triple()).is_some_and(ir::Target::is_windows)
    {
        ("private", "on Windows, what gives a comdat its name cannot be `private`".into())
    } else {
        if dll_storage == Some(DllStorage::Export)
            && (linkage.is_local() || visibility == Visibility::Hidden)
        {
            let span = keyword_span(cx, header, "dllexport");
            sink.report(LINKAGE, span, "what other modules cannot see cannot be exported")
                .since(16);
        }
        return;
    };
    sink.report(LINKAGE, keyword_span(cx, header, word), fault);
}

fn check_number(cx: &ItemContext<'_>, header: &Global, sink: &mut Sink) {
    let Some(before) = header.name.number().and_then(|it| it.checked_sub(1)) else { return };
    // A global with an empty name takes a number too.
    if [Name::numbered(before), Name::new("")].iter().all(|&it| cx.module.global(it).is_none()) {
        let message = format!("the numbers of globals have a gap: there is no `@{before}`");
        sink.report(NUMBERING, header.name_span, message).until(18);
    }
}

/// The global's name, if its header lacks the keyword.
fn keyword_span(cx: &ItemContext<'_>, header: &Global, keyword: &str) -> Span {
    let end = cx.parsed.function().map_or(cx.parsed.span.end, |function| function.body_span.start);
    let mut spans = parser::tokens(&cx.text[..end as usize]).map(|token| token.span);
    spans.find(|&span| &cx.text[span] == keyword).unwrap_or(header.name_span)
}

fn is_surely_nonzero(pool: &Pool, value: Value) -> bool {
    match pool.kind(value) {
        ValueKind::Int(int) => *int != 0,
        ValueKind::Float(bits) => *bits != 0,
        ValueKind::Global(_) | ValueKind::Undef | ValueKind::Poison => true,
        ValueKind::Bytes(bytes) => bytes.iter().any(|&byte| byte != 0),
        ValueKind::Aggregate(parts) => parts.iter().any(|&part| is_surely_nonzero(pool, part)),
        _ => false,
    }
}

fn global_behind(pool: &Pool, value: Value) -> Option<Name> {
    match *pool.kind(pool.strip_constant_casts(value)) {
        ValueKind::Global(name) => Some(name),
        _ => None,
    }
}

/// The global that an aliasee points into.
fn global_around(pool: &Pool, mut value: Value) -> Option<Name> {
    while let ValueKind::Expression(it) = pool.kind(pool.strip_constant_casts(value))
        && it.opcode == ir::Opcode::GetElementPtr
    {
        value = it.operands[0];
    }
    global_behind(pool, value)
}

/// Whether it is one of the arrays in which a module tells LLVM about its globals.
pub(super) fn is_list(name: Name) -> bool {
    matches!(
        name.as_str(),
        "llvm.used" | "llvm.compiler.used" | "llvm.global_ctors" | "llvm.global_dtors"
    )
}

fn alias_fault(cx: &ItemContext<'_>, alias: &GlobalDefinition, aliasee: Value) -> Option<String> {
    if matches!(alias.pool.kind(aliasee), ValueKind::Null | ValueKind::Undef | ValueKind::Poison) {
        return Some("an alias must lead to a global".into());
    }
    let mut name = global_around(&alias.pool, aliasee)?;
    let target = cx.module.global(name).filter(|it| !it.value_type.is_unknown())?;
    if !target.is_definition {
        return Some(format!("an alias needs a definition, and `@{name}` is only declared"));
    } else if target.kind == GlobalKind::Alias && target.linkage.is_interposable() {
        return Some(format!(
            "`@{name}` is a `{}` alias, which the linker may replace",
            target.linkage
        ));
    }
    for _ in 0..MOST_ALIASES {
        if name == alias.header.name {
            return Some("this alias leads back to itself".into());
        }
        cx.module.global(name).filter(|it| it.kind == GlobalKind::Alias)?;
        let item = cx.definition(Symbol::Global(name))?;
        let Content::Global(next) = &item.content else { return None };
        name = global_around(&next.pool, next.value?.value)?;
    }
    None
}

fn check_aliasee_linkage(
    cx: &ItemContext<'_>,
    alias: &GlobalDefinition,
    aliasee: Value,
) -> Verdict {
    let target = global_around(&alias.pool, aliasee).and_then(|name| cx.module.global(name));
    let is_elsewhere = |it: &Global| it.linkage == Linkage::AvailableExternally;
    require(
        !is_elsewhere(&alias.header) || alias.pool.base_and_offset(cx.module, aliasee).1 == 0,
        "an `available_externally` alias leads to the start of a global",
    )?;
    let is_alike = target
        .is_none_or(|it| !it.is_definition || is_elsewhere(it) == is_elsewhere(&alias.header));
    require(is_alike, "an alias and its target are both `available_externally`, or neither is")
}

fn check_resolver(cx: &ItemContext<'_>, ifunc: &GlobalDefinition, resolver: Value) -> Verdict {
    let is_nothing =
        matches!(ifunc.pool.kind(resolver), ValueKind::Null | ValueKind::Undef | ValueKind::Poison);
    require_since(14, !is_nothing, "a resolver is a function")?;
    let offset = ifunc.pool.base_and_offset(cx.module, resolver).1;
    require_since(16, offset == 0, "a resolver is a function")?;
    let linkage = ifunc.header.linkage;
    if matches!(
        linkage,
        Linkage::Common | Linkage::Appending | Linkage::ExternWeak | Linkage::AvailableExternally
    ) {
        return fail(14, format!("an ifunc cannot be `{linkage}`"));
    }
    let target = global_behind(&ifunc.pool, resolver).and_then(|name| cx.module.global(name));
    let Some(target) = target.filter(|it| it.kind != GlobalKind::Alias) else { return Ok(()) };
    require_since(14, target.kind == GlobalKind::Function, "a resolver is a function")?;
    require_since(
        15,
        target.is_definition && target.linkage != Linkage::AvailableExternally,
        "a resolver is a function with a body",
    )?;
    let result = target.result_type();
    require_since(16, result.is_pointer() || result.is_unknown(), "a resolver returns a pointer")
}

fn used_fault(global: &GlobalDefinition, list: Value) -> Option<String> {
    let (name, pool) = (global.header.name, &global.pool);
    let is_member = |&member: &Value| match pool.kind(pool.strip_constant_casts(member)) {
        ValueKind::Global(name) => name.number().is_none(),
        kind => matches!(kind, ValueKind::Expression(_)),
    };
    let TypeKind::Array { element, .. } = global.header.value_type.kind() else { return None };
    if !element.is_pointer() {
        Some(format!("`@{name}` must be an array of pointers"))
    } else if !matches!(pool.kind(list), ValueKind::Aggregate(all) if !all.is_empty() && all.iter().all(is_member))
    {
        Some(format!("`@{name}` must list one or more globals that have names"))
    } else {
        None
    }
}

fn constructors_fault(cx: &ItemContext<'_>, header: &Global) -> Option<String> {
    let name = header.name;
    let TypeKind::Array { element, .. } = header.value_type.kind() else { return None };
    let is_entry = match cx.module.resolve(element).kind() {
        TypeKind::Struct { fields: &[Type::I32, function, data], .. } => {
            function.is_pointer() && data.is_pointer()
        }
        // LLVM 9 made the third field mandatory.
        TypeKind::Struct { fields: &[Type::I32, function], .. } => function.pointee().is_some(),
        kind => kind == TypeKind::Unknown,
    };
    (!is_entry).then(|| {
        format!("an entry of `@{name}` is `{{ i32, ptr, ptr }}`: priority, function, data")
    })
}
