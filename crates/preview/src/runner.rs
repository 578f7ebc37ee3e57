//! Runs the stages of a request in the user's opt.

use std::borrow::Cow;

use db::Document;
use interpreter::Scope;
use toolchain::{Error, Limits, Opt, Output, Rejection, Stage};

use crate::PassRequest;
use crate::merge::{Extent, Input, tokens};

/// The parts of running a pass that do not depend on the text.
pub(crate) struct Runner<'a> {
    pub(crate) request: &'a PassRequest<'a>,
    pub(crate) opt: &'a Opt,
    pub(crate) stages: Vec<Stage>,
    /// The flags with which `opt` reads a module as the first stage does.
    reading_flags: Vec<String>,
    is_function_pipeline: bool,
}

/// What opt makes of a module when it runs no pass.
pub(crate) struct Reading {
    /// `None` if it is rejected outright, and not only its debug information.
    pub(crate) printed: Option<String>,
    pub(crate) rejections: Vec<Rejection>,
}

impl<'a> Runner<'a> {
    pub(crate) fn new(request: &'a PassRequest<'a>, opt: &'a Opt) -> Result<Self, Error> {
        let stages = request.all_stages();
        let mut is_function_pipeline = true;
        for Stage { pipeline, .. } in &stages {
            is_function_pipeline = is_function_pipeline
                && !pipeline.is_empty()
                && opt.is_function_pipeline(pipeline, &request.limits)?;
        }
        let reading_flags = stages[0].reading_flags();
        Ok(Self { request, opt, stages, reading_flags, is_function_pipeline })
    }

    pub(crate) fn limits(&self) -> &Limits<'a> {
        &self.request.limits
    }

    pub(crate) fn scope(&self) -> Scope {
        if self.is_function_pipeline { Scope::Function } else { Scope::Module }
    }

    pub(crate) fn input(&self, document: &Document) -> Input {
        let extent = match &self.request.function {
            None => Extent::Whole,
            Some(function) if self.is_function_pipeline => {
                Extent::Globals(std::slice::from_ref(function))
            }
            &Some(function) => Extent::WithCallees { function, release: self.opt.release() },
        };
        Input::new(document, extent)
    }

    /// Without the verifier, so that opt prints broken output rather than aborting.
    pub(crate) fn run(&self, module: &str) -> Result<Output, Error> {
        self.run_with(module, &["-disable-verify"])
    }

    /// Runs each stage on the output of the one before, with `flags` after its own.
    pub(crate) fn run_with(&self, module: &str, flags: &[&str]) -> Result<Output, Error> {
        let mut result = Output { module: self.prepared(module).into(), stderr: String::new() };
        for stage in &self.stages {
            let output = self.opt.run_stage(&result.module, stage, flags, self.limits())?;
            result.module = output.module;
            result.stderr += &output.stderr;
        }
        Ok(result)
    }

    /// What the first stage gets. `noinline` comes with each `optnone`, so writing it again in its
    /// place changes nothing else and leaves no attribute group empty.
    pub(crate) fn prepared<'m>(&self, module: &'m str) -> Cow<'m, str> {
        match self.request.ignore_optnone {
            true => {
                tokens::rewrite(module, |it| (it == "optnone").then(|| "noinline".into())).into()
            }
            false => module.into(),
        }
    }

    /// opt's print of `module` with no pass run.
    pub(crate) fn print(&self, module: &str, flags: &[&str]) -> Result<Output, Error> {
        let reading = self.reading_flags.iter().map(String::as_str);
        self.opt.print(module, &reading.chain(flags.to_vec()).collect::<Vec<_>>(), self.limits())
    }

    /// opt's print of `input`. The anchor can reach nodes that are invalid but unused, and those are
    /// no fault of the document.
    pub(crate) fn base(&self, input: &Input) -> Result<Output, Error> {
        match self.print(&input.text, &[]) {
            Err(Error::Rejected { .. }) if input.unanchored() != input.text => {
                self.print(input.unanchored(), &[])?;
                self.print(&input.text, &["-disable-verify"])
            }
            printed => printed,
        }
    }

    /// Debug information that was invalid from the start, as `base` warned, is not the pass's doing.
    pub(crate) fn read(&self, module: &str, base: &Output) -> Result<Reading, Error> {
        let (printed, verdict) = match self.print(module, &[]) {
            Ok(output) if base.stderr.contains("ignoring") => (Some(output.module), Ok(())),
            Ok(output) => (Some(output.module), self.opt.check_debug_info(&output.stderr)),
            Err(error) => (None, Err(error)),
        };
        Ok(Reading { printed, rejections: crate::rejections::of(verdict)? })
    }
}
