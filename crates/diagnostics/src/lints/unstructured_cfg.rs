use analysis::Unstructured;
use ir::{Block, Global, Module, Span};

use crate::{FunctionContext, Sink};

rule! {
    /// A function for a GPU has control flow that is not made of sequences, if-then, if-then-else
    /// and loops with one exit. Such targets need that form, so some later pass has to restructure
    /// the function. The hint marks one offending edge, and its fix is the built-in
    /// `structurize-cfg`. A function is for a GPU if its calling convention or the module's triple
    /// is that of AMDGPU, NVPTX, SPIR, SPIR-V, DirectX or Metal.
    ///
    /// ```llvm
    /// define amdgpu_kernel void @search(i1 %found, i1 %more) {
    /// entry:
    ///   br label %loop
    /// loop:
    ///   br i1 %found, label %done, label %next
    /// next:
    ///   br i1 %more, label %loop, label %done
    /// done:
    ///   ret void
    /// }
    /// ```
    pub(crate) const UNSTRUCTURED_CFG = hint("unstructured-cfg");
}

const ARCHITECTURES: [&str; 7] = ["amdgcn", "amdgpu", "r600", "nvptx", "spir", "dxil", "air64"];
const CONVENTIONS: [&str; 3] = ["amdgpu_", "ptx_", "spir_"];

pub(crate) fn is_for_gpu(module: &Module, function: &Global) -> bool {
    let has_convention = || {
        let convention = function.convention.keyword();
        CONVENTIONS.iter().any(|name| convention.starts_with(name))
    };
    ARCHITECTURES.iter().any(|name| module.triple().starts_with(name)) || has_convention()
}

pub(crate) fn check(cx: &FunctionContext<'_>, sink: &mut Sink) {
    let is_for_gpu = is_for_gpu(cx.module, &cx.function.header);
    // The edges of a broken function are not those that its author means.
    if !is_for_gpu || !cx.item.parsed.errors.is_empty() || sink.0.iter().any(|it| it.is_error()) {
        return;
    }
    let name = |block| cx.function.block_name(block);
    let (span, what) = match Unstructured::find(cx.function, cx.cfg()) {
        // The pass would decline it.
        None | Some(Unstructured::Terminator(_)) => return,
        Some(Unstructured::Switch(block)) => {
            let span = cx.function.terminator(block).map(|it| cx.function[it].opcode_span);
            (span.unwrap_or_default(), "a `switch` is not a two-way branch".to_owned())
        }
        Some(Unstructured::Irreducible(from, to)) => (
            edge_span(cx, (from, to)),
            format!("this edge to `{}` closes a cycle that has several entries", name(to)),
        ),
        Some(Unstructured::SecondLoopExit { edge, first }) => {
            let message = "unstructured control flow: this edge is a second exit from its loop";
            sink.report(UNSTRUCTURED_CFG, edge_span(cx, edge), message)
                .related(edge_span(cx, first), "the loop also exits here");
            return;
        }
        Some(Unstructured::Crossing(from, to)) => (
            edge_span(cx, (from, to)),
            format!("this edge joins another path at `{}` before its own branch ends", name(to)),
        ),
        Some(Unstructured::SecondEnd(from, to)) => (
            edge_span(cx, (from, to)),
            format!("the path through `{}` never joins the others", name(to)),
        ),
    };
    sink.report(UNSTRUCTURED_CFG, span, format!("unstructured control flow: {what}"));
}

fn edge_span(cx: &FunctionContext<'_>, (from, to): (Block, Block)) -> Span {
    let function = cx.function;
    let mut operands = function.terminator(from).into_iter().flat_map(|it| function.operands(it));
    let label = operands.find(|operand| operand.value == function[to].value);
    label.map_or_else(|| cx.block_span(from), |label| label.full_span())
}

#[test]
fn marks_one_offending_edge_in_functions_for_gpus() {
    crate::fixture::check(
        r"
define amdgpu_kernel void @two_exits(i1 %a, i1 %b) {
entry:
  br label %loop
loop:
  br i1 %a, label %done, label %next
  ;         ^^^^^^^^^^^ related: the loop also exits here
next:
  br i1 %b, label %loop, label %done
  ;                      ^^^^^^^^^^^ hint: unstructured control flow: this edge is a second exit from its loop
done:
  ret void
}
define ptx_kernel void @irreducible(i1 %a) {
entry:
  br i1 %a, label %left, label %right
left:
  br label %right
  ;  ^^^^^^^^^^^^ hint: unstructured control flow: this edge to `%right` closes a cycle that has several entries
right:
  br i1 %a, label %left, label %done
done:
  ret void
}
define spir_func void @either(i1 %a, i1 %b) {
entry:
  br i1 %a, label %then, label %second
second:
  br i1 %b, label %then, label %done
  ;         ^ hint: unstructured control flow: this edge joins another path at `%then` before its own branch ends
then:
  br label %done
done:
  ret void
}
define spir_func void @structured(i1 %a) {
entry:
  br i1 %a, label %loop, label %done
loop:
  br i1 %a, label %loop, label %done
done:
  ret void
}
define void @for_a_cpu(i1 %a) {
  br i1 %a, label %1, label %2
1:
  ret void
2:
  ret void
}",
    );
}

#[test]
fn the_triple_makes_every_function_one_for_a_gpu() {
    crate::fixture::check(
        r#"
target triple = "nvptx64-nvidia-cuda"
define void @returns(i1 %a) {
  br i1 %a, label %1, label %2
  ;         ^ hint: unstructured control flow: the path through `%1` never joins the others
1:
  ret void
2:
  ret void
}
define void @switches(i8 %a) {
  switch i8 %a, label %1 []
; ^^^^^^ hint: unstructured control flow: a `switch` is not a two-way branch
1:
  ret void
}"#,
    );
}
