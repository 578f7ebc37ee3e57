//! Running passes: to preview one, to apply it, or to step through a pipeline.

mod against;
mod apply;
mod checking;
mod job;
mod lenses;
pub(super) mod logs;
mod regenerate;
pub(super) mod remarks;
mod show;

use ir::Name;
use tower_lsp::lsp_types::Command;

pub(super) use self::against::compare;
pub(super) use self::apply::{apply, edit_without_asking};
pub(super) use self::checking::stop_checking;
pub(super) use self::lenses::run_lines;
pub(super) use self::regenerate::update_checks;
pub(super) use self::show::{preview, show_pair, steps};
use crate::lsp::protocol::{CompareParams, Engine, PassParams, command};
use crate::lsp::{Server, Snapshot};

/// What can follow the last preview of this text. A client with views has buttons instead.
pub(super) fn after_preview(server: &Server, snapshot: &Snapshot) -> Vec<Command> {
    let last = server.previews.last_of(snapshot).filter(|_| !server.support().views);
    let Some((_, result)) = last else { return Vec::new() };
    let run = &result.params;
    if run.engine.is_none() || run.pass == regenerate::SCRIPT {
        return Vec::new();
    }
    let title = format!("Compare {} with another LLVM…", run.pass);
    let compare = CompareParams { run: run.clone(), against: None };
    vec![command::with(title, command::COMPARE_BUILDS, &compare)]
}

/// For running `pass` on this version of the document.
pub(super) fn params(
    snapshot: &Snapshot,
    pass: &str,
    function: Option<Name>,
    uses_opt: bool,
) -> PassParams {
    PassParams {
        uri: snapshot.uri.clone(),
        pass: pass.into(),
        function: function.map(|name| name.to_string()),
        position: None,
        run_line: None,
        engine: uses_opt.then_some(Engine::Opt),
        version: snapshot.version,
        ignore_optnone: None,
        preview: None,
        force: None,
    }
}
