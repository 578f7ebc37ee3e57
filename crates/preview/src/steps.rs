//! A pipeline pass by pass, each judged against the one before it.

use db::Document;
use toolchain::{Dump, Error, Opt, Stage};

use crate::external::{self, Runner};
use crate::merge::Merger;
use crate::plural::counted;
use crate::{Excerpt, PassRequest, Preview, changes, codes, edited, verdict};

pub struct Steps {
    pub engine: String,
    /// The passes that changed something or crashed, in order.
    pub steps: Vec<Step>,
    /// How many runs of a pass changed nothing.
    pub unchanged: usize,
}

pub struct Step {
    pub pass: String,
    /// The items that it changed, and what it introduced.
    pub change: Excerpt,
}

impl Steps {
    /// The index of the first step with a finding.
    pub fn blamed(&self) -> Option<usize> {
        self.steps.iter().position(|step| !step.change.findings.is_empty())
    }

    pub fn summary(&self) -> String {
        let verdict = self.blamed().map_or("no finding".into(), |index| {
            let Step { pass, change } = &self.steps[index];
            format!(
                "step {}, {pass}, is the first with a finding: {}",
                index + 1,
                codes(&change.findings)
            )
        });
        let total = counted((self.steps.len() + self.unchanged) as u64, "pass");
        format!(
            "{total} ran ({}), of which {} changed nothing; {verdict}",
            self.engine, self.unchanged
        )
    }
}

/// Runs the pipeline of `request`. A built-in pass is a single step.
pub fn steps(document: &Document, request: &PassRequest<'_>) -> Result<Steps, Error> {
    request.check_function(document)?;
    let mut steps = Steps { engine: request.engine(), steps: Vec::new(), unchanged: 0 };
    let Some(opt) = request.opt else {
        steps.push(request.pass, &crate::run(document, request)?);
        return Ok(steps);
    };
    if let Err(error) = trace(document, request, opt, &mut steps) {
        let blamed = match &error {
            Error::Crashed { pass: Some(pass), .. } => pass.clone(),
            _ => request.pass.into(),
        };
        let mut finding = external::crash(document, error, request)?;
        finding.span = Default::default();
        let last = steps.steps.last().map_or(String::new(), |step| step.change.after.clone());
        let change =
            Excerpt { before: last.clone(), after: last, findings: vec![finding], other: None };
        steps.steps.push(Step { pass: blamed, change });
    }
    Ok(steps)
}

impl Steps {
    fn push(&mut self, pass: &str, preview: &Preview) {
        let change = Excerpt::of_changes(&preview.before, &preview.after, &preview.findings);
        if change.before == change.after {
            self.unchanged += 1;
        } else {
            self.steps.push(Step { pass: pass.into(), change });
        }
    }
}

/// Each dump is merged into opt's own print of the input, which keeps metadata numbers still.
fn trace(
    document: &Document,
    request: &PassRequest<'_>,
    opt: &Opt,
    steps: &mut Steps,
) -> Result<(), Error> {
    let limits = &request.limits;
    let runner = Runner::new(request, opt)?;
    let input = runner.input(document);
    let base = opt.print(&input.text, &[], limits)?;
    let merger = Merger::new(document.clone(), input, request.function, &base.module).onto_base();

    let mut last_dump = base.module.clone();
    let mut current = merger.document.clone();
    let mut is_valid = true;
    let mut visit = |Dump { pass, module: dump }: Dump<'_>| -> Result<(), Error> {
        if dump.trim() == last_dump.trim() {
            steps.unchanged += 1;
            return Ok(());
        }
        last_dump = dump.into();
        let mut preview = Preview::new(&current, Vec::new(), request);
        preview.after = match merger.merge(dump) {
            Ok(edits) => edited(&merger.document, &edits),
            Err(_) => external::as_file(dump, document),
        };
        preview.changed_functions = changes::functions(&current, &preview.after);
        let rejected = runner.rejections(dump, &base)?;
        // Invalid IR is blamed once, on the pass that made it.
        verdict::judge(
            &mut preview,
            if is_valid { &rejected } else { &[] },
            runner.scope(),
            request,
        )?;
        is_valid = rejected.is_empty();
        steps.push(pass, &preview);
        current = preview.after;
        Ok(())
    };
    let function = request.function.map(crate::merge::name_in_opt);
    let stage = Stage { pipeline: request.pass.into(), flags: Vec::new() };
    opt.trace(&merger.input.text, &stage, function.as_deref(), limits, &mut visit).map(drop)
}
