//! Running passes: to preview one, to apply it, or to step through a pipeline.

mod apply;
mod checking;
mod job;
mod lenses;
mod regenerate;
mod show;

use ir::Name;

pub(super) use self::apply::{apply, edit_without_asking};
pub(super) use self::checking::stop_checking;
pub(super) use self::lenses::run_lines;
pub(super) use self::regenerate::update_checks;
pub(super) use self::show::{preview, show_pair, steps};
use crate::lsp::Snapshot;
use crate::lsp::protocol::{Engine, PassParams};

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
