//! The `PATH` of a test: there `opt` is the chosen one, and its tools have their plain names.

use std::cmp::Reverse;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::{env, io};

use tempfile::TempDir;

use crate::{Error, Opt, Program};

/// Many packages of LLVM leave these out. They read no IR, so those of any release will do.
const HELPERS: [&str; 4] = ["FileCheck", "not", "count", "split-file"];

pub(super) struct Tools {
    /// Holds links to the tools that are not in the LLVM's own folder under their plain names.
    links: TempDir,
    path: OsString,
    pub(super) missing: Vec<&'static str>,
}

impl Tools {
    pub(super) fn new(opt: &Opt) -> Result<Self, Error> {
        let links = scratch()?;
        let add = |name: &str, tool: &Path| {
            let name = format!("{name}{}", env::consts::EXE_SUFFIX);
            link(tool, &links.path().join(name)).map_err(scratch_error)
        };
        let own = opt.tools_folder();
        let is_own = |name: &str, tool: &Path| {
            which::which(own.join(name))
                .is_ok_and(|it| it.canonicalize().ok() == tool.canonicalize().ok())
        };
        if !is_own("opt", opt.path()) {
            add("opt", opt.path())?;
        }
        let mut missing = Vec::new();
        for name in HELPERS {
            match opt.tool(name).ok().or_else(|| of_any_release(name)) {
                Some(tool) if is_own(name, tool.path()) => {}
                Some(tool) => add(name, tool.path())?,
                None => missing.push(name),
            }
        }
        let inherited = env::var_os("PATH").unwrap_or_default();
        let folders = [links.path().into(), own].into_iter().chain(env::split_paths(&inherited));
        let path = env::join_paths(folders).map_err(|it| Error::Unavailable(it.to_string()))?;
        Ok(Self { links, path, missing })
    }

    /// A scratch folder that lasts as long as the tools.
    pub(super) fn folder(&self) -> &Path {
        self.links.path()
    }

    /// `script` with this `PATH`, under Python if the system cannot start it by itself.
    pub(super) fn launch(&self, script: Program) -> Program {
        let program = match which::which(script.path()) {
            Ok(_) => script,
            Err(_) => {
                let python = Program::find("python3").unwrap_or_else(|_| Program::new("python"));
                python.arguments([script.path()])
            }
        };
        // Without the last, Python leaves `__pycache__` folders in the user's checkout.
        program.env("PATH", &self.path).env("PYTHONDONTWRITEBYTECODE", "1")
    }
}

/// `name` on `PATH`, or else the newest of the likes of `name-22` there.
pub(super) fn of_any_release(name: &str) -> Option<Program> {
    let versioned = || {
        let path = env::var_os("PATH")?;
        let entries =
            env::split_paths(&path).filter_map(|it| it.read_dir().ok()).flatten().flatten();
        let with_release = |path: PathBuf| {
            let suffix = path.file_stem()?.to_str()?.strip_prefix(name)?;
            let release: u32 =
                suffix.trim_start_matches("-mp").trim_start_matches('-').parse().ok()?;
            Some((Reverse(release), which::which(path).ok()?))
        };
        entries.filter_map(|entry| with_release(entry.path())).min().map(|(_, it)| Program::new(it))
    };
    Program::find(name).ok().or_else(versioned)
}

/// What to do about a tool of a RUN line that cannot be found.
pub fn how_to_get(tool: &str) -> String {
    if HELPERS.contains(&tool) {
        format!(
            "`{tool}` is one of LLVM's test tools. Install them (`apt install llvm-22-tools` or \
             `brew install llvm`) or build them (`ninja {tool}`), and put it on PATH or beside opt."
        )
    } else {
        format!("Install or build `{tool}`, and put it on PATH or beside opt.")
    }
}

pub(crate) fn scratch() -> Result<TempDir, Error> {
    tempfile::Builder::new().prefix("phiscope-").tempdir().map_err(scratch_error)
}

pub(crate) fn scratch_error(error: io::Error) -> Error {
    Error::Unavailable(format!("cannot write a temporary file: {error}"))
}

#[cfg(unix)]
pub(super) fn link(original: &Path, link: &Path) -> io::Result<()> {
    std::os::unix::fs::symlink(original, link)
}

/// Windows lets few users make a symbolic link.
#[cfg(not(unix))]
pub(super) fn link(original: &Path, link: &Path) -> io::Result<()> {
    std::fs::copy(original, link).map(drop)
}
