//! `phiscope check`.

mod fix;
mod link;

use std::io::{self, Write};
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use db::Document;
use diagnostics::{MOST_DIAGNOSTICS, Severity};
use rayon::prelude::*;
use serde_json::Value;
use toolchain::{Limits, Opt};

use self::fix::Fixed;
use self::link::Linked;
use super::selection::{File, Selection, SelectionArguments};
use super::{Outcome, Result, seconds};
use crate::report::{self, Format, Statistics, github, sarif};
use crate::source::Source;

const EXAMPLES: &str = "\
Examples:
  phiscope check a.ll tests/
  phiscope check --fix broken.ll
  phiscope check --llvm 19 out.ll
  phiscope check --statistics .
  phiscope check --format github --fail-on warning .
  phiscope check --opt opt-22 --format sarif tests/ > phiscope.sarif";

/// Files are checked side by side, and printed in order, this many at a time.
const BATCH: usize = 256;

/// Check files, and the .ll files in folders
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Arguments {
    #[command(flatten)]
    selection: SelectionArguments,
    #[arg(long, value_enum, default_value_t = Format::Human)]
    format: Format,
    /// Exit with 1 when a diagnostic is at least this severe
    #[arg(long, value_enum, value_name = "SEVERITY", default_value_t = FailOn::Error)]
    fail_on: FailOn,
    /// Print how often each code occurs, in place of the diagnostics
    #[arg(long)]
    statistics: bool,
    /// Apply the fixes that involve no guess, and report what is left
    #[arg(long)]
    fix: bool,
    /// Also compare the files, as modules of one program
    #[arg(long, conflicts_with = "fix")]
    link: bool,
    /// Check against this release of LLVM, unless a file names its own
    #[arg(long, value_name = "N", value_parser = ir::Releases::parse_target)]
    llvm: Option<u32>,
    /// Also report what this opt rejects: a path, or a name on PATH
    #[arg(long)]
    opt: Option<String>,
    /// The time limit for one run of opt
    #[arg(long, value_name = "SECONDS", default_value = "30", value_parser = seconds)]
    timeout: Duration,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum FailOn {
    Error,
    Warning,
    Info,
    Hint,
}

impl FailOn {
    fn severity(self) -> Severity {
        match self {
            Self::Error => Severity::Error,
            Self::Warning => Severity::Warning,
            Self::Info => Severity::Info,
            Self::Hint => Severity::Hint,
        }
    }
}

/// What is to be printed of one or more files.
#[derive(Default)]
struct Report {
    text: String,
    /// What `--fix` did, for standard error.
    notes: String,
    sarif_results: Vec<Value>,
    statistics: Statistics,
    /// With those that are past the limit of a file, and only counted.
    errors: usize,
    fixes: usize,
    /// Why a file could not be checked, or not in full.
    failures: Vec<String>,
}

pub(crate) fn run(arguments: Arguments) -> Result {
    crate::memory::grow_in_large_steps();
    let opt = arguments.opt.as_deref().map(|choice| Opt::find(Some(choice))).transpose()?;
    // The fixed text of standard input takes standard output.
    let uses_stderr = arguments.fix && arguments.selection.paths.iter().any(|path| path == "-");
    let mut output: Box<dyn Write> =
        if uses_stderr { Box::new(io::stderr()) } else { Box::new(io::stdout()) };
    let color = !uses_stderr && report::wants_color(&io::stdout());
    // Where a report for a program goes to standard error, nothing else may.
    let has_notes = !uses_stderr || arguments.format == Format::Human;
    let Selection { mut files, notes, failures } = arguments.selection.select();
    for file in &mut files {
        file.settings.llvm = arguments.llvm.or(file.settings.llvm);
    }
    notes.iter().filter(|_| has_notes).for_each(|note| eprintln!("Skipped: {note}"));
    let mut total = Report { failures, ..Report::default() };
    let progress = super::progress_bar("Checking", files.len(), "files");
    let linked = if arguments.link {
        Linked::read(&files, arguments.opt.as_deref())
    } else {
        Linked::default()
    };
    for batch in files.chunks(BATCH) {
        let check = |file: &File| {
            let mut report = Report::default();
            let checked = check_file(file, &linked, &arguments, opt.as_ref(), color, &mut report);
            report.failures.extend(checked.err().map(|error| error.to_string()));
            progress.inc(1);
            report
        };
        let (mut text, mut notes) = (String::new(), String::new());
        for report in batch.par_iter().map(check).collect::<Vec<_>>() {
            text += &report.text;
            notes += &report.notes;
            total.sarif_results.extend(report.sarif_results);
            total.failures.extend(report.failures);
            total.errors += report.errors;
            total.statistics.add(report.statistics);
            total.fixes += report.fixes;
        }
        progress.suspend(|| {
            if has_notes {
                eprint!("{notes}");
            }
            output.write_all(text.as_bytes())
        })?;
    }
    progress.finish_and_clear();
    let mut end = match arguments.format {
        Format::Human | Format::Json => String::new(),
        Format::Sarif => {
            format!("{}\n", sarif::log(std::mem::take(&mut total.sarif_results), &total.failures))
        }
        Format::Github => total.failures.iter().map(|it| github::failure(it)).collect(),
    };
    if arguments.statistics {
        match arguments.format {
            Format::Human => end += &total.statistics.table(),
            Format::Json => end += &total.statistics.json(),
            Format::Sarif | Format::Github if has_notes => eprint!("{}", total.statistics.table()),
            Format::Sarif | Format::Github => {}
        }
    }
    output.write_all(end.as_bytes())?;
    let has_summary = matches!(arguments.format, Format::Human | Format::Github) && has_notes;
    if has_summary && (!files.is_empty() || total.failures.is_empty()) {
        eprintln!("{}", summary(&total, files.len()));
    }
    if !total.failures.is_empty() {
        return Err(total.failures.join("\nphiscope: ").into());
    }
    let fails = total.statistics.gravest().is_some_and(|it| it <= arguments.fail_on.severity());
    Ok(if fails || total.errors > 0 { Outcome::Faulty } else { Outcome::Clean })
}

fn check_file(
    file: &File,
    linked: &Linked<'_>,
    arguments: &Arguments,
    opt: Option<&Opt>,
    color: bool,
    report: &mut Report,
) -> Result<()> {
    let File { path, settings } = file;
    let (document, between_files) = match linked.get(path) {
        Some(known) => known,
        None => (read_and_fix(file, arguments, report)?, Vec::new()),
    };
    let name = path.to_string_lossy();
    let mut found = diagnostics::check(&document);
    if let Some(opt) = opt {
        let limits = Limits { timeout: arguments.timeout, cancel: &AtomicBool::new(false) };
        match preview::llvm_verdict(&document, &found, opt, &limits) {
            Ok(rejections) => found.extend(rejections),
            Err(error) => report.failures.push(format!("{name}: {error}")),
        }
        found.sort_by_key(|diagnostic| diagnostic.span.start);
    }
    if !between_files.is_empty() {
        found.extend(between_files);
        found.sort_by_key(|diagnostic| diagnostic.span.start);
    }
    settings.grade(&document, &mut found);
    report.errors = diagnostics::error_count(&found);
    report.statistics = Statistics::of_file(&found);
    if arguments.statistics && matches!(arguments.format, Format::Human | Format::Json) {
        return Ok(());
    }
    diagnostics::cap(&mut found, MOST_DIAGNOSTICS);
    for diagnostic in &found {
        match arguments.format {
            Format::Human => report.text += &report::human(&name, &document, diagnostic, color),
            Format::Json => {
                report.text += &format!("{}\n", report::json(&name, &document, diagnostic));
            }
            Format::Sarif => report.sarif_results.push(sarif::result(path, &document, diagnostic)),
            Format::Github => report.text += &github::annotation(path, &document, diagnostic),
        }
    }
    // Freeing a large module takes a while, and the last one need not delay the exit.
    rayon::spawn(|| drop(document));
    Ok(())
}

fn read_and_fix(file: &File, arguments: &Arguments, report: &mut Report) -> Result<Document> {
    let File { path, settings } = file;
    let mut source = Source::read_any(path)?;
    if arguments.fix {
        source.refuse_bitcode()?;
        match fix::apply_exact(&mut source, settings) {
            Ok(Fixed::Applied(0)) => {}
            Ok(Fixed::Applied(count)) => {
                report.fixes = count;
                report.notes +=
                    &format!("Fixed {}: {}\n", path.display(), counted(count, "fix", "fixes"));
            }
            Ok(Fixed::MayNeedErrors) => {
                report.notes += &format!(
                    "Not fixed: {} is a test that expects to fail or may need its errors\n",
                    path.display()
                );
            }
            Err(error) => report.failures.push(error.to_string()),
        }
    }
    Ok(source.disassemble(arguments.opt.as_deref())?.into_document(settings.llvm))
}

fn summary(total: &Report, files: usize) -> String {
    let mut text = format!(
        "{}, {} in {}",
        counted(total.errors, "error", "errors"),
        counted(total.statistics.count(Severity::Warning), "warning", "warnings"),
        counted(files, "file", "files"),
    );
    if total.fixes > 0 {
        text += &format!(", after {}", counted(total.fixes, "fix", "fixes"));
    }
    text
}

fn counted(count: usize, one: &str, many: &str) -> String {
    format!("{count} {}", if count == 1 { one } else { many })
}
