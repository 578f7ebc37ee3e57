//! The user's LLVM: which there are, what passes it has, and its verdict on a saved file.

use serde_json::{Value, json};
use toolchain::{Error, Opt};
use tower_lsp::jsonrpc::Result;
use tower_lsp::lsp_types::{MessageType, Url};

use crate::lsp::Server;
use crate::lsp::server::run_blocking;

pub(in crate::lsp) async fn list_toolchains(server: &Server, _: Value) -> Result<Value> {
    let settings = server.settings();
    run_blocking(move |_| {
        let describe =
            |opt: &Opt| json!({ "path": opt.path().to_string_lossy(), "version": opt.version() });
        let active = settings.find_opt();
        json!({
            "active": active.as_ref().ok().map(describe),
            "problem": active.as_ref().err().map(Error::to_string),
            "available": Opt::all().iter().map(describe).collect::<Vec<_>>(),
        })
    })
    .await
}

pub(in crate::lsp) async fn list_passes(server: &Server, _: Value) -> Result<Value> {
    let settings = server.settings();
    run_blocking(move |cancel| {
        let entry = |name: &str, engine: &str, description: &str| {
            json!({ "name": name, "engine": engine, "description": description })
        };
        let mut list: Vec<_> = passes::PASSES.iter().map(|pass| entry(pass.name, "builtin", pass.description)).collect();
        // `phiscope/toolchains` says why there is no opt.
        if let Ok(opt) = settings.find_opt() {
            let passes = opt.passes(&settings.limits(cancel)).unwrap_or_default();
            list.extend(passes.iter().map(|pass| entry(&pass.name, &opt.engine(), &pass.description)));
        }
        list.into()
    })
    .await
}

/// Adds what LLVM rejects to the diagnostics of the saved version.
pub(in crate::lsp) fn verify_saved(server: &Server, uri: &Url) {
    let (server, settings) = (server.clone(), server.settings());
    let Some(snapshot) = server.snapshot(uri).ok().filter(|_| settings.verify_on_save) else {
        return;
    };
    tokio::spawn(async move {
        let Ok(known) = server.diagnostics(&snapshot).await else { return };
        let (document, is_chosen) = (snapshot.document.clone(), !settings.opt.is_empty());
        let verify = move |cancel: &_| {
            preview::llvm_verdict(
                &document,
                &known,
                &settings.find_opt()?,
                &settings.limits(cancel),
            )
        };
        match run_blocking(verify).await {
            Ok(Ok(diagnostics)) => server.add_diagnostics(&snapshot, diagnostics),
            Ok(Err(Error::Unavailable(_))) if !is_chosen => {}
            Ok(Err(error)) => server
                .tell(MessageType::WARNING, format!("LLVM could not verify the file: {error}")),
            Err(_) => {}
        }
    });
}
