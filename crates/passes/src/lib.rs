//! The built-in passes. Each edits a copy of a function through `edit`, and ends in edits to the
//! document's text that keep its comments, names and line ends.
//!
//! The entry point is [`Pass::run`]. A pass sees only valid functions, of a target whose layout is
//! known. It changes a function wholly, or declines it with a reason and leaves it as it is.
//! [`extract`] makes a module of one function.
//!
//! [`upgrade`] is no such pass: it rewrites a whole file, broken or not, for a later release.

mod coro_split;
mod extract;
#[cfg(test)]
mod fixture;
mod load_pre;
mod safepoints;
mod structurize;
#[cfg(test)]
mod tests;
pub mod upgrade;

use db::{Document, Item};
use edit::FileEdit;
use edit::ir::{DeclaredOtherwise, Editor, ModuleEditor};
use edit::text::parts;
use ir::{FileSpan, Function, Name, Span, Symbol};

pub use self::extract::{DebugInfo, extract, extract_with};

/// Every built-in pass.
pub const PASSES: &[Pass] =
    &[structurize::PASS, coro_split::PASS, safepoints::PASS, load_pre::PASS];

pub fn find(name: &str) -> Option<&'static Pass> {
    PASSES.iter().find(|pass| pass.name == name)
}

pub struct Pass {
    pub name: &'static str,
    pub description: &'static str,
    /// Must accept a broken function.
    applies: fn(&Document, &Function) -> bool,
    /// Says whether it changed the function. After an error, all that it did there is dropped.
    run: fn(&mut ModuleEditor<'_>, &mut Editor) -> Result<bool, Decline>,
}

#[derive(Default)]
pub struct Outcome {
    /// In order and disjoint. Empty if nothing changed.
    pub edits: Vec<FileEdit>,
    pub declined: Vec<Declined>,
}

/// A function that a pass had work in, and left as it is.
#[derive(Debug)]
pub struct Declined {
    pub function: Name,
    pub reason: String,
    /// Of the obstacle, in the document.
    pub span: FileSpan,
}

/// A pass's own account of an obstacle. The span is empty if the obstacle has no text.
pub(crate) struct Decline {
    span: Span,
    reason: String,
}

impl Decline {
    pub(crate) fn new(span: Span, reason: impl Into<String>) -> Self {
        Self { span, reason: reason.into() }
    }
}

impl From<DeclaredOtherwise> for Decline {
    fn from(DeclaredOtherwise { name, ty }: DeclaredOtherwise) -> Self {
        let reason =
            format!("it needs `@{name}` to be a `{ty}`, and the module declares it otherwise");
        Self::new(Span::default(), reason)
    }
}

/// Sizes, offsets and byte order would be guesses.
fn refuse_unknown_target(document: &Document) -> Result<(), Decline> {
    let module = document.module();
    if module.has_known_layout() {
        return Ok(());
    }
    let reason = format!(
        "the data layout of `{}` is unknown; add a `target datalayout` line",
        module.triple()
    );
    Err(Decline::new(Span::default(), reason))
}

/// Passes rely on all that the verifier demands.
fn refuse_errors(document: &Document, item: Item) -> Result<(), Decline> {
    match diagnostics::first_error(document, item) {
        Some(error) => Err(Decline::new(error.span, format!("it has an error: {}", error.message))),
        None => Ok(()),
    }
}

impl Pass {
    /// Whether the pass has work in `function`. Cheap enough for a list of code actions.
    pub fn applies(&self, document: &Document, function: &Function) -> bool {
        (self.applies)(document, function)
    }

    /// Runs on one function, or on all.
    pub fn run(&self, document: &Document, function: Option<Name>) -> Outcome {
        let Some(parts) = parts::modules(document) else {
            return self.run_on_module(document, function);
        };
        let mut all = Outcome::default();
        for part in parts {
            let Outcome { edits, declined } = self.run_on_module(&part.document, function);
            let shifted = |span: FileSpan| span.shifted(part.start);
            all.edits.extend(edits.into_iter().map(|it| FileEdit { span: shifted(it.span), ..it }));
            all.declined
                .extend(declined.into_iter().map(|it| Declined { span: shifted(it.span), ..it }));
        }
        all
    }

    fn run_on_module(&self, document: &Document, function: Option<Name>) -> Outcome {
        let items: Vec<Item> = match function {
            Some(name) => document.definition(Symbol::Global(name)).into_iter().collect(),
            None => document.functions().collect(),
        };
        let mut module = ModuleEditor::new(document);
        let (mut declined, has_cut_string) = (Vec::new(), document.cut_string().is_some());
        for item in items {
            let parsed = document.parse(item);
            let Some(function) = parsed.function().filter(|found| self.applies(document, found))
            else {
                continue;
            };
            let cut = has_cut_string.then(|| Decline::new(Span::default(), parser::CUT_STRING));
            let result = cut
                .map_or_else(|| refuse_unknown_target(document), Err)
                .and_then(|()| refuse_errors(document, item))
                .and_then(|()| module.edit(item, &parsed, self.run));
            if let Err(Decline { span, reason }) = result {
                // What the pass made or inlined has no place in this item.
                let is_written = span != Span::default() && span.end <= parsed.span.end;
                let span = if is_written { span } else { function.header.name_span };
                let span = span.in_file(item.span.start);
                declined.push(Declined { function: function.header.name, reason, span });
            }
        }
        Outcome { edits: module.into_edits(), declined }
    }
}
