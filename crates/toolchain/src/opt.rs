//! Runs one `opt`.

use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use crate::program::quoted;
use crate::{Error, Finished, Limits, PassInfo, Program, report};

/// The flags that phiscope adds to a run, and that a user or a `RUN` line may have given too.
const OWN_FLAGS: &[&str] = &[
    "S",
    "disable-output",
    "disable-verify",
    "verify-each",
    "enable-new-pm",
    "opaque-pointers",
    "print-after-all",
    "print-before-all",
    "print-module-scope",
    "verify-analysis-invalidation",
    "verify-cfg-preserved",
    "debugify-each",
    "strip-debug",
];

/// One installed `opt`, which stands for its LLVM.
#[derive(Clone, Debug)]
pub struct Opt {
    path: PathBuf,
    version: String,
    release: u32,
    /// The user's own, for every run.
    arguments: Vec<String>,
    folder: Option<PathBuf>,
    pub(crate) passes: OnceLock<Vec<PassInfo>>,
    help: OnceLock<String>,
}

/// One run of `opt`, whose output may go to the next.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Stage {
    /// As for `-passes=`, whatever the release. Empty if the flags do all the work.
    pub pipeline: String,
    /// They go to `opt` as they are, so any that come from a file must have been vetted.
    pub flags: Vec<String>,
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
        let (arguments, folder, passes, help) = Default::default();
        Self { path, version, release, arguments, folder, passes, help }
    }

    /// Adds `arguments`, such as a plugin to load, to every run.
    pub fn with_arguments(mut self, arguments: Vec<String>) -> Self {
        self.arguments.extend(arguments);
        self
    }

    /// Where `opt` and its tools start, in place of our own working directory.
    pub(crate) fn in_folder(self, folder: Option<PathBuf>) -> Self {
        Self { folder, ..self }
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The user's own, which every run gets.
    pub fn arguments(&self) -> &[String] {
        &self.arguments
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

    /// Whether the user's arguments load a plugin.
    pub fn has_plugin(&self) -> bool {
        self.has_flag("load") || self.has_flag("load-pass-plugin")
    }

    /// Whether running a pass on `module` takes `-opaque-pointers`, which the user did not give.
    /// LLVM 14 reads `ptr` only when told to; later releases look at the file.
    pub fn adds_opaque_pointers(&self, module: &str) -> bool {
        self.release == 14
            && !self.has_flag("opaque-pointers")
            && parser::tokens(module).any(|token| &module[token.span] == "ptr")
    }

    /// Whether `opt` reads `module` with `-opaque-pointers`, be it the user's flag or ours.
    pub(crate) fn reads_opaque_pointers(&self, module: &str) -> bool {
        self.adds_opaque_pointers(module) || self.release == 14 && self.has_flag("opaque-pointers")
    }

    /// The flag that makes `opt` abort when a pass preserves analyses that it should not.
    pub fn invalidation_check(&self) -> Option<&'static str> {
        match self.release {
            ..13 => None,
            13..17 => Some("-verify-cfg-preserved"),
            17.. => Some("-verify-analysis-invalidation"),
        }
    }

    /// The text of `--help-hidden`.
    pub fn help(&self, limits: &Limits<'_>) -> Result<&str, Error> {
        if let Some(help) = self.help.get() {
            return Ok(help);
        }
        let help = self.execute("", &["--help-hidden"], limits)?.stdout;
        Ok(self.help.get_or_init(|| help))
    }

    /// Runs `pipeline`, written as for `-passes=` whatever the release. `flags` go to `opt` as
    /// they are, so any that come from a file must have been vetted.
    pub fn run(
        &self,
        module: &str,
        pipeline: &str,
        flags: &[&str],
        limits: &Limits<'_>,
    ) -> Result<Output, Error> {
        let passes = self.pipeline_arguments(pipeline, limits)?;
        let arguments: Vec<_> = passes.iter().map(String::as_str).chain(flags.to_vec()).collect();
        self.print(module, &arguments, limits)
    }

    /// Has LLVM parse `module` and print it, with no pipeline but what `flags` ask for.
    pub fn print(
        &self,
        module: &str,
        flags: &[&str],
        limits: &Limits<'_>,
    ) -> Result<Output, Error> {
        let finished = self.execute(module, &[&["-S"], flags].concat(), limits)?;
        // Taking no output for an empty module would delete the user's file.
        if finished.stdout.trim().is_empty() {
            return Err(self.crashed("opt exited without printing a module".into()));
        }
        Ok(Output { module: finished.stdout.replace("\r\n", "\n"), stderr: finished.stderr })
    }

    /// What LLVM's parser and verifier reject in `module`, as [`Error::Rejected`], with no flag
    /// but the user's. Invalid debug information counts, although LLVM only warns and drops it.
    pub fn verify(&self, module: &str, limits: &Limits<'_>) -> Result<(), Error> {
        let finished = self.finish(&self.program("", &["-disable-output"]), module, limits)?;
        self.check_debug_info(&finished.stderr)
    }

    /// [`Error::Rejected`] if `stderr` says that LLVM dropped the input's debug information.
    pub fn check_debug_info(&self, stderr: &str) -> Result<(), Error> {
        match report::dropped_debug_info(stderr) {
            Some(rejections) => Err(Error::Rejected { engine: self.engine(), rejections }),
            None => Ok(()),
        }
    }

    /// A shell command that runs `stages` on `file`, which holds `module`.
    pub fn command_line(
        &self,
        stages: &[Stage],
        file: &str,
        module: &str,
        limits: &Limits<'_>,
    ) -> Result<String, Error> {
        let mut commands = Vec::new();
        for stage in stages {
            let arguments = self.stage_arguments(stage, limits)?;
            let mut arguments: Vec<_> = arguments.iter().map(String::as_str).collect();
            arguments.push("-S");
            let mut command = self.program(module, &arguments).command_line();
            if commands.is_empty() && file != "-" {
                command += &format!(" < {}", quoted(file));
            }
            commands.push(command);
        }
        let folder =
            self.folder.iter().map(|it| format!("cd {} && ", quoted(&it.to_string_lossy())));
        Ok(folder.chain([commands.join(" | ")]).collect())
    }

    /// Runs one stage, with `more` flags after its own.
    pub fn run_stage(
        &self,
        module: &str,
        stage: &Stage,
        more: &[&str],
        limits: &Limits<'_>,
    ) -> Result<Output, Error> {
        let arguments = self.stage_arguments(stage, limits)?;
        let arguments = arguments.iter().map(String::as_str).chain(more.to_vec());
        self.print(module, &arguments.collect::<Vec<_>>(), limits)
    }

    /// The pipeline as this release takes it, and then the flags.
    pub fn stage_arguments(
        &self,
        stage: &Stage,
        limits: &Limits<'_>,
    ) -> Result<Vec<String>, Error> {
        let passes = match stage.pipeline.is_empty() && !stage.flags.is_empty() {
            true => Vec::new(),
            false => self.pipeline_arguments(&stage.pipeline, limits)?,
        };
        Ok([passes, stage.flags.clone()].concat())
    }

    pub(crate) fn execute(
        &self,
        module: &str,
        arguments: &[&str],
        limits: &Limits<'_>,
    ) -> Result<Finished, Error> {
        self.finish(&self.program(module, arguments), module, limits)
    }

    /// `opt` with the user's arguments, then what `module` needs and `arguments`. Older releases
    /// refuse a flag that comes twice, so ours are left out if they are there already.
    pub(crate) fn program(&self, module: &str, arguments: &[&str]) -> Program {
        let mut all: Vec<_> = self.arguments.iter().map(String::as_str).collect();
        let is_told = arguments.iter().any(|it| flag_name(it) == Some("opaque-pointers"));
        all.extend((!is_told && self.adds_opaque_pointers(module)).then_some("-opaque-pointers"));
        for argument in arguments {
            let name = flag_name(argument).filter(|name| OWN_FLAGS.contains(name));
            if name.is_none() || !all.iter().any(|it| flag_name(it) == name) {
                all.push(argument);
            }
        }
        self.tool_at(self.path.clone()).arguments(all)
    }

    pub(crate) fn tool_at(&self, path: PathBuf) -> Program {
        self.folder.iter().fold(Program::new(path), Program::folder)
    }

    pub(crate) fn start_folder(&self) -> PathBuf {
        self.folder.clone().or_else(|| std::env::current_dir().ok()).unwrap_or_default()
    }

    fn has_flag(&self, name: &str) -> bool {
        self.arguments.iter().any(|argument| flag_name(argument) == Some(name))
    }

    fn finish(
        &self,
        program: &Program,
        module: &str,
        limits: &Limits<'_>,
    ) -> Result<Finished, Error> {
        let finished = program.run(without_bom(module), limits).map_err(|it| self.as_crash(it))?;
        if let Some(message) = report::plugin_failure(&finished.stderr) {
            return Err(Error::Usage { engine: self.engine(), message });
        }
        match finished.status.success() {
            true => Ok(finished),
            false => {
                Err(self
                    .name_passes(report::failure(self, finished.status, &finished.stderr), limits))
            }
        }
    }

    /// A pass that hangs or floods has failed as much as one that aborts.
    pub(crate) fn as_crash(&self, error: Error) -> Error {
        let program = "opt".into();
        match error {
            Error::TimedOut { limit, .. } => {
                self.crashed(Error::TimedOut { program, limit }.to_string())
            }
            Error::Flooded { limit, .. } => {
                self.crashed(Error::Flooded { program, limit }.to_string())
            }
            other => other,
        }
    }

    fn crashed(&self, message: String) -> Error {
        Error::Crashed { engine: self.engine(), message, pass: None, function: None }
    }

    /// Gives the passes that `error` blames the names that they have in a pipeline.
    pub(crate) fn name_passes(&self, mut error: Error, limits: &Limits<'_>) -> Error {
        let titles = match &mut error {
            Error::Crashed { pass, .. } => vec![pass],
            Error::Rejected { rejections, .. } => {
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

impl Stage {
    /// The flags that change how `opt` reads a module, before any pass runs.
    pub fn reading_flags(&self) -> Vec<String> {
        // Not `-mattr`: each reading would add its features to a function's once more.
        const NAMES: [&str; 5] = ["mtriple", "march", "mcpu", "data-layout", "opaque-pointers"];
        let is_reading = |flag: &&String| flag_name(flag).is_some_and(|name| NAMES.contains(&name));
        self.flags.iter().filter(is_reading).cloned().collect()
    }
}

/// The `a` of `-a`, `--a` and `-a=b`.
fn flag_name(argument: &str) -> Option<&str> {
    argument.strip_prefix('-')?.trim_start_matches('-').split('=').next()
}

/// LLVM's lexer does not skip a byte-order mark.
pub(crate) fn without_bom(module: &str) -> &str {
    module.trim_start_matches('\u{feff}')
}

#[cfg(test)]
mod tests {
    use super::*;

    fn opt_14() -> Opt {
        Opt::new("opt".into(), "14.0.6".into(), 14)
    }

    #[test]
    fn release_14_is_told_of_any_opaque_pointer() {
        assert!(opt_14().adds_opaque_pointers("declare void @f(i32*, ptr)"));
        assert!(!opt_14().adds_opaque_pointers("declare void @ptr(i32* %ptr) ; ptr"));
    }

    #[test]
    fn no_flag_of_ours_repeats_one_of_the_user() {
        let opt = opt_14().with_arguments(vec!["--opaque-pointers".into(), "-S".into()]);
        let program = opt.program("declare void @f(ptr)", &["-S", "-disable-verify"]);
        assert_eq!(program.command_line(), "opt --opaque-pointers -S -disable-verify");
    }
}
