//! The built-in passes. Each edits a copy of a function, and ends in edits to the document's text
//! that keep its comments, names and line ends.

mod coro_split;
mod edit;
mod emit;
#[cfg(test)]
mod fixture;
mod load_pre;
mod safepoints;
mod structurize;

use ::edit::{Edit, FileEdit};
use db::{Document, Item};
use ir::{FileSpan, Function, Name, Span, Symbol};

use crate::edit::{Editor, ModuleEditor};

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

/// A pass's own account of an obstacle. The span is relative to the function's item.
pub(crate) struct Decline {
    span: Span,
    reason: String,
}

impl Decline {
    pub(crate) fn new(span: Span, reason: impl Into<String>) -> Self {
        Self { span, reason: reason.into() }
    }
}

impl Pass {
    /// Whether the pass has work in `function`. Cheap enough for a list of code actions.
    pub fn applies(&self, document: &Document, function: &Function) -> bool {
        (self.applies)(document, function)
    }

    /// Runs on one function, or on all.
    pub fn run(&self, document: &Document, function: Option<Name>) -> Outcome {
        let items: Vec<Item> = match function {
            Some(name) => document.definition(Symbol::Global(name)).into_iter().collect(),
            None => document.functions().collect(),
        };
        let mut module = ModuleEditor::new(document);
        let mut declined = Vec::new();
        for item in items {
            let parsed = document.parse(item);
            let Some(function) = parsed.function().filter(|found| self.applies(document, found))
            else {
                continue;
            };
            if let Err(Decline { span, reason }) = module.edit(item, &parsed, self.run) {
                // An instruction that the pass made has no place in the document.
                let span =
                    if span.end <= parsed.span.end { span } else { function.header.name_span };
                let span = span.in_file(item.span.start);
                declined.push(Declined { function: function.header.name, reason, span });
            }
        }
        Outcome { edits: module.into_edits(), declined }
    }
}
