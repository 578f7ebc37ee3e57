//! `phiscope lsp`.

use super::{Outcome, Result};
use crate::lsp::{self, Ending};

/// Serve the Language Server Protocol on standard input and output
#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// Accepted because editors pass it; there is no other transport
    #[arg(long)]
    stdio: bool,
}

pub(super) fn run(_: Arguments) -> Result {
    Ok(match lsp::serve()? {
        Ending::AfterShutdown => Outcome::Clean,
        Ending::Abrupt => Outcome::Faulty,
    })
}
