//! The command line, end to end.

mod bitcode;
mod check;
mod diff;
mod extract;
mod fmt;
mod limits;
mod lit_tests;
mod merges;
mod passes;
mod plugins;
mod projects;
mod proofs;
mod reduce;
mod reports;
mod steps;
mod toolchains;
mod upgrade;
mod usage;

use std::io::{Seek, Write};
use std::path::Path;
use std::process::Command;

struct Run {
    status: i32,
    stdout: String,
    stderr: String,
}

impl Run {
    /// Each line of `--format json`.
    fn objects(&self) -> Vec<serde_json::Value> {
        self.stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }
}

/// `pass` on `text` in the `opt` of a release, run once.
fn pass_in(release: u32, pipeline: &str, text: &str, flags: &[&str]) -> Run {
    let opt = test_support::llvm::tool("opt", release);
    let arguments = ["pass", pipeline, "-", "--runs", "1", "--opt", opt.to_str().unwrap()];
    phiscope(&[&arguments, flags].concat(), text)
}

/// `code line:column` for each diagnostic of `text`.
fn diagnostics(text: impl AsRef<[u8]>) -> Vec<String> {
    let objects = phiscope(&["check", "--format", "json", "-"], text).objects();
    let brief = |it: &serde_json::Value| {
        format!("{} {}:{}", it["code"].as_str().unwrap(), it["line"], it["column"])
    };
    objects.iter().map(brief).collect()
}

/// Runs phiscope with `stdin` as its input.
fn phiscope(arguments: &[&str], stdin: impl AsRef<[u8]>) -> Run {
    phiscope_in(Path::new("."), arguments, stdin)
}

fn phiscope_in(folder: &Path, arguments: &[&str], stdin: impl AsRef<[u8]>) -> Run {
    let mut input = tempfile::tempfile().unwrap();
    input.write_all(stdin.as_ref()).unwrap();
    input.rewind().unwrap();
    let mut command = Command::new(env!("CARGO_BIN_EXE_phiscope"));
    let output = command.args(arguments).current_dir(folder).stdin(input).output().unwrap();
    Run {
        status: output.status.code().expect("it was ended by a signal"),
        stdout: String::from_utf8_lossy(&output.stdout).into_owned(),
        stderr: String::from_utf8_lossy(&output.stderr).into_owned(),
    }
}

/// A new folder with these files, given by their paths in it and their texts.
fn folder_with(files: &[(&str, &str)]) -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    test_support::write_files(folder.path(), files);
    folder
}
