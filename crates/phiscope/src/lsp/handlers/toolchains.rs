//! The user's LLVMs, and the passes of the one in use.

use std::sync::atomic::AtomicBool;

use toolchain::{Error, Opt};
use tower_lsp::jsonrpc::Result;

use crate::lsp::Server;
use crate::lsp::protocol::{Pass, Toolchain, ToolchainParams, Toolchains};
use crate::lsp::server::run_blocking;

/// Runs `work` with the `opt` that the file gets, or that there is without a file.
async fn with_opt<T: Send + 'static>(
    server: &Server,
    ToolchainParams { uri }: ToolchainParams,
    work: impl FnOnce(std::result::Result<Opt, Error>, &AtomicBool) -> T + Send + 'static,
) -> Result<T> {
    let snapshot = match uri {
        Some(uri) => Some(server.snapshot(&uri).await?),
        None => None,
    };
    let (server, settings) = (server.clone(), server.settings());
    run_blocking(move |cancel| {
        let opt = match snapshot {
            Some(snapshot) => server.opt_for(&snapshot, None, &settings, cancel),
            None => server.opt_settings(&settings, server.folders.all().first()).find(),
        };
        work(opt, cancel)
    })
    .await
}

pub(super) async fn list(server: &Server, params: ToolchainParams) -> Result<Toolchains> {
    let open = params.uri.as_ref().and_then(|uri| server.open_snapshot(uri));
    with_opt(server, params, move |active, _| {
        let describe = |opt: &Opt| Toolchain {
            path: opt.path().to_string_lossy().into(),
            version: opt.version().into(),
        };
        Toolchains {
            active: active.as_ref().ok().map(describe),
            problem: active.as_ref().err().map(Error::to_string),
            target: open.and_then(|it| it.document.module().dialect().target()),
            available: Opt::all().iter().map(describe).collect(),
        }
    })
    .await
}

pub(super) async fn passes(server: &Server, params: ToolchainParams) -> Result<Vec<Pass>> {
    let settings = server.settings();
    with_opt(server, params, move |opt, cancel| {
        let entry = |name: &str, engine: &str, description: &str| Pass {
            name: name.into(),
            engine: engine.into(),
            description: description.into(),
        };
        let builtin = passes::PASSES.iter().map(|it| entry(it.name, "builtin", it.description));
        let mut list: Vec<_> = builtin.collect();
        // `phiscope/toolchains` says why there is no opt.
        if let Ok(opt) = opt {
            let passes = opt.passes(&settings.limits(cancel)).unwrap_or_default();
            list.extend(passes.iter().map(|it| entry(&it.name, &opt.engine(), &it.description)));
        }
        list
    })
    .await
}
