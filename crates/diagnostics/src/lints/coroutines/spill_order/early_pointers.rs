//! Pointers into a frame alloca that are made before the frame is.

use analysis::coroutine::Coroutine;
use ir::{Opcode, Span, Value};
use rustc_hash::FxHashSet;

use super::{listed, report};
use crate::{Edit, Fix, FunctionContext, Severity, Sink};

pub(super) fn check(
    cx: &FunctionContext<'_>,
    coroutine: &Coroutine,
    alloca: Value,
    sink: &mut Sink,
) {
    let function = cx.function;
    let aliases = coroutine.early_aliases(function, alloca);
    if aliases.len() < 2 {
        return;
    }
    let values: Vec<_> = aliases.iter().map(|alias| alias.value).collect();
    let varies = aliases.iter().filter(|alias| !alias.is_recomputed).count() > 1;
    let message = format!(
        "{} point into `{}` before the frame exists, so `coro-split` rebuilds them in an unspecified order{}",
        listed(function, &values),
        function.local(alloca),
        if varies { "; in LLVM 22 it varies from run to run" } else { "" },
    );
    let diagnostic = report(function, &values, message, "also rebuilt", sink)
        .related(function[coroutine.shape.begin].span, "the frame exists from here")
        .severity(Severity::Warning);
    if let Some(edits) = move_below_begin(cx, coroutine, &values) {
        diagnostic.fix(Fix::exact("Move the pointers below `llvm.coro.begin`", edits));
    }
}

/// One pointer may stay behind, as it has no order. Numbered values cannot move on their own.
fn move_below_begin(
    cx: &FunctionContext<'_>,
    coroutine: &Coroutine,
    aliases: &[Value],
) -> Option<Vec<Edit>> {
    let (function, begin) = (cx.function, coroutine.shape.begin);
    let mut moved = FxHashSet::default();
    for &alias in aliases.iter().rev() {
        let inst = function.as_inst(alias)?;
        let is_pure = function[inst].opcode.is_cast()
            || matches!(function[inst].opcode, Opcode::GetElementPtr | Opcode::Select);
        let is_needed_only_later = cx.uses().of(alias).iter().all(|it| {
            moved.contains(&it.inst) || coroutine.is_after_begin(function, it.inst, it.operand)
        });
        if is_pure && is_needed_only_later && cx.is_named(inst) {
            moved.insert(inst);
        }
    }
    if moved.len() + 1 < aliases.len() {
        return None;
    }
    let lines =
        aliases.iter().filter_map(|&alias| function.as_inst(alias).filter(|it| moved.contains(it)));
    let lines = lines.map(|inst| cx.own_lines(inst)).collect::<Option<Vec<_>>>()?;
    let text = lines.iter().map(|&line| cx.text(line)).collect();
    let insertion = Edit { span: Span::empty(cx.own_lines(begin)?.end), text };
    Some(
        lines
            .into_iter()
            .map(|span| Edit { span, text: String::new() })
            .chain([insertion])
            .collect(),
    )
}

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use crate::fixture::check_fix;

    #[test]
    fn early_pointers_move_with_their_comments() {
        check_fix(
            r"
declare void @use(ptr, ptr)
define void @job(ptr %memory) presplitcoroutine {
  %buffer = alloca [64 x i8]
  %head = getelementptr i8, ptr %buffer, i64 8 ; after the length
  %tail = getelementptr i8, ptr %head, i64 16
  %id = call token @llvm.coro.id(i32 0, ptr null, ptr null, ptr null)
  %handle = call ptr @llvm.coro.begin(token %id, ptr %memory)
  call void @use(ptr %head, ptr %tail)
  %state = call i8 @llvm.coro.suspend(token none, i1 false)
  ret void
}",
            expect![[r#"
                Move the pointers below `llvm.coro.begin`
                |  %id = call token @llvm.coro.id(i32 0, ptr null, ptr null, ptr null)
                |  %handle = call ptr @llvm.coro.begin(token %id, ptr %memory)
                |  %head = getelementptr i8, ptr %buffer, i64 8 ; after the length
                |  %tail = getelementptr i8, ptr %head, i64 16
            "#]],
        );
    }
}
