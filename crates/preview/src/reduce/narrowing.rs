//! Narrows a pipeline to the guilty pass, and a case to that pass's input.

use toolchain::{Error, NestedPass, Opt, Stage};

use super::finding::Finding;
use super::trial::{Searched, Wanted};
use super::{Case, Context, Progress};

impl Context<'_> {
    pub(super) fn narrow(&self, case: &mut Case) -> Result<(), Error> {
        if let Some(pipeline) = self.expanded_pipeline(&case.stage)? {
            self.propose(case, None, &NestedPass::split(&pipeline))?;
        }
        let passes = NestedPass::split(&case.stage.pipeline);
        if passes.len() > 1 {
            let wanted = Wanted::like(&case.finding);
            let is_like = |it: &Finding| it.is_like(&case.finding);
            match self.first_guilty(&case.module, &case.stage, &passes, &wanted, &is_like)? {
                Some(alone) => *case = Case { replaced: case.replaced.take(), ..alone },
                None => self.drop_passes(case, passes)?,
            }
        }
        let passes = NestedPass::split(&case.stage.pipeline);
        if passes.len() > 1 && case.finding.is_failure() {
            let code = self.options.code;
            let wanted = Wanted { proves: false, reruns: false, ..Wanted::code(code) };
            let failing = &Finding::is_failure;
            if let Some(alone) =
                self.first_guilty(&case.module, &case.stage, &passes, &wanted, failing)?
            {
                case.replace_finding(alone.finding);
                (case.module, case.stage) = (alone.module, alone.stage);
            }
        }
        if let [pass] = &NestedPass::split(&case.stage.pipeline)[..]
            && pass.unnested() != *pass
        {
            self.propose(case, None, &[pass.unnested()])?;
        }
        Ok(())
    }

    /// A finding of one pass of `stage` that its result does not show.
    pub(super) fn hidden_finding(
        &self,
        module: &str,
        stage: &Stage,
        wanted: &Wanted<'_>,
    ) -> Result<Option<Case>, Error> {
        let expanded = self.expanded_pipeline(stage)?;
        let passes = NestedPass::split(expanded.as_ref().unwrap_or(&stage.pipeline));
        if passes.len() < 2 {
            return Ok(None);
        }
        let wanted = Wanted { reruns: false, ..*wanted };
        self.first_guilty(module, stage, &passes, &wanted, &|_| true).map_err(|error| match error {
            Error::TimedOut { limit, .. } => Error::Refused(format!(
                "the pipeline as a whole gives no finding, and {} s were too few to judge each of \
                 its passes",
                limit.as_secs_f64()
            )),
            other => other,
        })
    }

    fn expanded_pipeline(&self, stage: &Stage) -> Result<Option<String>, Error> {
        self.request.opt.map_or(Ok(None), |opt| opt.expanded_pipeline(stage, &self.request.limits))
    }

    /// Gives each pass a run of `opt` to itself, on the output of the one before.
    fn first_guilty(
        &self,
        module: &str,
        stage: &Stage,
        passes: &[NestedPass],
        wanted: &Wanted<'_>,
        is_like: &dyn Fn(&Finding) -> bool,
    ) -> Result<Option<Case>, Error> {
        let mut module = module.to_owned();
        for (done, pass) in passes.chunks(1).enumerate() {
            self.time_left()?;
            (self.options.progress)(Progress::Judging { done, passes: passes.len() });
            let stage = with_passes(stage, pass);
            match self.trial(stage.clone()).search(&module, wanted) {
                Ok(Searched { finding: Some(finding), .. }) if is_like(&finding) => {
                    return Ok(Some(Case::new(module, stage, finding)));
                }
                Ok(Searched { output: Some(output), .. }) => module = output,
                // It does not run without the others.
                Ok(Searched { output: None, .. }) | Err(Error::Usage { .. }) => {}
                // The pass before left something that does not read back.
                Err(Error::Rejected { .. }) => break,
                Err(error) => return Err(error),
            }
        }
        Ok(None)
    }

    /// For a fault that needs more than the IR from an earlier pass, such as a cached analysis or an
    /// order of uses. Leaves out each pass that the fault does without, and runs the first ones ahead.
    fn drop_passes(&self, case: &mut Case, mut passes: Vec<NestedPass>) -> Result<(), Error> {
        let mut length = passes.len() / 2;
        while length > 0 {
            for start in (0..passes.len()).step_by(length).rev() {
                let end = passes.len().min(start + length);
                let rest = [&passes[..start], &passes[end..]].concat();
                if !rest.is_empty() && self.propose(case, None, &rest)? {
                    passes = rest;
                }
            }
            length /= 2;
        }
        for count in (1..passes.len()).rev() {
            let (ahead, rest) = passes.split_at(count);
            match self.trial(with_passes(&case.stage, ahead)).run(&case.module, &[]) {
                Ok(module) if self.propose(case, Some(&module), rest)? => break,
                Err(Error::Cancelled) => return Err(Error::Cancelled),
                Ok(_) | Err(_) => {}
            }
        }
        Ok(())
    }

    /// Makes `passes`, and `module` if there is one, those of `case` if they have its finding.
    fn propose(
        &self,
        case: &mut Case,
        module: Option<&str>,
        passes: &[NestedPass],
    ) -> Result<bool, Error> {
        self.time_left()?;
        let (module, stage) = (module.unwrap_or(&case.module), with_passes(&case.stage, passes));
        match self.trial(stage.clone()).search(module, &Wanted::like(&case.finding)) {
            Ok(Searched { finding: Some(finding), .. }) if finding.is_like(&case.finding) => {
                (case.module, case.stage, case.finding) = (module.into(), stage, finding);
                Ok(true)
            }
            Ok(_) | Err(Error::Usage { .. } | Error::Rejected { .. }) => Ok(false),
            Err(error) => Err(error),
        }
    }

    /// The pipeline of `case` for plain `opt`. phiscope adds parameters to some passes, such as
    /// `no-verify-fixpoint` to `instcombine`, and a small case seldom needs them.
    pub(super) fn spelling(&self, opt: &Opt, case: &Case) -> Result<String, Error> {
        let Stage { pipeline, flags } = &case.stage;
        let spelt = opt.respell(pipeline, &self.request.limits)?;
        if spelt.matches('<').count() == pipeline.matches('<').count() {
            return Ok(spelt);
        }
        let flags = [&[format!("-passes={pipeline}")], &flags[..]].concat();
        let trial =
            self.trial(case.stage.clone()).spelt(Stage { pipeline: String::new(), flags })?;
        Ok(trial.shows(&case.module, &case.finding)?.map_or(spelt, |_| pipeline.clone()))
    }
}

fn with_passes(stage: &Stage, passes: &[NestedPass]) -> Stage {
    Stage { pipeline: NestedPass::join(passes), flags: stage.flags.clone() }
}
