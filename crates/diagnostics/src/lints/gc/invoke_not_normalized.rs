use analysis::{has_statepoint_strategy, is_projection, needs_statepoint};
use edit::FileEdit;
use edit::ir::Place;
use ir::{Block, Function, Inst, Intrinsic, Opcode, Span, Type};

use crate::fixes::Site;
use crate::{Fix, FunctionContext, Severity, Sink};

rule! {
    /// The `gc.result` and `gc.relocate` calls of an `invoke` need a block that only that invoke
    /// leads to. It is an *error* when one stands in a block that can be reached without it, and a
    /// *hint* when an ordinary invoke in a function with a statepoint strategy shares a destination,
    /// which must be split before it can become a statepoint. The fix splits the edge.
    ///
    /// ```llvm
    /// declare i64 @work()
    /// declare i32 @personality(...)
    /// define i64 @f(i1 %wanted) gc "statepoint-example" personality ptr @personality {
    /// entry:
    ///   br i1 %wanted, label %call, label %join
    /// call:
    ///   %token = invoke token (i64, i32, ptr, i32, i32, ...) @llvm.experimental.gc.statepoint.p0(
    ///       i64 0, i32 0, ptr elementtype(i64 ()) @work, i32 0, i32 0, i32 0, i32 0)
    ///       to label %join unwind label %thrown
    /// join:
    ///   %chosen = phi i64 [ 0, %entry ], [ %result, %call ]
    ///   %result = call i64 @llvm.experimental.gc.result.i64(token %token)
    ///   ret i64 %chosen
    /// thrown:
    ///   %pad = landingpad token cleanup
    ///   ret i64 -1
    /// }
    /// ```
    pub(crate) const RULE = error("invoke-not-normalized");
}

pub(crate) fn check(cx: &FunctionContext<'_>, sink: &mut Sink) {
    let function = cx.function;
    if function.header.gc.is_none() {
        return;
    }
    let has_strategy = has_statepoint_strategy(function);
    for invoke in function.blocks().filter_map(|block| function.terminator(block)) {
        let from = function[invoke].block;
        let (Opcode::Invoke, &[normal, unwind]) =
            (function[invoke].opcode, cx.cfg().successors(from))
        else {
            continue;
        };
        if has_strategy && needs_statepoint(cx.module, function, invoke) {
            check_destinations(cx, invoke, [normal, unwind], sink);
        } else {
            check_normal_projections(cx, invoke, normal, sink);
        }
    }
    for pad in function.blocks().filter_map(|block| function.first_non_phi(block)) {
        if function[pad].opcode == Opcode::LandingPad {
            check_unwind_projections(cx, pad, sink);
        }
    }
}

/// Whether `inst` is a `gc.result` or `gc.relocate` that can be reached without its invoke. That
/// is the cause of what its token and its result then fail to dominate.
pub(crate) fn is_stranded(cx: &FunctionContext<'_>, inst: Inst) -> bool {
    let function = cx.function;
    let token = function.arguments(inst).first().filter(|_| is_projection(function, inst));
    let invoke = token.and_then(|token| function.as_inst(token.value));
    invoke.filter(|&invoke| function[invoke].opcode == Opcode::Invoke).is_some_and(|invoke| {
        let (from, block) = (function[invoke].block, function[inst].block);
        cx.cfg().is_reachable(block)
            && cx.cfg().successors(from).first().is_some_and(|&normal| {
                !cx.dominators().edge_dominates(cx.cfg(), from, normal, block)
            })
    })
}

fn projections<'a>(cx: &'a FunctionContext<'_>, of: Inst) -> impl Iterator<Item = Inst> + 'a {
    let uses = cx.function[of].result.map_or(&[][..], |token| cx.uses().of(token));
    uses.iter().map(|used| used.inst).filter(|&inst| is_projection(cx.function, inst))
}

fn check_normal_projections(
    cx: &FunctionContext<'_>,
    invoke: Inst,
    normal: Block,
    sink: &mut Sink,
) {
    let function = cx.function;
    let stranded: Vec<_> = projections(cx, invoke).filter(|&it| is_stranded(cx, it)).collect();
    let Some((&first, others)) = stranded.split_first() else { return };
    let message = format!(
        "this `{}` is in `{}`, which can be reached without returning from its invoke",
        projection_name(function, first),
        cx.function.block_name(function[first].block),
    );
    let diagnostic = sink.report(RULE, token_span(function, first), message);
    diagnostic.related(function[invoke].opcode_span, "the invoke");
    for &other in others {
        diagnostic.related(token_span(function, other), "so is this");
    }
    // On the edge they reach only the `phi`s at its end.
    let can_move = |&inst: &Inst| {
        let uses = function[inst].result.map_or(&[][..], |result| cx.uses().of(result));
        uses.iter().all(|used| {
            function[used.inst].block == normal
                && function.incoming_block(used.inst, used.operand) == Some(function[invoke].block)
        })
    };
    if stranded.iter().all(can_move) {
        let title = format!("Split the edge to `{}`", function.block_name(normal));
        diagnostic.fix(Fix::on_demand(title, function[invoke].span, split_normal_edge));
    }
}

/// Gives the invoke a block of its own to return to, and moves its stranded projections there.
fn split_normal_edge(site: &Site<'_>) -> Option<Vec<FileEdit>> {
    let (cx, invoke) = (site.cx, site.inst()?);
    let from = cx.function[invoke].block;
    let &[normal, unwind] = cx.cfg().successors(from) else { return None };
    (normal != unwind).then_some(())?;
    site.change(|editor| {
        let name = editor.derived_name(cx.function[from].value, "normal");
        let middle = editor.split_edge(from, normal, &name);
        for stranded in projections(cx, invoke).filter(|&it| is_stranded(cx, it)) {
            editor.move_to(stranded, Place::End(middle));
        }
    })
}

fn split_landing_pad(site: &Site<'_>) -> Option<Vec<FileEdit>> {
    let (cx, pad) = (site.cx, site.inst()?);
    site.change(|editor| _ = editor.split_landing_pad(pad, cx.cfg(), cx.uses()))
}

fn check_unwind_projections(cx: &FunctionContext<'_>, pad: Inst, sink: &mut Sink) {
    let (function, block) = (cx.function, cx.function[pad].block);
    let predecessors = cx.cfg().predecessors(block);
    let is_shared = predecessors.iter().any(|&from| from != predecessors[0]);
    let Some(first) = is_shared.then(|| projections(cx, pad).next()).flatten() else { return };
    let message = format!(
        "this `{}` cannot tell which statepoint it belongs to, as several unwind to `{}`",
        projection_name(function, first),
        cx.function.block_name(block),
    );
    let diagnostic = sink.report(RULE, token_span(function, first), message);
    for invoke in predecessors.iter().filter_map(|&from| function.terminator(from)) {
        diagnostic.related(function[invoke].opcode_span, "unwinds there");
    }
}

/// Where a `gc.result` or `gc.relocate` names its statepoint.
fn token_span(function: &Function, projection: Inst) -> Span {
    function.arguments(projection).first().map_or(function[projection].span, |token| token.span)
}

fn projection_name(function: &Function, projection: Inst) -> &'static str {
    if function.intrinsic(projection) == Some(Intrinsic::GcResult) {
        "gc.result"
    } else {
        "gc.relocate"
    }
}

fn check_destinations(
    cx: &FunctionContext<'_>,
    invoke: Inst,
    [normal, unwind]: [Block; 2],
    sink: &mut Sink,
) {
    let function = cx.function;
    let pad =
        function.first_non_phi(unwind).filter(|&it| function[it].opcode == Opcode::LandingPad);
    let Some(labels) = function.as_call(invoke).and_then(|it| it.destinations()) else { return };
    for (to, label) in [(normal, labels.0.span), (unwind, labels.1.span)] {
        let predecessors = cx.cfg().predecessors(to);
        if predecessors.len() == 1 || to == unwind && pad.is_none() {
            continue;
        }
        let name = cx.function.block_name(to);
        let message = format!(
            "`{name}` has other predecessors, so this edge must be split before the invoke can \
             become a statepoint"
        );
        let diagnostic = sink.report(RULE, label, message).severity(Severity::Hint);
        let title = format!("Split the edge to `{name}`");
        // No `phi` can merge tokens.
        let is_used =
            |pad: Inst| function[pad].result.is_some_and(|it| !cx.uses().of(it).is_empty());
        let fix = match pad.filter(|_| to == unwind) {
            Some(pad) if function[pad].ty == Type::TOKEN && is_used(pad) => continue,
            Some(pad) => Fix::on_demand(title, function[pad].span, split_landing_pad),
            None => Fix::on_demand(title, function[invoke].span, split_normal_edge),
        };
        // Valid IR is not for `check --fix` to rewrite.
        diagnostic.fix(fix.exact_if(false));
    }
}

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use crate::fixture::{check, check_fix};

    const STATEPOINT: &str = "invoke token (i64, i32, ptr, i32, i32, ...) \
        @llvm.experimental.gc.statepoint.p0(i64 0, i32 0, ptr elementtype(i64 ()) @work, i32 0, \
        i32 0, i32 0, i32 0)";

    fn function(body: &str) -> String {
        format!(
            "declare i64 @work()
declare i32 @personality(...)
define i64 @f(i1 %c, ptr addrspace(1) %object) gc \"statepoint-example\" personality ptr @personality {{{}
}}",
            body.replace("STATEPOINT", STATEPOINT)
        )
    }

    #[test]
    fn a_stranded_result_moves_onto_its_edge() {
        let text = function(
            "
entry:
  br i1 %c, label %call, label %join
call:
  %token = STATEPOINT
      to label %join unwind label %thrown ; may throw
join:
  %chosen = phi i64 [ 0, %entry ], [ %result, %call ]
  %result = call i64 @llvm.experimental.gc.result.i64(token %token) ; the answer
  ;                                                         ^^^^^^ error: this `gc.result` is in `%join`, which can be reached without returning from its invoke
  ret i64 %chosen
thrown:
  %pad = landingpad token cleanup
  ret i64 -1",
        );
        check(&text);
        check_fix(
            &text,
            expect![[r#"
                Split the edge to `%join`
                |      to label %call.normal unwind label %thrown ; may throw
                |
                |call.normal:
                |  %result = call i64 @llvm.experimental.gc.result.i64(token %token) ; the answer
                |  br label %join
                |join:
                |  %chosen = phi i64 [ 0, %entry ], [ %result, %call.normal ]
            "#]],
        );
    }

    #[test]
    fn a_relocate_needs_a_pad_of_its_own() {
        check(&function(
            r#"
entry:
  %first = STATEPOINT [ "gc-live"(ptr addrspace(1) %object) ] to label %next unwind label %thrown
next:
  %second = STATEPOINT to label %done unwind label %thrown
done:
  %result = call i64 @llvm.experimental.gc.result.i64(token %second)
  ret i64 %result
thrown:
  %pad = landingpad token cleanup
  %moved = call ptr addrspace(1) @llvm.experimental.gc.relocate.p1(token %pad, i32 0, i32 0)
  ;                                                                      ^^^^ error: this `gc.relocate` cannot tell which statepoint it belongs to, as several unwind to `%thrown`
  ret i64 -1"#,
        ));
    }

    #[test]
    fn the_phi_for_a_pad_goes_above_a_debug_record() {
        let text = function(
            "
  invoke i64 @work() to label %next unwind label %thrown
next:
  invoke i64 @work() to label %done unwind label %thrown
done:
  ret i64 0
thrown:
  call void @llvm.dbg.value(metadata i32 0, metadata !{}, metadata !DIExpression())
  %pad = landingpad i32 cleanup
  resume i32 %pad",
        );
        check_fix(
            &text,
            expect![[r#"
            Split the edge to `%thrown` (a guess)
            |  invoke i64 @work() to label %next unwind label %unwind
            |
            |unwind:
            |  %pad.own = landingpad i32 cleanup
            |  br label %thrown
            |next:
            |  invoke i64 @work() to label %done unwind label %next.unwind
            |
            |next.unwind:
            |  %pad.own1 = landingpad i32 cleanup
            |  br label %thrown
            |done:
            |  ret i64 0
            |thrown:
            |  %pad = phi i32 [ %pad.own, %unwind ], [ %pad.own1, %next.unwind ]
            |  call void @llvm.dbg.value(metadata i32 0, metadata !{}, metadata !DIExpression())
            Split the edge to `%thrown` (a guess)
            |  invoke i64 @work() to label %next unwind label %unwind
            |
            |unwind:
            |  %pad.own = landingpad i32 cleanup
            |  br label %thrown
            |next:
            |  invoke i64 @work() to label %done unwind label %next.unwind
            |
            |next.unwind:
            |  %pad.own1 = landingpad i32 cleanup
            |  br label %thrown
            |done:
            |  ret i64 0
            |thrown:
            |  %pad = phi i32 [ %pad.own, %unwind ], [ %pad.own1, %next.unwind ]
            |  call void @llvm.dbg.value(metadata i32 0, metadata !{}, metadata !DIExpression())
        "#]],
        );
    }

    #[test]
    fn a_pad_that_goes_leaves_its_comments() {
        let text = function(
            "
first:
  invoke i64 @work() to label %second unwind label %thrown
second:
  invoke i64 @work() to label %done unwind label %thrown
done:
  ret i64 0
thrown:
  %pad = landingpad token ; keep me
          cleanup ; and me
  ret i64 -1",
        );
        check_fix(
            &text,
            expect![[r#"
            Split the edge to `%thrown` (a guess)
            |  invoke i64 @work() to label %second unwind label %first.unwind
            |
            |first.unwind:
            |  %pad.own = landingpad token ; keep me
            |          cleanup
            |  br label %thrown
            |second:
            |  invoke i64 @work() to label %done unwind label %second.unwind
            |
            |second.unwind:
            |  %pad.own1 = landingpad token ; keep me
            |          cleanup
            |  br label %thrown
            |done:
            |  ret i64 0
            |thrown:
            |  ; keep me
            |  ; and me
            Split the edge to `%thrown` (a guess)
            |  invoke i64 @work() to label %second unwind label %first.unwind
            |
            |first.unwind:
            |  %pad.own = landingpad token ; keep me
            |          cleanup
            |  br label %thrown
            |second:
            |  invoke i64 @work() to label %done unwind label %second.unwind
            |
            |second.unwind:
            |  %pad.own1 = landingpad token ; keep me
            |          cleanup
            |  br label %thrown
            |done:
            |  ret i64 0
            |thrown:
            |  ; keep me
            |  ; and me
        "#]],
        );
    }

    #[test]
    fn shared_destinations_of_ordinary_invokes_are_split() {
        let text = function(
            r#"
  %1 = invoke i64 @work() to label %"call again" unwind label %thrown
"call again":
  invoke i64 @work() to label %"call again" unwind label %thrown
thrown:
  %code = phi i64 [ 1, %0 ], [ %1, %"call again" ]
  %3 = landingpad { ptr, i32 } cleanup
  resume { ptr, i32 } %3"#,
        );
        check_fix(
            &text,
            expect![[r#"
                Split the edge to `%"call again"` (a guess)
                |  %1 = invoke i64 @work() to label %normal unwind label %thrown
                |
                |normal:
                |  br label %"call again"
                Split the edge to `%thrown` (a guess)
                |  %1 = invoke i64 @work() to label %"call again" unwind label %unwind
                |
                |unwind:
                |  %own = landingpad { ptr, i32 } cleanup
                |  br label %thrown
                |"call again":
                |  invoke i64 @work() to label %"call again" unwind label %"call again.unwind"
                |
                |"call again.unwind":
                |  %own1 = landingpad { ptr, i32 } cleanup
                |  br label %thrown
                |thrown:
                |  %code = phi i64 [ 1, %unwind ], [ %1, %"call again.unwind" ]
                |  %3 = phi { ptr, i32 } [ %own, %unwind ], [ %own1, %"call again.unwind" ]
                Split the edge to `%"call again"` (a guess)
                |  invoke i64 @work() to label %"call again.normal" unwind label %thrown
                |
                |"call again.normal":
                |  br label %"call again"
                Split the edge to `%thrown` (a guess)
                |  %1 = invoke i64 @work() to label %"call again" unwind label %unwind
                |
                |unwind:
                |  %own = landingpad { ptr, i32 } cleanup
                |  br label %thrown
                |"call again":
                |  invoke i64 @work() to label %"call again" unwind label %"call again.unwind"
                |
                |"call again.unwind":
                |  %own1 = landingpad { ptr, i32 } cleanup
                |  br label %thrown
                |thrown:
                |  %code = phi i64 [ 1, %unwind ], [ %1, %"call again.unwind" ]
                |  %3 = phi { ptr, i32 } [ %own, %unwind ], [ %own1, %"call again.unwind" ]
            "#]],
        );
    }
}
