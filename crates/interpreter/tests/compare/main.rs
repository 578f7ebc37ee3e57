//! Two modules in, a verdict out.

mod findings;
mod limits;
mod needs_llvm;
mod random_arithmetic;
mod refinements;

use std::sync::atomic::AtomicBool;

use db::Document;
use ir::Name;
use phiscope_interpreter::{Comparison, Scope, compare};
use test_support::seeds;

fn compare_function(before: &Document, after: &Document, name: &str, scope: Scope) -> Comparison {
    compare(before, after, Name::new(name), scope, &AtomicBool::new(false))
}

/// Compares `@f` in a module that is written as a patch: a line that starts with `-` is only
/// there before the pass, and one that starts with `+` only after.
fn compare_patch(patch: &str, scope: Scope) -> Comparison {
    let [before, after] = ['+', '-'].map(|other| {
        let lines = patch.lines().filter(|line| !line.starts_with(other));
        let lines: Vec<_> = lines.map(|line| line.trim_start_matches(['+', '-'])).collect();
        Document::new(lines.join("\n"))
    });
    for document in [&before, &after] {
        document.items().for_each(|item| assert_eq!(document.parse(item).errors, []));
    }
    compare_function(&before, &after, "f", scope)
}

#[track_caller]
fn check(patch: &str, expected: expect_test::Expect) {
    expected.assert_eq(&compare_patch(patch, Scope::Function).to_string());
}
