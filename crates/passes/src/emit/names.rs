//! The final names of locals: unique ones for new values, and numbers that are valid.

use ir::{Function, LocalName, SecondaryMap, Value};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::edit::Editor;

/// What became of each local that is in the function.
pub(super) type Fates = SecondaryMap<Value, Fate>;

#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Fate {
    #[default]
    Absent,
    Unchanged,
    Renamed,
    Renumbered {
        from: u32,
    },
}

/// Numbers close up, since releases before 18 reject a gap, unless the function had gaps already.
pub(super) fn settle(editor: &mut Editor) -> Fates {
    let locals: Vec<Value> = editor.locals().collect();
    let mut fates = Fates::new();
    let mut taken = FxHashSet::default();
    let mut wishes = Vec::new();
    let mut next = 0u32;
    for value in locals {
        fates[value] = Fate::Unchanged;
        match editor.name(value) {
            Some(LocalName::Text(name)) => {
                let is_kept =
                    !editor.provenance.fresh.contains(&value) && taken.insert(name.to_owned());
                wishes.extend((!is_kept).then(|| (value, name.to_owned())));
            }
            Some(LocalName::Number(number)) => {
                let is_written = !editor.definition(value).is_empty();
                if editor.provenance.statements.has_gaps_in_numbers && is_written {
                    next = next.max(number);
                }
                if number != next {
                    editor.set_name(value, LocalName::Number(next));
                    fates[value] = Fate::Renumbered { from: number };
                }
                next = next.saturating_add(1);
            }
            None => {}
        }
    }
    let mut suffixes: FxHashMap<String, u32> = FxHashMap::default();
    for (value, wish) in wishes {
        let suffix = suffixes.entry(wish.clone()).or_default();
        let dot = if wish.ends_with(|last: char| last.is_ascii_digit()) { "." } else { "" };
        let mut name = wish.clone();
        while taken.contains(&name) {
            *suffix += 1;
            name = format!("{wish}{dot}{suffix}");
        }
        editor.set_name(value, LocalName::Text(&name));
        fates[value] = Fate::Renamed;
        taken.insert(name);
    }
    fates
}

pub(super) fn has_gaps(function: &Function) -> bool {
    let numbers = function.locals().filter_map(|value| function.number(value));
    numbers.zip(0..).any(|(number, expected)| number != expected)
}
