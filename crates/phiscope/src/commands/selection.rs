//! The files that `check` and `fmt` work on, and the settings of each.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use crate::project::{self, FileSettings, Projects, from_working_directory};
use crate::source;

#[derive(clap::Args)]
pub(super) struct SelectionArguments {
    /// Files and folders; - is standard input
    #[arg(required = true, value_name = "PATH")]
    pub(super) paths: Vec<PathBuf>,
    /// Take hidden and git-ignored files from folders too
    #[arg(long)]
    no_ignore: bool,
    /// Read no phiscope.toml
    #[arg(long)]
    no_project: bool,
    /// Do not fail when there is no file to work on
    #[arg(long)]
    allow_no_files: bool,
}

pub(super) struct File {
    pub(super) path: PathBuf,
    pub(super) settings: FileSettings,
}

#[derive(Default)]
pub(super) struct Selection {
    pub(super) files: Vec<File>,
    /// Why each path that gave no file gave none, unless that is a failure.
    pub(super) notes: Vec<String>,
    pub(super) failures: Vec<String>,
}

impl SelectionArguments {
    /// A folder stands for its `.ll` files, in order of name, and each file counts once. One under
    /// a `phiscope.toml` with a fault is left out, since it may have been meant to be excluded.
    pub(super) fn select(&self) -> Selection {
        let (mut selection, mut projects) = (Selection::default(), Projects::default());
        let mut seen = HashSet::new();
        let mut is_new = |file: &Path| {
            seen.insert((file == "-", project::absolute(file).unwrap_or_else(|_| file.to_owned())))
        };
        for path in &self.paths {
            let (mut excluded_by, mut has_files) = (None, false);
            for file in self.files_in(path, &mut selection.failures) {
                let settings = match self.no_project {
                    true => FileSettings::default(),
                    false => projects.settings_for(&file),
                };
                has_files |= settings.excluded_by.is_none();
                if settings.excluded_by.is_some() {
                    excluded_by = settings.excluded_by;
                } else if !settings.has_faults && is_new(&file) {
                    selection.files.push(File { path: file, settings });
                }
            }
            if !has_files {
                selection.notes.push(why_no_file(path, excluded_by.as_deref()));
            }
        }
        selection.failures.extend(projects.broken().flat_map(|it| it.describe_faults()));
        if selection.files.is_empty() && !self.allow_no_files {
            let reasons = selection.notes.drain(..);
            selection.failures.extend(reasons.map(|why| format!("found no file: {why}")));
        }
        selection
    }

    fn files_in(&self, path: &Path, failures: &mut Vec<String>) -> Vec<PathBuf> {
        if !path.is_dir() {
            return vec![path.to_owned()];
        }
        let files = source::walk(path, self.no_ignore).filter_map(|file| {
            file.inspect_err(|error| failures.push(format!("cannot read {error}"))).ok()
        });
        files.collect()
    }
}

fn why_no_file(path: &Path, excluded_by: Option<&Path>) -> String {
    let name = path.display();
    if let Some(project) = excluded_by {
        let what = if path.is_dir() { "every .ll file in " } else { "" };
        let project = from_working_directory(project).display();
        return format!("{project} excludes {what}{name}; --no-project overrides that");
    }
    match source::walk(path, true).flatten().next() {
        Some(ignored) => format!(
            "every .ll file in {name} is hidden or git-ignored, such as {}; --no-ignore takes them",
            ignored.display()
        ),
        None => format!("there is no .ll file in {name}"),
    }
}
