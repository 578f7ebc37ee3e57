//! Every figure of `docs/performance.md`, as a ratio to `llvm-as-22` in the same run. Linux only.
//!
//! `cargo bench` runs all parts; `cargo bench -- server` runs one of `cold`, `server`, `scaling`,
//! `proofs`.

mod inputs;
mod proofs;
mod server;
mod shapes;

use std::fs;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Instant;

use test_support::{llvm, random_cfg};

const BINARY: &str = env!("CARGO_BIN_EXE_phiscope");

#[derive(Clone, Copy)]
struct Cost {
    seconds: f64,
    megabytes: f64,
}

fn main() {
    let parts: Vec<_> = std::env::args().skip(1).filter(|it| !it.starts_with('-')).collect();
    let wants = |part: &str| parts.is_empty() || parts.iter().any(|it| it == part);
    if wants("cold") {
        cold();
    }
    if wants("server") {
        let sqlite = inputs::sqlite();
        server::run(&sqlite, assemble(&sqlite).seconds);
    }
    if wants("scaling") {
        scaling();
    }
    if wants("proofs") {
        proofs::run();
    }
}

/// The median of `runs`, after one to warm the file cache.
fn cost(runs: usize, program: &Path, arguments: &[&str], input: &Path) -> Cost {
    let once = |_| {
        let mut command = Command::new("time");
        command.args(["-f", "%M"]).arg(program).args(arguments).arg(input).stdout(Stdio::null());
        let start = Instant::now();
        let output = command.output().expect("GNU time is installed");
        let seconds = start.elapsed().as_secs_f64();
        let printed = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.success(), "{command:?}: {printed}");
        let kibibytes: f64 = printed.lines().last().unwrap().parse().unwrap();
        Cost { seconds, megabytes: kibibytes * 1024.0 / 1e6 }
    };
    let mut costs: Vec<_> = (0..=runs).map(once).collect();
    costs[1..].sort_by(|first, second| first.seconds.total_cmp(&second.seconds));
    costs[1 + runs / 2]
}

fn check(input: &Path) -> Cost {
    cost(7, Path::new(BINARY), &["check", "--format", "json"], input)
}

fn assemble(input: &Path) -> Cost {
    cost(1, &llvm::tool("llvm-as", 22), &["-disable-output"], input)
}

fn megabytes(file: &Path) -> f64 {
    file.metadata().unwrap().len() as f64 / 1e6
}

fn cold() {
    println!("\n| Input | Size | `check` | `llvm-as` | Times faster | Peak memory / file |");
    println!("|---|--:|--:|--:|--:|--:|");
    for (name, file) in
        [("SQLite", inputs::sqlite()), ("Rust", inputs::rust()), ("C++", inputs::cpp())]
    {
        // In turns, so that a machine whose speed drifts treats both alike.
        let mut rounds: Vec<_> = (0..5).map(|_| (check(&file), assemble(&file).seconds)).collect();
        rounds.sort_by(|a, b| (a.1 / a.0.seconds).total_cmp(&(b.1 / b.0.seconds)));
        let ((ours, theirs), size) = (rounds[2], megabytes(&file));
        println!(
            "| {name} | {size:.0} MB | {:.3} s | {theirs:.2} s | {:.1} | {:.2} |",
            ours.seconds,
            theirs / ours.seconds,
            ours.megabytes / size
        );
    }
    let folder = inputs::small_files();
    let files: Vec<_> = fs::read_dir(&folder).unwrap().map(|it| it.unwrap().path()).collect();
    let (ours, start) = (check(&folder).seconds, Instant::now());
    for file in &files {
        let mut command = Command::new(llvm::tool("llvm-as", 22));
        assert!(command.arg("-disable-output").arg(file).status().unwrap().success());
    }
    let (theirs, size) = (start.elapsed().as_secs_f64(), files.iter().map(|it| megabytes(it)));
    let (count, size, ratio) = (files.len(), size.sum::<f64>(), theirs / ours);
    println!("| {count} small files | {size:.0} MB | {ours:.3} s | {theirs:.2} s | {ratio:.0} | |");
}

fn scaling() {
    println!("\n| Ten times the input | Before | After | Time | Memory |\n|---|--:|--:|--:|--:|");
    let generated = |name: &str, make: fn(usize) -> String, size: usize| {
        [size, 10 * size].map(|size| inputs::text(&format!("{name}-{size}.ll"), || make(size)))
    };
    for (name, [small, large]) in [
        ("Ten copies of SQLite", [inputs::sqlite(), inputs::ten_sqlites()]),
        ("100,000 blocks", generated("blocks", shapes::blocks, 10_000)),
        ("10,000 entries in each of 20 PHIs", generated("entries", shapes::wide_phis, 1000)),
        ("1,000 suspends", generated("suspends", shapes::suspends, 100)),
    ] {
        let (small, large) = (check(&small), check(&large));
        let memory = format!("× {:.1}", large.megabytes / small.megabytes);
        print_growth(name, small.seconds, large.seconds, &memory);
    }
    let [small, large] = [1000, 10_000].map(|blocks| {
        let function = |seed| random_cfg::function(seed, random_cfg::Shape::of(seed), blocks);
        let text =
            "declare i32 @observe(i32)\n".to_owned() + &(0..7).map(function).collect::<String>();
        let (document, start) = (db::Document::new(text), Instant::now());
        let outcome = passes::find("structurize-cfg").unwrap().run(&document, None);
        assert!(!outcome.edits.is_empty() && outcome.declined.is_empty());
        start.elapsed().as_secs_f64()
    });
    print_growth("`structurize-cfg`, 10,000 blocks of each shape", small, large, "");
}

fn print_growth(name: &str, small: f64, large: f64, memory: &str) {
    println!("| {name} | {small:.3} s | {large:.3} s | × {:.1} | {memory} |", large / small);
}
