//! A whole `diff`, against `opt-22` merely reading and verifying the same two files.

use std::path::Path;
use std::process::Command;
use std::time::Instant;

use test_support::{llvm, pointer_programs, random_cfg};

use crate::{BINARY, inputs};

const PAIRS: u64 = 40;

fn timed(command: &mut Command) -> (f64, String) {
    let start = Instant::now();
    let output = command.output().unwrap();
    assert!(output.status.success(), "{command:?}: {}", String::from_utf8_lossy(&output.stdout));
    (start.elapsed().as_secs_f64(), String::from_utf8(output.stdout).unwrap())
}

pub(crate) fn run() {
    println!(
        "\n| Pairs | Proved or bounded | `diff`, median | 95th percentile | `opt`, median | Ratio |"
    );
    println!("|---|--:|--:|--:|--:|--:|");
    let acyclic = |seed| {
        "declare i32 @observe(i32)\n".to_owned()
            + &random_cfg::function(seed, random_cfg::Shape::Acyclic, 4)
    };
    let defined =
        |seed| acyclic(seed).replace("(i32 %x, i32 %y)", "(i32 noundef %x, i32 noundef %y)");
    let instcombine = "instcombine<no-verify-fixpoint>";
    measure("defined", "Arithmetic on `noundef` arguments", instcombine, defined);
    measure("undef", "The same without `noundef`", instcombine, acyclic);
    measure("memory", "Memory and loops", "gvn", pointer_programs::small::module);
}

fn measure(name: &str, title: &str, pass: &str, generate: impl Fn(u64) -> String) {
    let opt = |pass: &str, file: &Path| {
        timed(Command::new(llvm::tool("opt", 22)).args(["-S", "-passes", pass]).arg(file))
    };
    let (mut ours, mut theirs, mut decided) = (Vec::new(), Vec::new(), 0);
    for seed in 0..PAIRS {
        let stem = format!("pair-{name}-{seed}");
        let before = inputs::text(&format!("{stem}.ll"), || generate(seed));
        let after = inputs::text(&format!("{stem}.after.ll"), || opt(pass, &before).1);
        let flags = ["diff", "--solver", "none", "--timeout", "2", "--format", "json"];
        let (seconds, verdict) = timed(Command::new(BINARY).args(flags).args([&before, &after]));
        decided += u64::from(verdict.contains(r#""proved""#) || verdict.contains(r#""bounded""#));
        ours.push(1000.0 * seconds);
        theirs.push(1000.0 * (opt("verify", &before).0 + opt("verify", &after).0));
    }
    for times in [&mut ours, &mut theirs] {
        times.sort_by(f64::total_cmp);
    }
    let (median, high) = (ours.len() / 2, ours.len() * 95 / 100);
    println!(
        "| {title}, after `{pass}` | {decided} of {PAIRS} | {:.0} ms | {:.0} ms | {:.0} ms | {:.2} |",
        ours[median],
        ours[high],
        theirs[median],
        ours[median] / theirs[median],
    );
}
