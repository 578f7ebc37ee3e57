//! Which items differ between two versions of a document.

use db::{Document, Item};
use diagnostics::Diagnostic;
use ir::{FileSpan, Name, Symbol};

use crate::Preview;
use crate::merge::tokens;

/// Editors take seconds to compare longer texts.
const LONGEST_SHOWN_WHOLE: u32 = 1 << 20;

/// Two texts to show side by side, and findings placed in the second.
pub struct Excerpt {
    pub before: String,
    pub after: String,
    pub findings: Vec<Diagnostic>,
    /// What another run gave in place of `after`.
    pub other: Option<String>,
}

impl Preview {
    /// The file before and after, or only the items that changed if it is large.
    pub fn excerpt(&self) -> Excerpt {
        if self.before.len() > LONGEST_SHOWN_WHOLE {
            let mut excerpt = Excerpt::of_changes(&self.before, &self.after, &self.findings);
            excerpt.other = self
                .other
                .as_ref()
                .map(|other| Excerpt::of_changes(&self.before, other, &[]).after);
            return excerpt;
        }
        Excerpt {
            before: self.before.text().into(),
            after: self.after.text().into(),
            findings: self.findings.clone(),
            other: self.other.as_ref().map(|other| other.text().into()),
        }
    }
}

impl Excerpt {
    pub(crate) fn of_changes(before: &Document, after: &Document, findings: &[Diagnostic]) -> Self {
        let changed = |document: &Document, other| -> Vec<FileSpan> {
            document
                .items()
                .filter(|&item| differs(document, item, other))
                .map(|item| item.span)
                .collect()
        };
        Self::of_items(
            (before, &changed(before, after)),
            (after, &changed(after, before)),
            findings,
        )
    }

    /// Only the items at these spans, which are in order.
    pub(crate) fn of_items(
        (before, old): (&Document, &[FileSpan]),
        (after, new): (&Document, &[FileSpan]),
        findings: &[Diagnostic],
    ) -> Self {
        let place = |span: FileSpan| {
            let index = new.partition_point(|item| item.end <= span.start);
            let item = new.get(index).filter(|item| item.start <= span.start)?;
            let shown: u32 = new[..index].iter().map(|item| item.len()).sum();
            Some(
                FileSpan::new(span.start - item.start, span.end.min(item.end) - item.start)
                    .shifted(shown),
            )
        };
        let mut findings = findings.to_vec();
        for finding in &mut findings {
            finding.span = place(finding.span).unwrap_or_default();
            finding.related.retain_mut(|related| {
                place(related.span).map(|span| related.span = span).is_some()
            });
            finding.path.clear();
            finding.fixes.clear();
        }
        let text = |document: &Document, spans: &[FileSpan]| {
            spans.iter().map(|&span| document.slice(span)).collect()
        };
        Self { before: text(before, old), after: text(after, new), findings, other: None }
    }
}

/// The functions of `after` that are new or whose code has changed.
pub(crate) fn functions(before: &Document, after: &Document) -> Vec<Name> {
    let changed = after.functions().filter(|&item| differs(after, item, before));
    changed.filter_map(|item| global_name(after, item)).collect()
}

pub(crate) fn global_name(document: &Document, item: Item) -> Option<Name> {
    match document.declaration(item).symbol()? {
        Symbol::Global(name) => Some(name),
        _ => None,
    }
}

pub(crate) fn differs(document: &Document, item: Item, other: &Document) -> bool {
    let Some(symbol) = document.declaration(item).symbol() else { return false };
    other.definition(symbol).is_none_or(|counterpart| {
        let (text, other) = (document.slice(item.span), other.slice(counterpart.span));
        text != other && !tokens::words(&text).eq(tokens::words(&other))
    })
}
