//! A language server and command line for textual LLVM IR.

mod commands;
mod lsp;
mod memory;
mod project;
mod report;
mod source;
mod transcript;

use std::io::{self, ErrorKind};
use std::process::ExitCode;

use clap::Parser;

use crate::commands::{Command, Outcome};

const EXAMPLES: &str = "\
Examples:
  phiscope check tests/                          Check every .ll file in a folder
  phiscope check --fix broken.ll                 Apply the fixes that involve no guess
  phiscope fmt tests/                            Format them
  phiscope upgrade old.ll --llvm 22 --write      Rewrite old IR for a later LLVM
  clang -S -emit-llvm -o - a.c | phiscope check -
  phiscope pass structurize-cfg a.ll --diff      Preview a built-in pass
  phiscope pass 'default<O2>' a.ll --steps --function f --opt opt-22
  phiscope diff before.ll after.ll               Compare what their functions do
  phiscope test test/Transforms/GVN              Run tests with LLVM's lit
  phiscope extract big.ll --function f           Print one function with what it needs
  phiscope reduce big.ll --pass 'default<O2>'    Reduce a crash or a miscompile
  phiscope frame coroutine.ll                    Print the coroutines' frames
  phiscope cfg a.ll --function f | dot -Tsvg > f.svg
  phiscope explain phi-stale-entry               Read about a diagnostic

Exit status: 0 when all is well, 1 for an error in the IR or a pass that broke it, 2 when the
command could not run.";

/// A language server and command line for textual LLVM IR
#[derive(Parser)]
#[command(version, after_help = EXAMPLES)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

fn main() -> ExitCode {
    let command = Cli::parse().command;
    tracing_subscriber::fmt().with_writer(io::stderr).log_internal_errors(false).init();
    match command.run() {
        Ok(Outcome::Clean) => ExitCode::SUCCESS,
        Ok(Outcome::Faulty) => ExitCode::from(1),
        Err(error) => {
            // A reader such as `head` that has seen enough needs no message.
            let kind = error.downcast_ref::<io::Error>().map(io::Error::kind);
            if kind != Some(ErrorKind::BrokenPipe) {
                eprintln!("phiscope: {error}");
            }
            if error.downcast_ref().and_then(toolchain::Error::engine).is_some() {
                eprintln!("To use another LLVM, name its opt with --opt.");
            }
            ExitCode::from(2)
        }
    }
}
