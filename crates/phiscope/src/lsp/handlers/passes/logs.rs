//! The steps in a compiler's log.

use std::io::{self, BufRead, BufReader};
use std::sync::Arc;

use preview::{Log, LogRequest};
use toolchain::Opt;
use tower_lsp::jsonrpc::Result;
use tower_lsp::lsp_types::{CodeLens, Command, MessageType, ProgressToken, Range, Url};

use super::show::describe_step;
use crate::lsp::files::open_regular_file;
use crate::lsp::protocol::{
    self, FindingSource, LogEntry, LogParams, LogStepId, ShowLogSteps, command,
};
use crate::lsp::server::run_blocking;
use crate::lsp::{Server, Snapshot, errors};

/// A client without views gets a line for each step of a longer log, and only the blamed diff.
const MOST_STEPS_IN_FULL: usize = 2000;

/// For a log that the editor takes for IR, such as one saved as `.ll`.
pub(in crate::lsp) fn lenses(_: &Server, snapshot: &Snapshot) -> Vec<CodeLens> {
    let lens = |command| CodeLens { range: Range::default(), command: Some(command), data: None };
    offer(snapshot).map(lens).into_iter().collect()
}

pub(in crate::lsp) fn offer(snapshot: &Snapshot) -> Option<Command> {
    toolchain::is_log(&snapshot.document.head()).then(|| {
        let params = LogParams { uri: snapshot.uri.clone(), text: None, function: None };
        command::with("Step through this log".into(), command::READ_LOG, &params)
    })
}

pub(in crate::lsp) async fn read(
    server: &Server,
    LogParams { uri, text, function }: LogParams,
    token: Option<ProgressToken>,
) -> Result<protocol::LogSummary> {
    let (open, server) = (server.open_snapshot(&uri), server.clone());
    let progress = server.progress_of(token, "Reading the log");
    run_blocking(move |cancel| {
        let text = text.or_else(|| Some(open?.document.text().into_owned()));
        let (input, length): (Box<dyn BufRead>, u64) = match &text {
            Some(text) => (Box::new(text.as_bytes()), text.len() as u64),
            None => {
                let (file, length) = open_regular_file(&uri)?;
                (Box::new(BufReader::with_capacity(1 << 20, file)), length)
            }
        };
        let settings = server.settings();
        let chosen = server.opt_settings(&settings, Some(&uri));
        // It only names the passes, and the newest knows the most.
        let opt = if chosen.opt.is_some() { chosen.find().ok() } else { Opt::newest() };
        let report = |read: u64| {
            let percentage = (read * 100).checked_div(length).unwrap_or(0).min(100);
            progress.say(
                format!("{percentage}% of {} MB", length.div_ceil(1 << 20)),
                Some(percentage as u32),
            );
        };
        let request = LogRequest {
            function: function.as_deref(),
            opt: opt.as_ref(),
            limits: settings.limits(cancel),
            progress: &report,
        };
        let log = preview::steps_in_log(input, &request).map_err(errors::failed)?;
        show(&server, uri, log)
    })
    .await?
}

fn show(server: &Server, uri: Url, log: Log) -> Result<protocol::LogSummary> {
    let kept = Arc::new((uri, log));
    let (id, (uri, log)) = (server.logs.add(kept.clone()), &*kept);
    let (summary, blamed) = (log.summary(), log.blamed());
    let entry = |(index, step): (usize, &preview::LogStep)| {
        let with_texts = || describe(server, &kept, LogStepId { log: id, index });
        let found = (!step.findings.is_empty()).then(with_texts).transpose()?;
        let (findings, reduce) = found.map(|it| (it.findings, it.reduce)).unwrap_or_default();
        Ok(LogEntry {
            pass: step.pass.clone(),
            function: step.function.map(|name| name.to_string()),
            findings,
            reduce,
            notes: crate::report::verdicts::notes(&step.functions),
        })
    };
    let steps: Vec<_> = log.steps.iter().enumerate().map(entry).collect::<Result<_>>()?;
    server.reductions.offer(uri, steps.iter().flat_map(|step| &step.reduce));
    if server.support().views {
        let (uri, summary) = (uri.clone(), summary.clone());
        server.notify::<ShowLogSteps>(protocol::Log { id, uri, summary, blamed, steps });
    } else {
        let (mut text, count) = (Vec::new(), log.steps.len());
        let in_full = count <= MOST_STEPS_IN_FULL;
        let step_at = |index| log.step(index).map_err(io::Error::other);
        crate::transcript::write_steps(&mut text, &summary, (count, step_at), blamed, in_full)
            .map_err(errors::failed)?;
        let kind = blamed.map_or(MessageType::INFO, |_| MessageType::WARNING);
        let text = String::from_utf8_lossy(&text).into_owned();
        server.show_text(kind, summary.clone(), "steps", "diff", text);
    }
    Ok(protocol::LogSummary { id, summary, blamed, count: log.steps.len() })
}

pub(in crate::lsp) async fn step(server: &Server, id: LogStepId) -> Result<protocol::Step> {
    let (kept, server) = (find(server, id)?, server.clone());
    run_blocking(move |_| describe(&server, &kept, id)).await?
}

fn describe(server: &Server, (uri, log): &(Url, Log), id: LogStepId) -> Result<protocol::Step> {
    let step = log.step(id.index).map_err(errors::failed)?;
    let source = log.steps[id.index].has_input().then_some(FindingSource::LogStep(id));
    Ok(describe_step(server, uri, &step, source.as_ref()))
}

/// The log that has this step, with its file.
pub(super) fn find(server: &Server, id: LogStepId) -> Result<Arc<(Url, Log)>> {
    let gone = || errors::failed("This step is no longer available. Read the log again.");
    server.logs.get(id.log).filter(|kept| id.index < kept.1.steps.len()).ok_or_else(gone)
}
