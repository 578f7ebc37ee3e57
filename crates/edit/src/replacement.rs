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

impl Edit {
    /// The same edit in a file where its text starts at `start`.
    pub fn in_file(self, start: u32) -> FileEdit {
        Edit { span: self.span.in_file(start), text: self.text }
    }
}
