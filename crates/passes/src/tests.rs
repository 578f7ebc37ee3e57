//! What holds for every pass.

use crate::fixture::{apply, declined};
use crate::{PASSES, coro_split, load_pre};

const BIG_ENDIAN: &str =
    include_str!("../../../tests/fixtures/passes/triple-big-endian-load-pre.ll");
const PROMISE: &str = include_str!("../../../tests/fixtures/passes/triple-32-bit-promise.ll");

/// Each pass has work in it.
const BUSY: &str = "\
declare void @g()
define i8 @f(i8 %x, ptr %p) gc \"statepoint-example\" {
  call void @g()
  %done = call i1 @llvm.coro.done(ptr %p)
  store i8 %x, ptr %p
  %y = load i8, ptr %p
  switch i8 %y, label %a [ i8 0, label %b ]
a:
  ret i8 0
b:
  ret i8 %y
}
declare i1 @llvm.coro.done(ptr)
";

#[test]
fn the_triple_gives_the_layout() {
    assert!(apply(&load_pre::PASS, BIG_ENDIAN).contains("ret i8 1\n"));
    let split = apply(&coro_split::PASS, PROMISE);
    assert!(split.contains("@malloc(i32 16)") && split.contains("i8, ptr %h, i32 8\n"), "{split}");
}

#[test]
fn an_unknown_triple_is_declined_unless_the_layout_is_written() {
    let module = format!("target triple = \"z80-unknown-none\"\n{BUSY}");
    for pass in PASSES {
        let reason =
            "the data layout of `z80-unknown-none` is unknown; add a `target datalayout` line";
        assert_eq!(declined(pass, &module), format!("@f: {reason}\n"));
        let module = format!("target datalayout = \"e-p:16:8\"\n{module}");
        assert_ne!(apply(pass, &module), module);
    }
}

#[test]
fn a_function_with_an_error_is_declined() {
    for pass in PASSES {
        let found = declined(pass, &BUSY.replace("ret i8 0", "ret i8 %gone"));
        assert!(found.starts_with("%gone: it has an error: "), "{found}");
    }
}

#[test]
fn a_module_with_a_string_that_looks_like_a_definition_is_declined() {
    for pass in PASSES {
        let found = declined(pass, &format!("module asm \"\ndeclare it\n\"\n{BUSY}"));
        assert!(found.contains(parser::CUT_STRING), "{found}");
    }
}

#[test]
fn each_part_of_a_split_file_is_changed_as_if_it_were_alone() {
    let file = |part: &str| format!("; RUN: split-file %s %t\n;--- a.ll\n{part};--- b.ll\n{part}");
    for pass in PASSES {
        assert_eq!(apply(pass, &file(BUSY)), file(&apply(pass, BUSY)));
    }
}

#[test]
fn a_new_attribute_group_takes_over_no_dangling_reference() {
    let module = BUSY.replace("@g()\ndefine", "@g() #1\ndefine").replace(") gc", ") #0 gc");
    let output = apply(&crate::safepoints::PASS, &(module + "attributes #0 = { cold nofree }\n"));
    assert!(
        output.contains(") #2 gc") && output.ends_with("attributes #2 = { cold }\n"),
        "{output}"
    );
}

#[test]
fn of_two_groups_with_one_number_the_later_counts() {
    let groups = "attributes #0 = { noinline nofree }\nattributes #0 = { cold nofree }\n";
    let output = apply(&crate::safepoints::PASS, &(BUSY.replace(") gc", ") #0 gc") + groups));
    assert!(output.ends_with("attributes #1 = { cold }\n"), "{output}");
}
