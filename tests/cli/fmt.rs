//! `fmt`.

use std::fs;

use crate::{folder_with, phiscope, phiscope_in};

const UNTIDY: &str =
    " define i8 @f( i8 %a ,i8 %b ) {  \n\t%c=add   i8 %a,%b ; a  ,b\n ret i8 %c\n} \n";
const TIDY: &str = "define i8 @f(i8 %a, i8 %b) {\n  %c = add i8 %a, %b ; a  ,b\n  ret i8 %c\n}\n";

#[test]
fn files_are_formatted_once_and_keep_every_other_byte() {
    let variants: [fn(&str) -> Vec<u8>; 5] = [
        |text| text.into(),
        |text| text.replace('\n', "\r\n").into(),
        |text| format!("\u{feff}{text}").into(),
        |text| text.trim_end_matches('\n').into(),
        |text| [b"; caf\xe9 \n@s = global [5 x i8] c\"\xff ,  \"\n", text.as_bytes()].concat(),
    ];
    for saved in variants {
        let folder = folder_with(&[("tidy.ll", TIDY)]);
        let file = folder.path().join("a.ll");
        fs::write(&file, saved(UNTIDY)).unwrap();
        let run = |flags: &[&str]| {
            let run = phiscope_in(folder.path(), &[&["fmt", "a.ll", "."], flags].concat(), "");
            assert_eq!(run.stderr, "");
            (run.status, run.stdout, fs::read(&file).unwrap())
        };
        assert_eq!(run(&["--check"]), (1, "a.ll\n".into(), saved(UNTIDY)));
        assert_eq!(run(&[]), (0, "a.ll\n".into(), saved(TIDY)));
        assert_eq!(run(&["--check"]), (0, String::new(), saved(TIDY)));
    }
    assert_eq!(phiscope(&["fmt", "-"], UNTIDY).stdout, TIDY);
}

#[test]
fn what_cannot_be_read_as_ir_is_refused() {
    let unclosed = format!("@s = global [6 x i8] c\"a ,  b\n{UNTIDY}");
    let files = [("a.ll", &*unclosed), ("b.ll", "%{\n  int  a ,b;\n%}\n%%\n"), ("c.ll", UNTIDY)];
    let folder = folder_with(&files);
    let bitcode = b"BC\xc0\xde\x35\x14  ,a";
    fs::write(folder.path().join("d.bc"), bitcode).unwrap();
    let run = phiscope_in(folder.path(), &["fmt", "a.ll", "b.ll", "c.ll", "d.bc"], "");
    assert_eq!((run.status, &*run.stdout), (2, "c.ll\n"));
    for complaint in ["cannot format a.ll: line 1", "lex", "it is bitcode"] {
        assert!(run.stderr.contains(complaint), "{}", run.stderr);
    }
    for (name, text) in &files[..2] {
        assert_eq!(fs::read_to_string(folder.path().join(name)).unwrap(), *text);
    }
    assert_eq!(fs::read(folder.path().join("d.bc")).unwrap(), bitcode);
}

#[test]
fn a_string_over_several_lines_keeps_its_spaces() {
    for inside in ["a  \n  b ,c", "a  \n  define  void @g( ) {\n b"] {
        let global = format!("@s = global [{} x i8] c\"{inside}\"\n", inside.len());
        let run = phiscope(&["fmt", "-"], format!("{global}{UNTIDY}"));
        assert!(run.stdout == format!("{global}{TIDY}") || (run.status, &*run.stdout) == (2, ""));
    }
}

#[test]
fn a_test_is_formatted_unless_it_may_depend_on_its_spacing() {
    for (run, is_formatted) in [
        ("opt -S < %s | FileCheck %s", true),
        ("llc %s -o %t && FileCheck --input-file %t %s", true),
        ("not llvm-as %s 2>&1 | FileCheck %s", false),
        ("sed 's/%c=add/%c=sub/' %s | opt", false),
        ("opt -S %s | diff - %s", false),
        ("llvm-ar rc %t %s", false),
        ("opt %s 2>&1 | FileCheck %s\n; CHECK: [[@LINE+3]]:9: warning", false),
        ("opt %s 2>&1 | FileCheck %s\n; CHECK: a.ll:4:9: warning", false),
        ("opt %s 2>&1 | FileCheck %s\n; CHECK: remark: a.c:4:9: inlined", true),
        ("FileCheck %s < %s", false),
        ("FileCheck --input-file %s %s", false),
    ] {
        let head = format!("; RUN: {run}\n; CHECK:   add  \n");
        let body = if is_formatted { TIDY } else { UNTIDY };
        let result = phiscope(&["fmt", "-"], format!("{head}{UNTIDY}"));
        assert_eq!((result.status, result.stdout), (0, format!("{head}{body}")));
    }
    let parts = |body: &str| {
        let script = "if a :\n    f( 1 ,2 )  \n";
        format!("; RUN: split-file %s %t\n;--- a.ll\n{body};--- b.py\n{script};--- c.ll\n{body}")
    };
    assert_eq!(phiscope(&["fmt", "-"], parts(UNTIDY)).stdout, parts(TIDY));
}

#[test]
#[cfg(unix)]
fn a_link_is_followed_only_when_it_is_named() {
    let folder = folder_with(&[("outside.ll", UNTIDY), ("inside/a.ll", TIDY)]);
    let link = folder.path().join("inside/link.ll");
    std::os::unix::fs::symlink("../outside.ll", &link).unwrap();
    assert_eq!(phiscope_in(folder.path(), &["fmt", "inside"], "").status, 0);
    assert_eq!(fs::read_to_string(&link).unwrap(), UNTIDY);
    let run = phiscope_in(folder.path(), &["fmt", "inside/link.ll", "outside.ll"], "");
    assert_eq!((run.status, &*run.stdout), (0, "inside/link.ll\n"));
    assert!(link.is_symlink());
    assert_eq!(fs::read_to_string(&link).unwrap(), TIDY);
}
