//! Keeps the open documents equal to the editor's. Nothing here awaits, so edits stay in order.

use std::borrow::Cow;
use std::panic::{self, AssertUnwindSafe};
use std::sync::{MutexGuard, PoisonError};

use db::Document;
use ir::FileSpan;
use ropey::Rope;
use tower_lsp::lsp_types::{
    DidChangeTextDocumentParams, MessageType, TextDocumentContentChangeEvent, TextDocumentItem, Url,
};

use super::convert::Encoding;
use super::{Server, Snapshot};

/// Changes of one message that are this near each other become one edit. A rename has thousands,
/// and each edit reads its whole item again.
const NEAR: u32 = 64 << 10;

/// Why the server cannot follow a document.
enum Failure {
    TooLong,
    Panicked,
}

impl Server {
    pub(super) fn open(&self, TextDocumentItem { uri, version, text, .. }: TextDocumentItem) {
        let _storing = self.lock_documents();
        self.projects.add(&uri);
        match load(&text) {
            Ok(document) => {
                self.store(Snapshot::new(uri, Some(version), document, self.support().encoding));
            }
            Err(failure) => self.give_up(&uri, failure),
        }
    }

    pub(super) fn change(&self, params: DidChangeTextDocumentParams) {
        let _storing = self.lock_documents();
        let uri = &params.text_document.uri;
        let Some(Snapshot { mut document, encoding, .. }) = self.open_snapshot(uri) else {
            return tracing::warn!("{uri} changed but is not open");
        };
        let version = Some(params.text_document.version);
        match apply(&mut document, encoding, params.content_changes) {
            Ok(()) => self.store(Snapshot::new(uri.clone(), version, document, encoding)),
            Err(failure) => self.give_up(uri, failure),
        }
    }

    pub(super) fn close(&self, uri: &Url) {
        let _storing = self.lock_documents();
        self.forget(uri);
    }

    fn forget(&self, uri: &Url) {
        self.documents.remove(uri);
        self.projects.forget(uri);
        self.verifications.cancel(uri);
        self.frame_confirmations.forget(uri);
        self.llvm_choices.forget(uri);
        self.pairs.forget(uri);
        self.annotations.forget(uri);
        self.clear_diagnostics(uri);
    }

    /// Publishes each open document once, for the settings that it now has.
    pub(super) fn apply_new_settings(&self) {
        let _storing = self.lock_documents();
        let open: Vec<_> = self.documents.iter().map(|entry| entry.value().clone()).collect();
        for Snapshot { uri, version, document, encoding, .. } in open {
            let old = document.module().dialect().target();
            let document = document.with_target(self.file_settings(&uri).llvm);
            if document.module().dialect().target() == old {
                self.publish_again(&uri);
            } else {
                // What is cached for the old revision was for another release.
                self.store(Snapshot::new(uri, version, document, encoding));
            }
        }
    }

    fn lock_documents(&self) -> MutexGuard<'_, ()> {
        self.storing.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn store(&self, mut snapshot: Snapshot) {
        snapshot.document = snapshot.document.with_target(self.file_settings(&snapshot.uri).llvm);
        self.verifications.cancel(&snapshot.uri);
        self.check(snapshot.clone());
        self.judge_pairs(&snapshot);
        self.documents.insert(snapshot.uri.clone(), snapshot);
    }

    /// No answers are better than answers about a text that the user no longer has.
    fn give_up(&self, uri: &Url, failure: Failure) {
        self.forget(uri);
        let why = match failure {
            Failure::TooLong => format!("it is longer than {} bytes", Document::MAX_LEN),
            Failure::Panicked => "it hit a bug, of which the log has the details".into(),
        };
        let message = format!("phiscope ignores {uri} until it is opened again: {why}");
        self.tell(MessageType::ERROR, message);
    }
}

fn load(text: &str) -> Result<Document, Failure> {
    if text.len() > Document::MAX_LEN {
        return Err(Failure::TooLong);
    }
    panic::catch_unwind(|| Document::editable(text)).map_err(|_| Failure::Panicked)
}

fn apply(
    document: &mut Document,
    encoding: Encoding,
    changes: Vec<TextDocumentContentChangeEvent>,
) -> Result<(), Failure> {
    let mut text = document.rope().clone();
    // The part of `text` that `document` does not have yet.
    let mut pending: Option<FileSpan> = None;
    for change in changes {
        let Some(range) = change.range else {
            *document = load(&change.text)?;
            (text, pending) = (document.rope().clone(), None);
            continue;
        };
        let span = encoding.span(&text, range);
        if text.len_bytes() - span.len() as usize + change.text.len() > Document::MAX_LEN {
            return Err(Failure::TooLong);
        }
        let is_far =
            |other: &mut FileSpan| span.end + NEAR < other.start || other.end + NEAR < span.start;
        if let Some(changed) = pending.take_if(is_far) {
            catch_up(document, &text, changed)?;
        }
        let [start, end] = [span.start, span.end].map(|at| text.byte_to_char(at as usize));
        text.remove(start..end);
        text.insert(start, &change.text);
        let covered = pending.map_or(span, |other| other.cover(span));
        pending =
            Some(FileSpan::new(covered.start, covered.end - span.len() + change.text.len() as u32));
    }
    pending.map_or(Ok(()), |changed| catch_up(document, &text, changed))
}

/// Makes `document` equal to `text`, from which it differs only within `changed`.
fn catch_up(document: &mut Document, text: &Rope, changed: FileSpan) -> Result<(), Failure> {
    let unchanged_tail = text.len_bytes() as u32 - changed.end;
    let replaced = FileSpan::new(changed.start, document.len() - unchanged_tail);
    let replacement = Cow::from(text.byte_slice(changed.range()));
    if panic::catch_unwind(AssertUnwindSafe(|| document.edit(replaced, &replacement))).is_err() {
        *document = load(&String::from(text))?;
    }
    Ok(())
}
