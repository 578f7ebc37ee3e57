//! Runs LLVM's `lit` and `update_test_checks.py`. A RUN line is a program, so callers come here only
//! when the user has asked for it.

mod report;
mod suite;
mod tools;
mod update;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;
use std::time::{Duration, Instant};

use self::report::Reader;
pub use self::report::{LitCode, LitResult};
pub use self::suite::suite_of;
use self::tools::Tools;
pub use self::tools::how_to_get;
pub(crate) use self::tools::{scratch, scratch_error};
pub use self::update::{UpdateScript, Updated};
use crate::{Error, Limits, Opt, Program, Stream};

/// A `lit`, with the tools of one LLVM.
pub struct Lit<'a> {
    opt: &'a Opt,
    program: Program,
    tools: Tools,
}

/// A test as `lit` is told of it.
#[derive(Clone)]
struct Named {
    index: usize,
    path: PathBuf,
}

/// After a hang, this many tests or fewer are tried one by one, and more in halves.
const MOST_TRIED_ALONE: usize = 8;

impl<'a> Lit<'a> {
    /// The `lit` that `choice` gives by path or name. Without one: the one beside `opt`, else the
    /// one on `PATH`, which may have a release in its name.
    pub fn find(opt: &'a Opt, choice: Option<&str>) -> Result<Self, Error> {
        let found = match choice {
            Some(choice) => opt.program_named(choice),
            None => (["llvm-lit", "llvm-lit.py", "lit"].iter())
                .find_map(|name| opt.tool(name).ok())
                .or_else(|| ["lit", "llvm-lit"].iter().find_map(|it| tools::of_any_release(it))),
        };
        let program = found.ok_or_else(|| {
            let why =
                choice.map_or("there is no lit".into(), |it| format!("cannot find lit `{it}`"));
            Error::Unavailable(format!(
                "{why}. Install it (`pip install lit`, or `apt install llvm-22-tools`), then put \
                 it on PATH, or name it with `--lit` or the `phiscope.lit` setting."
            ))
        })?;
        Ok(Self { opt, program, tools: Tools::new(opt)? })
    }

    /// Whether `tool` is one of LLVM's test helpers, such as `FileCheck`, and cannot be found.
    pub fn lacks(&self, tool: &str) -> bool {
        self.tools.missing.contains(&tool)
    }

    /// Runs the `files`, whose paths are absolute, and tells `receive` of each by its index as it
    /// ends. A file that `lit` did not run gets the reason. `limits.timeout` is for one test.
    pub fn run(
        &self,
        files: &[&Path],
        limits: &Limits<'_>,
        receive: &mut dyn FnMut(usize, Result<LitResult, String>) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let mut by_suite: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for (index, &path) in files.iter().enumerate() {
            // Loose files on two drives have no folder in common.
            let key = (suite_of(path), (path.components().next(), suite::needs_quotes(path)));
            by_suite.entry(key).or_default().push(Named { index, path: path.into() });
        }
        for ((suite, _), mut tests) in by_suite {
            let _generated = match suite {
                Some(_) => None,
                None => Some(suite::generate(self.opt, &mut tests, limits)?),
            };
            let mut batches = vec![tests];
            while let Some(mut batch) = batches.pop() {
                match self.run_batch(&mut batch, limits, receive) {
                    Err(Error::TimedOut { .. }) if batch.is_empty() => {}
                    Err(Error::TimedOut { limit, .. }) if batch.len() == 1 => {
                        receive(batch[0].index, Ok(LitResult::timed_out(limit)))?;
                    }
                    // lit does not say which tests had started, and which were waiting for them.
                    Err(Error::TimedOut { .. }) => {
                        let is_few = batch.len() <= MOST_TRIED_ALONE;
                        let size = if is_few { 1 } else { batch.len().div_ceil(2) };
                        batches.extend(batch.chunks(size).map(<[_]>::to_vec));
                    }
                    Err(error) => return Err(error),
                    Ok(stderr) => {
                        let reason = report::why_not_run(&stderr);
                        batch.iter().try_for_each(|it| receive(it.index, Err(reason.clone())))?;
                    }
                }
            }
        }
        Ok(())
    }

    /// Takes each test that ends out of `pending`, and gives what `lit` wrote to standard error.
    fn run_batch(
        &self,
        pending: &mut Vec<Named>,
        limits: &Limits<'_>,
        receive: &mut dyn FnMut(usize, Result<LitResult, String>) -> Result<(), Error>,
    ) -> Result<String, Error> {
        // A file of arguments, since a command line holds only so many paths.
        let list = self.tools.folder().join("tests.txt");
        let lines: Vec<_> =
            pending.iter().map(|it| it.path.as_os_str().as_encoded_bytes()).collect();
        std::fs::write(&list, lines.join(&b'\n')).map_err(tools::scratch_error)?;
        // These come last, so that they override the user's choice of what is printed.
        let options = std::env::var("LIT_OPTS").unwrap_or_default() + " -a --no-progress-bar";
        let program = (self.tools.launch(self.program.clone()))
            .env("LIT_OPTS", options)
            // lit makes a folder there, and cannot remove it when it is stopped.
            .env("TMPDIR", self.tools.folder())
            .env("PYTHONUNBUFFERED", "1")
            .env("PYTHONIOENCODING", "utf-8")
            .arguments([format!("@{}", list.display())]);
        let (mut reader, mut stderr) = (Reader::default(), Vec::new());
        stream_while_tests_end(&program, limits, |stream, bytes| {
            if stream == Stream::Stderr {
                stderr.extend(bytes.iter().take((1usize << 16).saturating_sub(stderr.len())));
                return Ok(false);
            }
            let ended = reader.read(bytes);
            let has_ended = !ended.is_empty();
            for (name, result) in ended {
                // The name is a path from the suite's root, which only its configuration knows.
                let named = pending.iter().enumerate().filter(|(_, it)| it.path.ends_with(&name));
                if let Some((at, _)) = named.min_by_key(|(_, it)| it.path.as_os_str().len()) {
                    receive(pending.remove(at).index, Ok(result))?;
                }
            }
            Ok(has_ended)
        })?;
        Ok(String::from_utf8_lossy(&stderr).into())
    }
}

/// As [`Program::stream`], but the time limit starts again whenever `receive` says that a test
/// ended. lit's own limit needs a Python package that few have.
fn stream_while_tests_end(
    program: &Program,
    limits: &Limits<'_>,
    mut receive: impl FnMut(Stream, &[u8]) -> Result<bool, Error>,
) -> Result<(), Error> {
    let (stop, since) = (AtomicBool::new(false), Mutex::new(Instant::now()));
    let since = || since.lock().expect("nothing panics while it is held");
    let result = thread::scope(|scope| {
        let watcher = scope.spawn(|| {
            while !stop.load(Ordering::Relaxed) {
                if limits.cancel.load(Ordering::Relaxed) || since().elapsed() > limits.timeout {
                    stop.store(true, Ordering::Relaxed);
                }
                thread::park_timeout(Duration::from_millis(20));
            }
        });
        let unlimited = Limits { timeout: Duration::MAX, cancel: &stop };
        let result = program.stream("", &unlimited, |stream, bytes| {
            // Held meanwhile, so that the receiver's time does not count.
            let mut since = since();
            if receive(stream, bytes)? {
                *since = Instant::now();
            }
            Ok(())
        });
        stop.store(true, Ordering::Relaxed);
        watcher.thread().unpark();
        result
    });
    match result {
        Err(Error::Cancelled) if !limits.cancel.load(Ordering::Relaxed) => {
            Err(Error::TimedOut { program: "lit".into(), limit: limits.timeout })
        }
        result => result.map(drop),
    }
}

impl Opt {
    /// A program by its name on `PATH`, or by a path from where this `opt` starts.
    fn program_named(&self, choice: &str) -> Option<Program> {
        let folder = self.start_folder();
        let path = which::which_in(choice, std::env::var_os("PATH"), &folder).ok();
        let script = || Some(folder.join(choice)).filter(|path| path.is_file());
        path.or_else(script).map(|path| self.tool_at(path))
    }
}
