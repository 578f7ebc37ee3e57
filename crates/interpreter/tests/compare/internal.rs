//! Internal functions and variables, which a module pass may specialise.

use phiscope_interpreter::Scope;

use crate::verdict;

const HALVING: &str = "
define internal i32 @f(i32 %x) {
- %half = sdiv i32 %x, 2
+ %half = ashr i32 %x, 1
  ret i32 %half
}
";

#[track_caller]
fn starts_with(patch: &str, start: &str) {
    let verdict = verdict(patch, Scope::Module);
    assert!(verdict.starts_with(start), "{verdict}");
}

fn with_caller(body: &str) -> String {
    format!("{HALVING}define i32 @caller(i32 %y) {{\n{body}\n}}")
}

#[test]
fn a_function_whose_address_is_taken_gets_any_input() {
    starts_with(&format!("@table = global ptr @f{HALVING}"), "differs");
}

#[test]
fn a_function_gets_what_its_callers_pass() {
    starts_with(&with_caller("%r = call i32 @f(i32 %y)\nret i32 %r"), "differs");
    starts_with(&with_caller("%r = call i32 @f(i32 -7)\nret i32 %r"), "differs: for %x = -7");
    starts_with(&with_caller("%r = call i32 @f(i32 7)\nret i32 %r"), "tested");
    starts_with(&with_caller("%r = call i32 @f(i32 -7)\nret i32 0"), "tested");
}

#[test]
fn an_argument_that_a_caller_bounds_is_tried_through_that_caller() {
    let guarded = |test: &str| {
        with_caller(&format!(
            "%fits = icmp {test} i32 %y, 100
br i1 %fits, label %call, label %skip
call:
%r = call i32 @f(i32 %y)
ret i32 %r
skip:
ret i32 0"
        ))
    };
    starts_with(&guarded("ult"), "tested");
    starts_with(&guarded("slt"), "differs: for %y = -");
}

#[test]
fn a_function_with_a_new_type_is_run_through_its_callers() {
    let patch = "
-define internal i32 @f(ptr %p) {
- %x = load i32, ptr %p
+define internal i32 @f(i32 %x) {
- %y = add i32 %x, 1
+ %y = add i32 %x, STEP
  ret i32 %y
}
define i32 @caller(ptr %p) {
- %r = call i32 @f(ptr %p)
+ %x = load i32, ptr %p
+ %r = call i32 @f(i32 %x)
  ret i32 %r
}";
    starts_with(&patch.replace("STEP", "1"), "tested, 0 blocks unreached");
    starts_with(&patch.replace("STEP", "2"), "differs");
}

#[test]
fn a_store_to_a_variable_counts_if_something_reads_it() {
    let patch = "@count = internal global i32 0\ndefine void @f() {\n- store i32 1, ptr @count\n ret void\n}\n";
    starts_with(patch, "tested");
    starts_with(
        &format!("{patch}define i32 @get() {{\n%x = load i32, ptr @count\nret i32 %x\n}}"),
        "differs",
    );
}

#[test]
fn a_callback_and_its_arguments_may_be_fitted_to_each_other() {
    let passes_it = with_caller("call void @start(ptr @f, i32 8)\nret i32 0");
    let drops_argument = "define internal void @unused(i32 %x) {\n ret void\n}
define void @f() {
- call void @start(ptr @unused, i32 8)
+ call void @start(ptr @unused, i32 undef)
  ret void
}";
    for patch in [&*passes_it, drops_argument] {
        for (mark, expected) in [("!callback !0", "not checked"), ("", "differs")] {
            let nodes = "!0 = !{!1}\n!1 = !{i64 0, i64 1, i1 false}";
            starts_with(
                &format!("{patch}\ndeclare {mark} void @start(ptr, i32)\n{nodes}"),
                expected,
            );
        }
    }
}

#[test]
fn the_inliner_may_empty_an_inline_function_that_is_no_longer_used() {
    for (linkage, user, expected) in [
        ("linkonce_odr", "", "not checked"),
        ("weak_odr", "", "differs"),
        ("linkonce_odr", "@table = global ptr @f", "differs"),
        ("linkonce_odr", "define void @g() {\n call void @f()\n ret void\n}", "differs"),
    ] {
        let patch = format!("define {linkage} void @f() {{\n- ret void\n+ unreachable\n}}\n{user}");
        starts_with(&patch, expected);
    }
}
