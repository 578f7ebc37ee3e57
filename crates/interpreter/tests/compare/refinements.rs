//! Right transformations that a plain comparison of results would take for wrong ones.

use phiscope_interpreter::{Scope, Verdict};

use crate::{agrees, check, compare_patch};

#[test]
fn poison_and_undefined_behavior_may_become_anything() {
    agrees(
        "
define i1 @f(i8 %x, i8 %y) {
- %quotient = sdiv i8 %x, %y
- %next = add nsw i8 %quotient, 1
- %more = icmp sgt i8 %next, %quotient
- ret i1 %more
+ ret i1 true
}",
    );
}

#[test]
fn undef_and_freeze_may_become_any_value() {
    agrees(
        "
define i16 @f(i8 %x) {
- %slot = alloca i16
- store i8 %x, ptr %slot
- %partial = load i16, ptr %slot
- %frozen = freeze i16 poison
- %high = shl i16 %frozen, 8
- %result = xor i16 %partial, %high
+ %wide = zext i8 %x to i16
+ %result = or i16 %wide, 4608
  ret i16 %result
}",
    );
}

#[test]
fn a_nan_may_have_any_payload() {
    agrees(
        "
define i32 @f() {
- %nan = fdiv float 0.0, 0.0
- %bits = bitcast float %nan to i32
- ret i32 %bits
+ ret i32 -4194303
}",
    );
}

#[test]
fn fast_math_may_reassociate_and_use_reciprocals() {
    agrees(
        "
define float @f(float %a, float %b, float %c) {
- %first = fadd fast float %a, %b
- %sum = fadd fast float %first, %c
+ %first = fadd fast float %b, %c
+ %sum = fadd fast float %a, %first
  ret float %sum
}",
    );
    agrees(
        "
define double @f(double %a) {
- %third = fdiv arcp double %a, 3.0
+ %third = fmul arcp double %a, 0x3FD5555555555555
  ret double %third
}",
    );
}

#[test]
fn a_store_to_private_memory_may_move_past_a_call() {
    agrees(
        "
declare void @work() nounwind
define void @f(ptr noalias %p) {
- store i32 1, ptr %p
  call void @work()
  store i32 2, ptr %p
  ret void
}",
    );
}

#[test]
fn a_call_without_effects_may_be_merged() {
    agrees(
        "
declare i32 @pure(i32) memory(none)
define i32 @f(i32 %x) {
  %a = call i32 @pure(i32 %x)
- %b = call i32 @pure(i32 %x)
- %sum = add i32 %a, %b
+ %sum = shl i32 %a, 1
  ret i32 %sum
}",
    );
}

#[test]
fn an_allocation_may_be_removed() {
    agrees(
        "
declare ptr @malloc(i64)
declare void @free(ptr)
define i64 @f() {
- %start = call ptr @malloc(i64 8)
- %end = getelementptr inbounds i8, ptr %start, i64 8
- %a = ptrtoint ptr %start to i64
- %b = ptrtoint ptr %end to i64
- %size = sub i64 %b, %a
- call void @free(ptr %start)
- ret i64 %size
+ ret i64 8
}",
    );
}

#[test]
fn a_callee_may_be_handed_the_constant_instead_of_a_copy() {
    agrees(
        "
@table = private unnamed_addr constant [2 x i32] [i32 1, i32 2]
declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)
declare void @show(ptr nocapture) memory(argmem: read, inaccessiblemem: write)
define void @f() {
- %copy = alloca [2 x i32]
- call void @llvm.memcpy.p0.p0.i64(ptr %copy, ptr @table, i64 8, i1 false)
- call void @show(ptr %copy)
+ call void @show(ptr @table)
  ret void
}",
    );
}

#[test]
fn metadata_is_taken_at_its_word() {
    agrees(
        r#"
define i32 @f(ptr %p, ptr %q) {
  %x = load i32, ptr %p, !range !0, !noundef !{}, !tbaa !1
  store float 1.0, ptr %q, !tbaa !2
- %again = load i32, ptr %p, !tbaa !1
- %low = and i32 %again, 3
- ret i32 %low
+ ret i32 %x
}
!0 = !{i32 0, i32 4}
!1 = !{!3, !3, i64 0}
!2 = !{!4, !4, i64 0}
!3 = !{!"int", !5}
!4 = !{!"float", !5}
!5 = !{!"root"}"#,
    );
}

#[test]
fn an_endless_loop_is_compared_by_its_calls() {
    agrees(
        "
declare void @tick(i32)
define void @f(i32 %x) {
+ %y = shl i32 %x, 1
  br label %loop
loop:
- %y = mul i32 %x, 2
  call void @tick(i32 %y)
  br label %loop
}",
    );
}

#[test]
fn a_module_pass_may_remove_an_internal_variable() {
    let patch = "
-@unread = internal global i32 0
+@unread = internal global i32 poison
define void @f() {
- store i32 1, ptr @unread
  ret void
}";
    assert!(matches!(compare_patch(patch, Scope::Module), Verdict::Tested(_)));
    assert!(matches!(compare_patch(patch, Scope::Function), Verdict::Differs(_)));
}

#[test]
fn a_call_keeps_the_range_in_its_metadata() {
    agrees(
        "
declare i32 @small()
define i32 @f() {
  %x = call i32 @small(), !range !0
- %third = udiv i32 %x, 3
- ret i32 %third
+ ret i32 0
}
!0 = !{i32 0, i32 3}",
    );
}

#[test]
fn lanes_are_not_padded() {
    agrees(
        r#"
target datalayout = "f16:32"
define void @f(ptr %p) {
- %lane = getelementptr <2 x half>, ptr %p, i64 0, i64 1
+ %lane = getelementptr i8, ptr %p, i64 2
  store i8 0, ptr %lane
  ret void
}"#,
    );
}

#[test]
fn an_unknown_intrinsic_may_be_commutative() {
    check(
        "
declare i8 @llvm.umul.fix.i8(i8, i8, i32)
define i8 @f(i8 %x, i8 %y) {
- %r = call i8 @llvm.umul.fix.i8(i8 %x, i8 %y, i32 2)
+ %r = call i8 @llvm.umul.fix.i8(i8 %y, i8 %x, i32 2)
  ret i8 %r
}",
        expect_test::expect![
            "not checked: the results differ, but they depend on what `@llvm.umul.fix.i8` does"
        ],
    );
}

#[test]
fn a_store_of_nothing_accesses_nothing() {
    agrees("define void @f(ptr %p) {\n+ store {} {}, ptr %p\n ret void\n}");
}

#[test]
fn an_added_call_without_a_model_is_no_finding() {
    check(
        "declare i32 @htonl(i32)\ndefine i32 @f() {\n- ret i32 0\n+ %x = call i32 @htonl(i32 0)\n+ ret i32 %x\n}",
        expect_test::expect![
            "not checked: the results differ, but they depend on what `@htonl` does"
        ],
    );
}
