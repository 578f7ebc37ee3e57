//! A pipeline pass by pass, each judged against the one before it.

use std::time::{Duration, Instant};

use db::Document;
use diagnostics::Diagnostic;
use interpreter::Scope;
use ir::Name;
use toolchain::{Dump, Error, Limits};

use crate::merge::{Merger, Printed, name_in_opt, without_anchor};
use crate::plural::counted;
use crate::runner::Runner;
use crate::{
    Excerpt, FunctionVerdict, PassRequest, Preview, Proving, changes, codes, crash, edited,
    external, parts, verdict,
};

/// For the proofs of all steps together.
pub(crate) const PROOF_TIME: Duration = Duration::from_secs(10);

pub struct Steps {
    pub engine: String,
    /// The passes that changed something or crashed, in order.
    pub steps: Vec<Step>,
    /// How many runs of a pass changed nothing.
    pub unchanged: usize,
}

pub struct Step {
    pub pass: String,
    /// The function that it changed, if it changed exactly one, or crashed on.
    pub function: Option<Name>,
    /// The items that it changed, and what it introduced.
    pub change: Excerpt,
    /// Their places are not those of `change`.
    pub functions: Vec<FunctionVerdict>,
}

impl Step {
    /// Such as `gvn on @f`.
    pub fn title(&self) -> String {
        title(&self.pass, self.function)
    }
}

impl Steps {
    /// The index of the first step with a finding.
    pub fn blamed(&self) -> Option<usize> {
        self.steps.iter().position(|step| !step.change.findings.is_empty())
    }

    pub fn summary(&self) -> String {
        let blamed = self.blamed().map(|index| {
            let step = &self.steps[index];
            (index, step.title(), &*step.change.findings)
        });
        summary(&self.engine, self.steps.len() + self.unchanged, self.unchanged, blamed)
    }

    fn new(request: &PassRequest<'_>) -> Self {
        Self { engine: request.engine(), steps: Vec::new(), unchanged: 0 }
    }

    fn push(&mut self, pass: &str, preview: &Preview) {
        let change = Excerpt::of_changes(&preview.before, &preview.after, &preview.findings);
        let function = <[_; 1]>::try_from(&*preview.changed_functions).ok().map(|[only]| only);
        if change.before == change.after && change.findings.is_empty() {
            self.unchanged += 1;
        } else {
            self.steps.push(Step {
                pass: pass.into(),
                function,
                change,
                functions: preview.functions.clone(),
            });
        }
    }
}

/// `blamed` has the step's index, title and findings.
pub(crate) fn summary(
    engine: &str,
    passes: usize,
    unchanged: usize,
    blamed: Option<(usize, String, &[Diagnostic])>,
) -> String {
    let verdict = blamed.map_or("no finding".into(), |(index, title, findings)| {
        format!("step {}, {title}, is the first with a finding: {}", index + 1, codes(findings))
    });
    let total = counted(passes as u64, "pass");
    format!("{total} ran ({engine}), of which {unchanged} changed nothing; {verdict}")
}

pub(crate) fn title(pass: &str, function: Option<Name>) -> String {
    function.map_or(pass.into(), |function| format!("{pass} on @{function}"))
}

/// Runs the pipeline of `request`. A built-in pass is a single step.
pub fn steps(
    document: &Document,
    request: &PassRequest<'_>,
    proving: &Proving<'_>,
) -> Result<Steps, Error> {
    let Some(parts) = edit::text::parts::modules(document) else {
        return of_module(document, request, proving);
    };
    let mut all = Steps::new(request);
    for part in parts::chosen(parts, request)? {
        let steps =
            of_module(&part.document, &PassRequest { file: &part.name, ..*request }, proving)?;
        all.steps.extend(steps.steps);
        all.unchanged += steps.unchanged;
    }
    Ok(all)
}

fn of_module(
    document: &Document,
    request: &PassRequest<'_>,
    proving: &Proving<'_>,
) -> Result<Steps, Error> {
    request.check_function(document)?;
    let mut steps = Steps::new(request);
    let Some(opt) = request.opt else {
        let mut preview = crate::run(document, request)?;
        preview.prove(proving, &request.limits)?;
        steps.push(request.pass, &preview);
        return Ok(steps);
    };
    let result = Runner::new(request, opt).and_then(|runner| {
        trace(document, &runner, request.function, proving, &mut steps)?;
        // The inliner brings in whatever earlier passes did to a callee. Following the callees too
        // takes much longer, so it is done only when there is someone to blame.
        let sees_callees = request.function.is_some() && matches!(runner.scope(), Scope::Module);
        if sees_callees && steps.blamed().is_some() {
            steps = Steps::new(request);
            trace(document, &runner, None, proving, &mut steps)?;
        }
        Ok(())
    });
    if let Err(error) = result {
        let (pass, function) = match &error {
            Error::Crashed { pass, function, .. } => (pass.clone(), function.clone()),
            _ => (None, None),
        };
        let mut finding = crash::finding(document, error, request)?;
        finding.span = Default::default();
        let last = steps.steps.last().map_or(String::new(), |step| step.change.after.clone());
        steps.steps.push(Step {
            pass: pass.unwrap_or_else(|| request.pass.into()),
            function: function.map(|name| Name::new(&ir::escape(name.as_bytes()))),
            change: Excerpt {
                before: last.clone(),
                after: last,
                findings: vec![finding],
                other: None,
            },
            functions: Vec::new(),
        });
    }
    Ok(steps)
}

/// Judges what each pass does to `followed`, or to all functions that opt gets. Each dump is merged
/// into opt's own print of the input, which keeps metadata numbers still.
fn trace(
    document: &Document,
    runner: &Runner<'_>,
    followed: Option<Name>,
    proving: &Proving<'_>,
    steps: &mut Steps,
) -> Result<(), Error> {
    let request = runner.request;
    let input = runner.input(document);
    let mut module = runner.prepared(&input.text).into_owned();
    let base = match request.ignore_optnone {
        true => runner.print(&module, &[])?,
        false => runner.base(&input)?,
    };
    let merger = Merger::new(document.clone(), input, followed, &base.module).onto_base();

    let mut last_dump = base.module.clone();
    let mut current = merger.document.clone();
    let (mut is_valid, mut proof_time) = (true, PROOF_TIME.min(request.limits.timeout));
    let mut visit = |Dump { pass, module: dump }: Dump<'_>| -> Result<(), Error> {
        if dump.trim() == last_dump.trim() {
            steps.unchanged += 1;
            return Ok(());
        }
        last_dump = dump.into();
        let mut preview = Preview::new(&current, Vec::new(), request);
        preview.after = match merger.merge(dump) {
            Ok(merge) => edited(&merger.document, &merge.edits),
            Err(_) => external::as_file(dump, document),
        };
        preview.changed_functions = changes::functions(&current, &preview.after);
        let rejected = runner.read(&without_anchor(dump), &base)?.rejections;
        // Invalid IR is blamed once, on the pass that made it.
        let new = if is_valid { &rejected[..] } else { &[] };
        verdict::judge(&mut preview, new, Some(Printed::target(dump)), runner.scope(), request)?;
        is_valid = rejected.is_empty();
        // A hard step leaves time for the others.
        let start = Instant::now();
        preview.prove(proving, &Limits { timeout: proof_time / 8, ..request.limits })?;
        proof_time = proof_time.saturating_sub(start.elapsed());
        // A step on a callee is shown only for its findings.
        let changed = &preview.changed_functions;
        let is_on_callee =
            request.function.is_some_and(|it| followed.is_none() && !changed.contains(&it));
        if !is_on_callee || !preview.findings.is_empty() {
            steps.push(pass, &preview);
        }
        current = preview.after;
        Ok(())
    };
    let function = followed.map(name_in_opt);
    for stage in &runner.stages {
        module =
            runner.opt.trace(&module, stage, function.as_deref(), runner.limits(), &mut visit)?;
        if stage.pipeline.is_empty() {
            visit(Dump { pass: &stage.flags.join(" "), module: &module })?;
        }
    }
    Ok(())
}
