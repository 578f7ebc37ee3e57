//! Lines and words, as lit and FileCheck see them.

use std::ops::Range;

/// The line that holds `offset`, without its line end or a byte order mark.
pub(crate) fn around(text: &str, offset: usize) -> Range<usize> {
    let bytes = text.as_bytes();
    let first = if text.starts_with('\u{feff}') { '\u{feff}'.len_utf8().min(offset) } else { 0 };
    let start = memchr::memrchr2(b'\n', b'\r', &bytes[..offset]).map_or(first, |at| at + 1);
    let end = memchr::memchr2(b'\n', b'\r', &bytes[offset..]).map_or(text.len(), |at| offset + at);
    start..end
}

/// The lines that hold one of `needles`, in order.
pub(crate) fn holding(text: &str, needles: &[&str]) -> Vec<Range<usize>> {
    let mut lines = Vec::new();
    for needle in needles {
        let finder = memchr::memmem::Finder::new(needle);
        let mut from = 0;
        while let Some(found) = finder.find(&text.as_bytes()[from..]) {
            let line = around(text, from + found);
            from = line.end;
            lines.push(line);
        }
    }
    lines.sort_by_key(|line| line.start);
    lines.dedup();
    lines
}

/// `range` without the blanks at its ends.
pub(crate) fn trimmed(text: &str, range: Range<usize>) -> Range<usize> {
    let start = range.end - text[range.clone()].trim_start().len();
    start..start + text[start..range.end].trim_end().len()
}

/// Whether `character` can be part of a FileCheck prefix.
pub(crate) fn is_in_prefix(character: char) -> bool {
    character.is_ascii_alphanumeric() || character == '-' || character == '_'
}
