//! `phiscope test`, with the real `lit` and `FileCheck`.

use std::fs;
use std::path::Path;

use tempfile::TempDir;
use test_support::llvm;

use crate::{Run, phiscope_in};

/// Its sixth line is wrong.
const STALE: &str = include_str!("../fixtures/lit/stale.ll");
const SCRIPT: &str = include_str!("../fixtures/lit/update_test_checks.py");
const MISCOMPILED: &str = include_str!("../../docs/examples/checked-preview.ll");

fn folder(files: &[(&str, &str)]) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    for (name, text) in files {
        let path = folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }
    folder
}

fn test(folder: &TempDir, arguments: &[&str]) -> Run {
    let opt = llvm::tool("opt", 22);
    phiscope_in(folder.path(), &[&["test", "--opt", opt.to_str().unwrap()], arguments].concat(), "")
}

/// `file result lines` for each test.
fn results(run: &Run) -> Vec<String> {
    let brief = |it: &serde_json::Value| {
        let lines = it["failures"].as_array().unwrap().iter().map(|it| format!(" {}", it["line"]));
        let file = it["file"].as_str().unwrap().trim_start_matches("./");
        format!("{file} {}{}", it["result"].as_str().unwrap(), lines.collect::<String>())
    };
    run.objects().iter().map(brief).collect()
}

fn read(folder: &TempDir, name: &str) -> String {
    fs::read_to_string(folder.path().join(name)).unwrap()
}

#[test]
fn a_file_without_a_run_line_is_not_passed() {
    let run =
        phiscope_in(folder(&[("a.ll", "")]).path(), &["test", "--format", "json", "a.ll"], "");
    assert_eq!((run.status, results(&run)), (2, vec!["a.ll not-run".into()]));
}

#[test]
#[ignore = "needs LLVM"]
fn needs_llvm_to_give_each_result_with_its_line() {
    let split =
        "; RUN: split-file %s %t\n; RUN: echo a | FileCheck %t/a.txt\n;--- a.txt\nCHECK: b\n";
    let folder = folder(&[
        ("Inputs/data.ll", "; RUN: false"),
        ("a b/crlf.ll", &STALE.replace('\n', "\r\n")),
        (
            "command.ll",
            "; RUN: true\n; RUN: opt -passes=nope %s \\\n; RUN: | FileCheck %s\n; CHECK: a",
        ),
        ("crash.ll", "; RUN: opt -passes=trigger-crash-module -disable-symbolication -S %s"),
        ("missing.ll", "; RUN: no-such-tool"),
        ("pass.ll", &format!("; REQUIRES: x86-registered-target\n{}", STALE.replace("i64", "i32"))),
        ("split.ll", split),
        ("unsupported.ll", "; REQUIRES: a-gpu\n; RUN: false"),
        ("xfail.ll", "; XFAIL: *\n; RUN: false"),
        ("xpass.ll", "; XFAIL: *\n; RUN: true"),
    ]);
    let run = test(&folder, &["--format", "json", "."]);
    let expected = [
        "a b/crlf.ll fail 6",
        "command.ll fail 2",
        "crash.ll fail 1",
        "missing.ll fail 1",
        "pass.ll pass",
        "split.ll fail 4",
        "unsupported.ll unsupported",
        "xfail.ll xfail",
        "xpass.ll xpass 2",
    ];
    assert_eq!(
        (run.status, results(&run)),
        (1, expected.map(String::from).into()),
        "{}",
        run.stderr
    );
    let message = |index: usize| run.objects()[index]["failures"][0]["message"].to_string();
    assert!(message(0).contains(">    6 |  ret i32 %twice"), "{}", message(0));
    assert!(message(1).contains("unknown pass name 'nope'"), "{}", message(1));
    assert!(message(2).contains("`opt` crashed"), "{}", message(2));
    assert!(message(3).contains("Install or build `no-such-tool`"), "{}", message(3));
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 10, "nothing is left beside the tests");
}

#[test]
#[ignore = "needs LLVM"]
fn needs_llvm_to_run_a_test_in_its_suite() {
    let configuration = "import lit.formats\nconfig.name = 'own'\nconfig.suffixes = ['.ll']\n\
        config.test_format = lit.formats.ShTest()\nconfig.substitutions.append(('%word', 'hello'))";
    let says_hello = "; RUN: echo %word | FileCheck %s\n; CHECK: hello";
    let folder = folder(&[
        ("broken/lit.cfg.py", "config.built_by_cmake"),
        ("broken/a.ll", says_hello),
        ("loose.ll", says_hello),
        ("suite/lit.cfg.py", configuration),
        ("suite/a.ll", says_hello),
        ("suite/deep/a.ll", "; RUN: false"),
    ]);
    let run = test(&folder, &["--format", "json", "."]);
    let expected =
        ["broken/a.ll not-run", "loose.ll fail 2", "suite/a.ll pass", "suite/deep/a.ll fail 1"];
    assert_eq!((run.status, results(&run)), (2, expected.map(String::from).into()));
    assert!(run.stderr.contains("built_by_cmake"), "{}", run.stderr);
}

#[test]
#[ignore = "needs LLVM"]
fn needs_llvm_to_say_how_to_get_lit() {
    let run =
        test(&folder(&[("a.ll", STALE)]), &["--lit", "no-such-lit", "--format", "json", "a.ll"]);
    assert_eq!((run.status, results(&run)), (2, vec!["a.ll not-run".into()]));
    assert!(run.stderr.contains("pip install lit"), "{}", run.stderr);
}

#[test]
#[ignore = "needs LLVM"]
fn needs_llvm_to_fail_a_test_that_pins_a_miscompile() {
    let text = format!(
        "; RUN: opt -passes=structurizecfg -S %s | FileCheck %s\n; CHECK: define\n{MISCOMPILED}"
    );
    let folder = folder(&[("a.ll", &text), ("utils/update_test_checks.py", SCRIPT)]);
    assert_eq!(test(&folder, &["a.ll"]).status, 0);
    let run = test(&folder, &["--verdicts", "a.ll"]);
    assert!(
        run.status == 1 && run.stdout.contains("a.ll:1: error: behavior-changed"),
        "{}",
        run.stdout
    );
    let said = test(&folder, &["--update", "--yes", "a.ll"]).stderr;
    assert!(said.find("would pin a wrong result").unwrap() < said.find("Updated").unwrap());
}

#[test]
#[ignore = "needs LLVM"]
fn needs_llvm_to_regenerate_with_consent() {
    let saved = STALE.replace('\n', "\r\n");
    let folder =
        folder(&[("llvm/test/a.ll", &saved), ("llvm/utils/update_test_checks.py", SCRIPT)]);
    let refused = test(&folder, &["--update", "llvm/test/a.ll"]);
    assert!(refused.status == 2 && refused.stderr.contains("3 CHECK lines that a person wrote"));
    assert_eq!(read(&folder, "llvm/test/a.ll"), saved);

    assert_eq!(test(&folder, &["--update", "--yes", "llvm/test/a.ll"]).status, 0);
    let updated = read(&folder, "llvm/test/a.ll");
    assert!(updated.contains("; CHECK: ret i32 %twice\r\n"), "{updated}");

    // Lines that the script wrote need no consent.
    fs::write(folder.path().join("llvm/test/a.ll"), updated.replace("CHECK: ret", "CHECK: br"))
        .unwrap();
    assert_eq!(test(&folder, &["--update", "llvm/test"]).status, 0);
    assert_eq!(read(&folder, "llvm/test/a.ll"), updated);
}

#[test]
#[ignore = "needs LLVM"]
fn needs_llvm_to_keep_the_file_when_the_script_fails() {
    let truncates = "import sys\nopen(sys.argv[-1], 'w')\n";
    let fails = format!("{truncates}sys.exit('no luck')");
    let folder = folder(&[("a.ll", STALE), ("truncates.py", truncates), ("fails.py", &fails)]);
    for (arguments, said) in [
        (&[][..], "--script"),
        (&["--script", "fails.py"], "no luck"),
        (&["--script", "truncates.py"], "changed the IR"),
    ] {
        let run = test(&folder, &[&["--update", "--yes", "a.ll"], arguments].concat());
        assert!(run.status == 2 && run.stderr.contains(said), "{}", run.stderr);
        assert_eq!(read(&folder, "a.ll"), STALE);
    }
}

#[cfg(unix)]
#[test]
#[ignore = "needs LLVM"]
fn needs_llvm_to_leave_nothing_behind_on_ctrl_c() {
    use std::process::{Command, Stdio};
    let pause = || std::thread::sleep(std::time::Duration::from_millis(20));
    let folder = folder(&[
        ("a.ll", "; RUN: sh %S/hang.sh %S/pid"),
        ("hang.sh", "echo $$ >$1; exec sleep 600"),
    ]);
    let temporary = tempfile::tempdir().unwrap();
    let mut command = Command::new(env!("CARGO_BIN_EXE_phiscope"));
    command.args(["test", "a.ll", "--opt"]).arg(llvm::tool("opt", 22)).current_dir(&folder);
    let mut child = command.env("TMPDIR", temporary.path()).stdout(Stdio::null()).spawn().unwrap();
    let pid_file: &Path = &folder.path().join("pid");
    while !fs::read_to_string(pid_file).is_ok_and(|it| it.ends_with('\n')) {
        assert!(child.try_wait().unwrap().is_none(), "it ended before the test started");
        pause();
    }
    assert!(
        Command::new("kill").args(["-INT", &child.id().to_string()]).status().unwrap().success()
    );
    assert_eq!(child.wait().unwrap().code(), Some(130));
    let is_running = || {
        let state =
            Command::new("ps").args(["-o", "stat=", "-p", read(&folder, "pid").trim()]).output();
        !matches!(state.unwrap().stdout.trim_ascii().first(), None | Some(b'Z'))
    };
    assert!(!(0..500).all(|_| is_running().then(pause).is_some()), "the test's process lives on");
    assert_eq!(fs::read_dir(&temporary).unwrap().count(), 0);
}

#[test]
#[ignore = "needs LLVM"]
fn needs_llvm_to_stop_a_test_that_hangs() {
    let run = test(&folder(&[("a.ll", "; RUN: sleep 600")]), &["--timeout", "2", "a.ll"]);
    assert!(
        run.status == 1 && run.stdout.contains("a.ll:1: error: The test timed out"),
        "{}",
        run.stdout
    );
}
