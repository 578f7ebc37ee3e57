//! Names of passes, and how each release wants a pipeline spelt.

use crate::{Error, Limits, Opt, Stage};

/// A pass that an `opt` knows.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PassInfo {
    pub name: String,
    /// What LLVM says of it: its title up to LLVM 12, later its kind and parameters.
    pub description: String,
    /// Whether only the legacy pass manager has it.
    pub is_legacy: bool,
}

/// The last release that takes `opt -NAME` rather than `-passes=NAME`.
const LAST_LEGACY_RELEASE: u32 = 12;
/// The last release that has `-enable-new-pm=0`.
const LAST_RELEASE_WITH_BOTH_MANAGERS: u32 = 16;
/// From this release on, a bare `instcombine` aborts unless one round reaches a fixpoint.
const FIRST_FIXPOINT_RELEASE: u32 = 18;

/// Names of one pass in different releases. The first two pair built-in passes with LLVM's.
const SPELLINGS: &[[&str; 2]] = &[
    ["structurize-cfg", "structurizecfg"],
    ["gvn-load-pre", "gvn"],
    ["lower-switch", "lowerswitch"],
    ["lower-invoke", "lowerinvoke"],
    ["lower-atomic", "loweratomic"],
    ["function-attrs", "functionattrs"],
    ["rpo-function-attrs", "rpo-functionattrs"],
    ["simple-loop-unswitch", "loop-unswitch"],
    ["loop-rotate", "rotate"],
    ["simplifycfg", "simplify-cfg"],
];

/// Classes of common passes whose name does not follow from the class's.
const CLASSES: &[[&str; 2]] = &[
    ["PromotePass", "mem2reg"],
    ["InlinerPass", "inline"],
    ["AlwaysInlinerPass", "always-inline"],
    ["IndVarSimplifyPass", "indvars"],
    ["UnifyFunctionExitNodesPass", "mergereturn"],
    ["BreakCriticalEdgesPass", "break-crit-edges"],
    ["CorrelatedValuePropagationPass", "correlated-propagation"],
    ["PostOrderFunctionAttrsPass", "function-attrs"],
    ["ReversePostOrderFunctionAttrsPass", "rpo-function-attrs"],
    ["InferFunctionAttrsPass", "inferattrs"],
    ["DeadArgumentEliminationPass", "deadargelim"],
    ["ArgumentPromotionPass", "argpromotion"],
    ["LowerExpectIntrinsicPass", "lower-expect"],
    ["LoopIdiomRecognizePass", "loop-idiom"],
    ["LoopFullUnrollPass", "loop-unroll-full"],
    ["LoopStrengthReducePass", "loop-reduce"],
    ["LoopVectorizePass", "loop-vectorize"],
    ["LoopLoadEliminationPass", "loop-load-elim"],
    ["MergedLoadStoreMotionPass", "mldst-motion"],
    ["ConstantMergePass", "constmerge"],
    ["EliminateAvailableExternallyPass", "elim-avail-extern"],
    ["InstructionNamerPass", "instnamer"],
    ["VerifierPass", "verify"],
];

/// The passes in `pipeline` with their parameters, without the managers that nest them.
pub fn pass_names(pipeline: &str) -> impl Iterator<Item = &str> {
    let parts = pipeline.split_inclusive([',', '(', ')']).filter(|part| !part.ends_with('('));
    parts.map(|part| part.trim_end_matches([',', ')']).trim()).filter(|name| !name.is_empty())
}

impl Opt {
    /// The passes that this `opt` knows, by name.
    pub fn passes(&self, limits: &Limits<'_>) -> Result<&[PassInfo], Error> {
        if let Some(passes) = self.passes.get() {
            return Ok(passes);
        }
        let mut passes = if self.is_legacy() {
            Vec::new()
        } else {
            parse_listing(&self.execute("", &["--print-passes"], limits)?.stdout)
        };
        if self.release() <= LAST_RELEASE_WITH_BOTH_MANAGERS {
            let legacy = parse_help(&self.execute("", &["--help"], limits)?.stdout);
            passes.extend(legacy.into_iter().filter(|it| self.is_legacy() || !is_machine_pass(it)));
        }
        // The sort is stable, so a pass that both managers have keeps its new entry.
        passes.sort_by(|a, b| a.name.cmp(&b.name));
        passes.dedup_by(|a, b| a.name == b.name);
        Ok(self.passes.get_or_init(|| passes))
    }

    /// Whether `pipeline` is known to hold only passes that see one function at a time.
    pub fn is_function_pipeline(&self, pipeline: &str, limits: &Limits<'_>) -> Result<bool, Error> {
        let passes = format!("-passes=function({})", self.respell(pipeline, limits)?);
        match self.execute("", &["-disable-output", &passes], limits) {
            Ok(_) => Ok(true),
            Err(Error::Usage { .. }) => Ok(false),
            Err(error) => Err(error),
        }
    }

    /// The classes of the passes that plugins add to `stage`, from LLVM 14 on. Printing a pipeline
    /// gives LLVM's own passes their names, and leaves the others as classes.
    pub fn plugin_passes(&self, stage: &Stage, limits: &Limits<'_>) -> Result<Vec<String>, Error> {
        let arguments = self.stage_arguments(stage, limits)?;
        let flags = arguments
            .iter()
            .map(String::as_str)
            .chain(["-print-pipeline-passes", "-disable-output"]);
        // It then fails to read those classes back, so its exit status says nothing.
        let printed = self.program("", &flags.collect::<Vec<_>>()).run("", limits)?.stdout;
        let pipeline = printed
            .lines()
            .next()
            .unwrap_or_default()
            .replace("(anonymous namespace)", "{anonymous}");
        let is_class = |name: &&str| {
            let name = name.split('<').next().unwrap_or(name);
            name.contains(char::is_uppercase) && name != "BitcodeWriterPass"
        };
        Ok(pass_names(&pipeline).filter(is_class).map(Into::into).collect())
    }

    pub(crate) fn is_legacy(&self) -> bool {
        self.release() <= LAST_LEGACY_RELEASE
    }

    pub(crate) fn pipeline_arguments(
        &self,
        pipeline: &str,
        limits: &Limits<'_>,
    ) -> Result<Vec<String>, Error> {
        if pass_names(pipeline).next().is_none() {
            return Err(Error::Refused("the pipeline names no pass".into()));
        }
        let pipeline = self.respell(pipeline, limits)?;
        if self.needs_legacy_manager(&pipeline, limits)? {
            // Only a known pass becomes a flag: `load=x.so` must not.
            let known = self.passes(limits)?;
            let flag = |name: &str| match name.strip_prefix("default<") {
                Some(level @ ("O0>" | "O1>" | "O2>" | "O3>" | "Os>" | "Oz>")) => {
                    Some(format!("-{}", &level[..2]))
                }
                _ => known.iter().any(|pass| pass.name == name).then(|| format!("-{name}")),
            };
            let manager = (!self.is_legacy()).then(|| Some("-enable-new-pm=0".into()));
            if let Some(flags) =
                manager.into_iter().chain(pass_names(&pipeline).map(flag)).collect()
            {
                return Ok(flags);
            }
        }
        Ok(vec![format!("-passes={pipeline}")])
    }

    pub(crate) fn needs_legacy_manager(
        &self,
        pipeline: &str,
        limits: &Limits<'_>,
    ) -> Result<bool, Error> {
        if self.is_legacy() || self.release() > LAST_RELEASE_WITH_BOTH_MANAGERS {
            return Ok(self.is_legacy());
        }
        let known = self.passes(limits)?;
        Ok(pass_names(pipeline).any(|name| known.iter().any(|it| it.is_legacy && it.name == name)))
    }

    /// Replaces each name that this release lacks by the one that it has for the same pass.
    pub fn respell(&self, pipeline: &str, limits: &Limits<'_>) -> Result<String, Error> {
        let may_differ = pass_names(pipeline).any(|name| SPELLINGS.as_flattened().contains(&name));
        let passes = if may_differ { self.passes(limits)? } else { &[] };
        let knows = |name: &str| {
            passes.iter().any(|pass| pass.name == name && (self.is_legacy() || !pass.is_legacy))
        };
        let respell_part = |part: &str| {
            let name = part.trim_end_matches([',', '(', ')']);
            let (name, delimiter) = (name.trim(), &part[name.len()..]);
            let spellings = SPELLINGS.iter().find(|spellings| spellings.contains(&name));
            let known = spellings.and_then(|&[a, b]| [name, a, b].into_iter().find(|it| knows(it)));
            format!("{}{delimiter}", self.without_fixpoint_check(known.unwrap_or(name)))
        };
        Ok(pipeline.split_inclusive([',', '(', ')']).map(respell_part).collect())
    }

    /// `instcombine` as `default<O2>` runs it, unless its parameters say otherwise. The check is
    /// meant for LLVM's own tests, and ordinary compiler output fails it.
    fn without_fixpoint_check(&self, pass: &str) -> String {
        let checks = self.release() >= FIRST_FIXPOINT_RELEASE && !pass.contains("verify-fixpoint");
        match pass.strip_prefix("instcombine").filter(|_| checks) {
            Some("" | "<>") => "instcombine<no-verify-fixpoint>".into(),
            Some(rest) if rest.starts_with('<') => {
                format!("instcombine<no-verify-fixpoint;{}", &rest[1..])
            }
            _ => pass.into(),
        }
    }

    /// The name in a pipeline of the pass that LLVM's dumps and crash reports call `title`, or
    /// `title` itself if that is not known.
    pub fn pipeline_name(&self, title: &str, limits: &Limits<'_>) -> String {
        let class = title.trim_start_matches("llvm::");
        if let Some([_, name]) = CLASSES.iter().find(|[known, _]| *known == class) {
            return (*name).into();
        }
        let letters = class.trim_end_matches("Pass").to_lowercase();
        let passes = self.passes(limits).unwrap_or_default();
        let is_it =
            |pass: &&PassInfo| pass.description == title || pass.name.replace('-', "") == letters;
        passes.iter().find(is_it).map_or(title, |pass| &pass.name).into()
    }
}

/// Reads `--print-passes`: indented names under headings such as `Function passes:`.
fn parse_listing(listing: &str) -> Vec<PassInfo> {
    let mut passes = Vec::new();
    let mut kind = None;
    for line in listing.lines() {
        if !line.starts_with(' ') {
            let heading = line.split_once(" passes").map(|(kind, _)| kind);
            kind = heading.filter(|kind| !kind.starts_with("Machine"));
        } else if let Some(kind) = kind {
            let entry = line.trim();
            let (name, description) = match entry.split_once('<') {
                Some((name, parameters)) if name != "print" => {
                    (name, format!("{kind} pass, takes <{parameters}"))
                }
                _ => (entry, format!("{kind} pass")),
            };
            passes.push(PassInfo { name: name.into(), description, is_legacy: false });
        }
    }
    passes
}

/// The old `--help` also lists what only `llc` can run.
fn is_machine_pass(pass: &PassInfo) -> bool {
    let title = pass.description.to_lowercase();
    ["machine", "register", "mir ", "peephole", "pseudo"].iter().any(|word| title.contains(word))
        && !title.contains("promote")
}

/// Reads the old `--help`, where passes are the flags indented under one heading.
fn parse_help(help: &str) -> Vec<PassInfo> {
    let section = help.lines().skip_while(|line| !line.contains("Optimizations available")).skip(1);
    let entry = |line: &str| {
        let (flag, title) = line.split_once(" - ")?;
        let name = flag.trim().trim_start_matches('-');
        Some(PassInfo { name: name.into(), description: title.trim().into(), is_legacy: true })
    };
    section.take_while(|line| line.starts_with("    ")).filter_map(entry).collect()
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::AtomicBool;
    use std::time::Duration;

    use super::*;

    fn arguments(release: u32, known: &[&str], pipeline: &str) -> String {
        let opt = Opt::new("unused".into(), String::new(), release);
        let info = |name: &&str| PassInfo {
            name: name.to_string(),
            description: String::new(),
            is_legacy: false,
        };
        let info = |name: &&str| match name.strip_prefix("legacy:") {
            Some(name) => PassInfo { is_legacy: true, ..info(&name) },
            None => info(name),
        };
        opt.passes.set(known.iter().map(info).collect()).unwrap();
        let limits = Limits { timeout: Duration::ZERO, cancel: &AtomicBool::new(false) };
        opt.pipeline_arguments(pipeline, &limits).unwrap().join(" ")
    }

    #[test]
    fn old_releases_get_a_flag_for_each_pass() {
        let known = ["gvn", "licm", "lowerswitch"];
        let pipeline = "function(gvn,loop(licm)), lower-switch,default<O2>";
        assert_eq!(arguments(9, &known, pipeline), "-gvn -licm -lowerswitch -O2");
    }

    #[test]
    fn a_pass_that_only_the_legacy_manager_has_brings_it_in() {
        let known = ["gvn", "legacy:place-safepoints"];
        assert_eq!(arguments(14, &known, "gvn"), "-passes=gvn");
        assert_eq!(
            arguments(14, &known, "gvn,place-safepoints"),
            "-enable-new-pm=0 -gvn -place-safepoints"
        );
    }

    #[test]
    fn instcombine_checks_for_a_fixpoint_only_when_asked() {
        assert_eq!(
            arguments(
                22,
                &[],
                "instcombine,instcombine<max-iterations=2>,instcombine<verify-fixpoint>"
            ),
            "-passes=instcombine<no-verify-fixpoint>,instcombine<no-verify-fixpoint;max-iterations=2>,\
             instcombine<verify-fixpoint>"
        );
        assert_eq!(arguments(17, &[], "instcombine"), "-passes=instcombine");
    }

    #[test]
    fn only_known_passes_become_flags() {
        assert_eq!(arguments(9, &["gvn"], "gvn,load=x.so"), "-passes=gvn,load=x.so");
    }

    #[test]
    fn new_releases_get_the_pipeline_in_their_own_names() {
        let known = ["gvn", "lower-switch", "structurizecfg"];
        assert_eq!(
            arguments(22, &known, "function(lowerswitch,gvn<pre>,structurize-cfg)"),
            "-passes=function(lower-switch,gvn<pre>,structurizecfg)"
        );
    }
}
