//! What a pass owes beside a right result: valid IR after each step, honest claims about the
//! analyses that it preserves, and debug locations. The user's opt checks these, where it can.

use diagnostics::{Diagnostic, findings};
use ir::Name;
use rustc_hash::FxHashMap;
use toolchain::Error;

use crate::plural::counted;
use crate::runner::Runner;
use crate::{Note, Preview, place_of, rejections};

/// How many instructions without a location a message quotes.
const MOST_QUOTED: usize = 3;

/// Runs the pass on `input` again with LLVM's checks on, and adds what they find to `preview`.
pub(crate) fn check(runner: &Runner<'_>, preview: &mut Preview, input: &str) -> Result<(), Error> {
    if preview.is_broken() {
        return Ok(());
    }
    let result =
        each_step(runner, preview, input).and_then(|()| debug_locations(runner, preview, input));
    match result {
        Err(Error::Cancelled) => return Err(Error::Cancelled),
        Err(error) => preview.notes.push(Note::StepsNotVerified(error)),
        Ok(()) => {}
    }
    Ok(())
}

/// A later pass can tidy away the invalid IR that an earlier one left, and with it the evidence.
fn each_step(runner: &Runner<'_>, preview: &mut Preview, input: &str) -> Result<(), Error> {
    let passes: Vec<_> =
        runner.stages.iter().flat_map(|it| toolchain::pass_names(&it.pipeline)).collect();
    let has_several = passes.len() > 1 || passes.iter().any(|pass| pass.contains("<O"));
    let invalidation =
        runner.opt.invalidation_check().filter(|_| has_several || !preview.edits.is_empty());
    let verify = has_several.then_some("-verify-each");
    let mut result = match (verify, invalidation) {
        (None, None) => return Ok(()),
        _ => runner.run_with(input, &verify.into_iter().chain(invalidation).collect::<Vec<_>>()),
    };
    if let Err(Error::Crashed { message, .. }) = &result
        && let Some(stale) = message.lines().find_map(StaleAnalysis::read)
    {
        let pass = runner.opt.pipeline_name(stale.pass, runner.limits());
        let message = format!(
            "{pass} changed {}, but claims to preserve {} ({})",
            stale.changed, stale.claimed, preview.engine
        );
        preview.findings.push(Diagnostic::new(
            findings::STALE_ANALYSIS,
            place(runner, preview, stale.function),
            message,
        ));
        // That ended the run, and later passes are still to be verified.
        let Some(verify) = verify else { return Ok(()) };
        result = runner.run_with(input, &[verify]);
    }
    if let Some(rejection) = rejections::of(result.map(drop))?.first() {
        let pass = rejection.after_pass.as_deref().unwrap_or("a pass");
        let message = format!(
            "{pass} left invalid IR, which a later pass hid; the steps show it. {}: {}",
            preview.engine,
            rejections::with_quotes(rejection),
        );
        preview.findings.push(Diagnostic::new(
            findings::LLVM_VERIFIER,
            place(runner, preview, None),
            message,
        ));
    }
    Ok(())
}

struct StaleAnalysis<'a> {
    pass: &'a str,
    function: Option<&'a str>,
    changed: &'static str,
    claimed: &'static str,
}

impl<'a> StaleAnalysis<'a> {
    /// Reads LLVM's `CFG unexpectedly changed by P`, `Module changed by P without invalidating
    /// analyses`, or the same with `Function @f`.
    fn read(line: &'a str) -> Option<Self> {
        let (subject, rest) = line.strip_prefix("LLVM ERROR: ")?.split_once(" changed by ")?;
        if subject == "CFG unexpectedly" {
            let (changed, claimed) = ("the CFG", "the analyses of the CFG");
            return Some(Self { pass: rest, function: None, changed, claimed });
        }
        let pass = rest.strip_suffix(" without invalidating analyses")?;
        let function = subject.strip_prefix("Function @");
        let changed = if function.is_some() { "a function" } else { "the module" };
        Some(Self { pass, function, changed, claimed: "all analyses" })
    }
}

/// `debugify` gives each instruction a location before a pass, and names those without one after
/// it. Only a plugin's passes are held to that, since the user cannot mend LLVM's.
fn debug_locations(runner: &Runner<'_>, preview: &mut Preview, input: &str) -> Result<(), Error> {
    if !runner.opt.has_plugin() || preview.edits.is_empty() {
        return Ok(());
    }
    let mut classes = Vec::new();
    for stage in &runner.stages {
        classes.extend(runner.opt.plugin_passes(stage, runner.limits())?);
    }
    if classes.is_empty() {
        return Ok(());
    }
    // It skips a module that has debug information of its own.
    let stripped = runner.print(input, &["-strip-debug"])?.module;
    let report = runner.run_with(&stripped, &["-disable-verify", "-debugify-each"])?.stderr;
    let mut lost: Vec<(&str, &str)> = Vec::new();
    for line in report.lines() {
        if let Some(warning) =
            line.strip_prefix("WARNING: Instruction with empty DebugLoc in function ")
        {
            lost.extend(warning.split_once(" --").map(|(function, text)| (function, text.trim())));
        } else if let Some((_, verdict)) = line.split_once("Debugify [") {
            let pass = verdict.rsplit_once("]: ").map_or(verdict, |(pass, _)| pass);
            if classes.contains(&pass.replace("(anonymous namespace)", "{anonymous}")) {
                report_lost(runner, preview, pass, &lost);
            }
            lost.clear();
        }
    }
    Ok(())
}

fn report_lost(runner: &Runner<'_>, preview: &mut Preview, pass: &str, lost: &[(&str, &str)]) {
    let mut by_function: FxHashMap<_, Vec<_>> = FxHashMap::default();
    lost.iter().for_each(|&(function, text)| by_function.entry(function).or_default().push(text));
    for (function, _) in lost {
        let Some(instructions) = by_function.remove(function) else { continue };
        let name = Name::new(&ir::escape(function.as_bytes()));
        if runner.request.function.is_none_or(|chosen| chosen == name) {
            let count = counted(instructions.len() as u64, "instruction");
            let mut message = format!(
                "{pass} left {count} of @{name} without a debug location ({})",
                preview.engine
            );
            message.extend(instructions.iter().take(MOST_QUOTED).flat_map(|text| ["\n  ", text]));
            preview.findings.push(Diagnostic::new(
                findings::LOST_DEBUG_LOCATION,
                place_of(&preview.after, Some(name)),
                message,
            ));
        }
    }
}

fn place(runner: &Runner<'_>, preview: &Preview, named: Option<&str>) -> ir::FileSpan {
    let named = named.map(|name| Name::new(&ir::escape(name.as_bytes())));
    let function = runner.request.function.or(named).or(preview.changed_functions.first().copied());
    place_of(&preview.after, function)
}
