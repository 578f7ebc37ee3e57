//! Types that only some places may hold: tokens, `x86_amx`, and scalable vectors in aggregates.

use ir::{Inst, Module, Opcode, Type, TypeKind};

use super::grammar::TYPE_MISMATCH;
use crate::{FunctionContext, Sink};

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
        Opcode::Load => (data.ty, data.type_span),
        Opcode::Alloca | Opcode::GetElementPtr => (data.subject_type, data.type_span),
        Opcode::Store => {
            let value = cx.function.operands(inst)[0];
            (value.ty, value.full_span())
        }
        _ => return,
    };
    if ty.is_aggregate() {
        check_struct(cx.module, data.opcode, ty)
            .map(|fault| sink.report(TYPE_MISMATCH, span, fault));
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
