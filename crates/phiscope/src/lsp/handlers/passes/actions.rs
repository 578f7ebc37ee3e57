//! The list of code actions. No pass runs until one of them is chosen.

use ide::{Action, Effect};
use tower_lsp::jsonrpc::Result;
use tower_lsp::lsp_types::{
    CodeAction, CodeActionKind, CodeActionOrCommand, CodeActionParams, CodeActionResponse,
    CodeActionTriggerKind,
};

use super::{APPLY, Job, PREVIEW, PassParams, apply};
use crate::lsp::server::run_blocking;
use crate::lsp::{Server, Snapshot};

pub(in crate::lsp) async fn code_actions(
    server: &Server,
    params: CodeActionParams,
) -> Result<Option<CodeActionResponse>> {
    let snapshot = server.snapshot(&params.text_document.uri)?;
    let diagnostics = server.diagnostics(&snapshot).await?;
    let server = server.clone();
    run_blocking(move |_| {
        let settings = server.settings();
        // Offered unasked, opt's passes would put a light bulb on every line.
        let is_unasked = params.context.trigger_kind == Some(CodeActionTriggerKind::AUTOMATIC);
        let pipelines = if is_unasked { &[] } else { &settings.passes[..] };
        let is_wanted = |action: &Action<'_>| {
            let kind = format!("{}.", kind(action).as_str());
            let mut only = params.context.only.iter().flatten().peekable();
            only.peek().is_none()
                || only.any(|it| {
                    it.as_str().is_empty() || kind.starts_with(&format!("{}.", it.as_str()))
                })
        };
        let actions =
            ide::actions(&snapshot.document, snapshot.span(params.range), &diagnostics, pipelines);
        let convert = |action| CodeActionOrCommand::CodeAction(convert(&server, &snapshot, action));
        Some(actions.into_iter().filter(is_wanted).map(convert).collect())
    })
    .await
}

fn kind(action: &Action<'_>) -> CodeActionKind {
    if action.diagnostic.is_some() {
        CodeActionKind::QUICKFIX
    } else {
        CodeActionKind::REFACTOR_REWRITE
    }
}

fn convert(server: &Server, snapshot: &Snapshot, action: Action<'_>) -> CodeAction {
    let mut converted = CodeAction {
        title: action.title.clone(),
        kind: Some(kind(&action)),
        diagnostics: action
            .diagnostic
            .map(|diagnostic| vec![server.lsp_diagnostic(snapshot, diagnostic)]),
        is_preferred: action.is_preferred.then_some(true),
        ..CodeAction::default()
    };
    match action.effect {
        Effect::Edit(edits) => converted.edit = Some(server.workspace_edit(snapshot, edits)),
        Effect::Pass { pass, function, uses_opt, is_preview } => {
            let params = PassParams::new(snapshot, pass, Some(function), uses_opt);
            if is_preview || !resolves_edits(server) {
                converted.command =
                    Some(params.command(action.title, if is_preview { PREVIEW } else { APPLY }));
            }
            converted.data = (!is_preview).then(|| params.to_json());
        }
    }
    converted
}

fn resolves_edits(server: &Server) -> bool {
    let capability =
        server.capabilities().text_document.as_ref().and_then(|it| it.code_action.as_ref());
    let support = capability.and_then(|it| it.resolve_support.as_ref());
    support.is_some_and(|it| it.properties.iter().any(|property| property == "edit"))
}

/// Editors also resolve an action that is merely highlighted, so this must not ask anything.
pub(in crate::lsp) async fn resolve(server: &Server, mut action: CodeAction) -> Result<CodeAction> {
    if action.data.is_none() {
        return Ok(action);
    }
    let job = Job::new(server, PassParams::parse(action.data.clone())?)?;
    let preview = job.preview().await?;
    job.check_is_current()?;
    if preview.edits.is_empty() || apply::objection(&preview).is_some() {
        action.command = Some(job.params.command(action.title.clone(), APPLY));
    } else {
        action.command = None;
        action.edit = Some(server.workspace_edit(&job.snapshot, &preview.edits));
    }
    Ok(action)
}
