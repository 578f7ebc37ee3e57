//! Shows previews and steps: in the client's own views, or else as a read-only diff.

use std::sync::atomic::{AtomicU32, Ordering};

use db::Document;
use preview::{Excerpt, Preview};
use serde_json::{Value, json};
use tower_lsp::jsonrpc::Result;
use tower_lsp::lsp_types::notification::Notification;
use tower_lsp::lsp_types::{Diagnostic, MessageType, ShowDocumentParams};

use super::Job;
use crate::lsp::Snapshot;

macro_rules! notifications {
    ($($name:ident = $method:literal;)*) => {$(
        enum $name {}
        impl Notification for $name {
            type Params = Value;
            const METHOD: &str = $method;
        }
    )*};
}

notifications! {
    ShowPreview = "phiscope/showPreview";
    UpdatePreview = "phiscope/updatePreview";
    ShowSteps = "phiscope/showSteps";
}

/// A verdict ready to be sent.
struct Report {
    id: u32,
    json: Value,
    kind: MessageType,
    message: String,
    /// For a client without views of its own; `None` if the message says it all.
    document: Option<String>,
}

fn next_id() -> u32 {
    static NEXT: AtomicU32 = AtomicU32::new(1);
    NEXT.fetch_add(1, Ordering::Relaxed)
}

pub(super) async fn preview(job: Job) -> Result<Value> {
    let preview = job.preview().await?;
    present(job, preview).await
}

/// Shows `preview` at once, and again if repeating the pass changes the verdict.
pub(super) async fn present(job: Job, preview: Preview) -> Result<Value> {
    let (id, runs) = (next_id(), job.server.settings().runs);
    let is_pending = preview.can_repeat() && runs > 1;
    let worker = job.clone();
    let describe = move |_: &_| (describe(&worker, &preview, id, is_pending), preview);
    let (report, mut preview) = crate::lsp::server::run_blocking(describe).await?;
    let json = report.json.clone();
    tokio::spawn(async move {
        let shown = job.send::<ShowPreview>(report);
        if !is_pending {
            return shown.await;
        }
        let repeated = job.run(move |job, request| {
            let known = preview.findings.len();
            if let Err(error) = preview.repeat(request, runs) {
                preview.notes.push(format!("The pass could not be repeated: {error}"));
            }
            Ok((self::describe(job, &preview, id, false), preview.findings.len() > known))
        });
        if let ((), Ok((update, is_news))) = tokio::join!(shown, repeated)
            && (is_news || job.has_views())
        {
            job.send::<UpdatePreview>(Report { id: next_id(), ..update }).await;
        }
    });
    Ok(json)
}

fn describe(job: &Job, preview: &Preview, id: u32, is_pending: bool) -> Report {
    let excerpt = preview.excerpt();
    let mut json = json!({
        "id": id,
        "params": job.params.to_json(),
        "engine": preview.engine,
        "changed": !preview.edits.is_empty(),
        "before": excerpt.before,
        "after": excerpt.after,
        "broken": preview.is_broken(),
        "wholeFile": preview.whole_file.is_some(),
        "summary": preview.summary(),
        "notes": preview.notes,
        "findings": job.findings(&excerpt),
        "pending": is_pending,
    });
    if let Some(other) = &excerpt.other {
        json["otherAfter"] = other.as_str().into();
    }
    let is_short = preview.notes.iter().all(|note| !note.contains('\n'));
    let needs_document =
        !(preview.edits.is_empty() && preview.findings.is_empty() && is_short || job.has_views());
    let document =
        needs_document.then(|| crate::transcript::preview(&job.snapshot.file_name(), preview));
    Report { id, json, kind: message_type(preview), message: message(preview), document }
}

pub(super) fn message_type(preview: &Preview) -> MessageType {
    if preview.findings.is_empty() { MessageType::INFO } else { MessageType::WARNING }
}

/// The summary; and if there is no result to look at, why not.
pub(super) fn message(preview: &Preview) -> String {
    let reasons = preview.findings.iter().map(|finding| &finding.message).chain(&preview.notes);
    let reasons =
        reasons.filter(|_| preview.edits.is_empty()).filter_map(|reason| reason.lines().next());
    reasons.fold(format!("{}.", preview.summary()), |message, reason| format!("{message} {reason}"))
}

pub(super) async fn steps(job: Job) -> Result<Value> {
    let report = job.run(|job, request| {
        let steps = preview::steps(&job.snapshot.document, request)?;
        let step = |preview::Step { pass, change }: &preview::Step| {
            json!({ "pass": pass, "before": change.before, "after": change.after, "findings": job.findings(change) })
        };
        let mut json = json!({
            "params": job.params.to_json(),
            "engine": steps.engine,
            "summary": steps.summary(),
            "unchanged": steps.unchanged,
            "steps": steps.steps.iter().map(step).collect::<Vec<_>>(),
        });
        steps.blamed().into_iter().for_each(|index| json["blamed"] = index.into());
        let kind = steps.blamed().map_or(MessageType::INFO, |_| MessageType::WARNING);
        let document = (!job.has_views()).then(|| crate::transcript::steps(&steps));
        Ok(Report { id: next_id(), json, kind, message: steps.summary(), document })
    });
    let report = report.await?;
    let json = report.json.clone();
    tokio::spawn(async move { job.send::<ShowSteps>(report).await });
    Ok(json)
}

impl Job {
    fn has_views(&self) -> bool {
        self.server
            .capabilities()
            .experimental
            .as_ref()
            .is_some_and(|it| it["phiscope"]["views"] == true)
    }

    fn findings(&self, excerpt: &Excerpt) -> Vec<Diagnostic> {
        if excerpt.findings.is_empty() {
            return Vec::new();
        }
        let after =
            Snapshot { document: Document::new(excerpt.after.clone()), ..self.snapshot.clone() };
        excerpt.findings.iter().map(|finding| self.server.lsp_diagnostic(&after, finding)).collect()
    }

    async fn send<N: Notification<Params = Value>>(&self, report: Report) {
        let Report { id, json, kind, mut message, document } = report;
        let client = &self.server.client;
        if self.has_views() {
            return client.send_notification::<N>(json).await;
        }
        let pass: String = self.params.pass.chars().take(40).collect();
        let file =
            document.map(|text| self.server.scratch_file(&format!("{pass}.{id}.diff"), || text));
        let window = self.server.capabilities().window.as_ref();
        let can_show = window.and_then(|it| it.show_document.as_ref()).is_some_and(|it| it.support);
        match file {
            Some(Ok(uri)) if can_show => {
                self.server.tell(kind, message);
                let params = ShowDocumentParams {
                    uri,
                    external: None,
                    take_focus: Some(true),
                    selection: None,
                };
                // The message has the verdict, should the client decline.
                return drop(client.show_document(params).await);
            }
            Some(Ok(uri)) => {
                message +=
                    &format!(" The diff is in {}", uri.to_file_path().unwrap_or_default().display())
            }
            Some(Err(error)) => message += &format!(" The diff could not be written: {error}"),
            None => {}
        }
        self.server.tell(kind, message);
    }
}
