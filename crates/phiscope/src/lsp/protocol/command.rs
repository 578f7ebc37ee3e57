//! The names of the server's commands.

use serde::Serialize;
use tower_lsp::lsp_types::{CodeAction, CodeActionKind, Command};

pub(crate) const PREVIEW_PASS: &str = "phiscope.previewPass";
pub(crate) const APPLY_PASS: &str = "phiscope.applyPass";
pub(crate) const SHOW_STEPS: &str = "phiscope.showSteps";
pub(crate) const SHOW_FRAME: &str = "phiscope.showFrame";
pub(crate) const SHOW_PAIR: &str = "phiscope.showPair";
pub(crate) const STOP_CHECKING: &str = "phiscope.stopChecking";
pub(crate) const RUN_TESTS: &str = "phiscope.runTests";
pub(crate) const UPDATE_CHECKS: &str = "phiscope.updateChecks";
pub(crate) const APPLY_FIX: &str = "phiscope.applyFix";
pub(crate) const UPGRADE: &str = "phiscope.upgrade";
pub(crate) const SWITCH_LLVM: &str = "phiscope.switchLlvm";
pub(crate) const COMPARE_BUILDS: &str = "phiscope.compareBuilds";
pub(crate) const ANNOTATE: &str = "phiscope.annotate";
pub(crate) const EXPLAIN_LOOP: &str = "phiscope.explainLoop";
pub(crate) const HIDE_HINTS: &str = "phiscope.hideHints";
pub(crate) const READ_LOG: &str = "phiscope.readLog";
pub(crate) const DISASSEMBLE: &str = "phiscope.disassemble";
pub(crate) const EXTRACT: &str = "phiscope.extract";
pub(crate) const REDUCE: &str = "phiscope.reduce";
pub(crate) const STOP_REDUCING: &str = "phiscope.stopReducing";
pub(crate) const WRITE_REPORT: &str = "phiscope.writeReport";

pub(crate) const ALL: &[&str] = &[
    PREVIEW_PASS,
    APPLY_PASS,
    SHOW_STEPS,
    SHOW_FRAME,
    SHOW_PAIR,
    STOP_CHECKING,
    RUN_TESTS,
    UPDATE_CHECKS,
    APPLY_FIX,
    UPGRADE,
    SWITCH_LLVM,
    COMPARE_BUILDS,
    ANNOTATE,
    EXPLAIN_LOOP,
    HIDE_HINTS,
    READ_LOG,
    DISASSEMBLE,
    EXTRACT,
    REDUCE,
    STOP_REDUCING,
    WRITE_REPORT,
];

/// For a lens or a code action.
pub(crate) fn with(title: String, name: &str, argument: &impl Serialize) -> Command {
    Command::new(title, name.into(), Some(vec![super::to_json(argument)]))
}

/// A code action that only runs `command`.
pub(crate) fn action(command: Command, kind: CodeActionKind) -> CodeAction {
    let title = command.title.clone();
    CodeAction { title, kind: Some(kind), command: Some(command), ..CodeAction::default() }
}
