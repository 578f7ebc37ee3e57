//! Real LLVM tools, as judges. A test that uses them is `#[ignore]`d and has `needs_llvm` in its
//! path, so that `tests/run` can run the tier or name it as skipped.

use std::io::{Seek, Write};
use std::path::PathBuf;
use std::process::Command;

/// The path of `name` from a release of LLVM: in `$LLVM_<release>_BIN`, or `name-<release>` on `PATH`.
pub fn tool(name: &str, release: u32) -> PathBuf {
    let found = match std::env::var_os(format!("LLVM_{release}_BIN")) {
        Some(folder) => which::which_in(name, Some(folder), "."),
        None => which::which(format!("{name}-{release}")),
    };
    found.unwrap_or_else(|_| panic!("{name} of LLVM {release} is missing; tests/run installs it"))
}

/// Feeds `input` to a tool. Gives its stdout, or its stderr when it fails.
pub fn run(name: &str, release: u32, arguments: &[&str], input: &str) -> Result<String, String> {
    let mut stdin = tempfile::tempfile().unwrap();
    stdin.write_all(input.as_bytes()).unwrap();
    stdin.rewind().unwrap();
    let output = Command::new(tool(name, release))
        .args(arguments)
        // Symbolising the stack trace of a crash takes seconds.
        .env("LLVM_DISABLE_SYMBOLIZATION", "1")
        .stdin(stdin)
        .output()
        .unwrap();
    if output.status.success() {
        Ok(String::from_utf8_lossy(&output.stdout).into_owned())
    } else {
        Err(format!("{}\n{}", output.status, String::from_utf8_lossy(&output.stderr)))
    }
}

/// The verdict of a release's parser and verifier.
pub fn verify(release: u32, module: &str) -> Result<(), String> {
    run("llvm-as", release, &["-disable-output"], module).map(drop)
}

/// `module` after `pipeline` in LLVM 22's `opt`.
pub fn opt(pipeline: &str, module: &str) -> Result<String, String> {
    run("opt", 22, &["-S", &format!("-passes={pipeline}")], module)
}

/// What `@main` prints under LLVM 22's `lli`. It must return 0.
pub fn execute(module: &str) -> Result<String, String> {
    run("lli", 22, &["-O0"], module)
}

/// The `target` lines of this machine. A frame that is laid out without them does not fit the
/// layout that `lli` then gives its type.
pub fn native_target() -> String {
    let empty = run("clang", 22, &["-x", "c", "-S", "-emit-llvm", "-o", "-", "-"], "").unwrap();
    empty.split_inclusive('\n').filter(|line| line.starts_with("target ")).collect()
}
