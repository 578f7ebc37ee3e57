//! Input past the limits is refused clearly, within a cap on memory and processor time.
#![cfg(target_os = "linux")]

use std::fs::{self, File};
use std::path::Path;
use std::process::Command;

/// The exit status, and all that was printed.
fn check_capped(file: &Path) -> (Option<i32>, String) {
    let script = r#"ulimit -d 600000 -t 30; exec "$0" check --format json "$1" 2>&1"#;
    let mut shell = Command::new("bash");
    shell.args(["-c", script, env!("CARGO_BIN_EXE_phiscope")]).arg(file);
    let output = shell.env("RAYON_NUM_THREADS", "2").output().unwrap();
    (output.status.code(), String::from_utf8(output.stdout).unwrap())
}

fn check_text(text: &str) -> (Option<i32>, String) {
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, text).unwrap();
    check_capped(file.path())
}

#[test]
fn deep_nesting_is_refused_once() {
    for (start, opening) in [
        ("%t = type ", "{"),
        ("%t = type ", "[1 x "),
        ("@g = global i8 ", "add (i8 "),
        ("!0 = ", "!{"),
        ("!0 = ", "!DILocation(scope: "),
        ("define void @f() {\n  ret ", "<{"),
        ("declare void @f(", "void ("),
    ] {
        let (status, printed) = check_text(&(start.to_owned() + &opening.repeat(200_000)));
        assert_eq!(status, Some(1), "{start}{opening}: {printed}");
        assert!(printed.contains(r#""code":"limit""#) && printed.lines().count() <= 2, "{printed}");
    }
}

#[test]
fn a_huge_file_is_refused_unread() {
    let file = tempfile::NamedTempFile::new().unwrap();
    File::create(&file).unwrap().set_len(3 << 30).unwrap();
    let (status, printed) = check_capped(file.path());
    assert_eq!(status, Some(2));
    assert!(printed.ends_with("it is larger than the limit of 1 GiB\n"), "{printed}");
}

#[test]
fn diagnostics_are_capped_with_errors_first() {
    let warnings: String = (0..10_500).map(|it| format!("declare void @f{it}() #{it}\n")).collect();
    let (status, printed) = check_text(&(warnings + "oops"));
    assert_eq!((status, printed.lines().count()), (Some(1), 10_000));
    let last: Vec<_> = printed.lines().rev().take(2).collect();
    assert!(last[0].contains("502 more diagnostics") && last[1].contains("syntax"), "{last:?}");
}
