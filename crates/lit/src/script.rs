//! The lines that lit itself reads: `RUN`, `DEFINE`, `XFAIL` and `END.`.

use std::ops::Range;

use crate::limit::{Limit, Used};
use crate::shell::{self, Command, Pipeline, Source, Word};
use crate::{FileCheck, line};

/// What a file tells lit. A file that is no test has no RUN line.
#[derive(Clone, Debug, Default)]
pub struct Test {
    pub runs: Vec<RunLine>,
    /// Whether there is an `XFAIL` line, for any target.
    pub has_xfail: bool,
    /// The first RUN or DEFINE line that is past a limit, and that limit. From there on none is read.
    pub past_limit: Option<(Range<usize>, Limit)>,
}

/// One `RUN:` line, with the lines that continue it.
#[derive(Clone, Debug)]
pub struct RunLine {
    /// Each of its lines, whole. Never empty.
    pub lines: Vec<Range<usize>>,
    /// The commands between `;`, `&&` and `||`. Of an `%if`, both branches are here.
    pub pipelines: Vec<Pipeline>,
    /// Whether some of it is under an `%if`.
    pub is_conditional: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Keyword {
    Run,
    Define,
    Redefine,
    Xfail,
    End,
}

const KEYWORDS: [(&str, Keyword); 5] = [
    ("RUN:", Keyword::Run),
    ("DEFINE:", Keyword::Define),
    ("REDEFINE:", Keyword::Redefine),
    ("XFAIL:", Keyword::Xfail),
    ("END.", Keyword::End),
];

/// Under `not`, these say that some output is absent, not that the IR is rejected.
const OUTPUT_CHECKERS: &[&str] =
    &["FileCheck", "grep", "egrep", "fgrep", "count", "diff", "cmp", "ls", "test", "cat"];

/// The tools that parse and verify the IR that they are given.
const READERS: &[&str] = &["opt", "llc", "llc_dwarf", "lli", "llvm-as"];

impl Command {
    /// Whether it is a tool under `not`, other than one that only inspects output.
    pub fn has_to_fail(&self) -> bool {
        self.is_negated() && !OUTPUT_CHECKERS.contains(&self.tool())
    }
}

/// Whether `text` has a RUN line. One quick search, for the start of a file of any size.
pub fn is_test(text: &str) -> bool {
    let is_run = |line| matches!(directive(text, line), Some((Keyword::Run, _)));
    line::holding(text, &["RUN:"]).into_iter().any(is_run)
}

impl Test {
    pub fn read(text: &str) -> Self {
        let mut test = Self::default();
        if is_test(text) {
            test.past_limit = test.read_lines(text).err();
        }
        test
    }

    fn read_lines(&mut self, text: &str) -> Result<(), (Range<usize>, Limit)> {
        let (mut definitions, mut used): (Vec<(String, Source)>, _) = (Vec::new(), Used::default());
        let mut open: Option<(Keyword, Vec<Range<usize>>, Source)> = None;
        for line in line::holding(text, &KEYWORDS.map(|(spelling, _)| spelling)) {
            let Some((keyword, value)) = directive(text, line.clone()) else { continue };
            match keyword {
                Keyword::End if value.is_empty() => break,
                Keyword::End => continue,
                Keyword::Xfail => {
                    self.has_xfail = true;
                    continue;
                }
                Keyword::Run | Keyword::Define | Keyword::Redefine => {}
            }
            let counted = used.add(Limit::Lines, 1).and(used.add(Limit::Bytes, value.len()));
            counted.map_err(|limit| (line.clone(), limit))?;
            let continued = open.take().filter(|(opened, ..)| *opened == keyword);
            let (_, mut lines, mut source) =
                continued.unwrap_or((keyword, Vec::new(), Source::default()));
            lines.push(line);
            if text[value.clone()].ends_with('\\') {
                source.push(&text[value.start..value.end - 1], value.start);
                source.push(" ", value.end - 1);
                open = Some((keyword, lines, source));
                continue;
            }
            source.push(&text[value.clone()], value.start);
            if keyword == Keyword::Run {
                self.runs.push(RunLine::new(lines, source, &definitions, &mut used)?);
            } else {
                define(&mut definitions, &source);
            }
        }
        // lit refuses a last line that ends in `\`, but it is so while the next is being typed.
        if let Some((Keyword::Run, lines, source)) = open {
            self.runs.push(RunLine::new(lines, source, &definitions, &mut used)?);
        }
        Ok(())
    }

    /// Every command of every RUN line.
    pub fn commands(&self) -> impl Iterator<Item = &Command> {
        self.runs.iter().flat_map(RunLine::commands)
    }

    /// Whether the file may be wrong on purpose: it has an `XFAIL` line, or runs a tool under `not`.
    pub fn expects_failure(&self) -> bool {
        self.has_xfail || self.commands().any(Command::has_to_fail)
    }

    /// Whether LLVM is expected to reject the test, or its `split-file` part of this name. It is
    /// not if a RUN line has to read the same text with success.
    pub fn expects_rejection(&self, part: Option<&str>) -> bool {
        let names_it = |word: &Word| match part {
            Some(part) => word.is_part(part),
            None => word.text == "%s",
        };
        let reads = |it: &Command| it.arguments().iter().chain(it.input()).any(names_it);
        let pipelines = || self.runs.iter().flat_map(|run| &run.pipelines);
        let is_rejected = pipelines().any(|it| {
            it.iter().any(Command::has_to_fail) && (part.is_none() || it.iter().any(reads))
        });
        self.has_xfail || is_rejected && !self.has_to_accept(names_it)
    }

    /// Whether a tool has to parse and verify a file that `is_file` picks out.
    pub(crate) fn has_to_accept(&self, is_file: impl Fn(&Word) -> bool) -> bool {
        self.commands().any(|it| {
            let verifies = !it.arguments().iter().any(|it| it.text.ends_with("disable-verify"));
            let reads = it.arguments().iter().chain(it.input()).any(&is_file);
            READERS.contains(&it.tool()) && !it.is_negated() && reads && verifies
        })
    }

    /// Whether a suite's configuration, or the lines past a limit, can add commands to these.
    pub fn has_unknown_commands(&self) -> bool {
        let hides_a_command =
            |word: &Word| word.text.starts_with("%{") || word.text.contains("FileCheck ");
        self.past_limit.is_some()
            || self.commands().any(|it| {
                it.program().text.starts_with(['%', '$']) && !READERS.contains(&it.tool())
                    || it.words.iter().any(hides_a_command)
                    || it.arguments().iter().any(|it| it.text.ends_with("FileCheck"))
                        && FileCheck::read(it).is_none()
            })
    }

    /// Each run of FileCheck, in order.
    pub fn file_checks(&self) -> Vec<FileCheck> {
        self.commands().filter_map(FileCheck::read).collect()
    }
}

impl RunLine {
    fn new(
        lines: Vec<Range<usize>>,
        mut source: Source,
        definitions: &[(String, Source)],
        used: &mut Used,
    ) -> Result<Self, (Range<usize>, Limit)> {
        let mut add = |limit, count| used.add(limit, count).map_err(|it| (lines[0].clone(), it));
        // lit expands the newest first, so that a definition can use the earlier ones.
        for (name, value) in definitions.iter().rev() {
            let uses = source.text.matches(name).count();
            if uses > 0 {
                add(Limit::Bytes, uses * value.text.len().max(1))?;
                source = source.replace(name, value);
            }
        }
        let (pipelines, is_conditional) = shell::parse(&source);
        let commands = || pipelines.iter().flatten();
        add(Limit::Commands, commands().count())?;
        add(
            Limit::Prefixes,
            commands().filter_map(FileCheck::read).map(|it| it.prefixes.len()).sum(),
        )?;
        Ok(Self { lines, pipelines, is_conditional })
    }

    /// From the start of its first line to the end of its last.
    pub fn range(&self) -> Range<usize> {
        self.lines[0].start..self.lines[self.lines.len() - 1].end
    }

    pub fn commands(&self) -> impl Iterator<Item = &Command> {
        self.pipelines.iter().flatten()
    }
}

/// The first keyword of a line, and the text after it.
fn directive(text: &str, line: Range<usize>) -> Option<(Keyword, Range<usize>)> {
    let whole = &text[line.clone()];
    let find = |&(spelling, keyword): &(&str, Keyword)| {
        whole.find(spelling).map(|start| (start, start + spelling.len(), keyword))
    };
    let (start, end, keyword) = KEYWORDS.iter().filter_map(find).min_by_key(|found| found.0)?;
    let (before, value) =
        (whole[..start].trim_start(), line::trimmed(text, line.start + end..line.end));
    // lit takes a keyword anywhere, but a string or a label of a compiler's output makes no test.
    let is_in_comment = before.starts_with(['#', '/'])
        || before.split('"').step_by(2).any(|code| code.contains(';'));
    let is_bare = before.is_empty() && !value.is_empty() && !text[value.clone()].starts_with(';');
    (is_in_comment || is_bare).then_some((keyword, value))
}

/// Takes `%{name} = value`.
fn define(definitions: &mut Vec<(String, Source)>, source: &Source) {
    let Some((name, value)) = source.text.split_once('=') else { return };
    let (name, value) = (name.trim(), source.tail(value.trim_start().len()));
    match definitions.iter_mut().find(|(known, _)| known == name) {
        Some((_, old)) => *old = value,
        None if name.starts_with("%{") => definitions.push((name.to_owned(), value)),
        None => {}
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each RUN line, with `·` between words.
    fn commands(text: &str) -> Vec<String> {
        let command = |it: &Command| {
            let words = it.words.iter().map(|word| word.text.clone());
            let redirects =
                it.redirects.iter().map(|it| format!("[{} {}]", it.operator, it.target.text));
            words.chain(redirects).collect::<Vec<_>>().join("·")
        };
        let pipeline = |it: &Pipeline| it.iter().map(command).collect::<Vec<_>>().join(" | ");
        let run = |it: &RunLine| it.pipelines.iter().map(pipeline).collect::<Vec<_>>().join(" ; ");
        Test::read(text).runs.iter().map(run).collect()
    }

    #[test]
    fn splits_words_pipes_and_redirections() {
        assert_eq!(
            commands("; RUN: opt<%s -passes='gvn<no-pre;pre>' \"a b\" 2>&1|grep '#1' #2 >%t && ls"),
            ["opt·-passes=gvn<no-pre;pre>·a b·[< %s]·[2>& 1] | grep·#1·#2·[> %t] ; ls"]
        );
    }

    #[test]
    fn joins_continued_lines_and_keeps_each_words_place() {
        let text = "\u{feff}; RUN: opt %s \\\r\n; prose\r\n;; RUN:   -é -dce\r\n; RUN: llc \\";
        assert_eq!(commands(text), ["opt·%s·-é·-dce", "llc"]);
        let run = &Test::read(text).runs[0];
        assert_eq!(&text[run.lines[0].clone()], "; RUN: opt %s \\");
        assert!(run.pipelines[0][0].words.iter().all(|it| text[it.range.clone()] == it.text));
    }

    #[test]
    fn expands_definitions_and_reads_both_branches() {
        let text = "\
; DEFINE: %{pass} = dce
; DEFINE: %{run} = opt -passes=%{pass} \\
; DEFINE:   %s
; RUN: %{run}
; REDEFINE: %{pass} = gvn
; RUN: %if a && b %{ %{run} %} %else %{ true %}
; END.
; RUN: never";
        assert_eq!(commands(text), ["opt·-passes=dce·%s", "opt·-passes=gvn·%s ; true"]);
        assert!(Test::read(text).runs[1].is_conditional);
    }

    #[test]
    fn reading_stops_at_each_limit() {
        let step = |n| format!("; DEFINE: %{{d{}}} = %{{d{n}}}%{{d{n}}}\n", n + 1);
        for (rest, limit) in [
            ((0..60).map(step).collect::<String>() + "; RUN: %{d60}", Limit::Bytes),
            ("; RUN: a \\\n".repeat(2_000), Limit::Lines),
            (format!("; RUN: {}", "a|".repeat(2_000)), Limit::Commands),
            (format!("; RUN: FileCheck --check-prefixes={}", "A,".repeat(2_001)), Limit::Prefixes),
        ] {
            let text = format!("; RUN: opt\n{rest}");
            let test = Test::read(&text);
            let (line, found) = test.past_limit.clone().unwrap();
            assert_eq!((&text[line], found), (text.lines().last().unwrap(), limit));
            assert!(test.runs.len() == 1 && test.has_unknown_commands());
        }
    }

    #[test]
    fn strings_and_labels_make_no_test() {
        assert!(!is_test("@s = constant [9 x i8] c\"; RUN: ls\"\nRUN: ; preds = %a\nDRY_RUN:\n"));
        assert!(is_test("RUN: ls") && is_test("# RUN: ls") && is_test("ret void ; RUN: ls"));
    }

    #[test]
    fn knows_which_text_is_to_be_rejected() {
        let test = Test::read("; RUN: not opt %t/bad.ll\n; RUN: opt < %t/good.ll");
        let parts = ["bad.ll", "good.ll", "other.ll"];
        assert_eq!(parts.map(|it| test.expects_rejection(Some(it))), [true, false, false]);
        let expects = |text| Test::read(text).expects_rejection(None);
        assert!(expects("; RUN: llvm-as -disable-verify %s -o %t\n; RUN: not opt %t"));
        assert!(!expects("; RUN: opt %s\n; RUN: not opt -no-such-flag %s"));
    }

    #[test]
    fn knows_a_test_that_expects_to_fail() {
        for (text, expected) in [
            ("; RUN: not llvm-as %s", true),
            ("; RUN: llvm-as %s | env A=1 not --crash /bin/opt-22", true),
            ("; XFAIL: *\n; RUN: opt %s", true),
            ("; RUN: opt %s | not grep add", false),
            ("; RUN: opt %s | FileCheck %s --implicit-check-not not", false),
            ("; XFAIL: *", false),
        ] {
            assert_eq!(Test::read(text).expects_failure(), expected, "{text}");
        }
    }
}
