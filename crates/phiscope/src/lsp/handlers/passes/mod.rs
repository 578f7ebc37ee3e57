//! Running passes: to preview one, to apply it, or to step through a pipeline.

mod against;
mod apply;
mod checking;
mod job;
mod lenses;
pub(super) mod logs;
pub(super) mod reduce;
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

/// What can follow the last results on this text. A client with views has buttons instead.
pub(super) fn follow_ups(server: &Server, snapshot: &Snapshot) -> Vec<Command> {
    if server.support().views {
        return Vec::new();
    }
    let run = server.previews.last_of(snapshot).map(|(_, result)| result.params.clone());
    let run = run.filter(|run| run.engine.is_some() && run.pass != regenerate::SCRIPT);
    let compare = run.map(|run| {
        let title = format!("Compare {} with another LLVM…", run.pass);
        command::with(title, command::COMPARE_BUILDS, &CompareParams { run, against: None })
    });
    reduce::offers(server, snapshot).into_iter().chain(compare).collect()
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
