//! Verdicts on split coroutines and on statepoints.

mod coroutines;
mod needs_llvm;
mod statepoints;

use std::sync::atomic::AtomicBool;

use db::Document;
use ir::Name;
use phiscope_interpreter::{Budget, Description, Modules, Scope, Verdict};

static NOT_CANCELLED: AtomicBool = AtomicBool::new(false);
/// Far less than a preview has, so what is found here is found there too.
static BUDGET: Budget<'_> = Budget { steps: 100_000, deadline: None, cancel: &NOT_CANCELLED };

/// The verdict on one function, in a line that starts with `differs`, `tested` or `not checked`.
fn verdict(before: &str, after: &str, name: &str) -> String {
    let [before, after] = [before, after].map(|text| Document::new(text.to_owned()));
    verdict_in(&Modules::new(&before, &after, Scope::Module), name)
}

fn verdict_in(modules: &Modules<'_>, name: &str) -> String {
    match modules.search([Name::new(name); 2], &BUDGET) {
        Verdict::Differs(counterexample) => {
            let Description { input, before, after, .. } = modules.describe(&counterexample);
            format!("differs: for {input}, the original {before} but the result {after}")
        }
        Verdict::Tested(tested) => match tested.unjudged {
            Some((_, reason)) => format!("tested; on other inputs {reason}"),
            None => "tested".into(),
        },
        Verdict::Unchecked(reason) => format!("not checked: {reason}"),
    }
}

fn built_in(pass: &str, module: &str) -> String {
    let outcome = passes::find(pass).unwrap().run(&Document::new(module.to_owned()), None);
    assert!(outcome.declined.is_empty(), "{:?}", outcome.declined);
    edit::Edit::apply(module, &outcome.edits)
}

/// `text` with its first `old` replaced.
#[track_caller]
fn replaced(text: &str, old: &str, new: &str) -> String {
    assert!(text.contains(old), "{old} is not in\n{text}");
    text.replacen(old, new, 1)
}
