use ir::Block;

use crate::{FunctionContext, Sink};

rule! {
    /// A flow block branches on a constant so that its loop never repeats. LLVM's `structurizecfg`
    /// does this to a loop with several exits unless `unify-loop-exits` runs first, and the
    /// program then leaves the loop after one round. The related places are the entries of the
    /// `phi`s that wait for the dead edge.
    ///
    /// ```llvm
    /// define i32 @count() {
    /// start:
    ///   br label %loop
    /// loop:
    ///   %i = phi i32 [ 0, %start ], [ %next, %Flow ]
    ///   %next = add i32 %i, 1
    ///   br label %Flow
    /// Flow:
    ///   br i1 true, label %done, label %loop
    /// done:
    ///   ret i32 %next
    /// }
    /// ```
    pub(crate) const RULE = warning("constant-loop-exit");
}

pub(crate) fn check(cx: &FunctionContext<'_>, sink: &mut Sink) {
    let function = cx.function;
    for block in function.blocks() {
        let Some(branch) = function.terminator(block).and_then(|it| function.as_branch(it)) else {
            continue;
        };
        let Some(condition) = branch.condition() else { continue };
        let Some(constant) = function.as_int(condition.value) else { continue };
        let Some(header) = branch.target(constant == 0) else { continue };
        if branch.target(true) == branch.target(false)
            || !analysis::is_flow_block(function, block)
            || !is_only_latch(cx, block, header)
        {
            continue;
        }
        let name = cx.function.block_name(header);
        let message = format!("this branch is constant, so the loop at `{name}` never repeats");
        let diagnostic = sink.report(RULE, condition.span, message);
        for phi in function.phis(header) {
            let entry = function.incoming_from(phi, block);
            if let (Some(entry), Some(result)) = (entry, function[phi].result) {
                diagnostic.related(
                    entry.span,
                    format!("`{}` never gets this value", function.local(result)),
                );
            }
        }
    }
}

fn is_only_latch(cx: &FunctionContext<'_>, block: Block, header: Block) -> bool {
    let is_latch =
        |&&from: &&Block| cx.cfg().is_reachable(from) && cx.dominators().dominates(header, from);
    cx.cfg().predecessors(header).iter().filter(is_latch).eq([&block])
}

#[test]
fn only_a_dead_back_edge_of_a_flow_block_is_reported() {
    crate::fixture::check(
        r"
define void @f() {
start:
  br label %loop
loop:
  %i = phi i32 [ 0, %start ], [ 1, %Flow ]
  ;                             ^ related: `%i` never gets this value
  br label %Flow
Flow:
  br i1 true, label %plain, label %loop
  ;     ^^^^ warning: this branch is constant, so the loop at `%loop` never repeats
plain:
  br i1 true, label %Flow1, label %plain
Flow1:
  br i1 false, label %done, label %Flow1
done:
  ret void
}",
    );
}
