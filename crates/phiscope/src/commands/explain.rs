//! `phiscope explain`.

use std::io::{self, Write};

use diagnostics::{RULES, Rule};

use super::{Outcome, Result};

/// Describe a diagnostic, or list them all
#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// Such as phi-stale-entry
    code: Option<String>,
}

pub(super) fn run(arguments: Arguments) -> Result {
    let text = match arguments.code {
        Some(code) => Rule::named(&code)
            .ok_or_else(|| {
                format!("no diagnostic is called `{code}`; `phiscope explain` lists them")
            })?
            .explanation(),
        None => RULES.iter().map(|rule| format!("{:28}{}\n", rule.code, rule.severity)).collect(),
    };
    io::stdout().write_all(text.as_bytes())?;
    Ok(Outcome::Clean)
}
