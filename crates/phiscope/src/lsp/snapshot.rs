//! One state of a document, which a request works on while the user types on.

use std::sync::LazyLock;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{SystemTime, UNIX_EPOCH};

use db::Document;
use tower_lsp::lsp_types::Url;

use super::convert::Encoding;
use crate::source::Source;

/// A larger file is read only once the client opens it.
const MAX_CLOSED_BYTES: u64 = 64 << 20;

/// Cheap to clone, and untouched by later edits.
#[derive(Clone)]
pub(super) struct Snapshot {
    pub(super) uri: Url,
    /// The client's number, or `None` for a file that is not open. It starts again when a file is
    /// reopened, so it does not identify a text.
    pub(super) version: Option<i32>,
    /// No other snapshot has this number.
    pub(super) revision: u64,
    pub(super) document: Document,
    pub(super) encoding: Encoding,
}

impl Snapshot {
    pub(super) fn new(
        uri: Url,
        version: Option<i32>,
        document: Document,
        encoding: Encoding,
    ) -> Self {
        Self { uri, version, revision: unique_id(), document, encoding }
    }

    /// The file as it is on disk.
    pub(super) fn read(uri: Url, encoding: Encoding) -> Option<Self> {
        let path = uri.to_file_path().ok()?;
        path.metadata().ok().filter(|it| it.is_file() && it.len() <= MAX_CLOSED_BYTES)?;
        // The editor may be sent edits for it, and would apply them to the bytes of bitcode.
        let source = Source::read_to_write(&path).ok()?;
        // Editors do not count a byte-order mark as a column.
        let document = Document::editable(source.text().trim_start_matches('\u{feff}'));
        Some(Self::new(uri, None, document, encoding))
    }

    /// Of a `split-file` test, the module that holds `offset`. Of any other file, all of it.
    pub(super) fn module_at(&self, offset: u32) -> Self {
        match ide::module_at(&self.document, offset) {
            Some(document) => Self { document, ..self.clone() },
            None => self.clone(),
        }
    }

    pub(super) fn has_same_text(&self, other: &Self) -> bool {
        self.revision == other.revision || self.document.rope() == other.document.rope()
    }
}

/// Counts up from the server's start in microseconds, so that an id which a client kept from an
/// earlier server means nothing to this one. JavaScript's numbers hold it exactly.
pub(super) fn unique_id() -> u64 {
    static NEXT: LazyLock<AtomicU64> = LazyLock::new(|| {
        let now = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default();
        AtomicU64::new(now.as_micros() as u64)
    });
    NEXT.fetch_add(1, Ordering::Relaxed)
}
