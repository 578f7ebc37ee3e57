//! Runs `llvm-reduce`, with a function of ours as its test.
//!
//! `llvm-reduce` starts a program for each candidate. That program is phiscope, which only hands
//! the candidate over through a folder and waits for the answer. So all that a test needs to know,
//! such as the passes of `opt` and the last counterexample, stays in one process.

use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;
use std::{fs, io, thread};

use crate::lit::{scratch, scratch_error};
use crate::{Error, Limits, Opt, Program};

/// The subcommand of phiscope that calls [`ask_about_candidate`], with a folder and a file.
pub const REDUCE_TEST_COMMAND: &str = "reduce-test";

const CANDIDATE: &str = "candidate";
const INTERESTING: &str = "interesting";
const BORING: &str = "boring";
const POLL: Duration = Duration::from_millis(1);

/// The `llvm-reduce` of one LLVM.
pub struct Reducer<'a> {
    opt: &'a Opt,
    program: Program,
}

impl<'a> Reducer<'a> {
    pub fn find(opt: &'a Opt) -> Result<Self, Error> {
        Ok(Self { opt, program: opt.tool("llvm-reduce")? })
    }

    /// Whether one run goes on until nothing more can be removed. Before 15 it makes a single round.
    pub fn runs_to_a_fixpoint(&self) -> bool {
        self.opt.release() >= 15
    }

    /// Shows `is_interesting` each candidate, in the order that they are made. An error of it ends
    /// the run. If `llvm-reduce` itself fails, that is [`Error::Crashed`].
    pub fn run(
        &self,
        module: &str,
        phiscope: &Path,
        limits: &Limits<'_>,
        is_interesting: &mut dyn FnMut(&str) -> Result<bool, Error>,
    ) -> Result<(), Error> {
        let scratch = scratch()?;
        let folder = scratch.path();
        fs::write(folder.join("input.ll"), module).map_err(scratch_error)?;
        let opaque = self.opt.reads_opaque_pointers(module).then_some("-opaque-pointers");
        let program = (self.program.clone().folder(folder))
            // It leaves its own temporary files behind when it is stopped.
            .env("TMPDIR", folder)
            .env("TMP", folder)
            .arguments(opaque)
            .arguments([
                format!("--test={}", phiscope.display()),
                format!("--test-arg={REDUCE_TEST_COMMAND}"),
                format!("--test-arg={}", folder.display()),
                "input.ll".into(),
            ]);
        let stop = AtomicBool::new(false);
        let finished = thread::scope(|scope| {
            let run = scope.spawn(|| program.run("", &Limits { cancel: &stop, ..*limits }));
            let mut answered = Ok(());
            while answered.is_ok() && !run.is_finished() {
                answered = match limits.cancel.load(Ordering::Relaxed) {
                    true => Err(Error::Cancelled),
                    false => answer(folder, is_interesting),
                };
            }
            stop.store(true, Ordering::Relaxed);
            answered.and(run.join().expect("running a program does not panic"))
        })?;
        if finished.status.success() {
            return Ok(());
        }
        let mut lines = finished.stderr.lines();
        let reason = lines.rfind(|line| line.contains("rror") || line.contains("ERROR"));
        let reason = reason.map_or(String::new(), |line| format!(": {}", line.trim()));
        Err(Error::Crashed {
            engine: self.opt.engine(),
            message: format!("llvm-reduce failed ({}){reason}", finished.status),
            pass: None,
            function: None,
        })
    }
}

/// Answers the question in `folder`, or waits a moment for one.
fn answer(
    folder: &Path,
    is_interesting: &mut dyn FnMut(&str) -> Result<bool, Error>,
) -> Result<(), Error> {
    let Ok(candidate) = fs::read(folder.join(CANDIDATE)) else {
        thread::sleep(POLL);
        return Ok(());
    };
    fs::remove_file(folder.join(CANDIDATE)).map_err(scratch_error)?;
    let is_interesting = is_interesting(&String::from_utf8_lossy(&candidate))?;
    let answer = if is_interesting { INTERESTING } else { BORING };
    fs::write(folder.join(answer), "").map_err(scratch_error)
}

/// Whether the [`Reducer`] that works in `folder` finds `candidate` interesting.
pub fn ask_about_candidate(folder: &Path, candidate: &Path) -> io::Result<bool> {
    // The rename makes it appear whole.
    let copy = folder.join("copy");
    fs::copy(candidate, &copy)?;
    fs::rename(&copy, folder.join(CANDIDATE))?;
    loop {
        for answer in [INTERESTING, BORING] {
            if fs::remove_file(folder.join(answer)).is_ok() {
                return Ok(answer == INTERESTING);
            }
        }
        // The folder goes when the reduction ends.
        fs::metadata(folder)?;
        thread::sleep(POLL);
    }
}
