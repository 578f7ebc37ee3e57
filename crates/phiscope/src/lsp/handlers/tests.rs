//! Lit tests: finding them, running them, and the lenses and actions that do so.
//!
//! A RUN line is a program. It runs only on a request to run it, and never for a client that says
//! that its workspace is not trusted.

use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};

use diagnostics::{Diagnostic, findings};
use ir::FileSpan;
use preview::testing::{self, Outcome, TestFile, TestResult, TestSettings};
use tower_lsp::jsonrpc::Result;
use tower_lsp::lsp_types::{CodeAction, CodeActionKind, CodeLens, Command, MessageType, Url};

use crate::lsp::protocol::{
    FindTestsParams, FoundTest, RunTestsParams, TestEnded, TestFailure, TestReport,
    UpdateChecksParams, command,
};
use crate::lsp::server::run_blocking;
use crate::lsp::settings::Settings;
use crate::lsp::{Server, Snapshot, errors};
use crate::source::{Source, test_files};

pub(super) async fn find(server: &Server, params: FindTestsParams) -> Result<Vec<FoundTest>> {
    let server = server.clone();
    run_blocking(move |cancel| {
        let found = |path: &Path| {
            let uri = Url::from_file_path(path).ok()?;
            let text = match server.open_snapshot(&uri) {
                Some(open) => open.document.head().into_owned(),
                None => Source::read_head(path).ok()?,
            };
            let start = lit::Test::read(&text).runs.first()?.lines[0].start;
            Some(FoundTest { uri, line: text[..start].matches('\n').count() as u32 })
        };
        let paths = params
            .uri
            .to_file_path()
            .into_iter()
            .flat_map(|it| test_files(&it).flatten().collect::<Vec<_>>());
        paths.take_while(|_| !cancel.load(Ordering::Relaxed)).filter_map(|it| found(&it)).collect()
    })
    .await
}

impl Server {
    /// Relative paths lead from the folder of `file`.
    pub(super) fn test_settings(&self, settings: &Settings, file: Option<&Url>) -> TestSettings {
        let chosen = |value: &String| Some(value.clone()).filter(|value| !value.is_empty());
        TestSettings {
            opt: self.opt_settings(settings, file),
            lit: chosen(&settings.lit),
            script: chosen(&settings.update_script),
            verdicts: false,
        }
    }
}

pub(super) fn refuse_if_untrusted(server: &Server) -> Result<()> {
    match server.support().is_untrusted {
        true => Err(errors::failed(
            "A RUN line is a program, so tests run only in a trusted workspace.",
        )),
        false => Ok(()),
    }
}

pub(super) async fn run(server: &Server, params: RunTestsParams) -> Result<Vec<TestReport>> {
    refuse_if_untrusted(server)?;
    let open: Vec<_> = params.uris.iter().map(|uri| server.open_snapshot(uri)).collect();
    let (server, progress) = (server.clone(), server.progress("Running tests"));
    let runtime = tokio::runtime::Handle::current();
    let work = move |cancel: &AtomicBool| {
        let mut reports = Vec::new();
        let mut report = |index: usize, result: TestResult| {
            if let Some(snapshot) = &open[index] {
                let marks = result.failures.iter().map(|it| mark(snapshot, it)).collect();
                server.add_diagnostics(snapshot, findings::TEST_FAILED, marks);
            }
            let mut report = to_report(params.run, index, result);
            if params.run.is_some() {
                runtime.block_on(server.client.send_notification::<TestEnded>(report.clone()));
            }
            report.output.clear();
            reports.push(report);
            progress.report(reports.len(), open.len());
        };
        let (mut indices, mut files) = (Vec::new(), Vec::new());
        for (index, uri) in params.uris.iter().enumerate() {
            match saved(uri, open[index].as_ref()) {
                Ok(file) => {
                    indices.push(index);
                    files.push(file);
                }
                Err(reason) => report(index, TestResult::not_run(reason)),
            }
        }
        let settings = server.settings();
        let mut tests = server.test_settings(&settings, params.uris.first());
        tests.verdicts = params.verdicts;
        let receive = &mut |position, result| report(indices[position], result);
        testing::run(&files, &tests, &settings.test_limits(cancel), receive).map(|()| reports)
    };
    run_blocking(work).await?.map_err(errors::failed)
}

/// `phiscope.runTests`, for a client with no view of tests.
pub(super) async fn run_and_tell(
    server: &Server,
    params: RunTestsParams,
) -> Result<Vec<TestReport>> {
    let names: Vec<_> =
        params.uris.iter().map(|uri| uri.to_file_path().unwrap_or_default()).collect();
    let reports = run(server, params).await?;
    for TestReport { index, result, reason, failures, .. } in &reports {
        let name = names[*index].file_name().unwrap_or_default().to_string_lossy();
        let line = failures.first().map(|it| format!(":{}", it.line + 1)).unwrap_or_default();
        let reason = reason.as_ref().map(|it| format!(": {it}")).unwrap_or_default();
        let is_well = failures.is_empty() && result != Outcome::NotRun.name();
        let kind = if is_well { MessageType::INFO } else { MessageType::WARNING };
        server.tell(kind, format!("{} {name}{line}{reason}", result.to_uppercase()));
    }
    Ok(reports)
}

/// lit reads the file on disk, so its verdict would not be about an unsaved text.
fn saved(uri: &Url, open: Option<&Snapshot>) -> std::result::Result<TestFile, String> {
    const UNSAVED: &str = "save the file first, as lit reads it from the disk";
    let path = uri.to_file_path().map_err(|()| UNSAVED)?;
    let text = Source::read_any(&path).map_err(|error| error.to_string())?.into_text();
    let has_same_lines = |open: &Snapshot| {
        let [first, second] =
            [&*open.document.text(), &text].map(|it| it.trim_start_matches('\u{feff}').to_owned());
        first.trim_end().lines().eq(second.trim_end().lines())
    };
    open.is_none_or(has_same_lines)
        .then(|| TestFile { path, text: text.clone() })
        .ok_or(UNSAVED.into())
}

fn mark(snapshot: &Snapshot, failure: &testing::Failure) -> Diagnostic {
    let line = snapshot.document.line_span(failure.line.saturating_sub(1));
    let text = snapshot.document.slice(line);
    let start = line.end - text.trim_start_matches([';', ' ', '\t']).len() as u32;
    let end = (line.start + text.trim_end().len() as u32).max(start);
    Diagnostic::new(findings::TEST_FAILED, FileSpan::new(start, end), &failure.message)
}

fn to_report(run: Option<u32>, index: usize, result: TestResult) -> TestReport {
    let TestResult { outcome, reason, failures, notes, mut output, engine } = result;
    output.extend(engine.map(|engine| format!("It ran with {engine}.\n")));
    output.extend(notes.iter().map(|note| format!("Line {}: {}\n", note.line, note.message)));
    let failure =
        |it: testing::Failure| TestFailure { line: it.line.saturating_sub(1), message: it.message };
    let failures = failures.into_iter().map(failure).collect();
    TestReport { run, index, result: outcome.name().into(), reason, failures, output }
}

/// What can be offered for a document that is a test.
struct Offers<'a> {
    snapshot: &'a Snapshot,
    first_run_line: FileSpan,
    runs_opt: bool,
    checks_opt: bool,
}

impl<'a> Offers<'a> {
    fn new(server: &Server, snapshot: &'a Snapshot) -> Option<Self> {
        let is_runnable = !server.support().is_untrusted && snapshot.uri.scheme() == "file";
        let test = lit::Test::read(&snapshot.document.head());
        let first_run_line = test.runs.first().filter(|_| is_runnable)?.lines[0].clone().into();
        let mut pairs =
            test.runs.iter().flat_map(|run| &run.pipelines).flat_map(|it| it.windows(2));
        let checks_opt = pairs.any(|pair| pair[0].tool() == "opt" && pair[1].tool() == "FileCheck");
        let runs_opt = test.commands().any(|command| command.tool() == "opt");
        Some(Self { snapshot, first_run_line, runs_opt, checks_opt })
    }

    fn run(&self, title: &str, verdicts: bool) -> Command {
        let params = RunTestsParams { uris: vec![self.snapshot.uri.clone()], verdicts, run: None };
        command::with(title.into(), command::RUN_TESTS, &params)
    }

    fn update(&self, title: String, function: Option<ir::Name>, apply: bool) -> Command {
        let (uri, function) = (self.snapshot.uri.clone(), function.map(|name| name.to_string()));
        let params = UpdateChecksParams { uri, function, apply: apply.then_some(true) };
        command::with(title, command::UPDATE_CHECKS, &params)
    }
}

pub(super) fn lenses(server: &Server, snapshot: &Snapshot) -> Vec<CodeLens> {
    let Some(offers) = Offers::new(server, snapshot) else { return Vec::new() };
    let update =
        offers.checks_opt.then(|| offers.update("Regenerate CHECK lines…".into(), None, false));
    let range = snapshot.range(offers.first_run_line);
    let commands = [offers.run("Run test", false)].into_iter().chain(update);
    commands.map(|command| CodeLens { range, command: Some(command), data: None }).collect()
}

/// What the lenses offer and more, since some editors show no lens.
pub(super) fn actions(server: &Server, snapshot: &Snapshot, offset: u32) -> Vec<CodeAction> {
    let Some(offers) = Offers::new(server, snapshot) else { return Vec::new() };
    let line = snapshot.document.line_of(offset);
    let previews = super::passes::run_lines(server, snapshot).into_iter();
    let previews = previews.filter(|lens| lens.range.start.line == line);
    let mut commands: Vec<_> = previews.filter_map(|lens| lens.command).collect();
    commands.push(offers.run("Run test", false));
    commands.extend(offers.runs_opt.then(|| offers.run("Run test, and judge what opt does", true)));
    let function = ide::function_at(&snapshot.document, offset);
    for function in function.map(Some).into_iter().chain([None]).filter(|_| offers.checks_opt) {
        let subject = function.map_or("the file".into(), |name| format!("@{name}"));
        let title = format!("Regenerate the CHECK lines of {subject}");
        commands.push(offers.update(format!("{title}…"), function, false));
        // Our own preview has an Apply button.
        if !server.support().views && server.support().apply_edit {
            commands.push(offers.update(format!("{title}, and apply"), function, true));
        }
    }
    let action = |command: Command| CodeAction {
        title: command.title.clone(),
        kind: Some(CodeActionKind::REFACTOR_REWRITE),
        command: Some(command),
        ..CodeAction::default()
    };
    commands.into_iter().map(action).collect()
}
