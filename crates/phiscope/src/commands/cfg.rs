//! `phiscope cfg`.

use std::io::{self, Write};
use std::path::PathBuf;

use db::Document;
use ir::Symbol;

use super::{Outcome, Result};
use crate::source::Source;

/// Print a function's control-flow graph as Graphviz DOT
#[derive(clap::Args)]
#[command(after_help = "Example:\n  phiscope cfg a.ll --function f | dot -Tsvg > f.svg")]
pub(crate) struct Arguments {
    /// The file, or `-` for standard input
    file: PathBuf,
    /// The function; a file that defines only one needs none
    #[arg(long, value_name = "F")]
    function: Option<String>,
}

pub(super) fn run(arguments: Arguments) -> Result {
    let document = Document::new(Source::read(&arguments.file)?.into_text());
    let item = match &arguments.function {
        Some(name) => document.definition(Symbol::Global(preview::function_named(&document, name))),
        None if document.functions().count() > 1 => {
            return Err("the file defines several functions; choose one with --function".into());
        }
        None => document.functions().next(),
    };
    let graph =
        item.and_then(|item| ide::graph(&document, document.name_span(item).start, <_>::default()));
    let name = arguments.function.map(|name| format!(" `{name}`")).unwrap_or_default();
    let graph = graph.ok_or_else(|| format!("the file defines no function{name}"))?;
    io::stdout().write_all(graph.dot.as_bytes())?;
    Ok(Outcome::Clean)
}
