//! Locals whose type is not the one that their use gives them.

use ir::{Inst, Opcode, Operand, Role, Type, Value};
use rustc_hash::{FxHashMap, FxHashSet};

use super::grammar::TYPE_MISMATCH;
use crate::fixes::incoming_values;
use crate::{FunctionContext, Sink};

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
            diagnostic.fixes.extend(incoming_values::convert(cx, inst, operand));
            diagnostic.fix(incoming_values::drop_value(cx.module, operand.span));
        }
    }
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
                |  %cast = zext i8 %small to i32
                |  br label %join
                |join:
                |  %v = phi i32 [ %cast, %side ], [ 0, %top ]
                Replace it by `undef` (a guess)
                |  %v = phi i32 [ undef, %side ], [ 0, %top ]
                Replace it by `undef` (a guess)
                |  %w = phi i32 [ 1, %side ], [ undef, %top ]
            "#]],
        );
    }
}
