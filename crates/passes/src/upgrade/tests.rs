//! Each `tests/fixtures/upgrade/NAME.ll` is upgraded to `NAME.22.ll`, which ends in the notes.

use std::path::PathBuf;

use db::Document;
use edit::Edit;
use expect_test::{expect, expect_file};
use parser::TokenKind;
use test_support::llvm;

use super::upgrade;

const FIXTURES: [&str; 6] =
    ["before-3.7", "pointers", "attributes", "intrinsics", "debug-info", "constants"];

fn path(name: &str) -> PathBuf {
    [env!("CARGO_MANIFEST_DIR"), "../../tests/fixtures/upgrade", name].iter().collect()
}

fn fixture(name: &str) -> String {
    std::fs::read_to_string(path(&format!("{name}.ll"))).unwrap()
}

fn comments(text: &str) -> Vec<&str> {
    let comments = parser::tokens(text).filter(|token| token.kind == TokenKind::Comment);
    comments.map(|it| text[it.span].trim_end()).filter(|it| !it.contains("phiscope:")).collect()
}

/// The result, then a comment for each note and error.
#[track_caller]
fn upgraded(text: &str, release: u32) -> String {
    let done = upgrade(&Document::new(text.into()), release);
    let mut result = done.result.text().into_owned();
    assert_eq!(Edit::apply(text, &done.edits), result);
    assert_eq!(comments(text), comments(&result));
    assert_eq!(upgrade(&done.result, release).edits, [], "a second upgrade changes\n{result}");
    let saved = |text: &str| format!("\u{feff}{}", text.replace('\n', "\r\n"));
    assert_eq!(upgrade(&Document::new(saved(text)), release).result.text(), saved(&result));

    let notes = done.notes.iter().map(|it| (it.offset, &it.message));
    for (offset, message) in notes.chain(done.errors.iter().map(|it| (it.span.start, &it.message)))
    {
        result += &format!("; line {}: {message}\n", done.result.line_of(offset) + 1);
    }
    result
}

#[test]
fn fixtures_are_upgraded() {
    for name in FIXTURES {
        expect_file![path(&format!("{name}.22.ll"))].assert_eq(&upgraded(&fixture(name), 22));
    }
}

#[test]
fn each_release_accepts_its_result_and_can_be_a_step_on_the_way() {
    for name in FIXTURES {
        for release in 14..=22 {
            let step = upgrade(&Document::new(fixture(name)), release);
            assert_eq!(step.errors, [], "{name} for {release}");
            assert_eq!(upgrade(&step.result, 22).errors, [], "{name} after {release}");
        }
    }
}

#[test]
#[ignore = "needs LLVM"]
fn needs_llvm_each_release_reads_its_result() {
    for name in FIXTURES {
        for release in [14, 15, 16, 19, 22] {
            let result = upgraded(&fixture(name), release);
            assert_eq!(llvm::verify(release, &result), Ok(()), "{name} for {release}");
        }
    }
}

#[test]
fn nothing_newer_than_the_release_is_written() {
    let text = "declare void @f(i8* nocapture byval) readonly \"coroutine.presplit\"\n";
    let all = [11, 12, 15, 16, 20, 21].map(|release| upgraded(text, release)).concat();
    expect![[r#"
        declare void @f(i8* nocapture byval) readonly "coroutine.presplit"
        declare void @f(i8* nocapture byval(i8)) readonly "coroutine.presplit"
        declare void @f(ptr nocapture byval(i8)) readonly presplitcoroutine
        declare void @f(ptr nocapture byval(i8)) memory(read) presplitcoroutine
        declare void @f(ptr nocapture byval(i8)) memory(read) presplitcoroutine
        declare void @f(ptr captures(none) byval(i8)) memory(read) presplitcoroutine
    "#]]
    .assert_eq(&all);
}

#[test]
fn each_part_of_a_test_is_a_module_of_its_own() {
    let part = "declare void @llvm.lifetime.end.p0i8(i64, i8*)\ndefine void @f(i8* %p) {\n  \
                call void @llvm.lifetime.end.p0i8(i64 1, i8* %p)\n  ret void\n}\n";
    let text = format!(
        "; RUN: split-file %s %t\n; phiscope: llvm(14)\n;--- a.ll\n{part};--- b.c\nint* p;\n;--- c.ll\n{part}"
    );
    expect![[r#"
        ; RUN: split-file %s %t
        ; phiscope: llvm(22)
        ;--- a.ll
        declare void @llvm.lifetime.end.p0(ptr)
        define void @f(ptr %p) {
          ret void
        }
        ;--- b.c
        int* p;
        ;--- c.ll
        declare void @llvm.lifetime.end.p0(ptr)
        define void @f(ptr %p) {
          ret void
        }
        ; line 6: removed a lifetime marker, since it is not on an `alloca` itself
        ; line 13: removed a lifetime marker, since it is not on an `alloca` itself
    "#]]
    .assert_eq(&upgraded(&text, 22));
}

#[test]
fn what_cannot_be_upgraded_stays_and_is_reported() {
    let text = r#"@w = extern_weak global i32
@low = global i64 and (i64 ptrtoint (i32* @w to i64), i64 zext (i8 7 to i64))
declare void @llvm.memset.p0i8.i64(i8*, i8, i64, i32, i1)
declare void @llvm.dbg.label(metadata)
declare i32 @llvm.setjmp(i8*)
define void @f(i8* %p, i32 %n) {
  call void @llvm.memset.p0i8.i64(i8* %p, i8 0, i64 4, i32 1, i1 false)
  call void @llvm.memset.p0i8.i64(i8* %p, i8 0, i64 4, i32 %n, i1 false)
  call void @llvm.dbg.label(metadata !{})
  call i32 @llvm.setjmp(i8* %p)
  call void @f(i8* byval %p, oops)
  ret void
}
"#;
    expect![[r#"
        @w = extern_weak global i32
        @low = global i64 and (i64 ptrtoint (ptr @w to i64), i64 7)
        declare void @llvm.memset.p0i8.i64(ptr, i8, i64, i32, i1)
        declare void @llvm.dbg.label(metadata)
        declare i32 @llvm.setjmp(ptr)
        define void @f(ptr %p, i32 %n) {
          call void @llvm.memset.p0i8.i64(ptr %p, i8 0, i64 4, i32 1, i1 false)
          call void @llvm.memset.p0i8.i64(ptr %p, i8 0, i64 4, i32 %n, i1 false)
          call void @llvm.dbg.label(metadata !{})
          call i32 @llvm.setjmp(ptr %p)
          call void @f(i8* byval %p, oops)
          ret void
        }
        ; line 8: `@llvm.memset.p0i8.i64` stays as it is: nothing takes the place of its `align` here
        ; line 9: this call has no `!dbg`, so no debug intrinsic became a record
        ; line 10: `@llvm.setjmp` stays as it is: LLVM 22 has no such intrinsic
        ; line 2: LLVM 22 does not read `and` as a constant expression, which is for LLVM 17 and earlier: write its value, or compute it with an instruction
        ; line 11: LLVM 22 does not read `byval` or `sret` without a type, which is for LLVM 11 and earlier: give the type, as in `byval(i32)`
        ; line 11: expected a type, found `oops`
    "#]].assert_eq(&upgraded(text, 22));
}

#[test]
fn a_new_declaration_can_take_the_place_of_one_that_goes() {
    let text = "define void @f(<2 x i8> %v) {
  call <2 x i8> @llvm.vector.splice.v2i8(<2 x i8> %v, <2 x i8> %v, i32 1)
  ret void
}
declare <2 x i8> @llvm.vector.splice.v2i8(<2 x i8>, <2 x i8>, i32)
";
    expect![[r#"
        define void @f(<2 x i8> %v) {
          call <2 x i8> @llvm.vector.splice.left.v2i8(<2 x i8> %v, <2 x i8> %v, i32 1)
          ret void
        }

        declare <2 x i8> @llvm.vector.splice.left.v2i8(<2 x i8>, <2 x i8>, i32)
    "#]]
    .assert_eq(&upgraded(text, 22));
}

#[test]
fn a_size_is_folded_only_under_a_layout_that_the_release_keeps() {
    let size = "%t = type { i8, i128 }\n@size = global i64 mul \
                (i64 ptrtoint (%t* getelementptr (%t, %t* null, i32 1) to i64), i64 3)\n";
    let targets = [
        "",
        "target datalayout = \"e-i64:64\"\n",
        "target datalayout = \"e-i64:64\"\ntarget triple = \"x86_64-unknown-linux-gnu\"\n",
    ];
    expect![[r#"
        %t = type { i8, i128 }
        @size = global i64 ptrtoint (ptr getelementptr (%t, ptr null, i32 3) to i64)

        target datalayout = "e-i64:64"
        %t = type { i8, i128 }
        @size = global i64 72

        target datalayout = "e-i64:64"
        target triple = "x86_64-unknown-linux-gnu"
        %t = type { i8, i128 }
        @size = global i64 ptrtoint (ptr getelementptr (%t, ptr null, i32 3) to i64)
        ; line 3: LLVM 22 may align this integer to 16 bytes, whatever the data layout says: check the offsets and sizes of the types that hold one
    "#]].assert_eq(&targets.map(|it| upgraded(&[it, size].concat(), 22)).join("\n"));
}

#[test]
fn an_old_coroutine_is_marked_and_its_transfer_is_noted() {
    let text = "define void @f(i8* %memory, i8* %next) unnamed_addr {
  %id = call token @llvm.coro.id(i32 0, i8* null, i8* null, i8* null)
  %handle = call i8* @llvm.coro.begin(token %id, i8* %memory)
  call void @llvm.coro.resume(i8* %next)
  call void @llvm.coro.resume(i8* %next)
  call i8 @llvm.coro.suspend(token none, i1 false)
  ret void
}
";
    expect![[r#"
        define void @f(ptr %memory, ptr %next) unnamed_addr presplitcoroutine {
          %id = call token @llvm.coro.id(i32 0, ptr null, ptr null, ptr null)
          %handle = call ptr @llvm.coro.begin(token %id, ptr %memory)
          call void @llvm.coro.resume(ptr %next)
          call void @llvm.coro.resume(ptr %next)
          call i8 @llvm.coro.suspend(token none, i1 false)
          ret void
        }
        ; line 5: LLVM 22 does not make this resume a tail call, so a long chain of them can overflow the stack: call `llvm.coro.await.suspend.handle`
    "#]].assert_eq(&upgraded(text, 22));
}

#[test]
fn a_call_through_a_cast_shows_that_its_type_is_old() {
    let text = "declare void @g()
define void @f() {
  call void (...)* bitcast (void ()* @g to void (...)*)()
  ret void
}
";
    assert!(upgraded(text, 22).contains("call void (...) @g()"));
}

#[test]
fn hints_that_no_longer_hold_are_removed_with_a_note() {
    let text = "@g = global { [2 x i8] } zeroinitializer
@a = global i8* getelementptr ({ [2 x i8] }, { [2 x i8] }* @g, i32 0, inrange i32 0, i32 1)
@b = global i16* bitcast ({ [2 x i8] }* @g to i16*)
@c = global i16* bitcast ({ [2 x i8] }* @g to i16*)
uselistorder { [2 x i8] }* @g, { 1, 0 } ; two uses, and soon three
";
    expect![[r#"
        @g = global { [2 x i8] } zeroinitializer
        @a = global ptr getelementptr ({ [2 x i8] }, ptr @g, i32 0, i32 0, i32 1)
        @b = global ptr @g
        @c = global ptr @g
        ; two uses, and soon three
        ; line 2: removed `inrange`, since the layout of its type is not known
        ; line 5: removed a `uselistorder`, since the uses may have changed
    "#]]
    .assert_eq(&upgraded(text, 22));
}

#[test]
fn a_damaged_file_keeps_its_comments() {
    for name in FIXTURES {
        let text = fixture(name);
        let code = parser::tokens(&text).filter(|token| token.kind != TokenKind::Comment);
        for token in code.step_by(23) {
            let damaged = Edit::apply(&text, &[Edit::new(token.span, "")]);
            let result = upgrade(&Document::new(damaged.clone()), 22).result;
            assert_eq!(comments(&result.text()), comments(&damaged), "{damaged}");
        }
    }
}

#[test]
fn a_call_that_llvm_builds_anew_loses_its_hints() {
    let text = "declare i8* @llvm.thread.pointer()
declare void @llvm.arm.neon.vst1.p0i8.v8i8(i8*, <8 x i8>, i32)
define void @f() {
  %p = tail call i8* @llvm.thread.pointer()
  tail call void @llvm.arm.neon.vst1.p0i8.v8i8(i8* %p, <8 x i8> undef, i32 1) nounwind
  ret void
}
";
    expect![[r#"
        declare ptr @llvm.thread.pointer.p0()
        declare void @llvm.arm.neon.vst1.p0.v8i8(ptr, <8 x i8>, i32)
        define void @f() {
          %p = call ptr @llvm.thread.pointer.p0()
          call void @llvm.arm.neon.vst1.p0.v8i8(ptr %p, <8 x i8> undef, i32 1)
          ret void
        }
    "#]]
    .assert_eq(&upgraded(text, 22));
}

#[test]
fn an_address_loses_an_offset_of_zero() {
    let text = "define void @f(ptr %p) {
  call void @llvm.dbg.addr(metadata ptr %p, metadata !{}, metadata !DIExpression(DW_OP_plus_uconst, 0)), !dbg !{}
  ret void
}
declare void @llvm.dbg.addr(metadata, metadata, metadata)
";
    assert!(
        upgraded(text, 22).contains("#dbg_value(ptr %p, !{}, !DIExpression(DW_OP_deref), !{})")
    );
}

#[test]
fn what_cannot_be_upgraded_is_reported_by_line() {
    let text = "%hidden = type opaque
declare void @take(%hidden)
declare void @llvm.riscv.vsseg2.nxv1i8.i64(<vscale x 1 x i8>, <vscale x 1 x i8>, i8*, i64)
define void @f(%late* %p, <vscale x 1 x i8> %v) {
  %copy = load %late, %late* %p, align 1
  call void @llvm.riscv.vsseg2.nxv1i8.i64(<vscale x 1 x i8> %v, <vscale x 1 x i8> %v, i8* null, i64 1)
  ret void
}
%late = type { i8 }
";
    let result = upgraded(text, 22);
    expect![[r#"
        ; line 2: `%hidden` is opaque, so no value can have it as its type (in LLVM 21 and later)
        ; line 5: `%late` must be defined before this use of it (in LLVM 21 and later)
        ; line 6: `@llvm.riscv.vsseg2.nxv1i8.i64` takes its vectors as one `target("riscv.vector.tuple", …)` (in LLVM 20 and later)
    "#]].assert_eq(&result[result.find("; line").unwrap()..]);
}

#[test]
fn the_debug_type_of_a_kernel_gets_its_new_convention() {
    let ty = |name| format!("!0 = !DISubroutineType(cc: DW_CC_LLVM_{name}Kernel, types: null)\n");
    assert_eq!(upgraded(&ty("OpenCL"), 20), ty("OpenCL"));
    assert_eq!(upgraded(&ty("OpenCL"), 21), ty("Device"));
}
