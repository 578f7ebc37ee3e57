//! Text that knows which of its parts are copies, and so yields the edits that produce it.

use ir::Span;

use crate::Edit;
use crate::text::splice;

pub(super) struct Output<'a> {
    source: &'a str,
    pub(super) text: String,
    /// Each copied span of the source, and where it starts in `text`.
    copies: Vec<(Span, usize)>,
}

impl<'a> Output<'a> {
    pub(super) fn new(source: &'a str) -> Self {
        Self { source, text: String::new(), copies: Vec::new() }
    }

    pub(super) fn copy(&mut self, span: Span) {
        if !span.is_empty() {
            self.copies.push((span, self.text.len()));
            self.text.push_str(&self.source[span]);
        }
    }

    /// Copies `span`, but for the patches within it. A patch inside an earlier one is dropped.
    pub(super) fn copy_patched(&mut self, span: Span, patches: &mut [(Span, String)]) {
        patches.sort_by_key(|(at, _)| (at.start, !at.is_empty(), std::cmp::Reverse(at.end)));
        let (mut edits, mut cursor) = (Vec::new(), span.start);
        for (at, text) in patches {
            if cursor <= at.start && at.end <= span.end {
                let relative = Span::new(at.start - span.start, at.end - span.start);
                edits.push(Edit::new(relative, std::mem::take(text)));
                cursor = at.end;
            }
        }
        splice::keep_apart(&self.source[span], &mut edits);
        let mut cursor = span.start;
        for edit in edits {
            self.copy(Span::new(cursor, span.start + edit.span.start));
            self.text.push_str(&edit.text);
            cursor = span.start + edit.span.end;
        }
        self.copy(Span::new(cursor, span.end));
    }

    /// The edits to the first `length` bytes of the source. They leave alone the longest series of
    /// copies that are still in their order.
    pub(super) fn into_edits(mut self, length: u32) -> Vec<Edit> {
        self.copies.retain(|(span, _)| span.end <= length);
        let mut best_ends: Vec<usize> = Vec::new();
        let mut previous = Vec::with_capacity(self.copies.len());
        for (index, (span, _)) in self.copies.iter().enumerate() {
            let is_before = |&end: &usize| self.copies[end].0.end <= span.start;
            let count = match best_ends.last().is_none_or(is_before) {
                true => best_ends.len(),
                false => best_ends.partition_point(is_before),
            };
            previous.push(best_ends[..count].last().copied());
            match best_ends.get_mut(count) {
                Some(end) if self.copies[*end].0.end > span.end => *end = index,
                Some(_) => {}
                None => best_ends.push(index),
            }
        }
        let kept = std::iter::successors(best_ends.last().copied(), |&index| previous[index]);
        let (mut old_end, mut new_end) = (length, self.text.len());
        let mut edits = Vec::new();
        for (span, start) in kept.map(|index| self.copies[index]).chain([(Span::default(), 0)]) {
            let (old, new) =
                (Span::new(span.end, old_end), &self.text[start + span.len() as usize..new_end]);
            if self.source[old] != *new {
                edits.push(Edit { span: old, text: new.to_owned() });
            }
            (old_end, new_end) = (span.start, start);
        }
        edits.reverse();
        edits
    }
}
