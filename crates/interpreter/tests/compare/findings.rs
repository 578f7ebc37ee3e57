//! Wrong transformations, and how each is reported.

use expect_test::expect;
use phiscope_interpreter::{Modules, Scope, Verdict};

use crate::{check, compare_patch, differs, documents};

#[test]
fn a_lost_back_edge_under_unchanged_fast_math() {
    let patch = "
define float @f(float %limit) {
entry:
  br label %loop
loop:
  %sum = phi float [ 0.0, %entry ], [ %next, %loop ]
  %next = fadd fast float %sum, 2.0
  %more = fcmp olt float %next, %limit
- br i1 %more, label %loop, label %exit
+ br i1 false, label %loop, label %exit
exit:
  ret float %next
}";
    let Verdict::Differs(counterexample) = compare_patch(patch, Scope::Function) else { panic!() };
    let [before, after] = documents(patch);
    let description = Modules::new(&before, &after, Scope::Function).describe(&counterexample);
    assert_eq!(description.after, "returns 2.0");
    assert!(description.paths[0].starts_with("%entry -> %loop x"), "{description:?}");
    assert_eq!(description.paths[1], "%entry -> %loop -> %exit");
    assert_eq!(after.slice(description.span), "ret float %next");
}

#[test]
fn an_input_that_only_a_constant_of_the_function_suggests() {
    check(
        "
define i1 @f(i32 %x) {
- %low = icmp slt i32 %x, 123456
+ %low = icmp sle i32 %x, 123456
  ret i1 %low
}",
        expect!["differs: for %x = 123456, the original returns false but the result returns true"],
    );
}

#[test]
fn a_flag_that_does_not_hold() {
    check(
        "
define <2 x i8> @f(<2 x i8> %x) {
- %sum = add <2 x i8> %x, splat (i8 1)
+ %sum = add nsw <2 x i8> %x, splat (i8 1)
  ret <2 x i8> %sum
}",
        expect![
            "differs: for %x = <127, 122>, the original returns <-128, 123> but the result returns <poison, 123>"
        ],
    );
}

#[test]
fn poison_that_a_select_had_stopped() {
    differs(
        "
define i1 @f(i1 %a, i1 %b, i32 %unused) {
- %both = select i1 %a, i1 %b, i1 false
+ %both = and i1 %a, %b
  ret i1 %both
}",
        "for %a = false, %b = poison",
    );
}

#[test]
fn a_speculated_division() {
    check(
        "
define i32 @f(i32 %x) {
  %zero = icmp eq i32 %x, 0
- %safe = select i1 %zero, i32 1, i32 %x
- %result = udiv i32 100, %safe
+ %quotient = udiv i32 100, %x
+ %result = select i1 %zero, i32 100, i32 %quotient
  ret i32 %result
}",
        expect![
            "differs: for %x = 0, the original returns 100 but the result has undefined behavior: it divides by zero"
        ],
    );
}

#[test]
fn a_value_replaced_by_undef() {
    check(
        "define i8 @f(i8 %x) {\n- ret i8 %x\n+ ret i8 undef\n}",
        expect!["differs: for %x = 1, the original returns 1 but the result returns undef"],
    );
}

#[test]
fn a_store_forwarded_past_one_that_may_alias() {
    check(
        "
define i32 @f(ptr %p, ptr %q) {
  store i32 1, ptr %p
  store i32 2, ptr %q
  %x = load i32, ptr %p
- ret i32 %x
+ ret i32 1
}",
        expect!["differs: for %q = %p, the original returns 2 but the result returns 1"],
    );
}

#[test]
fn a_store_that_a_callee_could_see() {
    check(
        "
@g = global i32 0
declare void @use()
define void @f() {
- store i32 7, ptr @g
  call void @use()
  store i32 8, ptr @g
  ret void
}",
        expect![
            "differs: for any input, the original calls @use() as side effect 1 with the bytes 07 00 00 00 at @g but the result calls @use() as side effect 1 with the bytes 00 00 00 00 at @g"
        ],
    );
}

#[test]
fn a_load_moved_past_a_callee_that_stores() {
    check(
        "
declare void @fill(ptr)
define i32 @f() {
  %slot = alloca i32
  store i32 0, ptr %slot
+ %x = load i32, ptr %slot
  call void @fill(ptr %slot)
- %x = load i32, ptr %slot
  ret i32 %x
}",
        expect![
            "differs: for i32 at (what @fill stores at its argument 1) = 1, the original returns 1 but the result returns 0"
        ],
    );
}

#[test]
fn a_reading_call_reused_past_a_store() {
    differs(
        "
declare i32 @peek(ptr) readonly
define i32 @f(ptr %p) {
  %first = call i32 @peek(ptr %p)
  store i32 99, ptr %p
  %second = call i32 @peek(ptr %p)
- ret i32 %second
+ ret i32 %first
}",
        "@peek returns",
    );
}

#[test]
fn a_cleanup_that_is_skipped() {
    check(
        "
declare void @work()
declare void @release(i32)
declare i32 @personality(...)
define void @f() personality ptr @personality {
  invoke void @work() to label %done unwind label %pad
pad:
  %exception = landingpad { ptr, i32 } cleanup
- call void @release(i32 1)
  resume { ptr, i32 } %exception
done:
  ret void
}",
        expect![
            "differs: for @work unwinds, the original calls @release(1) as side effect 2 but the result unwinds"
        ],
    );
}

#[test]
fn swapped_labels_and_a_call_within_the_module() {
    check(
        "
define i32 @twice(i32 %x) {
  %y = shl i32 %x, 1
  ret i32 %y
}
define i32 @f(i1 %c) {
- %to = select i1 %c, ptr blockaddress(@f, %a), ptr blockaddress(@f, %b)
+ %to = select i1 %c, ptr blockaddress(@f, %b), ptr blockaddress(@f, %a)
  indirectbr ptr %to, [label %a, label %b]
a:
  %r = call i32 @twice(i32 21)
  ret i32 %r
b:
  ret i32 0
}",
        expect!["differs: for %c = false, the original returns 0 but the result returns 42"],
    );
}

#[test]
fn a_loop_that_no_longer_ends() {
    check(
        "
define void @f() {
  br label %loop
loop:
- br i1 true, label %exit, label %loop
+ br i1 false, label %exit, label %loop
exit:
  ret void
}",
        expect![
            "differs: for any input, the original returns but the result is still running after 100161 steps"
        ],
    );
}

#[test]
fn output_through_an_unchanged_printf() {
    check(
        r#"
@format = constant [3 x i8] c"%d\00"
declare i32 @printf(ptr, ...)
define void @f(i32 %x) {
- %y = mul i32 %x, 3
+ %y = shl i32 %x, 3
  call i32 (ptr, ...) @printf(ptr @format, i32 %y)
  ret void
}"#,
        expect![
            "differs: for %x = 1, @printf returns 5, the original calls @printf(@format, 3) as side effect 1 but the result calls @printf(@format, 8) as side effect 1"
        ],
    );
}

#[test]
fn the_wrong_end_of_a_big_endian_word() {
    check(
        r#"
target datalayout = "E"
define i8 @f(i16 %x) {
- %slot = alloca i16
- store i16 %x, ptr %slot
- %byte = load i8, ptr %slot
+ %byte = trunc i16 %x to i8
  ret i8 %byte
}"#,
        expect!["differs: for %x = 1, the original returns 0 but the result returns 1"],
    );
}

#[test]
fn a_trap_that_is_dropped() {
    differs(
        "declare void @llvm.trap()\ndefine void @f() {\n- call void @llvm.trap()\n unreachable\n}",
        "calls @llvm.trap()",
    );
}

#[test]
fn a_weak_constant_that_is_folded() {
    differs(
        "@g = weak constant i8 0\ndefine i8 @f() {\n- %x = load i8, ptr @g\n- ret i8 %x\n+ ret i8 0\n}",
        "i8 at @g = ",
    );
}

#[test]
fn a_library_call_that_is_folded_wrongly() {
    differs(
        "declare i32 @ffsll(i64)\ndefine i32 @f() {\n- %x = call i32 @ffsll(i64 4294967296)\n- ret i32 %x\n+ ret i32 32\n}",
        "returns 33",
    );
}

#[test]
fn a_shift_of_undef_that_gives_too_much() {
    differs(
        "define i8 @f(i8 %by) {\n- %x = ashr i8 undef, %by\n+ %x = lshr i8 undef, %by\n ret i8 %x\n}",
        "%by = ",
    );
}
