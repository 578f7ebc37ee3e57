//! Types that only some places may hold: tokens, `x86_amx`, and scalable vectors in aggregates.

use ir::{Inst, Module, Opcode, Type, TypeKind};

use super::grammar::TYPE_MISMATCH;
use crate::{FunctionContext, ItemContext, Sink};

/// Only an intrinsic can take or give such a value.
pub(super) fn is_for_intrinsics(ty: Type) -> bool {
    matches!(ty, Type::TOKEN | Type::METADATA | Type::X86_AMX)
}

#[inline]
pub(super) fn check_instruction(cx: &FunctionContext<'_>, inst: Inst, sink: &mut Sink) {
    let data = &cx.function[inst];
    let (ty, span) = match data.opcode {
        Opcode::Phi if data.ty == Type::TOKEN => {
            sink.report(TYPE_MISMATCH, data.type_span, "a `token` cannot pass through a `phi`");
            return;
        }
        Opcode::PtrToAddr => return check_address_width(cx, inst, sink),
        Opcode::Load => (data.ty, data.type_span),
        Opcode::Alloca => {
            check_alloca(cx, inst, sink);
            (data.subject_type, data.type_span)
        }
        Opcode::GetElementPtr => (data.subject_type, data.type_span),
        Opcode::Store => {
            let value = cx.function.operands(inst)[ir::Store::VALUE];
            (value.ty, value.full_span())
        }
        _ => return,
    };
    if !ty.is_aggregate() {
        check_target_type(ty, span, sink);
    } else if let Some(fault) = check_struct(cx.module, data.opcode, ty) {
        sink.report(TYPE_MISMATCH, span, fault);
    } else if cx.module.is_scalable(ty) {
        sink.report(TYPE_MISMATCH, span, format!("`{ty}` has no size")).until(16);
    }
}

/// For a type that is kept in memory. Only the target types that LLVM knows have a size.
#[inline]
pub(super) fn check_target_type(ty: Type, span: ir::Span, sink: &mut Sink) {
    const KNOWN: &[&str] =
        &["spirv.", "dx.", "aarch64.svcount", "riscv.vector.tuple", "amdgcn.", "llvm.test."];
    if let TypeKind::Target { name, .. } = ty.kind()
        && !KNOWN.iter().any(|prefix| name.as_str().starts_with(prefix))
    {
        let message = format!("LLVM does not know `{ty}`, so it cannot be kept in memory");
        sink.report(TYPE_MISMATCH, span, message)
            .rejected_by(ir::Releases { first: 16, last: ir::Releases::CURRENT });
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
