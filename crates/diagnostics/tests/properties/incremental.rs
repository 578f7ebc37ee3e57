//! After any edits, the incremental result is that of a fresh parse.

use std::ops::Range;
use std::sync::atomic::AtomicBool;

use db::{Document, Scope};
use fastrand::Rng;
use phiscope_diagnostics::{Checker, RULES};
use test_support::{random_cfg, random_coroutine};

use crate::{check, seeds};

const SNIPPETS: &[&str] = &[
    "{",
    "}",
    "\"",
    "/*",
    "*/",
    ";",
    "\n",
    "\r\n",
    "\r",
    " ",
    "é",
    "%",
    "@",
    "!",
    "#0",
    "!1",
    "0",
    "i8*",
    "ptr",
    "i64",
    "%t",
    " = ",
    "define ",
    "declare void @observe()\n",
    "\n%t = type i32\n",
    "\n%t = type { %t }\n",
    "\n%t = type { i8, i64 }\n",
    "\nattributes #0 = { optnone }\n",
    "\ntarget datalayout = \"p:32:32-A5\"\n",
    "\ntarget triple = \"amdgcn\"\n",
    "\n!1 = !{}\n",
    "\n@g = global %t zeroinitializer, comdat\n",
    "\n$g = comdat any\n",
    "\n@0 = global i8 0\n",
    "; phiscope: allow(undef-flow-phi)\n",
    "; RUN: split-file\n;--- a.ll\n",
];

fn starting_text(seed: u64, rng: &mut Rng) -> String {
    let mut text = match seed % 4 {
        0 => random_cfg::module(seed..seed + 3),
        1 => random_coroutine::module(seed..seed + 1),
        2 => include_str!("../../../../tests/fixtures/tour.ll").into(),
        _ => include_str!("../../../../tests/fixtures/verdicts/commented-debug-info.ll").into(),
    };
    for _ in 0..rng.u32(..4) {
        let explanation = rng.choice(RULES).unwrap().explanation();
        let example = explanation.split("```llvm\n").nth(1).unwrap_or_default();
        text += example.split("```").next().unwrap();
    }
    // Enough that the items fall into several units.
    text + &(100..700).map(|id| format!("!{id} = !{{!{}}}\n", id / 2 + 50)).collect::<String>()
}

fn some_range(text: &str, rng: &mut Rng) -> Range<usize> {
    let start = text.floor_char_boundary(rng.usize(..=text.len()).min(rng.usize(..=text.len())));
    let longest = rng.choice([0, 1, 8, 80, 2000]).unwrap();
    let end = text.floor_char_boundary(start + rng.usize(..=longest));
    let line_start = |at| text[..at].rfind('\n').map_or(0, |newline| newline + 1);
    if rng.bool() { start..end } else { line_start(start)..line_start(end) }
}

#[test]
fn incremental_equals_fresh() {
    for seed in seeds(24) {
        let mut rng = Rng::with_seed(seed);
        let mut text = starting_text(seed, &mut rng);
        let (mut document, mut checker) = (Document::editable(&text), Checker::default());
        let mut undo = Vec::new();
        for step in 0..30 {
            let (range, new) = match rng.u8(..6) {
                0 | 1 if !undo.is_empty() => undo.pop().unwrap(),
                kind => {
                    let range = some_range(&text, &mut rng);
                    let new = match kind {
                        2 => String::new(),
                        3 => text[some_range(&text, &mut rng)].to_owned(),
                        _ => rng.choice(SNIPPETS).unwrap().to_string(),
                    };
                    undo.push((
                        range.start..range.start + new.len(),
                        text[range.clone()].to_owned(),
                    ));
                    (range, new)
                }
            };
            text.replace_range(range.clone(), &new);
            document.edit(range.clone().into(), &new);
            match rng.u8(..6) {
                0 => {}
                1 => _ = checker.update(&document, Scope::Edited, &AtomicBool::new(false)),
                2 => _ = checker.update(&document, Scope::All, &AtomicBool::new(true)),
                _ => {
                    assert!(checker.update(&document, Scope::All, &AtomicBool::new(false)));
                    let (found, fresh) = (checker.diagnostics(), check(&text));
                    let first = found.iter().zip(&fresh).find(|(found, fresh)| found != fresh);
                    assert!(
                        found == fresh,
                        "seed {seed}, step {step}, {new:?} at {range:?}: {first:#?}"
                    );
                }
            }
        }
    }
}
