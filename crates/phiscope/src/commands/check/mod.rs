//! `phiscope check`.

mod fix;
mod link;

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use db::Document;
use diagnostics::{MOST_DIAGNOSTICS, Severity};
use rayon::prelude::*;
use serde_json::Value;
use toolchain::{Limits, Opt};

use self::fix::Fixed;
use self::link::Linked;
use super::{Outcome, Result, seconds};
use crate::report::{self, Format, sarif};
use crate::source::Source;

const EXAMPLES: &str = "\
Examples:
  phiscope check a.ll tests/
  phiscope check --fix broken.ll
  phiscope check --llvm 19 out.ll
  phiscope check --opt opt-22 --format sarif tests/ > phiscope.sarif";

/// Files are checked side by side, and printed in order, this many at a time.
const BATCH: usize = 256;

/// Check files, and the .ll files in folders
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Arguments {
    /// Files and folders; - is standard input
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    #[arg(long, value_enum, default_value_t = Format::Human)]
    format: Format,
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

/// What is to be printed of one or more files.
#[derive(Default)]
struct Report {
    text: String,
    /// What `--fix` did, for standard error.
    notes: String,
    sarif_results: Vec<Value>,
    errors: usize,
    warnings: usize,
    fixes: usize,
    /// Why a file could not be checked, or not in full.
    failures: Vec<String>,
}

pub(crate) fn run(arguments: Arguments) -> Result {
    let opt = arguments.opt.as_deref().map(|choice| Opt::find(Some(choice))).transpose()?;
    // The fixed text of standard input takes standard output.
    let uses_stderr = arguments.fix && arguments.paths.iter().any(|path| path == "-");
    let mut output: Box<dyn Write> =
        if uses_stderr { Box::new(io::stderr()) } else { Box::new(io::stdout()) };
    let color = !uses_stderr && report::wants_color(&io::stdout());
    let mut total = Report::default();
    let files = files_in(&arguments.paths, &mut total.failures);
    let progress = super::progress_bar("Checking", files.len(), "files");
    let linked = if arguments.link { Linked::read(&files, &arguments) } else { Linked::default() };
    for batch in files.chunks(BATCH) {
        let check = |path: &PathBuf| {
            let mut report = Report::default();
            let checked = check_file(path, &linked, &arguments, opt.as_ref(), color, &mut report);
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
            total.warnings += report.warnings;
            total.fixes += report.fixes;
        }
        progress.suspend(|| {
            // Where the report itself goes to standard error, nothing else may.
            if !uses_stderr || matches!(arguments.format, Format::Human) {
                eprint!("{notes}");
            }
            output.write_all(text.as_bytes())
        })?;
    }
    progress.finish_and_clear();
    match arguments.format {
        Format::Human => eprintln!("{}", summary(&total, files.len())),
        Format::Json => {}
        Format::Sarif => writeln!(output, "{}", sarif::log(total.sarif_results, &total.failures))?,
    }
    if !total.failures.is_empty() {
        return Err(total.failures.join("\nphiscope: ").into());
    }
    Ok(if total.errors > 0 { Outcome::Faulty } else { Outcome::Clean })
}

/// A folder stands for its `.ll` files, in order of name, without hidden and git-ignored ones.
fn files_in(paths: &[PathBuf], failures: &mut Vec<String>) -> Vec<PathBuf> {
    let mut files = Vec::new();
    for path in paths {
        if !path.is_dir() {
            files.push(path.clone());
            continue;
        }
        for file in crate::source::ir_files(path) {
            match file {
                Ok(file) => files.push(file),
                Err(error) => failures.push(format!("cannot read {error}")),
            }
        }
    }
    files
}

fn check_file(
    path: &Path,
    linked: &Linked<'_>,
    arguments: &Arguments,
    opt: Option<&Opt>,
    color: bool,
    report: &mut Report,
) -> Result<()> {
    let (document, between_files) = match linked.get(path) {
        Some(known) => known,
        None => (read_and_fix(path, arguments, report)?, Vec::new()),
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
    report.errors = diagnostics::error_count(&found);
    report.warnings = found.iter().filter(|it| it.severity == Severity::Warning).count();
    diagnostics::cap(&mut found, MOST_DIAGNOSTICS);
    for diagnostic in &found {
        match arguments.format {
            Format::Human => report.text += &report::human(&name, &document, diagnostic, color),
            Format::Json => {
                report.text += &format!("{}\n", report::json(&name, &document, diagnostic));
            }
            Format::Sarif => report.sarif_results.push(sarif::result(path, &document, diagnostic)),
        }
    }
    Ok(())
}

fn read_and_fix(path: &Path, arguments: &Arguments, report: &mut Report) -> Result<Document> {
    let mut source = Source::read_any(path)?;
    if arguments.fix {
        source.refuse_bitcode()?;
        match fix::apply_exact(&mut source, arguments.llvm) {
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
    Ok(source.disassemble(arguments.opt.as_deref())?.into_document(arguments.llvm))
}

fn summary(total: &Report, files: usize) -> String {
    let mut text = format!(
        "{}, {} in {}",
        counted(total.errors, "error", "errors"),
        counted(total.warnings, "warning", "warnings"),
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
