//! `phiscope completions`.

use std::io::{self, Write};

use clap::CommandFactory;

use super::{Outcome, Result};

/// Print a shell's completion script
#[derive(clap::Args)]
#[command(after_help = "Example:\n  source <(phiscope completions bash)")]
pub(crate) struct Arguments {
    shell: clap_complete::Shell,
}

pub(super) fn run(Arguments { shell }: Arguments) -> Result {
    // The generator panics when a write fails, so it gets a buffer.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut crate::Cli::command(), "phiscope", &mut script);
    io::stdout().write_all(&script)?;
    Ok(Outcome::Clean)
}
