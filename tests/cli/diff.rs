//! `diff`, and the verdicts that `pass` shares with it.

use std::fs;

use serde_json::json;

use crate::{phiscope, phiscope_in};

const FOLDS: &str = "
define i8 @src(i8 %x) {
  %half = sdiv i8 %x, 2
  ret i8 %half
}
define i8 @tgt(i8 %x) {
  %half = ashr i8 %x, 1
  ret i8 %half
}
define i8 @src_unsigned(i8 %x) {
  %half = udiv i8 %x, 2
  ret i8 %half
}
define i8 @tgt_unsigned(i8 %x) {
  %half = lshr i8 %x, 1
  ret i8 %half
}
";

#[test]
fn one_file_pairs_each_source_with_its_target() {
    let run = phiscope(&["diff", "-", "--format", "json"], FOLDS);
    let objects = run.objects();
    let functions: Vec<_> =
        objects.iter().map(|it| (it["function"].clone(), it["verdict"] == "differs")).collect();
    assert_eq!(
        (run.status, functions),
        (1, vec![(json!("tgt"), true), (json!("tgt_unsigned"), false)])
    );
    assert_eq!(phiscope(&["diff", "-", "--function", "src_unsigned"], FOLDS).status, 0);
    let run = phiscope(&["diff", "-", "--function", "tgt"], FOLDS);
    assert!(run.stdout.contains("@tgt behaves differently on %x = -"), "{}", run.stdout);
}

#[test]
fn two_files_name_the_blocks_that_never_ran() {
    let function = |rare: &str| {
        format!(
            "declare i1 @llvm.is.constant.i32(i32)
            define i32 @f(i32 %x) {{
              %known = call i1 @llvm.is.constant.i32(i32 %x)
              br i1 %known, label %rare, label %usual
            rare:
              ret i32 {rare}
            usual:
              ret i32 0
            }}"
        )
    };
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("a.ll"), function("1")).unwrap();
    let run = phiscope_in(folder.path(), &["diff", "a.ll", "-", "--format", "json"], function("2"));
    let object = &run.objects()[0];
    assert_eq!(
        (run.status, &object["verdict"], &object["unreached"]),
        (0, &json!("tested"), &json!(["rare"]))
    );
    let run = phiscope_in(folder.path(), &["diff", "a.ll", "-"], function("2"));
    assert!(run.stdout.contains("but 1 changed block never ran (%rare)"), "{}", run.stdout);
}

#[test]
fn nothing_to_compare_is_an_error() {
    for arguments in [&["diff", "-"][..], &["diff", "-", "-"], &["diff", "-", "--function", "g"]] {
        let run = phiscope(arguments, "define void @f() {\n  ret void\n}\n");
        assert_eq!((run.status, &*run.stdout), (2, ""), "{}", run.stderr);
    }
}

#[test]
fn an_invalid_function_is_not_checked() {
    let run =
        phiscope(&["diff", "-", "--function", "tgt"], FOLDS.replace("ashr i8 %x", "ashr i8 %y"));
    assert_eq!((run.status, &*run.stdout), (0, "@tgt: not checked, as it is not valid IR\n"));
}

#[test]
fn pass_gives_each_changed_function_its_verdict() {
    let text = include_str!("../../docs/examples/checked-preview.ll");
    let run = phiscope(&["pass", "structurize-cfg", "-", "--format", "json"], text);
    let function = &run.objects()[0]["functions"][0];
    assert!(
        ["tested", "bounded", "proved"].iter().any(|it| function["verdict"] == *it),
        "{function}"
    );
    assert_eq!(function["unreached"], json!([]));
}
