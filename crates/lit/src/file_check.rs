//! A run of FileCheck, as its command line sets it up.

use crate::{Command, Word};

#[derive(Clone, Debug)]
pub struct FileCheck {
    pub program: Word,
    /// The file with the CHECK lines, which is usually `%s`.
    pub file: Option<Word>,
    /// `CHECK`, at the program's place, if the command names none.
    pub prefixes: Vec<Word>,
    pub comment_prefixes: Vec<String>,
    /// The variables that `-D` defines.
    pub variables: Vec<String>,
    pub allows_unused_prefixes: bool,
    /// Whether `--implicit-check-not` gives it something to check without any line.
    pub has_implicit_checks: bool,
    /// Whether a label ends the variables that do not start with `$`.
    pub scopes_variables: bool,
    /// Whether the suite's configuration can add to it, through a substitution or a response file.
    pub has_unknown_arguments: bool,
}

const FLAGS_WITH_VALUES: &[&str] = &[
    "check-prefix",
    "check-prefixes",
    "comment-prefixes",
    "input-file",
    "implicit-check-not",
    "dump-input-context",
    "dump-input-filter",
    "D",
];

impl FileCheck {
    /// `None` if `command` runs no FileCheck.
    pub fn read(command: &Command) -> Option<Self> {
        if command.tool() == "llvm-reduce" {
            return Self::read(&interestingness_test(command)?);
        }
        if command.tool() != "FileCheck" {
            return None;
        }
        let mut run = Self {
            program: command.program().clone(),
            file: None,
            prefixes: Vec::new(),
            comment_prefixes: Vec::new(),
            variables: Vec::new(),
            allows_unused_prefixes: false,
            has_implicit_checks: false,
            scopes_variables: false,
            has_unknown_arguments: command.program().text.starts_with('%'),
        };
        let mut arguments = command.arguments().iter();
        while let Some(word) = arguments.next() {
            let Some(flag) = word.text.strip_prefix('-').map(|it| it.trim_start_matches('-'))
            else {
                let is_file = ["%s", "%S", "%p", "%t"].iter().any(|it| word.text.starts_with(it))
                    || !word.text.starts_with(['%', '@', '$']);
                if is_file && run.file.is_none() {
                    run.file = Some(word.clone());
                } else {
                    run.has_unknown_arguments = true;
                }
                continue;
            };
            let (name, value, word) = match flag.split_once('=') {
                _ if flag.len() > 1 && flag.starts_with('D') => ("D", &flag[1..], word),
                Some((name, value)) => (name, value, word),
                None if FLAGS_WITH_VALUES.contains(&flag) => {
                    arguments.next().map_or((flag, "", word), |next| (flag, &*next.text, next))
                }
                None => (flag, "", word),
            };
            run.set(name, value, word);
        }
        if run.prefixes.is_empty() {
            run.prefixes.push(Word { text: "CHECK".into(), range: run.program.range.clone() });
        }
        if run.comment_prefixes.is_empty() {
            run.comment_prefixes = vec!["COM".into(), "RUN".into()];
        }
        Some(run)
    }

    /// `value` ends `word`.
    fn set(&mut self, flag: &str, value: &str, word: &Word) {
        let is_on = !matches!(value, "false" | "0");
        match flag {
            "check-prefix" | "check-prefixes" => {
                self.has_unknown_arguments |= value.contains(['%', '$']);
                let is_verbatim = word.range.len() == word.text.len();
                let mut start = word.range.end.saturating_sub(value.len());
                for prefix in value.split(',') {
                    let range =
                        if is_verbatim { start..start + prefix.len() } else { word.range.clone() };
                    if !prefix.is_empty() {
                        self.prefixes.push(Word { text: prefix.into(), range });
                    }
                    start += prefix.len() + 1;
                }
            }
            "comment-prefixes" => self.comment_prefixes.extend(value.split(',').map(String::from)),
            "D" => {
                // A numeric one is `#%x,NAME=1`.
                let name = value.split('=').next().and_then(|it| it.rsplit([',', '#']).next());
                self.variables.extend(name.map(String::from));
            }
            "allow-unused-prefixes" => self.allows_unused_prefixes = is_on,
            "enable-var-scope" => self.scopes_variables = is_on,
            "implicit-check-not" => self.has_implicit_checks = true,
            // The others change how a line matches, not which lines are read.
            _ => {}
        }
    }

    /// Whether its CHECK lines are in the test itself.
    pub fn reads_the_test(&self) -> bool {
        self.file.as_ref().is_some_and(|file| file.text == "%s")
    }
}

/// The command that `llvm-reduce --test PROGRAM --test-arg ARGUMENT …` runs on each candidate.
fn interestingness_test(reduce: &Command) -> Option<Command> {
    let mut words = Vec::new();
    let mut arguments = reduce.arguments().iter();
    while let Some(word) = arguments.next() {
        let flag = word.text.trim_start_matches('-');
        let (name, value) = flag.split_once('=').map_or((flag, None), |it| (it.0, Some(it.1)));
        let index = match name {
            "test" => 0,
            "test-arg" => words.len(),
            _ => continue,
        };
        let joined = value.map(|value| Word {
            text: value.into(),
            range: word.range.end.saturating_sub(value.len()).max(word.range.start)..word.range.end,
        });
        words.insert(index, joined.or_else(|| arguments.next().cloned())?);
    }
    (!words.is_empty()).then_some(Command { words, redirects: Vec::new() })
}

#[test]
fn llvm_reduce_runs_it_too() {
    let text = "; RUN: llvm-reduce --test-arg=--check-prefix=KEEP --test FileCheck \\\n\
                ; RUN:   --test-arg %s --test-arg --input-file %s -o %t";
    let run = &crate::Test::read(text).file_checks()[0];
    assert!(run.reads_the_test() && &text[run.prefixes[0].range.clone()] == "KEEP");
}

#[test]
fn reads_prefixes_and_variables() {
    let text = "; RUN: opt %s | FileCheck-22 --check-prefixes=A,B-1 -input-file %t %s \\\n\
                ; RUN:   -check-prefix C -DX=1 -D#%x,N=2\n\
                ; RUN: FileCheck %t.check %extra";
    let [first, second] = &crate::Test::read(text).file_checks()[..] else { panic!("two runs") };
    let places: Vec<_> = first.prefixes.iter().map(|it| &text[it.range.clone()]).collect();
    assert_eq!(places, ["A", "B-1", "C"]);
    assert_eq!(first.variables, ["X", "N"]);
    assert!(first.reads_the_test() && !first.has_unknown_arguments);
    assert_eq!(second.prefixes[0].text, "CHECK");
    assert!(!second.reads_the_test() && second.has_unknown_arguments);
}
