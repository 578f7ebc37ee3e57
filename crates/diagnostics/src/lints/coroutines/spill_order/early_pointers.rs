//! Pointers into a frame alloca that are made before the frame is.

use analysis::coroutine::Coroutine;
use edit::FileEdit;
use edit::ir::Place;
use ir::{Inst, Opcode, Value};
use rustc_hash::FxHashSet;

use super::{listed, report};
use crate::fixes::Site;
use crate::{Fix, FunctionContext, Severity, Sink};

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
    if let Some(inst) =
        function.as_inst(alloca).filter(|_| movable(cx, coroutine, &values).is_some())
    {
        let title = "Move the pointers below `llvm.coro.begin`";
        diagnostic.fix(Fix::on_demand(title, function[inst].span, move_below_begin));
    }
}

fn move_below_begin(site: &Site<'_>) -> Option<Vec<FileEdit>> {
    let (cx, function) = (site.cx, site.cx.function);
    let coroutine = Coroutine::compute(function, cx.module)?;
    let aliases = coroutine.early_aliases(function, function[site.inst()?].result?);
    let moved = movable(cx, &coroutine, &Vec::from_iter(aliases.iter().map(|it| it.value)))?;
    let place = Place::After(coroutine.shape.begin);
    site.change(|editor| moved.into_iter().for_each(|inst| editor.move_to(inst, place)))
}

/// Those that can move, the last first. One pointer may stay behind, as it then has no order.
fn movable(
    cx: &FunctionContext<'_>,
    coroutine: &Coroutine,
    aliases: &[Value],
) -> Option<Vec<Inst>> {
    let function = cx.function;
    let mut moved = FxHashSet::default();
    for &alias in aliases.iter().rev() {
        let inst = function.as_inst(alias)?;
        let is_pure = function[inst].opcode.is_cast()
            || matches!(function[inst].opcode, Opcode::GetElementPtr | Opcode::Select);
        let is_needed_only_later = cx.uses().of(alias).iter().all(|it| {
            moved.contains(&it.inst) || coroutine.is_after_begin(function, it.inst, it.operand)
        });
        if is_pure && is_needed_only_later {
            moved.insert(inst);
        }
    }
    let insts = aliases.iter().rev().filter_map(|&alias| function.as_inst(alias));
    (moved.len() + 1 >= aliases.len()).then(|| insts.filter(|it| moved.contains(it)).collect())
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
