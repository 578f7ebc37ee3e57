//! Real editors, with the set-ups in `editors/`.

use std::io::{Read, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs};

use tempfile::TempDir;
use test_support::llvm;

use crate::{BINARY, TOUR};

fn repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(path)
}

/// `program` in a new home that holds `tour.ll`, and `set_up` at `place` under its configuration.
fn editor(program: &str, set_up: &str, place: &str) -> (Command, TempDir) {
    let home = tempfile::tempdir().unwrap();
    fs::write(home.path().join("tour.ll"), TOUR).unwrap();
    let place = home.path().join(place);
    fs::create_dir_all(place.parent().unwrap()).unwrap();
    fs::copy(repository(set_up), place).unwrap();

    let mut command = Command::new(program);
    for kind in ["CONFIG", "DATA", "STATE", "CACHE"] {
        command.env(format!("XDG_{kind}_HOME"), home.path());
    }
    let mut path = vec![Path::new(BINARY).parent().unwrap().to_owned()];
    path.extend(env::var_os("LLVM_22_BIN").map(PathBuf::from));
    path.extend(env::split_paths(&env::var_os("PATH").unwrap()));
    command.env("PATH", env::join_paths(path).unwrap()).current_dir(&home);
    (command, home)
}

fn neovim() -> (Command, TempDir) {
    editor("nvim", "editors/neovim/phiscope.lua", "nvim/plugin/phiscope.lua")
}

/// Runs a script of this folder, which must print each of `expected`.
#[track_caller]
fn run_script(mut nvim: Command, script: &str, expected: &[&str]) {
    // Without `-u`, a script runs with no plugins.
    nvim.args(["--headless", "-u", "NORC", "-l"]).arg(repository("tests/protocol").join(script));
    let output = nvim.output().unwrap();
    let seen = String::from_utf8_lossy(&output.stdout);
    assert!(output.status.success(), "{seen}\n{}", String::from_utf8_lossy(&output.stderr));
    for expected in expected {
        assert!(seen.contains(expected), "`{expected}` is not in:\n{seen}");
    }
}

fn helix() -> (Command, TempDir) {
    editor("script", "editors/helix/languages.toml", "helix/languages.toml")
}

/// Opens `place` in Helix, to which `script` gives a terminal. Each step waits for a word on the
/// screen, and then presses keys.
#[track_caller]
fn press_keys(mut script: Command, place: &str, steps: &[(&str, &str)]) {
    let helix = format!("stty rows 40 columns 200; timeout --foreground 120 hx {place}");
    script.args(["--quiet", "--command", &helix, "/dev/null"]).env("TERM", "xterm");
    let mut terminal = script.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    for (shown, keys) in steps {
        let mut screen = Vec::new();
        while !String::from_utf8_lossy(&screen).contains(shown) {
            let mut drawn = [0; 4096];
            let length = terminal.stdout.as_mut().unwrap().read(&mut drawn).unwrap();
            assert!(length > 0, "no `{shown}` in:\n{}", String::from_utf8_lossy(&screen));
            screen.extend(&drawn[..length]);
        }
        terminal.stdin.as_mut().unwrap().write_all(keys.as_bytes()).unwrap();
    }
    assert!(terminal.wait_with_output().unwrap().status.success());
}

#[test]
#[ignore = "needs Neovim and LLVM"]
fn needs_nvim_to_see_diagnostics_fix_a_phi_and_preview_a_pass() {
    let (nvim, _home) = neovim();
    let expected = [
        "phi-stale-entry at line 12",
        "undef-flow-phi at line 24",
        "spill-order at line 42",
        "fixed:  %result = phi i32 [ %x, %entry ], [ 0, %raised ]",
        "LLVM ",
        "\n-  %same = add i32 %result, 0",
        "\n-raised:",
        "step 1, gvn on @f, is the first with a finding",
    ];
    run_script(nvim, "neovim.lua", &expected);
}

#[test]
#[ignore = "needs Neovim and LLVM"]
fn needs_nvim_to_read_bitcode_compare_two_builds_and_upgrade() {
    let (mut nvim, home) = neovim();
    let old = "define i32 @f(i8 %x) readnone {\n  %low = and i8 %x, 7 ; mine\n  \
        %wide = sext i8 %low to i32\n  ret i32 %wide\n}\n";
    fs::write(home.path().join("old.ll"), old).unwrap();
    let mut assemble = Command::new(llvm::tool("llvm-as", 22));
    assert!(
        assemble.args(["old.ll", "-o", "a b.bc"]).current_dir(&home).status().unwrap().success()
    );
    nvim.env("OLD_OPT", llvm::tool("opt", 14)).env("NEW_OPT", llvm::tool("opt", 22));
    let expected = [
        "attributes #0 = { memory(none) }",
        "\n-  %wide = zext i8 %low to i32\n+  %wide = zext nneg i8 %low to i32",
        "define i32 @f(i8 %x) memory(none) {\n  %low = and i8 %x, 7 ; mine",
    ];
    run_script(nvim, "neovim_builds.lua", &expected);
}

#[test]
#[ignore = "needs Helix"]
fn needs_helix_to_show_a_diagnostic() {
    let (script, _home) = helix();
    // The cursor is on the stale entry, so its message is drawn.
    press_keys(script, "tour.ll:12:44", &[("branch", ":quit\r")]);
}

/// Puts a test whose sixth line is wrong into `home`, as into a checkout of LLVM.
fn add_lit_test(home: &TempDir) {
    fs::create_dir(home.path().join("utils")).unwrap();
    for (name, folder) in [("stale.ll", ""), ("update_test_checks.py", "utils")] {
        let fixture = repository("tests/fixtures/lit").join(name);
        fs::copy(fixture, home.path().join(folder).join(name)).unwrap();
    }
}

#[test]
#[ignore = "needs Neovim and LLVM"]
fn needs_nvim_to_run_a_test_and_regenerate_its_lines() {
    let (nvim, home) = neovim();
    add_lit_test(&home);
    run_script(
        nvim,
        "neovim_lit_test.lua",
        &["test-failed at line 6", "\n+; CHECK: ret i32 %twice"],
    );
}

#[test]
#[ignore = "needs Helix and LLVM"]
fn needs_helix_to_run_a_test() {
    let (script, home) = helix();
    add_lit_test(&home);
    // A dead line gives a diagnostic, which shows that the server is ready.
    let test = fs::read_to_string(home.path().join("stale.ll")).unwrap() + "; CHECK-NEXT ret\n";
    fs::write(home.path().join("stale.ll"), &test).unwrap();
    // The second action, after the line's own fix, is "Run test".
    let steps = [("colon", " a"), ("Regenerate", "\t\r"), ("nearest", ":quit\r")];
    press_keys(script, &format!("stale.ll:{}:3", test.lines().count()), &steps);
}
