//! `phiscope.toml`, and which files a command takes.

use std::path::Path;

use expect_test::expect;

use crate::{folder_with, phiscope_in};

const PROJECT: &str = include_str!("../fixtures/project/phiscope.toml");
/// It has a warning in any release, and an error from LLVM 17 on.
const SAMPLE: &str = "declare void @f() #1\n@p = global ptr select (i1 true, ptr null, ptr null)\n";
const READS_NULL: &str = "define i8 @f() {\n  %v = load i8, ptr null\n  ret i8 %v\n}\n";
const NEGATIVE: &str = "; RUN: not llvm-as %s\n@a = global ptr @gone\n";

/// `file severity code` for each diagnostic.
fn report(folder: &Path, arguments: &[&str], stdin: &str) -> String {
    let run = phiscope_in(folder, &[&["check", "--format", "json"], arguments].concat(), stdin);
    let line = |it: &serde_json::Value| {
        let words = ["file", "severity", "code"].map(|key| it[key].as_str().unwrap());
        words.join(" ").replace('\\', "/") + "\n"
    };
    run.objects().iter().map(line).collect()
}

#[test]
fn every_released_key_keeps_its_meaning() {
    let samples = [
        "a.gen.ll",
        "kept.gen.ll",
        "top.ll",
        "lib/top.ll",
        "lib/third-party/deep/a.ll",
        "old/a.ll",
        "old/quiet-a.ll",
        "own/a.ll",
        "terse/a.ll",
    ];
    let mut files: Vec<_> = samples.iter().map(|&name| (name, SAMPLE)).collect();
    files.extend([("not.ll", NEGATIVE), ("old/not.ll", NEGATIVE), ("own/not.ll", NEGATIVE)]);
    files.extend([
        ("terse/not.ll", NEGATIVE),
        ("terse/b.ll", READS_NULL),
        ("own/b.ll", READS_NULL),
    ]);
    files.extend([("own/phiscope.toml", ""), ("lib/third-party/phiscope.toml", "not read")]);
    for text in
        [PROJECT.to_owned(), format!("\u{feff}{}", PROJECT.trim_end().replace('\n', "\r\n"))]
    {
        let folder = folder_with(&[&files[..], &[("phiscope.toml", &text)]].concat());
        expect![[r#"
            ./kept.gen.ll error undefined-attribute-group
            ./kept.gen.ll error release
            ./lib/top.ll error undefined-attribute-group
            ./lib/top.ll error release
            ./old/a.ll hint undefined-attribute-group
            ./old/not.ll info undefined-name
            ./own/a.ll warning undefined-attribute-group
            ./own/b.ll warning undefined-behavior
            ./own/not.ll hint undefined-name
            ./terse/a.ll info undefined-attribute-group
            ./terse/a.ll error release
        "#]]
        .assert_eq(&report(folder.path(), &["."], ""));
    }
}

#[test]
fn a_comment_wins_over_a_flag_and_a_flag_over_the_project() {
    let own = format!("; phiscope: llvm(16)\n{SAMPLE}");
    let folder =
        folder_with(&[("phiscope.toml", PROJECT), ("old/a.ll", SAMPLE), ("lib/b.ll", &own)]);
    let is_rejected = |arguments: &[&str]| {
        report(&folder.path().join("lib"), arguments, SAMPLE).contains("error release")
    };
    assert!(!is_rejected(&["../old/a.ll"]));
    assert!(is_rejected(&["../old/a.ll", "--llvm", "19"]));
    assert!(!is_rejected(&["b.ll", "--llvm", "19"]));
    assert!(is_rejected(&["-"]));
    assert!(!is_rejected(&["-", "--no-project"]));
}

#[test]
fn each_fault_has_its_line_and_nothing_is_done() {
    let text = "\
lvm = 19
exclude = [\"../a\", 3, \"a[\"]
[severity]
spil-order = \"off\"
syntax = \"warn\"
llvm = 19
[[overrides]]
file = [\"a\"]
llvm = 99
";
    let folder = folder_with(&[("phiscope.toml", text), ("a.ll", "@a  =  global i8 0\n")]);
    let run = phiscope_in(folder.path(), &["check", "."], "");
    assert_eq!((run.status, &*run.stdout), (2, ""));
    expect![[r#"
        phiscope: phiscope.toml:1:1: unknown key `lvm`; the nearest is `llvm`
        phiscope: phiscope.toml:2:12: a pattern cannot leave the folder of `phiscope.toml`
        phiscope: phiscope.toml:2:20: expected a pattern in quotes
        phiscope: phiscope.toml:2:23: error parsing glob 'a[': unclosed character class; missing ']'
        phiscope: phiscope.toml:4:1: unknown diagnostic code `spil-order`; the nearest is `spill-order`
        phiscope: phiscope.toml:5:10: unknown severity `warn`; the nearest is `warning`
        phiscope: phiscope.toml:6:1: `llvm` is no diagnostic code; move it above the `severity` table
        phiscope: phiscope.toml:7:1: this override lacks `files`
        phiscope: phiscope.toml:8:1: unknown key `file`; the nearest is `files`
        phiscope: phiscope.toml:9:8: expected a major version of LLVM, from 9 to 23
    "#]].assert_eq(&run.stderr);
    for arguments in [&["fmt", "a.ll"][..], &["pass", "gvn-load-pre", "a.ll"]] {
        let other = phiscope_in(folder.path(), arguments, "");
        assert_eq!((other.status, &*other.stdout, &other.stderr), (2, "", &run.stderr));
    }
    let folder = folder_with(&[("phiscope.toml", "\nllvm = \n"), ("a.ll", "")]);
    let stderr = phiscope_in(folder.path(), &["check", "."], "").stderr;
    assert!(stderr.starts_with("phiscope: phiscope.toml:2:"), "{stderr}");
}

#[test]
#[ignore = "needs LLVM"]
fn needs_llvm_a_chosen_opt_wins_over_the_release_of_the_project() {
    let text = "define i8 @f(ptr %p) {\n  %v = load i8, ptr %p\n  ret i8 %v\n}\n";
    let folder = folder_with(&[("phiscope.toml", "llvm = 16"), ("a.ll", text)]);
    let opt = test_support::llvm::tool("opt", 22);
    let arguments =
        ["pass", "function-attrs", "a.ll", "--runs", "1", "--opt", opt.to_str().unwrap()];
    let run = phiscope_in(folder.path(), &arguments, "");
    assert!(run.status == 0 && run.stdout.contains("captures(none)"), "{}", run.stderr);
}

#[test]
fn fix_leaves_what_is_turned_off() {
    let tour = include_str!("../fixtures/tour.ll");
    let folder = folder_with(&[("phiscope.toml", "severity.phi-stale-entry = 'off'")]);
    let run = phiscope_in(folder.path(), &["check", "--fix", "-"], tour);
    assert_eq!((run.status, &*run.stdout), (0, tour));
}

#[test]
fn finding_no_file_fails_and_says_why() {
    let folder = folder_with(&[
        ("phiscope.toml", "exclude = ['vendor']"),
        (".git/HEAD", ""),
        (".gitignore", "*.ll\n!vendor/*.ll"),
        ("build/a.ll", ""),
        ("vendor/b.ll", ""),
        ("src/a.c", ""),
    ]);
    let run =
        |arguments: &[&str]| phiscope_in(folder.path(), &[&["check"], arguments].concat(), "");
    for (path, why) in [
        ("build", "every .ll file in build is hidden or git-ignored"),
        ("src", "there is no .ll file in src"),
        ("vendor", "phiscope.toml excludes every .ll file in vendor"),
        ("vendor/b.ll", "phiscope.toml excludes vendor/b.ll"),
    ] {
        let failed = run(&[path]);
        assert_eq!(failed.status, 2);
        assert!(failed.stderr.contains(&format!("found no file: {why}")), "{}", failed.stderr);
        assert_eq!(run(&[path, "--allow-no-files"]).status, 0);
        let beside = run(&[path, "build/a.ll"]);
        assert!(beside.status == 0 && beside.stderr.contains(why), "{}", beside.stderr);
    }
    assert_eq!(run(&[".", "--no-ignore"]).stderr, "0 errors, 0 warnings in 1 file\n");
}
