//! The user's LLVMs, and the passes of the one in use.

use toolchain::{Error, Opt};
use tower_lsp::jsonrpc::Result;

use crate::lsp::Server;
use crate::lsp::protocol::{Pass, Toolchain, ToolchainParams, Toolchains};
use crate::lsp::server::run_blocking;

pub(super) async fn list(server: &Server, _: ToolchainParams) -> Result<Toolchains> {
    let settings = server.settings();
    run_blocking(move |_| {
        let describe = |opt: &Opt| Toolchain {
            path: opt.path().to_string_lossy().into(),
            version: opt.version().into(),
        };
        let active = settings.find_opt();
        Toolchains {
            active: active.as_ref().ok().map(describe),
            problem: active.as_ref().err().map(Error::to_string),
            available: Opt::all().iter().map(describe).collect(),
        }
    })
    .await
}

pub(super) async fn passes(server: &Server, _: ToolchainParams) -> Result<Vec<Pass>> {
    let settings = server.settings();
    run_blocking(move |cancel| {
        let entry = |name: &str, engine: &str, description: &str| Pass {
            name: name.into(),
            engine: engine.into(),
            description: description.into(),
        };
        let builtin = passes::PASSES.iter().map(|it| entry(it.name, "builtin", it.description));
        let mut list: Vec<_> = builtin.collect();
        // `phiscope/toolchains` says why there is no opt.
        if let Ok(opt) = settings.find_opt() {
            let passes = opt.passes(&settings.limits(cancel)).unwrap_or_default();
            list.extend(passes.iter().map(|it| entry(&it.name, &opt.engine(), &it.description)));
        }
        list
    })
    .await
}
