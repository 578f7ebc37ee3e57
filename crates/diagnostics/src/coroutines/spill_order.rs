use analysis::coroutine::{Coroutine, FrameAddress};
use ir::{Block, Function, Inst, Module, Opcode, Span, Value};
use rustc_hash::FxHashSet;

use crate::layout::{is_named, own_lines};
use crate::{Edit, Fix, FunctionContext, Severity, Sink};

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
        check_aliases(cx, coroutine, alloca, sink);
    }
}

/// The `phi`s of each block that has several in the frame.
pub(super) fn spilled_phis(function: &Function, coroutine: &Coroutine) -> Vec<Vec<Value>> {
    let block_of = |&value: &Value| {
        let phi = function.result_of(Opcode::Phi, value)?;
        coroutine.follows_begin(phi).then_some(function[phi].block)
    };
    let groups =
        coroutine.kept().chunk_by(|a, b| block_of(a).is_some() && block_of(a) == block_of(b));
    groups.filter(|phis| phis.len() > 1).map(<[Value]>::to_vec).collect()
}

pub(super) fn listed(function: &Function, values: &[Value]) -> String {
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
) -> &'a mut crate::Diagnostic {
    let span = |value| match function.as_inst(value) {
        Some(inst) if function.definition(value).is_empty() => function[inst].opcode_span,
        _ => function.definition(value),
    };
    let first = sink.report(RULE, span(values[0]), message);
    values[1..].iter().fold(first, |diagnostic, &other| diagnostic.related(span(other), note))
}

fn check_aliases(cx: &FunctionContext<'_>, coroutine: &Coroutine, alloca: Value, sink: &mut Sink) {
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
        if is_pure && is_needed_only_later && is_named(function, inst) {
            moved.insert(inst);
        }
    }
    if moved.len() + 1 < aliases.len() {
        return None;
    }
    let lines =
        aliases.iter().filter_map(|&alias| function.as_inst(alias).filter(|it| moved.contains(it)));
    let lines = lines.map(|inst| own_lines(cx, inst)).collect::<Option<Vec<_>>>()?;
    let text = lines.iter().map(|&line| cx.text(line)).collect();
    let insertion = Edit { span: Span::empty(own_lines(cx, begin)?.end), text };
    Some(
        lines
            .into_iter()
            .map(|span| Edit { span, text: String::new() })
            .chain([insertion])
            .collect(),
    )
}

/// A store of a `phi` into the frame, in IR that has been split.
#[derive(Clone, Copy)]
pub(super) struct Spill {
    pub(super) phi: Value,
    address: FrameAddress,
    store: Inst,
}

/// The spills that directly follow the `phi`s of a block, if there are several.
pub(super) fn written_spills(
    function: &Function,
    module: &Module,
    block: Block,
) -> Option<Vec<Spill>> {
    let phis = Some(function.phis(block).count()).filter(|&count| count > 1)?;
    let is_phi = |value| {
        function
            .as_inst(value)
            .is_some_and(|it| function[it].opcode == Opcode::Phi && function[it].block == block)
    };
    let slot = |address| FrameAddress::of(function, module, address);
    let mut spills = Vec::new();
    for &inst in &function[block].insts[phis..] {
        match (function[inst].opcode, function.operands(inst)) {
            (Opcode::Store, [value, address]) if is_phi(value.value) => {
                let Some(address) = slot(address.value) else { break };
                spills.push(Spill { phi: value.value, address, store: inst });
            }
            (Opcode::Load, [address]) if spills.is_empty() && slot(address.value).is_some() => {}
            (Opcode::GetElementPtr, _) if function[inst].result.and_then(slot).is_some() => {}
            (opcode, _) if opcode == Opcode::DebugRecord || opcode.is_pad() => {}
            _ => break,
        }
    }
    spills.iter().any(|spill| spill.phi != spills[0].phi).then_some(spills)
}

pub(super) fn check_split(cx: &FunctionContext<'_>, sink: &mut Sink) {
    let function = cx.function;
    for written in function.blocks().filter_map(|block| written_spills(function, cx.module, block))
    {
        let mut sorted = written.clone();
        sorted.sort_by_key(|spill| function.as_inst(spill.phi));
        if written.iter().zip(&sorted).all(|(was, will_be)| was.store == will_be.store) {
            continue;
        }
        let mut phis: Vec<_> = sorted.iter().map(|spill| spill.phi).collect();
        phis.dedup();
        let message = format!(
            "{} are spilled at one point, in an unspecified order that here is not their own",
            listed(function, &phis),
        );
        let diagnostic = report(function, &phis, message, "also spilled there", sink);
        if let Some(edits) = reorder(cx, &written, &sorted) {
            diagnostic.fix(Fix::exact("Sort the spills by definition", edits));
        }
    }
}

/// Each store takes its address along, unless all the addresses come first.
fn reorder(cx: &FunctionContext<'_>, written: &[Spill], sorted: &[Spill]) -> Option<Vec<Edit>> {
    let offsets: FxHashSet<_> = written.iter().map(|spill| spill.address.offset).collect();
    let stay = written.iter().all(|spill| spill.address.inst < written[0].store);
    let lines = |spill: &Spill| {
        let store = own_lines(cx, spill.store)?;
        let address = spill.address.inst;
        if stay {
            return Some(store);
        }
        let is_private = cx.uses().of(cx.function[address].result?).len() == 1;
        let is_adjacent = address.as_u32() + 1 == spill.store.as_u32();
        (is_private && is_adjacent && is_named(cx.function, address))
            .then_some(own_lines(cx, address)?.cover(store))
    };
    let edits = written.iter().zip(sorted).map(|(was, will_be)| {
        Some(Edit { span: lines(was)?, text: cx.text(lines(will_be)?).to_owned() })
    });
    edits.collect::<Option<_>>().filter(|_| offsets.len() == written.len())
}

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use crate::fixture::{check, check_fix};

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

    #[test]
    fn split_spills_are_sorted_by_definition() {
        check_fix(
            r"
%job.Frame = type { ptr, ptr, i32, i32, i1 }
define void @job(i1 %which, ptr %frame) {
entry:
  br i1 %which, label %other, label %join
other:
  br label %join
join:
  %low = phi i32 [ 1, %entry ], [ 2, %other ]
  %high = phi i32 [ 3, %entry ], [ 4, %other ]
  %high.spill.addr = getelementptr inbounds %job.Frame, ptr %frame, i32 0, i32 3
  store i32 %high, ptr %high.spill.addr ; second
  %low.spill.addr = getelementptr inbounds %job.Frame, ptr %frame, i32 0, i32 2
  store i32 %low, ptr %low.spill.addr
  ret void
}",
            expect![[r#"
                Sort the spills by definition
                |  %low.spill.addr = getelementptr inbounds %job.Frame, ptr %frame, i32 0, i32 2
                |  store i32 %low, ptr %low.spill.addr
                |  %high.spill.addr = getelementptr inbounds %job.Frame, ptr %frame, i32 0, i32 3
                |  store i32 %high, ptr %high.spill.addr ; second
            "#]],
        );
    }
}
