//! Shows previews and steps: in the client's own views, or else as a read-only diff.

use db::Document;
use ir::Name;
use preview::{Excerpt, Preview};
use tower_lsp::jsonrpc::Result;
use tower_lsp::lsp_types::notification::Notification;
use tower_lsp::lsp_types::{Diagnostic, MessageType, Range, Url};

use super::job::Job;
use super::{checking, remarks};
use crate::lsp::previews::PassResult;
use crate::lsp::protocol::{self, FindingSource, PassParams, ReduceParams, ShowPreview, ShowSteps};
use crate::lsp::server::run_blocking;
use crate::lsp::snapshot::unique_id;
use crate::lsp::{Server, Snapshot, errors};

const MAX_PAIRED_FUNCTIONS: usize = 20;

/// A verdict ready to be sent.
pub(super) struct Report<T> {
    /// For a client with views of its own.
    pub(super) content: T,
    pub(super) kind: MessageType,
    pub(super) message: String,
    /// For any other client; `None` if the message says it all.
    pub(super) document: Option<String>,
}

pub(in crate::lsp) async fn preview(
    server: &Server,
    params: PassParams,
) -> Result<protocol::Preview> {
    let job = Job::new(server, params).await?;
    let preview = job.preview().await?;
    present(job, preview).await
}

/// Shows `preview` at once, and again as slower checks add to the verdict.
pub(super) async fn present(job: Job, preview: Preview) -> Result<protocol::Preview> {
    let (id, is_pending) = (unique_id(), checking::is_pending(&job, &preview));
    let worker = job.clone();
    let first = move |_: &_| {
        let Job { server, snapshot, params, .. } = &worker;
        // A client with views puts them on the diff, if there is one.
        let is_in_file = !server.support().views || preview.edits.is_empty();
        let function = params.function.as_ref();
        let function = function.map(|name| preview::function_named(&snapshot.document, name));
        remarks::annotate(server, snapshot, function, preview.remarks().filter(|_| is_in_file));
        (record(&worker, &preview, id, is_pending), preview)
    };
    let (report, preview) = run_blocking(first).await?;
    let content = report.content.clone();
    if content.skipped_optnone && !content.changed && !job.server.support().views {
        tokio::spawn(async move {
            if let Some(job) = job.ask_to_ignore_optnone(report.message).await {
                preview_later(job);
            }
        });
        return Ok(content);
    }
    job.server.previews.being_checked.send_replace(Some(id));
    let shown = content.clone();
    tokio::spawn(async move {
        job.send::<ShowPreview>(report).await;
        if is_pending {
            checking::check(job, preview, shown).await;
        }
    });
    Ok(content)
}

/// Gives the previewed change as a file. A client with views opens it itself.
pub(in crate::lsp) fn show_pair(
    server: &Server,
    protocol::PreviewId { id }: protocol::PreviewId,
) -> Result<String> {
    let result = server.previews.get(id).and_then(|result| result.pair.clone());
    let text = result.ok_or_else(|| {
        errors::failed("This preview is no longer available. Run the pass again.")
    })?;
    if !server.support().views {
        server.show_text(
            MessageType::INFO,
            "The change, as @src and @tgt.".into(),
            "pair",
            "ll",
            text.clone(),
        );
    }
    Ok(text)
}

/// For a preview that no request waits for.
fn preview_later(job: Job) {
    tokio::spawn(async move {
        let server = job.server.clone();
        if let Err(error) = async { present(job.clone(), job.preview().await?).await }.await {
            server.tell(MessageType::ERROR, error.message.into());
        }
    });
}

/// Keeps the preview for Apply, and describes it.
pub(super) fn record(
    job: &Job,
    preview: &Preview,
    id: u64,
    is_pending: bool,
) -> Report<protocol::Preview> {
    let pair = match job.server.previews.get(id) {
        Some(earlier) => earlier.pair.clone(),
        // Copying every function of a large module would hold up the diff.
        None if preview.functions.len() > MAX_PAIRED_FUNCTIONS => None,
        None => preview.as_pair(),
    };
    let has_pair = pair.is_some();
    job.server.previews.remember(id, PassResult { pair, ..job.result(preview) });
    let excerpt = preview.excerpt();
    let params = PassParams { preview: Some(id), ..job.params.clone() };
    let source = FindingSource::Run(params.clone());
    let (findings, reduce) =
        findings(&job.server, &job.snapshot.uri, &excerpt, None, Some(&source));
    job.server.reductions.offer(&job.snapshot.uri, &reduce);
    let content = protocol::Preview {
        id,
        params,
        engine: preview.engine.clone(),
        changed: !preview.edits.is_empty(),
        findings,
        reduce,
        untested: job.untested(preview, &excerpt),
        remarks: remarks::of_preview(&job.snapshot, preview, &excerpt),
        has_pair,
        before: excerpt.before,
        after: excerpt.after,
        other_after: excerpt.other,
        broken: preview.is_broken(),
        whole_file: preview.whole_file.is_some(),
        summary: preview.summary(),
        notes: crate::report::notes_without_remarks(preview),
        skipped_optnone: preview.skipped_optnone(),
        pending: is_pending,
    };
    let is_short = crate::report::notes(preview).iter().all(|note| !note.contains('\n'));
    let fits_in_message = preview.edits.is_empty() && preview.findings.is_empty() && is_short;
    let document = (!fits_in_message && !job.server.support().views)
        .then(|| crate::transcript::preview(&job.snapshot.file_name(), preview));
    Report { content, kind: message_type(preview), message: message(preview), document }
}

pub(super) fn message_type(preview: &Preview) -> MessageType {
    if preview.findings.is_empty() { MessageType::INFO } else { MessageType::WARNING }
}

/// The summary; and if there is no result to look at, why not.
pub(super) fn message(preview: &Preview) -> String {
    let notes = crate::report::notes(preview);
    let reasons = preview.findings.iter().map(|finding| &finding.message).chain(&notes);
    let reasons =
        reasons.filter(|_| preview.edits.is_empty()).filter_map(|reason| reason.lines().next());
    reasons.fold(format!("{}.", preview.summary()), |message, reason| format!("{message} {reason}"))
}

pub(in crate::lsp) async fn steps(server: &Server, params: PassParams) -> Result<protocol::Steps> {
    let job = Job::new(server, params).await?;
    let report = job.run(|job, request| {
        let steps = preview::steps(&job.snapshot.document, request, &preview::Proving::default())?;
        let (uri, source) = (&job.snapshot.uri, FindingSource::Run(job.params.clone()));
        let step = |step| describe_step(&job.server, uri, step, Some(&source));
        let content = protocol::Steps {
            params: job.params.clone(),
            engine: steps.engine.clone(),
            summary: steps.summary(),
            unchanged: steps.unchanged,
            blamed: steps.blamed(),
            steps: steps.steps.iter().map(step).collect(),
        };
        job.server.reductions.offer(uri, content.steps.iter().flat_map(|step| &step.reduce));
        let kind = steps.blamed().map_or(MessageType::INFO, |_| MessageType::WARNING);
        let document = (!job.server.support().views).then(|| crate::transcript::steps(&steps));
        Ok(Report { content, kind, message: steps.summary(), document })
    });
    let report = report.await?;
    let content = report.content.clone();
    tokio::spawn(async move { job.send::<ShowSteps>(report).await });
    Ok(content)
}

pub(super) fn describe_step(
    server: &Server,
    uri: &Url,
    step: &preview::Step,
    source: Option<&FindingSource>,
) -> protocol::Step {
    let (findings, reduce) = findings(server, uri, &step.change, step.function, source);
    protocol::Step {
        pass: step.pass.clone(),
        function: step.function.map(|name| name.to_string()),
        before: step.change.before.clone(),
        after: step.change.after.clone(),
        findings,
        reduce,
        notes: crate::report::verdicts::notes(&step.functions),
    }
}

/// With what reduces each, if they have a `source`. `function` is for one that has no place.
fn findings(
    server: &Server,
    uri: &Url,
    excerpt: &Excerpt,
    function: Option<Name>,
    source: Option<&FindingSource>,
) -> (Vec<Diagnostic>, Vec<ReduceParams>) {
    if excerpt.findings.is_empty() {
        return Default::default();
    }
    let document = Document::new(excerpt.after.clone());
    let after = Snapshot::new(uri.clone(), None, document, server.support().encoding);
    let reduction = |finding: &diagnostics::Diagnostic| {
        let place = Some(finding.span).filter(|span| !span.is_empty());
        let own = place.and_then(|span| ide::function_at(&after.document, span.start));
        let function = own.or(function).map(|name| name.to_string());
        Some(ReduceParams { source: source?.clone(), code: Some(finding.code.into()), function })
    };
    let all = excerpt.findings.iter();
    let shown = all.clone().map(|finding| server.lsp_diagnostic(&after, finding));
    (shown.collect(), all.filter_map(reduction).collect())
}

impl Job {
    /// None where only a part of the file is shown, since the blocks' places are in the whole.
    fn untested(&self, preview: &Preview, excerpt: &Excerpt) -> Vec<Range> {
        let after = Snapshot { document: preview.after.clone(), ..self.snapshot.clone() };
        let functions = preview
            .functions
            .iter()
            .filter(|_| excerpt.after.len() == preview.after.len() as usize);
        functions.flat_map(|it| it.untested_blocks()).map(|block| after.range(block.span)).collect()
    }

    pub(super) async fn send<N: Notification>(&self, report: Report<N::Params>) {
        let Report { content, kind, message, document } = report;
        if self.server.support().views {
            return self.server.client.send_notification::<N>(content).await;
        }
        match document {
            Some(text) => self.server.show_text(kind, message, &self.params.pass, "diff", text),
            None => self.server.tell(kind, message),
        }
    }
}
