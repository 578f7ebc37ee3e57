//! A pipeline as a list of passes, each with the adaptors around it, so that any of them can be
//! left out.

use crate::{Error, Limits, Opt, Stage};

/// One pass of a pipeline, with its parameters.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct NestedPass {
    pass: String,
    /// From the outside in. The number tells apart two adaptors of one name.
    adaptors: Vec<(usize, String)>,
}

impl NestedPass {
    pub fn split(pipeline: &str) -> Vec<Self> {
        let (mut passes, mut adaptors) = (Vec::new(), Vec::new());
        for (index, part) in pipeline.split_inclusive([',', '(', ')']).enumerate() {
            let name = part.trim_end_matches([',', '(', ')']).trim().to_owned();
            if part.ends_with('(') {
                adaptors.push((index, name));
                continue;
            }
            if !name.is_empty() {
                passes.push(Self { pass: name, adaptors: adaptors.clone() });
            }
            if part.ends_with(')') {
                adaptors.pop();
            }
        }
        passes
    }

    /// Passes that shared an adaptor share it again.
    pub fn join(passes: &[Self]) -> String {
        let (mut text, mut open) = (String::new(), &[][..]);
        for Self { pass, adaptors } in passes {
            let shared = adaptors.iter().zip(open).take_while(|(a, b)| a == b).count();
            text += &")".repeat(open.len() - shared);
            text += if text.is_empty() { "" } else { "," };
            text.extend(adaptors[shared..].iter().flat_map(|(_, name)| [name, "("]));
            text += pass;
            open = adaptors;
        }
        text + &")".repeat(open.len())
    }

    /// Without the adaptors that `opt` adds by itself. That of a loop pass stays, since it decides
    /// whether the pass gets MemorySSA.
    pub fn unnested(&self) -> Self {
        let loops = self.adaptors.last().filter(|(_, name)| name.starts_with("loop"));
        Self { pass: self.pass.clone(), adaptors: loops.into_iter().cloned().collect() }
    }
}

impl Opt {
    /// The pipeline of `stage` with the passes that the likes of `default<O2>` stand for. `None`
    /// if it has none of those, or this release does not tell.
    pub fn expanded_pipeline(
        &self,
        stage: &Stage,
        limits: &Limits<'_>,
    ) -> Result<Option<String>, Error> {
        let is_level = |pass: &str| {
            let name = pass.split('<').next().unwrap_or(pass);
            name == "default" || name.contains("lto") && pass.contains("<O")
        };
        if !crate::pass_names(&stage.pipeline).any(is_level) {
            return Ok(None);
        }
        let is_legacy = self.needs_legacy_manager(&stage.pipeline, limits)?;
        let listing = if is_legacy { "-debug-pass=Arguments" } else { "-print-pipeline-passes" };
        let arguments = self.stage_arguments(stage, limits)?;
        let flags = arguments.iter().map(String::as_str).chain([listing, "-disable-output"]);
        let printed = self.program("", &flags.collect::<Vec<_>>()).run("", limits)?;
        let pipeline = if is_legacy {
            let lines = printed.stderr.lines().filter_map(|it| it.strip_prefix("Pass Arguments:"));
            let names = lines.flat_map(str::split_whitespace).map(|it| it.trim_start_matches('-'));
            let known = self.passes(limits)?;
            let names = names.filter(|name| known.iter().any(|pass| pass.name == *name));
            names.collect::<Vec<_>>().join(",")
        } else {
            let line = printed.stdout.lines().next().unwrap_or_default();
            let mut passes = NestedPass::split(&line.replace("(anonymous namespace)", ""));
            // A pass that has no name is printed as its class, which `opt` does not read back.
            passes
                .retain(|it| !it.pass.split('<').take(1).any(|it| it.contains(char::is_uppercase)));
            NestedPass::join(&passes)
        };
        Ok(Some(pipeline).filter(|it| !it.is_empty()))
    }
}

#[test]
fn any_passes_of_a_pipeline_keep_their_nesting() {
    let pipeline =
        "ipsccp,function<eager-inv>(sroa<modify-cfg>,loop-mssa(licm,indvars),gvn),function(dse)";
    let passes = NestedPass::split(pipeline);
    assert_eq!(NestedPass::join(&passes), pipeline);
    assert_eq!(
        NestedPass::join(&passes[3..]),
        "function<eager-inv>(loop-mssa(indvars),gvn),function(dse)"
    );
    let alone = |index: usize| NestedPass::join(&[passes[index].unnested()]);
    assert_eq!([alone(0), alone(1), alone(2)], ["ipsccp", "sroa<modify-cfg>", "loop-mssa(licm)"]);
}
