//! Compares every function that `opt` changes in a folder of `.ll` files. Prints each difference,
//! and the share of functions that could be checked.
//!
//! ```text
//! cargo run --release -p phiscope-interpreter --example corpus -- CORPUS CACHE [PASS...]
//! ```
//!
//! The output of LLVM 22's `opt` is kept under `CACHE`. `STRIDE=10` takes every tenth file, and
//! `VERBOSE=1` says why each function is not checked.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::atomic::AtomicBool;
use std::time::{Duration, Instant};
use std::{env, fs};

use db::Document;
use ir::Symbol;
use phiscope_interpreter::{Budget, Modules, Scope, Verdict};
use test_support::llvm;

const FUNCTION_PASSES: [&str; 4] = ["instcombine", "simplifycfg", "gvn", "sroa"];

#[derive(Default)]
struct Totals {
    differing: usize,
    agreeing: usize,
    reasons: BTreeMap<String, usize>,
    times: Vec<Duration>,
}

fn main() {
    let arguments: Vec<String> = env::args().skip(1).collect();
    let [corpus, cache, passes @ ..] = &arguments[..] else {
        panic!("expected CORPUS CACHE [PASS...]")
    };
    let passes = if passes.is_empty() { &FUNCTION_PASSES.map(String::from) } else { passes };
    let walk = ignore::WalkBuilder::new(corpus).sort_by_file_name(Ord::cmp).build();
    let files = walk.map(|entry| entry.unwrap().into_path());
    let files = files.filter(|path| path.extension().is_some_and(|it| it == "ll"));
    let files: Vec<_> =
        files.step_by(env::var("STRIDE").map_or(1, |it| it.parse().unwrap())).collect();
    for pass in passes {
        let mut totals = Totals::default();
        for file in &files {
            let name = file.strip_prefix(corpus).unwrap();
            let output = |pass| output(file, pass, &Path::new(cache).join(pass).join(name));
            if let Some((before, after)) = output("verify").and_then(|it| Some((it, output(pass)?)))
            {
                totals.add(&format!("{pass} {}", name.display()), pass, &before, &after);
            }
        }
        totals.print(pass);
    }
}

/// `None` if `opt` fails.
fn output(file: &Path, pass: &str, cached: &Path) -> Option<Document> {
    if !cached.exists() {
        // Without this option, `opt` aborts on whatever one run of the pass does not finish.
        let pipeline = if pass == "instcombine" { "instcombine<no-verify-fixpoint>" } else { pass };
        let output = llvm::opt(pipeline, &String::from_utf8_lossy(&fs::read(file).unwrap()));
        fs::create_dir_all(cached.parent().unwrap()).unwrap();
        fs::write(cached, output.unwrap_or_default()).unwrap();
    }
    let text = String::from_utf8_lossy(&fs::read(cached).unwrap()).into_owned();
    (!text.is_empty()).then(|| Document::new(text))
}

/// The text of a body without what `opt` renumbers: attribute groups and metadata.
fn body(document: &Document, name: ir::Name) -> Option<String> {
    let item = document.parse_definition(Symbol::Global(name))?;
    let mut is_in_number = false;
    let is_kept = |&character: &char| {
        is_in_number =
            matches!(character, '#' | '!') || (is_in_number && character.is_ascii_digit());
        !is_in_number
    };
    Some(item.text[item.function()?.body_span.range()].chars().filter(is_kept).collect())
}

impl Totals {
    fn add(&mut self, title: &str, pass: &str, before: &Document, after: &Document) {
        let scope = if FUNCTION_PASSES.contains(&pass) { Scope::Function } else { Scope::Module };
        let modules = Modules::new(before, after, scope);
        let budget =
            Budget { steps: Budget::FULL_STEPS, deadline: None, cancel: &AtomicBool::new(false) };
        for item in before.functions() {
            let Some(Symbol::Global(name)) = before.declaration(item).symbol() else { continue };
            if body(before, name) == body(after, name) {
                continue;
            }
            let start = Instant::now();
            let verdict = modules.search([name; 2], &budget);
            self.times.push(start.elapsed());
            match verdict {
                Verdict::Differs(counterexample) => {
                    let it = modules.describe(&counterexample);
                    println!(
                        "{title} @{name}: for {}, it {}, and now {}",
                        it.input, it.before, it.after
                    );
                    self.differing += 1;
                }
                Verdict::Tested(_) => self.agreeing += 1,
                Verdict::Unchecked(reason) => {
                    let why = reason.to_string().replace(|it: char| it.is_ascii_digit(), "");
                    if env::var_os("VERBOSE").is_some() {
                        println!("{title} @{name}: {reason}");
                    }
                    let without_names: Vec<_> = why.split('`').step_by(2).collect();
                    *self.reasons.entry(without_names.join("…")).or_default() += 1;
                }
            }
        }
    }

    fn print(mut self, pass: &str) {
        self.times.sort();
        let (changed, checked) = (self.times.len(), self.differing + self.agreeing);
        let share = 100.0 * checked as f64 / changed as f64;
        println!(
            "{pass}: {changed} changed, {checked} checked ({share:.1}%), {} differ",
            self.differing
        );
        let time = |percent| {
            self.times.get(changed.saturating_sub(1) * percent / 100).copied().unwrap_or_default()
        };
        println!(
            "  time: median {:.1?}, p99 {:.1?}, longest {:.1?}",
            time(50),
            time(99),
            time(100)
        );
        let mut reasons: Vec<_> = self.reasons.into_iter().collect();
        reasons.sort_by_key(|&(_, count)| std::cmp::Reverse(count));
        reasons.iter().for_each(|(why, count)| println!("  {count:5} {why}"));
    }
}
