use std::cmp::Reverse;

use analysis::coroutine::{Content, Coroutine, Frame, InFrame, Place};

use crate::{FunctionContext, Sink};

rule! {
    /// An alloca of 256 bytes or more is last used before a suspend, and is in the coroutine's frame
    /// only because its `llvm.lifetime.end` comes after it. End its lifetime before the suspend and
    /// it stays on the stack. An alloca whose address escapes is not reported, since whoever has the
    /// address may use it while the coroutine is suspended. The 20 largest of a function are reported.
    ///
    /// ```llvm
    /// define ptr @job(ptr %memory) presplitcoroutine {
    ///   %scratch = alloca [4096 x i8]
    ///   %id = call token @llvm.coro.id(i32 0, ptr null, ptr null, ptr null)
    ///   %handle = call ptr @llvm.coro.begin(token %id, ptr %memory)
    ///   call void @llvm.lifetime.start.p0(ptr %scratch)
    ///   store i8 0, ptr %scratch
    ///   %state = call i8 @llvm.coro.suspend(token none, i1 false)
    ///   call void @llvm.lifetime.end.p0(ptr %scratch)
    ///   ret ptr %handle
    /// }
    /// ```
    pub(crate) const RULE = info("coro-late-lifetime-end");
}

const LARGE: u64 = 256;
/// Each saving takes a layout of its own.
const MAX_REPORTS: usize = 20;

pub(super) fn check(
    cx: &FunctionContext<'_>,
    coroutine: &Coroutine,
    frame: &Frame,
    sink: &mut Sink,
) {
    let function = cx.function;
    let mut large: Vec<_> = frame.slots.iter().filter(|slot| slot.size >= LARGE).collect();
    large.sort_by_key(|slot| Reverse(slot.size));
    let late = large.into_iter().filter_map(|slot| {
        let Content::Value(alloca) = slot.content else { return None };
        let Place::Frame(InFrame::EndsLate { suspend, end, escape: None }) =
            coroutine.place(alloca)?
        else {
            return None;
        };
        let smaller = coroutine.frame_without(function, cx.module, Some(alloca)).ok()?;
        Some((alloca, suspend, end, frame.size.saturating_sub(smaller.size)))
    });
    for (alloca, suspend, end, saved) in late.take(MAX_REPORTS) {
        let message = format!(
            "only this late `lifetime.end` keeps `{}` in the frame; ending it before the suspend \
             would save {saved} bytes",
            function.local(alloca),
        );
        sink.report(RULE, function[end].span, message)
            .related(function[suspend].span, "nothing uses it after this suspend");
    }
}

#[test]
fn only_a_large_alloca_that_nothing_can_use_later_is_reported() {
    crate::fixture::check(
        r"
declare void @touch(ptr nocapture)
declare void @read_later(ptr)
define ptr @job(ptr %memory) presplitcoroutine {
entry:
  %late = alloca [4096 x i8]
  %used = alloca [4096 x i8]
  %handed = alloca [4096 x i8]
  %exchanged = alloca [4096 x i8]
  %small = alloca [16 x i8]
  %id = call token @llvm.coro.id(i32 0, ptr null, ptr null, ptr null)
  %handle = call ptr @llvm.coro.begin(token %id, ptr %memory)
  call void @llvm.lifetime.start.p0(ptr %late)
  call void @llvm.lifetime.start.p0(ptr %used)
  call void @llvm.lifetime.start.p0(ptr %small)
  call void @llvm.lifetime.start.p0(ptr %handed)
  call void @llvm.lifetime.start.p0(ptr %exchanged)
  call void @read_later(ptr %handed)
  %old = atomicrmw xchg ptr %memory, ptr %exchanged seq_cst
  call void @touch(ptr %late)
  call void @touch(ptr %used)
  call void @touch(ptr %small)
  %state = call i8 @llvm.coro.suspend(token none, i1 false)
  call void @touch(ptr %used)
  call void @llvm.lifetime.end.p0(ptr %late)
; ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^ info: only this late `lifetime.end` keeps `%late` in the frame; ending it before the suspend would save 4096 bytes
  call void @llvm.lifetime.end.p0(ptr %used)
  call void @llvm.lifetime.end.p0(ptr %small)
  call void @llvm.lifetime.end.p0(ptr %handed)
  call void @llvm.lifetime.end.p0(ptr %exchanged)
  ret ptr %handle
}",
    );
}
