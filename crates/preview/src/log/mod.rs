//! The steps of a pipeline that has already run, from the dumps in a compiler's log.
//!
//! [`reader`] compares each dump with what the log last showed of the same items, and [`judging`]
//! gives each change its verdict. Memory grows with the size of a module, and not with that of the
//! log: the texts of the steps go to a temporary file.

mod fingerprint;
mod history;
mod judging;
mod reader;
mod standalone;
#[cfg(test)]
mod tests;

use std::io::BufRead;
use std::sync::atomic::Ordering;

use diagnostics::Diagnostic;
use ir::Name;
use toolchain::{Error, Limits, Opt, Spool, Spooled};

use self::reader::Reader;
use crate::plural::counted;
use crate::{Excerpt, FunctionVerdict, Step, steps};

pub struct LogRequest<'a> {
    /// The one function to follow, spelt as a user would.
    pub function: Option<&'a str>,
    /// It only gives the passes the names that they have in a pipeline.
    pub opt: Option<&'a Opt>,
    /// The time limit is for the verdict on one step.
    pub limits: Limits<'a>,
    /// Is told how many bytes have been read.
    pub progress: &'a dyn Fn(u64),
}

pub struct Log {
    /// The passes that changed something or crashed, in order.
    pub steps: Vec<LogStep>,
    /// How many runs of a pass there were, and how many of them changed nothing.
    runs: usize,
    pub unchanged: usize,
    /// How many steps have no verdict, as the log shows functions without their module.
    unjudged: usize,
    /// The passes whose result, or whose input, no dump shows.
    unshown: Vec<String>,
    /// Whether the log is known to name the passes that changed nothing too.
    names_every_pass: bool,
    /// Whether the IR changes somewhere with no pass in between.
    has_stray_change: bool,
    texts: Spool,
}

/// A [`Step`] without its texts.
pub struct LogStep {
    pub pass: String,
    pub function: Option<Name>,
    /// Placed in the text after.
    pub findings: Vec<Diagnostic>,
    pub functions: Vec<FunctionVerdict>,
    texts: [Spooled; 2],
    input: Option<Spooled>,
}

/// Reads `log` to its end.
pub fn steps_in_log(log: impl BufRead, request: &LogRequest<'_>) -> Result<Log, Error> {
    let progress = |bytes| {
        (request.progress)(bytes);
        if request.limits.cancel.load(Ordering::Relaxed) { Err(Error::Cancelled) } else { Ok(()) }
    };
    let mut reader = Reader::new(request)?;
    toolchain::read_log(log, &progress, &mut |entry| reader.visit(entry))?;
    reader.finish()
}

impl Log {
    /// The step with its texts.
    pub fn step(&self, index: usize) -> Result<Step, Error> {
        let LogStep { pass, function, findings, functions, texts, .. } = &self.steps[index];
        let (before, after) = (self.texts.read(texts[0])?, self.texts.read(texts[1])?);
        let change = Excerpt { before, after, findings: findings.clone(), other: None };
        Ok(Step { pass: pass.clone(), function: *function, change, functions: functions.clone() })
    }

    /// The whole module before a step that [has it](LogStep::has_input).
    pub fn input(&self, index: usize) -> Result<Option<String>, Error> {
        self.steps[index].input.map(|it| self.texts.read(it)).transpose()
    }

    /// The index of the first step with a finding.
    pub fn blamed(&self) -> Option<usize> {
        self.steps.iter().position(|step| !step.findings.is_empty())
    }

    /// The verdict, what the log lacks for a better one, and the flags that give it.
    pub fn summary(&self) -> String {
        const MOST_NAMED: usize = 3;

        let blamed =
            self.blamed().map(|it| (it, self.steps[it].title(), &*self.steps[it].findings));
        let is_blame_unsure = !self.names_every_pass
            && self.blamed().is_some_and(|it| !self.steps[it].functions.is_empty());
        let mut text = steps::summary("log", self.runs, self.unchanged, blamed);
        if self.unjudged > 0 {
            let steps = counted(self.unjudged as u64, "step");
            text += &format!("; {steps} not judged, for lack of -print-module-scope");
        }
        if !self.unshown.is_empty() {
            let named = self.unshown[..self.unshown.len().min(MOST_NAMED)].join(", ");
            let others = if self.unshown.len() > MOST_NAMED { " and others" } else { "" };
            text += &format!(
                "; the log does not show what {named}{others} did, as \
                 -print-before-all -print-after-all -print-module-scope would"
            );
        }
        if self.has_stray_change {
            text += "; changes that belong to no pass in the log, as with -filter-print-funcs, are not judged";
        }
        if is_blame_unsure {
            text += "; the step includes any pass that the log leaves out, and -print-changed leaves out none";
        }
        text
    }
}

impl LogStep {
    /// The first steps with a finding keep the module that their pass got, if the log shows it.
    pub fn has_input(&self) -> bool {
        self.input.is_some()
    }

    /// Such as `gvn on @f`.
    pub fn title(&self) -> String {
        steps::title(&self.pass, self.function)
    }
}
