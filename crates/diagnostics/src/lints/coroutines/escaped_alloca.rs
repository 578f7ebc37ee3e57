use analysis::coroutine::{Coroutine, OnStack, Place};

use crate::{FunctionContext, Sink};

rule! {
    /// An alloca can be used after a suspend, but LLVM 22's `coro-split` leaves it on the stack,
    /// where it is gone once the coroutine has suspended. That pass loses track of an address at
    /// `cmpxchg`, `atomicrmw`, `freeze`, an operand bundle, or an extraction from an aggregate or
    /// vector. Put `llvm.lifetime.start` and `llvm.lifetime.end` around the time that the alloca is
    /// needed, and it goes into the frame. The built-in `coro-split` puts it there in any case.
    ///
    /// ```llvm
    /// define ptr @job(ptr %memory, ptr %queue) presplitcoroutine {
    ///   %node = alloca i64
    ///   %id = call token @llvm.coro.id(i32 0, ptr null, ptr null, ptr null)
    ///   %handle = call ptr @llvm.coro.begin(token %id, ptr %memory)
    ///   %last = atomicrmw xchg ptr %queue, ptr %node acq_rel
    ///   %state = call i8 @llvm.coro.suspend(token none, i1 false)
    ///   ret ptr %handle
    /// }
    /// ```
    pub(crate) const RULE = warning("coro-escaped-alloca");
}

pub(super) fn check(cx: &FunctionContext<'_>, coroutine: &Coroutine, sink: &mut Sink) {
    let function = cx.function;
    for alloca in function.locals() {
        let Some(Place::Stack(OnStack::Overlooked { at })) = coroutine.place(alloca) else {
            continue;
        };
        let message = format!(
            "`{}` outlives a suspend, but LLVM 22's `coro-split` misses that its address escapes \
             in this `{}`, and leaves it on the stack",
            function.local(alloca),
            function[at].opcode,
        );
        sink.report(RULE, function[at].span, message)
            .related(cx.definition_span(alloca), "lifetime markers would put this in the frame");
    }
}

#[test]
fn only_an_escape_before_a_suspend_is_reported() {
    crate::fixture::check(
        r"
define ptr @job(ptr %memory, ptr %queue) presplitcoroutine {
  %node = alloca i64
  %counter = alloca i64
  %marked = alloca i64
  %late = alloca i64
  %id = call token @llvm.coro.id(i32 0, ptr null, ptr null, ptr null)
  %handle = call ptr @llvm.coro.begin(token %id, ptr %memory)
  cmpxchg ptr %queue, ptr null, ptr %node seq_cst seq_cst
; ^ warning: `%node` outlives a suspend, but LLVM 22's `coro-split` misses that its address escapes in this `cmpxchg`, and leaves it on the stack
  atomicrmw add ptr %counter, i64 1 seq_cst
  call void @llvm.lifetime.start.p0(ptr %marked)
  atomicrmw xchg ptr %queue, ptr %marked seq_cst
  %state = call i8 @llvm.coro.suspend(token none, i1 false)
  call void @llvm.lifetime.end.p0(ptr %marked)
  atomicrmw xchg ptr %queue, ptr %late seq_cst
  ret ptr %handle
}",
    );
}
