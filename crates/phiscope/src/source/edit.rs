//! Writing edits of a file's text back without harm to its bytes.

use std::io;
use std::ops::Range;

use ir::FileSpan;

use super::{Source, failure};

const REPLACEMENT_LENGTH: usize = char::REPLACEMENT_CHARACTER.len_utf8();

impl Source {
    /// Applies disjoint edits of [`Self::text`] to the bytes in memory. Refuses, and changes
    /// nothing, when one would replace, move or copy bytes that are not UTF-8.
    pub(crate) fn edit<'a>(
        &mut self,
        edits: impl IntoIterator<Item = (FileSpan, &'a str)>,
    ) -> io::Result<()> {
        let text = self.text();
        let invalid = invalid_sequences(&self.bytes);
        let passed = |offset| invalid.partition_point(|sequence| sequence.text_end <= offset);
        let byte_offset = |offset: usize| match invalid[..passed(offset)].last() {
            Some(sequence) => sequence.byte_end + (offset - sequence.text_end),
            None => offset,
        };

        let mut edits: Vec<_> = edits.into_iter().map(|(span, new)| (span.range(), new)).collect();
        edits.sort_by_key(|(span, _)| (span.start, span.end));
        let mut edited = Vec::with_capacity(self.bytes.len());
        let mut copied = 0;
        for (span, new) in edits {
            let (span, new) = narrow(&text, span, new);
            if passed(span.start) != passed(span.end)
                || !invalid.is_empty() && new.contains(char::REPLACEMENT_CHARACTER)
            {
                let line = text[..span.start].matches('\n').count() + 1;
                let why = format!("the change at line {line} would lose bytes that are not UTF-8");
                return Err(failure("edit", &self.path, &io::Error::other(why)));
            }
            edited.extend_from_slice(&self.bytes[copied..byte_offset(span.start)]);
            edited.extend_from_slice(new.as_bytes());
            copied = byte_offset(span.end);
        }
        edited.extend_from_slice(&self.bytes[copied..]);
        self.original.get_or_insert(std::mem::replace(&mut self.bytes, edited));
        Ok(())
    }
}

/// Where bytes that read as one U+FFFD end, in the text and in the file.
struct InvalidSequence {
    text_end: usize,
    byte_end: usize,
}

fn invalid_sequences(bytes: &[u8]) -> Vec<InvalidSequence> {
    let (mut text_end, mut byte_end) = (0, 0);
    let chunks = bytes.utf8_chunks().filter(|chunk| !chunk.invalid().is_empty());
    chunks
        .map(|chunk| {
            text_end += chunk.valid().len() + REPLACEMENT_LENGTH;
            byte_end += chunk.valid().len() + chunk.invalid().len();
            InvalidSequence { text_end, byte_end }
        })
        .collect()
}

/// The edit without the text that it would leave as it is at either end.
fn narrow<'a>(text: &str, span: Range<usize>, new: &'a str) -> (Range<usize>, &'a str) {
    fn shared(old: impl Iterator<Item = char>, new: impl Iterator<Item = char>) -> usize {
        old.zip(new).take_while(|(old, new)| old == new).map(|(old, _)| old.len_utf8()).sum()
    }
    let old = &text[span.clone()];
    let prefix = shared(old.chars(), new.chars());
    let suffix = shared(old[prefix..].chars().rev(), new[prefix..].chars().rev());
    (span.start + prefix..span.end - suffix, &new[prefix..new.len() - suffix])
}

#[cfg(test)]
mod tests {
    use super::*;

    /// `bytes` after replacing the first occurrence of each text.
    fn edited(bytes: &[u8], edits: &[(&str, &str)]) -> Result<Vec<u8>, String> {
        let path = "a.ll".into();
        let mut source =
            Source { path, bytes: bytes.to_vec(), original: None, disassembled_by: None };
        let text = source.text().into_owned();
        let span = |old: &str| text.find(old).map(|start| start..start + old.len()).unwrap();
        let result = source.edit(edits.iter().map(|&(old, new)| (span(old).into(), new)));
        if result.is_err() {
            assert_eq!(source.bytes, bytes);
        }
        result.map(|()| source.bytes).map_err(|error| error.to_string())
    }

    #[test]
    fn edits_land_between_invalid_bytes() {
        let bytes = b"a ; caf\xe9\nb ; \xf0\x9f \xff\xfe\nc";
        let after = edited(bytes, &[("\nc", "\nthree"), ("a ", "one "), ("b", "")]);
        assert_eq!(after.unwrap(), b"one ; caf\xe9\n ; \xf0\x9f \xff\xfe\nthree");
    }

    #[test]
    fn an_edit_may_restate_invalid_bytes_at_its_ends() {
        let after = edited(b"x ; \xe9\n", &[("x ; \u{fffd}", "y ; \u{fffd}")]);
        assert_eq!(after.unwrap(), b"y ; \xe9\n");
    }

    #[test]
    fn losing_or_copying_invalid_bytes_is_refused() {
        let refusal = "cannot edit a.ll: the change at line 2 would lose bytes that are not UTF-8";
        for edit in [("y ; \u{fffd}", ""), ("y", "; \u{fffd}\ny")] {
            assert_eq!(edited(b"x\ny ; \xe9\n", &[("x", "z"), edit]).unwrap_err(), refusal);
        }
    }

    #[test]
    fn a_real_replacement_character_is_ordinary_text() {
        let after = edited("a\u{fffd}b".as_bytes(), &[("a\u{fffd}b", "\u{fffd}")]);
        assert_eq!(after.unwrap(), "\u{fffd}".as_bytes());
    }
}
