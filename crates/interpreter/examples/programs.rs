//! Measures the verdicts on a real program: a folder of `.ll` files of unoptimised IR.
//!
//! ```text
//! cargo run --release -p phiscope-interpreter --example programs -- FOLDER CACHE O2|O3|planted
//! ```
//!
//! `O2` and `O3` judge each function that LLVM 22's pipeline leaves, and print each difference.
//! `planted` puts undefined behaviour into a random reachable block of each function of the `O2`
//! result, and counts how often that is found. The output of `opt` is kept under `CACHE`.
//! `STRIDE=10` takes every tenth function, `ONLY=name` one, and `VERBOSE=1` prints every verdict.

use std::collections::BTreeMap;
use std::path::Path;
use std::process::Command;
use std::sync::atomic::AtomicBool;
use std::{env, fs};

use db::Document;
use ir::{Block, Function, Name, Opcode, Symbol};
use phiscope_interpreter::{Budget, Modules, Scope, Verdict};

fn main() {
    let arguments: Vec<String> = env::args().skip(1).collect();
    let [folder, cache, mode] = &arguments[..] else {
        panic!("expected FOLDER CACHE O2|O3|planted")
    };
    let mut files: Vec<_> =
        fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect();
    files.retain(|path| path.extension().is_some_and(|it| it == "ll"));
    files.sort();
    let stride = env::var("STRIDE").map_or(1, |it| it.parse().unwrap());
    let budget =
        Budget { steps: Budget::FULL_STEPS, deadline: None, cancel: &AtomicBool::new(false) };
    let (mut totals, mut count, mut blocks) = (BTreeMap::<String, u32>::new(), 0, [0, 0]);
    for file in files {
        let before = Document::new(fs::read_to_string(&file).unwrap());
        let after = optimised(&file, Path::new(cache), if mode == "O3" { "O3" } else { "O2" });
        let modules = Modules::new(&before, &after, Scope::Module);
        for name in after.functions().filter_map(|item| defined_in_both(&before, &after, item)) {
            count += 1;
            if count % stride != 0 || env::var("ONLY").is_ok_and(|only| only != name.as_str()) {
                continue;
            }
            let parsed = after.parse_definition(Symbol::Global(name)).unwrap();
            let function = parsed.function().unwrap();
            let (outcome, details) = match mode == "planted" {
                true => plant(&before, &after, function, &budget),
                false => match modules.search([name; 2], &budget) {
                    Verdict::Differs(it) => {
                        ("DIFFERS".into(), format!("{:#?}", modules.describe(&it)))
                    }
                    Verdict::Tested(it) => {
                        blocks =
                            [blocks[0] + it.unreached.len(), blocks[1] + function.block_count()];
                        let unreached: Vec<_> =
                            it.unreached.iter().map(|&it| function.block_name(it)).collect();
                        let (all, unjudged) = (function.block_count(), it.unjudged);
                        (
                            "tested".into(),
                            format!(
                                "{} inputs, {unjudged:?}, {} of {all} unreached: {}",
                                it.inputs,
                                unreached.len(),
                                unreached.join(" ")
                            ),
                        )
                    }
                    Verdict::Unchecked(reason) => {
                        let words = reason.to_string().replace(|it: char| it.is_ascii_digit(), "");
                        (
                            format!(
                                "unchecked: {}",
                                words.split('`').step_by(2).collect::<String>()
                            ),
                            reason.to_string(),
                        )
                    }
                },
            };
            if outcome.starts_with(char::is_uppercase) || env::var_os("VERBOSE").is_some() {
                println!("{} @{name}: {outcome}: {details}", file.file_name().unwrap().display());
            }
            *totals.entry(outcome).or_default() += 1;
        }
    }
    let all: u32 = totals.values().sum();
    for (outcome, count) in totals {
        println!("{count:6} {:5.1}% {outcome}", 100.0 * f64::from(count) / f64::from(all));
    }
    println!("{all} functions; {} of {} blocks of the tested ones unreached", blocks[0], blocks[1]);
}

fn defined_in_both(before: &Document, after: &Document, item: db::Item) -> Option<Name> {
    let Some(Symbol::Global(name)) = after.declaration(item).symbol() else { return None };
    [before, after]
        .iter()
        .all(|it| it.module().global(name).is_some_and(|it| it.is_definition))
        .then_some(name)
}

fn optimised(file: &Path, cache: &Path, level: &str) -> Document {
    let cached = cache.join(level).join(file.file_name().unwrap());
    if !cached.exists() {
        fs::create_dir_all(cached.parent().unwrap()).unwrap();
        let mut opt = Command::new("opt-22");
        opt.arg(format!("-passes=default<{level}>"))
            .args((level == "O3").then_some("-mcpu=x86-64-v3"));
        assert!(opt.arg("-S").arg(file).arg("-o").arg(&cached).status().unwrap().success());
    }
    Document::new(fs::read_to_string(cached).unwrap())
}

/// Stores through null at the start of one block.
fn plant(
    before: &Document,
    after: &Document,
    function: &Function,
    budget: &Budget<'_>,
) -> (String, String) {
    let name = function.header.name;
    let first = |block: Block| {
        function[block]
            .insts
            .iter()
            .copied()
            .find(|&it| function[it].opcode != Opcode::Phi && !function[it].opcode.is_pad())
    };
    let blocks: Vec<_> = function
        .blocks()
        .filter(|&it| first(it).is_some_and(|it| function[it].opcode != Opcode::Unreachable))
        .collect();
    let seed =
        name.as_str().bytes().fold(0u64, |hash, byte| hash.wrapping_mul(31) ^ u64::from(byte));
    let Some(&block) = fastrand::Rng::with_seed(seed).choice(&blocks) else {
        return ("no block".into(), String::new());
    };
    let start = after.definition(Symbol::Global(name)).unwrap().span.start
        + function[first(block).unwrap()].span.start;
    let mut text = after.text().into_owned();
    text.insert_str(start as usize, "store i8 0, ptr null\n  ");
    let (planted, label) = (Document::new(text), function.block_name(block));
    match Modules::new(before, &planted, Scope::Module).search([name; 2], budget) {
        Verdict::Differs(_) => ("found".into(), label),
        Verdict::Tested(it) if it.unreached.contains(&block) => {
            ("unreached".into(), format!("{label} {:?}", it.unjudged))
        }
        Verdict::Tested(_) => ("MISSED".into(), label),
        Verdict::Unchecked(reason) => ("unchecked".into(), format!("{label} {reason}")),
    }
}
