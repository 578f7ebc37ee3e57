//! The symbols of every `.ll` file in the workspace. Files that are not open are read in the
//! background, and again when they are closed or the client says that they changed.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use dashmap::DashMap;
use ide::{Entry, EntryKind};
use ir::{Name, Symbol};
use tokio::sync::watch;
use tower_lsp::jsonrpc::Result;
use tower_lsp::lsp_types::{Location, Range, SymbolInformation, Url};

use super::convert::symbol_kind;
use super::server::run_blocking;
use super::{Server, Snapshot};
use crate::source;

const MAX_RESULTS: usize = 256;
/// A request waits this long for indexing, and then answers with what is known.
const MAX_WAIT: Duration = Duration::from_secs(1);

#[derive(Default)]
pub(super) struct Index {
    files: DashMap<Url, Vec<Indexed>>,
    /// How many batches of files are being read.
    running: watch::Sender<usize>,
}

struct Indexed {
    symbol: Symbol,
    demangled: Option<Box<str>>,
    kind: EntryKind,
    is_exported: bool,
    range: Range,
}

fn symbols_of(snapshot: &Snapshot) -> Vec<Indexed> {
    let is_wanted = |entry: &Entry| {
        !entry.is_declaration && matches!(entry.symbol, Symbol::Global(_) | Symbol::Type(_))
    };
    let index = |entry: Entry| Indexed {
        symbol: entry.symbol,
        demangled: entry.demangled().map(Into::into),
        kind: entry.kind,
        is_exported: entry.is_exported,
        range: snapshot.range(entry.name_span),
    };
    ide::outline(&snapshot.document).filter(is_wanted).map(index).collect()
}

impl Index {
    /// Drops these files, and the files in these folders.
    fn forget(&self, paths: &HashSet<PathBuf>) {
        if !paths.is_empty() {
            let is_gone = |file: PathBuf| file.ancestors().any(|it| paths.contains(it));
            self.files.retain(|uri, _| !uri.to_file_path().is_ok_and(is_gone));
        }
    }
}

impl Server {
    /// Reads files again, or all that are in folders. What no longer exists is forgotten.
    pub(super) fn reindex(&self, uris: impl IntoIterator<Item = Url>) {
        let paths: HashSet<_> = uris.into_iter().filter_map(|it| it.to_file_path().ok()).collect();
        let index = self.index.clone();
        self.index_files(move || {
            let (present, gone): (HashSet<_>, _) = paths.into_iter().partition(|it| it.exists());
            index.forget(&gone);
            let files = |path: PathBuf| match path.is_dir() {
                true => source::ir_files(&path).flatten().collect(),
                false if path.extension().is_some_and(|it| it == "ll") => vec![path],
                false => Vec::new(),
            };
            present.into_iter().flat_map(files).collect()
        });
    }

    pub(super) fn forget_folders(&self, uris: impl Iterator<Item = Url>) {
        self.index.forget(&uris.filter_map(|uri| uri.to_file_path().ok()).collect());
    }

    fn index_files(&self, list: impl FnOnce() -> Vec<PathBuf> + Send + 'static) {
        self.index.running.send_modify(|count| *count += 1);
        let (server, progress) = (self.clone(), self.progress("Indexing"));
        let index = self.index.clone();
        let work = move |cancelled: &AtomicBool| {
            let paths = list();
            for (done, path) in paths.iter().enumerate() {
                if cancelled.load(Ordering::Relaxed) {
                    return;
                }
                progress.report(done, paths.len());
                server.index_file(path);
            }
        };
        tokio::spawn(async move {
            _ = run_blocking(work).await;
            index.running.send_modify(|count| *count -= 1);
        });
    }

    fn index_file(&self, path: &Path) {
        let Ok(uri) = Url::from_file_path(path) else { return };
        match Snapshot::read(uri.clone(), self.support().encoding) {
            Some(snapshot) => _ = self.index.files.insert(uri, symbols_of(&snapshot)),
            None => _ = self.index.files.remove(&uri),
        }
    }

    /// What `find` makes of each symbol, with an open document's text in place of its file's.
    async fn search<T: Send + 'static>(
        &self,
        find: impl Fn(&Url, &Indexed) -> Option<T> + Send + 'static,
    ) -> Result<Vec<T>> {
        let open: Vec<Snapshot> = self.documents.iter().map(|open| open.clone()).collect();
        let mut running = self.index.running.subscribe();
        _ = tokio::time::timeout(MAX_WAIT, running.wait_for(|&count| count == 0)).await;
        let index = self.index.clone();
        run_blocking(move |_| {
            let mut found = Vec::new();
            for snapshot in &open {
                found.extend(symbols_of(snapshot).iter().filter_map(|it| find(&snapshot.uri, it)));
            }
            // Clients spell one path in several ways.
            let paths =
                open.iter().filter_map(|it| Url::from_file_path(it.uri.to_file_path().ok()?).ok());
            let open: Vec<_> = paths.collect();
            for file in index.files.iter().filter(|file| !open.contains(file.key())) {
                found.extend(file.iter().filter_map(|symbol| find(file.key(), symbol)));
            }
            found
        })
        .await
    }

    /// Where the workspace defines `name` for other files.
    pub(super) async fn exporters(&self, name: Name) -> Result<Vec<Location>> {
        let find = move |uri: &Url, it: &Indexed| {
            (it.is_exported && it.symbol == Symbol::Global(name))
                .then(|| Location::new(uri.clone(), it.range))
        };
        let mut found = self.search(find).await?;
        found.sort_by(|first, second| first.uri.cmp(&second.uri));
        found.truncate(MAX_RESULTS);
        Ok(found)
    }

    /// Those whose name holds `query` as it is come first, and of those the shortest.
    pub(super) async fn workspace_symbols(&self, query: String) -> Result<Vec<SymbolInformation>> {
        let server = self.clone();
        let find = move |uri: &Url, it: &Indexed| {
            let name = it.symbol.to_string();
            let names = [Some(&*name), it.demangled.as_deref()].into_iter().flatten();
            let fitting = names.filter(|name| ide::holds_in_order(name, &query));
            let rank = fitting.map(|name| (!name.contains(&query), name.len())).min()?;
            #[expect(deprecated, reason = "the field cannot be left out")]
            let symbol = SymbolInformation {
                name,
                kind: symbol_kind(it.kind, &server.support().workspace_symbol_kinds),
                location: Location::new(uri.clone(), it.range),
                container_name: it.demangled.as_deref().map(String::from),
                tags: None,
                deprecated: None,
            };
            Some((rank, symbol))
        };
        let mut found = self.search(find).await?;
        run_blocking(move |_| {
            found.sort_by(|(a, first), (b, second)| {
                (a, &first.name, &first.location.uri).cmp(&(b, &second.name, &second.location.uri))
            });
            found.into_iter().take(MAX_RESULTS).map(|(_, symbol)| symbol).collect()
        })
        .await
    }
}
