//! Names of passes, and how each release wants a pipeline spelt.

use crate::{Error, Limits, Opt};

/// A pass that an `opt` knows.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PassInfo {
    pub name: String,
    /// What LLVM says of it: its title up to LLVM 12, later its kind and parameters.
    pub description: String,
}

/// The last release that takes `opt -NAME` rather than `-passes=NAME`.
const LAST_LEGACY_RELEASE: u32 = 12;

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
            parse_help(&self.execute("", &["--help"], limits)?.stdout)
        } else {
            parse_listing(&self.execute("", &["--print-passes"], limits)?.stdout)
        };
        passes.sort_by(|a, b| a.name.cmp(&b.name));
        passes.dedup_by(|a, b| a.name == b.name);
        Ok(self.passes.get_or_init(|| passes))
    }

    /// Whether `pipeline` is known to hold only passes that see one function at a time.
    pub fn is_function_pipeline(&self, pipeline: &str, limits: &Limits<'_>) -> Result<bool, Error> {
        let passes = format!("-passes=function({})", self.respell(pipeline, limits)?);
        match self.execute("", &["-disable-output", &passes], limits) {
            Ok(_) => Ok(true),
            Err(Error::Refused(_)) => Ok(false),
            Err(error) => Err(error),
        }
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
        if self.is_legacy() {
            // Only a known pass becomes a flag: `load=x.so` must not.
            let known = self.passes(limits)?;
            let flag = |name: &str| match name.strip_prefix("default<") {
                Some(level @ ("O0>" | "O1>" | "O2>" | "O3>" | "Os>" | "Oz>")) => {
                    Some(format!("-{}", &level[..2]))
                }
                _ => known.iter().any(|pass| pass.name == name).then(|| format!("-{name}")),
            };
            if let Some(flags) = pass_names(&pipeline).map(flag).collect() {
                return Ok(flags);
            }
        }
        Ok(vec![format!("-passes={pipeline}")])
    }

    /// Replaces each name that this release lacks by the one that it has for the same pass.
    fn respell(&self, pipeline: &str, limits: &Limits<'_>) -> Result<String, Error> {
        let may_differ = pass_names(pipeline).any(|name| SPELLINGS.as_flattened().contains(&name));
        let passes = if may_differ { self.passes(limits)? } else { &[] };
        let knows = |name: &str| passes.iter().any(|pass| pass.name == name);
        let respell_part = |part: &str| {
            let name = part.trim_end_matches([',', '(', ')']);
            let (name, delimiter) = (name.trim(), &part[name.len()..]);
            let spellings = SPELLINGS.iter().find(|spellings| spellings.contains(&name));
            let known = spellings.and_then(|&[a, b]| [name, a, b].into_iter().find(|it| knows(it)));
            format!("{}{delimiter}", known.unwrap_or(name))
        };
        Ok(pipeline.split_inclusive([',', '(', ')']).map(respell_part).collect())
    }

    /// The name in a pipeline of the pass that LLVM's dumps and crash reports call `title`, or
    /// `title` itself if that is not known.
    pub(crate) fn pipeline_name(&self, title: &str, limits: &Limits<'_>) -> String {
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
            passes.push(PassInfo { name: name.into(), description });
        }
    }
    passes
}

/// Reads the old `--help`, where passes are the flags indented under one heading.
fn parse_help(help: &str) -> Vec<PassInfo> {
    let section = help.lines().skip_while(|line| !line.contains("Optimizations available")).skip(1);
    let entry = |line: &str| {
        let (flag, title) = line.split_once(" - ")?;
        let name = flag.trim().trim_start_matches('-');
        Some(PassInfo { name: name.into(), description: title.trim().into() })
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
        let info = |name: &&str| PassInfo { name: name.to_string(), description: String::new() };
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
