//! A preview from the user's opt.

use db::Document;
use diagnostics::{Diagnostic, findings};
use edit::Edit;
use interpreter::Scope;
use ir::{FileSpan, Name};
use toolchain::{Error, Limits, Opt, Output};

use crate::merge::{Extent, Input, Merger};
use crate::{PassRequest, Preview, changes, place_of, rejections, verdict};

/// How much of what opt says on stderr is passed on.
const MOST_REMARK_LINES: usize = 200;

/// What it takes to run the pass again and get a text that compares with the first.
pub(crate) struct Rerun {
    pub(crate) source: Source,
    pub(crate) first_output: String,
}

pub(crate) enum Source {
    Merged(Box<Merger>),
    /// The document went to opt as it is, and the output replaces it.
    Whole(String),
}

impl Source {
    pub(crate) fn text(&self) -> &str {
        match self {
            Self::Merged(merger) => &merger.input.text,
            Self::Whole(text) => text,
        }
    }
}

/// The parts of running a pass that do not depend on the text.
pub(crate) struct Runner<'a> {
    pub(crate) request: &'a PassRequest<'a>,
    opt: &'a Opt,
    is_function_pipeline: bool,
}

enum Attempt {
    Done(Box<Preview>),
    Unmergeable(String),
}

pub(crate) fn preview(
    document: &Document,
    request: &PassRequest<'_>,
    opt: &Opt,
) -> Result<Preview, Error> {
    let result = Runner::new(request, opt).and_then(|runner| match runner.merged(document)? {
        Attempt::Done(preview) => Ok(*preview),
        Attempt::Unmergeable(why) => runner.whole_file(document, why),
    });
    result.or_else(|error| {
        let mut preview = Preview::new(document, Vec::new(), request);
        preview.findings.push(crash(document, error, request)?);
        Ok(preview)
    })
}

/// The finding for a crash. Any other error stays one.
pub(crate) fn crash(
    document: &Document,
    error: Error,
    request: &PassRequest<'_>,
) -> Result<Diagnostic, Error> {
    let Error::Crashed { engine, message, pass, function } = error else { return Err(error) };
    let function =
        request.function.or(function.map(|name| Name::new(&ir::escape(name.as_bytes()))));
    let message = format!("{} ({engine}): {message}", pass.as_deref().unwrap_or(request.pass));
    Ok(Diagnostic::new(findings::PASS_CRASHED, place_of(document, function), message))
}

impl<'a> Runner<'a> {
    pub(crate) fn new(request: &'a PassRequest<'a>, opt: &'a Opt) -> Result<Self, Error> {
        let is_function_pipeline = opt.is_function_pipeline(request.pass, &request.limits)?;
        Ok(Self { request, opt, is_function_pipeline })
    }

    pub(crate) fn input(&self, document: &Document) -> Input {
        let extent = match &self.request.function {
            None => Extent::Whole,
            Some(function) if self.is_function_pipeline => {
                Extent::Functions(std::slice::from_ref(function))
            }
            &Some(function) => Extent::WithCallees { function, release: self.opt.release() },
        };
        Input::new(document, extent)
    }

    pub(crate) fn scope(&self) -> Scope {
        if self.is_function_pipeline { Scope::Function } else { Scope::Module }
    }

    fn limits(&self) -> &Limits<'a> {
        &self.request.limits
    }

    fn merged(&self, document: &Document) -> Result<Attempt, Error> {
        let input = self.input(document);
        let base = self.opt.print(&input.text, &[], self.limits())?;
        let output = run(self.opt, &input.text, self.request)?;
        let merger = Merger::new(document.clone(), input, self.request.function, &base.module);
        let edits = match merger.merge(&output.module) {
            Ok(edits) => edits,
            Err(conversion) => {
                let why = format!("{} would convert the file from {conversion}", self.opt.engine());
                return Ok(Attempt::Unmergeable(why));
            }
        };
        let mut preview = Preview::new(document, edits, self.request);
        if !preview.edits.is_empty() {
            let mut functions = preview.changed_functions.clone();
            functions.extend(self.request.function);
            let extent =
                self.request.function.map_or(Extent::Whole, |_| Extent::Functions(&functions));
            let rejected = self.rejections(&Input::new(&preview.after, extent).text, &base)?;
            // If LLVM accepts the output but not the merged text, the fault is not the pass's.
            if let Some(rejection) = rejected.first()
                && self.rejections(&output.module, &base)?.is_empty()
            {
                let why = format!("the output does not fit into the file ({})", rejection.message);
                return Ok(Attempt::Unmergeable(why));
            }
            self.judge(&mut preview, &rejected)?;
        }
        self.finish(&mut preview, Source::Merged(Box::new(merger)), output)?;
        Ok(Attempt::Done(Box::new(preview)))
    }

    /// Once opt has printed the file, it is in opt's dialect, and one function merges into it.
    fn whole_file(&self, document: &Document, why: String) -> Result<Preview, Error> {
        let text = document.text().into_owned();
        let base = self.opt.print(&text, &[], self.limits())?;
        let converted = as_file(&base.module, document);
        let attempt = self.request.function.map(|_| self.merged(&converted)).transpose()?;
        let mut preview = if let Some(Attempt::Done(preview)) = attempt {
            *preview
        } else {
            let output = run(self.opt, &text, self.request)?;
            let mut preview = Preview::new(&converted, Vec::new(), self.request);
            preview.after = as_file(&output.module, document);
            preview.changed_functions = changes::functions(&converted, &preview.after);
            self.judge(&mut preview, &self.rejections(&output.module, &base)?)?;
            self.finish(&mut preview, Source::Whole(text), output)?;
            preview
        };
        preview.edits = vec![Edit {
            span: FileSpan::new(0, document.len()),
            text: preview.after.text().into(),
        }];
        preview.notes.insert(
            0,
            format!(
                "Not merged: {why}. Applying it replaces the whole file and drops its comments."
            ),
        );
        preview.whole_file = Some(why);
        Ok(preview)
    }

    /// Debug information that was invalid from the start, as `base` warned, is not the pass's doing.
    pub(crate) fn rejections(
        &self,
        module: &str,
        base: &Output,
    ) -> Result<Vec<toolchain::Rejection>, Error> {
        let verdict = self.opt.print(module, &[], self.limits()).and_then(|output| {
            if base.stderr.is_empty() { self.opt.check_debug_info(&output.stderr) } else { Ok(()) }
        });
        rejections::of(verdict)
    }

    fn judge(&self, preview: &mut Preview, rejected: &[toolchain::Rejection]) -> Result<(), Error> {
        let verb = if rejected.is_empty() { "accepts" } else { "rejects" };
        preview.notes.push(format!("The verifier of {} {verb} the result.", preview.engine));
        verdict::judge(preview, rejected, self.scope(), self.request)
    }

    fn finish(&self, preview: &mut Preview, source: Source, output: Output) -> Result<(), Error> {
        let has_several = toolchain::pass_names(self.request.pass).count() > 1
            || self.request.pass.contains("<O");
        if has_several && !preview.is_broken() {
            preview.findings.extend(self.hidden_fault(preview, source.text())?);
        }
        let mut remarks = output.stderr.lines();
        if !output.stderr.trim().is_empty() {
            let shown: Vec<_> = remarks.by_ref().take(MOST_REMARK_LINES).collect();
            let more = if remarks.next().is_some() { "\n…" } else { "" };
            preview.notes.push(format!("opt said:\n{}{more}", shown.join("\n")));
        }
        preview.rerun = Some(Rerun { source, first_output: output.module });
        Ok(())
    }

    /// A later pass can tidy away the invalid IR that an earlier one left, and with it the evidence.
    fn hidden_fault(&self, preview: &Preview, input: &str) -> Result<Option<Diagnostic>, Error> {
        let verdict = self.opt.run(input, self.request.pass, &["-verify-each"], self.limits());
        Ok(rejections::of(verdict.map(drop))?.first().map(|rejection| {
            let pass = rejection.after_pass.as_deref().unwrap_or("a pass");
            let message = format!(
                "{pass} left invalid IR, which a later pass hid; the steps show it. {}: {}",
                preview.engine,
                rejections::with_quotes(rejection),
            );
            let function = self.request.function.or(preview.changed_functions.first().copied());
            Diagnostic::new(findings::LLVM_VERIFIER, place_of(&preview.after, function), message)
        }))
    }
}

/// Without the verifier, so that opt prints broken output rather than aborting.
pub(crate) fn run(opt: &Opt, input: &str, request: &PassRequest<'_>) -> Result<Output, Error> {
    opt.run(input, request.pass, &["-disable-verify"], &request.limits)
}

/// opt's `output` with the line ends of `document`, and without the name that opt gives a pipe.
pub(crate) fn as_file(output: &str, document: &Document) -> Document {
    let output = output.trim_start_matches("; ModuleID = '<stdin>'\n");
    let output = output.trim_start_matches("source_filename = \"<stdin>\"\n").trim_start();
    Document::new(output.replace('\n', document.line_ending()))
}
