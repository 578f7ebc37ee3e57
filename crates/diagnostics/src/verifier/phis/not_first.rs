use edit::FileEdit;
use edit::text::{numbering, statements};
use ir::{Block, Inst, Name, Opcode, Span};
use rustc_hash::FxHashMap;

use crate::fixes::Site;
use crate::{Edit, Fix, FunctionContext, Sink};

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
    let (phis, misplaced): (Vec<Inst>, Vec<Inst>) = head.iter().copied().partition(is_phi);
    let late = phis[phis.partition_point(|&phi| phi < misplaced[0])];
    let what = match function[misplaced[0]].opcode {
        Opcode::DebugRecord => "a debug record".into(),
        opcode => format!("`{opcode}`"),
    };
    let span = Span::new(function[late].span.start, function[late].opcode_span.end);
    let message = format!("this `phi` comes after {what}, but `phi`s must be first in their block");
    let diagnostic = sink.report(RULE, span, message);
    for &inst in &misplaced {
        diagnostic.related(function[inst].span, "this belongs below the last `phi`");
    }
    let moved =
        if misplaced.len() == 1 { what } else { format!("{} instructions", misplaced.len()) };
    let title = format!("Move {moved} below the last `phi`");
    diagnostic.fix(Fix::on_demand(title, function[last_phi].span, move_below_last_phi));
}

/// It edits the text, as the function may be broken in other ways too.
fn move_below_last_phi(site: &Site<'_>) -> Option<Vec<FileEdit>> {
    let (function, text, last_phi) = (site.cx.function, site.cx.item.text, site.inst()?);
    let insts = &function[function[last_phi].block].insts;
    let head = &insts[..insts.partition_point(|&inst| inst <= last_phi)];
    let (phis, misplaced): (Vec<Inst>, Vec<Inst>) =
        head.iter().partition(|&&inst| function[inst].opcode == Opcode::Phi);
    // Numbers must still rise, so the moved values trade theirs.
    let numbered = |inst: &Inst| {
        let result = function[*inst].result?;
        Some((result, function.number(result)?))
    };
    let new_order = phis.iter().chain(&misplaced).filter_map(numbered).map(|(value, _)| value);
    let numbers: FxHashMap<_, _> =
        new_order.zip(head.iter().filter_map(numbered).map(|it| Name::numbered(it.1))).collect();
    let mut edits = numbering::rename(text, function, &numbers);
    edits.sort_by_key(|edit| edit.span);

    let (mut removals, mut lines) = (Vec::new(), Vec::new());
    for &inst in &misplaced {
        let span = statements::with_comments(text, function[inst].span);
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
        removals.push(statements::remove(text, function[inst].span));
    }
    edits.append(&mut removals);
    edits.push(statements::insert_after(text, function[last_phi].span, &lines));
    Some(site.in_file(edits))
}

#[test]
fn misplaced_instructions_move_with_their_comments_and_trade_numbers() {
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
