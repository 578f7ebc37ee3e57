//! The rules about coroutines, which share one analysis of the frame.

pub(crate) mod escaped_alloca;
pub(crate) mod frame_underaligned;
pub(crate) mod late_lifetime_end;
pub(crate) mod not_presplit;
pub(crate) mod spill_order;

use analysis::coroutine::Coroutine;

use crate::{FunctionContext, Sink};

pub(crate) fn check(cx: &FunctionContext<'_>, sink: &mut Sink) {
    let Some(coroutine) = Coroutine::compute(cx.function, cx.module) else {
        return spill_order::split::check(cx, sink);
    };
    spill_order::check(cx, &coroutine, sink);
    not_presplit::check(cx, &coroutine, sink);
    escaped_alloca::check(cx, &coroutine, sink);
    if let Ok(frame) = coroutine.frame(cx.function, cx.module) {
        frame_underaligned::check(cx, &coroutine, &frame, sink);
        late_lifetime_end::check(cx, &coroutine, &frame, sink);
    }
}
