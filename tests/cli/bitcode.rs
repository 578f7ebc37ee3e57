//! Bitcode, which every command reads and none writes.

use std::fs;
use std::path::Path;
use std::process::Command;

use test_support::llvm;

use crate::phiscope_in;

const TYPED: &str = "define i32 @f(i32* %p) {\n  %v = load i32, i32* %p\n  ret i32 %v\n}\n";

fn assemble(release: u32, text: &str, file: &Path) -> Vec<u8> {
    llvm::run("llvm-as", release, &["-o", file.to_str().unwrap()], text).unwrap();
    fs::read(file).unwrap()
}

/// Standard output and standard error of a run that finds only these releases' `llvm-dis`.
#[cfg(unix)]
fn with_readers(releases: &[u32], folder: &Path, arguments: &[&str]) -> (String, String) {
    let path = tempfile::tempdir().unwrap();
    for &release in releases {
        let link = path.path().join(format!("llvm-dis-{release}"));
        let tool = which::which(llvm::tool("llvm-dis", release)).unwrap();
        std::os::unix::fs::symlink(tool, link).unwrap();
    }
    let mut command = Command::new(env!("CARGO_BIN_EXE_phiscope"));
    let output = command.args(arguments).current_dir(folder).env("PATH", path.path()).output();
    let output = output.unwrap();
    (String::from_utf8(output.stdout).unwrap(), String::from_utf8(output.stderr).unwrap())
}

#[test]
#[ignore = "needs LLVM"]
fn needs_llvm_commands_read_bitcode_and_do_not_write_it() {
    let folder = tempfile::tempdir().unwrap();
    let (folder, file) = (folder.path(), folder.path().join("a.o"));
    let bitcode = assemble(22, TYPED, &file);
    let opt = llvm::tool("opt", 22);
    let opt = opt.to_str().unwrap();
    let run = |arguments: &[&str], stdin: &[u8]| phiscope_in(folder, arguments, stdin);

    let length = (bitcode.len() as u32).to_le_bytes();
    let wrapped = [b"\xde\xc0\x17\x0b\0\0\0\0\x14\0\0\0", &length[..], &[0; 4], &bitcode].concat();
    let checked = run(&["check", "--opt", opt, "a.o", "-"], &wrapped);
    assert_eq!((checked.status, &*checked.stderr), (0, "0 errors, 0 warnings in 2 files\n"));
    let passed = run(&["pass", "dce", "a.o", "--runs", "1", "--opt", opt], b"");
    assert!(passed.stdout.contains("%v = load i32, ptr %p"), "{}", passed.stderr);

    for arguments in [&["check", "--fix", "a.o"][..], &["pass", "dce", "a.o", "--write"]] {
        let refused = run(arguments, b"");
        assert_eq!(refused.status, 2);
        assert!(refused.stderr.contains("cannot write a.o: it is bitcode"), "{}", refused.stderr);
        assert_eq!(fs::read(&file).unwrap(), bitcode);
    }
}

#[test]
#[cfg(unix)]
#[ignore = "needs LLVM"]
fn needs_llvm_the_reader_suits_the_release_that_wrote_the_bitcode() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    assemble(14, TYPED, &folder.join("14.bc"));
    let bitcode = assemble(22, TYPED, &folder.join("22.bc"));
    fs::write(folder.join("cut.bc"), &bitcode[..100]).unwrap();
    let [one, two] = ["22.bc", "two.bc"].map(|name| folder.join(name).display().to_string());
    llvm::run("llvm-cat", 22, &["-b", &one, &one, "-o", &two], "").unwrap();

    let text = |releases| with_readers(releases, folder, &["pass", "gvn-load-pre", "14.bc"]).0;
    assert!(text(&[13, 14, 22]).contains("i32* %p"));
    assert!(text(&[13, 22]).contains("ptr %p"));
    assert!(with_readers(&[22], folder, &["cfg", "22.bc"]).0.starts_with("digraph"));
    assert!(with_readers(&[14, 22], folder, &["diff", "14.bc", "14.bc"]).0.contains("@f: proved"));
    // LLVM 22 rejects typed pointers in text, but reads them in bitcode.
    let later = with_readers(&[14], folder, &["check", "--llvm", "22", "14.bc"]);
    assert_eq!(later.1, "0 errors, 0 warnings in 1 file\n");

    for (releases, file, complaint) in [
        (&[][..], "22.bc", "it is bitcode of LLVM 22, and there is no llvm-dis on PATH"),
        (&[14], "22.bc", "which the llvm-dis of LLVM 14 cannot read"),
        (&[14, 22], "cut.bc", "the llvm-dis of LLVM 22 rejects this bitcode"),
        (&[22], "two.bc", "holds 2 modules"),
    ] {
        let (_, stderr) = with_readers(releases, folder, &["check", file]);
        assert!(stderr.contains(complaint), "{stderr}");
    }
}
