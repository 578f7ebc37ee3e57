//! Fixes for an incoming value of a `phi` that has the wrong type.

use edit::FileEdit;
use edit::text::names::FreshLocals;
use edit::text::statements;
use ir::{Block, Inst, Module, Opcode, Operand, Span};

use super::Site;
use crate::{Edit, Fix, FunctionContext};

/// For an incoming value that cannot stay.
pub(crate) fn drop_value(module: &Module, value: Span) -> Fix {
    let placeholder = module.dialect().undefined_keyword();
    Fix::guess(format!("Replace it by `{placeholder}`"), vec![Edit::new(value, placeholder)])
}

/// Casts the value at the end of the block that it comes from.
pub(crate) fn convert(cx: &FunctionContext<'_>, phi: Inst, operand: Operand) -> Option<Fix> {
    let (block, opcode) = conversion(cx, phi, operand)?;
    let title = format!("Convert it with `{opcode}` in `{}`", cx.function.block_name(block));
    Some(Fix::on_demand(title, operand.span, insert_cast).exact_if(false))
}

fn insert_cast(site: &Site<'_>) -> Option<Vec<FileEdit>> {
    let (function, phi) = (site.cx.function, site.inst()?);
    let operand = *function.operands(phi).iter().find(|it| it.span == site.span)?;
    let (block, opcode) = conversion(site.cx, phi, operand)?;
    // This edits the text, as a function with one wrong type often has other errors.
    let (text, from) = (site.cx.item.text, function.type_of(operand.value));
    let name = format!("%{}", FreshLocals::new(function).name("cast"));
    let cast = format!("{name} = {opcode} {from} {} to {}", &text[operand.span], operand.ty);
    let entries = function.incoming(phi).filter(|entry| entry.block == Some(block));
    let mut edits: Vec<_> = entries.map(|entry| Edit::new(entry.value.span, &name)).collect();
    edits.push(statements::insert_before(text, function[function.terminator(block)?].span, &cast));
    Some(site.in_file(edits))
}

/// The block that the value comes from, and the cast that gives it the `phi`'s type.
fn conversion(cx: &FunctionContext<'_>, phi: Inst, operand: Operand) -> Option<(Block, Opcode)> {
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
    Some((block, opcode))
}
