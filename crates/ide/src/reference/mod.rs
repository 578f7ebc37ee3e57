//! What the instructions and intrinsics do, and how they are written.
//!
//! An entry of `instructions.txt` is one or more forms, then an indented description.

pub(crate) mod intrinsic;

use ir::{Opcode, Predicate};

pub(crate) struct Entry {
    pub(crate) forms: Vec<&'static str>,
    /// Markdown.
    pub(crate) description: &'static str,
}

pub(crate) fn instruction(opcode: Opcode) -> Option<Entry> {
    entries(include_str!("instructions.txt"))
        .find(|entry| entry.forms[0].split(' ').next() == Some(opcode.keyword()))
}

fn entries(text: &'static str) -> impl Iterator<Item = Entry> {
    let mut forms = Vec::new();
    text.lines().filter_map(move |line| {
        let Some(description) = line.strip_prefix("    ") else {
            forms.push(line);
            return None;
        };
        Some(Entry { forms: std::mem::take(&mut forms), description })
    })
}

/// When the comparison is true.
pub(crate) fn predicate(predicate: Predicate, opcode: Opcode) -> String {
    let keyword = predicate.keyword();
    let relation = match &keyword[keyword.len() - 2..] {
        "eq" => "equal",
        "ne" => "not equal",
        "gt" => "greater than",
        "ge" => "greater than or equal",
        "lt" => "less than",
        _ => "less than or equal",
    };
    match (predicate, &keyword[..1]) {
        (Predicate::True, _) => "always".into(),
        (Predicate::False, _) => "never".into(),
        (Predicate::Ord, _) => "neither is NaN".into(),
        (Predicate::Uno, _) => "either is NaN".into(),
        (Predicate::Eq | Predicate::Ne, _) => relation.into(),
        (_, "s") => format!("{relation}, as signed"),
        (_, "o") => format!("{relation}, and neither is NaN"),
        _ if opcode == Opcode::ICmp => format!("{relation}, as unsigned"),
        _ => format!("{relation}, or either is NaN"),
    }
}

#[test]
fn every_instruction_is_described() {
    let missing = Opcode::ALL.iter().copied().filter(|&opcode| instruction(opcode).is_none());
    assert_eq!(missing.collect::<Vec<_>>(), [Opcode::DebugRecord, Opcode::Invalid]);
}
