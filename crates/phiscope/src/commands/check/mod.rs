//! `phiscope check`.

use std::io::{self, Write};
use std::path::PathBuf;

use db::Document;
use diagnostics::Diagnostic;

use super::{Outcome, Result};
use crate::report::{self, Format};
use crate::source::Source;

/// Check files, and the .ll files in folders
#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// Files and folders; - is standard input
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    #[arg(long, value_enum, default_value_t = Format::Human)]
    format: Format,
}

pub(crate) fn run(arguments: Arguments) -> Result {
    let mut outcome = Outcome::Clean;
    for path in &arguments.paths {
        let document = Document::new(Source::read(path)?.into_text());
        let (name, found) = (path.to_string_lossy(), diagnostics::check(&document));
        if found.iter().any(Diagnostic::is_error) {
            outcome = Outcome::Faulty;
        }
        for diagnostic in &found {
            match arguments.format {
                Format::Human => {
                    write!(io::stdout(), "{}", report::human(&name, &document, diagnostic, false))?
                }
                Format::Json => {
                    writeln!(io::stdout(), "{}", report::json(&name, &document, diagnostic))?
                }
            }
        }
    }
    Ok(outcome)
}
