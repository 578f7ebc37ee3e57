//! Runs a pass, built in or in the user's opt, and says what it did and whether that is right.
//!
//! [`run`] previews a pass, [`steps`] follows a pipeline pass by pass, and [`frames`] lays out
//! coroutines. Nothing here knows of an editor, or writes a file.

mod behavior;
mod builtin;
mod changes;
mod diff;
mod external;
pub mod frames;
mod merge;
mod no_change;
pub mod plural;
mod rejections;
mod repeats;
mod run_line;
mod steps;
mod verdict;

use db::Document;
use diagnostics::Diagnostic;
use edit::{Edit, FileEdit};
use ir::{FileSpan, Name, Symbol};
use toolchain::{Error, Limits, Opt};

pub use self::changes::Excerpt;
pub use self::diff::unified_diff;
use self::external::Rerun;
pub use self::rejections::llvm_verdict;
pub use self::run_line::{RunLine, run_lines};
pub use self::steps::{Step, Steps, steps};

/// A pass to run, and on what.
#[derive(Clone, Copy)]
pub struct PassRequest<'a> {
    /// The name of a built-in pass, or a pipeline for `opt`.
    pub pass: &'a str,
    /// `None` for the whole module.
    pub function: Option<Name>,
    /// `None` for the built-in engine.
    pub opt: Option<&'a Opt>,
    pub limits: Limits<'a>,
}

/// What a pass makes of a document, with a verdict.
pub struct Preview {
    pass: String,
    /// `builtin`, or such as `LLVM 22.1.8`.
    pub engine: String,
    /// The document; with `whole_file`, opt's print of it, which differs from `after` by the pass alone.
    pub before: Document,
    pub after: Document,
    /// They turn the document into `after`. In order, and empty if the pass changed nothing.
    pub edits: Vec<FileEdit>,
    /// Why opt's output could not be merged. `edits` then replace the file and drop its comments.
    pub whole_file: Option<String>,
    /// Placed in `after`.
    pub findings: Vec<Diagnostic>,
    /// What was checked, what was not, and why nothing changed.
    pub notes: Vec<String>,
    /// What another run gave in place of `after`.
    pub other: Option<Document>,
    changed_functions: Vec<Name>,
    rerun: Option<Rerun>,
}

/// Runs the pass once. An error means that it could not run; a crash of opt is a finding.
pub fn run(document: &Document, request: &PassRequest<'_>) -> Result<Preview, Error> {
    request.check_function(document)?;
    let mut preview = match request.opt {
        Some(opt) => external::preview(document, request, opt)?,
        None => builtin::preview(document, request)?,
    };
    if preview.edits.is_empty() && preview.findings.is_empty() {
        preview.notes.extend(no_change::reasons(document, request));
    }
    Ok(preview)
}

/// The function that a user calls `name`: with or without `@` and quotes, or by its number.
pub fn function_named(document: &Document, name: &str) -> Name {
    let literal = Name::new(&ir::escape(name.as_bytes()));
    let spelt = Name::from_spelling(name.strip_prefix('@').unwrap_or(name));
    let is_defined = |name| document.module().global(name).is_some();
    if is_defined(literal) && !is_defined(spelt) { literal } else { spelt }
}

impl PassRequest<'_> {
    fn check_function(&self, document: &Document) -> Result<(), Error> {
        let Some(name) = self.function else { return Ok(()) };
        match document.module().global(name) {
            Some(global) if global.kind == ir::GlobalKind::Function && global.is_definition => {
                Ok(())
            }
            Some(_) => Err(Error::Refused(format!("@{name} has no body to run a pass on"))),
            None => Err(Error::Refused(format!("there is no function @{name}"))),
        }
    }

    fn engine(&self) -> String {
        self.opt.map_or("builtin".into(), Opt::engine)
    }
}

impl Preview {
    /// Not yet judged.
    fn new(document: &Document, edits: Vec<FileEdit>, request: &PassRequest<'_>) -> Self {
        let after = edited(document, &edits);
        Self {
            pass: request.pass.into(),
            engine: request.engine(),
            changed_functions: changes::functions(document, &after),
            before: document.clone(),
            after,
            edits,
            whole_file: None,
            findings: Vec::new(),
            notes: Vec::new(),
            other: None,
            rerun: None,
        }
    }

    /// Whether the pass ran to its end. If not, `after` is the document as it was.
    pub fn has_result(&self) -> bool {
        !self.edits.is_empty() || !self.is_broken()
    }

    /// Whether the result is known to be wrong, so that applying it needs the user's consent.
    pub fn is_broken(&self) -> bool {
        self.findings.iter().any(Diagnostic::is_error)
    }

    /// The verdict in one line.
    pub fn summary(&self) -> String {
        let change = match self.changed_functions[..] {
            _ if !self.has_result() => "gave no result".into(),
            _ if self.edits.is_empty() => "changed nothing".into(),
            [] => "changed the module".into(),
            [name] => format!("changed @{name}"),
            ref names => format!("changed {} functions", names.len()),
        };
        let verdict = match self.findings.is_empty() {
            true if self.edits.is_empty() => String::new(),
            true => "; no finding".into(),
            false => format!("; found {}", codes(&self.findings)),
        };
        format!("{} ({}) {change}{verdict}", self.pass, self.engine)
    }
}

fn edited(document: &Document, edits: &[FileEdit]) -> Document {
    match edits {
        [] => document.clone(),
        _ => Document::new(Edit::apply(&document.text(), edits)),
    }
}

/// Where to report what concerns a function, or the module, as a whole.
fn place_of(document: &Document, function: Option<Name>) -> FileSpan {
    let item = function.and_then(|name| document.definition(Symbol::Global(name)));
    item.map_or(FileSpan::default(), |item| document.name_span(item))
}

fn codes(findings: &[Diagnostic]) -> String {
    let mut codes: Vec<_> = findings.iter().map(|finding| finding.code).collect();
    codes.sort_unstable();
    codes.dedup();
    codes.join(", ")
}
