//! Fixes: what a rule offers, and how that becomes edits when it is asked for.
//!
//! No fix loses a comment or adds an error. An exact one also leaves the meaning of a valid file
//! alone, and is never offered as exact in a test that may be wrong on purpose.

mod batch;
pub(crate) mod incoming_values;
mod meant_errors;
mod recheck;
pub(crate) mod renumbering;

use db::{Document, Item};
use edit::ir::Editor;
use edit::text::{parts, splice};
use edit::{Edit, FileEdit};
use ir::{FileSpan, Inst, Span, ValueKind};

pub use self::batch::exact_edits;
pub use self::meant_errors::may_need_its_errors;
use crate::{Diagnostic, FunctionContext};

/// A rule offers a `Fix<Span>`, in its item's offsets.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fix<S = Span> {
    pub title: String,
    /// It involves no guess, so `check --fix` applies it and an editor prefers it.
    pub is_exact: bool,
    change: Change<S>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
enum Change<S> {
    /// Disjoint, and in the order of the text.
    Edits(Vec<Edit<S>>),
    /// Work that may be as large as the function, for the place at this span.
    OnDemand(S, Recipe),
}

#[derive(Clone, Copy, Debug)]
struct Recipe(fn(&Site<'_>) -> Option<Vec<FileEdit>>);

/// What a fix that is made on demand starts from.
pub(crate) struct Site<'a> {
    pub(crate) document: &'a Document,
    pub(crate) item: Item,
    pub(crate) cx: &'a FunctionContext<'a>,
    /// The span that the rule gave.
    pub(crate) span: Span,
}

impl Site<'_> {
    pub(crate) fn inst(&self) -> Option<Inst> {
        self.cx.function.inst_at(self.span.start)
    }

    /// Edits of the item's text, made safe and placed in the document.
    pub(crate) fn in_file(&self, edits: Vec<Edit>) -> Vec<FileEdit> {
        let edits = splice::safe(self.cx.item.text, edits).into_iter();
        edits.map(|edit| edit.in_file(self.item.span.start)).collect()
    }

    /// The edits for a change to the function as IR. `None` unless its statements, names and
    /// edges are all known, which such a change relies on.
    pub(crate) fn change(&self, change: impl FnOnce(&mut Editor)) -> Option<Vec<FileEdit>> {
        let function = self.cx.function;
        let is_whole = self.cx.item.parsed.errors.is_empty()
            && function.blocks().all(|block| function.terminator(block).is_some())
            && function.values().all(|value| *function.kind(value) != ValueKind::Undefined);
        is_whole.then(|| {
            edit::ir::change(self.document, self.item, |editor| {
                change(editor);
                true
            })
        })
    }
}

/// Functions have no reliable addresses. A fix's title tells its recipe.
impl PartialEq for Recipe {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl Eq for Recipe {}

impl<S: Copy + Ord> Fix<S> {
    pub(crate) fn exact(title: impl Into<String>, mut edits: Vec<Edit<S>>) -> Self {
        edits.sort_by_key(|edit| edit.span);
        Self { title: title.into(), is_exact: true, change: Change::Edits(edits) }
    }

    /// A fix that leaves valid IR, but perhaps not what the author meant.
    pub(crate) fn guess(title: impl Into<String>, edits: Vec<Edit<S>>) -> Self {
        Self::exact(title, edits).exact_if(false)
    }

    pub(crate) fn exact_if(self, condition: bool) -> Self {
        Self { is_exact: self.is_exact && condition, ..self }
    }
}

impl<S> Fix<S> {
    pub(crate) fn map_spans<T>(self, place: impl Fn(S) -> T) -> Fix<T> {
        let edit = |Edit { span, text }| Edit { span: place(span), text };
        let change = match self.change {
            Change::Edits(edits) => Change::Edits(edits.into_iter().map(edit).collect()),
            Change::OnDemand(span, recipe) => Change::OnDemand(place(span), recipe),
        };
        Fix { title: self.title, is_exact: self.is_exact, change }
    }
}

impl Fix {
    /// An exact fix of the function at `span`, whose edits `recipe` makes only when they are asked for.
    pub(crate) fn on_demand(
        title: impl Into<String>,
        span: Span,
        recipe: fn(&Site<'_>) -> Option<Vec<FileEdit>>,
    ) -> Self {
        Self { title: title.into(), is_exact: true, change: Change::OnDemand(span, Recipe(recipe)) }
    }
}

impl Fix<FileSpan> {
    /// Its edits of the document that was checked: disjoint, and in the order of the text.
    ///
    /// A guess, or a fix that is made on demand, is tried on a copy first. It gives `None` if it
    /// would add an error.
    pub fn edits(&self, document: &Document) -> Option<Vec<FileEdit>> {
        let anchor = match &self.change {
            Change::Edits(edits) if self.is_exact => {
                return Some(splice::safe_in_file(document, edits.clone()));
            }
            Change::Edits(edits) => edits.first()?.span,
            Change::OnDemand(span, _) => *span,
        };
        // Each part of a `split-file` test is a module of its own.
        let (module, start) = match parts::modules(document) {
            Some(parts) => {
                let part = parts.into_iter().rfind(|part| part.start <= anchor.start)?;
                (part.document, part.start)
            }
            None => (document.clone(), 0),
        };
        let inside = |span: FileSpan| FileSpan::new(span.start - start, span.end - start);
        let edits = match self.clone().map_spans(inside).change {
            Change::Edits(edits) => splice::safe_in_file(&module, edits),
            Change::OnDemand(span, recipe) => recipe.run(&module, span)?,
        };
        let placed = |edit: FileEdit| Edit::new(edit.span.shifted(start), edit.text);
        recheck::adds_no_error(&module, anchor.start - start, &edits)
            .then(|| edits.into_iter().map(placed).collect())
    }
}

impl Recipe {
    fn run(self, document: &Document, span: FileSpan) -> Option<Vec<FileEdit>> {
        let item = document.item_at(span.start);
        document.view(item, |view| {
            let cx = &FunctionContext::new(view, view.parsed.function()?);
            self.0(&Site { document, item, cx, span: span.relative_to(item.span) })
        })
    }
}

/// Makes guesses of the fixes in a test whose errors may be its point. In any other test
/// only errors keep exact fixes: valid input is as its CHECK lines want it.
pub(crate) fn respect_tests(document: &Document, all: &mut [Diagnostic]) {
    let has_exact_fix = all.iter().flat_map(|it| &it.fixes).any(|fix| fix.is_exact);
    if !has_exact_fix || !lit::is_test(&document.head()) {
        return;
    }
    let keeps_errors = may_need_its_errors(&document.text());
    for diagnostic in all.iter_mut().filter(|it| keeps_errors || !it.is_error()) {
        diagnostic.fixes.iter_mut().for_each(|fix| fix.is_exact = false);
    }
}
