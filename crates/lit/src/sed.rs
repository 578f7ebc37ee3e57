//! Tests that `sed` rewrites before LLVM reads them, as in `sed 's/iXLen/i64/g' %s | llc`.
//! Only `s` commands are followed, since the others can read, write and run things.

use std::collections::HashSet;
use std::ops::Range;

use regex::{Regex, RegexBuilder};

use crate::{Command, Test, Word};

/// A run of `sed` on the test.
pub(crate) struct Sed {
    /// The word `sed` in its RUN line.
    pub(crate) range: Range<usize>,
    /// Whether what reads its output may be meant to fail.
    pub(crate) may_be_rejected: bool,
    /// `None` if the script has more than plain substitutions, or too many.
    substitutions: Option<Vec<Substitution>>,
}

struct Substitution {
    pattern: Regex,
    /// In the syntax of `regex`.
    replacement: String,
    is_global: bool,
}

pub(crate) struct Preprocessed {
    pub(crate) text: String,
    /// For each substitution, what it replaced: the range before it, and the range after it.
    steps: Vec<Vec<(Range<usize>, Range<usize>)>>,
}

/// A script can make a text any longer, so one that outgrows this factor is not followed.
const MOST_GROWTH: usize = 4;
/// For all distinct scripts of a test. Each is compiled, and goes over the whole text.
const MOST_SUBSTITUTIONS: usize = 256;

impl Test {
    /// The distinct runs of `sed` that make LLVM's input from the test.
    pub(crate) fn seds(&self) -> Vec<Sed> {
        let (mut seen, mut budget) = (HashSet::new(), MOST_SUBSTITUTIONS);
        let expects_failure = self.expects_failure();
        let mut read = |pipeline: &[Command]| {
            let start = usize::from(pipeline[0].tool() == "cat");
            let length = pipeline[start..].iter().take_while(|it| it.tool() == "sed").count();
            let (seds, rest) = pipeline[start..].split_at(length);
            let is_checked_only = rest.first().is_some_and(|it| it.tool() == "FileCheck");
            let first = seds.first().filter(|_| pipeline[0].reads("%s") && !is_checked_only)?;
            let may_be_rejected =
                rest.iter().any(Command::has_to_fail) || rest.is_empty() && expects_failure;
            let words = seds.iter().flat_map(|it| &it.words).map(|word| word.text.clone());
            if !seen.insert((words.collect::<Vec<_>>(), may_be_rejected)) {
                return None;
            }
            let scripts: Option<Vec<_>> =
                seds.iter().map(|it| script(it.arguments(), &mut budget)).collect();
            Some(Sed {
                range: first.program().range.clone(),
                may_be_rejected,
                substitutions: scripts.map(|it| it.into_iter().flatten().collect()),
            })
        };
        self.runs.iter().flat_map(|run| &run.pipelines).filter_map(|it| read(it)).collect()
    }
}

impl Sed {
    /// What it prints for `text`, or `None` if its script is not followed.
    pub(crate) fn apply(&self, text: &str) -> Option<Preprocessed> {
        let mut result = Preprocessed::unchanged(text);
        for substitution in self.substitutions.as_ref()? {
            let (mut new, mut step) = (String::new(), Vec::new());
            let mut start = 0;
            for whole in result.text.split_inclusive('\n') {
                let line = whole.trim_end_matches(['\n', '\r']);
                let most = if substitution.is_global { usize::MAX } else { 1 };
                let mut copied = 0;
                for captures in substitution.pattern.captures_iter(line).take(most) {
                    let found = captures.get(0)?;
                    new.push_str(&line[copied..found.start()]);
                    let new_start = new.len();
                    captures.expand(&substitution.replacement, &mut new);
                    step.push((start + found.start()..start + found.end(), new_start..new.len()));
                    copied = found.end();
                    if new.len() > MOST_GROWTH * text.len() {
                        return None;
                    }
                }
                new.push_str(&whole[copied..]);
                start += whole.len();
            }
            result.text = new;
            result.steps.push(step);
        }
        Some(result)
    }
}

impl Preprocessed {
    pub(crate) fn unchanged(text: &str) -> Self {
        Self { text: text.to_owned(), steps: Vec::new() }
    }

    /// The range of the test that `range` of the result came from.
    pub(crate) fn origin(&self, mut range: Range<usize>) -> Range<usize> {
        for step in self.steps.iter().rev() {
            let before = |offset: usize, is_end: bool| {
                let passed =
                    step.partition_point(|(_, new)| new.start + usize::from(is_end) <= offset);
                match passed.checked_sub(1).map(|last| &step[last]) {
                    None => offset,
                    Some((old, new)) if offset >= new.end => old.end + offset - new.end,
                    Some((old, _)) if is_end => old.end,
                    Some((old, _)) => old.start,
                }
            };
            let start = before(range.start, false);
            range = start..before(range.end, true).max(start);
        }
        range
    }
}

fn script(arguments: &[Word], budget: &mut usize) -> Option<Vec<Substitution>> {
    let (mut scripts, mut is_extended) = (Vec::new(), false);
    let mut arguments = arguments.iter().map(|word| word.text.as_str());
    while let Some(argument) = arguments.next() {
        match argument {
            "-e" | "--expression" => scripts.push(arguments.next()?),
            "-E" | "-r" | "--regexp-extended" => is_extended = true,
            "%s" => continue,
            _ if argument.starts_with("-e") => scripts.push(&argument[2..]),
            _ if argument.starts_with('-') || !scripts.is_empty() => return None,
            _ => scripts.push(argument),
        }
    }
    let mut substitutions = Vec::new();
    for script in scripts {
        // lit turns `%%` into `%`, and gives `%s` or `%t` a value that only a run knows.
        let is_known =
            |it: &str| !["%s", "%S", "%p", "%t", "%T", "%{"].iter().any(|name| it.contains(name));
        let script = script.split("%%").all(is_known).then(|| script.replace("%%", "%"))?;
        let mut rest = script.trim();
        while !rest.is_empty() {
            *budget = budget.checked_sub(1)?;
            substitutions.push(substitution(&mut rest, is_extended)?);
        }
    }
    Some(substitutions)
}

/// Reads `s/pattern/replacement/flags` off the start of `rest`.
fn substitution(rest: &mut &str, is_extended: bool) -> Option<Substitution> {
    let mut characters = rest.strip_prefix('s')?.chars();
    let delimiter = characters.next()?;
    let mut field = || {
        let mut field = String::new();
        loop {
            match characters.next()? {
                character if character == delimiter => return Some(field),
                '\\' => match characters.next()? {
                    escaped if escaped == delimiter => field.push(escaped),
                    escaped => field.extend(['\\', escaped]),
                },
                character => field.push(character),
            }
        }
    };
    let (pattern, replacement) = (field()?, field()?);
    let (flags, after) = characters.as_str().split_once(';').unwrap_or((characters.as_str(), ""));
    *rest = after.trim();
    let pattern = translate_pattern(&pattern, is_extended).filter(|it| !it.is_empty())?;
    Some(Substitution {
        pattern: RegexBuilder::new(&pattern).size_limit(1 << 20).build().ok()?,
        replacement: translate_replacement(&replacement)?,
        is_global: ["", "g"].iter().position(|it| *it == flags.trim())? == 1,
    })
}

/// From POSIX syntax, where a basic expression swaps the meanings of `(` and `\(`.
fn translate_pattern(pattern: &str, is_extended: bool) -> Option<String> {
    const SWAPPED: &str = "(){}+?|";
    let mut result = String::new();
    let mut characters = pattern.chars();
    while let Some(character) = characters.next() {
        match character {
            '\\' => match characters.next()? {
                it if SWAPPED.contains(it) && !is_extended => result.push(it),
                '<' | '>' | 'b' => result.push_str(r"(?-u:\b)"),
                'w' => result.push_str("[[:word:]]"),
                's' => result.push_str("[[:space:]]"),
                't' => result.push('\t'),
                it if it.is_ascii_punctuation() => result.push_str(&regex::escape(&it.to_string())),
                _ => return None,
            },
            '[' => {
                // A `]` that comes first is a member, and so is that of a class such as `[:digit:]`.
                let rest = characters.as_str();
                let first = usize::from(rest.starts_with('^')) + 1;
                let mut ends = rest.match_indices(']').map(|(at, _)| at);
                let end = ends.find(|&at| {
                    at >= first && !(rest[..at].ends_with(':') && rest[..at].contains("[:"))
                })?;
                result.extend(["[", &rest[..end].replace('\\', r"\\"), "]"]);
                characters = rest[end + 1..].chars();
            }
            it if SWAPPED.contains(it) && !is_extended => result.extend(['\\', it]),
            '$' if !is_extended && !characters.as_str().is_empty() => result.push_str(r"\$"),
            '^' if !is_extended && !result.is_empty() && !result.ends_with('(') => {
                result.push_str(r"\^")
            }
            it => result.push(it),
        }
    }
    Some(result)
}

fn translate_replacement(replacement: &str) -> Option<String> {
    let mut result = String::new();
    let mut characters = replacement.chars();
    while let Some(character) = characters.next() {
        match character {
            '&' => result.push_str("${0}"),
            '$' => result.push_str("$$"),
            '\\' => match characters.next()? {
                group @ '0'..='9' => result.extend(['$', '{', group, '}']),
                'n' => result.push('\n'),
                '$' => result.push_str("$$"),
                it if it.is_ascii_alphabetic() => return None,
                it => result.push(it),
            },
            it => result.push(it),
        }
    }
    Some(result)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn apply(command: &str, text: &str) -> Option<Preprocessed> {
        Test::read(&format!("; RUN: {command} | opt")).seds()[0].apply(text)
    }

    #[test]
    fn follows_substitutions() {
        for (command, text, expected) in [
            ("sed 's/iXLen/i64/' %s", "iXLen iXLen\r\niXLen", "i64 iXLen\r\ni64"),
            ("sed -e s/.T1:// -e 's,a,b,g;s/c$/$&/' < %s", ";T1: a a c", " b b $c"),
            (
                r"cat %s | sed 's/\(a*\)(+)/\1\1/' | sed -E 's/[]b[:digit:]]+/%%x/'",
                "a(+)b]1",
                "aa%x",
            ),
            (r"sed 's/\<T\>/i8/g' %s", "T Ty T", "i8 Ty i8"),
        ] {
            assert_eq!(apply(command, text).unwrap().text, expected, "{command}");
        }
    }

    #[test]
    fn declines_any_other_script() {
        let doubling = format!("sed '{}' %s", "s/./&&/g;".repeat(40));
        for command in ["sed /a/d %s", "sed s/a/b/e %s", "sed -f x %s", "sed s,a,%t, %s", &doubling]
        {
            assert!(apply(command, "a").is_none(), "{command}");
        }
        let repeated = |count| apply(&format!("sed '{}' %s", "s/b/c/;".repeat(count)), "a");
        assert!(
            repeated(MOST_SUBSTITUTIONS).is_some() && repeated(MOST_SUBSTITUTIONS + 1).is_none()
        );
    }

    #[test]
    fn maps_ranges_back() {
        let text = "add iXLen %a, ;X 12";
        let result = apply("sed 's/iXLen/i8/;s/;X //' %s", text).unwrap();
        assert_eq!(result.text, "add i8 %a, 12");
        let origins = [0..3, 4..6, 5..9, 11..13].map(|range| &text[result.origin(range)]);
        assert_eq!(origins, ["add", "iXLen", "iXLen %a", "12"]);
    }
}
