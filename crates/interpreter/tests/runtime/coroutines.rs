//! A coroutine against a split that is written by hand, and against broken copies of that split.

use expect_test::{Expect, expect};

use crate::{built_in, replaced, verdict};

const DECLARATIONS: &str = "
declare ptr @allocate(i64) nounwind
declare void @release(ptr) nounwind
declare i32 @next() nounwind
declare void @show(i32) nounwind
declare token @llvm.coro.id(i32, ptr, ptr, ptr)
declare i1 @llvm.coro.alloc(token)
declare i64 @llvm.coro.size.i64()
declare ptr @llvm.coro.begin(token, ptr)
declare i8 @llvm.coro.suspend(token, i1)
declare ptr @llvm.coro.free(token, ptr)
declare i1 @llvm.coro.end(ptr, i1)
";

const COROUTINE: &str = "
define ptr @f(i32 %n) presplitcoroutine {
entry:
  %promise = alloca i32
  %local = alloca i32
  %id = call token @llvm.coro.id(i32 0, ptr %promise, ptr null, ptr null)
  %size = call i64 @llvm.coro.size.i64()
  %memory = call ptr @allocate(i64 %size)
  %handle = call ptr @llvm.coro.begin(token %id, ptr %memory)
  %x = call i32 @next()
  store i32 %n, ptr %local
  store i32 7, ptr %promise
  %first = call i8 @llvm.coro.suspend(token none, i1 false)
  switch i8 %first, label %leave [ i8 0, label %resumed  i8 1, label %cleanup ]
resumed:
  call void @show(i32 %x)
  %kept = load i32, ptr %local
  store i32 %kept, ptr %promise
  %last = call i8 @llvm.coro.suspend(token none, i1 true)
  switch i8 %last, label %leave [ i8 1, label %cleanup ]
cleanup:
  %freed = call ptr @llvm.coro.free(token %id, ptr %handle)
  call void @release(ptr %freed)
  br label %leave
leave:
  call i1 @llvm.coro.end(ptr %handle, i1 false)
  ret ptr %handle
}";

const SPLIT: &str = "
define ptr @f(i32 %n) {
  %frame = call ptr @allocate(i64 32)
  store ptr @f.resume, ptr %frame
  %destroy.addr = getelementptr i8, ptr %frame, i64 8
  store ptr @f.destroy, ptr %destroy.addr
  %x = call i32 @next()
  %x.spill.addr = getelementptr i8, ptr %frame, i64 20
  store i32 %x, ptr %x.spill.addr
  %local = getelementptr i8, ptr %frame, i64 24
  store i32 %n, ptr %local
  %promise = getelementptr i8, ptr %frame, i64 16
  store i32 7, ptr %promise
  ret ptr %frame
}
define internal fastcc void @f.resume(ptr %frame) {
  %local = getelementptr inbounds i8, ptr %frame, i64 24
  %x.reload.addr = getelementptr i8, ptr %frame, i64 20
  %x.reload = load i32, ptr %x.reload.addr
  call void @show(i32 %x.reload)
  %kept = load i32, ptr %local
  %promise = getelementptr inbounds i8, ptr %frame, i64 16
  store i32 %kept, ptr %promise
  store ptr null, ptr %frame
  ret void
}
define internal fastcc void @f.destroy(ptr %frame) {
  call void @release(ptr %frame)
  ret void
}";

fn split_verdict(split: &str, name: &str) -> String {
    verdict(&(COROUTINE.to_owned() + DECLARATIONS), &(split.to_owned() + DECLARATIONS), name)
}

#[track_caller]
fn check_broken(old: &str, new: &str, expected: Expect) {
    expected.assert_eq(&split_verdict(&replaced(SPLIT, old, new), "f"));
}

#[test]
fn a_right_split_and_its_parts_are_tested() {
    for name in ["f", "f.resume", "f.destroy"] {
        assert_eq!(split_verdict(SPLIT, name), "tested", "{name}");
    }
}

#[test]
fn a_coroutine_that_never_suspends_needs_no_addresses_in_its_frame() {
    let module = |attributes: &str, body: &str| {
        format!(
            "declare void @keep(ptr)\ndefine void @f(ptr %memory) {attributes} {{\n{body}
call void @keep(ptr %handle)\nret void\n}}{DECLARATIONS}"
        )
    };
    let id = "%id = call token @llvm.coro.id(i32 0, ptr null, ptr null, ptr null)";
    let begin = "%handle = call ptr @llvm.coro.begin(token %id, ptr %memory)";
    for (ask, split, expected) in [
        ("", "%handle = getelementptr i8, ptr %memory, i64 0", "tested"),
        ("", "%handle = getelementptr i8, ptr %memory, i64 8", "differs"),
        ("call i1 @llvm.coro.alloc(token %id)", "%handle = alloca [96 x i8], align 8", "tested"),
    ] {
        let before = module("presplitcoroutine", &[id, ask, begin].join("\n"));
        let verdict = verdict(&before, &module("", split), "f");
        assert!(verdict.starts_with(expected), "{split}: {verdict}");
    }
}

#[test]
fn a_coroutine_that_suspends_needs_its_parts() {
    let ramp = SPLIT.split("\n}").next().unwrap().to_owned() + "\n}";
    let lines: Vec<_> = ramp.lines().filter(|line| !line.contains("ptr @f.")).collect();
    let verdict = split_verdict(&lines.join("\n"), "f");
    assert!(verdict.starts_with("differs"), "{verdict}");
}

#[test]
fn a_lost_spill_names_the_value_and_the_suspend() {
    check_broken(
        "store i32 %x, ptr %x.spill.addr",
        "",
        expect![
            "differs: for %n = 14, i32 at object1+20 = 0, @allocate returns object1, @next returns 2, when it is resumed at the suspend %first, the original calls @show(2) as side effect 4 but the result calls @show(0) as side effect 4, as %x is reloaded but was not spilled, and so is not kept across the suspend %first"
        ],
    );
}

#[test]
fn an_alloca_left_off_the_frame_is_named() {
    let field = "%local = getelementptr inbounds i8, ptr %frame, i64 24";
    check_broken(
        field,
        "%local = alloca i32",
        expect![
            "differs: for %n = 1, @allocate returns object1, @next returns 5, when it is resumed at the suspend %first, the original is suspended with the bytes 01 00 00 00 at offset 0 of its promise, at the suspend %last but the result is suspended with the bytes undef undef undef undef at offset 0 of its promise, as %local is on the stack and so is not kept across the suspend %first"
        ],
    );
}

#[test]
fn the_promise_is_where_the_caller_looks_for_it() {
    let field = "getelementptr inbounds i8, ptr %frame, i64";
    check_broken(
        &format!("{field} 16"),
        &format!("{field} 28"),
        expect![
            "differs: for %n = 1, @allocate returns object1, @next returns 5, when it is resumed at the suspend %first, the original is suspended with the bytes 01 00 00 00 at offset 0 of its promise, at the suspend %last but the result is suspended with the bytes 07 00 00 00 at offset 0 of its promise"
        ],
    );
}

#[test]
fn the_final_suspend_must_mark_the_coroutine_done() {
    check_broken(
        "store ptr null, ptr %frame",
        "",
        expect![
            "differs: for %n = 1, @allocate returns object1, @next returns 5, when it is resumed at the suspend %first, the original is suspended with the bytes 00 00 00 00 at offset 0 of its frame, at the suspend %last but the result is suspended with the bytes ptr ptr ptr ptr at offset 0 of its frame"
        ],
    );
}

#[test]
fn destroying_must_free_the_frame() {
    check_broken(
        "call void @release(ptr %frame)",
        "",
        expect![
            "differs: for %n = 1, @allocate returns object1, @next returns 5, when it is resumed once and then destroyed at the suspend %last, the original calls @release(object1) as side effect 6 but the result returns object1"
        ],
    );
}

#[test]
fn one_fault_is_reported_once() {
    let broken = replaced(SPLIT, "store i32 %x, ptr %x.spill.addr", "");
    expect!["not checked: it is part of `@f`, which behaves differently"]
        .assert_eq(&split_verdict(&broken, "f.resume"));
}

#[test]
fn a_cleanup_function_is_run_on_an_elided_frame() {
    let alloc = "%needed = call i1 @llvm.coro.alloc(token %id)\n  %size =";
    let before = replaced(COROUTINE, "%size =", alloc) + DECLARATIONS;
    let after = built_in("coro-split", &before);
    assert_eq!(verdict(&before, &after, "f.cleanup"), "tested");
    let broken = replaced(&after, "@release(ptr null)", "@release(ptr %frame)");
    assert_eq!(verdict(&before, &broken, "f"), "tested");
    assert!(verdict(&before, &broken, "f.cleanup").starts_with("differs"));
}

#[test]
fn a_store_to_the_promise_that_stays_on_the_stack_is_found() {
    let before = include_str!("fixtures/promise-store-lost.ll");
    let after = include_str!("fixtures/promise-store-lost.after.ll");
    expect!["differs: for %number = 1, the original is suspended with the bytes 01 00 00 00 at offset 8 of its promise, at the suspend %why but the result is suspended with the bytes 00 00 00 00 at offset 8 of its promise"].assert_eq(&verdict(before, after, "ticket"));
    assert!(verdict(before, after, "draw").starts_with("differs"));
    let right = built_in("coro-split", before);
    assert_eq!(["ticket", "draw"].map(|name| verdict(before, &right, name)), ["tested"; 2]);
}

#[test]
fn a_handle_from_the_input_is_used_as_the_lowered_code_does() {
    let module = |body: &str| {
        format!(
            "declare void @llvm.coro.resume(ptr)
declare void @llvm.coro.destroy(ptr)
declare i1 @llvm.coro.done(ptr)
declare ptr @llvm.coro.promise(ptr, i32, i1)
define void @f(ptr %p) {{\n%h = load ptr, ptr %p\n{body}\nret void\n}}"
        )
    };
    let call = |slot: u32| {
        format!(
            "%slot = getelementptr inbounds {{ ptr, ptr }}, ptr %h, i32 0, i32 {slot}
%code = load ptr, ptr %slot\ncall fastcc void %code(ptr %h)"
        )
    };
    let destroy = "call void @llvm.coro.destroy(ptr %h)";
    let pairs = [
        ("call void @llvm.coro.resume(ptr %h)", call(0)),
        (destroy, call(1)),
        (
            "%done = call i1 @llvm.coro.done(ptr %h)\nstore i1 %done, ptr %p",
            "%code = load ptr, ptr %h\n%done = icmp eq ptr %code, null\nstore i1 %done, ptr %p"
                .into(),
        ),
        (
            "%at = call ptr @llvm.coro.promise(ptr %h, i32 4, i1 false)\nstore i32 1, ptr %at",
            "%at = getelementptr inbounds i8, ptr %h, i32 16\nstore i32 1, ptr %at".into(),
        ),
    ];
    for (before, after) in pairs {
        let verdict = verdict(&module(before), &module(&after), "f");
        assert!(verdict.starts_with("tested"), "{before}: {verdict}");
    }
    assert!(verdict(&module(destroy), &module(&call(0)), "f").starts_with("differs"));
}
