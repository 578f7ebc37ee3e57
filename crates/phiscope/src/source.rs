//! Reading a file as text, and writing edits of that text back without harm to its bytes.

use std::borrow::Cow;
use std::fs;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::ops::Range;
use std::path::{Path, PathBuf};

use ir::Span;
use rayon::prelude::*;

/// 1 GiB. Even if none of it is UTF-8, its text has 32-bit offsets.
const MAX_FILE_BYTES: u64 = 1 << 30;
const PIECE_BYTES: usize = 4 << 20;
const REPLACEMENT_LENGTH: usize = char::REPLACEMENT_CHARACTER.len_utf8();

/// The bytes of a file, or of standard input for the path `-`. Errors name the path.
pub(crate) struct Source {
    path: PathBuf,
    bytes: Vec<u8>,
}

impl Source {
    pub(crate) fn read(path: &Path) -> io::Result<Self> {
        let bytes =
            if is_standard_stream(path) { read_stream(io::stdin()) } else { read_file(path) };
        let bytes = bytes.map_err(|error| failure("read", path, &error))?;
        Ok(Self { path: path.to_owned(), bytes })
    }

    /// The text, in which what is not UTF-8 reads as U+FFFD.
    pub(crate) fn text(&self) -> Cow<'_, str> {
        String::from_utf8_lossy(&self.bytes)
    }

    /// [`Self::text`] without a copy, for a file that will not be edited.
    pub(crate) fn into_text(self) -> String {
        decode(self.bytes)
    }

    pub(crate) fn is_standard_input(&self) -> bool {
        is_standard_stream(&self.path)
    }

    pub(crate) fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// Applies disjoint edits of [`Self::text`] to the bytes in memory. Refuses, and changes
    /// nothing, when one would replace, move or copy bytes that are not UTF-8.
    pub(crate) fn edit<'a>(
        &mut self,
        edits: impl IntoIterator<Item = (Span, &'a str)>,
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
        self.bytes = edited;
        Ok(())
    }

    /// Replaces the file in one step, so that a failure leaves it as it was. What came from
    /// standard input goes to standard output.
    pub(crate) fn save(&self) -> io::Result<()> {
        if self.is_standard_input() {
            return io::stdout().write_all(&self.bytes);
        }
        replace_file(&self.path, &self.bytes).map_err(|error| failure("write", &self.path, &error))
    }
}

/// `String::from_utf8_lossy` that keeps the allocation of valid text.
pub(crate) fn decode(bytes: Vec<u8>) -> String {
    String::from_utf8(bytes)
        .unwrap_or_else(|error| String::from_utf8_lossy(error.as_bytes()).into_owned())
}

/// The `.ll` files under `folder`, in order of name, without hidden and git-ignored ones.
pub(crate) fn ir_files(folder: &Path) -> impl Iterator<Item = Result<PathBuf, ignore::Error>> {
    let entries = ignore::WalkBuilder::new(folder).sort_by_file_name(Ord::cmp).build();
    let is_ir = |entry: &ignore::DirEntry| {
        entry.path().extension().is_some_and(|it| it == "ll")
            && entry.file_type().is_some_and(|kind| kind.is_file() || kind.is_symlink())
    };
    let wanted = entries.filter(move |entry| entry.as_ref().map_or(true, is_ir));
    wanted.map(|entry| entry.map(ignore::DirEntry::into_path))
}

fn read_file(path: &Path) -> io::Result<Vec<u8>> {
    let file = fs::File::open(path)?;
    let length = file.metadata()?.len();
    if length <= PIECE_BYTES as u64 {
        return read_stream(file);
    }
    // On one core, copying a large file would take an eighth of a check.
    let mut bytes = vec![0; within_limit(length)?];
    bytes.par_chunks_mut(PIECE_BYTES).enumerate().try_for_each(|(index, piece)| {
        let mut file = fs::File::open(path)?;
        file.seek(SeekFrom::Start((index * PIECE_BYTES) as u64))?;
        file.read_exact(piece)
    })?;
    Ok(bytes)
}

fn read_stream(input: impl Read) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    within_limit(input.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes)? as u64)?;
    Ok(bytes)
}

fn within_limit(length: u64) -> io::Result<usize> {
    let refusal =
        || io::Error::new(io::ErrorKind::FileTooLarge, "it is larger than the limit of 1 GiB");
    (length <= MAX_FILE_BYTES).then_some(length as usize).ok_or_else(refusal)
}

fn is_standard_stream(path: &Path) -> bool {
    path == "-"
}

fn failure(verb: &str, path: &Path, cause: &io::Error) -> io::Error {
    io::Error::new(cause.kind(), format!("cannot {verb} {}: {cause}", path.display()))
}

fn replace_file(path: &Path, bytes: &[u8]) -> io::Result<()> {
    // A symbolic link stays one: its target is replaced.
    let path = fs::canonicalize(path)?;
    let permissions = fs::metadata(&path)?.permissions();
    if permissions.readonly() {
        return Err(io::Error::new(io::ErrorKind::PermissionDenied, "the file is read-only"));
    }
    let mut file = tempfile::NamedTempFile::new_in(path.parent().unwrap_or(&path))?;
    file.write_all(bytes)?;
    file.as_file().set_permissions(permissions)?;
    file.as_file().sync_all()?;
    file.persist(&path)?;
    Ok(())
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
        let mut source = Source { path: "a.ll".into(), bytes: bytes.to_vec() };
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

    #[cfg(unix)]
    #[test]
    fn saving_keeps_links_and_permissions() {
        use std::os::unix::fs::{PermissionsExt, symlink};
        let folder = tempfile::tempdir().unwrap();
        let (file, link) = (folder.path().join("file.ll"), folder.path().join("link.ll"));
        fs::write(&file, "old").unwrap();
        fs::set_permissions(&file, fs::Permissions::from_mode(0o664)).unwrap();
        symlink(&file, &link).unwrap();

        let mut source = Source::read(&link).unwrap();
        source.edit([(Span::new(0, 3), "new")]).unwrap();
        source.save().unwrap();
        assert_eq!(fs::read_to_string(&file).unwrap(), "new");
        assert!(link.is_symlink());
        assert_eq!(fs::metadata(&file).unwrap().permissions().mode() & 0o777, 0o664);

        fs::set_permissions(&file, fs::Permissions::from_mode(0o444)).unwrap();
        assert!(source.save().unwrap_err().to_string().ends_with("the file is read-only"));
    }
}
