//! Applies a pass as one undoable edit, with the user's consent where that is needed.

use preview::Preview;
use serde_json::{Value, json};
use tower_lsp::jsonrpc::Result;
use tower_lsp::lsp_types::request::ApplyWorkspaceEdit;
use tower_lsp::lsp_types::{ApplyWorkspaceEditParams, MessageActionItem, MessageType};

use super::{Job, show};
use crate::lsp::errors;

const SHOW_PREVIEW: &str = "Show preview";

pub(super) async fn apply(job: Job) -> Result<Value> {
    let preview = job.preview().await?;
    let applied = tokio::spawn(offer(job, preview)).await.map_err(|_| errors::panicked())??;
    Ok(json!({ "applied": applied }))
}

async fn offer(job: Job, preview: Preview) -> Result<bool> {
    job.check_is_current()?;
    let client = &job.server.client;
    if preview.edits.is_empty() {
        job.server.tell(show::message_type(&preview), show::message(&preview));
        return Ok(false);
    }
    if let Some((objection, consent)) = objection(&preview).filter(|_| !job.params.force) {
        let choice =
            |title: &str| MessageActionItem { title: title.into(), properties: <_>::default() };
        let choices = Some(vec![choice(SHOW_PREVIEW), choice(consent)]);
        let answer = client.show_message_request(MessageType::WARNING, objection, choices).await;
        match answer.ok().flatten().map(|choice| choice.title).as_deref() {
            Some(SHOW_PREVIEW) => return show::present(job, preview).await.map(|_| false),
            Some(title) if title == consent => job.check_is_current()?,
            _ => return Ok(false),
        }
    }
    let edit = job.server.workspace_edit(&job.snapshot, &preview.edits);
    let label = Some(format!("Apply {}", job.params.pass));
    Ok(client
        .send_request::<ApplyWorkspaceEdit>(ApplyWorkspaceEditParams { label, edit })
        .await?
        .applied)
}

/// Why the result must not be applied unasked, and the answer that overrides this.
pub(super) fn objection(preview: &Preview) -> Option<(String, &'static str)> {
    let whole_file = preview.whole_file.as_ref();
    let whole_file = whole_file
        .map(|why| format!("Applying it replaces the whole file and drops its comments: {why}."));
    if preview.is_broken() {
        let message = format!(
            "The result is broken: {}. {}",
            preview.summary(),
            whole_file.unwrap_or_default()
        );
        return Some((message.trim_end().into(), "Apply anyway"));
    }
    Some((format!("{}. {}", preview.summary(), whole_file?), "Replace the whole file"))
}
