//! Types that only some places may hold: tokens, `x86_amx`, opaque structs, and scalable vectors in
//! aggregates.

use ir::{Inst, Module, Opcode, Span, Type, TypeDefinition, TypeKind};

use super::grammar::TYPE_MISMATCH;
use super::target_types::{self, Place};
use crate::{FunctionContext, ItemContext, Sink};

/// Only an intrinsic can take or give such a value.
#[inline]
pub(super) fn is_for_intrinsics(module: &Module, ty: Type) -> bool {
    matches!(ty, Type::TOKEN | Type::METADATA)
        || ty == Type::X86_AMX && !module.dialect().has_ordinary_tiles()
}

#[inline]
pub(super) fn check_instruction(cx: &FunctionContext<'_>, inst: Inst, sink: &mut Sink) {
    let data = &cx.function[inst];
    let (ty, span, place) = match data.opcode {
        Opcode::Phi if matches!(data.ty, Type::TOKEN | Type::METADATA) => {
            sink.report(
                TYPE_MISMATCH,
                data.type_span,
                format!("a `{}` cannot pass through a `phi`", data.ty),
            );
            return;
        }
        Opcode::Phi | Opcode::VaArg if !is_plain(data.ty) => {
            if data.opcode == Opcode::Phi {
                target_types::check_token(data.ty, data.type_span, sink);
            }
            return check_value(cx.module, data.ty, data.type_span, sink);
        }
        Opcode::Ret => {
            let value = cx.function.as_return(inst).and_then(|it| it.value());
            return value
                .into_iter()
                .for_each(|it| check_value(cx.module, it.ty, it.full_span(), sink));
        }
        Opcode::PtrToAddr => return check_address_width(cx, inst, sink),
        Opcode::Load => (data.ty, data.type_span, Place::Memory),
        Opcode::Alloca => {
            check_alloca(cx, inst, sink);
            (data.subject_type, data.type_span, Place::Stack)
        }
        Opcode::GetElementPtr => (data.subject_type, data.type_span, Place::Memory),
        Opcode::Store => {
            let value = cx.function.operands(inst)[ir::Store::VALUE];
            (value.ty, value.full_span(), Place::Memory)
        }
        _ => return,
    };
    if is_plain(ty) || cx.module.layout(ty).is_ok_and(|it| !it.scalable) {
        return;
    }
    target_types::check(cx.module, ty, place, span, sink);
    if let Some(fault) = check_struct(cx.module, data.opcode, ty) {
        sink.report(TYPE_MISMATCH, span, fault);
    } else if ty.is_aggregate() && cx.module.is_scalable(ty) {
        sink.report(TYPE_MISMATCH, span, format!("`{ty}` has no size")).until(16);
    }
}

/// What nearly every value is, and no check of types can fault.
#[inline]
pub(super) fn is_plain(ty: Type) -> bool {
    ty == Type::PTR || ty.is_int() || ty.is_float()
}

/// For the type of a parameter, an argument or a result.
#[inline]
pub(super) fn check_value(module: &Module, ty: Type, span: Span, sink: &mut Sink) {
    if let TypeKind::Named(name) = ty.kind()
        && module.type_definition(name) == Some(TypeDefinition::Opaque)
    {
        sink.report(
            TYPE_MISMATCH,
            span,
            format!("`{ty}` is opaque, so no value can have it as its type"),
        )
        .since(21);
    }
}

fn check_address_width(cx: &FunctionContext<'_>, inst: Inst, sink: &mut Sink) {
    let (module, data) = (cx.module, &cx.function[inst]);
    let space = cx.function.as_cast(inst).and_then(|it| it.source().ty.scalar().address_space());
    // `llvm-as` does not take the layout from the triple, and `opt` does.
    if let Some(space) = space.filter(|_| module.has_written_layout() || module.triple().is_empty())
        && let wanted = module.data_layout().index_bits(space)
        && data.ty.scalar().int_bits().is_some_and(|bits| bits != wanted)
    {
        let message = format!("`ptrtoaddr` gives an integer as wide as the address, `i{wanted}`");
        sink.report(TYPE_MISMATCH, data.opcode_span, message);
    }
}

fn check_alloca(cx: &FunctionContext<'_>, inst: Inst, sink: &mut Sink) {
    let (function, module) = (cx.function, cx.module);
    let data = &function[inst];
    if let Some(slot) = data.result.filter(|_| data.flags.contains(ir::Flags::SWIFTERROR)) {
        super::calls::check_swift_error(cx, slot, sink);
    }
    let (space, stack) = (data.ty.address_space(), module.data_layout().alloca_address_space);
    let count = function.as_alloca(inst).and_then(|it| it.count());
    let mut report = |message: &str, releases| {
        _ = sink.report(TYPE_MISMATCH, data.opcode_span, message).rejected_by(releases)
    };
    let since = |first| ir::Releases { first, ..ir::Releases::ALL };
    let is_one = count.is_none_or(|it| function.as_unsigned(it.value) == Some(1));
    if data.flags.contains(ir::Flags::SWIFTERROR)
        && !(is_one && (data.subject_type.is_pointer() || data.subject_type.is_unknown()))
    {
        report("a `swifterror` slot holds one pointer", since(15));
    } else if data.subject_type == Type::X86_AMX {
        report("there is no `alloca` of `x86_amx`", since(13));
    } else if space.is_some_and(|it| it != 5) && module.triple().starts_with("amdgcn") {
        report("on AMDGPU, an `alloca` is in `addrspace(5)`", since(21));
    } else if space.is_some_and(|it| it != stack) {
        report(
            "this is not in the data layout's address space for the stack",
            ir::Releases { last: 12, ..ir::Releases::ALL },
        );
    }
}

pub(super) fn check_definition(cx: &ItemContext<'_>, name: ir::Name, sink: &mut Sink) {
    if cx.module.layout(Type::new(TypeKind::Named(name))) == Err(ir::NoLayout::Recursive) {
        let message = format!("`%{name}` holds a struct that holds itself");
        sink.report(TYPE_MISMATCH, parser::name_span(cx.text), message).since(20);
    }
}

fn check_struct(module: &Module, opcode: Opcode, ty: Type) -> Option<String> {
    module.is_scalable(ty).then_some(())?;
    let TypeKind::Struct { fields, .. } = module.resolve(ty).kind() else { return None };
    if opcode == Opcode::GetElementPtr {
        return Some(format!(
            "`{ty}` holds a scalable vector, so its fields have no fixed offsets"
        ));
    }
    let is_uniform = fields.iter().all(|&field| field == fields[0]);
    (!is_uniform)
        .then(|| format!("`{ty}` has no size: it mixes a scalable vector with other types"))
}
