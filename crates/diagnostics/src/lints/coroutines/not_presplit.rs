use analysis::coroutine::{Abi, Coroutine};
use edit::text::headers;
use ir::{AttributeKind, AttributePosition, Span};

use crate::{Edit, Fix, FunctionContext, Sink};

rule! {
    /// A function has `llvm.coro.id` and `llvm.coro.begin` but not the `presplitcoroutine`
    /// attribute, so `coro-split` skips it without a word and its intrinsics reach the back end.
    /// Since LLVM 15 the front end has to add it. Files with typed pointers are exempt, as older
    /// releases mark coroutines in other ways.
    ///
    /// ```llvm
    /// define ptr @job(ptr %memory) {
    ///   %id = call token @llvm.coro.id(i32 0, ptr null, ptr null, ptr null)
    ///   %handle = call ptr @llvm.coro.begin(token %id, ptr %memory)
    ///   ret ptr %handle
    /// }
    /// ```
    pub(crate) const RULE = warning("coro-not-presplit");
}

pub(super) fn check(cx: &FunctionContext<'_>, coroutine: &Coroutine, sink: &mut Sink) {
    let header = &cx.function.header;
    let (position, marker) = (AttributePosition::Function, AttributeKind::PresplitCoroutine);
    // `coro-early` marks the coroutines of the other ABIs itself.
    if coroutine.shape.abi != Abi::Switch
        || cx.module.dialect().has_typed_pointers()
        || header.signature().is_none()
        || cx.module.has_attribute(&header.attributes, position, marker)
    {
        return;
    }
    let message =
        format!("`@{}` lacks `presplitcoroutine`, so `coro-split` will skip it", header.name);
    let start =
        headers::attributes_start(cx.text(Span::new(0, cx.function.body_span.start)), header);
    let edit = Edit { span: Span::empty(start), text: " presplitcoroutine".into() };
    sink.report(RULE, header.name_span, message)
        .related(cx.function[coroutine.shape.begin].span, "this makes it a coroutine")
        .fix(Fix::guess("Add `presplitcoroutine`", vec![edit]));
}

#[test]
fn the_attribute_goes_where_attributes_may() {
    crate::fixture::check_fix(
        r#"
define ptr @job(ptr align(8) %memory) unnamed_addr addrspace(0) "coroutine.presplit"="1" {
  %id = call token @llvm.coro.id(i32 0, ptr null, ptr null, ptr null)
  %handle = call ptr @llvm.coro.begin(token %id, ptr %memory)
  ret ptr %handle
}"#,
        expect_test::expect![[r#"
            Add `presplitcoroutine` (a guess)
            |define ptr @job(ptr align(8) %memory) unnamed_addr addrspace(0) presplitcoroutine "coroutine.presplit"="1" {
        "#]],
    );
}

#[test]
fn marked_and_split_coroutines_are_quiet() {
    crate::fixture::check(
        r"
@parts = constant [1 x ptr] [ptr @grouped]
define ptr @grouped(ptr %memory) #0 {
  %id = call token @llvm.coro.id(i32 0, ptr null, ptr null, ptr null)
  %handle = call ptr @llvm.coro.begin(token %id, ptr %memory)
  ret ptr %handle
}
define ptr @split(ptr %memory) {
  %id = call token @llvm.coro.id(i32 0, ptr null, ptr null, ptr @parts)
  %handle = call ptr @llvm.coro.begin(token %id, ptr %memory)
  ret ptr %handle
}
attributes #0 = { presplitcoroutine }",
    );
}
