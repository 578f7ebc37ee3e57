//! Reads the real layout out of IR that has been split: the user's own, or what `opt` printed.

use std::collections::BTreeMap;

use analysis::coroutine::{FrameAddress, frame_owner};
use db::Document;
use ir::{
    AttributeKind, AttributePosition, Function, LocalName, Module, Name, Opcode, Symbol, Type,
    TypeKind, Value,
};

use super::wording::{DESTROY, INDEX, RESUME};
use super::{BUILTIN, FrameField, FrameLayout, FrameReport};

/// The coroutines that have a frame type, or else the functions that splitting adds.
pub(super) fn coroutines(document: &Document) -> impl Iterator<Item = Name> + '_ {
    let module = document.module();
    let by_type =
        module.type_names().filter_map(|name| frame_owner(Type::new(TypeKind::Named(name))));
    let by_parts = module.globals().filter_map(|global| {
        let coroutine = Name::new(global.name.as_str().strip_suffix(".resumers")?);
        frame_type(module, coroutine).is_none().then_some(coroutine)
    });
    by_type.chain(by_parts)
}

/// The coroutine that `function` is the ramp or a split part of.
pub fn owner(module: &Module, function: Name) -> Option<Name> {
    let stem =
        function.as_str().trim_end_matches(|last: char| last.is_ascii_digit() || last == '.');
    let whole = [".resume", ".destroy", ".cleanup"].iter().find_map(|part| stem.strip_suffix(part));
    whole.map(Name::new).into_iter().chain([function]).find(|&coroutine| {
        frame_type(module, coroutine).is_some()
            || module.global(suffixed(coroutine, "resumers")).is_some()
    })
}

fn suffixed(coroutine: Name, suffix: &str) -> Name {
    Name::new(&format!("{}.{suffix}", coroutine.as_str()))
}

fn frame_type(module: &Module, coroutine: Name) -> Option<Type> {
    let name = suffixed(coroutine, "Frame");
    module.type_definition(name).map(|_| Type::new(TypeKind::Named(name)))
}

pub fn report(document: &Document, coroutine: Name) -> Option<FrameReport> {
    let ramp = document.definition(Symbol::Global(coroutine));
    let item = ramp.or(document.definition(Symbol::Type(suffixed(coroutine, "Frame"))))?;
    Some(FrameReport {
        function: coroutine,
        span: document.name_span(item),
        is_split: true,
        engine: BUILTIN.to_owned(),
        source: "Read from this file, in which the coroutine is already split.".to_owned(),
        layout: Some(layout(document, coroutine, None)?),
        suspends: Vec::new(),
    })
}

/// `extent` is the size and alignment, if LLVM has stated them.
pub(super) fn layout(
    document: &Document,
    coroutine: Name,
    extent: Option<(u64, u64)>,
) -> Option<FrameLayout> {
    let module = document.module();
    let frame_type = frame_type(module, coroutine);
    let natural = frame_type.and_then(|ty| module.layout(ty).ok()).map(|it| (it.size, it.align));
    let (size, align) = extent.or(promised_extent(module, coroutine)).or(natural)?;

    let mut addressed: BTreeMap<u64, (Vec<String>, Option<Type>)> = BTreeMap::new();
    let parts = ["resume", "destroy"].map(|part| suffixed(coroutine, part));
    for part in [coroutine].into_iter().chain(parts) {
        let Some(parsed) = document.parse_definition(Symbol::Global(part)) else { continue };
        if let Some(function) = parsed.function() {
            note_addresses(function, module, frame_type, &mut addressed);
        }
    }
    if module.global(parts[1]).is_some() {
        let pointer = module.size_of(Type::PTR)?;
        addressed.insert(0, (vec![RESUME.0.to_owned()], Some(Type::PTR)));
        addressed.insert(pointer, (vec![DESTROY.0.to_owned()], Some(Type::PTR)));
    }

    let mut fields = Vec::new();
    if let Some(ty) = frame_type {
        for (offset, ty) in
            module.field_offsets(ty)?.into_iter().zip(module.resolve(ty).kind().children())
        {
            let names = addressed.get(&offset).map(|(names, _)| names.clone());
            // Padding is spelt as bytes that nothing points to.
            let is_bytes = matches!(ty.kind(), TypeKind::Array { element: Type::I8, .. });
            if names.is_some() || !is_bytes {
                fields.push(field(
                    offset,
                    module.size_of(ty)?,
                    ty.to_string(),
                    names.unwrap_or_default(),
                ));
            }
        }
    } else {
        let ends = addressed.keys().skip(1).chain([&size]);
        for ((&offset, (names, ty)), end) in addressed.iter().zip(ends) {
            let room = end.saturating_sub(offset);
            let known = ty.and_then(|ty| Some((module.size_of(ty)?, ty.to_string())));
            let (size, ty) = known.unwrap_or((room, format!("at most [{room} x i8]")));
            fields.push(field(offset, size, ty, names.clone()));
        }
    }
    Some(FrameLayout { size, align, fields })
}

fn field(offset: u64, size: u64, ty: String, names: Vec<String>) -> FrameField {
    let own = [RESUME, DESTROY, INDEX].into_iter().find(|(name, _)| names == [*name]);
    let reason = own.map_or("", |(_, reason)| reason).to_owned();
    FrameField { offset, size, ty, names, variable: None, reason }
}

/// The resume function's parameter has the extent even where the type is less aligned.
fn promised_extent(module: &Module, coroutine: Name) -> Option<(u64, u64)> {
    let attributes = &module.global(suffixed(coroutine, "resume"))?.attributes;
    let number = |kind| {
        let mut written = module.attributes_at(attributes, AttributePosition::Parameter(0));
        written.find(|attribute| attribute.kind == kind)?.int()
    };
    number(AttributeKind::Dereferenceable).zip(number(AttributeKind::Align))
}

/// Records the names that each offset goes by, and the type that is spilled there.
fn note_addresses(
    function: &Function,
    module: &Module,
    frame_type: Option<Type>,
    addressed: &mut BTreeMap<u64, (Vec<String>, Option<Type>)>,
) {
    let offset_of = |address| {
        FrameAddress::of(function, module, address)
            .filter(|found| found.frame_type == frame_type)
            .map(|found| found.offset)
    };
    for inst in function.insts() {
        if let Some(address) = function[inst].result
            && let Some(offset) = offset_of(address)
        {
            let (names, _) = addressed.entry(offset).or_default();
            names.extend(slot_name(function, address).filter(|name| !names.contains(name)));
        } else if let (Opcode::Store, [value, address]) =
            (function[inst].opcode, function.operands(inst))
            && let Some(name) = function.text_name(address.value)
            && (name.contains("spill.addr") || name.starts_with("index.addr"))
            && let Some(offset) = offset_of(address.value)
        {
            addressed.entry(offset).or_default().1 = Some(value.ty);
        }
    }
}

fn slot_name(function: &Function, address: Value) -> Option<String> {
    let own = function.text_name(address)?;
    match FrameAddress::value_name(function, address) {
        Some("") => None,
        Some(value) => Some(format!("%{}", LocalName::Text(value))),
        None if own.starts_with("index.addr") => Some(INDEX.0.to_owned()),
        // An alloca's slot takes over its name.
        None => Some(super::name(function, address)),
    }
}
