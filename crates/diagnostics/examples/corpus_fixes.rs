//! Tries every fix on each `.ll` file under a folder, as it is and after seeded damage.
//!
//! `cargo run --release -p phiscope-diagnostics --example corpus_fixes -- FOLDER [DAMAGES [STEP]]`
//!
//! With a STEP, only every STEP-th file is read.

#[path = "../tests/properties/fix_trials.rs"]
mod fix_trials;

use std::collections::BTreeMap;
use std::{env, fs};

use fastrand::Rng;
use fix_trials::{Outcome, damaged, try_fixes, with_comments};

fn main() {
    let folder = env::args().nth(1).expect("a folder");
    let number = |at| env::args().nth(at).map_or(1, |it: String| it.parse().expect("a number"));
    let entries = ignore::WalkBuilder::new(folder).sort_by_file_name(Ord::cmp).build().flatten();
    let files = entries.filter(|entry| entry.path().extension().is_some_and(|it| it == "ll"));
    let mut counts: BTreeMap<_, usize> = BTreeMap::new();
    for (index, file) in files.enumerate().step_by(number(3)) {
        let text = String::from_utf8_lossy(&fs::read(file.path()).unwrap()).into_owned();
        for round in 0..=number(2) {
            let rng = &mut Rng::with_seed((index * 1000 + round) as u64);
            let text =
                if round == 0 { text.clone() } else { with_comments(&damaged(&text, rng), rng) };
            for trial in try_fixes(&text) {
                let verdict = match &trial.outcome {
                    Outcome::Sound => "sound",
                    Outcome::Withheld => "withheld",
                    Outcome::Uncovers => "uncovers an error",
                    Outcome::LosesComment(_) | Outcome::AddsError(_) => {
                        let path = file.path().display();
                        println!("{path}, damage {round}, `{}`: {:?}", trial.title, trial.outcome);
                        "FAULTY"
                    }
                };
                *counts.entry((verdict, trial.code)).or_default() += 1;
            }
        }
    }
    for ((verdict, code), count) in counts {
        println!("{count:7} {verdict} {code}");
    }
}
