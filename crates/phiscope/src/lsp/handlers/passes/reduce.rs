//! Reduces a finding to a small case, and writes the report on it.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use db::Document;
use preview::plural::counted;
use preview::reduce::{self, Options, Reduction};
use preview::{PassRequest, Proving};
use toolchain::{Error, Opt};
use tower_lsp::jsonrpc::Result;
use tower_lsp::lsp_types::{Command, MessageType, ProgressToken};

use super::job::Job;
use super::logs;
use crate::lsp::progress::Progress;
use crate::lsp::protocol::{
    self, FindingSource, Language, LogStepId, NewFile, PassParams, ReduceParams, ReductionId,
    ShowReduction, command,
};
use crate::lsp::server::run_blocking;
use crate::lsp::settings::Settings;
use crate::lsp::{Server, Snapshot, errors};

/// As on the command line.
const TIME_LIMIT: Duration = Duration::from_secs(600);

/// What a client with views has buttons for.
pub(in crate::lsp) fn offers(server: &Server, snapshot: &Snapshot) -> Vec<Command> {
    let reductions = &server.reductions;
    let start = reductions.offered(snapshot).into_iter().map(|params| {
        let subject = params.function.as_ref().map(|it| format!(" in @{it}")).unwrap_or_default();
        let title = format!("Reduce {}{subject}", params.code.as_deref().unwrap_or("the finding"));
        command::with(title, command::REDUCE, &params)
    });
    let stop = reductions.is_running().then(|| {
        let title = "Stop reducing, and show the smallest case so far".into();
        Command::new(title, command::STOP_REDUCING.into(), None)
    });
    let report = reductions.done.last().map(|(id, case)| {
        let title = format!("Write a bug report on {}", case.pass);
        command::with(title, command::WRITE_REPORT, &ReductionId { id })
    });
    stop.into_iter().chain(start).chain(report).collect()
}

/// `None` if it was stopped. The smallest case so far is shown then, as it is if the request is
/// cancelled.
pub(in crate::lsp) async fn reduce(
    server: &Server,
    params: ReduceParams,
    token: Option<ProgressToken>,
) -> Result<Option<protocol::Reduction>> {
    let mut stop = server.reductions.stop.subscribe();
    let job = match &params.source {
        FindingSource::Run(run) => job_of_run(server, run).await?,
        FindingSource::LogStep(id) => job_of_log(server, *id).await?,
    };
    let progress = server.progress_of(token, "Reducing");
    let work = run_blocking(move |cancel| {
        let reduced = match params.source {
            FindingSource::Run(_) => of_run(&job, &params, &progress, cancel)?,
            FindingSource::LogStep(_) => of_log(&job, &params, &progress, cancel)?,
        };
        Ok(Some(show(&job.server, reduced)))
    });
    tokio::select! {
        reduction = work => reduction?,
        _ = stop.changed() => Ok(None),
    }
}

pub(in crate::lsp) fn stop(server: &Server) {
    server.reductions.stop.send_replace(());
}

/// A preview is reduced from the text and the `opt` that it had, whatever has changed since.
async fn job_of_run(server: &Server, run: &PassParams) -> Result<Job> {
    match run.preview.and_then(|id| server.previews.get(id)) {
        Some(previewed) => Ok(Job {
            server: server.clone(),
            snapshot: previewed.input.clone(),
            settings: previewed.settings.clone(),
            params: previewed.params.clone(),
        }),
        None => Job::new(server, run.clone()).await,
    }
}

/// Runs the step's pass on the module that the log shows before it.
async fn job_of_log(server: &Server, id: LogStepId) -> Result<Job> {
    let (kept, server) = (logs::find(server, id)?, server.clone());
    run_blocking(move |_| {
        let (uri, log) = &*kept;
        let input = log.input(id.index).map_err(errors::failed)?.ok_or_else(|| {
            errors::failed("The log lacks this step's input. -print-module-scope gives it.")
        })?;
        let snapshot =
            Snapshot::new(uri.clone(), None, Document::new(input), server.support().encoding);
        let pass = log.steps[id.index].pass.replace(" or ", ",");
        let params = super::params(&snapshot, &pass, None, true);
        Ok(Job { settings: server.settings(), server, snapshot, params })
    })
    .await?
}

fn of_run(
    job: &Job,
    params: &ReduceParams,
    progress: &Progress,
    cancel: &AtomicBool,
) -> Result<Reduction> {
    let reduced = attempt(job, params, progress, cancel).map_err(errors::failed_in_llvm)?;
    reduced.ok_or_else(|| {
        let code = params.code.as_deref().unwrap_or("finding");
        errors::failed(format!("Nothing to reduce: {} gives no {code} now.", job.params.pass))
    })
}

/// A log does not say which LLVM wrote it. Unless one is set, the newest that has the finding is taken.
fn of_log(
    job: &Job,
    params: &ReduceParams,
    progress: &Progress,
    cancel: &AtomicBool,
) -> Result<Reduction> {
    let chosen = job.server.opt_settings(&job.settings, Some(&job.params.uri));
    let mut candidates = if chosen.opt.is_none() { Opt::all() } else { Vec::new() };
    candidates.dedup_by(|one, other| one.version() == other.version());
    if candidates.is_empty() {
        candidates.push(chosen.find().map_err(errors::failed_in_llvm)?);
    }
    let mut answers = Vec::new();
    for opt in candidates {
        let mut settings = Settings::clone(&job.settings);
        settings.opt = opt.path().to_string_lossy().into();
        let job = Job { settings: Arc::new(settings), ..job.clone() };
        match attempt(&job, params, progress, cancel) {
            Ok(Some(reduced)) => return Ok(reduced),
            Ok(None) => answers.push(format!("{} does not have it", opt.engine())),
            Err(Error::Cancelled) => return Err(errors::failed(Error::Cancelled)),
            Err(why) => answers.push(why.to_string().lines().next().unwrap_or_default().into()),
        }
    }
    Err(errors::failed_in_llvm(format!(
        "The finding does not come back when opt runs {} on this step's input. The log may be of \
         another build, or of a pass with other parameters. {}.",
        job.params.pass,
        answers.join("; "),
    )))
}

/// First on the finding's own function, and then on all that the pass ran on.
fn attempt(
    job: &Job,
    ReduceParams { code, function, .. }: &ReduceParams,
    progress: &Progress,
    cancel: &AtomicBool,
) -> std::result::Result<Option<Reduction>, Error> {
    let (document, solver) = (&job.snapshot.document, job.settings.find_solver()?);
    let phiscope = std::env::current_exe()
        .map_err(|why| Error::Refused(format!("cannot find phiscope's own program: {why}")))?;
    let options = Options {
        code: code.as_deref(),
        proving: Proving { solver: solver.as_ref(), ..Proving::default() },
        time_limit: TIME_LIMIT,
        settings: &job.server.opt_settings(&job.settings, Some(&job.params.uri)),
        phiscope: &phiscope,
        progress: &|step| progress.say(words(step), None),
    };
    // A pass may have made the function, as `coro-split` does.
    let own = function.as_deref().map(|name| preview::function_named(document, name));
    let own = own.filter(|&name| document.module().global(name).is_some_and(|it| it.is_definition));
    job.run_here(cancel, |_, request| {
        let narrow = own.filter(|_| own != request.function).map(Some);
        for function in narrow.into_iter().chain([request.function]) {
            let case = reduce::reduce(document, &PassRequest { function, ..*request }, &options)?;
            if case.is_some() {
                return Ok(case);
            }
        }
        Ok(None)
    })
}

/// They follow the title "Reducing".
fn words(step: reduce::Progress) -> String {
    match step {
        reduce::Progress::Reducing { lines } => format!("{} so far", counted(lines as u64, "line")),
        _ => step.to_string().to_lowercase(),
    }
}

fn show(server: &Server, case: Reduction) -> protocol::Reduction {
    let case = Arc::new(case);
    let content = protocol::Reduction {
        id: server.reductions.done.add(case.clone()),
        summary: case.summary(),
        message: case.message.clone(),
        output: case.output.clone(),
        command: case.command.clone(),
    };
    if server.support().views {
        server.notify::<ShowReduction>(content.clone());
    } else {
        let message = format!("{}. To repeat it: {}", content.summary, case.command);
        server.show_text(MessageType::INFO, message, "reduced", "ll", case.output.clone());
    }
    content
}

pub(in crate::lsp) async fn write_report(
    server: &Server,
    ReductionId { id }: ReductionId,
) -> Result<String> {
    let gone = || errors::failed("This case is no longer available. Reduce the finding again.");
    let (case, settings) = (server.reductions.done.get(id).ok_or_else(gone)?, server.settings());
    let _progress = server.progress("Trying the case on your other LLVMs");
    let write = move |cancel: &_| case.report(&settings.limits(cancel));
    let text = run_blocking(write).await?;
    let file = NewFile { language: Language::Markdown, text: text.clone() };
    server.show_new_file("The report. Nothing has been sent anywhere.".into(), "report", file);
    Ok(text)
}
