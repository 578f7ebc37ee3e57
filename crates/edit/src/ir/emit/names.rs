//! The final names of locals: unique ones for new values, and numbers that are valid.

use ir::{LocalName, SecondaryMap, Value};

use crate::ir::editor::Editor;
use crate::text::names::FreshLocals;
use crate::text::numbering;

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

pub(super) fn assign(editor: &mut Editor) -> Fates {
    let mut fates = Fates::new();
    let mut names = FreshLocals::default();
    let mut wishes = Vec::new();
    for value in editor.locals() {
        fates[value] = Fate::Unchanged;
        if let Some(name) = editor.text_name(value)
            && (editor.provenance.fresh.contains(&value) || !names.reserve(name))
        {
            wishes.push((value, name.to_owned()));
        }
    }
    for (value, wish) in wishes {
        editor.set_name(value, LocalName::Text(&names.name(&wish)));
        fates[value] = Fate::Renamed;
    }
    let gaps = editor.provenance.statements.gaps;
    let numbers: Vec<_> = numbering::numbers(editor, editor.locals(), gaps).collect();
    for (value, number) in numbers {
        if let Some(from) = editor.number(value).filter(|&old| old != number) {
            editor.set_name(value, LocalName::Number(number));
            fates[value] = Fate::Renumbered { from };
        }
    }
    fates
}
