//! Ranges of bytes. An item's IR must stay true when the item moves, so its spans count from the
//! item's start; what leaves the item counts from the file's. Each has its own type.

use std::ops::{Index, Range};

macro_rules! span {
    ($(#[$doc:meta])* $name:ident) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
        pub struct $name {
            pub start: u32,
            pub end: u32,
        }

        impl $name {
            pub const fn new(start: u32, end: u32) -> Self {
                Self { start, end }
            }

            pub const fn empty(at: u32) -> Self {
                Self { start: at, end: at }
            }

            pub fn len(self) -> u32 {
                self.end - self.start
            }

            pub fn is_empty(self) -> bool {
                self.start == self.end
            }

            pub fn range(self) -> Range<usize> {
                self.start as usize..self.end as usize
            }

            /// Includes the end, as a cursor just after a word is on that word.
            pub fn touches(self, offset: u32) -> bool {
                self.start <= offset && offset <= self.end
            }

            pub fn cover(self, other: Self) -> Self {
                Self::new(self.start.min(other.start), self.end.max(other.end))
            }

            pub fn shifted(self, by: u32) -> Self {
                Self::new(self.start + by, self.end + by)
            }
        }

        impl From<Range<usize>> for $name {
            #[inline]
            fn from(range: Range<usize>) -> Self {
                Self::new(range.start as u32, range.end as u32)
            }
        }

        impl From<$name> for Range<usize> {
            fn from(span: $name) -> Self {
                span.range()
            }
        }
    };
}

span! {
    /// Bytes of the string that was lexed or parsed: in the IR, of one item. What a pass creates
    /// has the default span, which is empty.
    Span
}

span! {
    /// Bytes of a whole document. It cannot index a string: ask the document for the text.
    FileSpan
}

impl Span {
    /// The same bytes in a file where the string starts at `start`.
    pub fn in_file(self, start: u32) -> FileSpan {
        FileSpan::new(self.start + start, self.end + start)
    }
}

impl FileSpan {
    /// The part of this span that lies in `outer`, as a span of `outer`'s text.
    pub fn relative_to(self, outer: FileSpan) -> Span {
        let inside = |offset: u32| offset.clamp(outer.start, outer.end) - outer.start;
        Span::new(inside(self.start), inside(self.end))
    }
}

impl Index<Span> for str {
    type Output = str;

    #[inline]
    fn index(&self, span: Span) -> &str {
        &self[span.range()]
    }
}
