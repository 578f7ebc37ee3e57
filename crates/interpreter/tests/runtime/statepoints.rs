//! A function against its statepoints, and against broken copies of them.

use expect_test::{Expect, expect};

use crate::{built_in, replaced, verdict};

const DECLARATIONS: &str = "
declare i32 @work(i32)
declare token @llvm.experimental.gc.statepoint.p0(i64, i32, ptr, i32, i32, ...)
declare i32 @llvm.experimental.gc.result.i32(token)
declare ptr addrspace(1) @llvm.experimental.gc.relocate.p1(token, i32, i32)
";

const FUNCTION: &str = r#"
define i32 @f(ptr addrspace(1) %object, ptr addrspace(1) %other) gc "statepoint-example" {
  %field = getelementptr i8, ptr addrspace(1) %object, i64 8
  %result = call i32 @work(i32 1)
  %is_null = icmp eq ptr addrspace(1) %other, null
  %value = load i32, ptr addrspace(1) %field
  %chosen = select i1 %is_null, i32 %result, i32 %value
  ret i32 %chosen
}"#;

/// A stale pointer may be compared with null.
const REWRITTEN: &str = r#"
define i32 @f(ptr addrspace(1) %object, ptr addrspace(1) %other) gc "statepoint-example" {
  %field = getelementptr i8, ptr addrspace(1) %object, i64 8
  %token = call token (i64, i32, ptr, i32, i32, ...) @llvm.experimental.gc.statepoint.p0(
    i64 0, i32 0, ptr elementtype(i32 (i32)) @work, i32 1, i32 0, i32 1, i32 0, i32 0)
    [ "gc-live"(ptr addrspace(1) %object, ptr addrspace(1) %field, ptr addrspace(1) %other) ]
  %result = call i32 @llvm.experimental.gc.result.i32(token %token)
  %moved = call ptr addrspace(1) @llvm.experimental.gc.relocate.p1(token %token, i32 0, i32 1)
  %is_null = icmp eq ptr addrspace(1) %other, null
  %value = load i32, ptr addrspace(1) %moved
  %chosen = select i1 %is_null, i32 %result, i32 %value
  ret i32 %chosen
}"#;

const POLL: &str = "
@requested = external global i8
declare void @collect()
define void @gc.safepoint_poll() {
  %flag = load volatile i8, ptr @requested
  %is_due = icmp ne i8 %flag, 0
  br i1 %is_due, label %slow, label %done
slow:
  call void @collect()
  br label %done
done:
  ret void
}";

#[track_caller]
fn check(rewritten: &str, expected: Expect) {
    let [before, after] = [FUNCTION, rewritten].map(|text| text.to_owned() + DECLARATIONS);
    expected.assert_eq(&verdict(&before, &after, "f"));
}

#[test]
fn right_statepoints_are_tested() {
    check(REWRITTEN, expect!["tested"]);
}

#[test]
fn a_missing_relocation_names_the_pointer_and_the_statepoint() {
    check(
        &replaced(REWRITTEN, "addrspace(1) %moved\n", "addrspace(1) %field\n"),
        expect![
            "differs: for i32 at %object+8 = 2, @work returns 2, the original returns 2 but the result has undefined behavior: it uses a pointer whose object has moved, as %field is not relocated at the statepoint %token"
        ],
    );
}

#[test]
fn the_base_must_be_of_the_same_object() {
    check(
        &replaced(REWRITTEN, "%token, i32 0, i32 1", "%token, i32 2, i32 1"),
        expect![
            "differs: for i32 at %object+8 = 2, @work returns 2, the original returns 2 but the result has undefined behavior: it uses a pointer whose object has moved, as %moved is relocated with the wrong base at the statepoint %token"
        ],
    );
}

#[test]
fn a_derived_pointer_is_not_its_own_base() {
    check(
        &replaced(REWRITTEN, "%token, i32 0, i32 1", "%token, i32 1, i32 1"),
        expect![
            "differs: for i32 at %object+8 = 2, @work returns 2, the original returns 2 but the result has undefined behavior: it uses a pointer whose object has moved, as %moved is relocated with the wrong base at the statepoint %token"
        ],
    );
}

#[test]
fn an_argument_keeps_its_abi_attributes() {
    let before = include_str!("fixtures/statepoint-drops-byval.ll");
    let after = include_str!("fixtures/statepoint-drops-byval.after.ll");
    expect!["differs: for %low = 1, %high = 5, the original returns 4 but the result has undefined behavior: it calls a function with the wrong type or convention, as the statepoint %statepoint_token passes argument 1 without `byval`"].assert_eq(&verdict(before, after, "measure"));
    assert_eq!(verdict(before, &built_in("place-safepoints", before), "measure"), "tested");
}

#[test]
fn a_poll_is_no_behaviour_but_moves_objects() {
    let before = [FUNCTION, DECLARATIONS, POLL].concat();
    let after = built_in("place-safepoints", &before);
    assert_eq!(verdict(&before, &after, "f"), "tested");
    let first_relocate = "call coldcc ptr addrspace(1) @llvm.experimental.gc.relocate.p1(";
    let stale = "getelementptr i8, ptr addrspace(1) %object, i64 0 ; ";
    expect!["differs: for i32 at %object+8 = -429982511, @work returns -2147483648, the original calls @work(1) as side effect 1 but the result has undefined behavior: it uses a pointer whose object has moved, as %object.current is not relocated at the statepoint %statepoint"].assert_eq(&verdict(&before, &replaced(&after, first_relocate, stale), "f"));
}

#[test]
fn a_poll_that_stores_is_not_checked() {
    let poll = replaced(POLL, "call void @collect()", "store i8 0, ptr @requested");
    let before = [FUNCTION, DECLARATIONS, &poll].concat();
    expect!["not checked: the pass added safepoint polls that cannot be told from the function's own code"].assert_eq(&verdict(&before, &built_in("place-safepoints", &before), "f"));
}
