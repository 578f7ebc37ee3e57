//! Runs a pass, built in or in the user's opt, and says what it did and whether that is right.
//!
//! [`run`] previews a pass, [`steps`] follows a pipeline pass by pass, [`reduce`] makes a small
//! test of a finding, and [`frames`] lays out coroutines. Nothing here knows of an editor, or writes
//! a file.
//!
//! Edits from `opt` are given out only once the same `opt` has read the edited text and found it
//! equal to its own result. Whatever goes wrong while judging a result leaves the result as it is.

pub mod analyses;
mod behavior;
mod builtin;
mod changes;
mod crash;
mod diff;
mod duties;
mod external;
pub mod frames;
mod log;
mod merge;
mod no_change;
mod note;
mod parts;
pub mod plural;
mod read_back;
pub mod reduce;
mod rejections;
mod remarks;
mod repeats;
mod run_line;
mod runner;
mod steps;
pub mod testing;
mod verdict;

use db::Document;
use diagnostics::Diagnostic;
use edit::{Edit, FileEdit};
use ir::{FileSpan, Name, Symbol};
use rustc_hash::FxHashSet;
use toolchain::{Error, Limits, Opt, OptSettings, Remark, Stage};

pub use self::behavior::{
    FlagChange, FunctionVerdict, Proving, TracedValue, UnreachedBlock, Verdict, compare, flags,
    pairs,
};
pub use self::changes::Excerpt;
pub use self::diff::unified_diff;
use self::external::Rerun;
pub use self::external::merged_document;
pub use self::log::{Log, LogRequest, LogStep, steps_in_log};
pub use self::merge::merge_unchecked;
use self::merge::{Extent, Input, tokens};
pub use self::note::{MergeFailure, NoChange, Note};
use self::parts::Parts;
pub use self::rejections::llvm_verdict;
pub use self::run_line::{RunLine, RunPlan, run_lines};
pub use self::steps::{Step, Steps, steps};

/// A pass to run, and on what.
#[derive(Clone, Copy)]
pub struct PassRequest<'a> {
    /// The name of a built-in pass, or a pipeline for `opt`. With `stages`, only a title.
    pub pass: &'a str,
    /// Runs of `opt` in place of `pass`, each on the output of the one before.
    pub stages: &'a [Stage],
    /// The flags of a RUN line that `stages` lack.
    pub left_out: &'a [String],
    /// Of a `split-file` test, the one part to run on.
    pub part: Option<&'a str>,
    /// The document's path, for the command that repeats a crash.
    pub file: &'a str,
    /// Whether to take `optnone` off first, so that `opt` does not skip those functions.
    pub ignore_optnone: bool,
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
    pub whole_file: Option<MergeFailure>,
    /// Placed in `after`.
    pub findings: Vec<Diagnostic>,
    /// How each changed function behaves, against what it did.
    pub functions: Vec<FunctionVerdict>,
    /// What was checked, what was not, and why nothing changed.
    pub notes: Vec<Note>,
    /// What another run gave in place of `after`.
    pub other: Option<Document>,
    changed_functions: Vec<Name>,
    rerun: Option<Rerun>,
    unproved: Option<behavior::Unproved>,
    parts: Option<Parts>,
}

/// Runs the pass once. An error means that it could not run; a crash of opt is a finding.
pub fn run(document: &Document, request: &PassRequest<'_>) -> Result<Preview, Error> {
    let mut preview = run_on_parts(document, request)?;
    if !request.left_out.is_empty() {
        preview.notes.insert(0, Note::FlagsLeftOut(request.left_out.to_vec()));
    }
    Ok(preview)
}

fn run_on_parts(document: &Document, request: &PassRequest<'_>) -> Result<Preview, Error> {
    let Some(parts) = edit::text::parts::modules(document) else {
        return run_on_module(document, request);
    };
    let mut previews = Vec::new();
    for part in parts::chosen(parts, request)? {
        let preview = run_on_module(&part.document, &PassRequest { file: &part.name, ..*request })?;
        previews.push((part, preview));
    }
    let mut whole = Preview::new(document, Vec::new(), request);
    whole.parts = Some(Parts { file: document.clone(), previews });
    parts::join(&mut whole);
    Ok(whole)
}

fn run_on_module(document: &Document, request: &PassRequest<'_>) -> Result<Preview, Error> {
    request.check_function(document)?;
    let mut preview = match request.opt {
        Some(opt) => external::preview(document, request, opt)?,
        None => builtin::preview(document, request)?,
    };
    let reasons = no_change::notes(document, request, &preview);
    preview.notes.extend(reasons);
    Ok(preview)
}

/// The `opt` for a pass on `document` or on one `function` of it, and for its verdict on it.
pub fn opt_for(
    document: &Document,
    function: Option<Name>,
    settings: &OptSettings,
    limits: &Limits<'_>,
) -> Result<Opt, Error> {
    /// Of a longer file, each LLVM is asked to read only what the function needs.
    const LONGEST_READ_WHOLE: u32 = 1 << 20;

    if settings.opt.is_some() {
        return settings.find();
    }
    if let Some(opt) = document.module().dialect().target().and_then(|it| settings.find_release(it))
    {
        return Ok(opt);
    }
    let parts = edit::text::parts::modules(document).unwrap_or_default();
    let mut modules = parts.iter().map(|part| &part.document);
    let has_function = |module: &&Document| {
        function.is_none_or(|it| module.definition(Symbol::Global(it)).is_some())
    };
    let module = modules.find(has_function).unwrap_or(document);
    match function.filter(|_| module.len() > LONGEST_READ_WHOLE) {
        Some(name) => {
            settings.find_for(Input::new(module, Extent::Globals(&[name])).unanchored(), limits)
        }
        None => settings.find_for(&module.text(), limits),
    }
}

/// The function that a user calls `name`: with or without `@` and quotes, or by its number.
pub fn function_named(document: &Document, name: &str) -> Name {
    let literal = Name::new(&ir::escape(name.as_bytes()));
    let spelt = Name::from_spelling(name.strip_prefix('@').unwrap_or(name));
    let is_defined = |name| document.module().global(name).is_some();
    if is_defined(literal) && !is_defined(spelt) { literal } else { spelt }
}

impl<'a> PassRequest<'a> {
    /// For the built-in engine, on the whole module.
    pub fn new(pass: &'a str, limits: Limits<'a>) -> Self {
        Self {
            pass,
            stages: &[],
            left_out: &[],
            part: None,
            file: "-",
            ignore_optnone: false,
            function: None,
            opt: None,
            limits,
        }
    }

    /// At least one.
    fn all_stages(&self) -> Vec<Stage> {
        match self.stages {
            [] => vec![Stage { pipeline: self.pass.into(), flags: Vec::new() }],
            stages => stages.to_vec(),
        }
    }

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

    /// `builtin`, or such as `LLVM 22.1.8`.
    pub fn engine(&self) -> String {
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
            functions: Vec::new(),
            notes: Vec::new(),
            other: None,
            rerun: None,
            unproved: None,
            parts: None,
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

    /// Whether `document`, which the pass ran on, has a comment that the result lacks.
    fn drops_comments(&self, document: &Document) -> bool {
        let (old, new) = (document.text(), self.after.text());
        let kept: FxHashSet<_> = tokens::comments(&new).collect();
        tokens::comments(&old).any(|comment| !kept.contains(comment))
    }

    /// Whether `opt` left a function alone that is `optnone`. See [`PassRequest::ignore_optnone`].
    pub fn skipped_optnone(&self) -> bool {
        self.notes.iter().any(|it| matches!(it, Note::Unchanged { reason: NoChange::Optnone, .. }))
    }

    /// What the passes said, by the lines of the document before them.
    pub fn remarks(&self) -> impl Iterator<Item = &Remark> {
        self.notes
            .iter()
            .filter_map(|note| if let Note::Remark(it) = note { Some(it) } else { None })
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
            true => format!("; no finding{}", behavior::reservations(&self.functions)),
            false => format!("; found {}", codes(&self.findings)),
        };
        let without = match self.notes.first() {
            Some(Note::FlagsLeftOut(flags)) => format!(", without {},", flags.join(" ")),
            _ => String::new(),
        };
        format!("{} ({}){without} {change}{verdict}", self.pass, self.engine)
    }
}

fn edited(document: &Document, edits: &[FileEdit]) -> Document {
    match edits {
        [] => document.clone(),
        _ => document.with_text(Edit::apply(&document.text(), edits)),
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
