//! Locals whose type is not the one that their use gives them.

use ir::{Function, Inst, Opcode, Operand, Role, Type, Value};
use rustc_hash::{FxHashMap, FxHashSet};

use super::grammar::TYPE_MISMATCH;
use super::phis;
use crate::{Edit, Fix, FunctionContext, Sink, layout};

pub(crate) fn check(cx: &FunctionContext<'_>, sink: &mut Sink) {
    let function = cx.function;
    let mut mismatches = Vec::new();
    for inst in function.insts() {
        for operand in function.operands(inst) {
            if !function.type_of(operand.value).matches(operand.ty)
                && function.kind(operand.value).is_local()
                && !cx.is_ambiguous(operand.value)
            {
                mismatches.push((inst, *operand));
            }
        }
    }
    if !mismatches.is_empty() {
        report(cx, &mismatches, sink);
    }
}

fn report(cx: &FunctionContext<'_>, mismatches: &[(Inst, Operand)], sink: &mut Sink) {
    let function = cx.function;
    // `add i64 %a, %b` of two `i32`s is one mistake, also where the sum is then used as an `i32`.
    let meant = mismatches.iter().filter(|(inst, operand)| function[*inst].ty == operand.ty);
    let meant: FxHashSet<(Value, Type)> = meant
        .filter_map(|(inst, operand)| {
            Some((function[*inst].result?, function.type_of(operand.value)))
        })
        .collect();
    let is_knock_on =
        |(_, operand): &&(Inst, Operand)| meant.contains(&(operand.value, operand.ty));
    let mut causes: Vec<_> = mismatches.iter().filter(|it| !is_knock_on(it)).collect();
    if causes.is_empty() {
        causes.push(&mismatches[0]);
    }
    let mut reported: FxHashMap<(Value, Type), usize> = FxHashMap::default();
    let mut last = None;
    for &(inst, operand) in causes {
        let actual = function.type_of(operand.value);
        let is_entry = function[inst].opcode == Opcode::Phi && operand.role == Role::Value;
        if !is_entry && last.replace((inst, operand.ty, actual)) == Some((inst, operand.ty, actual))
        {
            continue;
        }
        if let Some(&index) = reported.get(&(operand.value, operand.ty)).filter(|_| !is_entry) {
            sink.0[index].related(operand.span, "also used as that here");
            continue;
        }
        reported.insert((operand.value, operand.ty), sink.0.len());
        let name = function.local(operand.value);
        let message = match (operand.ty, actual) {
            (Type::LABEL, _) => {
                format!("expected a block, but `{name}` is a value of type `{actual}`")
            }
            (expected, Type::LABEL) => format!("expected `{expected}`, but `{name}` is a block"),
            (expected, _) => format!("expected `{expected}`, but `{name}` is `{actual}`"),
        };
        let diagnostic = sink.report(TYPE_MISMATCH, operand.span, message);
        diagnostic.related(cx.definition_span(operand.value), "defined here");
        if is_entry {
            diagnostic.fixes.extend(convert_entry(cx, inst, operand));
            diagnostic.fix(phis::drop_value(cx.module, operand.span));
        }
    }
}

/// Casts the value at the end of the block that it comes from.
fn convert_entry(cx: &FunctionContext<'_>, phi: Inst, operand: Operand) -> Option<Fix> {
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
    let name = fresh_name(function);
    let cast = format!("{name} = {opcode} {from} {} to {to}", cx.text(operand.span));
    let same_edge = |entry: &ir::Incoming| entry.block == Some(block);
    let entries = function.incoming(phi).filter(same_edge);
    let mut edits: Vec<_> = entries.map(|entry| Edit::new(entry.value.span, &name)).collect();
    edits.push(layout::insert_before(cx.item.text, function[terminator].span, &cast));
    Some(Fix::guess(
        format!("Convert it with `{opcode}` in `{}`", cx.function.block_name(block)),
        edits,
    ))
}

fn fresh_name(function: &Function) -> String {
    let suffix = |value| function.text_name(value)?.strip_prefix("cast")?.parse::<u32>().ok();
    format!("%cast{}", function.values().filter_map(suffix).max().map_or(1, |n| u64::from(n) + 1))
}

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use crate::fixture::{check, check_fix};

    #[test]
    fn one_wrong_type_is_one_error() {
        check(
            r"
define i32 @f(i32 %a, i32 %b) {
  %sum = add i64 %a, %b
  ;              ^^ error: expected `i64`, but `%a` is `i32`
  %twice = add i32 %sum, %sum
  br label %a
  ;        ^^ error: expected a block, but `%a` is a value of type `i32`
}",
        );
    }

    #[test]
    fn a_wrong_incoming_value_is_converted_or_dropped() {
        check_fix(
            r"
define i32 @f(i1 %c, i8 %small) {
top:
  br i1 %c, label %side, label %join
side:
  br label %join
join:
  %v = phi i32 [ %small, %side ], [ 0, %top ]
  %w = phi i32 [ 1, %side ], [ null, %top ]
  ret i32 %v
}",
            expect![[r#"
                Convert it with `zext` in `%side` (a guess)
                |  %cast1 = zext i8 %small to i32
                |  br label %join
                |join:
                |  %v = phi i32 [ %cast1, %side ], [ 0, %top ]
                Replace it by `poison` (a guess)
                |  %v = phi i32 [ poison, %side ], [ 0, %top ]
                Replace it by `poison` (a guess)
                |  %w = phi i32 [ 1, %side ], [ poison, %top ]
            "#]],
        );
    }
}
