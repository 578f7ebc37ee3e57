//! `pass`, `frame` and `cfg`.

use std::fs;
use std::io::Write;
use std::process::Command;

use crate::{Run, phiscope, phiscope_in};

const LOOP: &str = include_str!("../../docs/examples/checked-preview.ll");
const COROUTINE: &str = include_str!("../../docs/examples/coroutine.ll");

#[test]
fn write_keeps_line_ends_comments_and_bytes() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a b.ll");
    fs::write(&path, [b"; caf\xe9\r\n", LOOP.replace('\n', "\r\n").as_bytes()].concat()).unwrap();
    let run = phiscope_in(folder.path(), &["pass", "structurize-cfg", "a b.ll", "--write"], "");
    assert_eq!((run.status, &*run.stdout), (0, ""), "{}", run.stderr);
    let clean = phiscope(&["pass", "structurize-cfg", "-"], LOOP).stdout;
    assert_ne!(clean, LOOP);
    let expected = [b"; caf\xe9\r\n", clean.replace('\n', "\r\n").as_bytes()].concat();
    assert_eq!(fs::read(&path).unwrap(), expected);
    let comments = LOOP.lines().filter_map(|line| line.split_once("; ")).map(|(_, text)| text);
    comments.for_each(|comment| assert!(clean.contains(comment), "{comment}"));
}

#[test]
#[ignore = "needs LLVM"]
fn needs_llvm_every_line_ending_gives_the_same_result_and_stays() {
    let text = "; top\n\n; about f\ndefine i8 @f(i8 %x, i1 %c) readnone { ; head\nentry:\n  \
        ; CHECK: lead\n  %y = add i8 %x, 0 ; gone\n\n  br i1 %c, label %a, label %b\na:\n  \
        %d = icmp slt i8 %y, 0\n  %n = sub i8 0, %y\n  %abs = select i1 %d, i8 %n, i8 %y ; abs\n  \
        br i1 %d, label %b, label %end\nb:\n  ret i8 %y\nend:\n  ret i8 %abs\n}\n";
    for command in [
        "pass instcombine - --runs 1 --solver none",
        "pass structurize-cfg - --solver none",
        "upgrade - --llvm 22",
        "extract - --function f --pass gvn",
    ] {
        let arguments: Vec<_> = command.split(' ').collect();
        let clean = phiscope(&arguments, text);
        assert!(clean.status == 0 && clean.stdout != text, "{command}: {}", clean.stderr);
        for ending in ["\r\n", "\r"] {
            let result = phiscope(&arguments, text.replace('\n', ending)).stdout;
            assert_eq!(result, clean.stdout.replace('\n', ending), "{command}");
        }
    }
}

#[test]
fn a_diff_has_the_bytes_of_the_file() {
    let mut file = tempfile::NamedTempFile::new().unwrap();
    let (head, tail) = LOOP.split_once("out of fuel").unwrap();
    file.write_all(&[head.as_bytes(), b"caf\xe9", tail.as_bytes()].concat()).unwrap();
    let mut command = Command::new(env!("CARGO_BIN_EXE_phiscope"));
    command.args(["pass", "structurize-cfg", "--diff"]).arg(file.path());
    let diff = command.output().unwrap().stdout;
    assert!(diff.windows(5).any(|it| it == b"caf\xe9\n"), "{}", String::from_utf8_lossy(&diff));
}

#[test]
#[ignore = "needs LLVM"]
fn needs_llvm_opt_gets_the_raw_bytes_of_strings_and_they_stay() {
    let head = b"@\"\xe8\" = constant [2 x i8] c\"\xe9\xff\" ; caf\xe9\ndefine i8 @f() {\n";
    let file = |body: &[u8]| [head, body, b"\n}\n"].concat();
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a.ll");
    fs::write(&path, file(b"  %x = load i8, ptr @\"\xe8\"\n  ret i8 %x")).unwrap();
    let arguments = ["pass", "instsimplify", "a.ll", "--write", "--runs", "1"];
    let run = phiscope_in(folder.path(), &arguments, "");
    assert_eq!(run.status, 0, "{}", run.stderr);
    assert_eq!(fs::read(&path).unwrap(), file(b"  ret i8 -23"));
}

#[test]
fn a_pass_that_changes_nothing_says_why() {
    let run = phiscope(&["pass", "place-safepoints", "-", "--diff"], LOOP);
    assert_eq!((run.status, &*run.stdout), (0, ""));
    assert!(run.stderr.contains("GC strategy"), "{}", run.stderr);
}

#[test]
fn a_declined_function_is_not_called_structured() {
    let text = "define void @f(ptr %p) {\n  indirectbr ptr %p, [label %a]\na:\n  ret void\n}\n";
    let said = phiscope(&["pass", "structurize-cfg", "-"], text).stderr;
    assert!(said.contains("Declined @f") && !said.contains("structured already"), "{said}");
}

#[test]
fn a_missing_opt_is_named() {
    let run = phiscope(&["pass", "sroa", "-", "--opt", "no-such-opt"], LOOP);
    assert_eq!(run.status, 2);
    assert!(run.stderr.contains("no-such-opt"), "{}", run.stderr);
}

#[test]
fn frame_and_cfg_need_no_llvm() {
    let frame = &phiscope(&["frame", "-", "--format", "json"], COROUTINE).objects()[0];
    assert_eq!((&frame["engine"], &frame["fields"][1]["offset"]), (&"builtin".into(), &8.into()));
    let dot = phiscope(&["cfg", "-"], LOOP).stdout;
    assert!(dot.starts_with("digraph") && dot.contains("class=\"back\""), "{dot}");
    assert_eq!(phiscope(&["cfg", "-", "--function", "absent"], LOOP).status, 2);
}

/// Known faults of real releases.
mod needs_llvm {
    use test_support::llvm;

    use super::*;

    macro_rules! fixture {
        ($name:literal) => {
            include_str!(concat!("../fixtures/verdicts/", $name))
        };
    }

    fn pass(release: u32, pipeline: &str, text: &str, flags: &[&str]) -> Run {
        let opt = llvm::tool("opt", release);
        let arguments = ["pass", pipeline, "-", "--format", "json", "--opt", opt.to_str().unwrap()];
        phiscope(&[&arguments, flags].concat(), text)
    }

    #[track_caller]
    fn finds(code: &str, run: Run) {
        let findings = run.objects().first().map(|object| object["findings"].to_string());
        let is_found =
            findings.as_ref().is_some_and(|it| it.contains(&format!(r#""code":"{code}""#)));
        assert!(is_found && run.status == 1, "{findings:?} {}", run.stderr);
    }

    #[test]
    #[ignore = "needs LLVM"]
    fn miscompiles() {
        finds("behavior-changed", pass(22, "structurizecfg", LOOP, &[]));
        assert_eq!(pass(22, "unify-loop-exits,structurizecfg", LOOP, &[]).status, 0);
        finds("behavior-changed", pass(9, "basicaa,gvn", fixture!("load-pre-loop.ll"), &[]));
    }

    #[test]
    #[ignore = "needs LLVM"]
    fn stale_phis() {
        let irreducible = fixture!("irreducible-double-edge.ll");
        finds("phi-stale-entry", pass(22, "fix-irreducible", irreducible, &[]));
        finds("phi-stale-entry", pass(9, "coro-split", fixture!("resume-before-suspend.ll"), &[]));
        let steps = pass(22, "sroa,fix-irreducible,simplifycfg", irreducible, &["--steps"]);
        assert_eq!((steps.status, &steps.objects()[0]["blamed"]), (1, &"fix-irreducible".into()));
    }

    #[test]
    #[ignore = "needs LLVM"]
    fn crashes_and_invalid_output() {
        let rewrite = |text| pass(22, "rewrite-statepoints-for-gc", text, &[]);
        finds("pass-crashed", rewrite(fixture!("statepoint-alloca-base.ll")));
        assert_eq!(rewrite(fixture!("statepoint-landingpad-type.ll")).status, 1);
    }

    #[test]
    #[ignore = "needs LLVM"]
    fn nondeterminism() {
        let run = pass(22, "coro-split", fixture!("coro-alias-order.ll"), &["--runs", "100"]);
        finds("nondeterministic-pass", run);
    }
}
