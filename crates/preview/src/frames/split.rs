//! Reads the real layout out of IR that has been split: the user's own, or what `opt` printed.
//!
//! Straight after `coro-split` the frame has a type, and its slots have names. Optimisation leaves
//! only the size, the debug information if there is any, and accesses at constant offsets.

use std::cell::OnceCell;
use std::collections::BTreeMap;

use analysis::coroutine::{FrameAddress, frame_offsets, frame_owner};
use db::{Document, Item};
use ir::{
    AttributeKind, AttributePosition, Function, LocalName, Module, Name, Opcode, Role, Store,
    Symbol, Type, TypeKind, Value,
};
use rustc_hash::{FxHashMap, FxHashSet};

use super::debug_members::{self, Member};
use super::{BUILTIN, FieldKind, FrameField, FrameLayout, FrameReport, OwnField};

const PARTS: [&str; 3] = ["resume", "destroy", "cleanup"];

/// The split coroutines of a document.
pub struct SplitFrames<'a> {
    document: &'a Document,
    debug_structs: OnceCell<FxHashMap<Name, Item>>,
}

/// What the code says of one offset in the frame.
#[derive(Default)]
struct Access {
    names: Vec<String>,
    /// The type that is loaded or stored there.
    ty: Option<Type>,
}

type Accesses = BTreeMap<u64, Access>;

impl<'a> SplitFrames<'a> {
    pub fn new(document: &'a Document) -> Self {
        Self { document, debug_structs: OnceCell::new() }
    }

    pub(super) fn coroutines(&self) -> FxHashSet<Name> {
        let module = self.document.module();
        let by_type =
            module.type_names().filter_map(|name| frame_owner(Type::new(TypeKind::Named(name))));
        let by_parts = module.globals().filter_map(|global| {
            let name = global.name.as_str();
            let stem = name.strip_suffix(".resumers").or(name.strip_suffix(".resume"))?;
            Some(Name::new(stem)).filter(|&coroutine| is_split(module, coroutine))
        });
        by_type.chain(by_parts).collect()
    }

    /// The coroutine that `function` is the ramp or a split part of.
    pub fn owner(&self, function: Name) -> Option<Name> {
        let stem =
            function.as_str().trim_end_matches(|last: char| last.is_ascii_digit() || last == '.');
        let whole = PARTS.iter().find_map(|part| stem.strip_suffix(part)?.strip_suffix('.'));
        let mut candidates = whole.map(Name::new).into_iter().chain([function]);
        candidates.find(|&coroutine| is_split(self.document.module(), coroutine))
    }

    pub fn report(&self, coroutine: Name) -> Option<FrameReport> {
        // The ramp may have been inlined into all its callers.
        let anchors = [
            Symbol::Global(coroutine),
            Symbol::Type(suffixed(coroutine, "Frame")),
            Symbol::Global(suffixed(coroutine, "resume")),
        ];
        let item = anchors.into_iter().find_map(|symbol| self.document.definition(symbol))?;
        let layout = self.layout(coroutine, None);
        let known = match &layout {
            None if !self.document.module().has_known_layout() => {
                "; its target's sizes are unknown, and it has no target datalayout"
            }
            None => "; nothing in it gives the frame's size",
            Some(layout) if layout.is_partial => {
                "; optimisation has left only the offsets that its code touches"
            }
            Some(_) => "",
        };
        Some(FrameReport {
            function: coroutine,
            span: self.document.name_span(item),
            is_split: true,
            is_confirmed: false,
            engine: BUILTIN.to_owned(),
            source: format!(
                "Read from this file, in which the coroutine is already split{known}. For what each \
                 field holds and why, use the unsplit form: add -Xclang -disable-llvm-passes to \
                 clang's flags."
            ),
            layout,
            optimized_size: None,
            suspends: Vec::new(),
        })
    }

    /// `extent` is the size and alignment, if LLVM has stated them.
    pub(super) fn layout(
        &self,
        coroutine: Name,
        extent: Option<(u64, u64)>,
    ) -> Option<FrameLayout> {
        let module = Some(self.document.module()).filter(|module| module.has_known_layout())?;
        let frame_type = frame_type(module, coroutine);
        let natural =
            frame_type.and_then(|ty| module.layout(ty).ok()).map(|it| (it.size, it.align));
        let (size, align) = extent.or(promised_extent(module, coroutine)).or(natural)?;
        let debug_structs =
            self.debug_structs.get_or_init(|| debug_members::frame_structs(self.document));
        let members = debug_structs.get(&coroutine);
        let members = members.and_then(|&item| debug_members::members(self.document, item));

        let is_optimized = frame_type.is_none() && !has_table(module, coroutine);
        let mut accesses = self.accesses(coroutine, frame_type, is_optimized);
        accesses.retain(|&offset, _| offset < size);
        let mut fields = match (frame_type, &members) {
            (Some(ty), _) => fields_of_type(module, ty, &accesses, members.as_deref())?,
            (None, Some(members)) => fields_of_members(module, members, &accesses),
            (None, None) => fields_of_accesses(module, &accesses, size),
        };
        let has_header = module.global(suffixed(coroutine, "resume")).is_some()
            && PARTS[1..].iter().any(|part| module.global(suffixed(coroutine, part)).is_some());
        let pointer = module.size_of(Type::PTR)?;
        for field in &mut fields {
            field.names = accesses.remove(&field.offset).unwrap_or_default().names;
            let member = member_at(members.as_deref(), field.offset);
            match (field.offset, member.and_then(|member| member.name.as_deref())) {
                (0, _) if has_header => OwnField::RESUME.describe(field),
                (offset, _) if has_header && offset == pointer => OwnField::DESTROY.describe(field),
                (_, Some("__coro_index")) => OwnField::INDEX.describe(field),
                _ if field.names == [OwnField::INDEX.name] => OwnField::INDEX.describe(field),
                (_, variable) => {
                    field.variable = variable.map(str::to_owned);
                    if variable == Some("__promise") {
                        field.kind = FieldKind::Promise;
                    }
                }
            }
        }
        Some(FrameLayout { size, align, fields, is_partial: is_optimized && members.is_none() })
    }

    fn accesses(&self, coroutine: Name, frame_type: Option<Type>, is_optimized: bool) -> Accesses {
        let (module, mut accesses) = (self.document.module(), Accesses::new());
        let parts = PARTS.map(|part| suffixed(coroutine, part));
        for part in [coroutine].into_iter().chain(parts) {
            let parsed = self.document.parse_definition(Symbol::Global(part));
            match parsed.as_ref().and_then(|parsed| parsed.function()) {
                Some(function) if !is_optimized => {
                    note_named_slots(function, module, frame_type, &mut accesses);
                }
                Some(function) if part != coroutine => {
                    note_offsets(function, module, &mut accesses)
                }
                _ => {}
            }
        }
        if module.global(parts[0]).is_some() {
            for offset in [0].into_iter().chain(module.size_of(Type::PTR)) {
                accesses.insert(offset, Access { names: Vec::new(), ty: Some(Type::PTR) });
            }
        }
        accesses
    }
}

fn is_split(module: &Module, coroutine: Name) -> bool {
    let part = |part| module.global(suffixed(coroutine, part)).is_some_and(|it| it.is_definition);
    frame_type(module, coroutine).is_some()
        || has_table(module, coroutine)
        || promised_extent(module, coroutine).is_some() && (part("destroy") || part("cleanup"))
}

/// The table of a coroutine's parts lasts until unused globals are removed.
fn has_table(module: &Module, coroutine: Name) -> bool {
    module.global(suffixed(coroutine, "resumers")).is_some()
}

fn suffixed(coroutine: Name, suffix: &str) -> Name {
    Name::new(&format!("{}.{suffix}", coroutine.as_str()))
}

fn frame_type(module: &Module, coroutine: Name) -> Option<Type> {
    let name = suffixed(coroutine, "Frame");
    module.type_definition(name).map(|_| Type::new(TypeKind::Named(name)))
}

/// The resume function's parameter has the size and alignment even where the type is gone.
pub(super) fn promised_extent(module: &Module, coroutine: Name) -> Option<(u64, u64)> {
    let attributes = &module.global(suffixed(coroutine, "resume"))?.attributes;
    let number = |kind| {
        let mut written = module.attributes_at(attributes, AttributePosition::Parameter(0));
        written.find(|attribute| attribute.kind == kind)?.int()
    };
    number(AttributeKind::Dereferenceable).zip(number(AttributeKind::Align))
}

fn member_at(members: Option<&[Member]>, offset: u64) -> Option<&Member> {
    let members = members?;
    members.binary_search_by_key(&offset, |member| member.offset).ok().map(|at| &members[at])
}

fn field(offset: u64, size: u64, ty: String) -> FrameField {
    FrameField { offset, size, ty, ..FrameField::default() }
}

fn fields_of_type(
    module: &Module,
    frame_type: Type,
    accesses: &Accesses,
    members: Option<&[Member]>,
) -> Option<Vec<FrameField>> {
    let types = module.resolve(frame_type).kind().children();
    // Padding is spelt as bytes that nothing points to.
    let is_padding = |offset, ty: Type| {
        matches!(ty.kind(), TypeKind::Array { element: Type::I8, .. })
            && !accesses.contains_key(&offset)
            && member_at(members, offset).is_none_or(|member| member.name.is_none())
    };
    let placed = module.field_offsets(frame_type)?.into_iter().zip(types);
    let fields = placed.filter(|&(offset, ty)| !is_padding(offset, ty));
    fields.map(|(offset, ty)| Some(field(offset, module.size_of(ty)?, ty.to_string()))).collect()
}

fn fields_of_members(module: &Module, members: &[Member], accesses: &Accesses) -> Vec<FrameField> {
    let fields = members.iter().map(|&Member { offset, size, ref type_name, .. }| {
        let accessed = accesses.get(&offset).and_then(|access| access.ty);
        let ty = accessed.filter(|&ty| module.size_of(ty) == Some(size)).map(|ty| ty.to_string());
        field(offset, size, ty.or(type_name.clone()).unwrap_or_else(|| format!("[{size} x i8]")))
    });
    fields.collect()
}

fn fields_of_accesses(module: &Module, accesses: &Accesses, frame_size: u64) -> Vec<FrameField> {
    let ends = accesses.keys().skip(1).chain([&frame_size]);
    let fields = accesses.iter().zip(ends).map(|((&offset, access), end)| {
        let room = end - offset;
        let known = access.ty.and_then(|ty| Some((module.size_of(ty)?, ty.to_string())));
        let (size, ty) = known
            .filter(|&(size, _)| size <= room)
            .unwrap_or_else(|| (room, format!("at most [{room} x i8]")));
        field(offset, size, ty)
    });
    fields.collect()
}

/// Records the names that each offset goes by, and the type that is spilled there.
fn note_named_slots(
    function: &Function,
    module: &Module,
    frame_type: Option<Type>,
    accesses: &mut Accesses,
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
            let names = &mut accesses.entry(offset).or_default().names;
            names.extend(slot_name(function, address).filter(|name| !names.contains(name)));
        } else if let (Opcode::Store, [value, address]) =
            (function[inst].opcode, function.operands(inst))
            && let Some(name) = function.text_name(address.value)
            && (name.contains("spill.addr") || name.starts_with("index.addr"))
            && let Some(offset) = offset_of(address.value)
        {
            accesses.entry(offset).or_default().ty = Some(value.ty);
        }
    }
}

/// Records each use of the frame at a constant offset, in a function that is given the frame.
fn note_offsets(function: &Function, module: &Module, accesses: &mut Accesses) {
    let offsets = frame_offsets(function, module);
    for inst in function.insts() {
        if function[inst].result.is_some_and(|result| offsets.contains_key(&result)) {
            continue;
        }
        let operands = function.operands(inst);
        for (index, operand) in operands.iter().enumerate().filter(|(_, it)| it.role == Role::Value)
        {
            let Some(&offset) = offsets.get(&operand.value) else { continue };
            let access = accesses.entry(offset).or_default();
            access.ty = access.ty.or(match (function[inst].opcode, index) {
                (Opcode::Load, _) => Some(function[inst].ty),
                (Opcode::Store, Store::POINTER) => Some(operands[Store::VALUE].ty),
                _ => None,
            });
            let name = slot_name(function, operand.value).filter(|_| offset != 0);
            access.names.extend(name.filter(|name| !access.names.contains(name)));
        }
    }
}

fn slot_name(function: &Function, address: Value) -> Option<String> {
    let own = function.text_name(address)?;
    match FrameAddress::value_name(function, address) {
        Some("") => None,
        Some(value) => Some(format!("%{}", LocalName::Text(value))),
        None if own.starts_with("index.addr") => Some(OwnField::INDEX.name.to_owned()),
        // An alloca's slot takes over its name.
        None => Some(super::name(function, address)),
    }
}
