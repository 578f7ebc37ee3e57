//! The pairs of functions that `diff` judges.

use std::time::Instant;

use db::Document;
use interpreter::{Budget, Scope};
use ir::Name;
use rayon::prelude::*;
use rustc_hash::FxHashSet;
use toolchain::{Error, Limits};

use super::{FunctionVerdict, Judge};
use crate::changes::global_name;

/// Judges the functions that both documents define. Without `after`, it judges each `@tgt…` of
/// `before` against the `@src…` with the same suffix. `only` keeps the pair that has this name.
/// The time limit is for one pair.
pub fn compare(
    before: &Document,
    after: Option<&Document>,
    only: Option<Name>,
    limits: &Limits<'_>,
) -> Result<Vec<FunctionVerdict>, Error> {
    let counterpart = |name: Name| match after {
        Some(_) => Some(name),
        None => name.as_str().strip_prefix("src").map(|suffix| Name::new(&format!("tgt{suffix}"))),
    };
    let documents = [before, after.unwrap_or(before)];
    let has_body = |side: usize, name| {
        documents[side]
            .module()
            .global(name)
            .is_some_and(|it| it.is_definition && it.signature().is_some())
    };
    let names = before.functions().filter_map(|item| global_name(before, item));
    let pairs = names.filter_map(|name| Some([name, counterpart(name)?]));
    let pairs = pairs.filter(|&[old, new]| has_body(0, old) && has_body(1, new));
    let pairs: Vec<_> = pairs.filter(|names| only.is_none_or(|it| names.contains(&it))).collect();
    if pairs.is_empty() {
        return Err(Error::Refused(match (after, only) {
            (Some(_), Some(name)) => format!("@{name} is not defined in both files"),
            (Some(_), None) => "no function is defined in both files".into(),
            (None, Some(name)) => format!("@{name} is not one of a pair of @src… and @tgt…"),
            (None, None) => {
                "there is no pair of @src and @tgt; to compare two files, name both".into()
            }
        }));
    }
    let invalid: FxHashSet<_> = [before].into_iter().chain(after).flat_map(with_errors).collect();
    let scope = if after.is_some() { Scope::Module } else { Scope::Function };
    let judge = Judge::new(documents, scope, &invalid);
    let judge_pair = |&names: &[Name; 2]| {
        let deadline = Instant::now().checked_add(limits.timeout);
        judge
            .function(names, &Budget { steps: Budget::FULL_STEPS, deadline, cancel: limits.cancel })
    };
    Ok(pairs.par_iter().map(judge_pair).collect())
}

fn with_errors(document: &Document) -> Vec<Name> {
    let errors = diagnostics::check(document).into_iter().filter(|it| it.is_error());
    errors.filter_map(|error| global_name(document, document.item_at(error.span.start))).collect()
}
