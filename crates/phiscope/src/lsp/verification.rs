//! The verdict of the user's LLVM on a saved file. Each document has at most one `opt` running
//! for it, which ends when its answer can no longer be shown.

use dashmap::DashMap;
use diagnostics::findings::LLVM_VERIFIER;
use toolchain::Error;
use tower_lsp::lsp_types::Url;

use super::server::{Background, run_blocking};
use super::{Server, Snapshot};

/// The documents that have not been edited since they were saved.
#[derive(Default)]
pub(super) struct Verifications(DashMap<Url, Background>);

impl Verifications {
    pub(super) fn cancel(&self, uri: &Url) {
        self.0.remove(uri);
    }
}

impl Server {
    pub(super) fn verify_saved(&self, uri: &Url) {
        let Some(snapshot) = self.open_snapshot(uri) else { return };
        self.verifications.cancel(uri);
        self.verifications.0.insert(uri.clone(), Background::spawn(verify(self.clone(), snapshot)));
    }

    /// Takes back what the last LLVM said, and asks the one that is now set.
    pub(super) fn verify_again(&self) {
        let saved: Vec<Url> = self.verifications.0.iter().map(|it| it.key().clone()).collect();
        for snapshot in saved.iter().filter_map(|uri| self.open_snapshot(uri)) {
            self.verifications.cancel(&snapshot.uri);
            self.add_diagnostics(&snapshot, LLVM_VERIFIER, Vec::new());
            self.verify_saved(&snapshot.uri);
        }
    }
}

async fn verify(server: Server, snapshot: Snapshot) {
    let settings = server.settings();
    if !settings.verify_on_save || server.file_settings(&snapshot.uri).excluded_by.is_some() {
        return;
    }
    let Ok(known) = server.diagnostics(&snapshot).await else { return };
    let (worker, saved, is_chosen) = (server.clone(), snapshot.clone(), !settings.opt.is_empty());
    let verify = move |cancel: &_| {
        let opt = worker.opt_for(&saved, None, &settings, cancel)?;
        preview::llvm_verdict(&saved.document, &known, &opt, &settings.limits(cancel))
    };
    match run_blocking(verify).await {
        Ok(Ok(diagnostics)) => server.add_diagnostics(&snapshot, LLVM_VERIFIER, diagnostics),
        Ok(Err(Error::Unavailable(_))) if !is_chosen => {}
        Ok(Err(error)) => server.tell_about_llvm(format!("The file was not verified: {error}")),
        // The panic is in the log.
        Err(_) => {}
    }
}
