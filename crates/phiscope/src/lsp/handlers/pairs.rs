//! What a pair of `@src` and `@tgt` shows: its verdict, a counterexample's values, and flags.

use std::sync::atomic::AtomicBool;
use std::time::Duration;

use ide::Inlay;
use interpreter::Side;
use ir::{FileSpan, Symbol};
use preview::Verdict;
use toolchain::Limits;
use tower_lsp::lsp_types::{CodeAction, CodeActionKind, CodeLens, Command};

use crate::lsp::pairs::MAX_PAIRS;
use crate::lsp::{Server, Snapshot};
use crate::report::verdicts;

/// The list of code actions waits for these proofs.
const FLAGS_TIMEOUT: Duration = Duration::from_secs(3);

pub(super) fn lenses(server: &Server, snapshot: &Snapshot) -> Vec<CodeLens> {
    let (document, known) = (&snapshot.document, server.pairs.verdicts(snapshot));
    let lens = |(index, names): (usize, [ir::Name; 2])| {
        let verdict = match known.iter().find(|verdict| verdict.names == names) {
            Some(verdict) => verdicts::in_brief(verdict),
            None if index < MAX_PAIRS && snapshot.version.is_some() => "checking…".into(),
            None => "not checked here; run phiscope diff".into(),
        };
        let [source, target] = names;
        let command =
            Command::new(format!("@{source} to @{target}: {verdict}"), String::new(), None);
        let span = document.name_span(document.definition(Symbol::Global(target))?);
        Some(CodeLens { range: snapshot.range(span), command: Some(command), data: None })
    };
    preview::pairs(document).into_iter().enumerate().filter_map(lens).collect()
}

/// The values of each counterexample that are defined within `range`.
pub(super) fn values(server: &Server, snapshot: &Snapshot, range: FileSpan) -> Vec<Inlay> {
    let mut inlays = Vec::new();
    for pair in server.pairs.verdicts(snapshot) {
        let Verdict::Differs(_, _, values) = &pair.verdict else { continue };
        let shown = values.iter().flatten().filter(|value| range.touches(value.span.start));
        inlays.extend(shown.map(|it| ide::value_of(&snapshot.document, it.span, &it.value)));
    }
    inlays
}

/// For the proved pair at `offset`: each flag that `@tgt` could gain, or `@src` could lose.
pub(super) fn flag_actions(
    server: &Server,
    snapshot: &Snapshot,
    offset: u32,
    cancel: &AtomicBool,
) -> Vec<CodeAction> {
    let known = server.pairs.verdicts(snapshot);
    let pair = known.iter().find(|pair| {
        matches!(pair.verdict, Verdict::Proved)
            && ide::function_at(&snapshot.document, offset)
                .is_some_and(|it| pair.names.contains(&it))
    });
    let Some(names) = pair.map(|pair| pair.names) else { return Vec::new() };
    let action = |change: preview::FlagChange| {
        let preview::FlagChange { side, flag, instruction, edit } = change;
        CodeAction {
            title: match side {
                Side::Before => format!(
                    "Remove {flag} from {instruction} in @{}: the proof does not need it",
                    names[0]
                ),
                Side::After => {
                    format!("Add {flag} to {instruction} in @{}: the proof still holds", names[1])
                }
            },
            kind: Some(CodeActionKind::REFACTOR_REWRITE),
            edit: Some(server.workspace_edit(snapshot, &[edit])),
            ..CodeAction::default()
        }
    };
    let limits = Limits { timeout: FLAGS_TIMEOUT, cancel };
    preview::flags(&snapshot.document, names, &limits)
        .unwrap_or_default()
        .into_iter()
        .map(action)
        .collect()
}
