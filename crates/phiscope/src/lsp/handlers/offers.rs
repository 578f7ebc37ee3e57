//! The code actions that mend nothing, and so are listed only when the user asks for the list.

use tower_lsp::lsp_types::{CodeAction, CodeActionKind};

use super::{analyses, extract, passes};
use crate::lsp::protocol::command;
use crate::lsp::{Server, Snapshot};

pub(super) fn actions(server: &Server, snapshot: &Snapshot, offset: u32) -> Vec<CodeAction> {
    let rewrite = |it| command::action(it, CodeActionKind::REFACTOR_REWRITE);
    let follow_ups = passes::follow_ups(server, snapshot);
    if let Some(read) = passes::logs::offer(snapshot) {
        return [read].into_iter().chain(follow_ups).map(rewrite).collect();
    }
    let questions = analyses::offers(server, snapshot, offset).into_iter();
    let questions = questions.chain(follow_ups).map(rewrite);
    let extractions = extract::offers(snapshot, offset).into_iter();
    questions
        .chain(extractions.map(|it| command::action(it, CodeActionKind::REFACTOR_EXTRACT)))
        .collect()
}
