use std::ops::Range;

use ir::{FileSpan, Span};

/// A replacement of part of a text.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Edit<S = Span> {
    pub span: S,
    pub text: String,
}

/// A replacement of part of a document.
pub type FileEdit = Edit<FileSpan>;

impl<S: Copy + Into<Range<usize>>> Edit<S> {
    pub fn new(span: S, text: impl Into<String>) -> Self {
        Self { span, text: text.into() }
    }

    /// `text` after `edits`, which are disjoint and in order.
    pub fn apply(text: &str, edits: &[Self]) -> String {
        let mut edited = String::with_capacity(text.len());
        let mut copied = 0;
        for edit in edits {
            let range = edit.span.into();
            edited.extend([&text[copied..range.start], &edit.text]);
            copied = range.end;
        }
        edited + &text[copied..]
    }
}

impl FileEdit {
    /// The edits that do what `first` and then `second` do. `first` gives the text `between`. Each
    /// list is disjoint and in order, and so is the result.
    pub fn compose(first: Vec<Self>, between: &str, second: Vec<Self>) -> Vec<Self> {
        let mut all = Vec::with_capacity(first.len().max(second.len()));
        let (mut first, mut second) = (first.into_iter().peekable(), second.into_iter().peekable());
        // What the edits of `first` so far add to an offset. It wraps if they shorten the text.
        let mut growth = 0u32;
        loop {
            let next = first.peek().map(|it| it.span.start.wrapping_add(growth));
            let Some(start) = next.into_iter().chain(second.peek().map(|it| it.span.start)).min()
            else {
                return all;
            };
            // Edits that touch become one. These offsets are in `between`.
            let (old_start, mut end) = (start.wrapping_sub(growth), start);
            let (mut text, mut copied) = (String::new(), start as usize);
            loop {
                if let Some(edit) = first.next_if(|it| it.span.start.wrapping_add(growth) <= end) {
                    growth = edit.add_growth(growth);
                    end = end.max(edit.span.end.wrapping_add(growth));
                } else if let Some(edit) = second.next_if(|it| it.span.start <= end) {
                    text.extend([&between[copied..edit.span.start as usize], &edit.text]);
                    (copied, end) = (edit.span.end as usize, end.max(edit.span.end));
                } else {
                    break;
                }
            }
            text += &between[copied..end as usize];
            all.push(Self::new(FileSpan::new(old_start, end.wrapping_sub(growth)), text));
        }
    }

    /// Moves rising `offsets` to where `edits` put them. One in replaced text goes to its start.
    pub fn move_offsets<'a>(edits: &[Self], offsets: impl Iterator<Item = &'a mut u32>) {
        let (mut edits, mut growth) = (edits.iter().peekable(), 0);
        for offset in offsets {
            while let Some(edit) = edits.next_if(|it| it.span.end <= *offset) {
                growth = edit.add_growth(growth);
            }
            let kept = edits.peek().map_or(*offset, |next| next.span.start.min(*offset));
            *offset = kept.wrapping_add(growth);
        }
    }

    fn add_growth(&self, growth: u32) -> u32 {
        growth.wrapping_add(self.text.len() as u32).wrapping_sub(self.span.len())
    }
}

impl Edit {
    /// The same edit in a file where its text starts at `start`.
    pub fn in_file(self, start: u32) -> FileEdit {
        Edit { span: self.span.in_file(start), text: self.text }
    }
}

#[test]
fn composed_edits_do_what_both_lists_do() {
    for seed in 0..2000 {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut edits_of = |text: &str, letter: &str| -> Vec<FileEdit> {
            let mut ends: Vec<_> = (0..8).map(|_| random.u32(..=text.len() as u32)).collect();
            ends.sort_unstable();
            let edit = |it: &[u32]| {
                Edit::new(FileSpan::new(it[0], it[1]), letter.repeat(random.usize(..4)))
            };
            ends.chunks(2).map(edit).collect()
        };
        let text = "abcdefghijklmnop";
        let first = edits_of(text, "1");
        let between = Edit::apply(text, &first);
        let second = edits_of(&between, "2");
        let expected = Edit::apply(&between, &second);
        assert_eq!(Edit::apply(text, &Edit::compose(first, &between, second)), expected);
    }
}
