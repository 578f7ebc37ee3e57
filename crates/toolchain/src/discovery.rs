//! Finds `opt` and asks it for its version.

use std::cmp::Reverse;
use std::collections::HashSet;
use std::path::PathBuf;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use crate::{Error, Limits, Opt, process};

const HOW_TO_GET_ONE: &str = "Install LLVM (`apt install llvm`, `brew install llvm`, or \
    `conda install -c conda-forge llvm-tools`), then put its `opt` on PATH, or name it with \
    `--opt` or the `phiscope.opt` setting.";

impl Opt {
    /// The `opt` that `choice` gives by path or name. Without one: `opt` on `PATH`, or else the
    /// newest of the likes of `opt-22` there.
    pub fn find(choice: Option<&str>) -> Result<Self, Error> {
        let path = match choice {
            Some(choice) => which::which(choice).map_err(|_| format!("cannot find opt `{choice}`")),
            None => on_path().into_iter().next().ok_or_else(|| "there is no opt on PATH".into()),
        };
        Self::probe(path.map_err(|why| Error::Unavailable(format!("{why}. {HOW_TO_GET_ONE}")))?)
    }

    /// Every working `opt` on `PATH`, newest first.
    pub fn all() -> Vec<Self> {
        let mut seen = HashSet::new();
        let distinct = on_path().into_iter().filter(|path| seen.insert(path.canonicalize().ok()));
        let mut all: Vec<_> = distinct.filter_map(|path| Self::probe(path).ok()).collect();
        all.sort_by_key(|opt| Reverse(opt.release()));
        all
    }

    fn probe(path: PathBuf) -> Result<Self, Error> {
        let unusable = |why: &dyn std::fmt::Display| {
            Error::Unavailable(format!("`{} --version` failed: {why}", path.display()))
        };
        // It will run in another working directory.
        let absolute = std::path::absolute(&path).map_err(|error| unusable(&error))?;
        let limits = Limits { timeout: Duration::from_secs(10), cancel: &AtomicBool::new(false) };
        let finished = process::run(&absolute, &["--version"], "", &limits)
            .map_err(|error| unusable(&error))?;
        let (version, release) = parse_version(&finished.stdout)
            .ok_or_else(|| unusable(&"it printed no LLVM version, so this is not LLVM's opt"))?;
        Ok(Self::new(absolute, version.into(), release))
    }
}

/// The plain name first, then versioned names from the newest down.
fn on_path() -> Vec<PathBuf> {
    let search_path = std::env::var_os("PATH").unwrap_or_default();
    let mut versioned: Vec<_> = std::env::split_paths(&search_path)
        .filter_map(|folder| folder.read_dir().ok())
        .flatten()
        .filter_map(|entry| {
            let entry = entry.ok()?;
            let release = release_in_name(entry.file_name().to_str()?)?;
            Some((release, which::which(entry.path()).ok()?))
        })
        .collect();
    versioned.sort_by_key(|&(release, _)| Reverse(release));
    let plain = which::which_all("opt").into_iter().flatten();
    plain.chain(versioned.into_iter().map(|(_, path)| path)).collect()
}

/// Debian has `opt-22`, FreeBSD `opt22` and MacPorts `opt-mp-22`.
fn release_in_name(name: &str) -> Option<u32> {
    let suffix = name.strip_prefix("opt")?.trim_start_matches("-mp").trim_start_matches('-');
    suffix.split('.').next()?.parse().ok()
}

fn parse_version(banner: &str) -> Option<(&str, u32)> {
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
        assert_eq!(names.map(release_in_name), expected);
    }

    #[test]
    fn a_missing_opt_says_how_to_get_one() {
        let message = Opt::find(Some("/no/such/opt")).unwrap_err().to_string();
        assert!(message.starts_with("cannot find opt `/no/such/opt`. Install LLVM"), "{message}");
    }
}
