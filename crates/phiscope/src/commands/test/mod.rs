//! `phiscope test`.

mod update;

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use indicatif::ProgressBar;
use preview::testing::{self, Failure, Outcome as TestOutcome, TestFile, TestResult, TestSettings};
use serde::Serialize;
use toolchain::{Error, Limits, OptSettings};

use super::{Format, Outcome, Result, progress_bar, seconds};
use crate::source::{Source, test_files};

const EXAMPLES: &str = "\
Examples:
  phiscope test llvm/test/Transforms/GVN --opt build/bin/opt
  phiscope test fold.ll --verdicts
  phiscope test fold.ll --update --script llvm/utils/update_test_checks.py";

/// Run tests with LLVM's lit, and show each failure on its CHECK or RUN line
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Arguments {
    /// Files and folders
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// The LLVM to test, by its opt: a path, or a name on PATH
    #[arg(long)]
    opt: Option<String>,
    /// The lit to run: a path, or a name on PATH
    #[arg(long, value_name = "L")]
    lit: Option<String>,
    /// Also judge each run of opt, as `pass` does
    #[arg(long)]
    verdicts: bool,
    /// Regenerate the CHECK lines first, with LLVM's update_test_checks.py
    #[arg(long)]
    update: bool,
    /// That script, for tests outside a checkout of LLVM
    #[arg(long, value_name = "S", requires = "update")]
    script: Option<String>,
    /// Replace CHECK lines that a person wrote without asking
    #[arg(long, short, requires = "update")]
    yes: bool,
    /// The time limit for one test
    #[arg(long, value_name = "SECONDS", default_value = "120", value_parser = seconds)]
    timeout: Duration,
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

/// A line of `--format json`.
#[derive(Serialize)]
struct Json<'a> {
    file: &'a str,
    result: &'a str,
    reason: Option<&'a str>,
    failures: Vec<JsonLine<'a>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    notes: Vec<JsonLine<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    engine: Option<&'a str>,
}

#[derive(Serialize)]
struct JsonLine<'a> {
    line: u32,
    message: &'a str,
}

static INTERRUPTED: AtomicBool = AtomicBool::new(false);

pub(super) fn run(arguments: Arguments) -> Result {
    // Ending by ourselves lets the temporary suite be removed. A second signal ends us at once.
    ctrlc::set_handler(|| {
        if INTERRUPTED.swap(true, Ordering::Relaxed) || update::IS_ASKING.load(Ordering::Relaxed) {
            std::process::exit(130);
        }
    })?;
    let result = run_tests(&arguments);
    if INTERRUPTED.load(Ordering::Relaxed) {
        std::process::exit(130);
    }
    result
}

fn run_tests(arguments: &Arguments) -> Result {
    let limits = Limits { timeout: arguments.timeout, cancel: &INTERRUPTED };
    let settings = TestSettings {
        opt: OptSettings { opt: arguments.opt.clone(), ..OptSettings::default() },
        lit: arguments.lit.clone(),
        script: arguments.script.clone(),
        verdicts: arguments.verdicts,
    };
    let (mut names, mut files, mut errors) = (Vec::new(), Vec::new(), Vec::new());
    for path in paths_in(&arguments.paths)? {
        let name = path.to_string_lossy().into_owned();
        let mut source = match Source::read_any(&path) {
            Ok(source) => source,
            Err(error) => {
                errors.push(error.to_string());
                continue;
            }
        };
        let path = absolute(&path)?;
        if arguments.update && lit::is_test(&source.text()) {
            let updated = update::run(&name, &path, &mut source, &settings, arguments.yes, &limits);
            if INTERRUPTED.load(Ordering::Relaxed) {
                return Err(Error::Cancelled.into());
            } else if let Err(error) = updated {
                errors.push(format!("{name} is not updated: {error}"));
                source = Source::read_any(&path)?;
            }
        }
        names.push(name);
        files.push(TestFile { path, text: source.into_text() });
    }

    let mut printer = Printer::new(&names, arguments.format);
    let ran =
        testing::run(&files, &settings, &limits, &mut |index, result| printer.add(index, result));
    match ran {
        Ok(()) => {}
        Err(Error::Cancelled) => return Err(Error::Cancelled.into()),
        Err(error) => printer.add_the_rest(&error.to_string()),
    }
    let tally = printer.finish(&mut errors)?;
    if errors.is_empty() && tally.iter().any(|outcome| outcome.is_failure()) {
        return Ok(Outcome::Faulty);
    }
    if errors.is_empty() && tally.iter().all(|&outcome| outcome == TestOutcome::NotATest) {
        errors.push("found no test: a test is a file with a `; RUN:` line".into());
    }
    if errors.is_empty() { Ok(Outcome::Clean) } else { Err(errors.join("\nphiscope: ").into()) }
}

fn paths_in(paths: &[PathBuf]) -> Result<Vec<PathBuf>> {
    let mut all = Vec::new();
    for path in paths {
        if path == "-" {
            return Err(
                "lit runs a test from its file, so it cannot come from standard input".into()
            );
        } else if path.is_dir() {
            all.extend(test_files(path).collect::<std::result::Result<Vec<_>, _>>()?);
        } else {
            all.push(path.clone());
        }
    }
    // Two runs of one test would share its temporary files.
    let mut seen = std::collections::HashSet::new();
    all.retain(|path| seen.insert(absolute(path).unwrap_or_else(|_| path.clone())));
    Ok(all)
}

/// Without `..`, which would hide the test's suite. A link to a test keeps its own place.
fn absolute(path: &Path) -> io::Result<PathBuf> {
    let path = std::path::absolute(path)?;
    match (path.parent(), path.file_name()) {
        (Some(folder), Some(name)) if path.iter().any(|it| it == "..") => {
            Ok(folder.canonicalize()?.join(name))
        }
        _ => Ok(path),
    }
}

/// Prints results in the order of the files, each as soon as those before it are known.
struct Printer<'a> {
    names: &'a [String],
    format: Format,
    progress: ProgressBar,
    waiting: BTreeMap<usize, TestResult>,
    printed: Vec<TestOutcome>,
    /// Each distinct reason for which a test could not run.
    obstacles: Vec<String>,
    written: io::Result<()>,
}

impl<'a> Printer<'a> {
    fn new(names: &'a [String], format: Format) -> Self {
        let progress = progress_bar("Testing", names.len(), "files");
        let (waiting, printed, obstacles) = Default::default();
        Self { names, format, progress, waiting, printed, obstacles, written: Ok(()) }
    }

    fn add(&mut self, index: usize, result: TestResult) {
        self.progress.inc(1);
        self.waiting.insert(index, TestResult { output: String::new(), ..result });
        while let Some(result) = self.waiting.remove(&self.printed.len()) {
            let name = &self.names[self.printed.len()];
            let text = if self.format == Format::Json {
                json(name, &result)
            } else {
                human(name, &result)
            };
            if self.written.is_ok() {
                self.written = self.progress.suspend(|| writeln!(io::stdout(), "{text}"));
            }
            self.printed.push(result.outcome);
            let obstacle = result.reason.filter(|_| result.outcome == TestOutcome::NotRun);
            self.obstacles.extend(obstacle.filter(|it| !self.obstacles.contains(it)));
        }
    }

    fn add_the_rest(&mut self, reason: &str) {
        while self.printed.len() < self.names.len() {
            self.add(self.printed.len(), TestResult::not_run(reason));
        }
    }

    fn finish(self, errors: &mut Vec<String>) -> io::Result<Vec<TestOutcome>> {
        self.progress.finish_and_clear();
        self.written?;
        errors.extend(self.obstacles);
        if self.format == Format::Human && !self.printed.is_empty() {
            let count = |name| self.printed.iter().filter(|it| it.name() == name).count();
            let counts = ["pass", "fail", "xfail", "xpass", "unsupported", "not-run"]
                .map(|it| (count(it), it));
            let counts = counts
                .iter()
                .filter(|(count, _)| *count > 0)
                .map(|(count, name)| format!("{count} {name}"));
            eprintln!("{}", counts.collect::<Vec<_>>().join(", "));
        }
        Ok(self.printed)
    }
}

fn json(file: &str, result: &TestResult) -> String {
    fn lines(failures: &[Failure]) -> Vec<JsonLine<'_>> {
        failures.iter().map(|it| JsonLine { line: it.line, message: &it.message }).collect()
    }
    let json = Json {
        file,
        result: result.outcome.name(),
        reason: result.reason.as_deref(),
        failures: lines(&result.failures),
        notes: lines(&result.notes),
        engine: result.engine.as_deref(),
    };
    serde_json::to_string(&json).expect("it has no map")
}

fn human(file: &str, result: &TestResult) -> String {
    let mut text = format!("{:<11} {file}", result.outcome.name().to_uppercase());
    if let Some(engine) = result.engine.as_ref().filter(|_| result.outcome.is_failure()) {
        text += &format!(" ({engine})");
    }
    let is_repeated =
        |reason: &&String| result.failures.iter().any(|it| it.message.starts_with(*reason));
    if let Some(reason) = result.reason.as_ref().filter(|it| !is_repeated(it)) {
        text += &format!(": {reason}");
    }
    for (kind, all) in [("error", &result.failures), ("note", &result.notes)] {
        text.extend(all.iter().map(|it| format!("\n{}", on_line(file, kind, it))));
    }
    text
}

/// A test's output must not steer the terminal.
fn on_line(file: &str, kind: &str, Failure { line, message, .. }: &Failure) -> String {
    let message = message.replace(|it: char| it.is_control() && !"\n\t".contains(it), "\u{fffd}");
    format!("{file}:{line}: {kind}: {}", message.replace('\n', "\n    "))
}
