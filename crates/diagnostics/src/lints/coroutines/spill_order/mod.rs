mod early_pointers;
pub(crate) mod pinned;
pub(super) mod split;

use analysis::coroutine::Coroutine;
use ir::{Function, Opcode, Value};

use crate::{FunctionContext, Sink};

rule! {
    /// `coro-split` puts several new instructions at one point, and the IR does not fix their order.
    ///
    /// - An *info* marks the `phi`s of one block that live across a suspend: all are spilled after
    ///   the last of them. In IR that is already split it marks such spills when they are not in the
    ///   order of their `phi`s, and the fix sorts them.
    /// - A *warning* marks FileCheck lines that pin such an order. The fix makes them `CHECK-DAG`.
    /// - A *warning* marks two or more pointers into one frame alloca that are made before
    ///   `llvm.coro.begin` and used after it. LLVM 22 rebuilds them in an order that varies from run
    ///   to run. The fix moves them below `llvm.coro.begin`.
    ///
    /// ```llvm
    /// define void @job(ptr %memory, i1 %which, ptr %out) presplitcoroutine {
    /// entry:
    ///   %id = call token @llvm.coro.id(i32 0, ptr null, ptr null, ptr null)
    ///   %handle = call ptr @llvm.coro.begin(token %id, ptr %memory)
    ///   br i1 %which, label %other, label %join
    /// other:
    ///   br label %join
    /// join:
    ///   %low = phi i32 [ 1, %entry ], [ 2, %other ]
    ///   %high = phi i32 [ 3, %entry ], [ 4, %other ]
    ///   %state = call i8 @llvm.coro.suspend(token none, i1 false)
    ///   %sum = add i32 %low, %high
    ///   store i32 %sum, ptr %out
    ///   ret void
    /// }
    /// ```
    pub(crate) const RULE = info("spill-order");
}

pub(super) fn check(cx: &FunctionContext<'_>, coroutine: &Coroutine, sink: &mut Sink) {
    for phis in spilled_phis(cx.function, coroutine) {
        let message = format!(
            "{} live across a suspend and are spilled at one point, in an unspecified order",
            listed(cx.function, &phis),
        );
        report(cx.function, &phis, message, "also spilled there", sink);
    }
    let allocas = coroutine.kept().iter().filter(|&&value| cx.function.as_inst(value).is_some());
    for &alloca in allocas.filter(|&&alloca| coroutine.shape.promise != Some(alloca)) {
        early_pointers::check(cx, coroutine, alloca, sink);
    }
}

/// The `phi`s of each block that has several in the frame.
fn spilled_phis(function: &Function, coroutine: &Coroutine) -> Vec<Vec<Value>> {
    let block_of = |&value: &Value| {
        let phi = function.result_of(Opcode::Phi, value)?;
        coroutine.follows_begin(phi).then_some(function[phi].block)
    };
    let groups =
        coroutine.kept().chunk_by(|a, b| block_of(a).is_some() && block_of(a) == block_of(b));
    groups.filter(|phis| phis.len() > 1).map(<[Value]>::to_vec).collect()
}

fn listed(function: &Function, values: &[Value]) -> String {
    let [first, second] = [values[0], values[1]].map(|value| function.local(value));
    match values.len() - 2 {
        0 => format!("`{first}` and `{second}`"),
        more => format!("`{first}`, `{second}` and {more} more"),
    }
}

/// On the first of `values`, relating the others.
fn report<'a>(
    function: &Function,
    values: &[Value],
    message: String,
    note: &str,
    sink: &'a mut Sink,
) -> &'a mut crate::Diagnostic<ir::Span> {
    let span = |value| match function.as_inst(value) {
        Some(inst) if function.definition(value).is_empty() => function[inst].opcode_span,
        _ => function.definition(value),
    };
    let first = sink.report(RULE, span(values[0]), message);
    values[1..].iter().fold(first, |diagnostic, &other| diagnostic.related(span(other), note))
}

#[cfg(test)]
mod tests {
    use crate::fixture::check;

    #[test]
    fn only_phis_that_cross_together_are_reported() {
        check(
            r"
declare void @use(i32, i32)
define void @job(ptr %memory, i1 %which) presplitcoroutine {
entry:
  %id = call token @llvm.coro.id(i32 0, ptr null, ptr null, ptr null)
  %handle = call ptr @llvm.coro.begin(token %id, ptr %memory)
  br i1 %which, label %other, label %join
other:
  br label %join
join:
  %brief = phi i32 [ 1, %entry ], [ 2, %other ]
  %low = phi i32 [ 1, %entry ], [ 2, %other ]
; ^^^^ info: `%low` and `%high` live across a suspend and are spilled at one point, in an unspecified order
  %high = phi i32 [ 3, %entry ], [ 4, %other ]
  call void @use(i32 %brief, i32 %brief)
  %state = call i8 @llvm.coro.suspend(token none, i1 false)
  call void @use(i32 %low, i32 %high)
  ret void
}",
        );
    }
}
