//! Fixes for an incoming value of a `phi` that has the wrong type.

use edit::text::names::FreshLocals;
use edit::text::statements;
use ir::{Inst, Module, Opcode, Operand, Span};

use crate::{Edit, Fix, FunctionContext};

/// For an incoming value that cannot stay.
pub(crate) fn drop_value(module: &Module, value: Span) -> Fix {
    let placeholder = module.dialect().undefined_keyword();
    Fix::guess(format!("Replace it by `{placeholder}`"), vec![Edit::new(value, placeholder)])
}

/// Casts the value at the end of the block that it comes from.
pub(crate) fn convert(cx: &FunctionContext<'_>, phi: Inst, operand: Operand) -> Option<Fix> {
    let (function, from, to) = (cx.function, cx.function.type_of(operand.value), operand.ty);
    let block = function.incoming(phi).find(|entry| entry.value.span == operand.span)?.block?;
    let terminator = function.terminator(block)?;
    if function[terminator].result.is_some() {
        return None;
    }
    let wider = cx.module.bit_width(to)? > cx.module.bit_width(from)?;
    let opcode = match (from.scalar(), to.scalar()) {
        _ if from.lanes() != to.lanes() => return None,
        (a, b) if a.is_int() && b.is_int() => [Opcode::Trunc, Opcode::ZExt][usize::from(wider)],
        (a, b) if a.is_int() && b.is_float() => Opcode::SiToFp,
        (a, b) if a.is_int() && b.is_pointer() => Opcode::IntToPtr,
        (a, b) if a.is_float() && b.is_int() => Opcode::FpToSi,
        (a, b) if a.is_pointer() && b.is_int() => Opcode::PtrToInt,
        (a, b) if a.is_pointer() && b.is_pointer() => Opcode::AddrSpaceCast,
        _ if cx.module.bit_width(to) == cx.module.bit_width(from) => Opcode::BitCast,
        (a, b) if a.is_float() && b.is_float() => {
            [Opcode::FpTrunc, Opcode::FpExt][usize::from(wider)]
        }
        _ => return None,
    };
    let name = format!("%{}", FreshLocals::new(function).name("cast"));
    let cast = format!("{name} = {opcode} {from} {} to {to}", cx.text(operand.span));
    let same_edge = |entry: &ir::Incoming| entry.block == Some(block);
    let entries = function.incoming(phi).filter(same_edge);
    let mut edits: Vec<_> = entries.map(|entry| Edit::new(entry.value.span, &name)).collect();
    edits.push(statements::insert_before(cx.item.text, function[terminator].span, &cast));
    Some(Fix::guess(
        format!("Convert it with `{opcode}` in `{}`", cx.function.block_name(block)),
        edits,
    ))
}
