//! Renaming, of an external symbol in every module that shares it.

use edit::FileEdit;
use ide::Sharing;
use ir::Name;
use tower_lsp::jsonrpc::Result;
use tower_lsp::lsp_types::*;

use crate::lsp::modules::{Module, Workspace};
use crate::lsp::{Server, Snapshot, errors};

/// How many files a message names.
const MOST_NAMED: usize = 5;

pub(super) async fn prepare(
    server: &Server,
    params: TextDocumentPositionParams,
) -> Result<Option<PrepareRenameResponse>> {
    let answer = server.at(params, |snapshot, offset| {
        let span = ide::prepare_rename(&snapshot.document, offset)?;
        Some(PrepareRenameResponse::Range(snapshot.range(span)))
    });
    answer.await
}

pub(super) async fn rename(server: &Server, params: RenameParams) -> Result<Option<WorkspaceEdit>> {
    let RenameParams { text_document_position: place, new_name, .. } = params;
    let answer = server.with_workspace(&place.text_document.uri, move |whole, workspace| {
        let offset = whole.offset(place.position);
        let snapshot = whole.module_at(offset);
        let edits = ide::rename(&snapshot.document, offset, &new_name).map_err(errors::failed)?;
        let mut edit = workspace.server.workspace_edit(&snapshot, &edits);
        let old = ide::external_at(&snapshot.document, offset).filter(|_| !edits.is_empty());
        if let Some(old) = old
            && let Some(modules) = workspace.modules_around(whole)?
        {
            for other in rename_elsewhere(workspace, &modules, old, &new_name)? {
                merge(&mut edit, other);
            }
        }
        Ok(Some(edit))
    });
    answer.await
}

/// The edits of the modules after the first. Tells the user which of them change and which do not.
fn rename_elsewhere(
    workspace: &Workspace<'_>,
    modules: &[Module],
    old: Name,
    written: &str,
) -> Result<Vec<WorkspaceEdit>> {
    let new = ide::read_name(written, '@').map_err(errors::failed)?;
    let all: Vec<_> = modules.iter().map(Module::linkable).collect();
    let sharing = Sharing::of(&all, old);
    let names = |indices: &[usize]| {
        let named = indices.iter().take(MOST_NAMED).map(|&it| workspace.name(&modules[it]));
        let more = indices.len().checked_sub(MOST_NAMED).filter(|&more| more > 0);
        named.chain(more.map(|more| format!("and {more} more"))).collect::<Vec<_>>().join(", ")
    };
    let mut notes = Vec::new();
    if let Some(other) = sharing.clash(&all, new) {
        let clash = format!("`@{new}` is already an external name in {}.", names(&[other]));
        if sharing.modules.len() > 1 || ide::is_part_of_program(&all) {
            return Err(errors::failed(clash));
        }
        notes.push(clash);
    }
    let refuse = |index, why: &str| errors::failed(format!("In {}: {why}", names(&[index])));
    let read = |index: usize| {
        let snapshot = workspace.snapshot(&modules[index])?;
        snapshot.ok_or_else(|| refuse(index, "It is too large or unreadable. Open it first."))
    };
    let others = &sharing.modules[1..];
    let (mut edits, mut changed, mut different) = (Vec::new(), Vec::new(), Vec::new());
    match sharing.definition.map(read).transpose()? {
        _ if others.is_empty() => {}
        // Nothing shows that the other declarations are of the same program.
        None => {
            notes.push(format!("`@{old}` stays in {}, since no file defines it.", names(others)))
        }
        Some(defining) => {
            let differs =
                |it: &Snapshot| diagnostics::disagrees_on(old, &it.document, &defining.document);
            let is_foreign = differs(&read(0)?);
            for &index in others {
                match (!is_foreign).then(|| read(index)).transpose()?.filter(|it| !differs(it)) {
                    Some(snapshot) => {
                        let own = rename_in(&snapshot, old, written);
                        let own = own.map_err(|why| refuse(index, &why))?;
                        edits.push(workspace.server.workspace_edit(&snapshot, &own));
                        changed.push(index);
                    }
                    None => different.push(index),
                }
            }
        }
    }

    let renamed = || [0].iter().chain(&changed).map(|&it| &modules[it]);
    let mut checking = Vec::new();
    for (index, test) in modules.iter().enumerate().skip(1) {
        if test.runs_on_any(renamed())
            && workspace.snapshot(test)?.is_some_and(|it| only_speaks_of(&it.document, old))
        {
            checking.push(index);
        }
    }
    if !checking.is_empty() {
        notes.push(format!("`{old}` stays in the CHECK or RUN lines of {}.", names(&checking)));
    }
    if !different.is_empty() {
        let files = names(&different);
        notes.push(format!("`@{old}` stays in {files}, since a declaration does not match."));
    }
    if !sharing.ambiguous.is_empty() {
        let files = names(&sharing.ambiguous);
        notes.push(format!("`@{old}` stays in {files}, since several files define it."));
    }
    let kind = if notes.is_empty() { MessageType::INFO } else { MessageType::WARNING };
    if !changed.is_empty() {
        notes.insert(0, format!("Renaming `@{old}` also changes {}.", names(&changed)));
    }
    if !notes.is_empty() {
        workspace.server.tell(kind, notes.join(" "));
    }
    Ok(edits)
}

/// Whether the name is a word of the text, but no global of the module.
fn only_speaks_of(document: &db::Document, name: Name) -> bool {
    let (text, word) = (document.text(), name.to_string());
    let is_in_word = |it: char| it.is_alphanumeric() || it == '_';
    let stands_alone = |(start, _)| {
        !text[..start].ends_with(is_in_word) && !text[start + word.len()..].starts_with(is_in_word)
    };
    document.module().global(name).is_none() && text.match_indices(&word).any(stands_alone)
}

fn rename_in(
    snapshot: &Snapshot,
    old: Name,
    written: &str,
) -> std::result::Result<Vec<FileEdit>, String> {
    // The editor would open and save it, and lose them.
    if snapshot.version.is_none() && snapshot.document.text().contains('\u{fffd}') {
        return Err("It has bytes that are not UTF-8. Open it first.".into());
    }
    let offset = ide::external_offset(&snapshot.document, old);
    ide::rename(&snapshot.document, offset.ok_or("It has just changed. Try again.")?, written)
}

/// Both are of different files, and in the one form that the client takes.
fn merge(edit: &mut WorkspaceEdit, other: WorkspaceEdit) {
    if let (Some(changes), Some(more)) = (&mut edit.changes, other.changes) {
        changes.extend(more);
    }
    if let (Some(DocumentChanges::Edits(changes)), Some(DocumentChanges::Edits(more))) =
        (&mut edit.document_changes, other.document_changes)
    {
        changes.extend(more);
    }
}
