//! The files of the workspace that a document may be linked with.
//!
//! A rename must not miss a file, and some editors report no changes on disk. So each request lists
//! the files anew, and reads those whose time or length has changed.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};
use std::time::SystemTime;

use dashmap::DashMap;
use db::Document;
use ide::{Externals, Linkable, Sharing};
use ir::Name;
use lit::Test;
use tower_lsp::jsonrpc::{Error, Result};
use tower_lsp::lsp_types::{MessageType, Url};

use super::{Server, Snapshot};
use crate::source::{self, Source};

/// The group of all modules that are neither a test nor a test's input.
const PROGRAM: usize = usize::MAX;

/// How a RUN line starts a path from its test's folder.
const OWN_FOLDER: [&str; 2] = ["%S/", "%p/"];

/// What was last read of each closed file, by its real path.
#[derive(Default)]
pub(super) struct ClosedModules(DashMap<PathBuf, (Stamp, Arc<Contents>)>);

/// When a file was changed, and its length.
type Stamp = (Option<SystemTime>, u64);

struct Contents {
    /// Of a lit test: the real paths of the other modules that its RUN lines name.
    test_inputs: Option<Vec<PathBuf>>,
    /// Most tests are never asked for theirs.
    externals: OnceLock<Externals>,
}

impl Contents {
    fn new(path: &Path, head: &str) -> Self {
        let test_inputs = lit::is_test(head).then(|| inputs_of(path, head));
        Self { test_inputs, externals: OnceLock::new() }
    }
}

fn inputs_of(test: &Path, head: &str) -> Vec<PathBuf> {
    if !OWN_FOLDER.iter().any(|it| head.contains(it)) {
        return Vec::new();
    }
    let script = Test::read(head);
    let words = script.commands().flat_map(|it| it.arguments().iter().chain(it.input()));
    let inputs = words.filter_map(|word| {
        let (_, name) = OWN_FOLDER.iter().find_map(|it| word.text.split_once(it))?;
        name.ends_with(".ll").then(|| test.with_file_name(name).canonicalize().ok())?
    });
    inputs.collect()
}

pub(super) struct Module {
    /// As the editor spells it.
    path: PathBuf,
    real_path: PathBuf,
    open: Option<Snapshot>,
    contents: Arc<Contents>,
    groups: Vec<usize>,
}

impl Module {
    /// `None` unless the document is an `.ll` file.
    fn of(snapshot: &Snapshot) -> Option<Self> {
        let path = snapshot.uri.to_file_path().ok().filter(|_| snapshot.uri.scheme() == "file")?;
        path.extension().filter(|&it| it == "ll")?;
        // A new file may not have been saved yet.
        let unsaved = || Some(path.parent()?.canonicalize().ok()?.join(path.file_name()?));
        let real_path = path.canonicalize().ok().or_else(unsaved).unwrap_or_else(|| path.clone());
        let contents = Arc::new(Contents::new(&path, &snapshot.document.head()));
        Some(Self { path, real_path, open: Some(snapshot.clone()), contents, groups: Vec::new() })
    }

    /// Whether it is an open test that runs on its own text alone, which spares a search.
    fn stands_alone(&self) -> bool {
        let (Some(inputs), Some(open)) = (&self.contents.test_inputs, &self.open) else {
            return false;
        };
        let is_own =
            |it: &lit::Command| inputs.is_empty() && it.reads("%s") || it.tool() == "split-file";
        Test::read(&open.document.head()).commands().any(is_own)
    }

    /// Whether it is a test whose RUN lines name one of `others`.
    pub(super) fn runs_on_any<'a>(&self, mut others: impl Iterator<Item = &'a Self>) -> bool {
        let Some(inputs) = &self.contents.test_inputs else { return false };
        others.any(|it| inputs.contains(&it.real_path))
    }

    fn externals(&self) -> &Externals {
        self.contents.externals.get_or_init(|| match &self.open {
            Some(snapshot) => Externals::of(&snapshot.document),
            None => Source::read_any(&self.path)
                .map(|source| Externals::of(&Document::new(source.into_text())))
                .unwrap_or_default(),
        })
    }

    pub(super) fn linkable(&self) -> Linkable<'_> {
        Linkable { path: &self.real_path, externals: self.externals(), groups: &self.groups }
    }
}

/// The open documents as they were when a request arrived, and the files on disk.
pub(super) struct Workspace<'a> {
    pub(super) server: &'a Server,
    open: &'a [Snapshot],
    cancel: &'a AtomicBool,
}

impl Server {
    /// [`Self::with_snapshot`] for a request that may reach other files.
    pub(super) async fn with_workspace<T: Send + 'static>(
        &self,
        uri: &Url,
        work: impl FnOnce(&Snapshot, &Workspace<'_>) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let open: Vec<Snapshot> = self.documents.iter().map(|open| open.clone()).collect();
        let server = self.clone();
        let work = move |snapshot: &Snapshot, cancel: &AtomicBool| {
            work(snapshot, &Workspace { server: &server, open: &open, cancel })
        };
        self.with_snapshot(uri, work).await?
    }
}

impl Workspace<'_> {
    /// The module of `origin`, and then those that it may be linked with, directly or not. `None`
    /// if there are no others.
    pub(super) fn modules_around(&self, origin: &Snapshot) -> Result<Option<Vec<Module>>> {
        let Some(origin) = Module::of(origin).filter(|it| !it.stands_alone()) else {
            return Ok(None);
        };
        let progress = self.server.progress("Searching the workspace");
        let modules = connected(self.list(origin)?);
        for (done, module) in modules.iter().enumerate() {
            self.stop_if_cancelled()?;
            progress.report(done, modules.len());
            module.externals();
        }
        Ok((modules.len() > 1).then_some(modules))
    }

    /// Visits the other modules that mean by `name` what `origin` does.
    pub(super) fn for_each_sharing(
        &self,
        origin: &Snapshot,
        name: Name,
        mut visit: impl FnMut(&Snapshot),
    ) -> Result<()> {
        if !ide::is_external(&origin.document, name) {
            return Ok(());
        }
        let Some(modules) = self.modules_around(origin)? else { return Ok(()) };
        let all: Vec<_> = modules.iter().map(Module::linkable).collect();
        for &index in &Sharing::of(&all, name).modules[1..] {
            match self.snapshot(&modules[index])? {
                Some(snapshot) => visit(&snapshot),
                None => {
                    let file = self.name(&modules[index]);
                    let message =
                        format!("{file} has `@{name}` too, and is searched once it is open.");
                    self.server.tell(MessageType::WARNING, message);
                }
            }
        }
        Ok(())
    }

    /// `None` for a closed file that cannot be read, or is too large.
    pub(super) fn snapshot(&self, module: &Module) -> Result<Option<Snapshot>> {
        self.stop_if_cancelled()?;
        let uri = || Url::from_file_path(&module.path).ok();
        Ok(module.open.clone().or_else(|| Snapshot::read(uri()?, self.server.support().encoding)))
    }

    /// The module's path from its workspace folder, for a message.
    pub(super) fn name(&self, module: &Module) -> String {
        let uri = Url::from_file_path(&module.path).ok();
        let folder = uri.and_then(|uri| self.server.folders.containing(&uri)).unwrap_or_default();
        module.path.strip_prefix(folder).unwrap_or(&module.path).display().to_string()
    }

    fn stop_if_cancelled(&self) -> Result<()> {
        if self.cancel.load(Ordering::Relaxed) { Err(Error::request_cancelled()) } else { Ok(()) }
    }

    /// Each file once. Outside the workspace, only the open documents of one folder go together.
    fn list(&self, origin: Module) -> Result<Vec<Module>> {
        let folders = self.server.folders.all().into_iter().flat_map(|it| it.to_file_path());
        let mut folders: Vec<_> =
            folders.flat_map(|it| it.canonicalize().map(|real| (it, real))).collect();
        folders.sort();
        if !folders.iter().any(|(_, real)| origin.real_path.starts_with(real)) {
            folders.clear();
        }
        let own_folder = origin.real_path.parent().map(Path::to_owned);
        let is_near = |it: &Module| {
            it.real_path.parent() == own_folder.as_deref()
                || folders.iter().any(|(_, real)| it.real_path.starts_with(real))
        };
        let open = self.open.iter().filter_map(Module::of).filter(is_near);
        let mut seen = HashSet::new();
        let mut modules: Vec<_> = [origin].into_iter().chain(open).collect();
        modules.retain(|it| seen.insert(it.real_path.clone()));
        for (folder, real_folder) in &folders {
            for path in source::ir_files(folder).flatten() {
                self.stop_if_cancelled()?;
                let real_path = match path.strip_prefix(folder) {
                    Ok(inside) if !path.is_symlink() => real_folder.join(inside),
                    _ => path.canonicalize().unwrap_or_else(|_| path.clone()),
                };
                if seen.insert(real_path.clone()) {
                    modules.extend(self.closed(path, real_path));
                }
            }
        }
        if !folders.is_empty() {
            self.server.closed_modules.0.retain(|path, _| seen.contains(path));
        }
        modules[1..].sort_by(|a, b| a.real_path.cmp(&b.real_path));
        Ok(modules)
    }

    fn closed(&self, path: PathBuf, real_path: PathBuf) -> Option<Module> {
        let metadata = path.metadata().ok().filter(|it| it.is_file())?;
        let stamp = (metadata.modified().ok(), metadata.len());
        let cache = &self.server.closed_modules.0;
        let known = cache.get(&real_path).filter(|it| it.0 == stamp).map(|it| it.1.clone());
        let contents = known.or_else(|| {
            let contents = Arc::new(Contents::new(&path, &Source::read_head(&path).ok()?));
            cache.insert(real_path.clone(), (stamp, contents.clone()));
            Some(contents)
        })?;
        Some(Module { path, real_path, open: None, contents, groups: Vec::new() })
    }
}

/// Gives each module its groups, and keeps those that a chain of groups joins to the first. A test
/// and the inputs that it names are a group, whose number is the test's index.
fn connected(mut modules: Vec<Module>) -> Vec<Module> {
    let indices: HashMap<_, _> =
        modules.iter().enumerate().map(|(index, it)| (&it.real_path, index)).collect();
    let mut members: HashMap<usize, Vec<usize>> = HashMap::new();
    for (index, module) in modules.iter().enumerate() {
        if let Some(inputs) = &module.contents.test_inputs {
            let inputs = inputs.iter().filter_map(|it| indices.get(it).copied());
            members.insert(index, inputs.chain([index]).collect());
        } else if !source::is_test_input(&module.real_path) {
            members.entry(PROGRAM).or_default().push(index);
        }
    }
    for (&group, indices) in &members {
        indices.iter().for_each(|&index| modules[index].groups.push(group));
    }
    let (mut reached, mut pending) = (HashSet::from([0]), vec![0]);
    while let Some(index) = pending.pop() {
        let joined = modules[index].groups.iter().filter_map(|it| members.remove(it)).flatten();
        pending.extend(joined.filter(|&it| reached.insert(it)));
    }
    let kept = modules.into_iter().enumerate().filter(|(index, _)| reached.contains(index));
    kept.map(|(_, module)| module).collect()
}
