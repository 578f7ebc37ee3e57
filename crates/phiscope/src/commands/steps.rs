//! `phiscope steps`.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Write};
use std::path::PathBuf;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use serde_json::json;
use toolchain::{Limits, Opt};

use super::pass::{Format, print_steps, steps_to_json};
use super::{Outcome, Result, seconds};

const EXAMPLES: &str = "\
Examples:
  clang -O2 -c a.c -mllvm -print-changed -mllvm -print-module-scope 2> a.log
  phiscope steps a.log --function f
  opt -O2 a.ll -disable-output -print-after-all -print-module-scope 2>&1 | phiscope steps -";

/// Read a compiler's IR dumps pass by pass, and name the first pass with a finding
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Arguments {
    /// What -print-after-all, -print-before-all or -print-changed wrote, or `-` for standard input
    log: PathBuf,
    /// Follow only this function
    #[arg(long, value_name = "F")]
    function: Option<String>,
    /// Print the diff of each step
    #[arg(long)]
    diff: bool,
    /// Name the passes as this opt does, a path or a name on PATH; by default the newest
    #[arg(long)]
    opt: Option<String>,
    /// The time limit for the verdict on one step
    #[arg(long, value_name = "SECONDS", default_value = "30", value_parser = seconds)]
    timeout: Duration,
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

pub(super) fn run(arguments: Arguments) -> Result {
    let file = arguments.log.to_string_lossy();
    let log: Box<dyn BufRead> = match &*file {
        "-" => Box::new(io::stdin().lock()),
        _ => Box::new(BufReader::new(
            File::open(&arguments.log).map_err(|error| format!("cannot read {file}: {error}"))?,
        )),
    };
    let opt = match &arguments.opt {
        Some(choice) => Some(Opt::find(Some(choice))?),
        None => Opt::newest(),
    };
    let limits = Limits { timeout: arguments.timeout, cancel: &AtomicBool::new(false) };
    let steps = preview::steps_in_log(log, arguments.function.as_deref(), opt.as_ref(), limits)?;
    match arguments.format {
        Format::Human => print_steps(&steps, arguments.diff)?,
        Format::Json => {
            let (list, blamed, summary) =
                (steps_to_json(&file, &steps), steps.blamed(), steps.summary());
            writeln!(
                io::stdout(),
                "{}",
                json!({ "steps": list, "blamed": blamed, "summary": summary })
            )?;
        }
    }
    Ok(if steps.blamed().is_some() { Outcome::Faulty } else { Outcome::Clean })
}
