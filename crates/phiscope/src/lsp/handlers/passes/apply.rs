//! Applies a pass as one undoable edit, with the user's consent where that is needed.
//!
//! A result is only ever applied to the text that it was made from. One that has been previewed is
//! applied as it was shown, whatever has happened to `opt` or the settings since.

use std::sync::Arc;

use tower_lsp::jsonrpc::Result;
use tower_lsp::lsp_types::{MessageType, WorkspaceEdit};

use super::job::Job;
use super::show;
use crate::lsp::previews::{PassResult, Warning};
use crate::lsp::protocol::{Applied, PassParams};
use crate::lsp::{Server, errors};

pub(in crate::lsp) async fn apply(server: &Server, params: PassParams) -> Result<Applied> {
    let is_forced = params.force == Some(true);
    if let Some(id) = params.preview {
        let gone = || errors::failed("This preview is no longer available. Run the pass again.");
        let result = server.previews.get(id).ok_or_else(gone)?;
        return apply_previewed(server, &result, is_forced).await;
    }
    let mut job = Job::new(server, params).await?;
    if let Some(result) = job.previewed() {
        return apply_previewed(server, &result, is_forced).await;
    }

    let mut preview = job.preview().await?;
    if preview.edits.is_empty() && preview.skipped_optnone() {
        let Some(anyway) = job.ask_to_ignore_optnone(show::message(&preview)).await else {
            return Ok(Applied::default());
        };
        job = anyway;
        preview = job.preview().await?;
    }
    if preview.edits.is_empty() {
        server.tell(show::message_type(&preview), show::message(&preview));
        return Ok(Applied::default());
    }
    let result = job.result(&preview);
    if let Some(Warning { message, consent }) = result.warning.as_ref().filter(|_| !is_forced) {
        match server.ask(MessageType::WARNING, message.clone(), &["Show preview", consent]).await {
            Some(0) => return show::present(job, preview).await.map(|_| Applied::default()),
            Some(_) => {}
            None => return Ok(Applied::default()),
        }
    }
    write(server, &result).await
}

pub(super) async fn apply_previewed(
    server: &Server,
    result: &PassResult,
    is_forced: bool,
) -> Result<Applied> {
    if result.edits.is_empty() {
        return Err(errors::failed("This preview has no change to apply."));
    }
    if let Some(Warning { message, consent }) = result.warning.as_ref().filter(|_| !is_forced) {
        // No question is put about a result that would be refused anyway.
        edit(server, result).await?;
        if server.ask(MessageType::WARNING, message.clone(), &[consent]).await.is_none() {
            return Ok(Applied::default());
        }
    }
    write(server, result).await
}

async fn write(server: &Server, result: &PassResult) -> Result<Applied> {
    server.apply_edit(format!("Apply {}", result.params.pass), edit(server, result).await?).await
}

/// For the document as it is now, which may have been reopened, or edited and restored.
async fn edit(server: &Server, result: &PassResult) -> Result<WorkspaceEdit> {
    let current = server.snapshot(&result.input.uri).await?;
    if !current.has_same_text(&result.input) {
        return Err(errors::changed("The file has changed since the pass ran. Run it again."));
    }
    Ok(server.workspace_edit(&current, &result.edits))
}

/// `None` if the user has to be told or asked something first.
pub(in crate::lsp) async fn edit_without_asking(
    server: &Server,
    params: PassParams,
) -> Result<Option<WorkspaceEdit>> {
    let job = Job::new(server, params).await?;
    let result = match job.previewed() {
        Some(result) => result,
        None => match job.preview().await {
            Ok(preview) => Arc::new(job.result(&preview)),
            Err(_) => return Ok(None),
        },
    };
    if result.edits.is_empty() || result.warning.is_some() {
        return Ok(None);
    }
    edit(server, &result).await.map(Some)
}
