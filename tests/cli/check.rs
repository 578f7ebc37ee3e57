//! `check` and `explain`.

use std::fs;

use test_support::llvm;

use crate::{diagnostics, phiscope, phiscope_in};

const TOUR: &str = include_str!("../fixtures/tour.ll");
const IN_TOUR: [&str; 3] = ["phi-stale-entry 12:42", "undef-flow-phi 24:46", "spill-order 42:3"];

#[test]
fn files_as_people_save_them_give_the_same_diagnostics() {
    assert_eq!(diagnostics(TOUR), IN_TOUR);
    assert_eq!(diagnostics(TOUR.replace('\n', "\r\n")), IN_TOUR);
    assert_eq!(diagnostics(format!("\u{feff}{}", TOUR.trim_end())), IN_TOUR);
    assert_eq!(diagnostics(TOUR.replace("\n  ", "\n \t")), IN_TOUR);
    assert_eq!(diagnostics([b"; caf\xe9", TOUR.as_bytes()].concat()), IN_TOUR);
    assert_eq!(diagnostics(TOUR.replace("%result", "%\"rés🦀\"")), IN_TOUR);
    let indented = ["phi-stale-entry 12:46", "undef-flow-phi 24:50", "spill-order 42:7"];
    assert_eq!(diagnostics(TOUR.replace('\n', "\n    ")), indented);
}

#[test]
fn other_kinds_of_file_get_one_message_that_names_them() {
    let dump = "; *** IR Dump After SROAPass on f ***\ndefine void @f() {\n  call void @g()\n  ret void\n}\n";
    for (text, cause) in [
        (&b"// A test.\nmodule {\n  func.func @f() {\n    return\n  }\n}\n"[..], "MLIR"),
        (b"# RUN: llc\n--- |\n  define void @f() { ret void }\n...\n---\nname: f\n", "MIR"),
        (b"/* A scanner. */\n%{\n#include <stdio.h>\n%}\n%%\n[a-z]+ return 1;\n", "lex"),
        (dump.repeat(2).as_bytes(), "dump"),
        (&dump.as_bytes()[2..], "dump"),
    ] {
        let run = phiscope(&["check", "--format", "json", "-"], text);
        let [only] = &run.objects()[..] else { panic!("{}", run.stdout) };
        assert_eq!((run.status, only["code"].as_str()), (1, Some("not-llvm-ir")));
        assert!(only["message"].as_str().unwrap().contains(cause), "{only}");
    }
}

#[test]
fn a_split_file_test_is_checked_part_by_part() {
    let text = "\
; RUN: split-file %s %t
; RUN: not llvm-as %t/b.ll
;--- a.ll
@g = global i8 0
;--- notes.txt
Not IR.
;--- b.ll
@g = global ptr @h
";
    assert_eq!(diagnostics(text), ["undefined-name 8:17"]);
}

#[test]
fn an_unreadable_file_does_not_stop_the_rest() {
    let folder = tempfile::tempdir().unwrap();
    fs::create_dir(folder.path().join("a b")).unwrap();
    fs::write(folder.path().join("a b/é.ll"), "oops").unwrap();
    fs::write(folder.path().join("a b/other.c"), "int x;").unwrap();
    let run = phiscope_in(folder.path(), &["check", "--format", "json", "gone.ll", "a b"], "");
    assert_eq!(run.status, 2);
    assert!(run.stderr.contains("cannot read gone.ll"), "{}", run.stderr);
    let [only] = &run.objects()[..] else { panic!("{}", run.stdout) };
    assert!(only["file"].as_str().unwrap().ends_with("é.ll"));

    let sarif =
        &phiscope_in(folder.path(), &["check", "--format", "sarif", "a b"], "").objects()[0];
    let result = &sarif["runs"][0]["results"][0];
    assert_eq!(result["ruleId"], "syntax");
    assert_eq!(
        result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"],
        "a%20b/%C3%A9.ll"
    );
}

#[test]
fn fix_keeps_every_other_byte() {
    let folder = tempfile::tempdir().unwrap();
    let saved =
        |text: &str| [b"\xef\xbb\xbf; caf\xe9", text.replace('\n', "\r\n").as_bytes()].concat();
    fs::write(folder.path().join("a.ll"), saved(TOUR)).unwrap();
    let run = phiscope_in(folder.path(), &["check", "--fix", "a.ll"], "");
    assert_eq!(
        (run.status, &*run.stderr),
        (0, "Fixed a.ll: 1 fix\n0 errors, 1 warning in 1 file, after 1 fix\n")
    );
    let fixed = TOUR.replace("[ 0, %raise ]", "[ 0, %raised ]");
    assert_eq!(fs::read(folder.path().join("a.ll")).unwrap(), saved(&fixed));
    assert_eq!(phiscope(&["check", "--fix", "-"], TOUR).stdout, fixed);
}

#[test]
fn fix_makes_no_guess() {
    let misspelt = "define i8 @f(i8 %value) {\n  ret i8 %valeu\n}\n";
    let run = phiscope(&["check", "--fix", "-"], misspelt);
    assert_eq!((run.status, &*run.stdout), (1, misspelt));
}

#[test]
fn fix_leaves_alone_what_may_be_meant() {
    let misplaced = "define i8 @f(ptr %p) {\na:\n  br label %b\nb:\n  store i8 1, ptr %p\n  \
                     %q = phi i8 [ 3, %a ]\n  ret i8 %q\n}\n";
    let unmarked = "define ptr @job(ptr %memory) {\n  \
        %id = call token @llvm.coro.id(i32 0, ptr null, ptr null, ptr null)\n  \
        %handle = call ptr @llvm.coro.begin(token %id, ptr %memory)\n  ret ptr %handle\n}\n";
    let misspelt =
        "defien void @g() {\n  ret void\n}\ndefine void @f() {\n  call void @g()\n  ret void\n}\n";
    let negative = ["; RUN: not llvm-as %s\n", "; RUN: llvm-as %s\n; XFAIL: *\n"];
    let negative = negative.map(|head| format!("{head}{misplaced}"));
    for text in [unmarked, misspelt, &negative[0], &negative[1]] {
        let run = phiscope(&["check", "--fix", "-"], text);
        assert_eq!(run.stdout, text);
        assert_eq!(run.stderr.contains("expects to fail"), text.contains("RUN"), "{}", run.stderr);
    }
    let positive = format!("; RUN: llvm-as %s\n{misplaced}");
    assert_eq!(phiscope(&["check", "--fix", "-"], positive).status, 0);
}

#[test]
fn fix_goes_on_until_no_fix_is_left() {
    let block = |at: u32| {
        let next = at + 1;
        format!(
            "b{next}:\n  call void @g{at}()\n  %v{at} = phi i8 [ 0, %b{at} ]\n  br label %b{}\n",
            next + 1
        )
    };
    let blocks: String = (0..60).map(block).collect();
    let text = format!("define void @f() {{\nb0:\n  br label %b1\n{blocks}b61:\n  ret void\n}}\n");
    let run = phiscope(&["check", "--fix", "-"], text);
    assert!(
        run.stderr.ends_with("0 errors, 0 warnings in 1 file, after 120 fixes\n"),
        "{}",
        run.stderr
    );
}

#[test]
fn every_command_refuses_what_is_not_llvm_ir() {
    let utf16: Vec<u8> =
        format!("\u{feff}{TOUR}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    for command in [&["frame", "-"][..], &["cfg", "-"], &["pass", "gvn-load-pre", "-"]] {
        for (text, cause) in
            [(&utf16[..], "UTF-16"), (&utf16[2..], "UTF-16"), (b"module {\n}\n", "MLIR")]
        {
            let run = phiscope(command, text);
            assert_eq!((run.status, &*run.stdout), (2, ""), "{command:?}");
            assert!(run.stderr.contains(cause), "{}", run.stderr);
        }
    }
}

#[test]
fn link_compares_the_files_with_each_other() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("b.ll"), "\n@counter = global i32 0\n").unwrap();
    let first = "@counter = external global i64\n";
    let run = |flags: &[&str]| {
        let arguments = [&["check", "--format", "json", "-", "b.ll", "./b.ll"], flags].concat();
        phiscope_in(folder.path(), &arguments, first).objects()
    };
    assert!(run(&[]).is_empty());
    let [only] = &run(&["--link"])[..] else { panic!() };
    assert_eq!(only["message"], "`@counter` is declared `i64`, but defined `i32` at b.ll:2");
}

#[test]
fn explain_knows_every_code_and_no_other() {
    assert!(phiscope(&["explain", "phi-not-first"], "").stdout.contains("```llvm"));
    assert_eq!(phiscope(&["explain", "phi"], "").status, 2);
}

#[test]
#[ignore = "needs LLVM"]
fn needs_llvm_to_add_what_one_release_rejects() {
    let opt = llvm::tool("opt", 9);
    let arguments = ["check", "--format", "json", "--opt", opt.to_str().unwrap(), "-"];
    let run = phiscope(&arguments, "\n@p = global ptr null\n");
    let [only] = &run.objects()[..] else { panic!("{}", run.stdout) };
    assert_eq!((run.status, &only["code"], &only["line"]), (1, &"llvm-verifier".into(), &2.into()));
    assert!(only["message"].as_str().unwrap().contains("LLVM 9"));
}

#[test]
#[ignore = "needs LLVM"]
fn needs_llvm_to_show_that_compiler_output_is_quiet() {
    let fixtures = concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests/fixtures");
    let mut outputs = Vec::new();
    for source in ["coroutines/tasks.cpp", "coroutines/generators.cpp", "programs/words.c"] {
        let path = format!("{fixtures}/{source}");
        let standard = if source.ends_with(".c") { "-std=gnu17" } else { "-std=c++20" };
        for flags in
            [&["-O0"][..], &["-O2"], &["-O2", "-g"], &["-g", "-Xclang", "-disable-llvm-passes"]]
        {
            let arguments = [&[&path, standard, "-S", "-emit-llvm", "-o", "-"], flags].concat();
            outputs.push(llvm::run("clang", 22, &arguments, "").unwrap());
        }
    }
    for level in ["-Copt-level=0", "-Copt-level=3"] {
        let source = format!("{fixtures}/programs/words.rs");
        let arguments =
            [&source, level, "-g", "--edition=2021", "-Ccodegen-units=1", "--emit=llvm-ir=-"];
        let output = std::process::Command::new("rustc").args(arguments).output().unwrap();
        outputs.push(String::from_utf8(output.stdout).unwrap());
    }
    for output in outputs {
        assert!(output.contains("define "));
        let run = phiscope(&["check", "-"], output);
        assert_eq!(run.stderr, "0 errors, 0 warnings in 1 file\n", "{}", run.stdout);
    }
}
