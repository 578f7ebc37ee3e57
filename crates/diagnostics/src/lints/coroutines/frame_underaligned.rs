use analysis::coroutine::{Content, Coroutine, Frame, argument, strip_pointer_casts};
use ir::{AttributeKind, AttributePosition, Inst, Intrinsic, Opcode, Type};
use rustc_hash::FxHashSet;

use crate::{FunctionContext, Sink};

rule! {
    /// A coroutine's frame needs more alignment than its allocator promises, and the function never
    /// asks `llvm.coro.align` for it, so a slot can be misaligned at run time. The promise is the
    /// first argument of `llvm.coro.id`, where 0 means twice the size of a pointer, or else what
    /// the allocating call states. Pass `llvm.coro.align` to an aligned allocator.
    ///
    /// ```llvm
    /// declare ptr @malloc(i64)
    /// define ptr @job() presplitcoroutine {
    ///   %promise = alloca i64, align 64
    ///   %id = call token @llvm.coro.id(i32 0, ptr %promise, ptr null, ptr null)
    ///   %size = call i64 @llvm.coro.size.i64()
    ///   %memory = call ptr @malloc(i64 %size)
    ///   %handle = call ptr @llvm.coro.begin(token %id, ptr %memory)
    ///   ret ptr %handle
    /// }
    /// ```
    pub(crate) const RULE = warning("coro-frame-underaligned");
}

pub(super) fn check(
    cx: &FunctionContext<'_>,
    coroutine: &Coroutine,
    frame: &Frame,
    sink: &mut Sink,
) {
    let (function, shape) = (cx.function, &coroutine.shape);
    let stated =
        argument(function, shape.id, "align").and_then(|align| function.as_unsigned(align));
    let usual = 2 * cx.module.size_of(Type::PTR).unwrap_or_default();
    let promised = stated.filter(|&align| align != 0).unwrap_or(usual);
    if frame.align <= promised
        || function.mentioned_intrinsics().any(|it| it == Intrinsic::CoroAlign)
    {
        return;
    }
    let Some(allocation) =
        allocations(cx, shape.begin).find(|&call| !aligns(cx, call, frame.align))
    else {
        return;
    };
    let message = format!(
        "the frame needs {}-byte alignment, but this allocation promises {promised} and \
         `llvm.coro.align` is not consulted",
        frame.align,
    );
    let diagnostic = sink.report(RULE, function[allocation].span, message);
    let culprit = frame.slots.iter().find(|slot| slot.align == frame.align);
    if let Some(Content::Value(value)) = culprit.map(|slot| slot.content) {
        let message =
            format!("`{}` is in the frame, aligned to {}", function.local(value), frame.align);
        diagnostic.related(function.definition(value), message);
    }
}

/// The calls whose results become the frame as they are. Any arithmetic may be aligning them.
fn allocations(cx: &FunctionContext<'_>, begin: Inst) -> impl Iterator<Item = Inst> {
    let function = cx.function;
    let mut seen = FxHashSet::default();
    let mut pending = Vec::from_iter(argument(function, begin, "memory"));
    std::iter::from_fn(move || {
        loop {
            let source = function.as_inst(strip_pointer_casts(function, pending.pop()?));
            let Some(inst) = source.filter(|&inst| seen.insert(inst)) else { continue };
            match function[inst].opcode {
                Opcode::Phi | Opcode::Select => {
                    pending.extend(function.operands(inst).iter().map(|operand| operand.value));
                }
                Opcode::Call | Opcode::Invoke
                    if !function.callee(inst).is_some_and(|name| name.is_intrinsic()) =>
                {
                    return Some(inst);
                }
                _ => {}
            }
        }
    })
}

/// Whether the result is declared aligned, or an argument beside the size looks like the alignment.
fn aligns(cx: &FunctionContext<'_>, call: Inst, needed: u64) -> bool {
    let function = cx.function;
    let mut attributes = cx.module.call_attributes(function, call, AttributePosition::Return);
    let arguments = function.arguments(call);
    let mut constants =
        arguments.iter().filter_map(|argument| function.as_unsigned(argument.value));
    attributes.any(|it| it.kind == AttributeKind::Align && it.int() >= Some(needed))
        || arguments.len() > 1 && constants.any(|align| align.is_power_of_two() && align >= needed)
}

#[test]
fn any_promise_of_enough_alignment_will_do() {
    let coroutine = |name: &str, promised: u32, allocation: &str| {
        format!(
            "define ptr @{name}() presplitcoroutine {{
  %promise = alloca i64, align 64
  %id = call token @llvm.coro.id(i32 {promised}, ptr %promise, ptr null, ptr null)
  {allocation}
  %handle = call ptr @llvm.coro.begin(token %id, ptr %memory)
  ret ptr %handle
}}
"
        )
    };
    let too_little = "%memory = call ptr @aligned_alloc(i64 32, i64 192)
; ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^ warning: the frame needs 64-byte alignment, but this allocation promises 16 and `llvm.coro.align` is not consulted";
    let asking = "%align = call i64 @llvm.coro.align.i64()
  %memory = call ptr @aligned_alloc(i64 %align, i64 192)";
    crate::fixture::check(
        &[
            "declare ptr @malloc(i64)\ndeclare ptr @aligned_alloc(i64, i64)\n".to_owned(),
            coroutine("too_little", 0, too_little),
            coroutine("asking", 0, asking),
            coroutine("by_id", 64, "%memory = call ptr @malloc(i64 192)"),
            coroutine("by_attribute", 0, "%memory = call align 64 ptr @malloc(i64 192)"),
            coroutine("by_argument", 0, "%memory = call ptr @aligned_alloc(i64 64, i64 192)"),
        ]
        .concat(),
    );
}
