//! `phiscope.toml`: the settings that a repository shares with the command line and every editor.
//!
//! [`Projects::settings_for`] says what holds for one file. The nearest `phiscope.toml` above it
//! decides, except that any of them can exclude it. Nothing in one names a program to run.

mod format;
#[cfg(test)]
mod schema;
mod settings;

use std::collections::HashMap;
use std::fs;
use std::io::{self, ErrorKind};
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use self::format::Content;
pub(crate) use self::format::Fault;
pub(crate) use self::settings::{FileSettings, Level};

pub(crate) const FILE_NAME: &str = "phiscope.toml";
const MAX_BYTES: u64 = 1 << 20;

/// The release that a command works for: its `flag`, or else that of the file's project. It goes
/// to `Document::with_target`, where a comment in the file wins over both.
pub(crate) fn target_for(file: &Path, flag: Option<u32>) -> io::Result<Option<u32>> {
    if flag.is_some() {
        return Ok(flag);
    }
    let mut projects = Projects::default();
    let settings = projects.settings_for(file);
    let faults: Vec<_> = projects.broken().flat_map(|project| project.describe_faults()).collect();
    match faults.is_empty() {
        true => Ok(settings.llvm),
        false => Err(io::Error::other(faults.join("\nphiscope: "))),
    }
}

/// Looks in each folder once.
#[derive(Default)]
pub(crate) struct Projects {
    by_folder: HashMap<PathBuf, Option<Arc<Project>>>,
    /// From before [`Self::look_again`]. A file that still has the same text is not parsed again.
    earlier: HashMap<PathBuf, Option<Arc<Project>>>,
}

/// One `phiscope.toml`. What is right in it holds beside its faults.
pub(crate) struct Project {
    /// Absolute.
    pub(crate) path: PathBuf,
    /// Or why it cannot be read.
    text: Result<String, String>,
    content: Content,
    pub(crate) faults: Vec<Fault>,
}

impl Projects {
    /// Standard input, which is `-`, gets the top-level settings of the working directory's project.
    pub(crate) fn settings_for(&mut self, file: &Path) -> FileSettings {
        let Ok(absolute) = absolute(file) else { return FileSettings::default() };
        let folders: Vec<_> = absolute.ancestors().skip(1).collect();
        let mut settings = FileSettings::default();
        for folder in folders.into_iter().rev() {
            let Some(project) = self.in_folder(folder) else { continue };
            let relative = absolute.strip_prefix(folder).ok().filter(|_| file != "-");
            let is_under_fault = settings.has_faults || !project.faults.is_empty();
            settings = project.content.settings_for(relative);
            settings.has_faults = is_under_fault;
            if relative.is_some_and(|it| project.content.excludes(it)) {
                settings.excluded_by = Some(project.path.clone());
                break;
            }
        }
        settings
    }

    /// Those with a fault among the ones that were looked at, in order of path.
    pub(crate) fn broken(&self) -> impl Iterator<Item = &Arc<Project>> {
        let found = self.by_folder.values().flatten();
        let mut broken: Vec<_> = found.filter(|project| !project.faults.is_empty()).collect();
        broken.sort_by_key(|project| &project.path);
        broken.into_iter()
    }

    /// Makes later questions go to the disk again.
    pub(crate) fn look_again(&mut self) {
        self.earlier = std::mem::take(&mut self.by_folder);
    }

    fn in_folder(&mut self, folder: &Path) -> Option<Arc<Project>> {
        if let Some(known) = self.by_folder.get(folder) {
            return known.clone();
        }
        let path = folder.join(FILE_NAME);
        let project = read(&path).map(|text| {
            let same = self.earlier.remove(folder).flatten().filter(|it| it.text == text);
            same.unwrap_or_else(|| Arc::new(Project::new(path, text)))
        });
        self.by_folder.insert(folder.to_owned(), project.clone());
        project
    }
}

impl Project {
    fn new(path: PathBuf, text: Result<String, String>) -> Self {
        let (content, faults) = match &text {
            Ok(text) => format::parse(text),
            Err(why) => {
                let fault = Fault { span: 0..0, message: format!("cannot read it: {why}") };
                (Content::default(), vec![fault])
            }
        };
        Self { path, text, content, faults }
    }

    /// The line of `offset`, from 0, and the text of that line before it.
    pub(crate) fn place(&self, offset: usize) -> (u32, &str) {
        let text = self.text.as_deref().unwrap_or_default();
        let before = &text[..text.floor_char_boundary(offset)];
        (before.matches('\n').count() as u32, before.rsplit('\n').next().unwrap_or_default())
    }

    /// Each fault as `file:line:column: message`.
    pub(crate) fn describe_faults(&self) -> impl Iterator<Item = String> {
        let path = from_working_directory(&self.path).display();
        self.faults.iter().map(move |Fault { span, message }| {
            let (line, before) = self.place(span.start);
            format!("{path}:{}:{}: {message}", line + 1, before.chars().count() + 1)
        })
    }
}

/// The short form of an absolute path, for a message.
pub(crate) fn from_working_directory(path: &Path) -> &Path {
    std::env::current_dir().ok().and_then(|it| path.strip_prefix(it).ok()).unwrap_or(path)
}

/// `None` if there is no such file.
fn read(path: &Path) -> Option<Result<String, String>> {
    let text = match fs::metadata(path) {
        // A folder that may not be searched has no file that could be checked either.
        Err(_) if fs::symlink_metadata(path).is_err() => return None,
        Err(error) => Err(error),
        Ok(it) if !it.is_file() => Err(io::Error::other("it is not a regular file")),
        Ok(it) if it.len() > MAX_BYTES => {
            Err(io::Error::new(ErrorKind::FileTooLarge, "it is larger than the limit of 1 MiB"))
        }
        Ok(_) => fs::read(path),
    };
    let text = text.map(|it| String::from_utf8_lossy(&it).trim_start_matches('\u{feff}').into());
    Some(text.map_err(|error| error.to_string()))
}

/// Without `..`. Symbolic links stay otherwise, so that a linked folder belongs to the project
/// that the user sees it in.
pub(crate) fn absolute(file: &Path) -> io::Result<PathBuf> {
    let mut path = PathBuf::new();
    for component in std::path::absolute(file)?.components() {
        path.push(component);
        if component == Component::ParentDir {
            path = path.canonicalize()?;
        }
    }
    Ok(path)
}
