//! What `check` prints for a CI service, and when it fails.

use expect_test::expect;

use crate::{folder_with, phiscope, phiscope_in};

const WARNING: &str = "declare void @f() #1\n";

#[test]
fn fail_on_names_the_mildest_severity_that_fails() {
    let status = |severity| phiscope(&["check", "--fail-on", severity, "-"], WARNING).status;
    assert_eq!(["error", "warning", "info", "hint"].map(status), [0, 1, 1, 1]);
    assert_eq!(phiscope(&["check", "--fail-on", "hint", "-"], "@a = global i8 0").status, 0);
}

#[test]
#[cfg(unix)]
fn text_from_a_file_cannot_end_an_annotation() {
    let text = "define i8 @f() {\n  ret i8 %gone\n}\n";
    let folder = folder_with(&[("a,b:c%\n::stop.ll", text), ("w.ll", WARNING)]);
    let run = phiscope_in(folder.path(), &["check", "--format", "github", ".", "no.ll"], "");
    assert_eq!(run.status, 2);
    expect![[r#"
        ::error file=a%2Cb%3Ac%25%0A%3A%3Astop.ll,line=2,endLine=2,col=10,endColumn=15,title=phiscope (undefined-name)::a,b:c%25%0A::stop.ll:2:10: `%25gone` is not defined
        ::warning file=w.ll,line=1,endLine=1,col=19,endColumn=21,title=phiscope (undefined-attribute-group)::w.ll:1:19: `#1` is not defined, so LLVM drops it
        ::error title=phiscope::cannot read no.ll: No such file or directory (os error 2)
    "#]].assert_eq(&run.stdout);
}

#[test]
fn statistics_count_diagnostics_and_files() {
    let twice = "declare void @f() #1\ndeclare void @g() #2\n@a = global ptr @gone\n";
    let folder = folder_with(&[("a.ll", twice), ("b.ll", WARNING)]);
    let run = phiscope_in(folder.path(), &["check", "--statistics", ".", "a.ll"], "");
    assert_eq!((run.status, &*run.stderr), (1, "1 error, 3 warnings in 2 files\n"));
    let table = [
        "  Count  Files  Severity  Code",
        "      1      1  error     undefined-name",
        "      3      2  warning   undefined-attribute-group",
    ];
    assert_eq!(run.stdout.lines().collect::<Vec<_>>(), table);
    let run = phiscope_in(folder.path(), &["check", "--statistics", "--format", "json", "."], "");
    let code = "undefined-attribute-group";
    let row = serde_json::json!({"code": code, "severity": "warning", "count": 3, "files": 2});
    assert_eq!(run.objects()[1], row);
}

#[test]
fn an_annotation_names_its_file_from_the_top_of_the_checkout() {
    let folder = folder_with(&[("test/ir/w.ll", WARNING)]);
    let mut command = std::process::Command::new(env!("CARGO_BIN_EXE_phiscope"));
    command.args(["check", "--format", "github", "ir"]).current_dir(folder.path().join("test"));
    let output = command.env("GITHUB_WORKSPACE", folder.path()).output().unwrap().stdout;
    assert!(output.starts_with(b"::warning file=test/ir/w.ll,line=1,"));
}
