//! Merges LLVM 22's pass into each of LLVM's `Transforms` tests in a folder, and compares the merged
//! file with what plain `opt` prints. The pass is the one that the test's folder is named after.
//!
//! ```text
//! cargo run --release -p phiscope-preview --example corpus_merges -- FOLDER_OR_FILE…
//! ```
//!
//! The comparison shares nothing with the merge's own check. That one walks two modules in step; this
//! one replaces each number by a hash of what it stands for, and compares sorted lines.

use std::collections::{BTreeMap, HashMap};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::Path;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use db::Document;
use phiscope_preview::{MergeFailure, PassRequest, merged_document};
use test_support::llvm;
use toolchain::{Limits, Opt};

/// Folders whose name is not that of their pass. Any other without a pass gets `default<O2>`.
const PASSES: &[(&str, &str)] = &[
    ("ArgumentPromotion", "argpromotion"),
    ("BlockExtractor", "extract-blocks"),
    ("CanonicalizeFreezeInLoops", "canon-freeze"),
    ("CodeExtractor", "partial-inliner"),
    ("ConstProp", "instsimplify"),
    ("ConstantHoisting", "consthoist"),
    ("Coroutines", "coro-early,cgscc(coro-split)"),
    ("CorrelatedValuePropagation", "correlated-propagation"),
    ("DeadStoreElimination", "dse"),
    ("FunctionSpecialization", "ipsccp"),
    ("IndVarSimplify", "indvars"),
    ("InferFunctionAttrs", "inferattrs"),
    ("InstCombine", "instcombine<no-verify-fixpoint>"),
    ("LoopStrengthReduce", "loop-reduce"),
    ("LoopUnswitch", "simple-loop-unswitch"),
    ("LowerBitSets", "lowertypetests"),
    ("LowerExpectIntrinsic", "lower-expect"),
    ("MergedLoadStoreMotion", "mldst-motion"),
    ("OpenMP", "openmp-opt"),
    ("PGOProfile", "pgo-instr-gen"),
    ("PartialInlining", "partial-inliner"),
    ("PruneEH", "function-attrs"),
    ("ScalarRepl", "sroa"),
    ("StraightLineStrengthReduce", "slsr"),
    ("StripSymbols", "strip"),
];

fn main() {
    let opt = Opt::find(llvm::tool("opt", 22).to_str()).unwrap();
    let limits = Limits { timeout: Duration::from_secs(600), cancel: &AtomicBool::new(false) };
    let mut totals = BTreeMap::<_, usize>::new();
    for entry in std::env::args().skip(1).flat_map(ignore::Walk::new) {
        let path = entry.unwrap().into_path();
        let Some(pass) = pass_for(&path, &opt, &limits) else { continue };
        let document =
            Document::new(String::from_utf8_lossy(&std::fs::read(&path).unwrap()).into());
        let pointers =
            if document.module().dialect().has_typed_pointers() { "typed" } else { "opaque" };
        let (outcome, detail) = outcome(&document, &PassRequest::new(pass, limits), &opt);
        println!("{outcome}\t{pointers}\t{}\t{pass}\t{detail}", path.display());
        *totals.entry((pointers, outcome)).or_default() += 1;
    }
    totals
        .iter()
        .for_each(|((pointers, outcome), count)| eprintln!("{pointers}: {count} {outcome}"));
}

fn pass_for<'a>(path: &Path, opt: &'a Opt, limits: &Limits<'_>) -> Option<&'a str> {
    path.extension().filter(|it| *it == "ll")?;
    let folder = path.iter().skip_while(|part| *part != "Transforms").nth(1)?.to_str()?;
    let listed = PASSES.iter().find(|(name, _)| *name == folder).map(|(_, pass)| *pass);
    let mut names = opt.passes(limits).unwrap().iter().map(|pass| &*pass.name);
    let alike = names.find(|name| name.replace('-', "").eq_ignore_ascii_case(folder));
    Some(listed.or(alike).unwrap_or("default<O2>"))
}

fn outcome(document: &Document, request: &PassRequest<'_>, opt: &Opt) -> (&'static str, String) {
    let plain = || llvm::opt(request.pass, &document.text());
    let Ok(expected) = plain() else { return ("plain opt fails", String::new()) };
    let merged = match merged_document(document, request, opt) {
        Ok(Ok(merged)) => merged,
        Ok(Err(MergeFailure::TypedPointers)) => return ("whole file", "typed pointers".into()),
        Ok(Err(failure)) => return ("whole file", format!("{failure:?}")),
        Err(error) => return ("ERROR", format!("{:?}", error.to_string())),
    };
    let reprint = |module: &str| llvm::run("opt", 22, &["-S"], module).map(|it| canonical(&it));
    let actual = reprint(&merged.text());
    let is_equal =
        |expected: &str| actual == Ok(canonical(expected)) || actual == reprint(expected);
    if actual.is_ok() && is_equal(&expected) {
        ("equal", String::new())
    } else if (0..20).any(|_| plain().is_ok_and(|other| other != expected)) {
        ("plain opt varies", String::new())
    } else {
        ("DIFFERENT", String::new())
    }
}

/// The items of a printed module, sorted. Nodes, attribute groups and globals without a name are
/// replaced by a hash of their definition, which is refined until it tells no more of them apart.
fn canonical(module: &str) -> Vec<Vec<String>> {
    let mut items: Vec<Vec<&str>> = Vec::new();
    let mut in_function = false;
    for line in module.lines() {
        let words =
            parser::tokens(line).map(|token| &line[token.span]).filter(|it| !it.starts_with(';'));
        match items.last_mut().filter(|_| in_function) {
            Some(function) => function.extend(words),
            None => items.push(words.collect()),
        }
        in_function = (in_function || line.starts_with("define ")) && line != "}";
    }
    items.retain(|words| !words.is_empty());
    let is_anonymous = |word: &str| {
        let rest = word.strip_prefix("@unnamed.").or(word.strip_prefix(['!', '#', '@']));
        rest.is_some_and(|number| number.parse::<u32>().is_ok())
    };
    let defined = |words: &[&'_ str]| {
        let name = words.iter().find(|word| {
            word.starts_with(['!', '#', '@', '%', '$'])
                && (!word.starts_with('%') || words[0] == **word)
        });
        name.filter(|name| is_anonymous(name)).map(|name| name.to_string())
    };
    let mut colors: HashMap<_, _> = items.iter().filter_map(|it| Some((defined(it)?, 0))).collect();
    let mut classes = 0;
    loop {
        let colored = |words: &Vec<&str>| -> Vec<_> {
            words.iter().map(|&word| colors.get(word).map_or(word.into(), u64::to_string)).collect()
        };
        let refined: HashMap<_, _> = (items.iter())
            .filter_map(|words| {
                let mut hasher = DefaultHasher::new();
                let name = defined(words)?;
                colored(words).hash(&mut hasher);
                Some((name, hasher.finish()))
            })
            .collect();
        let count = refined.values().collect::<std::collections::HashSet<_>>().len();
        if count == classes {
            let mut lines: Vec<_> = items.iter().map(colored).collect();
            lines.sort();
            return lines;
        }
        (colors, classes) = (refined, count);
    }
}
