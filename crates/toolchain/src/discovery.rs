//! Finds `opt`, asks it for its version, and finds the other tools of its LLVM.

use std::cmp::Reverse;
use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use crate::{Error, Limits, Opt, Program};

const HOW_TO_GET_ONE: &str = "Install LLVM (`apt install llvm`, `brew install llvm`, or \
    `conda install -c conda-forge llvm-tools`), then put its `opt` on PATH, or name it with \
    `--opt` or the `phiscope.opt` setting.";

impl Opt {
    /// The `opt` that `choice` gives by path or name. Without one: `opt` on `PATH`, or else the
    /// newest of the likes of `opt-22` there.
    pub fn find(choice: Option<&str>) -> Result<Self, Error> {
        find_in(choice, None)
    }

    /// Every working `opt` on `PATH`, newest first.
    pub fn all() -> Vec<Self> {
        newest_first(None).collect()
    }

    /// The first of [`Self::all`], without starting the others.
    pub fn newest() -> Option<Self> {
        newest_first(None).next()
    }

    /// The folder that really holds this `opt`, where its tools have their plain names.
    pub fn tools_folder(&self) -> PathBuf {
        let path = self.path().canonicalize().unwrap_or_else(|_| self.path().into());
        path.parent().map(Into::into).unwrap_or_default()
    }

    /// A tool of the same LLVM, such as `FileCheck` or `llvm-dis`. Never one of another release.
    pub fn tool(&self, name: &str) -> Result<Program, Error> {
        let own_name = self.path().file_name().unwrap_or_default().to_string_lossy();
        let suffixed = own_name.strip_prefix("opt").map(|suffix| format!("{name}{suffix}"));
        let beside = |name: &str, folder: &Path| which::which(folder.join(name)).ok();
        let path = (suffixed.and_then(|name| beside(&name, self.path().parent()?)))
            .filter(|_| release_in_name("opt", &own_name).is_some())
            .or_else(|| beside(name, &self.tools_folder()))
            .or_else(|| which::which(format!("{name}-{}", self.release())).ok());
        path.map(|path| self.tool_at(path)).ok_or_else(|| {
            let (engine, folder) = (self.engine(), self.tools_folder());
            Error::Unavailable(format!(
                "{engine} has no `{name}` in {} or on PATH",
                folder.display()
            ))
        })
    }
}

/// A relative `choice` leads from `folder`.
pub(crate) fn find_in(choice: Option<&str>, folder: Option<&Path>) -> Result<Opt, Error> {
    let path = match (choice, folder) {
        (Some(choice), Some(folder)) => {
            which::which_in(choice, std::env::var_os("PATH"), folder).ok()
        }
        (Some(choice), None) => which::which(choice).ok(),
        (None, _) => on_path("opt").into_iter().next(),
    };
    probe(path.ok_or_else(|| {
        let why =
            choice.map_or("there is no opt on PATH".into(), |it| format!("cannot find opt `{it}`"));
        Error::Unavailable(format!("{why}. {HOW_TO_GET_ONE}"))
    })?)
}

/// The working `opt`s on `PATH` other than `except`. Nothing is started until it is needed.
pub(crate) fn newest_first(except: Option<&Path>) -> impl Iterator<Item = Opt> + use<> {
    let mut seen: HashSet<_> = except.map(|path| path.canonicalize().ok()).into_iter().collect();
    let sorted = move || {
        let distinct =
            on_path("opt").into_iter().filter(|path| seen.insert(path.canonicalize().ok()));
        let with_release = |path: PathBuf| {
            let named = release_in_name("opt", path.file_name()?.to_str()?);
            Some((named.or_else(|| Some(probe(path.clone()).ok()?.release()))?, path))
        };
        let mut paths: Vec<_> = distinct.filter_map(with_release).collect();
        paths.sort_by_key(|&(release, _)| Reverse(release));
        paths
    };
    std::iter::once_with(sorted).flatten().filter_map(|(_, path)| probe(path).ok())
}

fn probe(path: PathBuf) -> Result<Opt, Error> {
    let unusable = |why: &dyn std::fmt::Display| {
        Error::Unavailable(format!("`{} --version` failed: {why}", path.display()))
    };
    // It may run in another working directory.
    let absolute = std::path::absolute(&path).map_err(|error| unusable(&error))?;
    let limits = Limits { timeout: Duration::from_secs(10), cancel: &AtomicBool::new(false) };
    let program = Program::new(&absolute).arguments(["--version"]);
    let finished = program.run("", &limits).map_err(|error| unusable(&error))?;
    let (version, release) = parse_version(&finished.stdout)
        .ok_or_else(|| unusable(&"it printed no LLVM version, so this is not LLVM's opt"))?;
    Ok(Opt::new(absolute, version.into(), release))
}

/// The plain name first, then versioned names from the newest down.
pub(crate) fn on_path(tool: &str) -> Vec<PathBuf> {
    let search_path = std::env::var_os("PATH").unwrap_or_default();
    let mut versioned: Vec<_> = std::env::split_paths(&search_path)
        .filter_map(|folder| folder.read_dir().ok())
        .flatten()
        .filter_map(|entry| {
            let entry = entry.ok()?;
            let release = release_in_name(tool, entry.file_name().to_str()?)?;
            Some((release, which::which(entry.path()).ok()?))
        })
        .collect();
    versioned.sort_by_key(|&(release, _)| Reverse(release));
    let plain = which::which_all(tool).into_iter().flatten();
    plain.chain(versioned.into_iter().map(|(_, path)| path)).collect()
}

/// Debian has `opt-22`, FreeBSD `opt22` and MacPorts `opt-mp-22`.
pub(crate) fn release_in_name(tool: &str, name: &str) -> Option<u32> {
    let suffix = name.strip_prefix(tool)?.trim_start_matches("-mp").trim_start_matches('-');
    suffix.split('.').next()?.parse().ok()
}

pub(crate) fn parse_version(banner: &str) -> Option<(&str, u32)> {
    let version = banner.split_once("LLVM version ")?.1.split_whitespace().next()?;
    Some((version, version.split('.').next()?.parse().ok()?))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_vendors_banners() {
        assert_eq!(parse_version("Debian LLVM version 22.1.8\n  Opt"), Some(("22.1.8", 22)));
        assert_eq!(parse_version("LLVM:\n  LLVM version 23.0.0git\n"), Some(("23.0.0git", 23)));
        assert_eq!(parse_version("cat (GNU coreutils) 9.1"), None);
    }

    #[test]
    fn knows_versioned_names() {
        let names = ["opt-22", "opt19", "opt-mp-17", "opt-6.0", "opt-21.exe", "optscript", "opt"];
        let expected = [Some(22), Some(19), Some(17), Some(6), Some(21), None, None];
        assert_eq!(names.map(|name| release_in_name("opt", name)), expected);
    }

    #[test]
    fn a_missing_opt_says_how_to_get_one() {
        let message = Opt::find(Some("/no/such/opt")).unwrap_err().to_string();
        assert!(message.starts_with("cannot find opt `/no/such/opt`. Install LLVM"), "{message}");
    }
}
