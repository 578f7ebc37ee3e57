//! `phiscope extract`.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use db::Document;
use passes::DebugInfo;
use preview::testing::{extract_test, pipeline_for_test};
use toolchain::lit::UpdateScript;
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
        let test = as_test(&text.replace("\r\n", "\n"), pipeline, &arguments)?;
        text = test.replace('\n', document.line_ending());
    }
    io::stdout().write_all(text.as_bytes())?;
    Ok(Outcome::Clean)
}

/// With full CHECK lines if the script is named, or the current folder is in a checkout of LLVM.
fn as_test(module: &str, pipeline: &str, arguments: &Arguments) -> Result<String> {
    let limits = Limits { timeout: arguments.timeout, cancel: &AtomicBool::new(false) };
    let settings = OptSettings { opt: arguments.opt.clone(), ..OptSettings::default() };
    let path = std::path::absolute(Path::new("extracted.ll"))?;
    let mut test = extract_test(module, pipeline)?;
    let opt = preview::opt_for(&Document::new(module.into()), None, &settings, &limits);
    let is_opt_missing = arguments.opt.is_some() && opt.is_err();
    let updated = opt.and_then(|opt| {
        test = extract_test(module, &pipeline_for_test(module, pipeline, &opt, &limits)?)?;
        let script = UpdateScript::find(&opt, arguments.script.as_deref(), &path)?;
        script.run(&path, &test, &[], &limits)
    });
    match updated {
        Ok(updated) => {
            updated.warnings.iter().for_each(|it| eprintln!("update_test_checks.py says: {it}"));
            Ok(updated.text)
        }
        Err(error) if arguments.script.is_some() || is_opt_missing => Err(error.into()),
        Err(why) => {
            eprintln!("The test checks only the function's name: {why}");
            Ok(test)
        }
    }
}
