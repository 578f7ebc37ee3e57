//! `phiscope extract`.

use std::io::{self, Write};
use std::path::PathBuf;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use db::Document;
use passes::DebugInfo;
use preview::testing::{TestSettings, new_test};
use toolchain::{Limits, OptSettings};

use super::{Outcome, Result, seconds};
use crate::source::Source;

const EXAMPLES: &str = "\
Examples:
  phiscope extract big.ll --function f --strip-debug > f.ll
  phiscope extract big.ll --function f --pass instcombine > test.ll";

/// Print a module of one function and only what it needs
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Arguments {
    /// The file, or `-` for standard input
    file: PathBuf,
    /// The function
    #[arg(long, value_name = "F")]
    function: String,
    /// Leave out the debug information
    #[arg(long)]
    strip_debug: bool,
    /// Make it a lit test of this pipeline for opt
    #[arg(long, value_name = "P")]
    pass: Option<String>,
    /// LLVM's update_test_checks.py, to write the test's CHECK lines outside a checkout of LLVM
    #[arg(long, value_name = "S", requires = "pass")]
    script: Option<String>,
    /// The opt whose result the CHECK lines pin: a path, or a name on PATH
    #[arg(long, requires = "pass")]
    opt: Option<String>,
    /// The time limit for opt, and for that script
    #[arg(long, value_name = "SECONDS", default_value = "30", value_parser = seconds)]
    timeout: Duration,
}

pub(super) fn run(arguments: Arguments) -> Result {
    let document = Document::new(
        Source::read_with(&arguments.file, arguments.opt.as_deref())?.into_escaped_text(),
    );
    let function = preview::function_named(&document, &arguments.function);
    let debug_info = if arguments.strip_debug { DebugInfo::Strip } else { DebugInfo::Keep };
    let mut text = passes::extract(&document, function, debug_info)
        .ok_or_else(|| format!("the file defines no function `{}`", arguments.function))?;
    if let Some(pipeline) = &arguments.pass {
        let limits = Limits { timeout: arguments.timeout, cancel: &AtomicBool::new(false) };
        let opt = OptSettings { opt: arguments.opt, ..OptSettings::default() };
        // An opt that is asked for by name must be there.
        opt.opt.as_ref().map(|_| opt.find()).transpose()?;
        let settings = TestSettings { opt, script: arguments.script, ..TestSettings::default() };
        let test = new_test(&text, pipeline, Ok(std::env::current_dir()?), &settings, &limits)?;
        if let (Err(error), Some(_)) = (&test.script, settings.script) {
            return Err(error.clone().into());
        }
        test.messages().iter().for_each(|message| eprintln!("{message}"));
        text = test.text;
    }
    io::stdout().write_all(text.as_bytes())?;
    Ok(Outcome::Clean)
}
