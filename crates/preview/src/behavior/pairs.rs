//! The pairs of functions that `diff` judges.

use std::sync::atomic::{AtomicUsize, Ordering};

use db::Document;
use interpreter::Scope;
use ir::Name;
use rayon::prelude::*;
use rustc_hash::FxHashSet;
use toolchain::{Error, Limits};

use super::{FunctionVerdict, Judge, Proving};
use crate::changes::global_name;

/// Judges the functions that both documents define. Without `after`, it judges each `@tgt…` of
/// `before` against the `@src…` with the same suffix. `only` keeps the pair that has this name.
/// The time limit is for one pair.
pub fn compare(
    before: &Document,
    after: Option<&Document>,
    only: Option<Name>,
    proving: &Proving<'_>,
    limits: &Limits<'_>,
) -> Result<Vec<FunctionVerdict>, Error> {
    let documents = [before, after.unwrap_or(before)];
    let mut pairs = after.map_or_else(|| pairs(before), |_| defined_in_both(documents, Some));
    pairs.retain(|names| only.is_none_or(|it| names.contains(&it)));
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
    let done = AtomicUsize::new(0);
    let judge_pair = |&names: &[Name; 2]| {
        let verdict = judge.decide(names, proving, limits);
        (proving.progress)(done.fetch_add(1, Ordering::Relaxed) + 1, pairs.len());
        verdict
    };
    Ok(pairs.par_iter().with_max_len(1).map(judge_pair).collect())
}

/// Each `@src…` with the `@tgt…` of the same suffix, in the order of the text. Nothing is parsed.
pub fn pairs(document: &Document) -> Vec<[Name; 2]> {
    let target =
        |name: Name| Some(Name::new(&format!("tgt{}", name.as_str().strip_prefix("src")?)));
    defined_in_both([document; 2], target)
}

fn defined_in_both(
    [before, after]: [&Document; 2],
    counterpart: impl Fn(Name) -> Option<Name>,
) -> Vec<[Name; 2]> {
    let has_body = |&name: &Name| {
        after.module().global(name).is_some_and(|it| it.is_definition && it.signature().is_some())
    };
    let names = before.functions().filter_map(|item| global_name(before, item));
    names.filter_map(|name| Some([name, counterpart(name).filter(has_body)?])).collect()
}

fn with_errors(document: &Document) -> Vec<Name> {
    let errors = diagnostics::check(document).into_iter().filter(|it| it.is_error());
    errors.filter_map(|error| global_name(document, document.item_at(error.span.start))).collect()
}
