//! Differences that random inputs would never reach.

use expect_test::expect;

use crate::{check, differs};

#[test]
fn a_comparison_is_solved_through_arithmetic() {
    differs(
        "
define i1 @f(i32 %x) {
  %product = mul i32 %x, 13
  %mixed = xor i32 %product, 21845
  %hit = icmp eq i32 %mixed, 100
- ret i1 %hit
+ ret i1 false
}",
        "returns true",
    );
}

#[test]
fn comparisons_are_solved_through_memory_and_calls() {
    differs(
        r#"
@magic = constant [5 x i8] c"RIFF\00"
declare i32 @strcmp(ptr, ptr)
declare i32 @kind()
define i1 @has_flag(ptr %record) {
  %slot = alloca i32
  %field = getelementptr i8, ptr %record, i64 8
  %flags = load i32, ptr %field
  store i32 %flags, ptr %slot
  %copy = load i32, ptr %slot
  %high = lshr i32 %copy, 12
  %bits = and i32 %high, 4095
  %has = icmp eq i32 %bits, 2989
  ret i1 %has
}
define i32 @f(ptr %record) {
entry:
  %name = load ptr, ptr %record
  %order = call i32 @strcmp(ptr %name, ptr @magic)
  %same = icmp eq i32 %order, 0
  br i1 %same, label %named, label %other
named:
  %has = call i1 @has_flag(ptr %record)
  br i1 %has, label %flagged, label %other
flagged:
  %kind = call i32 @kind()
  switch i32 %kind, label %other [ i32 70001, label %match ]
match:
- ret i32 1
+ ret i32 2
other:
  ret i32 0
}"#,
        "@kind returns 70001",
    );
}

#[test]
fn an_exception_is_thrown_to_reach_its_handler() {
    differs(
        "
@error = external constant ptr
declare void @work()
declare i32 @personality(...)
declare i32 @llvm.eh.typeid.for.p0(ptr)
define i32 @f() personality ptr @personality {
  invoke void @work() to label %other unwind label %pad
pad:
  %exception = landingpad { ptr, i32 } catch ptr @error
  %selector = extractvalue { ptr, i32 } %exception, 1
  %wanted = call i32 @llvm.eh.typeid.for.p0(ptr @error)
  %matches = icmp eq i32 %selector, %wanted
  br i1 %matches, label %handler, label %other
handler:
- ret i32 1
+ ret i32 2
other:
  ret i32 0
}",
        "@work unwinds",
    );
}

#[test]
fn a_block_that_no_input_runs_is_counted() {
    check(
        "
define i32 @f(i32 %x) {
  %square = mul i32 %x, %x
  %never = icmp eq i32 %square, 2
  br i1 %never, label %rare, label %usual
rare:
- ret i32 1
+ ret i32 2
usual:
  ret i32 0
}",
        expect!["tested, 1 blocks unreached"],
    );
}

#[test]
fn an_integer_that_looks_like_an_address_is_no_stale_object() {
    check(
        "
define i64 @f(ptr %u, i1 %c) {
  br i1 %c, label %address, label %fixed
address:
  %p = load ptr, ptr %u
  %i = ptrtoint ptr %p to i64
  ret i64 %i
fixed:
  %r = inttoptr i64 2305843352811077632 to ptr
  %g = getelementptr inbounds i8, ptr %r, i64 8
  %v = load i64, ptr %g
  ret i64 %v
}",
        expect!["tested, 0 blocks unreached"],
    );
}

#[test]
fn a_division_behind_comparisons_gets_a_negative_dividend() {
    differs(
        "
define i32 @f(i32 %key, i32 %x) {
  %is_key = icmp eq i32 %key, 5551
  %is_small = icmp slt i32 %x, 9
  %both = and i1 %is_key, %is_small
  br i1 %both, label %match, label %other
match:
- %half = sdiv i32 %x, 2
+ %half = ashr i32 %x, 1
  ret i32 %half
other:
  ret i32 0
}",
        "%key = 5551, %x = -",
    );
}
