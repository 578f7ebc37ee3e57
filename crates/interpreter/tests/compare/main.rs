//! Two modules in, a verdict out.

mod block_addresses;
mod findings;
mod internal;
mod limits;
mod needs_llvm;
mod promises;
mod random_arithmetic;
mod refinements;
mod replay;
mod steering;

use std::sync::atomic::AtomicBool;

use db::Document;
use ir::Name;
use phiscope_interpreter::{Budget, Description, Modules, Scope, Verdict};
use test_support::seeds;

static NOT_CANCELLED: AtomicBool = AtomicBool::new(false);
static BUDGET: Budget<'_> =
    Budget { steps: Budget::FULL_STEPS, deadline: None, cancel: &NOT_CANCELLED };

fn compare_function(before: &Document, after: &Document, name: &str, scope: Scope) -> Verdict {
    Modules::new(before, after, scope).search([Name::new(name); 2], &BUDGET)
}

/// A module that is written as a patch: a line that starts with `-` is only there before the pass,
/// and one that starts with `+` only after.
fn documents(patch: &str) -> [Document; 2] {
    ['+', '-'].map(|other| {
        let lines = patch.lines().filter(|line| !line.starts_with(other));
        let lines: Vec<_> = lines.map(|line| line.trim_start_matches(['+', '-'])).collect();
        let document = Document::new(lines.join("\n"));
        document.items().for_each(|item| assert_eq!(document.parse(item).errors, []));
        document
    })
}

/// Compares `@f`.
fn compare_patch(patch: &str, scope: Scope) -> Verdict {
    let [before, after] = documents(patch);
    compare_function(&before, &after, "f", scope)
}

/// The verdict on `@f` in one line.
fn verdict(patch: &str, scope: Scope) -> String {
    let [before, after] = documents(patch);
    match compare_function(&before, &after, "f", scope) {
        Verdict::Differs(counterexample) => {
            let Description { input, before, after, .. } =
                Modules::new(&before, &after, scope).describe(&counterexample);
            format!("differs: for {input}, the original {before} but the result {after}")
        }
        Verdict::Tested(tested) => {
            let unjudged = tested.unjudged.map(|(_, reason)| format!("; on others {reason}"));
            format!(
                "tested, {} blocks unreached{}",
                tested.unreached.len(),
                unjudged.unwrap_or_default()
            )
        }
        Verdict::Unchecked(reason) => format!("not checked: {reason}"),
    }
}

#[track_caller]
fn check(patch: &str, expected: expect_test::Expect) {
    expected.assert_eq(&verdict(patch, Scope::Function));
}

#[track_caller]
fn agrees(patch: &str) {
    let verdict = verdict(patch, Scope::Function);
    assert!(verdict.starts_with("tested, 0 blocks unreached"), "{verdict}");
}

/// The verdict must be a difference whose words include `words`.
#[track_caller]
fn differs(patch: &str, words: &str) {
    let verdict = verdict(patch, Scope::Function);
    assert!(verdict.starts_with("differs") && verdict.contains(words), "{verdict}");
}
