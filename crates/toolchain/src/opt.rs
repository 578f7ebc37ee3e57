use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use crate::process::{self, Finished};
use crate::{Error, Limits, PassInfo, report};

/// One installed `opt`.
#[derive(Debug)]
pub struct Opt {
    path: PathBuf,
    version: String,
    release: u32,
    extra_arguments: Vec<String>,
    pub(crate) passes: OnceLock<Vec<PassInfo>>,
}

/// What a successful run printed.
#[derive(Debug)]
pub struct Output {
    pub module: String,
    /// Remarks, warnings, and the output of printer passes.
    pub stderr: String,
}

impl Opt {
    pub(crate) fn new(path: PathBuf, version: String, release: u32) -> Self {
        Self { path, version, release, extra_arguments: Vec::new(), passes: OnceLock::new() }
    }

    /// Adds the user's own `arguments`, such as a plugin to load, to every run.
    pub fn with_arguments(self, arguments: Vec<String>) -> Self {
        Self { extra_arguments: arguments, passes: OnceLock::new(), ..self }
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Such as `22.1.8`.
    pub fn version(&self) -> &str {
        &self.version
    }

    /// The major version.
    pub fn release(&self) -> u32 {
        self.release
    }

    /// Such as `LLVM 22.1.8`.
    pub fn engine(&self) -> String {
        format!("LLVM {}", self.version)
    }

    /// Runs `pipeline`, written as for `-passes=` whatever the release. `flags` go to `opt` as
    /// they are, so they must never come from a file.
    pub fn run(
        &self,
        module: &str,
        pipeline: &str,
        flags: &[&str],
        limits: &Limits<'_>,
    ) -> Result<Output, Error> {
        let passes = self.pipeline_arguments(pipeline, limits)?;
        let arguments: Vec<_> = passes.iter().map(String::as_str).chain(flags.to_vec()).collect();
        self.print_module(module, &arguments, limits)
    }

    /// Has LLVM parse and verify `module`, and print it with no pass run.
    pub fn reprint(&self, module: &str, limits: &Limits<'_>) -> Result<Output, Error> {
        self.print_module(module, &[], limits)
    }

    /// What LLVM's parser and verifier reject in `module`, as [`Error::Rejected`]. Invalid debug
    /// information counts, although LLVM only warns and drops it.
    pub fn verify(&self, module: &str, limits: &Limits<'_>) -> Result<(), Error> {
        let finished = self.execute(module, &["-disable-output"], limits)?;
        report::dropped_debug_info(&finished.stderr).map_or(Ok(()), Err)
    }

    fn print_module(
        &self,
        module: &str,
        arguments: &[&str],
        limits: &Limits<'_>,
    ) -> Result<Output, Error> {
        let finished = self.execute(module, &[&["-S"], arguments].concat(), limits)?;
        // Taking no output for an empty module would delete the user's file.
        if finished.stdout.trim().is_empty() {
            return Err(Error::stopped("opt exited without printing a module".into()));
        }
        Ok(Output { module: finished.stdout.replace("\r\n", "\n"), stderr: finished.stderr })
    }

    pub(crate) fn execute(
        &self,
        module: &str,
        arguments: &[&str],
        limits: &Limits<'_>,
    ) -> Result<Finished, Error> {
        let arguments = [&self.common_arguments(module), arguments].concat();
        let finished = process::run(&self.path, &arguments, without_bom(module), limits)?;
        if finished.status.success() {
            Ok(finished)
        } else {
            Err(self.name_passes(report::failure(finished.status, &finished.stderr), limits))
        }
    }

    pub(crate) fn common_arguments(&self, module: &str) -> Vec<&str> {
        // LLVM 14 reads `ptr` only when told to; later releases look at the file.
        let is_opaque = || parser::tokens(module).any(|token| &module[token.span] == "ptr");
        let opaque = (self.release == 14 && is_opaque()).then_some("-opaque-pointers");
        self.extra_arguments.iter().map(String::as_str).chain(opaque).collect()
    }

    /// Gives the passes that `error` blames the names that they have in a pipeline.
    pub(crate) fn name_passes(&self, mut error: Error, limits: &Limits<'_>) -> Error {
        let titles = match &mut error {
            Error::Crashed { pass, .. } => vec![pass],
            Error::Rejected(rejections) => {
                rejections.iter_mut().map(|it| &mut it.after_pass).collect()
            }
            _ => Vec::new(),
        };
        for title in titles.into_iter().flatten() {
            *title = self.pipeline_name(title, limits);
        }
        error
    }
}

/// LLVM's lexer does not skip a byte-order mark.
pub(crate) fn without_bom(module: &str) -> &str {
    module.trim_start_matches('\u{feff}')
}

#[test]
fn release_14_is_told_of_any_opaque_pointer() {
    let opt = Opt::new("opt".into(), "14.0.6".into(), 14);
    assert_eq!(opt.common_arguments("declare void @f(i32*, ptr)"), ["-opaque-pointers"]);
    assert!(opt.common_arguments("declare void @ptr(i32* %ptr) ; ptr").is_empty());
}
