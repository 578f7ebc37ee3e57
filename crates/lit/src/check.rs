//! The lines that FileCheck reads, such as `; CHECK-NEXT: pattern`.

use std::ops::Range;

use crate::line::{self, is_in_prefix};
use crate::{FileCheck, Test};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Check<'a> {
    pub prefix: &'a str,
    pub kind: CheckKind,
    /// From the prefix to the end of the pattern.
    pub range: Range<usize>,
    /// Where `-NEXT` or the like is, or would go.
    pub suffix: Range<usize>,
    /// Ends where `range` does.
    pub pattern: &'a str,
    /// Under `{LITERAL}`, `{{` and `[[` are plain text.
    pub is_literal: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CheckKind {
    Plain,
    Next,
    Same,
    Empty,
    Not,
    Dag,
    Label,
    Count,
}

impl CheckKind {
    /// Each kind with its suffix. A number follows `-COUNT-`.
    pub const SUFFIXES: [(Self, &'static str); 8] = [
        (Self::Next, "-NEXT"),
        (Self::Same, "-SAME"),
        (Self::Empty, "-EMPTY"),
        (Self::Not, "-NOT"),
        (Self::Dag, "-DAG"),
        (Self::Label, "-LABEL"),
        (Self::Count, "-COUNT-"),
        (Self::Plain, ""),
    ];

    /// Splits a directive's name into its prefix and kind.
    pub fn split(name: &str) -> (&str, Self) {
        let strip = |(kind, suffix): (Self, &str)| {
            let stem = name.trim_end_matches(|it: char| kind == Self::Count && it.is_ascii_digit());
            let has_count = kind != Self::Count || stem.len() < name.len();
            Some((stem.strip_suffix(suffix).filter(|_| has_count)?, kind))
        };
        Self::SUFFIXES.into_iter().find_map(strip).unwrap_or((name, Self::Plain))
    }
}

/// Words in capitals that open a comment and are not FileCheck's.
pub(crate) const NOT_PREFIXES: &[&str] = &[
    "RUN",
    "COM",
    "NOTE",
    "TODO",
    "FIXME",
    "XXX",
    "REQUIRES",
    "UNSUPPORTED",
    "XFAIL",
    "DEFINE",
    "REDEFINE",
];

impl<'a> Check<'a> {
    /// Reads a comment that opens like a directive, for callers that do not know the prefixes.
    /// Any word in capitals is taken for one.
    pub fn in_comment(text: &'a str, comment: Range<usize>) -> Option<Self> {
        let start = comment.end - text[comment.clone()].trim_start_matches([';', ' ', '\t']).len();
        let check = Self::at(text, start..comment.end, |name| Some(CheckKind::split(name)))?;
        let is_prefix = check.prefix.starts_with(|first: char| first.is_ascii_uppercase())
            && !check.prefix.contains(|it: char| it.is_ascii_lowercase())
            && !NOT_PREFIXES.contains(&check.prefix);
        is_prefix.then_some(check)
    }

    /// Reads the directive that starts `rest`, the end of a line, if `split` knows its name.
    pub(crate) fn at(
        text: &'a str,
        rest: Range<usize>,
        split: impl Fn(&'a str) -> Option<(&'a str, CheckKind)>,
    ) -> Option<Self> {
        let after_name = text[rest.clone()].trim_start_matches(is_in_prefix);
        let name = rest.start..rest.end - after_name.len();
        let after_modifier = after_name.strip_prefix("{LITERAL}");
        let pattern = after_modifier.unwrap_or(after_name).strip_prefix(':')?;
        let (prefix, kind) = split(&text[name.clone()])?;
        let colon_end = rest.end - pattern.len();
        let pattern = line::trimmed(text, colon_end..rest.end);
        Some(Self {
            prefix,
            kind,
            range: name.start..if pattern.is_empty() { colon_end } else { pattern.end },
            suffix: name.start + prefix.len()..name.end,
            pattern: &text[pattern],
            is_literal: after_modifier.is_some(),
        })
    }

    pub fn pattern_range(&self) -> Range<usize> {
        self.range.end - self.pattern.len()..self.range.end
    }
}

impl FileCheck {
    pub fn reads(&self, check: &Check<'_>) -> bool {
        self.prefixes.iter().any(|prefix| prefix.text == check.prefix)
    }
}

impl Test {
    /// The lines of `text`, the test itself, that any of its runs of FileCheck reads, in order.
    pub fn checks<'a>(&self, text: &'a str) -> Vec<Check<'a>> {
        let runs = self.file_checks();
        let Some(first) = runs.first() else { return Vec::new() };
        let mut prefixes: Vec<_> =
            runs.iter().flat_map(|run| &run.prefixes).map(|it| &*it.text).collect();
        prefixes.sort_unstable();
        prefixes.dedup();
        checks(text, &prefixes, &first.comment_prefixes)
    }
}

/// A prefix counts anywhere in a line, where it starts a word. The first directive takes the line.
/// `prefixes` are sorted.
fn checks<'a>(text: &'a str, prefixes: &[&str], comments: &[String]) -> Vec<Check<'a>> {
    let is_comment = |name: &str| comments.iter().any(|comment| comment == name);
    let is_prefix = |name: &str| prefixes.binary_search(&name).is_ok();
    let split = |name: &'a str| {
        let whole = (is_prefix(name) || is_comment(name)).then_some((name, CheckKind::Plain));
        whole.or(Some(CheckKind::split(name)).filter(|(prefix, _)| is_prefix(prefix)))
    };
    let first_in = |line: Range<usize>| {
        let mut previous = ' ';
        let starts_word = |&(_, it): &(usize, char)| {
            !is_in_prefix(std::mem::replace(&mut previous, it)) && is_in_prefix(it)
        };
        let mut starts = text[line.clone()].char_indices().filter(starts_word);
        let check = starts.find_map(|(at, _)| Check::at(text, line.start + at..line.end, split));
        check.filter(|check| !is_comment(check.prefix))
    };
    line::holding(text, prefixes).into_iter().filter_map(first_in).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_the_lines_that_file_check_reads() {
        let text = "\
; RUN: FileCheck %s --check-prefixes=CHECK,CHECK-B,low
; CHECK-LABEL: one \r
  ret void ;CHECK-B-COUNT-2:two
; low{LITERAL}: [[three]]
; CHECK-EMPTY:
; COM: CHECK: no
; XCHECK: no
; CHECK-C: no
; CHECK-COUNT-: no
; CHECK no";
        let checks = Test::read(text).checks(text);
        let found: Vec<_> = checks.iter().map(|it| (it.prefix, it.kind, it.pattern)).collect();
        let expected = [
            ("CHECK", CheckKind::Label, "one"),
            ("CHECK-B", CheckKind::Count, "two"),
            ("low", CheckKind::Plain, "[[three]]"),
            ("CHECK", CheckKind::Empty, ""),
        ];
        assert_eq!(found, expected);
        assert_eq!(&text[checks[0].range.clone()], "CHECK-LABEL: one");
        assert_eq!(&text[checks[1].suffix.clone()], "-COUNT-2");
    }

    #[test]
    fn guesses_a_prefix_from_capitals() {
        let prefix =
            |text: &'static str| Check::in_comment(text, 0..text.len()).map(|it| it.prefix);
        assert_eq!(prefix(";; X86-64-NEXT: a"), Some("X86-64"));
        assert_eq!(["; TODO: a", "; Note: a", "; A b: c", "; : a"].map(prefix), [None; 4]);
    }
}
