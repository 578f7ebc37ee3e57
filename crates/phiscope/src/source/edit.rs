//! Writing edits of a file's text back without harm to its bytes.

use std::borrow::Cow;
use std::io;
use std::ops::Range;

use ir::FileSpan;

use super::{Source, failure};

/// What may stand before the quote of a name.
const SIGILS: [char; 4] = ['@', '%', '$', '!'];

impl Source {
    /// [`Self::text`] as LLVM must get it: in a string or a quoted name, a byte that is not UTF-8
    /// reads as `\XX`, which stands for the same byte.
    pub(crate) fn exact_text(&self) -> String {
        Reading::new(&self.bytes, true).text.into_owned()
    }

    /// Applies disjoint edits of [`Self::text`] to the bytes in memory. Refuses, and changes
    /// nothing, when one would replace, move or copy bytes that are not UTF-8.
    pub(crate) fn edit<'a>(
        &mut self,
        edits: impl IntoIterator<Item = (FileSpan, &'a str)>,
    ) -> io::Result<()> {
        self.edit_as_read(false, edits)
    }

    /// [`Self::edit`] for edits of [`Self::exact_text`]. They may restate a string's bytes.
    pub(crate) fn edit_exact<'a>(
        &mut self,
        edits: impl IntoIterator<Item = (FileSpan, &'a str)>,
    ) -> io::Result<()> {
        self.edit_as_read(true, edits)
    }

    fn edit_as_read<'a>(
        &mut self,
        escapes_strings: bool,
        edits: impl IntoIterator<Item = (FileSpan, &'a str)>,
    ) -> io::Result<()> {
        let reading = Reading::new(&self.bytes, escapes_strings);
        let has_replacements = reading.stand_ins.iter().any(|it| !it.is_escape);
        let mut edits: Vec<_> = edits.into_iter().map(|(span, new)| (span.range(), new)).collect();
        edits.sort_by_key(|(span, _)| (span.start, span.end));
        let mut edited = Vec::with_capacity(self.bytes.len());
        let mut copied = 0;
        for (span, new) in edits {
            let (span, new) = reading.narrow(span, new);
            let covered = &reading.stand_ins[reading.passed(span.start)..reading.passed(span.end)];
            if covered.iter().any(|it| !it.is_escape)
                || has_replacements && new.contains(char::REPLACEMENT_CHARACTER)
            {
                let line = reading.text[..span.start].matches('\n').count() + 1;
                let why = format!("the change at line {line} would lose bytes that are not UTF-8");
                return Err(failure("edit", &self.path, &io::Error::other(why)));
            }
            edited.extend_from_slice(&self.bytes[copied..reading.byte_offset(span.start)]);
            edited.extend_from_slice(new.as_bytes());
            copied = reading.byte_offset(span.end);
        }
        edited.extend_from_slice(&self.bytes[copied..]);
        self.original.get_or_insert(std::mem::replace(&mut self.bytes, edited));
        Ok(())
    }
}

/// A file's bytes as text.
struct Reading<'a> {
    text: Cow<'a, str>,
    stand_ins: Vec<StandIn>,
}

/// What a sequence of bytes that is not UTF-8 reads as: escapes, or one U+FFFD.
struct StandIn {
    text: Range<usize>,
    byte_end: usize,
    is_escape: bool,
}

impl<'a> Reading<'a> {
    fn new(bytes: &'a [u8], escapes_strings: bool) -> Self {
        let lossy = String::from_utf8_lossy(bytes);
        if let Cow::Borrowed(_) = lossy {
            return Self { text: lossy, stand_ins: Vec::new() };
        }
        let is_quoted =
            |it: &Range<usize>| lossy[it.clone()].trim_start_matches(SIGILS).starts_with('"');
        let tokens = escapes_strings.then(|| parser::tokens(&lossy)).into_iter().flatten();
        let mut strings = tokens.map(|token| token.span.range()).filter(is_quoted).peekable();
        let (mut text, mut stand_ins) = (String::new(), Vec::new());
        let (mut at, mut byte_end) = (0, 0);
        for chunk in bytes.utf8_chunks() {
            text += chunk.valid();
            at += chunk.valid().len();
            byte_end += chunk.valid().len() + chunk.invalid().len();
            if chunk.invalid().is_empty() {
                continue;
            }
            while strings.next_if(|string| string.end <= at).is_some() {}
            let (start, is_escape) =
                (text.len(), strings.peek().is_some_and(|it| it.contains(&at)));
            match is_escape {
                true => text += &ir::escape(chunk.invalid()),
                false => text.push(char::REPLACEMENT_CHARACTER),
            }
            at += char::REPLACEMENT_CHARACTER.len_utf8();
            stand_ins.push(StandIn { text: start..text.len(), byte_end, is_escape });
        }
        Self { text: text.into(), stand_ins }
    }

    /// How many stand-ins end at or before `offset`.
    fn passed(&self, offset: usize) -> usize {
        self.stand_ins.partition_point(|it| it.text.end <= offset)
    }

    fn byte_offset(&self, offset: usize) -> usize {
        let last = self.stand_ins[..self.passed(offset)].last();
        last.map_or(offset, |it| it.byte_end + (offset - it.text.end))
    }

    /// The edit without the text that it would leave as it is at either end. No stand-in is cut.
    fn narrow<'n>(&self, span: Range<usize>, new: &'n str) -> (Range<usize>, &'n str) {
        fn shared(old: impl Iterator<Item = char>, new: impl Iterator<Item = char>) -> usize {
            old.zip(new).take_while(|(old, new)| old == new).map(|(old, _)| old.len_utf8()).sum()
        }
        let around = |offset: usize| {
            let next = self.stand_ins.get(self.passed(offset)).filter(|it| it.text.start < offset);
            next.map_or(offset..offset, |it| it.text.clone())
        };
        let old = &self.text[span.clone()];
        let start = around(span.start + shared(old.chars(), new.chars())).start;
        let prefix = start - span.start;
        let end =
            around(span.end - shared(old[prefix..].chars().rev(), new[prefix..].chars().rev())).end;
        (start..end, &new[prefix..new.len() - (span.end - end)])
    }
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
    fn a_string_keeps_its_bytes_or_gets_their_escapes() {
        let bytes = b"@\"\xe9\" c\"\xf0\x9f\" \"\xe9\" ; \"\xe9\"";
        let path = "a.ll".into();
        let mut source =
            Source { path, bytes: bytes.to_vec(), original: None, disassembled_by: None };
        assert_eq!(source.exact_text(), "@\"\\E9\" c\"\\F0\\9F\" \"\\E9\" ; \"\u{fffd}\"");
        let edits = [(0..6, "@\"\\E9.1\""), (8..16, "\"\\F0\\9E\""), (17..22, "\"\\D9\"")];
        source
            .edit_exact(edits.map(|(span, new)| (FileSpan::new(span.start, span.end), new)))
            .unwrap();
        assert_eq!(source.bytes, b"@\"\xe9.1\" c\"\\F0\\9E\" \"\\D9\" ; \"\xe9\"");
    }

    #[test]
    fn a_real_replacement_character_is_ordinary_text() {
        let after = edited("a\u{fffd}b".as_bytes(), &[("a\u{fffd}b", "\u{fffd}")]);
        assert_eq!(after.unwrap(), "\u{fffd}".as_bytes());
    }
}
