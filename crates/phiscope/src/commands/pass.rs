//! `phiscope pass`.

use std::io::{self, Write};
use std::path::PathBuf;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use db::Document;
use preview::{PassRequest, Preview, Steps};
use serde_json::{Value, json};
use toolchain::{Limits, OptSettings};

use super::proofs::ProofArguments;
use super::{Format, Outcome, Result, seconds};
use crate::report;
use crate::source::Source;
use crate::transcript;

const EXAMPLES: &str = "\
Examples:
  phiscope pass structurize-cfg a.ll --diff
  phiscope pass instcombine a.ll --function f --write
  phiscope pass coro-split a.ll --opt opt-22 --runs 30 > split.ll
  phiscope pass gvn a.ll --opt build/bin/opt --against opt-22
  phiscope pass 'default<O2>' a.ll --function f --steps";

/// Run a pass, check its result, and print the file after it
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Arguments {
    /// structurize-cfg, coro-split, place-safepoints, gvn-load-pre, or a pipeline for opt
    name: String,
    /// The file, or `-` for standard input
    file: PathBuf,
    /// Change only this function
    #[arg(long, value_name = "F")]
    function: Option<String>,
    /// Run the pipeline in this opt, a path or a name on PATH, even if it is built in
    #[arg(long)]
    opt: Option<String>,
    /// Run the pipeline in this other opt too, and print a diff from its result
    #[arg(long, value_name = "OTHER_OPT", conflicts_with_all = ["write", "steps"])]
    against: Option<String>,
    /// Give opt this argument too, such as a plugin to load
    #[arg(long, value_name = "ARGUMENT", allow_hyphen_values = true)]
    opt_argument: Vec<String>,
    /// Take `optnone` off first, so that opt does not skip those functions
    #[arg(long)]
    ignore_optnone: bool,
    /// How often to run opt, to see whether its output varies
    #[arg(long, value_name = "N", default_value = "5", value_parser = clap::value_parser!(u32).range(1..))]
    runs: u32,
    /// The time limit for one run of opt
    #[arg(long, value_name = "SECONDS", default_value = "30", value_parser = seconds)]
    timeout: Duration,
    /// Show the pipeline pass by pass, and name the first pass with a finding
    #[arg(long, conflicts_with = "write")]
    steps: bool,
    /// Print a unified diff in place of the file; with --steps, one for each step
    #[arg(long, conflicts_with = "write")]
    diff: bool,
    /// Replace the file, unless the result is broken or could not be merged into it
    #[arg(long)]
    write: bool,
    /// Write such a result all the same
    #[arg(long, requires = "write")]
    force: bool,
    #[command(flatten)]
    proofs: ProofArguments,
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

pub(super) fn run(arguments: Arguments) -> Result {
    let mut source = match arguments.write {
        true => Source::read_to_write(&arguments.file)?,
        false => Source::read_with(&arguments.file, arguments.opt.as_deref())?,
    };
    let target = crate::project::target_for(&arguments.file, None)?;
    let document = Document::new(source.exact_text()).with_target(source.target(target));
    let file = arguments.file.to_string_lossy();
    let function =
        arguments.function.as_deref().map(|name| preview::function_named(&document, name));
    let limits = Limits { timeout: arguments.timeout, cancel: &AtomicBool::new(false) };
    let settings = OptSettings {
        opt: arguments.opt.clone(),
        arguments: arguments.opt_argument.clone(),
        folder: None,
    };
    let uses_opt = arguments.opt.is_some() || passes::find(&arguments.name).is_none();
    let opt =
        uses_opt.then(|| preview::opt_for(&document, function, &settings, &limits)).transpose()?;
    let request = PassRequest {
        file: &file,
        ignore_optnone: arguments.ignore_optnone,
        function,
        opt: opt.as_ref(),
        ..PassRequest::new(&arguments.name, limits)
    };
    let trace = || arguments.proofs.with(|proving| preview::steps(&document, &request, proving));
    let steps = arguments.steps.then(trace).transpose()?.transpose()?;
    let is_blamed = steps.as_ref().is_some_and(|steps| steps.blamed().is_some());
    if let (Some(steps), Format::Human) = (&steps, arguments.format) {
        print_steps(steps, arguments.diff)?;
        return Ok(if is_blamed { Outcome::Faulty } else { Outcome::Clean });
    }

    let mut preview = preview::run(&document, &request)?;
    // The result does not wait for its verdict, unless it is to be written.
    let prints = !arguments.write && arguments.against.is_none();
    if prints && arguments.format == Format::Human && preview.has_result() {
        print(&mut source, &file, &preview, arguments.diff)?;
        io::stdout().flush()?;
    }
    preview.repeat(&request, arguments.runs as usize)?;
    arguments.proofs.with(|proving| preview.prove(proving, &limits))??;
    if arguments.against.is_some() {
        let other = OptSettings { opt: arguments.against.clone(), ..settings }.find()?;
        let request = PassRequest { opt: Some(&other), ..request };
        let mut theirs = preview::run(&document, &request)?;
        theirs.repeat(&request, arguments.runs as usize)?;
        arguments.proofs.with(|proving| theirs.prove(proving, &limits))??;
        return compare(&file, &preview, &theirs, arguments.format);
    }
    match arguments.format {
        Format::Json => writeln!(io::stdout(), "{}", to_json(&file, &preview, steps.as_ref()))?,
        Format::Human => print_verdict(&file, &preview),
    }
    if arguments.write {
        write(&mut source, &preview, arguments.force)?;
    }
    Ok(if is_blamed || !preview.findings.is_empty() { Outcome::Faulty } else { Outcome::Clean })
}

/// Prints what two LLVMs make of the same input, as a diff from the other's result to ours.
fn compare(file: &str, ours: &Preview, theirs: &Preview, format: Format) -> Result {
    match format {
        Format::Json => {
            let mut json = to_json(file, ours, None);
            json["against"] = to_json(file, theirs, None);
            writeln!(io::stdout(), "{json}")?;
        }
        Format::Human => {
            print_verdict(file, theirs);
            print_verdict(file, ours);
            if ours.has_result() && theirs.has_result() {
                let (old, new) = (theirs.after.text(), ours.after.text());
                let name = |preview: &Preview| format!("{file} ({})", preview.engine);
                io::stdout().write_all(
                    transcript::diff(&name(theirs), &name(ours), &old, &new).as_bytes(),
                )?;
                eprintln!(
                    "The two results {}.",
                    if old == new { "are the same" } else { "differ" }
                );
            }
        }
    }
    Ok(if ours.findings.is_empty() && theirs.findings.is_empty() {
        Outcome::Clean
    } else {
        Outcome::Faulty
    })
}

fn print_steps(steps: &Steps, in_full: bool) -> io::Result<()> {
    let (summary, count) = (steps.summary(), steps.steps.len());
    let step = |index| Ok(&steps.steps[index]);
    transcript::write_steps(&mut io::stdout(), &summary, (count, step), steps.blamed(), in_full)?;
    eprintln!("{}", steps.summary());
    Ok(())
}

fn print_verdict(file: &str, preview: &Preview) {
    let name = if preview.has_result() { &format!("{file} (after the pass)") } else { file };
    for finding in &preview.findings {
        eprint!(
            "{}",
            report::human(name, &preview.after, finding, report::wants_color(&io::stderr()))
        );
    }
    eprintln!("{}", preview.summary());
    report::notes(preview).iter().for_each(|note| eprintln!("  {}", note.replace('\n', "\n    ")));
    if preview.skipped_optnone() {
        eprintln!("  --ignore-optnone runs the pass anyway.");
    }
}

fn print(source: &mut Source, file: &str, preview: &Preview, as_diff: bool) -> io::Result<()> {
    if preview.whole_file.is_some() {
        let mut after = preview.after.text();
        if as_diff {
            let old_name = format!("{file} (as {} prints it, without the pass)", preview.engine);
            after = transcript::diff(&old_name, file, &preview.before.text(), &after).into();
        }
        return io::stdout().write_all(after.as_bytes());
    }
    let before = as_diff.then(|| source.bytes().to_vec());
    source.edit_exact(preview.edits.iter().map(|edit| (edit.span, &*edit.text)))?;
    match before {
        Some(old) => io::stdout().write_all(&transcript::diff_of_bytes(file, &old, source.bytes())),
        None => io::stdout().write_all(source.bytes()),
    }
}

fn write(source: &mut Source, preview: &Preview, is_forced: bool) -> Result<()> {
    if preview.is_broken() && !(is_forced && preview.has_result()) {
        let remedy = if preview.has_result() { "; --force writes it" } else { "" };
        eprintln!("Not written: the result is broken{remedy}.");
        return Ok(());
    }
    if let Some(reason) = report::not_merged(preview).filter(|_| !is_forced) {
        return Err(format!("not written without --force. {reason}").into());
    }
    source.edit_exact(preview.edits.iter().map(|edit| (edit.span, &*edit.text)))?;
    Ok(source.save()?)
}

fn to_json(file: &str, preview: &Preview, steps: Option<&Steps>) -> Value {
    let findings = |findings: &[_], document: &Document| -> Value {
        findings.iter().map(|finding| report::json(file, document, finding)).collect()
    };
    let mut json = json!({
        "engine": preview.engine,
        "changed": !preview.edits.is_empty(),
        "output": preview.after.text(),
        "findings": findings(&preview.findings, &preview.after),
        "functions": preview.functions.iter().map(report::verdicts::json).collect::<Value>(),
        "remarks": preview.remarks().map(report::remark_to_json).collect::<Value>(),
        "summary": preview.summary(),
        "notes": report::notes(preview),
        "whole_file": preview.whole_file.is_some(),
    });
    if let Some(other) = &preview.other {
        json["other_output"] = other.text().into();
    }
    if let Some(steps) = steps {
        json["steps"] = steps.steps.iter().map(|step| step_to_json(file, step)).collect();
        json["blamed"] = steps.blamed().map(|index| &*steps.steps[index].pass).into();
    }
    json
}

pub(super) fn step_to_json(file: &str, step: &preview::Step) -> Value {
    let preview::Step { pass, function, change, functions } = step;
    let findings = change.findings.first().map(|_| {
        let after = Document::new(change.after.clone());
        change.findings.iter().map(|it| report::json(file, &after, it)).collect::<Vec<_>>()
    });
    json!({
        "pass": pass,
        "function": function.map(|name| name.to_string()),
        "before": change.before,
        "after": change.after,
        "functions": functions.iter().map(report::verdicts::json).collect::<Value>(),
        "findings": findings.unwrap_or_default(),
    })
}
