//! `phiscope fmt`.

use std::collections::HashSet;
use std::io::{self, Write};
use std::path::Path;

use db::Document;
use ir::FileSpan;
use lit::{Command, Test};
use rayon::prelude::*;

use super::selection::{Selection, SelectionArguments};
use super::{Outcome, Result};
use crate::source::Source;

const EXAMPLES: &str = "\
Examples:
  phiscope fmt a.ll tests/
  phiscope fmt --check .
  phiscope fmt - < a.ll";

/// Format files, and the .ll files in folders, and print the names of those that changed
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Arguments {
    #[command(flatten)]
    selection: SelectionArguments,
    /// Change nothing, and exit with 1 if a file would change
    #[arg(long)]
    check: bool,
}

enum Formatted {
    Unchanged,
    Changed,
    /// It is a test whose result may depend on its spacing.
    LeftAlone,
}

pub(super) fn run(arguments: Arguments) -> Result {
    let Selection { mut files, notes, mut failures } = arguments.selection.select();
    notes.iter().for_each(|note| eprintln!("Skipped: {note}"));
    // A link in a folder may lead to a file of another project, and two names to one file.
    let mut seen = HashSet::new();
    files.retain(|file| {
        let is_named = || arguments.selection.paths.contains(&file.path);
        (!file.path.is_symlink() || is_named())
            && seen.insert(file.path.canonicalize().unwrap_or_else(|_| file.path.clone()))
    });
    let progress = super::progress_bar("Formatting", files.len(), "files");
    let results = files.par_iter().map(|file| format_file(&file.path, arguments.check));
    let results: Vec<_> = results.inspect(|_| progress.inc(1)).collect();
    progress.finish_and_clear();

    // The text of standard input takes standard output.
    let uses_stderr = !arguments.check && files.iter().any(|file| file.path == Path::new("-"));
    let (mut has_changes, mut left_alone) = (false, Vec::new());
    for (file, result) in files.iter().zip(results) {
        let name = file.path.display();
        has_changes |= matches!(result, Ok(Formatted::Changed));
        match result {
            Ok(Formatted::Changed) if !uses_stderr => writeln!(io::stdout(), "{name}")?,
            Ok(Formatted::Changed) if file.path != Path::new("-") => eprintln!("{name}"),
            Ok(Formatted::Changed | Formatted::Unchanged) => {}
            Ok(Formatted::LeftAlone) => left_alone.push(name),
            Err(error) => failures.push(error.to_string()),
        }
    }
    match &left_alone[..] {
        [] => {}
        [only] => eprintln!("Skipped: {only} is a test that may depend on its spacing"),
        all @ [first, ..] => {
            eprintln!(
                "Skipped: {} tests that may depend on their spacing, such as {first}",
                all.len()
            );
        }
    }
    if !failures.is_empty() {
        return Err(failures.join("\nphiscope: ").into());
    }
    Ok(if arguments.check && has_changes { Outcome::Faulty } else { Outcome::Clean })
}

fn format_file(path: &Path, only_check: bool) -> Result<Formatted> {
    let mut source = Source::read_to_write(path)?;
    let document = Document::new(source.text().into_owned());
    let edits = ide::format(&document, FileSpan::new(0, document.len()));
    let formatted = if edits.is_empty() {
        Formatted::Unchanged
    } else if may_depend_on_spacing(&document.text()) {
        Formatted::LeftAlone
    } else {
        let refuse = |why: &str| format!("cannot format {}: {why}", path.display());
        // After a lost quote, what was meant as a string reads as code.
        if let Some(error) = diagnostics::check(&document).iter().find(|it| it.code == "syntax") {
            let line = document.line_of(error.span.start) + 1;
            return Err(refuse(&format!("line {line}: {}", error.message)).into());
        }
        source.edit(edits.iter().map(|edit| (edit.span, &*edit.text)))?;
        if !is_faithful(&document, &Document::new(source.text().into_owned())) {
            return Err(refuse("the result would differ in more than its spacing").into());
        }
        Formatted::Changed
    };
    if !only_check {
        source.save()?;
    }
    Ok(formatted)
}

/// Whether `after` has the tokens and comments of `before`, and is a fixed point.
fn is_faithful(before: &Document, after: &Document) -> bool {
    fn spellings(text: &str) -> impl Iterator<Item = &str> {
        parser::tokens(text).map(|token| &text[token.span.range()])
    }
    spellings(&before.text()).eq(spellings(&after.text()))
        && ide::format(after, FileSpan::new(0, after.len())).is_empty()
}

/// The tools that see a module's tokens and nothing of its spacing.
const IR_READERS: [&str; 12] = [
    "opt",
    "llc",
    "llc_dwarf",
    "lli",
    "llvm-as",
    "llvm-link",
    "llvm-extract",
    "llvm-diff",
    "llvm-split",
    "llvm-reduce",
    "verify-uselistorder",
    "bugpoint",
];

/// A test may check the column of an error or a warning, and one that gives its own file to a tool
/// such as `sed`, `grep` or `diff` depends on the text.
fn may_depend_on_spacing(text: &str) -> bool {
    let reads_ir = |tool: &str| {
        IR_READERS.contains(&tool) || tool.starts_with("clang") || tool.ends_with("-opt")
    };
    let test = Test::read(text);
    let parts = lit::parts(text);
    let reads_text = |command: &Command| match command.tool() {
        "split-file" => false,
        // Its one `%s` argument holds the CHECK lines, which are comments.
        "FileCheck" => {
            let has_own_input = |it: &lit::Word| it.text.contains("input-file");
            command.input().is_some_and(|it| it.text == "%s")
                || command.arguments().iter().any(|it| it.text.ends_with("input-file=%s"))
                || command.arguments().windows(2).any(|it| {
                    has_own_input(&it[0]) && !it[0].text.contains('=') && it[1].text == "%s"
                })
        }
        tool => {
            let reads_part = |part: &lit::Part<'_>| part.is_ir && command.names_part(part.name);
            !reads_ir(tool) && (command.reads("%s") || parts.iter().any(reads_part))
        }
    };
    test.expects_failure()
        || test.commands().any(reads_text)
        || !test.runs.is_empty() && text.lines().any(names_a_column)
}

/// Such as `; CHECK: a.ll:3:14: warning`, or the same with `[[@LINE+1]]`.
fn names_a_column(line: &str) -> bool {
    let Some((_, comment)) = line.split_once(';') else { return false };
    let fields: Vec<_> = comment.split(':').collect();
    fields.windows(2).any(|pair| {
        let is_number = |it: &str| it.parse::<u32>().is_ok();
        let is_line = pair[0].contains("@LINE")
            || is_number(pair[0]) && [".ll:", "<stdin>:"].iter().any(|it| comment.contains(it));
        is_line && is_number(pair[1])
    })
}
