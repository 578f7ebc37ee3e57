//! `extract`.

use test_support::llvm;

use crate::{phiscope, phiscope_in};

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
    assert!(run.status == 0 && run.stderr.starts_with("The test checks only"), "{}", run.stderr);
    assert_eq!(extract(&["gvn'; rm x"]).status, 2);
    assert_eq!(extract(&["gvn", "--script", "absent.py"]).status, 2);
}

#[test]
#[ignore = "needs LLVM"]
fn needs_llvm_the_test_passes_without_the_script() {
    // One round of `instcombine` reaches no fixpoint here, which plain `opt` takes for an error.
    let flags = ["-O2", "-Xclang", "-disable-llvm-passes", "-S", "-emit-llvm", "-xc", "-", "-o-"];
    let source = include_str!("../fixtures/toolchains/instcombine-fixpoint.c");
    let module = &llvm::run("clang", 22, &flags, source).unwrap();
    let (folder, opt) = (tempfile::tempdir().unwrap(), llvm::tool("opt", 22));
    let opt = opt.to_str().unwrap();
    let arguments = ["extract", "-", "--function", "erase", "--pass", "instcombine", "--opt", opt];
    let test = phiscope(&arguments, module).stdout;
    assert!(test.contains("no-verify-fixpoint"), "{test}");
    std::fs::write(folder.path().join("a.ll"), test).unwrap();
    let run = phiscope_in(folder.path(), &["test", "a.ll", "--opt", opt], "");
    assert_eq!(run.status, 0, "{}{}", run.stdout, run.stderr);
}

#[test]
fn a_stray_byte_in_a_string_stays_that_byte() {
    let folder = tempfile::tempdir().unwrap();
    let module = b"@s = constant [1 x i8] c\"\xff\"\ndefine ptr @f() {\n  ret ptr @s\n}\n";
    std::fs::write(folder.path().join("a.ll"), module).unwrap();
    let run = phiscope_in(folder.path(), &["extract", "a.ll", "--function", "f"], "");
    assert!(run.stdout.starts_with("@s = constant [1 x i8] c\"\\FF\"\n"), "{}", run.stdout);
}
