//! `phiscope steps`.

use std::fs::File;
use std::io::{self, BufReader, BufWriter, Read, Write};
use std::path::PathBuf;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use preview::LogRequest;
use serde_json::json;
use toolchain::{Limits, Opt};

use super::pass::step_to_json;
use super::{Format, Outcome, Result, progress_bar, seconds};
use crate::transcript::write_steps;

const EXAMPLES: &str = "\
Examples:
  clang -O2 -c a.c -mllvm -print-changed -mllvm -print-module-scope 2> a.log
  phiscope steps a.log --function f
  rustc -O a.rs -C codegen-units=1 -C llvm-args='-print-changed -print-module-scope' 2> a.log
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
    let (input, length): (Box<dyn Read>, _) = match &*file {
        "-" => (Box::new(io::stdin().lock()), 0),
        _ => {
            let opened = File::open(&arguments.log).and_then(|it| Ok((it.metadata()?.len(), it)));
            let (length, input) = opened.map_err(|error| format!("cannot read {file}: {error}"))?;
            (Box::new(input), length)
        }
    };
    let opt = match &arguments.opt {
        Some(choice) => Some(Opt::find(Some(choice))?),
        None => Opt::newest(),
    };
    let bar = progress_bar("Reading the log", (length >> 20) as usize, "MiB");
    let request = LogRequest {
        function: arguments.function.as_deref(),
        opt: opt.as_ref(),
        limits: Limits { timeout: arguments.timeout, cancel: &AtomicBool::new(false) },
        progress: &|bytes| {
            bar.set_length(length.max(bytes) >> 20);
            bar.set_position(bytes >> 20);
        },
    };
    let log = preview::steps_in_log(BufReader::with_capacity(1 << 16, input), &request);
    bar.finish_and_clear();
    let log = log?;

    let (summary, count) = (log.summary(), log.steps.len());
    let step = |index| log.step(index).map_err(io::Error::other);
    let mut out = BufWriter::new(io::stdout().lock());
    match arguments.format {
        Format::Human => {
            write_steps(&mut out, &summary, (count, step), log.blamed(), arguments.diff)?;
            out.flush()?;
            eprintln!("{summary}");
        }
        // The steps are written one by one, since together they may not fit into memory.
        Format::Json => {
            write!(out, r#"{{"blamed":{},"steps":["#, json!(log.blamed()))?;
            for index in 0..count {
                let comma = if index == 0 { "" } else { "," };
                write!(out, "{comma}{}", step_to_json(&file, &step(index)?))?;
            }
            writeln!(out, r#"],"summary":{}}}"#, json!(summary))?;
            out.flush()?;
        }
    }
    Ok(if log.blamed().is_some() { Outcome::Faulty } else { Outcome::Clean })
}
