//! Every fix that is offered keeps each comment and adds no error.

use std::collections::BTreeSet;

use fastrand::Rng;
use test_support::random_cfg;

use crate::fix_trials::{Outcome, damaged, try_fixes, with_comments};
use crate::seeds;

const FIXTURES: [&str; 2] = [
    include_str!("../../../../tests/fixtures/tour.ll"),
    include_str!("../../../../tests/fixtures/verdicts/coro-alias-order.ll"),
];

/// The examples of the manual, which between them get nearly every fix.
fn examples() -> Vec<String> {
    let example = |rule: &phiscope_diagnostics::Rule| {
        Some(rule.explanation().rsplit_once("```llvm\n")?.1.split("```").next()?.to_owned())
    };
    let examples = phiscope_diagnostics::RULES.iter().filter_map(example);
    examples.chain(FIXTURES.map(String::from)).collect()
}

#[test]
fn no_fix_loses_a_comment_or_adds_an_error() {
    let (examples, mut codes, mut sound, mut withheld) = (examples(), BTreeSet::new(), 0, 0);
    for seed in seeds(600) {
        let rng = &mut Rng::with_seed(seed);
        let mut text = match seed % 4 {
            0 => random_cfg::module(seed..seed + 1),
            _ => rng.choice(&examples).unwrap().clone(),
        };
        for _ in 0..rng.u8(..3) {
            text = damaged(&text, rng);
        }
        text = with_comments(&text, rng);
        if rng.bool() {
            text = text.replace('\n', "\r\n");
        }
        for trial in try_fixes(&text) {
            match trial.outcome {
                Outcome::Sound => sound += 1,
                Outcome::Withheld => withheld += 1,
                Outcome::Uncovers => {}
                fault => panic!("seed {seed}, `{}`: {fault:?}\n{text}", trial.title),
            }
            codes.insert(trial.code);
        }
    }
    println!("{sound} fixes are sound and {withheld} were withheld, of {codes:?}");
    assert!(codes.len() >= 10 && withheld * 5 < sound, "{sound}, {withheld}, {codes:?}");
}
