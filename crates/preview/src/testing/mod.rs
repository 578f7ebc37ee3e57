//! Runs lit tests with the user's own `lit`, and regenerates their CHECK lines with LLVM's script.
//! A RUN line is a program, so both are only ever for a test that the user has asked to run.

mod failures;
mod new_test;
mod update;
mod verdicts;

use std::path::{Path, PathBuf};

use db::Document;
use lit::Test;
use toolchain::lit::{Lit, LitCode, LitResult, how_to_get, suite_of};
use toolchain::{Error, Limits, Opt, OptSettings};

pub use self::new_test::{NewTest, new_test};
pub use self::update::{Update, update};
use self::verdicts::verdicts;

/// What the user has said about running tests.
#[derive(Clone, Debug, Default)]
pub struct TestSettings {
    pub opt: OptSettings,
    /// A path or a name on `PATH`.
    pub lit: Option<String>,
    /// The path of `update_test_checks.py`.
    pub script: Option<String>,
    /// Whether to judge each run of `opt` too, as a preview does.
    pub verdicts: bool,
}

pub struct TestFile {
    /// Absolute.
    pub path: PathBuf,
    /// What the file holds.
    pub text: String,
}

#[derive(Clone, Debug)]
pub struct TestResult {
    pub outcome: Outcome,
    /// Why it has that outcome, unless it simply passed.
    pub reason: Option<String>,
    pub failures: Vec<Failure>,
    /// What `verdicts` could not judge, and why.
    pub notes: Vec<Failure>,
    /// What lit printed of it.
    pub output: String,
    /// The LLVM that a loose test ran with. A suite chooses its own.
    pub engine: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    Pass,
    Fail,
    Xfail,
    Xpass,
    Unsupported,
    /// It has no RUN line.
    NotATest,
    /// A tool is missing, or lit would not run it.
    NotRun,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Failure {
    /// Of the CHECK or RUN line, from 1.
    pub line: u32,
    /// One line, then the output that it concerns.
    pub message: String,
}

impl Outcome {
    /// As lit and `--format json` spell it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Pass => "pass",
            Self::Fail => "fail",
            Self::Xfail => "xfail",
            Self::Xpass => "xpass",
            Self::Unsupported => "unsupported",
            Self::NotATest | Self::NotRun => "not-run",
        }
    }

    pub fn is_failure(self) -> bool {
        matches!(self, Self::Fail | Self::Xpass)
    }
}

impl TestResult {
    pub fn not_run(reason: impl Into<String>) -> Self {
        Self::new(Outcome::NotRun, Some(reason.into()))
    }

    fn new(outcome: Outcome, reason: Option<String>) -> Self {
        let (failures, notes, output, engine) = Default::default();
        Self { outcome, reason, failures, notes, output, engine }
    }
}

/// Tells `receive` of each of `files` once, by its index, as it ends.
pub fn run(
    files: &[TestFile],
    settings: &TestSettings,
    limits: &Limits<'_>,
    receive: &mut dyn FnMut(usize, TestResult),
) -> Result<(), Error> {
    let (tests, others): (Vec<_>, Vec<_>) =
        (0..files.len()).partition(|&index| lit::is_test(&files[index].text));
    for index in others {
        receive(index, TestResult::new(Outcome::NotATest, Some("it has no RUN line".into())));
    }
    if tests.is_empty() {
        return Ok(());
    }
    let first = settings.opt.find()?;
    // A test that passes shows that this opt reads it, so only the others need a choice of LLVM.
    let mut again: Vec<(Opt, Vec<usize>)> = Vec::new();
    run_with(&first, files, &tests, settings, limits, &mut |index, result| {
        let may_be_too_old = settings.opt.opt.is_none()
            && result.engine.is_some()
            && matches!(result.outcome, Outcome::Fail | Outcome::Xfail);
        let choose = || {
            crate::opt_for(&Document::new(files[index].text.clone()), None, &settings.opt, limits)
        };
        match may_be_too_old.then(choose).transpose()?.filter(|opt| opt.path() != first.path()) {
            None => receive(index, result),
            Some(opt) => match again.iter_mut().find(|(known, _)| known.path() == opt.path()) {
                Some((_, tests)) => tests.push(index),
                None => again.push((opt, vec![index])),
            },
        }
        Ok(())
    })?;
    again.iter().try_for_each(|(opt, tests)| {
        run_with(opt, files, tests, settings, limits, &mut |index, result| {
            receive(index, result);
            Ok(())
        })
    })
}

fn run_with(
    opt: &Opt,
    files: &[TestFile],
    tests: &[usize],
    settings: &TestSettings,
    limits: &Limits<'_>,
    receive: &mut dyn FnMut(usize, TestResult) -> Result<(), Error>,
) -> Result<(), Error> {
    let lit = Lit::find(opt, settings.lit.as_deref())?;
    let mut runnable = Vec::new();
    for &index in tests {
        match missing_tool(&lit, &files[index]) {
            Some(tool) => {
                let reason = format!("cannot find `{tool}`. {}", how_to_get(&tool));
                receive(index, TestResult::not_run(reason))?;
            }
            None => runnable.push(index),
        }
    }
    let paths: Vec<&Path> = runnable.iter().map(|&index| &*files[index].path).collect();
    lit.run(&paths, limits, &mut |position, result| {
        let (index, file) = (runnable[position], &files[runnable[position]]);
        let mut result = result.map_or_else(TestResult::not_run, |it| explain(it, file));
        result.engine = suite_of(&file.path).is_none().then(|| opt.engine());
        if settings.verdicts && result.outcome == Outcome::Pass {
            let document = Document::new(file.text.clone());
            let judged = verdicts(&document, opt, &settings.opt, limits)?;
            if !judged.findings.is_empty() {
                result.outcome = Outcome::Fail;
                result.reason = Some("lit passes it, but it pins a wrong result of opt".into());
            }
            (result.failures, result.notes) = (judged.findings, judged.unjudged);
        }
        receive(index, result)
    })
}

/// Without this check an `XFAIL` test would fail as expected. A suite may bring its own tools.
fn missing_tool(lit: &Lit<'_>, file: &TestFile) -> Option<String> {
    let test = Test::read(&file.text);
    let mut tools = test.commands().flat_map(|it| [&it.words[0], it.program()]);
    let missing = tools.find(|word| lit.lacks(&word.text))?;
    suite_of(&file.path).is_none().then(|| missing.text.clone())
}

fn explain(result: LitResult, file: &TestFile) -> TestResult {
    let said = || result.output.trim().lines().next_back().unwrap_or_default().to_owned();
    let on_first_run_line = |reason: String| {
        vec![Failure { line: failures::first_run_line(&file.text), message: reason }]
    };
    let (outcome, failures) = match result.code {
        LitCode::Pass => (Outcome::Pass, Vec::new()),
        LitCode::Xfail => (Outcome::Xfail, Vec::new()),
        LitCode::Unsupported => (Outcome::Unsupported, Vec::new()),
        LitCode::Xpass => (
            Outcome::Xpass,
            on_first_run_line("the test passes, but its XFAIL line expects it to fail".into()),
        ),
        LitCode::Unresolved | LitCode::Timeout => (Outcome::Fail, on_first_run_line(said())),
        LitCode::Fail => (Outcome::Fail, failures::in_output(&result.output, file)),
    };
    let reason = match outcome {
        Outcome::Unsupported => Some(said()),
        Outcome::Xfail => Some("it fails, as its XFAIL line expects".into()),
        _ => failures.first().and_then(|it| it.message.lines().next()).map(Into::into),
    };
    TestResult { failures, output: result.output, ..TestResult::new(outcome, reason) }
}
