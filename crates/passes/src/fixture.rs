//! IR in, text out.

use db::Document;

use crate::Pass;

/// The module after `pass`, which must decline nothing.
pub(crate) fn apply(pass: &Pass, module: &str) -> String {
    let outcome = pass.run(&Document::new(module.to_owned()), None);
    assert!(outcome.declined.is_empty(), "{:?} in\n{module}", outcome.declined);
    edit::Edit::apply(module, &outcome.edits)
}

/// A line for each function that `pass` declines: the text of the obstacle, and the reason.
pub(crate) fn declined(pass: &Pass, module: &str) -> String {
    let outcome = pass.run(&Document::new(module.to_owned()), None);
    let line = |declined: &crate::Declined| {
        let obstacle = module[declined.span.range()].lines().next().unwrap_or_default();
        format!("{obstacle}: {}\n", declined.reason)
    };
    outcome.declined.iter().map(line).collect()
}
