//! `phiscope diff`.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use db::Document;
use preview::Verdict;
use toolchain::Limits;

use super::proofs::ProofArguments;
use super::{Format, Outcome, Result, seconds};
use crate::report;
use crate::source::Source;

const EXAMPLES: &str = "\
Examples:
  phiscope diff before.ll after.ll
  opt -S -passes=instcombine a.ll | phiscope diff a.ll -
  phiscope diff fold.ll                          Compare @src with @tgt, and @srcX with @tgtX";

/// Say whether each function of AFTER behaves as the one of the same name in BEFORE
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Arguments {
    /// The file, or `-` for standard input
    before: PathBuf,
    /// Without it, @src is compared with @tgt in BEFORE
    after: Option<PathBuf>,
    /// Compare only this function
    #[arg(long, value_name = "F")]
    function: Option<String>,
    /// The time limit for one pair of functions
    #[arg(long, value_name = "SECONDS", default_value = "30", value_parser = seconds)]
    timeout: Duration,
    #[command(flatten)]
    proofs: ProofArguments,
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

pub(super) fn run(arguments: Arguments) -> Result {
    if arguments
        .after
        .as_ref()
        .is_some_and(|after| [after, &arguments.before] == [Path::new("-"); 2])
    {
        return Err("only one of the two files can be standard input".into());
    }
    let read =
        |path: &PathBuf| Source::read(path).map(|source| Document::new(source.into_escaped_text()));
    let (before, after) =
        (read(&arguments.before)?, arguments.after.as_ref().map(read).transpose()?);
    let function = arguments.function.as_deref().map(|name| preview::function_named(&before, name));
    let limits = Limits { timeout: arguments.timeout, cancel: &AtomicBool::new(false) };
    let functions = arguments
        .proofs
        .with(|proving| preview::compare(&before, after.as_ref(), function, proving, &limits))??;

    let file = arguments.after.as_ref().unwrap_or(&arguments.before).to_string_lossy();
    let (document, mut stdout) = (after.as_ref().unwrap_or(&before), io::stdout());
    for function in &functions {
        if arguments.format == Format::Json {
            writeln!(stdout, "{}", report::verdicts::json(function))?;
            continue;
        }
        writeln!(stdout, "@{}: {}", function.names[1], report::verdicts::in_brief(function))?;
        if let Some(finding) = function.finding() {
            let text = report::human(&file, document, &finding, report::wants_color(&stdout));
            stdout.write_all(text.as_bytes())?;
        }
    }
    let differs = functions.iter().any(|function| matches!(function.verdict, Verdict::Differs(..)));
    Ok(if differs { Outcome::Faulty } else { Outcome::Clean })
}
