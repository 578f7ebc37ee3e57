//! A reduction as Markdown for LLVM's issue tracker.

use std::fmt::Write;

use toolchain::{Error, Limits, Opt, Program};

use super::finding::Symptom;
use super::trial::{Trial, Wanted};
use super::{Case, End, FILE, Reduction, paths, splats};
use crate::Proving;

const NOT_READ: &str = "not checked: it does not read this input";

impl Reduction {
    /// The pass runs again, also in each other release on `PATH`. Cancelling leaves those releases
    /// unchecked. No local path is in the report.
    pub fn report(&self, limits: &Limits<'_>) -> String {
        let Self { engine, case, opt, .. } = self;
        let to_the_end = Limits { cancel: &false.into(), ..*limits };
        let trial = Trial::new(opt.as_ref(), case.stage.clone(), Proving::default(), to_the_end);
        let module = paths::in_module(&case.module);
        let finding = match module == case.module {
            true => Some(case.finding.clone()),
            false => trial.shows(&module, &case.finding).ok().flatten(),
        };
        let (what, heading) = match case.finding.symptom {
            Symptom::Crash(_) if case.finding.is_hang() => ("hangs", "Hang"),
            Symptom::Crash(_) => ("crashes", "Crash"),
            Symptom::InvalidIr(_) => ("produces invalid IR", "What the verifier says"),
            Symptom::Miscompile(_) => ("miscompiles a function", "Counterexample"),
            Symptom::Nondeterminism => ("gives different output from run to run", "Difference"),
            Symptom::Duty | Symptom::Diagnostic => ("leaves a fault in its result", "Finding"),
        };
        let pass = paths::in_text(&self.pass);
        let engine = if opt.is_some() { engine } else { "the pass that is built into phiscope" };
        let mut text = format!("# `{pass}` {what}\n\nFound with {engine}.\n");
        let mut section = |heading: &str, language: &str, body: &str| {
            _ = write!(text, "\n## {heading}\n\n{}", fenced(language, body));
        };
        let arguments = self.arguments.iter().map(|it| paths::in_argument(it));
        let program = Program::new(if opt.is_some() { "opt" } else { "phiscope" });
        section("Command", "sh", &program.arguments(arguments).command_line());
        section(&format!("Input (`{FILE}`)"), "llvm", &module);
        if let Ok(output) = trial.run(&module, &["-disable-verify"]) {
            let is_invalid = opt.is_some() && matches!(case.finding.symptom, Symptom::InvalidIr(_));
            let heading = if is_invalid { "Output, with `-disable-verify`" } else { "Output" };
            section(heading, "llvm", &paths::in_module(&output));
        }
        let message = &finding.as_ref().unwrap_or(&case.finding).message;
        section(heading, "text", &paths::in_text(message));
        if let Some(opt) = opt {
            text += &other_releases(&Case { module, ..case.clone() }, opt, limits);
        }
        if finding.is_none() {
            text += "\nLocal paths were taken out of the input, and without them the fault did not show.\n";
        }
        let end = match self.end {
            End::Finished => " and llvm-reduce.",
            End::NoReducer(_) => ", without llvm-reduce. The input may not be minimal.",
            End::Cancelled | End::TimedOut | End::Failed(_) => {
                ", which was cut short. The input and the pipeline may not be minimal."
            }
        };
        let (version, code) = (env!("CARGO_PKG_VERSION"), self.code);
        text + &format!("\nReduced with phiscope {version} (`{code}`){end}\n")
    }
}

fn other_releases(case: &Case, opt: &Opt, limits: &Limits<'_>) -> String {
    let mut text = String::from("\n## Other releases\n\n");
    if opt.has_plugin() {
        return text + "Not checked, since a plugin is built for one release.\n";
    }
    let mut others = Opt::all();
    others.retain(|other| other.version() != opt.version());
    others.dedup_by(|a, b| a.version() == b.version());
    if others.is_empty() {
        return text + "No other release is installed.\n";
    }
    text += "| Release | Has the fault |\n|---|---|\n";
    let with_lanes = splats::written_out(&case.module);
    for other in others {
        let other = other.with_arguments(opt.arguments().to_vec());
        let trial = Trial::new(Some(&other), case.stage.clone(), Proving::default(), *limits);
        let (mut verdict, mut remark) = (judge(&trial, case, &case.module), "");
        if verdict == NOT_READ && with_lanes != case.module {
            (verdict, remark) =
                (judge(&trial, case, &with_lanes), ", with each `splat` written out");
        }
        let needs_flag = other.adds_opaque_pointers(&case.module);
        let flag = if needs_flag { ", with `-opaque-pointers`" } else { "" };
        _ = writeln!(text, "| {} | {verdict}{flag}{remark} |", other.engine());
    }
    text
}

/// Whether another release has the fault.
fn judge(trial: &Trial<'_>, case: &Case, module: &str) -> &'static str {
    let search = || {
        let Some(module) = trial.print(module)? else { return Ok(None) };
        let wanted = Wanted { proves: true, ..Wanted::like(&case.finding) };
        trial.search(&module, &wanted).map(Some)
    };
    match search().map(|it| it.map(|it| (it.finding, it.output))) {
        Ok(Some((Some(theirs), _))) if theirs.resembles(&case.finding) => "yes",
        Ok(Some((Some(_), _))) => "perhaps: the finding is of this kind, but its details differ",
        Ok(Some((None, Some(_)))) => "not on this input",
        Ok(Some((None, None))) => "fails in another way",
        Ok(None) => NOT_READ,
        Err(Error::Usage { .. }) => "not checked: it does not take this command",
        Err(Error::Cancelled) => "not checked: cancelled",
        Err(_) => "not checked: it could not be run",
    }
}

/// The fence is longer than any run of backticks in `body`, so nothing in it becomes Markdown.
fn fenced(language: &str, body: &str) -> String {
    let longest = body.split(|it| it != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(3.max(longest + 1));
    format!("{fence}{language}\n{}\n{fence}\n", body.trim_end())
}

#[test]
fn text_from_a_module_cannot_end_its_block() {
    assert_eq!(fenced("llvm", "c\"\n```\n\"\n"), "````llvm\nc\"\n```\n\"\n````\n");
}
