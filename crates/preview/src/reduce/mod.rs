//! Reduces a finding of a pass to a small test.
//!
//! ```text
//! search -> extract the function -> narrow to one pass and its input -> extract -> llvm-reduce
//! ```
//!
//! Each step proposes a smaller case, and `opt` runs on it. The proposal is taken only if it has the
//! same finding, so the case in hand is always one that shows the fault, whenever the work ends.

mod builtin;
mod crash_site;
mod extraction;
mod finding;
mod miscompile;
mod narrowing;
mod paths;
mod report;
mod shrinking;
mod splats;
mod tidy;
mod trial;
mod undefined;

use std::fmt;
use std::path::Path;
use std::time::{Duration, Instant};

use db::Document;
use interpreter::Scope;
use ir::Name;
use toolchain::{Error, Limits, Opt, OptSettings, Program, Stage};

use self::finding::Finding;
use self::tidy::tidy;
use self::trial::{Trial, Wanted};
use crate::plural::counted;
use crate::runner::Runner;
use crate::{PassRequest, Proving, parts};

/// What a command and a report call the reduced module.
const FILE: &str = "reduced.ll";

#[derive(Clone, Copy)]
pub struct Options<'a> {
    /// The code of the finding to reduce. `None` for the gravest.
    pub code: Option<&'a str>,
    pub proving: Proving<'a>,
    /// For all of the reduction. The request's own limit is for one run of `opt`.
    pub time_limit: Duration,
    /// For a built-in pass, they choose the LLVM whose `llvm-reduce` runs.
    pub settings: &'a OptSettings,
    /// This program, which `llvm-reduce` runs as its test.
    pub phiscope: &'a Path,
    pub progress: &'a (dyn Fn(Progress) + Sync),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Progress {
    Searching,
    Narrowing,
    /// Each pass of a pipeline by itself.
    Judging {
        done: usize,
        passes: usize,
    },
    /// With the size of the smallest case so far.
    Reducing {
        lines: usize,
    },
}

/// The smallest case that was found.
pub struct Reduction {
    /// The input of `pass`.
    pub output: String,
    /// The guilty pass, as `-passes=` takes it. It is several if no one of them shows the fault alone.
    pub pass: String,
    pub code: &'static str,
    /// `builtin`, or such as `LLVM 22.1.8`.
    pub engine: String,
    pub function: Option<Name>,
    /// Shows the fault on `output`, saved as `reduced.ll`.
    pub command: String,
    /// The finding on `output`.
    pub message: String,
    pub end: End,
    original_lines: usize,
    /// `None` for a built-in pass.
    opt: Option<Opt>,
    /// Those of `command`.
    arguments: Vec<String>,
    case: Case,
}

/// Why a reduction went no further.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum End {
    Finished,
    Cancelled,
    TimedOut,
    /// This LLVM has no `llvm-reduce`, or there is no LLVM, so the case is only extracted.
    NoReducer(Option<String>),
    /// Such as a crash of `llvm-reduce`.
    Failed(Error),
}

/// A module on which a run of `opt` has a finding.
#[derive(Clone)]
struct Case {
    module: String,
    stage: Stage,
    finding: Finding,
    /// The first finding, if it changed with what else the module or the pipeline held.
    replaced: Option<Finding>,
}

/// What the steps of one reduction share.
#[derive(Clone, Copy)]
struct Context<'a> {
    request: &'a PassRequest<'a>,
    options: &'a Options<'a>,
    start: Instant,
}

/// `None` if the pass has no finding. Once one is found, cancelling is no error: it ends the
/// reduction with the smallest case so far.
pub fn reduce(
    document: &Document,
    request: &PassRequest<'_>,
    options: &Options<'_>,
) -> Result<Option<Reduction>, Error> {
    let context = Context { request, options, start: Instant::now() };
    (options.progress)(Progress::Searching);
    let modules = match edit::text::parts::modules(document) {
        Some(all) => parts::chosen(all, request)?.into_iter().map(|it| it.document).collect(),
        None => vec![document.clone()],
    };
    for module in &modules {
        if let Some(mut case) = context.search(module)? {
            let end = match context.minimize(&mut case) {
                Ok(end) => end,
                Err(Error::Cancelled) => End::Cancelled,
                Err(Error::TimedOut { .. }) => End::TimedOut,
                Err(error) => End::Failed(error),
            };
            return context.reduction(case, end, module.text().lines().count()).map(Some);
        }
    }
    Ok(None)
}

impl<'a> Context<'a> {
    /// The first stage that has a finding, with its input.
    fn search(&self, document: &Document) -> Result<Option<Case>, Error> {
        let PassRequest { function, .. } = *self.request;
        self.request.check_function(document)?;
        let runner = self.request.opt.map(|opt| Runner::new(self.request, opt)).transpose()?;
        let search = |text: &str, function| {
            let module = match &runner {
                Some(runner) => tidy(&runner.print(&runner.prepared(text), &[])?.module),
                None => text.into(),
            };
            self.search_stages(module, &Wanted { function, ..Wanted::code(self.options.code) })
        };
        let Some(name) = function else { return search(&document.text(), None) };
        for (index, text) in extraction::surroundings(document, name).iter().enumerate() {
            // The first text defines no other function, and may have renumbered this one.
            if let Some(case) = search(text, function.filter(|_| index > 0))? {
                return Ok(Some(case));
            }
        }
        if runner.as_ref().is_none_or(|it| it.scope() == Scope::Function) {
            return Ok(None);
        }
        // What a module pass does to a function can depend on any other.
        match search(&document.text(), function) {
            Err(Error::Rejected { .. }) => Ok(None),
            found => Ok(found?.filter(|case| case.finding.function == function)),
        }
    }

    fn search_stages(
        &self,
        mut module: String,
        wanted: &Wanted<'_>,
    ) -> Result<Option<Case>, Error> {
        for stage in self.request.all_stages() {
            let searched = self.trial(stage.clone()).search(&module, wanted)?;
            if let Some(finding) = searched.finding {
                return Ok(Some(Case::new(module, stage, finding)));
            }
            // A later pass can hide what an earlier one did.
            if let Some(case) = self.hidden_finding(&module, &stage, wanted)? {
                return Ok(Some(case));
            }
            let Some(output) = searched.output else { break };
            module = output;
        }
        Ok(None)
    }

    fn minimize(&self, case: &mut Case) -> Result<End, Error> {
        (self.options.progress)(Progress::Narrowing);
        self.extract(case)?;
        let extracted = case.module.clone();
        self.narrow(case)?;
        if case.module != extracted {
            self.extract(case)?;
        }
        self.shrink(case)
    }

    fn reduction(&self, case: Case, end: End, original_lines: usize) -> Result<Reduction, Error> {
        // It may have been cancelled, and `opt` is still needed.
        let limits = Limits { cancel: &false.into(), ..self.request.limits };
        let request = &PassRequest { limits, ..*self.request };
        let pass = match (&*case.stage.pipeline, request.opt) {
            ("", _) => case.stage.flags.join(" "),
            (_, Some(opt)) => Context { request, ..*self }.spelling(opt, &case)?,
            (builtin, None) => builtin.into(),
        };
        let (program, arguments) = match request.opt {
            Some(opt) => (opt.path(), case.arguments(opt, &pass, &limits)?),
            None => (Path::new("phiscope"), ["pass", &pass, FILE].map(Into::into).into()),
        };
        Ok(Reduction {
            output: case.module.clone(),
            pass,
            code: case.finding.code,
            engine: request.engine(),
            function: case.finding.function,
            command: Program::new(program).arguments(&arguments).command_line(),
            message: case.finding.message.clone(),
            end,
            original_lines,
            opt: request.opt.cloned(),
            arguments,
            case,
        })
    }

    fn trial(&self, stage: Stage) -> Trial<'a> {
        Trial::new(self.request.opt, stage, self.options.proving, self.request.limits)
    }

    fn time_left(&self) -> Result<Duration, Error> {
        let limit = self.options.time_limit;
        let left = limit.checked_sub(self.start.elapsed());
        left.ok_or(Error::TimedOut { program: "the reduction".into(), limit })
    }
}

impl Case {
    fn new(module: String, stage: Stage, finding: Finding) -> Self {
        Self { module, stage, finding, replaced: None }
    }

    /// A last resort for a [failure](Finding::is_failure) that no smaller case has as it is.
    fn replace_finding(&mut self, finding: Finding) {
        let old = std::mem::replace(&mut self.finding, finding);
        self.replaced.get_or_insert(old);
    }

    /// All that `opt` is given to show the fault, with the pipeline spelt as `pass`.
    fn arguments(&self, opt: &Opt, pass: &str, limits: &Limits<'_>) -> Result<Vec<String>, Error> {
        let mut arguments = opt.arguments().to_vec();
        let is_told = self.stage.flags.iter().any(|it| it.contains("-opaque-pointers"));
        let opaque = !is_told && opt.adds_opaque_pointers(&self.module);
        arguments.extend(opaque.then(|| "-opaque-pointers".into()));
        let mut of_stage = opt.stage_arguments(&self.stage, limits)?;
        if !self.stage.pipeline.is_empty() && of_stage[0].starts_with("-passes=") {
            of_stage[0] = format!("-passes={pass}");
        }
        arguments.extend(of_stage);
        let check = self.finding.flag(opt, &self.stage);
        arguments.extend(check.into_iter().chain(["-S", FILE]).map(Into::into));
        Ok(arguments)
    }
}

impl Reduction {
    /// The result in one line.
    pub fn summary(&self) -> String {
        let Self { pass, engine, code, original_lines, .. } = self;
        let lines = counted(self.output.lines().count() as u64, "line");
        let end = match &self.end {
            End::Finished => String::new(),
            End::Cancelled => "; cancelled, so this is the smallest case so far".into(),
            End::TimedOut => "; timed out, so this is the smallest case so far".into(),
            End::NoReducer(Some(llvm)) => {
                format!("; stopped after extraction, as {llvm} has no llvm-reduce")
            }
            End::NoReducer(None) => "; stopped after extraction, as there is no llvm-reduce".into(),
            End::Failed(error) => format!("; this is the smallest case so far, as {error}"),
        };
        let replaced = self.case.replaced.as_ref().filter(|it| !it.is_like(&self.case.finding));
        let replaced = replaced.map_or(String::new(), |first| {
            format!(
                "; the whole input fails in another way ({}), as when a pass corrupts memory",
                first.message.lines().next().unwrap_or(first.code)
            )
        });
        format!("{code} in {pass} ({engine}): {lines}, from {original_lines}{replaced}{end}")
    }
}

impl fmt::Display for Progress {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Searching => f.write_str("Looking for a finding"),
            Self::Narrowing => f.write_str("Finding the function and the pass"),
            Self::Judging { done, passes } => write!(f, "Judging pass {} of {passes}", done + 1),
            Self::Reducing { lines } => write!(f, "Reducing: {}", counted(lines as u64, "line")),
        }
    }
}
