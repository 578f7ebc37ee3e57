//! The lit suite of a test: the one that holds it, or a small one that is made for it.

use std::fs;
use std::path::{Path, PathBuf};

use tempfile::TempDir;

use super::Named;
use super::tools::{scratch, scratch_error};
use crate::{Error, Limits, Opt};

const CONFIGURATIONS: [&str; 4] = ["lit.site.cfg.py", "lit.site.cfg", "lit.cfg.py", "lit.cfg"];

/// LLVM's name for each back end, and how `llc --version` starts one of its architectures.
const TARGETS: &[(&str, &str)] = &[
    ("AArch64", "aarch64"),
    ("AMDGPU", "amdgcn"),
    ("ARC", "arc"),
    ("ARM", "thumb"),
    ("AVR", "avr"),
    ("BPF", "bpf"),
    ("CSKY", "csky"),
    ("DirectX", "dxil"),
    ("Hexagon", "hexagon"),
    ("Lanai", "lanai"),
    ("LoongArch", "loongarch"),
    ("M68k", "m68k"),
    ("Mips", "mips"),
    ("MSP430", "msp430"),
    ("NVPTX", "nvptx"),
    ("PowerPC", "ppc"),
    ("RISCV", "riscv"),
    ("Sparc", "sparc"),
    ("SPIRV", "spirv"),
    ("SystemZ", "systemz"),
    ("VE", "ve"),
    ("WebAssembly", "wasm"),
    ("X86", "x86"),
    ("XCore", "xcore"),
    ("Xtensa", "xtensa"),
];

/// The root of the suite that holds `test`, if one does.
pub fn suite_of(test: &Path) -> Option<&Path> {
    let is_root = |folder: &&Path| CONFIGURATIONS.iter().any(|name| folder.join(name).is_file());
    test.ancestors().skip(1).find(is_root)
}

/// lit puts paths into RUN lines as they are, so a space would split one.
pub(super) fn needs_quotes(test: &Path) -> bool {
    test.to_string_lossy().contains([' ', '&', ';', '\''])
}

/// Makes a suite whose sources are where `tests` are, and gives them their paths in it. It lasts as
/// long as the result, and takes all that the tests write to `%t`.
pub(super) fn generate(
    opt: &Opt,
    tests: &mut [Named],
    limits: &Limits<'_>,
) -> Result<TempDir, Error> {
    let holds_all = |folder: &&Path| tests.iter().all(|test| test.path.starts_with(folder));
    let root: PathBuf =
        tests[0].path.ancestors().skip(1).find(holds_all).unwrap_or(Path::new("/")).into();
    // Only `llc` lists the targets.
    let tool = opt.tool("llc").unwrap_or_else(|_| opt.tool_at(opt.path().into()));
    let banner = tool.arguments(["--version"]).run("", limits)?.stdout;
    let triple = banner.lines().find_map(|line| line.trim().strip_prefix("Default target: "));
    let features = if banner.contains("with assertions") { "asserts" } else { "" };
    let suffix = |test: &Named| {
        test.path.extension().map_or(String::new(), |it| format!(".{}", it.to_string_lossy()))
    };
    let mut suffixes: Vec<_> = tests.iter().map(suffix).collect();
    suffixes.dedup();
    let (targets, suffixes) = (targets(&banner).join(" "), suffixes.join("/"));
    let quotes = if needs_quotes(&tests[0].path) { "yes" } else { "" };
    let settings = [triple.unwrap_or_default(), &targets, features, &suffixes, quotes].join("\0");
    let settings = [root.as_os_str().as_encoded_bytes(), settings.as_bytes()].join(&0);

    let folder = scratch()?;
    let suite = folder.path().join("suite");
    fs::create_dir(&suite)
        .and_then(|()| fs::write(suite.join("lit.cfg.py"), include_str!("lit.cfg.py")))
        .and_then(|()| fs::write(suite.join("settings.txt"), settings))
        .map_err(scratch_error)?;
    for test in tests {
        test.path = suite.join(test.path.strip_prefix(&root).unwrap_or(&test.path));
    }
    Ok(folder)
}

fn targets(banner: &str) -> Vec<&'static str> {
    let listing = banner.split_once("Registered Targets:").unwrap_or_default().1;
    let is_listed = |start: &str| listing.lines().any(|line| line.trim_start().starts_with(start));
    TARGETS.iter().filter(|(_, start)| is_listed(start)).map(|&(name, _)| name).collect()
}

#[test]
fn names_the_registered_targets() {
    let banner =
        "LLVM version 17\n  Registered Targets:\n    arm64 - A\n    aarch64 - A\n    x86-64 - B";
    assert_eq!(targets(banner), ["AArch64", "X86"]);
}
