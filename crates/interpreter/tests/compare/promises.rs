//! Attributes and metadata: a pass may rely on each, and may not add one that is untrue.

use expect_test::expect;

use crate::{agrees, check, differs};

#[test]
fn alignment_and_size_are_promises() {
    differs(
        "define i16 @f(ptr %p) {\n- %x = load i16, ptr %p, align 1\n+ %x = load i16, ptr %p, align 8\n ret i16 %x\n}",
        "%p is aligned to 1 only",
    );
    differs(
        "
-define i8 @f(ptr dereferenceable(4) %p) {
+define i8 @f(ptr dereferenceable(8) %p) {
  ret i8 0
}",
        "%p starts an object of 4 bytes",
    );
}

#[test]
fn an_argument_in_memory_must_be_there_in_full() {
    let patch = "
declare void @take(ptr KIND(i32))
@byte = global i8 0
@word = global i32 0
define i8 @f(i1 noundef %c) {
entry:
  br i1 %c, label %call, label %end
call:
  call void @take(ptr KIND(i32) POINTER)
- ret i8 1
+ ret i8 2
end:
  ret i8 0
}";
    for kind in ["byval", "byref", "sret", "inalloca"] {
        let patch = |pointer| patch.replace("KIND", kind).replace("POINTER", pointer);
        for pointer in ["null", "poison", "@byte"] {
            let verdict = crate::verdict(&patch(pointer), crate::Scope::Function);
            assert!(verdict.starts_with("tested"), "{kind} {pointer}: {verdict}");
        }
        differs(&patch("@word"), "returns 1");
    }
}

#[test]
fn a_load_may_be_speculated_only_from_what_is_dereferenceable() {
    let patch = "
define i32 @f(ptr align 4 SIZE %p, i1 noundef %c) {
entry:
+ %x = load i32, ptr %p
  br i1 %c, label %read, label %join
read:
- %x = load i32, ptr %p
  br label %join
join:
  %y = phi i32 [ %x, %read ], [ 0, %entry ]
  ret i32 %y
}";
    agrees(&patch.replace("SIZE", "dereferenceable(4)"));
    differs(&patch.replace("SIZE", "dereferenceable(2)"), "out of bounds");
}

#[test]
fn an_added_attribute_must_be_true() {
    let function = |parameter: &str, attribute: &str| {
        format!(
            "@kept = global ptr null
declare void @work()
-define i32 @f(ptr %p, ptr %q) {{
+define i32 @f(ptr {parameter} %p, ptr %q) {attribute} {{
  store i32 1, ptr %p
  store ptr %p, ptr @kept
  %x = load i32, ptr %q
  call void @work()
  ret i32 %x
}}"
        )
    };
    for parameter in ["readonly", "noalias", "nocapture"] {
        differs(&function(parameter, ""), parameter);
    }
    for attribute in ["nounwind", "willreturn", "noreturn", "memory(argmem: readwrite)"] {
        differs(&function("", attribute), attribute.split('(').next().unwrap());
    }
    agrees(&function("writeonly", "norecurse"));
}

#[test]
fn a_call_without_effects_may_still_unwind_or_stay() {
    let patch = "
declare i32 @check(i32) memory(none) ATTRIBUTES
define void @f(ptr %stage, i32 %key) {
- store i32 11, ptr %stage
  %code = call i32 @check(i32 %key)
  store i32 12, ptr %stage
  ret void
}";
    differs(&patch.replace("ATTRIBUTES", ""), "@check unwinds");
    agrees(&patch.replace("ATTRIBUTES", "nounwind"));
    differs(
        "declare void @spin() memory(none) nounwind\ndefine void @f() {\n- call void @spin()\n ret void\n}",
        "does not return",
    );
}

#[test]
fn undef_may_not_become_poison() {
    differs(
        "
define i16 @f(i16 noundef %x, i1 noundef %c) {
  %next = add nsw i16 %x, 9
- %y = select i1 %c, i16 %next, i16 undef
- ret i16 %y
+ ret i16 %next
}",
        "returns undef but the result returns poison",
    );
}

#[test]
fn an_access_stays_atomic_or_volatile() {
    let patch =
        "define void @f(ptr %p) {\n- store KIND, align 8\n+ store i64 1, ptr %p\n ret void\n}";
    differs(&patch.replace("KIND", "atomic i64 1, ptr %p unordered"), "atomically");
    differs(&patch.replace("KIND", "volatile i64 1, ptr %p"), "volatile store");
}

#[test]
fn the_runs_that_keep_tbaa_are_judged() {
    let patch = r#"
define i32 @f(ptr %p, ptr %q) {
  store i32 1, ptr %p, !tbaa !1
  store i32 2, ptr %q, !tbaa !TAG
  %x = load i32, ptr %p, !tbaa !1
- ret i32 %x
+ ret i32 1
}
!0 = !{!5, !5, i64 0}
!1 = !{!7, !3, i64 0}
!2 = !{!4, !4, i64 0}
!3 = !{!"int", !5, i64 0}
!4 = !{!"float", !5, i64 0}
!5 = !{!"char", !6, i64 0}
!6 = !{!"root"}
!7 = !{!"pair", !3, i64 0, !3, i64 4}
!8 = !{!7, !3, i64 4}
!9 = !{!3, !3, i64 0}"#;
    ["2", "8"].iter().for_each(|tag| agrees(&patch.replace("TAG", tag)));
    ["0", "9"].iter().for_each(|tag| differs(&patch.replace("TAG", tag), "%q = %p"));
}

#[test]
fn an_untrue_tbaa_on_a_load_counts_if_its_value_is_used() {
    let patch = r#"
define i32 @f(ptr %p) {
  store float 2.0, ptr %p, !tbaa !1
- %x = load i32, ptr %p
+ %x = load i32, ptr %p, !tbaa !0
  ret i32 %x
}
!0 = !{!2, !2, i64 0}
!1 = !{!3, !3, i64 0}
!2 = !{!"int", !4, i64 0}
!3 = !{!"float", !4, i64 0}
!4 = !{!"root"}"#;
    differs(patch, "`!tbaa` says it cannot alias, and then returns poison");
    agrees(&patch.replace("ret i32 %x", "ret i32 0"));
    agrees(&patch.replace("\n- %x", "\n  store i32 7, ptr %p\n- %x"));
}

#[test]
fn noalias_holds_within_a_callee_and_within_a_scope() {
    agrees(
        "
define i32 @callee(ptr noalias %p, ptr %q) {
  store i32 1, ptr %p
  store i32 2, ptr %q
  %x = load i32, ptr %p
- ret i32 %x
+ ret i32 1
}
define i32 @f(ptr %p, ptr %q) {
  %x = call i32 @callee(ptr %p, ptr %q)
  ret i32 %x
}",
    );
    agrees(
        "
define i32 @f(ptr %p, ptr %q) {
  store i32 1, ptr %p, !alias.scope !0
  store i32 2, ptr %q, !noalias !0
  %x = load i32, ptr %p, !alias.scope !0
- ret i32 %x
+ ret i32 1
}
!0 = !{!1}
!1 = distinct !{!1, !2}
!2 = distinct !{!2}",
    );
}

#[test]
fn the_iterations_of_a_parallel_loop_may_be_reordered() {
    agrees(
        r#"
define void @f(ptr %out, ptr %in) {
entry:
  br label %loop
loop:
- %i = phi i64 [ 0, %entry ], [ %next, %loop ]
+ %i = phi i64 [ 3, %entry ], [ %next, %loop ]
  %from = getelementptr i32, ptr %in, i64 %i
  %x = load i32, ptr %from, !llvm.access.group !2
  %to = getelementptr i32, ptr %out, i64 %i
  store i32 %x, ptr %to, !llvm.access.group !2
- %next = add i64 %i, 1
+ %next = add i64 %i, -1
  %more = icmp ult i64 %next, 4
  br i1 %more, label %loop, label %exit, !llvm.loop !0
exit:
  ret void
}
!0 = distinct !{!0, !1}
!1 = !{!"llvm.loop.parallel_accesses", !2}
!2 = distinct !{}"#,
    );
}

#[test]
fn a_declaration_says_what_its_callee_leaves_alone() {
    let forwarded = |declarations: &str| {
        agrees(&format!(
            "@g = global i64 0
{declarations}
define i64 @f() {{
  store i64 2, ptr @g
  call void @write(ptr @g)
  %x = load i64, ptr @g
- ret i64 %x
+ ret i64 2
}}"
        ));
    };
    forwarded("declare void @write(ptr) memory(errnomem: write, inaccessiblemem: write)");
    forwarded("-declare void @write(ptr)\n+declare void @write(ptr readonly)");
    agrees(
        "
declare void @fill(ptr initializes((0, 64))) nounwind memory(argmem: readwrite)
define void @f(ptr %p) {
  %field = getelementptr inbounds i8, ptr %p, i64 40
- store i32 7, ptr %field
  call void @fill(ptr %p)
  ret void
}",
    );
}

#[test]
fn an_absolute_symbol_lies_in_its_range() {
    agrees(
        "
@small = external global i8, !absolute_symbol !0
define i1 @f() {
- %fits = icmp ult i64 ptrtoint (ptr @small to i64), 256
- ret i1 %fits
+ ret i1 true
}
!0 = !{i64 0, i64 256}",
    );
}

#[test]
fn a_body_that_was_only_there_for_inlining_may_go() {
    agrees(
        "
-define available_externally i32 @twice(i32 %x) {
- %y = shl i32 %x, 1
- ret i32 %y
-}
+declare i32 @twice(i32)
define i32 @f(i32 %x) {
  %y = call i32 @twice(i32 %x)
  ret i32 %y
}",
    );
}

#[test]
fn a_promise_that_the_original_breaks_is_named_with_its_line() {
    check(
        "define i64 @get(ptr %box) {
  %x = load i64, ptr %box
  ret i64 %x
}
define i64 @f(i64 %x) {
  %box = alloca i64
- store i64 %x, ptr %box
  %y = tail call i64 @get(ptr %box)
  ret i64 %y
}",
        expect![
            "not checked: the original has undefined behavior: it breaks the promise of `tail` on line 2"
        ],
    );
}

#[test]
fn unknown_metadata_is_a_reason_not_to_judge() {
    check(
        "define i8 @f(ptr %p) {\n %x = load i8, ptr %p, !target.says !{}\n- %y = udiv i8 %x, 9\n- ret i8 %y\n+ ret i8 %x\n}",
        expect!["not checked: the results differ, but they depend on `!target.says`"],
    );
}

#[test]
fn library_functions_have_their_meaning() {
    agrees(
        r#"
@line = constant [4 x i8] c"%s\0A\00"
@empty = constant [1 x i8] zeroinitializer
declare i32 @printf(ptr, ...)
declare i32 @puts(ptr)
declare i32 @strcmp(ptr, ptr)
define i1 @f(ptr %s) {
- call i32 (ptr, ...) @printf(ptr @line, ptr %s)
- %order = call i32 @strcmp(ptr %s, ptr @empty)
- %is_empty = icmp eq i32 %order, 0
+ call i32 @puts(ptr %s)
+ %first = load i8, ptr %s
+ %is_empty = icmp eq i8 %first, 0
  ret i1 %is_empty
}"#,
    );
}

#[test]
fn a_made_up_result_excuses_only_what_depends_on_it() {
    differs(
        "
declare i32 @atoi(ptr)
define i32 @f(ptr %s, ptr %out, i32 %x) {
- %number = call i32 @atoi(ptr %s)
- %half = sdiv i32 %x, 2
+ %number = add i32 0, 0
+ %half = ashr i32 %x, 1
  store i32 %half, ptr %out
  ret i32 %number
}",
        "with the bytes",
    );
}

#[test]
fn an_object_that_the_function_makes_is_compared_by_its_contents() {
    differs(
        "
declare ptr @malloc(i64)
define void @f(ptr %out) {
  %new = call ptr @malloc(i64 16)
  %field = getelementptr i8, ptr %new, i64 8
- store i32 1, ptr %field
+ store i32 2, ptr %field
  store ptr %new, ptr %out
  ret void
}",
        "02 00 00 00 at offset 8 of an object that it made",
    );
}

#[test]
fn the_alignment_of_code_excuses_nothing() {
    differs("define i8 @f() align 2 {\n- ret i8 1\n+ ret i8 2\n}", "returns 2");
}

#[test]
fn an_sret_is_aligned_for_its_type_unless_it_says_otherwise() {
    let body = "{\n- store i32 0, ptr %p, align 1\n+ store i32 0, ptr %p, align 4\n  ret void\n}";
    agrees(&format!("define void @f(ptr sret(i32) %p) {body}"));
    differs(&format!("define void @f(ptr sret(i32) align 1 %p) {body}"), "misaligned");
}

#[test]
fn a_stored_pointer_is_captured_only_if_it_stays() {
    let patch = |then: &str| {
        format!(
            "@g = global ptr null\n- define void @f(ptr %p) {{\n+ define void @f(ptr captures(none) %p) {{
  store ptr %p, ptr @g\n  {then}\n  ret void\n}}"
        )
    };
    agrees(&patch("store ptr null, ptr @g"));
    differs(&patch(""), "nocapture");
}

#[test]
fn a_weak_exchange_may_fail_for_no_reason() {
    let patch = "define i1 @f(ptr %p) {
  %v = cmpxchg weak ptr %p, i8 0, i8 0 monotonic monotonic
- %r = extractvalue { i8, i1 } %v, 1
+ %r = or i1 false, false
  ret i1 %r
}";
    assert!(!matches!(
        crate::compare_patch(patch, crate::Scope::Function),
        crate::Verdict::Differs(_)
    ));
    differs(&patch.replace("weak ", ""), "returns false");
}
