//! `extract`.

use crate::phiscope;

const MODULE: &str = "\
define internal i8 @f(i8 %x) {
  %y = call i8 @g(i8 %x) ; note
  ret i8 %y
}
define i8 @g(i8 %x) {
  ret i8 %x
}
";

#[test]
fn a_function_is_printed_with_what_it_needs() {
    let run = phiscope(&["extract", "-", "--function", "@f"], MODULE);
    let expected = MODULE
        .replace("internal ", "")
        .replace("define i8 @g(i8 %x) {\n  ret i8 %x\n}", "\ndeclare i8 @g(i8 %x)");
    assert_eq!((run.status, run.stdout), (0, expected));
    let run = phiscope(&["extract", "-", "--function", "absent"], MODULE);
    assert!(run.status == 2 && run.stderr.contains("no function `absent`"), "{}", run.stderr);
}

#[test]
fn with_a_pass_it_is_a_test() {
    let extract = |flags: &[&str]| {
        phiscope(&[&["extract", "-", "--function", "g", "--pass"], flags].concat(), MODULE)
    };
    let run = extract(&["default<O2>"]);
    assert!(
        run.stdout.starts_with("; RUN: opt -passes='default<O2>' -S < %s | FileCheck %s\n\ndefine")
    );
    assert!(run.status == 0 && run.stderr.starts_with("No CHECK lines"), "{}", run.stderr);
    assert_eq!(extract(&["gvn'; rm x"]).status, 2);
    assert_eq!(extract(&["gvn", "--script", "absent.py"]).status, 2);
}
