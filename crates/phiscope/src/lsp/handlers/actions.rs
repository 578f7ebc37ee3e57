//! The list of code actions. No pass runs until one of them is chosen.

use ide::{Action, Effect};
use ir::Releases;
use tower_lsp::jsonrpc::{Error, Result};
use tower_lsp::lsp_types::{
    CodeAction, CodeActionContext, CodeActionKind, CodeActionOrCommand, CodeActionParams,
    CodeActionResponse, CodeActionTriggerKind, Command, MessageType, NumberOrString,
};

use super::{pairs, passes};
use crate::lsp::protocol::{self, Applied, FixParams, PassParams, UpgradeParams, command};
use crate::lsp::server::run_blocking;
use crate::lsp::{Server, Snapshot, errors, llvm_choice};

pub(super) async fn list(
    server: &Server,
    params: CodeActionParams,
) -> Result<Option<CodeActionResponse>> {
    let snapshot = server.snapshot(&params.text_document.uri).await?;
    let diagnostics = server.diagnostics(&snapshot).await?;
    let server = server.clone();
    run_blocking(move |cancel| {
        let (settings, context) = (server.settings(), &params.context);
        // Offered unasked, opt's passes would put a light bulb on every line.
        let is_unasked = context.trigger_kind == Some(CodeActionTriggerKind::AUTOMATIC);
        let pipelines = if is_unasked { &[] } else { &settings.passes[..] };
        let selection = snapshot.span(params.range);
        let actions = ide::actions(&snapshot.document, selection, &diagnostics, pipelines);
        let upgrade = ide::upgrade_action(&snapshot.document, selection, &diagnostics, !is_unasked);
        let actions = actions.into_iter().chain(upgrade);
        let actions = actions.filter_map(|action| convert(&server, &snapshot, action));
        let flags =
            (!is_unasked).then(|| pairs::flag_actions(&server, &snapshot, selection.start, cancel));
        let actions =
            flags.into_iter().flatten().chain(actions).chain(previewed_pair(&server, &snapshot));
        let of_test =
            (!is_unasked).then(|| super::tests::actions(&server, &snapshot, selection.start));
        let actions = actions.chain(of_test.into_iter().flatten());
        let on_request =
            (!is_unasked).then(|| super::offers::actions(&server, &snapshot, selection.start));
        let actions = actions.chain(on_request.into_iter().flatten());
        let wanted =
            another_llvm(context).into_iter().chain(actions).filter(|it| is_wanted(it, context));
        Some(wanted.filter_map(|action| for_client(&server, &snapshot, action)).collect())
    })
    .await
}

fn is_wanted(action: &CodeAction, context: &CodeActionContext) -> bool {
    let kind = format!("{}.", action.kind.as_ref().map_or("", CodeActionKind::as_str));
    let covers = |only: &CodeActionKind| {
        only.as_str().is_empty() || kind.starts_with(&format!("{}.", only.as_str()))
    };
    context.only.as_ref().is_none_or(|only| only.is_empty() || only.iter().any(covers))
}

/// What one LLVM rejects may be right for another.
fn another_llvm(context: &CodeActionContext) -> Option<CodeAction> {
    let code = Some(NumberOrString::String(diagnostics::findings::LLVM_VERIFIER.code.into()));
    let rejection = context.diagnostics.iter().find(|it| it.code == code)?;
    let title = String::from(llvm_choice::CHOOSE);
    Some(CodeAction {
        title: title.clone(),
        kind: Some(CodeActionKind::QUICKFIX),
        diagnostics: Some(vec![rejection.clone()]),
        command: Some(Command::new(title, command::SWITCH_LLVM.into(), None)),
        ..CodeAction::default()
    })
}

/// For the last preview of this text. A client with views has a button on the preview instead.
fn previewed_pair(server: &Server, snapshot: &Snapshot) -> Option<CodeAction> {
    let (id, result) = server.previews.last_of(snapshot).filter(|_| !server.support().views)?;
    result.pair.as_ref()?;
    let title = format!("Open the preview of {} as @src and @tgt", result.params.pass);
    Some(CodeAction {
        title: title.clone(),
        kind: Some(CodeActionKind::REFACTOR_REWRITE),
        command: Some(command::with(title, command::SHOW_PAIR, &protocol::PreviewId { id })),
        ..CodeAction::default()
    })
}

/// `None` if the client has no way to carry it out.
fn convert(server: &Server, snapshot: &Snapshot, action: Action<'_>) -> Option<CodeAction> {
    let support = server.support();
    let mut converted = CodeAction {
        title: action.title.clone(),
        kind: Some(match action.diagnostic {
            Some(_) => CodeActionKind::QUICKFIX,
            None => CodeActionKind::REFACTOR_REWRITE,
        }),
        diagnostics: action.diagnostic.map(|it| vec![server.lsp_diagnostic(snapshot, it)]),
        is_preferred: (action.is_preferred && support.preferred_actions).then_some(true),
        ..CodeAction::default()
    };
    match action.effect {
        Effect::Edit(edits) => converted.edit = Some(server.workspace_edit(snapshot, &edits)),
        Effect::Upgrade(llvm) => {
            let params = UpgradeParams { uri: snapshot.uri.clone(), llvm: Some(llvm) };
            let command = command::with(action.title, command::UPGRADE, &params);
            converted.command = Some(support.apply_edit.then_some(command)?);
        }
        Effect::Pass { pass, function, uses_opt, is_preview } => {
            let params = passes::params(snapshot, pass, Some(function), uses_opt);
            if is_preview {
                converted.command =
                    Some(command::with(action.title, command::PREVIEW_PASS, &params));
            } else if support.action_literals && support.resolves_edits {
                converted.data = Some(protocol::to_json(&params));
            } else if support.apply_edit {
                converted.command = Some(command::with(action.title, command::APPLY_PASS, &params));
            } else {
                return None;
            }
        }
    }
    Some(converted)
}

/// A client without code action literals takes only commands.
fn for_client(
    server: &Server,
    snapshot: &Snapshot,
    action: CodeAction,
) -> Option<CodeActionOrCommand> {
    if server.support().action_literals {
        return Some(action.into());
    }
    let Some(edit) = action.edit else { return action.command.map(Into::into) };
    let (uri, revision, title) = (snapshot.uri.clone(), snapshot.revision, action.title);
    let fix = FixParams { uri, revision, title: title.clone(), edit };
    server.support().apply_edit.then(|| command::with(title, command::APPLY_FIX, &fix).into())
}

pub(super) async fn apply_fix(server: &Server, fix: FixParams) -> Result<Applied> {
    if server.open_snapshot(&fix.uri).is_none_or(|open| open.revision != fix.revision) {
        return Err(errors::changed("The file has changed since this fix was offered."));
    }
    server.apply_edit(fix.title, fix.edit).await
}

/// Makes one undoable edit, and then tells what is left.
pub(super) async fn upgrade(server: &Server, params: UpgradeParams) -> Result<Applied> {
    let snapshot = server.snapshot(&params.uri).await?;
    let target = snapshot.document.module().dialect().target();
    let release = params.llvm.or(target).unwrap_or(Releases::CURRENT);
    Releases::parse_target(&release.to_string()).map_err(Error::invalid_params)?;
    let document = snapshot.document.clone();
    let upgrade = run_blocking(move |_| ::passes::upgrade::upgrade(&document, release)).await?;
    let current = server.snapshot(&params.uri).await?;
    if !current.has_same_text(&snapshot) {
        return Err(errors::changed("The file changed during the upgrade. Run it again."));
    }
    let mut applied = Applied::default();
    if !upgrade.edits.is_empty() {
        let edit = server.workspace_edit(&current, &upgrade.edits);
        applied = server.apply_edit(format!("Upgrade to LLVM {release}"), edit).await?;
        if !applied.applied {
            return Ok(applied);
        }
    }

    // Without a target release, the editor's own diagnostics would not show these errors.
    let notes = upgrade.notes.iter().map(|it| (it.offset, "note", &it.message));
    let errors = upgrade.errors.iter().map(|it| (it.span.start, "error", &it.message));
    let lines = errors.chain(notes).map(|(offset, kind, message)| {
        format!(
            "{}:{}: {kind}: {message}\n",
            current.file_name(),
            upgrade.result.line_of(offset) + 1
        )
    });
    let (kind, summary) = (MessageType::WARNING, upgrade.summary());
    match &lines.collect::<Vec<_>>()[..] {
        [] => server.tell(MessageType::INFO, summary),
        [only] => server.tell(kind, format!("{summary} {}", only.trim_end())),
        lines => server.show_text(kind, summary, "upgrade", "txt", lines.concat()),
    }
    Ok(applied)
}

/// Editors also resolve an action that is merely highlighted, and show no error of this request.
/// So whatever needs a word with the user is left to the command.
pub(super) async fn resolve(server: &Server, mut action: CodeAction) -> Result<CodeAction> {
    if action.data.is_none() {
        return Ok(action);
    }
    let params: PassParams = protocol::from_json(action.data.clone())?;
    action.edit = passes::edit_without_asking(server, params.clone()).await?;
    let apply = || command::with(action.title.clone(), command::APPLY_PASS, &params);
    action.command = action.edit.is_none().then(apply);
    Ok(action)
}
