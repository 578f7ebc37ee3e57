//! Runs passes on a module and judges the result, with no more work than one finding takes.
//!
//! Unlike a preview, it merges nothing: each module here is LLVM's own print.

use std::cell::OnceCell;
use std::sync::atomic::Ordering;

use db::Document;
use diagnostics::{Diagnostic, findings};
use edit::Edit;
use interpreter::Scope;
use ir::{FileSpan, Name};
use toolchain::{Error, Limits, Opt, Rejection, Stage};

use super::builtin;
use super::crash_site::CrashSite;
use super::extraction::has_body;
use super::finding::{Finding, Symptom, fixed_start, verifier_flag};
use super::miscompile::Comparison;
use super::tidy::tidy;
use crate::behavior::Effort;
use crate::merge::Printed;
use crate::runner::Runner;
use crate::{PassRequest, Preview, Proving, changes, duties, rejections, repeats, verdict};

/// How often a search runs `opt` to see whether its output varies.
const SEARCH_RUNS: usize = 12;
/// A smaller case must vary within each of these numbers of runs, so that it does not come to vary
/// only now and then.
const TEST_RUNS: [usize; 3] = [4, 6, 6];
/// A run of `opt` gets its time limit for each so many bytes of its input.
const BYTES_FOR_ONE_LIMIT: usize = 4 << 20;

pub(super) struct Trial<'a> {
    /// `None` for a built-in pass.
    opt: Option<&'a Opt>,
    stage: Stage,
    proving: Proving<'a>,
    pub(super) limits: Limits<'a>,
    scope: OnceCell<Scope>,
}

/// Which findings a search is for.
#[derive(Clone, Copy)]
pub(super) struct Wanted<'a> {
    /// `llvm-verifier` stands for all invalid IR.
    pub(super) code: Option<&'a str>,
    pub(super) function: Option<Name>,
    pub(super) proves: bool,
    /// Whether to look for what takes more runs of `opt`, if no code says so.
    pub(super) reruns: bool,
}

pub(super) struct Searched {
    pub(super) finding: Option<Finding>,
    /// `None` if there is no valid one.
    pub(super) output: Option<String>,
}

impl<'a> Wanted<'a> {
    pub(super) fn code(code: Option<&'a str>) -> Self {
        Self { code, function: None, proves: true, reruns: true }
    }

    pub(super) fn like(finding: &Finding) -> Self {
        Self { proves: finding.needs_prover(), ..Self::code(Some(finding.family())) }
    }

    fn has_code(&self, code: &str) -> bool {
        self.code.is_none_or(|it| it == code)
    }

    fn takes(&self, finding: &Finding) -> bool {
        (self.has_code(finding.code) || self.has_code(finding.family()))
            && self.function.zip(finding.function).is_none_or(|(a, b)| a == b)
    }
}

impl<'a> Trial<'a> {
    pub(super) fn new(
        opt: Option<&'a Opt>,
        stage: Stage,
        proving: Proving<'a>,
        limits: Limits<'a>,
    ) -> Self {
        Self { opt, stage, proving, limits, scope: OnceCell::new() }
    }

    /// The same passes under another spelling.
    pub(super) fn spelt(&self, stage: Stage) -> Result<Self, Error> {
        Ok(Self { stage, scope: self.scope()?.into(), ..*self })
    }

    /// The gravest finding on `module`, which is valid.
    pub(super) fn search(&self, module: &str, wanted: &Wanted<'_>) -> Result<Searched, Error> {
        let taken = |finding: Option<Finding>| finding.filter(|it| wanted.takes(it));
        let output = match self.run_verified(module) {
            Ok(output) => output,
            Err(error) => {
                let finding = taken(Some(self.failure(module, error, wanted.code)?));
                return Ok(Searched { finding, output: None });
            }
        };
        let reruns = |code| wanted.has_code(code) && (wanted.reruns || wanted.code.is_some());
        let mut finding = None;
        if output != module {
            let documents = documents(module, &output);
            let diagnostics = new_diagnostics(&documents);
            let is_valid = !diagnostics.first().is_some_and(Diagnostic::is_error);
            if is_valid && wanted.has_code(findings::BEHAVIOR_CHANGED.code) {
                let effort = if wanted.proves { Effort::Proof } else { Effort::Search };
                finding = self.compare(&documents, |it| it.search(wanted.function, effort))?;
            }
            if is_valid && finding.is_none() && reruns(findings::NONDETERMINISTIC_PASS.code) {
                finding = taken(self.variation(module, &output, SEARCH_RUNS)?);
            }
            let duties = [findings::STALE_ANALYSIS.code, findings::LOST_DEBUG_LOCATION.code];
            if is_valid && finding.is_none() && duties.into_iter().any(reruns) {
                finding = self.duties(module, &output)?.into_iter().find(|it| wanted.takes(it));
            }
            let introduced = diagnostics.into_iter();
            let mut introduced =
                introduced.map(|it| as_finding(&documents, it, Symptom::Diagnostic));
            finding = finding.or_else(|| introduced.find(|it| wanted.takes(it)));
        }
        Ok(Searched { finding, output: Some(output) })
    }

    /// A crash or invalid IR on `module`, of any kind that has `code`.
    pub(super) fn fails(&self, module: &str, code: Option<&str>) -> Result<Option<Finding>, Error> {
        match self.run_verified(module).err().map(|error| self.failure(module, error, code)) {
            None | Some(Err(Error::Rejected { .. } | Error::Usage { .. })) => Ok(None),
            Some(found) => Ok(Some(found?).filter(|it| Wanted::code(code).takes(it))),
        }
    }

    /// The finding on `module` that is the same as `known`. The module may be invalid.
    pub(super) fn shows(&self, module: &str, known: &Finding) -> Result<Option<Finding>, Error> {
        let is_same = |it: &Finding| it.code == known.code && it.is_like(known);
        let output = match (self.run_verified(module), &known.symptom) {
            (Ok(output), _) if output == module => return Ok(None),
            (Ok(output), _) => output,
            (Err(Error::Crashed { message, function, .. }), Symptom::Crash(site)) => {
                let sites = [CrashSite::of(&message), CrashSite::without_frames(&message)];
                let function = defined(module, function);
                return Ok(sites.contains(site).then(|| Finding {
                    function,
                    message,
                    ..known.clone()
                }));
            }
            (Err(Error::Rejected { rejections, .. }), Symptom::InvalidIr(complaint))
                if fixed_start(&rejections[0].message) == complaint =>
            {
                let is_valid = self.print(module)?.is_some();
                let finding =
                    is_valid.then(|| self.invalid_ir(module, &rejections[0], Some(known.code)));
                return Ok(finding.transpose()?.filter(is_same));
            }
            (Err(Error::Crashed { .. } | Error::Rejected { .. } | Error::Usage { .. }), _) => {
                return Ok(None);
            }
            (Err(error), _) => return Err(error),
        };
        Ok(match &known.symptom {
            Symptom::Crash(_) | Symptom::InvalidIr(_) => None,
            Symptom::Miscompile(miscompile) => {
                self.compare(&documents(module, &output), |it| it.search_like(miscompile))?
            }
            Symptom::Nondeterminism => {
                let mut finding = None;
                for runs in TEST_RUNS {
                    finding = self.variation(module, &output, runs)?;
                    if finding.is_none() {
                        break;
                    }
                }
                finding
            }
            Symptom::Duty => self.duties(module, &output)?.into_iter().find(is_same),
            Symptom::Diagnostic => {
                let documents = documents(module, &output);
                let introduced = new_diagnostics(&documents).into_iter();
                introduced.map(|it| as_finding(&documents, it, Symptom::Diagnostic)).find(is_same)
            }
        })
    }

    /// The output of the passes.
    pub(super) fn run(&self, module: &str, flags: &[&str]) -> Result<String, Error> {
        match self.opt {
            Some(opt) => {
                let limits = limits_for(module, &self.limits);
                Ok(tidy(&opt.run_stage(module, &self.stage, flags, &limits)?.module))
            }
            None => builtin::run(&self.stage.pipeline, module, !flags.contains(&"-disable-verify")),
        }
    }

    fn run_verified(&self, module: &str) -> Result<String, Error> {
        self.run(module, verifier_flag(&self.stage).as_slice())
    }

    /// `module` as this LLVM prints it, if it takes it.
    pub(super) fn print(&self, module: &str) -> Result<Option<String>, Error> {
        let Some(opt) = self.opt else { return Ok(Some(module.into())) };
        let flags = self.stage.reading_flags();
        match opt.print(module, &flags.iter().map(String::as_str).collect::<Vec<_>>(), &self.limits)
        {
            Ok(output) => Ok(Some(tidy(&output.module))),
            Err(Error::Rejected { .. } | Error::Crashed { .. }) => Ok(None),
            Err(error) => Err(error),
        }
    }

    /// The finding for a run that failed. Any other error stays one.
    fn failure(&self, module: &str, error: Error, code: Option<&str>) -> Result<Finding, Error> {
        let (message, function) = match error {
            // Only the parser gives a position, and it speaks of the input.
            Error::Rejected { rejections, .. } if rejections[0].position.is_none() => {
                let code = code.filter(|&it| it != findings::LLVM_VERIFIER.code);
                return self.invalid_ir(module, &rejections[0], code);
            }
            Error::Crashed { message, function, .. } => (message, function),
            error => return Err(error),
        };
        let mut site = CrashSite::of(&message);
        // Where a stack overflows, for one, differs from run to run.
        if message.contains("\nBacktrace:\n")
            && let Err(Error::Crashed { message: again, .. }) = self.run_verified(module)
            && CrashSite::of(&again) != site
        {
            site = CrashSite::without_frames(&message);
        }
        let (code, function) = (findings::PASS_CRASHED.code, defined(module, function));
        Ok(Finding { code, function, message, symptom: Symptom::Crash(site) })
    }

    /// With the code that phiscope has for the fault, if it knows it: `code`, or else the first.
    fn invalid_ir(
        &self,
        module: &str,
        rejection: &Rejection,
        code: Option<&str>,
    ) -> Result<Finding, Error> {
        let mut errors = match self.run(module, &["-disable-verify"]) {
            Ok(output) => {
                let documents = documents(module, &output);
                let errors = new_diagnostics(&documents).into_iter().filter(Diagnostic::is_error);
                errors.map(|it| (it.code, function_of(&documents, it.span))).collect()
            }
            Err(Error::Crashed { .. } | Error::Rejected { .. }) => Vec::new(),
            Err(error) => return Err(error),
        };
        errors.retain(|it| code.is_none_or(|code| it.0 == code));
        let (code, function) =
            errors.first().copied().unwrap_or((findings::LLVM_VERIFIER.code, None));
        let symptom = Symptom::InvalidIr(fixed_start(&rejection.message).into());
        Ok(Finding { code, function, message: rejections::with_quotes(rejection), symptom })
    }

    fn compare(
        &self,
        documents: &[Document; 2],
        search: impl FnOnce(&Comparison<'_>) -> Option<Finding>,
    ) -> Result<Option<Finding>, Error> {
        let (documents, scope) = (documents.each_ref(), self.scope()?);
        let found =
            search(&Comparison { documents, scope, proving: &self.proving, limits: &self.limits });
        if self.limits.cancel.load(Ordering::Relaxed) { Err(Error::Cancelled) } else { Ok(found) }
    }

    /// Runs the passes until they give something other than `output`.
    fn variation(&self, module: &str, output: &str, runs: usize) -> Result<Option<Finding>, Error> {
        for run in 2..=runs {
            let other = match self.run(module, &[]) {
                Ok(other) if other == output => continue,
                Ok(other) => other,
                Err(Error::Crashed { .. } | Error::Rejected { .. }) => continue,
                Err(error) => return Err(error),
            };
            let [before, after, other] =
                [module, output, &other].map(|it| Document::new(it.into()));
            let difference = repeats::difference(&before, &after, &other, run);
            return Ok(
                difference.map(|it| as_finding(&[before, after], it, Symptom::Nondeterminism))
            );
        }
        Ok(None)
    }

    fn duties(&self, module: &str, output: &str) -> Result<Vec<Finding>, Error> {
        let Some(opt) = self.opt else { return Ok(Vec::new()) };
        let stages = std::slice::from_ref(&self.stage);
        let request = PassRequest {
            stages,
            opt: self.opt,
            ..PassRequest::new(&self.stage.pipeline, self.limits)
        };
        let before = Document::new(module.into());
        let mut preview = Preview::new(
            &before,
            vec![Edit::new(FileSpan::new(0, before.len()), output)],
            &request,
        );
        duties::check(&Runner::new(&request, opt)?, &mut preview, module)?;
        let documents = [before, preview.after];
        Ok(preview
            .findings
            .into_iter()
            .map(|it| as_finding(&documents, it, Symptom::Duty))
            .collect())
    }

    fn scope(&self) -> Result<Scope, Error> {
        if let Some(&scope) = self.scope.get() {
            return Ok(scope);
        }
        let pipeline = &self.stage.pipeline;
        let is_local = match self.opt {
            Some(opt) => {
                !pipeline.is_empty() && opt.is_function_pipeline(pipeline, &self.limits)?
            }
            None => true,
        };
        Ok(*self.scope.get_or_init(|| if is_local { Scope::Function } else { Scope::Module }))
    }
}

/// A large module takes its time, and that is no hang.
fn limits_for<'a>(module: &str, limits: &Limits<'a>) -> Limits<'a> {
    let times = module.len().div_ceil(BYTES_FOR_ONE_LIMIT).max(1) as u32;
    Limits { timeout: limits.timeout.saturating_mul(times), ..*limits }
}

/// Both with the target that `opt` took.
fn documents(module: &str, output: &str) -> [Document; 2] {
    [module, output].map(|text| {
        let document = Document::new(text.into());
        verdict::with_target(&document, Printed::target(output)).unwrap_or(document)
    })
}

/// Errors first.
pub(super) fn new_diagnostics([before, after]: &[Document; 2]) -> Vec<Diagnostic> {
    let (old, new) = (diagnostics::check(before), diagnostics::check(after));
    let mut introduced = verdict::introduced(before, &old, after, &new);
    introduced.sort_by_key(|it| it.severity);
    introduced
}

fn as_finding(documents: &[Document; 2], diagnostic: Diagnostic, symptom: Symptom) -> Finding {
    let Diagnostic { code, message, span, .. } = diagnostic;
    Finding { code, function: function_of(documents, span), message, symptom }
}

/// The function at `span` of the result, if the input defines it too.
fn function_of([before, after]: &[Document; 2], span: FileSpan) -> Option<Name> {
    let name = changes::global_name(after, after.item_at(span.start));
    name.filter(|&name| span != FileSpan::default() && has_body(before, name))
}

/// The function that LLVM calls `name`, if `module` defines it.
fn defined(module: &str, name: Option<String>) -> Option<Name> {
    let name = Name::new(&ir::escape(name?.as_bytes()));
    has_body(&Document::new(module.into()), name).then_some(name)
}
