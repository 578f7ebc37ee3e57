use ir::{Block, Inst, Opcode, Span};
use rustc_hash::FxHashMap;

use crate::{Edit, Fix, FunctionContext, Sink, layout, renumbering};

rule! {
    /// Something stands between a block's label and one of its `phi`s, such as a spill that a pass
    /// put straight after the `phi` that it saves. The fix moves it below the last `phi`.
    ///
    /// ```llvm
    /// define i32 @pair(ptr %out) {
    /// top:
    ///   br label %join
    /// join:
    ///   %p = phi i32 [ 1, %top ]
    ///   store i32 %p, ptr %out
    ///   %q = phi i32 [ 3, %top ]
    ///   ret i32 %q
    /// }
    /// ```
    pub(crate) const RULE = error("phi-not-first");
}

pub(super) fn check(cx: &FunctionContext<'_>, block: Block, last_phi: Inst, sink: &mut Sink) {
    let function = cx.function;
    let insts = &function[block].insts;
    let head = &insts[..insts.partition_point(|&inst| inst <= last_phi)];
    let is_phi = |inst: &Inst| function[*inst].opcode == Opcode::Phi;
    // A broken statement may be a `phi`; after a broken one that is no `phi`, a label may be lost.
    if head.iter().all(is_phi) || head.iter().any(|&inst| function[inst].opcode == Opcode::Invalid)
    {
        return;
    }
    let (phis, intruders): (Vec<Inst>, Vec<Inst>) = head.iter().copied().partition(is_phi);
    let late = phis[phis.partition_point(|&phi| phi < intruders[0])];
    let what = match function[intruders[0]].opcode {
        Opcode::DebugRecord => "a debug record".into(),
        opcode => format!("`{opcode}`"),
    };
    let span = Span::new(function[late].span.start, function[late].opcode_span.end);
    let message = format!("this `phi` comes after {what}, but `phi`s must be first in their block");
    let diagnostic = sink.report(RULE, span, message);
    for &intruder in &intruders {
        diagnostic.related(function[intruder].span, "this belongs below the last `phi`");
    }
    let moved =
        if intruders.len() == 1 { what } else { format!("{} instructions", intruders.len()) };
    let edits = move_below(cx, head, &phis, &intruders);
    diagnostic.fix(Fix::exact(format!("Move {moved} below the last `phi`"), edits));
}

fn move_below(
    cx: &FunctionContext<'_>,
    head: &[Inst],
    phis: &[Inst],
    intruders: &[Inst],
) -> Vec<Edit> {
    let (function, text) = (cx.function, cx.item.text);
    // Numbers must still rise, so the moved values trade theirs.
    let numbered = |inst: &Inst| {
        let result = function[*inst].result?;
        Some((result, function.number(result)?))
    };
    let new_order = phis.iter().chain(intruders).filter_map(numbered).map(|(value, _)| value);
    let numbers: FxHashMap<_, _> =
        new_order.zip(head.iter().filter_map(numbered).map(|it| it.1)).collect();
    let mut edits = renumbering::edits(function, &numbers, |operand| operand.value);
    edits.sort_by_key(|edit| edit.span);

    let (mut removals, mut lines) = (Vec::new(), Vec::new());
    for &intruder in intruders {
        let span = layout::with_comment(text, function[intruder].span);
        let [first, end] =
            [span.start, span.end].map(|at| edits.partition_point(|it| it.span.start < at));
        let relative = |edit: Edit| {
            Edit::new(
                Span::new(edit.span.start - span.start, edit.span.end - span.start),
                edit.text,
            )
        };
        let inside: Vec<_> = edits.drain(first..end).map(relative).collect();
        lines.push(Edit::apply(&text[span], &inside));
        removals.push(layout::remove(text, function[intruder].span));
    }
    edits.append(&mut removals);
    edits.extend(phis.last().map(|&last| layout::insert_after(text, function[last].span, &lines)));
    edits
}

#[test]
fn the_intruders_move_with_their_comments_and_trade_numbers() {
    let text = r"
define i32 @f(ptr %out) {
  br label %1
1:
  %2 = phi i32 [ 1, %0 ]
  %3 = add i32 %2, %4 ; needs the next one
  store i32 %3, ptr %out
  %4 = phi i32 [ 3, %0 ] ; last
; ^^^^^^^^ error: this `phi` comes after `add`, but `phi`s must be first in their block
  ret i32 %4
}";
    crate::fixture::check(text);
    crate::fixture::check_fix(
        text,
        expect_test::expect![[r#"
        Move 2 instructions below the last `phi`
        |  %3 = phi i32 [ 3, %0 ] ; last
        |  %4 = add i32 %2, %3 ; needs the next one
        |  store i32 %4, ptr %out
        |; ^^^^^^^^ error: this `phi` comes after `add`, but `phi`s must be first in their block
        |  ret i32 %3
    "#]],
    );
}
