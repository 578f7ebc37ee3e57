//! Reads and writes of memory.

use ir::{
    Access, AttributeKind, AttributePosition, Flags, Global, GlobalKind, Inst, Opcode, Operand,
    Symbol, Value, ValueKind,
};

use super::Undefined;
use crate::Sink;
use crate::lints::front_end::pointers::{self, LARGEST_CONSTANT};

/// One read or write through a pointer, of at least one byte.
#[derive(Clone, Copy)]
pub(super) struct MemoryUse {
    pub(super) inst: Inst,
    pub(super) pointer: Operand,
    pub(super) size: u64,
    pub(super) align: u64,
    pub(super) writes: bool,
    pub(super) is_volatile: bool,
}

impl Undefined<'_> {
    pub(super) fn check_access(&mut self, inst: Inst, sink: &mut Sink) {
        let (function, data) = (self.cx.function, &self.cx.function[inst]);
        let Some(pointer) = function.accessed_pointer(inst) else { return };
        let base = pointers::base(function, pointer.value);
        let writes = data.opcode != Opcode::Load;
        let ty = match (function.as_store(inst), function.as_cmpxchg(inst)) {
            (Some(store), _) => store.value().ty,
            (_, Some(exchange)) => exchange.expected().ty,
            _ => data.ty,
        };
        match *function.kind(base) {
            ValueKind::Result(alloca) if function[alloca].opcode == Opcode::Alloca => {
                self.lifetimes.note_use(inst, pointer.span, base);
                let slot = &function[alloca];
                let is_whole = base == pointer.value && slot.subject_type == ty;
                if is_whole && data.align().is_some_and(|it| Some(it) <= slot.align()) {
                    return;
                }
            }
            ValueKind::Result(_) => return,
            ValueKind::Parameter(_) if !writes => return,
            ValueKind::Poison if writes && ty == ir::Type::I1 => return,
            _ => {}
        }
        let Ok(layout) = self.cx.module.layout(ty) else { return };
        let (size, align) = (layout.store_size, data.align().unwrap_or(layout.align));
        let is_volatile = data.flags.contains(Flags::VOLATILE);
        if size > 0 {
            self.check_use(
                MemoryUse { inst, pointer, size, align, writes, is_volatile },
                base,
                sink,
            );
        }
    }

    pub(super) fn check_use(&self, used: MemoryUse, base: Value, sink: &mut Sink) {
        let Some(message) = self.wrong_object(used, base).or_else(|| self.wrong_place(used, base))
        else {
            return;
        };
        let is_local = self.cx.function.kind(base).is_local();
        if let Some(diagnostic) = self.report(used.inst, used.pointer.span, message, sink)
            && is_local
        {
            diagnostic.related(self.cx.definition_span(base), "defined here");
        }
    }

    /// Why `base` cannot be used in this way at any offset.
    fn wrong_object(&self, used: MemoryUse, base: Value) -> Option<String> {
        let verb = if used.writes { "writes to" } else { "reads from" };
        let may_write = |access: Access| !used.writes || access.contains(Access::WRITE);
        let what = match *self.cx.function.kind(base) {
            ValueKind::Undef | ValueKind::Poison => "an undefined address",
            ValueKind::Null => {
                // An offset from `null` that is not constant is an old way to make an address.
                pointers::offset(self.cx, used.pointer.value)?;
                (!used.is_volatile && self.is_null_invalid(used.pointer)).then_some("`null`")?
            }
            ValueKind::BlockAddress { .. } => "the address of a block",
            ValueKind::Global(name) if used.writes => {
                let global = self.cx.module.global(name)?;
                let why = match global.kind {
                    GlobalKind::Function => "which is a function",
                    GlobalKind::Variable if global.is_constant => "which is a constant",
                    _ if !may_write(self.effects.other) => {
                        "which the function's attributes rule out"
                    }
                    GlobalKind::Variable | GlobalKind::Alias | GlobalKind::IFunc => return None,
                };
                return Some(format!("this {verb} `@{name}`, {why}"));
            }
            ValueKind::Parameter(index) if used.writes => {
                let has = |kind| self.has(AttributePosition::Parameter(index), kind);
                let why = if has(AttributeKind::ReadOnly) || has(AttributeKind::ReadNone) {
                    "which its attributes rule out"
                } else if !may_write(self.effects.argument) && !has(AttributeKind::ByVal) {
                    "which the function's attributes rule out"
                } else {
                    return None;
                };
                return Some(format!("this writes through `{}`, {why}", self.name(base)));
            }
            _ => return None,
        };
        Some(format!("this {verb} {what}"))
    }

    pub(super) fn is_null_invalid(&self, pointer: Operand) -> bool {
        let attributes = &self.cx.function.header.attributes;
        let mut attributes = self.cx.module.attributes_at(attributes, AttributePosition::Function);
        pointer.ty.address_space() == Some(0)
            && !attributes.any(|it| {
                it.kind == AttributeKind::NullPointerIsValid
                    || it.text_for("null-pointer-is-valid") == Some("true")
            })
    }

    /// Why the bytes that are used do not fit the alloca or variable that `base` is.
    fn wrong_place(&self, used: MemoryUse, base: Value) -> Option<String> {
        let size = pointers::object_size(self.cx, base)?;
        let offset = pointers::offset(self.cx, used.pointer.value)?;
        let end = u64::try_from(offset).ok().and_then(|start| start.checked_add(used.size));
        if end.is_none_or(|end| end > size) {
            let bytes = |count| format!("{count} byte{}", if count == 1 { "" } else { "s" });
            return Some(format!(
                "this {} {} at offset {offset} of `{}`, which has only {}",
                if used.writes { "writes" } else { "reads" },
                bytes(used.size),
                self.name(base),
                bytes(size),
            ));
        }
        let own = match self.cx.function.as_inst(base).map(|alloca| &self.cx.function[alloca]) {
            Some(alloca) => alloca.align().or_else(|| {
                Some(self.cx.module.layout(alloca.subject_type).ok()?.preferred_align)
            })?,
            None => self.variable_align(pointers::defined_variable(self.cx, base)?, used.align)?,
        };
        let known = 1 << own.trailing_zeros().min(offset.trailing_zeros());
        (used.align > known).then(|| {
            let place = if offset == 0 { String::new() } else { format!("offset {offset} of ") };
            format!(
                "this promises alignment {}, but {place}`{}` has only {known}",
                used.align,
                self.name(base)
            )
        })
    }

    /// The written alignment takes a parse of the variable, so it is read only where its type's is
    /// less than `wanted`. A variable without one may be given any.
    fn variable_align(&self, variable: &Global, wanted: u64) -> Option<u64> {
        let layout = self.cx.module.layout(variable.value_type).ok()?;
        if wanted <= layout.align || layout.size > LARGEST_CONSTANT {
            return None;
        }
        let item = self.cx.item.definition(Symbol::Global(variable.name))?;
        let parser::Content::Global(definition) = &item.content else { return None };
        definition.header.align
    }
}
