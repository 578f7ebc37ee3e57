//! Coroutine frames.

use tower_lsp::lsp_types::{CodeLens, Command};

use crate::lsp::{Server, Snapshot};

pub(super) fn lenses(server: &Server, snapshot: &Snapshot) -> Vec<CodeLens> {
    let document = &snapshot.document;
    let mut reports = preview::frames::frames(document, None);
    if reports.iter().any(|report| !report.is_split)
        && let Some(confirmation) = server.frame_confirmation(snapshot)
    {
        reports = preview::frames::frames(document, Some(&confirmation));
    }
    let lenses = reports.iter().filter_map(|report| {
        let command = Some(Command::new(report.title()?, String::new(), None));
        Some(CodeLens { range: snapshot.range(report.span), command, data: None })
    });
    lenses.collect()
}
