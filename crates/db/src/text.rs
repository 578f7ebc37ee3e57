use std::borrow::Cow;
use std::sync::{Arc, OnceLock};

use ir::FileSpan;
use ropey::Rope;

/// A text that is only read stays one string, which is the fastest to load and the smallest.
#[derive(Clone)]
pub(crate) enum Text {
    Flat(Arc<Flat>),
    Rope(Rope),
}

pub(crate) struct Flat {
    text: String,
    line_starts: OnceLock<Vec<u32>>,
    rope: OnceLock<Rope>,
}

impl Text {
    pub(crate) fn flat(text: String) -> Self {
        Self::Flat(Arc::new(Flat { text, line_starts: OnceLock::new(), rope: OnceLock::new() }))
    }

    pub(crate) fn len(&self) -> u32 {
        match self {
            Self::Flat(flat) => flat.text.len() as u32,
            Self::Rope(rope) => rope.len_bytes() as u32,
        }
    }

    pub(crate) fn slice(&self, span: FileSpan) -> Cow<'_, str> {
        match self {
            Self::Flat(flat) => Cow::Borrowed(&flat.text[span.range()]),
            Self::Rope(rope) => rope.byte_slice(span.range()).into(),
        }
    }

    /// Replaces what `target` holds.
    pub(crate) fn copy_into(&self, span: FileSpan, target: &mut String) {
        target.clear();
        match self {
            Self::Flat(flat) => target.push_str(&flat.text[span.range()]),
            Self::Rope(rope) => target.extend(rope.byte_slice(span.range()).chunks()),
        }
    }

    /// The start of the character that holds `offset`.
    pub(crate) fn floor_boundary(&self, offset: u32) -> u32 {
        match self {
            Self::Flat(flat) => flat.text.floor_char_boundary(offset as usize) as u32,
            Self::Rope(rope) => rope.char_to_byte(rope.byte_to_char(offset as usize)) as u32,
        }
    }

    pub(crate) fn rope(&self) -> &Rope {
        match self {
            Self::Flat(flat) => flat.rope.get_or_init(|| Rope::from_str(&flat.text)),
            Self::Rope(rope) => rope,
        }
    }

    pub(crate) fn replace(&mut self, span: FileSpan, replacement: &str) {
        let mut rope = self.rope().clone();
        let start = rope.byte_to_char(span.start as usize);
        rope.remove(start..rope.byte_to_char(span.end as usize));
        rope.insert(start, replacement);
        *self = Self::Rope(rope);
    }

    pub(crate) fn line_of(&self, offset: u32) -> u32 {
        match self {
            Self::Flat(flat) => flat.line_starts().partition_point(|&at| at <= offset) as u32 - 1,
            Self::Rope(rope) => rope.byte_to_line(offset.min(self.len()) as usize) as u32,
        }
    }

    pub(crate) fn line_start(&self, line: u32) -> u32 {
        match self {
            Self::Flat(flat) => flat.line_starts().get(line as usize).copied(),
            Self::Rope(rope) => rope.try_line_to_byte(line as usize).ok().map(|at| at as u32),
        }
        .unwrap_or(self.len())
    }
}

impl Flat {
    fn line_starts(&self) -> &[u32] {
        self.line_starts.get_or_init(|| {
            let bytes = self.text.as_bytes();
            let breaks = memchr::memchr2_iter(b'\n', b'\r', bytes);
            let ends = breaks.filter(|&at| !bytes[at..].starts_with(b"\r\n"));
            std::iter::once(0).chain(ends.map(|at| at as u32 + 1)).collect()
        })
    }
}
