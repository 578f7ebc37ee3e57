//! Comments that are written as CHECK lines, but that no run of FileCheck reads.

use std::collections::HashSet;
use std::ops::Range;

use crate::check::NOT_PREFIXES;
use crate::line::is_in_prefix;
use crate::{Check, CheckKind, Test};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Unread<'a> {
    /// The directive as it is written, with its colon if it has one.
    pub range: Range<usize>,
    pub kind: UnreadKind<'a>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum UnreadKind<'a> {
    /// `intended` has no colon.
    Misspelt {
        intended: String,
    },
    MissingColon {
        name: &'a str,
    },
    UnusedPrefix {
        prefix: &'a str,
    },
}

/// With one of these in its name, a line was switched off on purpose.
const SWITCHED_OFF: &[&str] = &["TODO", "FIXME", "XXX", "DISABLE", "XFAIL"];

/// A comment on a line of its own: where its first word starts, that word, and the rest.
struct Comment<'a> {
    start: usize,
    name: &'a str,
    rest: &'a str,
}

impl Test {
    /// In the order of `text`. `checks` are the lines that are read.
    pub fn unread_lines<'a>(&self, text: &'a str, checks: &[Check<'_>]) -> Vec<Unread<'a>> {
        let runs = self.file_checks();
        let mut used: Vec<_> =
            runs.iter().flat_map(|it| &it.prefixes).map(|it| &*it.text).collect();
        used.sort_unstable();
        used.dedup();
        let knows_all_prefixes =
            !self.has_unknown_commands() && !runs.iter().any(|run| run.has_unknown_arguments);
        let comment_prefixes: HashSet<_> =
            runs.iter().flat_map(|run| &run.comment_prefixes).map(String::as_str).collect();
        let is_read = |comment: &Comment<'_>| {
            let next = checks.partition_point(|check| check.range.start < comment.start);
            let end = comment.start + comment.name.len() + comment.rest.len();
            checks.get(next).is_some_and(|check| check.range.start < end)
        };
        let is_candidate = |it: &Comment<'_>| {
            !is_read(it)
                && !comment_prefixes.contains(it.name)
                && !NOT_PREFIXES.contains(&CheckKind::split(it.name).0)
                && !SWITCHED_OFF.iter().any(|word| it.name.contains(word))
        };
        let comments: Vec<_> = comments(text).filter(is_candidate).collect();
        // `NAME:` alone is often prose. It is a prefix if some line gives it a suffix.
        let with_colon = comments.iter().filter(|it| it.rest.starts_with(':'));
        let split = with_colon.map(|it| CheckKind::split(it.name));
        let suffixed: HashSet<_> =
            split.filter(|it| it.1 != CheckKind::Plain).map(|it| it.0).collect();
        let classify = |comment: &Comment<'a>| {
            let Comment { start, name, rest } = *comment;
            let (prefix, _) = CheckKind::split(name);
            let (length, kind) = if !rest.starts_with(':') {
                without_colon(comment, &used)?
            } else if let Some(intended) = respelt(name, &used).filter(|_| !is_prose(&rest[1..])) {
                (name.len() + 1, UnreadKind::Misspelt { intended })
            } else if suffixed.contains(prefix) || prefix.split(['-', '_']).next() == Some("CHECK")
            {
                (name.len() + 1, UnreadKind::UnusedPrefix { prefix })
            } else {
                return None;
            };
            let could_be_read = rest.starts_with(':') && !knows_all_prefixes;
            (!could_be_read).then_some(Unread { range: start..start + length, kind })
        };
        comments.iter().filter_map(classify).collect()
    }
}

fn comments(text: &str) -> impl Iterator<Item = Comment<'_>> {
    let mut end = 0;
    text.split_inclusive(['\r', '\n']).filter_map(move |line| {
        end += line.len();
        let comment = line.trim_start_matches([' ', '\t', '\u{feff}']).strip_prefix(';')?;
        let comment = comment.trim_start_matches([';', ' ', '\t']);
        let rest = comment.trim_start_matches(is_in_prefix);
        let name = &comment[..comment.len() - rest.len()];
        let is_capital = name.bytes().filter(u8::is_ascii_uppercase).count() * 2 > name.len()
            || name.split(['-', '_']).next().is_some_and(|it| it == "CHECK")
            || CheckKind::split(name).1 != CheckKind::Plain;
        is_capital.then(|| Comment { start: end - comment.len(), name, rest: rest.trim_end() })
    })
}

/// `CHECK-NEXT ret`, `CHECK : ret`, `CHECK; ret` or `CHECK NEXT: ret`, and how long the fault is.
fn without_colon<'a>(comment: &Comment<'a>, used: &[&str]) -> Option<(usize, UnreadKind<'a>)> {
    let Comment { name, rest, .. } = *comment;
    let (prefix, kind) = CheckKind::split(name);
    if !used.contains(&prefix) && !used.contains(&name) {
        return None;
    }
    let after_blanks = rest.trim_start();
    if let Some((word, _)) = after_blanks.split_once(':') {
        let intended = format!("{name}-{}", word.trim_start_matches('-'));
        if CheckKind::split(&intended).0 == name {
            let length = name.len() + rest.len() - after_blanks.len() + word.len() + 1;
            return Some((length, UnreadKind::Misspelt { intended }));
        }
    }
    let missing = UnreadKind::MissingColon { name };
    if after_blanks.starts_with([':', ';']) {
        return Some((name.len() + rest.len() - after_blanks.len() + 1, missing));
    }
    // A plain prefix such as `AVX` or `X86` also opens sentences, so it takes more to be sure.
    let is_pattern = match kind {
        CheckKind::Plain if name.contains("CHECK") => !rest.is_empty() && !is_prose(rest),
        CheckKind::Plain => has_pattern_syntax(rest) && !is_prose(rest),
        _ => !is_prose(rest),
    };
    (is_pattern && (rest.is_empty() || rest.starts_with([' ', '\t'])))
        .then_some((name.len(), missing))
}

/// The directive that `name` is a slip for. Prefixes that differ in a digit or in a whole word,
/// such as `SSE2` and `SSE3` or `CHECK-LE` and `CHECK-BE`, are not slips for one another.
fn respelt(name: &str, used: &[&str]) -> Option<String> {
    let upper = name.to_ascii_uppercase();
    let (written_prefix, written_kind) = CheckKind::split(name);
    let distance_to = |prefix: &str, suffix: &str| {
        let intended = format!("{prefix}{suffix}");
        if upper.replace('_', "-") == intended.to_ascii_uppercase().replace('_', "-") {
            return Some((0, intended));
        }
        let is_slip = match name.strip_prefix(prefix) {
            Some(rest) if written_kind == CheckKind::Plain && !suffix.is_empty() => {
                strsim::osa_distance(&rest.to_ascii_uppercase(), suffix) == 1
            }
            _ => {
                let (first, others) = prefix.split_once('-').unwrap_or((prefix, ""));
                let (written, written_others) =
                    written_prefix.split_once('-').unwrap_or((written_prefix, ""));
                name[written_prefix.len()..] == *suffix
                    && others == written_others
                    && first.len() >= 5
                    // `xCHECK` is a common way to switch a line off.
                    && written.get(1..) != Some(first)
                    && !first.contains(|it: char| it.is_ascii_digit())
                    && !written.contains(|it: char| it.is_ascii_digit())
                    && strsim::osa_distance(&written.to_ascii_uppercase(), first) == 1
            }
        };
        is_slip.then_some((1, intended))
    };
    let suffixes = CheckKind::SUFFIXES.iter().filter(|(kind, _)| *kind != CheckKind::Count);
    let pairs = suffixes.flat_map(|&(_, suffix)| used.iter().map(move |&prefix| (prefix, suffix)));
    let similar =
        pairs.filter(|(prefix, suffix)| (prefix.len() + suffix.len()).abs_diff(name.len()) <= 1);
    similar.filter_map(|(prefix, suffix)| distance_to(prefix, suffix)).min().map(|(_, it)| it)
}

fn has_pattern_syntax(text: &str) -> bool {
    text.contains(['%', '@']) || text.contains("{{") || text.contains("[[")
}

/// Whether `text` has a word that English needs and that IR and assembly lack.
fn is_prose(text: &str) -> bool {
    const WORDS: &[&str] = &[
        "the", "that", "is", "are", "we", "should", "this", "lines", "line", "if", "whether",
        "below", "above", "does", "has", "will", "here", "these", "can", "be",
    ];
    text.split([' ', '\t']).any(|word| WORDS.contains(&word.trim_end_matches(['.', ','])))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn unread(run: &str, line: &str) -> Option<String> {
        let text = format!("; RUN: {run}\n{line}\r\n");
        let test = Test::read(&text);
        let found = test.unread_lines(&text, &test.checks(&text));
        found.first().map(|Unread { range, kind }| match kind {
            UnreadKind::Misspelt { intended } => format!("{} for {intended}", &text[range.clone()]),
            UnreadKind::MissingColon { .. } => format!("{} lacks a colon", &text[range.clone()]),
            UnreadKind::UnusedPrefix { prefix } => format!("{prefix} is unused"),
        })
    }

    const RUN: &str = "opt %s | FileCheck %s --check-prefixes=CHECK,SSE2,CHECK-LE";

    #[test]
    fn a_carriage_return_alone_ends_a_line() {
        assert_eq!(unread(RUN, "ret void\r; SSE3-NEXT: ret").as_deref(), Some("SSE3 is unused"));
    }

    #[test]
    fn finds_each_kind() {
        for (line, expected) in [
            ("; CHEKC-NEXT: ret", "CHEKC-NEXT: for CHECK-NEXT"),
            ("; CHECk: ret", "CHECk: for CHECK"),
            ("; CHECK-LABLE: @f", "CHECK-LABLE: for CHECK-LABEL"),
            ("; CHECK_NOT: ret", "CHECK_NOT: for CHECK-NOT"),
            ("; CHECK-next: ret", "CHECK-next: for CHECK-NEXT"),
            ("; SSE2 NEXT: ret", "SSE2 NEXT: for SSE2-NEXT"),
            ("  ;CHECK-NEXT ret void", "CHECK-NEXT lacks a colon"),
            ("; CHECK ret void", "CHECK lacks a colon"),
            ("; SSE2 : ret", "SSE2 : lacks a colon"),
            ("; SSE3-NEXT: ret", "SSE3 is unused"),
            ("; CHECK-BE: ret", "CHECK-BE is unused"),
        ] {
            assert_eq!(unread(RUN, line).as_deref(), Some(expected));
        }
    }

    #[test]
    fn leaves_prose_and_what_is_switched_off() {
        for line in [
            "; CHECK that the load stays",
            "; SSE2 only",
            "; Check: nothing",
            "; NOTE: CHECK-NEXT needs a line",
            "; WARNING: slow",
            "; COM: CHECK: ret",
            "; TODO-NEXT: ret",
            "; OLD-NEXT: CHECK: ret",
        ] {
            assert_eq!(unread(RUN, line), None, "{line}");
        }
    }

    #[test]
    fn says_nothing_of_prefixes_that_a_suite_may_add() {
        for run in ["%check %s", "FileCheck %s --check-prefix=%arch", "sh -c 'FileCheck %s'"] {
            assert_eq!(unread(run, "; X86-NEXT: ret"), None, "{run}");
        }
    }
}
