use std::fs;
use std::process::Command;

use test_support::llvm;

use crate::{phiscope, phiscope_in};

const OLD: &str = "declare i32 @get(i32* nocapture) readonly ; reads\n";

#[test]
fn prints_the_file_or_a_diff() {
    let run = phiscope(&["upgrade", "-", "--llvm", "16"], OLD);
    assert_eq!((run.status, &*run.stderr), (0, "Upgraded to LLVM 16.\n"));
    assert_eq!(run.stdout, "declare i32 @get(ptr nocapture) memory(read) ; reads\n");
    let diff = phiscope(&["upgrade", "-", "--llvm", "16", "--diff"], OLD).stdout;
    assert!(diff.ends_with(&format!("@@\n-{OLD}+{}", run.stdout)), "{diff}");
}

#[test]
fn diff_and_write_keep_every_other_byte() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a.ll");
    fs::write(&path, b"\xef\xbb\xbf; caf\xe9\r\n@p = global i8* null ; \xff").unwrap();
    let mut diff = Command::new(env!("CARGO_BIN_EXE_phiscope"));
    let diff = diff.arg("upgrade").arg(&path).arg("--diff").output().unwrap().stdout;
    assert!(diff.windows(8).any(|it| it == b"; caf\xe9\r\n"), "{diff:?}");
    let write = || phiscope_in(folder.path(), &["upgrade", "a.ll", "--llvm", "22", "--write"], "");
    assert_eq!(write().stdout, "");
    assert_eq!(fs::read(&path).unwrap(), b"\xef\xbb\xbf; caf\xe9\r\n@p = global ptr null ; \xff");
    assert_eq!(write().stderr, "Nothing to upgrade for LLVM 22.\n");
}

#[test]
fn what_is_left_is_reported_by_line_and_fails_the_command() {
    let text = "@w = extern_weak global i8\n@is = global i1 icmp eq (i8* @w, i8* null)\n";
    let run = phiscope(&["upgrade", "-", "--llvm", "22"], text);
    assert_eq!((run.status, run.stdout), (1, text.replace("i8*", "ptr")));
    assert!(run.stderr.contains("- (upgraded):2:17"), "{}", run.stderr);
    let json = &phiscope(&["upgrade", "-", "--llvm", "22", "--format", "json"], text).objects()[0];
    assert_eq!((&json["errors"][0]["line"], &json["changed"]), (&2.into(), &true.into()));
    assert_eq!(phiscope(&["upgrade", "-", "--llvm", "18"], text).status, 0);
}

#[test]
fn a_definition_inside_a_string_is_not_rewritten() {
    let text = "module asm \"\ndeclare void @g(i8*)\n\"\ndefine void @f() {\n  ret void\n}\n";
    assert_eq!(phiscope(&["check", "-"], text).status, 0);
    for command in [&["upgrade", "-"][..], &["extract", "-", "--function", "f"]] {
        let run = phiscope(command, text);
        assert!(
            run.status == 2 && run.stderr.contains("looks like a definition"),
            "{}",
            run.stderr
        );
    }
    let upgrade = passes::upgrade::upgrade(&db::Document::new(text.into()), 22);
    assert!(upgrade.edits.is_empty() && upgrade.notes.len() == 1);
}

#[test]
fn a_repeated_note_is_printed_once() {
    let text: String = (0..13).map(|it| format!("declare x86_mmx @f{it}()\n")).collect();
    let notes = phiscope(&["upgrade", "-"], &text).stderr;
    assert!(notes.starts_with("- (upgraded):1: note: `x86_mmx` became"), "{notes}");
    assert!(notes.ends_with(" 10, 11 and 2 more)\nUpgraded to LLVM 22.\n"), "{notes}");
    let json = &phiscope(&["upgrade", "-", "--format", "json"], &text).objects()[0];
    assert_eq!(json["notes"][12]["line"], 13);
}

#[test]
fn the_release_is_that_of_the_project_by_default() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("phiscope.toml"), "llvm = 15\n").unwrap();
    fs::write(folder.path().join("a.ll"), OLD).unwrap();
    assert_eq!(
        phiscope_in(folder.path(), &["upgrade", "a.ll"], "").stdout,
        OLD.replace("i32*", "ptr")
    );
}

#[test]
fn it_does_not_go_back() {
    let run = phiscope(&["upgrade", "-", "--llvm", "16"], format!("; phiscope: llvm(19)\n{OLD}"));
    assert_eq!((run.status, &*run.stdout), (2, ""));
    assert!(run.stderr.contains("is for LLVM 19"), "{}", run.stderr);
}

#[test]
#[ignore = "needs LLVM"]
fn needs_llvm_an_old_program_does_the_same_in_each_release() {
    let old = include_str!("../fixtures/upgrade/program.ll");
    let expected = llvm::run("lli", 14, &[], old).unwrap();
    assert_eq!(expected.lines().count(), 8);
    for release in [15, 16, 19, 22] {
        let run = phiscope(&["upgrade", "-", "--llvm", &release.to_string()], old);
        assert_eq!(run.status, 0, "{}", run.stderr);
        assert_eq!(llvm::run("lli", release, &[], &run.stdout).unwrap(), expected, "{release}");
    }
}
