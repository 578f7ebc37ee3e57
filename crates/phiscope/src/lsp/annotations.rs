//! What the user's LLVM has said about the lines of a document, kept to be shown as inlay hints.
//!
//! An answer about a function moves with it, and is shown only while `opt` would read the same.

use std::sync::Arc;

use dashmap::DashMap;
use ir::{FileSpan, Name, Symbol};
use preview::analyses::{Annotation, fingerprint};
use toolchain::Analysis;
use tower_lsp::lsp_types::{InlayHint, Url};

use super::{Server, Snapshot};

/// The rest of a longer label is in the hint's tooltip.
const LONGEST_LABEL: usize = 120;

#[derive(Default)]
pub(super) struct Annotations(DashMap<Url, Vec<Arc<Answer>>>);

/// A document shows the last answer to each question.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Question {
    Remarks,
    Analysis(Analysis, Name),
}

struct Answer {
    question: Question,
    /// The text that `list` is placed in.
    input: Snapshot,
    /// With its fingerprint. `None` if any edit ends the answer.
    function: Option<(Name, u64)>,
    list: Vec<Annotation>,
}

impl Annotations {
    pub(super) fn forget(&self, uri: &Url) {
        self.0.remove(uri);
    }

    pub(super) fn has_any(&self, snapshot: &Snapshot) -> bool {
        let whole = FileSpan::new(0, snapshot.document.len());
        self.of(snapshot).iter().any(|answer| answer.shift(snapshot, whole).is_some())
    }

    pub(super) fn hints(&self, snapshot: &Snapshot, range: FileSpan) -> Vec<InlayHint> {
        let mut hints = Vec::new();
        // A line may have room only for the answer to the last question.
        for answer in self.of(snapshot).iter().rev() {
            let Some(shift) = answer.shift(snapshot, range) else { continue };
            let placed = answer.list.iter().map(|it| (it.offset.wrapping_add(shift), it));
            let placed = placed.filter(|&(offset, _)| range.touches(offset));
            hints.extend(placed.map(|(offset, annotation)| hint(snapshot, offset, annotation)));
        }
        hints.sort_by_key(|hint| hint.position);
        hints
    }

    fn of(&self, snapshot: &Snapshot) -> Vec<Arc<Answer>> {
        self.0.get(&snapshot.uri).map(|answers| answers.clone()).unwrap_or_default()
    }
}

impl Answer {
    /// What to add, wrapping, to its offsets. `None` if it no longer holds, or is not in `range`.
    fn shift(&self, now: &Snapshot, range: FileSpan) -> Option<u32> {
        if now.revision == self.input.revision {
            return Some(0);
        }
        let Some((name, expected)) = self.function else {
            return now.has_same_text(&self.input).then_some(0);
        };
        let span = |it: &Snapshot| Some(it.document.definition(Symbol::Global(name))?.span);
        let (old, new) = (span(&self.input)?, span(now)?);
        let holds = new.start <= range.end
            && range.start <= new.end
            && now.document.slice(new) == self.input.document.slice(old)
            && fingerprint(&now.document, name) == expected;
        holds.then(|| new.start.wrapping_sub(old.start))
    }
}

fn hint(snapshot: &Snapshot, offset: u32, annotation: &Annotation) -> InlayHint {
    let mut letters = annotation.label.chars().map(|it| if it.is_control() { ' ' } else { it });
    let mut label: String = letters.by_ref().take(LONGEST_LABEL).collect();
    label.extend(letters.next().map(|_| '…'));
    InlayHint {
        position: snapshot.position(offset),
        label: label.into(),
        // A string is plain text to every client.
        tooltip: Some(annotation.details.clone().into()),
        padding_left: Some(true),
        padding_right: None,
        kind: None,
        text_edits: None,
        data: None,
    }
}

impl Server {
    /// Shows `list`, which is about `function` if that is given, in place of the last answer.
    pub(super) fn annotate(
        &self,
        input: &Snapshot,
        question: Question,
        function: Option<Name>,
        list: Vec<Annotation>,
    ) {
        if self.open_snapshot(&input.uri).is_none() {
            return;
        }
        // Several parts of a `split-file` test may have a function of this name.
        let is_split = |first: &Annotation| ide::module_at(&input.document, first.offset).is_some();
        let answer = list.first().map(is_split).map(|is_split| {
            let function = function.filter(|_| !is_split);
            let function = function.map(|name| (name, fingerprint(&input.document, name)));
            Arc::new(Answer { question, input: input.clone(), function, list })
        });
        let mut answers = self.annotations.0.entry(input.uri.clone()).or_default();
        let has_changed = answer.is_some() || answers.iter().any(|it| it.question == question);
        answers.retain(|it| it.question != question);
        answers.extend(answer);
        if has_changed {
            self.refresh_hints();
        }
    }
}
