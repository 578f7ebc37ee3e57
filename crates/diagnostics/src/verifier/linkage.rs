//! Linkage, visibility and comdats; aliases; and the variables that LLVM gives a meaning.

use ir::{
    DllStorage, Global, GlobalDefinition, GlobalKind, Linkage, Name, Pool, Span, Type, TypeKind,
    Value, ValueKind, Visibility,
};

use super::aliases::{alias_fault, check_aliasee_linkage, check_resolver};
use super::fault::{Fault, require_since};
use super::grammar::{NUMBERING, TYPE_MISMATCH};
use super::target_types::{self, Place};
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
        target_types::check(cx.module, ty, Place::Global, header.type_span, sink);
    } else if header.kind == GlobalKind::Alias && linkage == Linkage::AvailableExternally {
        sink.report(LINKAGE, header.name_span, "an alias cannot be `available_externally`")
            .until(15);
    }
    let Some(value) = global.value else {
        if is_list(header.name)
            && let Some(fault) = entry_fault(cx, header)
        {
            sink.report(LINKAGE, header.type_span, fault);
        }
        return;
    };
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
        _ if is_list(header.name) => {
            entry_fault(cx, header).or_else(|| used_fault(cx, global, value.value))
        }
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
    } else if is_imported && keyword_span(cx, header, "dso_local") != header.name_span {
        ("dllimport", "what is `dso_local` cannot be imported".into())
    } else if super::intrinsics::is_replaced(cx.module, header) {
        return;
    } else if is_imported && !is_elsewhere {
        ("dllimport", "`dllimport` is for what another module defines".into())
    } else if is_imported && visibility != Visibility::Default {
        ("dllimport", format!("what is `{visibility}` cannot be imported"))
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
        ValueKind::Expression(it) if it.opcode == ir::Opcode::IntToPtr => {
            it.operands.iter().any(|&it| pool.as_int(it).is_some_and(|it| it != 0))
        }
        ValueKind::Bytes(bytes) => bytes.iter().any(|&byte| byte != 0),
        ValueKind::Aggregate(parts) => parts.iter().any(|&part| is_surely_nonzero(pool, part)),
        _ => false,
    }
}

/// Whether it is one of the arrays in which a module tells LLVM about its globals.
pub(super) fn is_list(name: Name) -> bool {
    matches!(
        name.as_str(),
        "llvm.used" | "llvm.compiler.used" | "llvm.global_ctors" | "llvm.global_dtors"
    )
}

/// For `@llvm.used` and `@llvm.compiler.used`.
fn used_fault(cx: &ItemContext<'_>, global: &GlobalDefinition, list: Value) -> Option<String> {
    let (name, pool) = (global.header.name, &global.pool);
    let is_member = |&member: &Value| {
        let (base, offset) = pool.base_and_offset(cx.module, pool.strip_constant_casts(member));
        match pool.kind(base) {
            &ValueKind::Global(name) => {
                offset == 0
                    && name.number().is_none()
                    && cx.module.global(name).is_none_or(|it| it.kind != GlobalKind::IFunc)
            }
            // LLVM may fold it to a global.
            ValueKind::Expression(it) => {
                it.operands.iter().any(|&part| pool.as_int(part).is_none())
            }
            _ => false,
        }
    };
    let is_array = matches!(global.header.value_type.kind(), TypeKind::Array { .. });
    let is_sound = matches!(pool.kind(list), ValueKind::Aggregate(all) if !all.is_empty() && all.iter().all(is_member));
    (name.as_str().ends_with("used") && is_array && !is_sound).then(|| {
        format!("`@{name}` must list one or more variables, functions or aliases that have names")
    })
}

fn entry_fault(cx: &ItemContext<'_>, header: &Global) -> Option<String> {
    let (name, module) = (header.name, cx.module);
    let TypeKind::Array { element, .. } = header.value_type.kind() else { return None };
    if name.as_str().ends_with("used") {
        return (!element.is_pointer()).then(|| format!("`@{name}` must be an array of pointers"));
    }
    // `llvm-as` does not take the layout from the triple, and `opt` does.
    let program = module.data_layout().program_address_space;
    let is_code = |ty: Type| {
        ty.address_space().is_some_and(|it| {
            it == program || it == 0 && !module.has_written_layout() || !module.has_known_layout()
        })
    };
    let is_entry = match cx.module.resolve(element).kind() {
        TypeKind::Struct { fields: &[Type::I32, function, data], .. } => {
            is_code(function) && data.is_pointer()
        }
        // LLVM 9 made the third field mandatory.
        TypeKind::Struct { fields: &[Type::I32, function], .. } => function.pointee().is_some(),
        kind => kind == TypeKind::Unknown,
    };
    (!is_entry).then(|| {
        format!("an entry of `@{name}` is `{{ i32, ptr, ptr }}`: priority, function, data")
    })
}
