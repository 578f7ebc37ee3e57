//! The pipelines of a test's own `; RUN: opt …` lines. Only the names of passes are taken from
//! them: no shell runs, and no flag reaches opt.

use db::Document;
use ir::FileSpan;

/// A `RUN` line that runs passes.
#[derive(Debug, PartialEq, Eq)]
pub struct RunLine {
    pub span: FileSpan,
    /// In the syntax of `-passes=`.
    pub pipeline: String,
}

/// Flags of the old syntax that begin or end so are options, not passes.
const OPTION_PREFIXES: &[&str] = &[
    "enable-",
    "disable-",
    "debug",
    "print",
    "verify",
    "time-",
    "thinlto-",
    "preserve-",
    "pass-",
    "load",
    "force-",
    "use-",
    "unroll-",
    "vectorizer-",
    "spp-",
    "rs4gc-",
    "attributor-manifest",
    "attributor-annotate",
    "attributor-max",
    "structurizecfg-",
    "mattr",
    "mcpu",
    "mtriple",
];
const OPTIONS: &[&str] = &[
    "S",
    "f",
    "o",
    "q",
    "analyze",
    "stats",
    "quiet",
    "module-summary",
    "module-hash",
    "opaque-pointers",
    "data-layout",
    "aa-pipeline",
];
/// The old syntax names alias analyses like passes; today's enables them unasked.
const ANALYSES: &[&str] = &["basicaa", "tbaa", "scoped-noalias"];
/// Passes that read or write a file, or start a viewer.
const PASSES_WITH_EFFECTS: &[&str] = &[
    "dot-",
    "view-",
    "-dot",
    "gcov",
    "pgo-instr-use",
    "sample-profile",
    "memprof-use",
    "file",
    "function-import",
    "extract-blocks",
    "rewrite-symbols",
    "inliner-ml",
];

/// A file with more lines than this is no test, and is not worth a search on each edit.
const MOST_LINES: u32 = 50_000;

pub fn run_lines(document: &Document) -> Vec<RunLine> {
    let text = document.slice(FileSpan::new(0, document.line_span(MOST_LINES).start));
    let start_of_line = |found| {
        text[..found].rfind(['\n', '\u{feff}']).map_or(0, |at| text.ceil_char_boundary(at + 1))
    };
    let starts = memchr::memmem::find_iter(text.as_bytes(), "RUN:").map(start_of_line);
    parse(starts.map(|start| (start as u32, text[start..].lines().next().unwrap_or(""))))
}

/// The `RUN` lines among `comments`, which come with their offsets, in order.
fn parse<'a>(comments: impl Iterator<Item = (u32, &'a str)>) -> Vec<RunLine> {
    let mut lines = Vec::new();
    let mut open: Option<(FileSpan, String)> = None;
    for (offset, comment) in comments {
        let Some(part) = comment.trim_start_matches([';', ' ', '\t']).strip_prefix("RUN:") else {
            continue;
        };
        let span = FileSpan::new(offset, offset + comment.trim_end().len() as u32);
        let (span, mut command) = open.take().unwrap_or((span, String::new()));
        match part.trim_end().strip_suffix('\\') {
            Some(part) => open = Some((span, command + part)),
            None => {
                command.push_str(part);
                lines.extend(pipeline(&command).map(|pipeline| RunLine { span, pipeline }));
            }
        }
    }
    lines
}

fn pipeline(command: &str) -> Option<String> {
    let is_opt = |word: &str| {
        let name = word.trim_start_matches('%');
        name == "opt" || name.strip_prefix("opt-").is_some_and(|it| it.parse::<u32>().is_ok())
    };
    let words = shell_words(command);
    let mut arguments = words.iter().map(String::as_str).skip_while(|word| !is_opt(word)).skip(1);
    let (mut explicit, mut flags) = (None, Vec::new());
    while let Some(argument) = arguments.next().filter(|&word| word != "|") {
        let Some(flag) = argument.strip_prefix('-').map(|it| it.trim_start_matches('-')) else {
            continue;
        };
        match flag.split_once('=') {
            Some(("passes" | "p", pipeline)) => explicit = Some(pipeline),
            None if matches!(flag, "passes" | "p") => explicit = arguments.next(),
            None if matches!(flag, "O0" | "O1" | "O2" | "O3" | "Os" | "Oz") => {
                flags.push(format!("default<{flag}>"));
            }
            None if is_pass(flag) => flags.push(flag.into()),
            _ => {}
        }
    }
    let pipeline = explicit.map_or_else(|| flags.join(","), |pipeline| pipeline.replace(' ', ""));
    let is_plain = pipeline.chars().all(|c| c.is_ascii_alphanumeric() || "-_,()<>;=".contains(c));
    let has_effects = |pass: &str| {
        PASSES_WITH_EFFECTS.iter().any(|part| pass.replace("profile-peeling", "").contains(part))
    };
    let is_harmless = is_plain && !toolchain::pass_names(&pipeline).any(has_effects);
    (is_harmless && !pipeline.is_empty()).then_some(pipeline)
}

fn is_pass(flag: &str) -> bool {
    let is_option = OPTIONS.contains(&flag)
        || OPTION_PREFIXES.iter().any(|prefix| flag.starts_with(prefix))
            && flag != "load-store-vectorizer";
    !flag.is_empty() && !is_option && !ANALYSES.contains(&flag) && !flag.ends_with("-aa")
}

/// Splits at spaces outside quotes. Whatever ends a command comes out as `|`.
fn shell_words(command: &str) -> Vec<String> {
    let mut words = vec![String::new()];
    let mut quote = None;
    let mut previous = ' ';
    for character in command.chars() {
        match character {
            _ if quote == Some(character) => quote = None,
            '\'' | '"' if quote.is_none() => quote = Some(character),
            ' ' | '\t' if quote.is_none() => words.push(String::new()),
            // `2>&1` goes on.
            '|' | ';' | '&' if quote.is_none() && previous != '>' => {
                words.extend(["|".into(), String::new()])
            }
            _ => words.last_mut().expect("never empty").push(character),
        }
        previous = character;
    }
    words.retain(|word| !word.is_empty());
    words
}

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn check(lines: &str, expected: &[&str]) {
        let found = parse(lines.lines().map(|line| (0, line)));
        assert_eq!(found.iter().map(|line| &line.pipeline).collect::<Vec<_>>(), expected);
    }

    #[test]
    fn reads_both_syntaxes() {
        check(
            "; RUN: opt -S -passes='loop(licm),gvn<no-pre;load-pre>' %s | FileCheck %s",
            &["loop(licm),gvn<no-pre;load-pre>"],
        );
        check(";; RUN: not --crash opt %s 2>&1 -p \"default<O2>\"", &["default<O2>"]);
        check(
            "; RUN: opt < %s -basicaa -gvn -enable-pre -O1 -S -o - | FileCheck -v",
            &["gvn,default<O1>"],
        );
    }

    #[test]
    fn joins_continued_lines() {
        check("; RUN: opt %s \\\n; RUN:   --passes=sroa\n; RUN: opt -dce", &["sroa", "dce"]);
    }

    #[test]
    fn skips_other_tools_and_lines_without_passes() {
        check("; RUN: llc -O2 %s\n; RUN: my-opt -gvn\n; RUN: opt -S %s | llc -O2\n; opt -gvn", &[]);
    }

    #[test]
    fn takes_nothing_that_loads_writes_or_runs() {
        check(
            "; RUN: opt -load ./x.so -load-pass-plugin=x.so -o out -passes=dce; rm -rf x",
            &["dce"],
        );
        check("; RUN: opt -load x.so -dce -pass-remarks-output=x @more && touch x", &["dce"]);
        for pipeline in
            ["$(touch x)", "`id`", "dce,dot-cfg", "view-cfg", "memprof-use<profile-filename=x>"]
        {
            check(&format!("; RUN: opt '-passes={pipeline}'"), &[]);
        }
    }
}
