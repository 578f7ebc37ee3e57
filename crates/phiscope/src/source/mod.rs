//! Reading and saving the files that the user names.

mod bitcode;
mod edit;
mod folders;
mod replace;

use std::borrow::Cow;
use std::fs;
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use bstr::ByteVec;

pub(crate) use self::folders::{ir_files, is_test_input, test_files, walk};

/// 1 GiB. Even if none of it is UTF-8, its text has 32-bit offsets.
const MAX_FILE_BYTES: u64 = 1 << 30;

/// The bytes of a file, or of standard input for the path `-`. Errors name the path.
pub(crate) struct Source {
    path: PathBuf,
    bytes: Vec<u8>,
    /// The bytes as they were read. Kept from the first edit on.
    original: Option<Vec<u8>>,
    /// The file is bitcode, and `bytes` are what the `llvm-dis` of this release made of it.
    disassembled_by: Option<u32>,
}

impl Source {
    /// Reads a module, as text or bitcode. Refuses what `check` reports as `not-llvm-ir`.
    pub(crate) fn read(path: &Path) -> io::Result<Self> {
        Self::read_with(path, None)
    }

    /// [`Self::read`], with the `llvm-dis` beside `opt` as the first choice for bitcode.
    pub(crate) fn read_with(path: &Path, opt: Option<&str>) -> io::Result<Self> {
        Self::read_any(path)?.disassemble(opt)?.into_module()
    }

    /// [`Self::read`] for a command that saves its result, and so cannot take bitcode.
    pub(crate) fn read_to_write(path: &Path) -> io::Result<Self> {
        let source = Self::read_any(path)?;
        source.refuse_bitcode()?;
        source.into_module()
    }

    fn into_module(self) -> io::Result<Self> {
        let text = self.text();
        let cut = || parser::cut_string(&text).map(|_| parser::CUT_STRING.to_owned());
        match diagnostics::not_llvm_ir(&text).or_else(cut) {
            Some(cause) => Err(failure("use", &self.path, &io::Error::other(cause))),
            None => Ok(self),
        }
    }

    /// Reads a file of any kind, as it is.
    pub(crate) fn read_any(path: &Path) -> io::Result<Self> {
        let bytes =
            if is_standard_stream(path) { read_stream(io::stdin(), 0) } else { read_file(path) };
        let bytes = bytes.map_err(|error| failure("read", path, &error))?;
        Ok(Self { path: path.to_owned(), bytes, original: None, disassembled_by: None })
    }

    /// As much of a file as tells what kind it is.
    pub(crate) fn read_head(path: &Path) -> io::Result<String> {
        let mut head = Vec::new();
        fs::File::open(path)?.take(1 << 16).read_to_end(&mut head)?;
        Ok(head.into_string_lossy())
    }

    /// The text, in which what is not UTF-8 reads as U+FFFD.
    pub(crate) fn text(&self) -> Cow<'_, str> {
        String::from_utf8_lossy(&self.bytes)
    }

    /// [`Self::text`] without a copy, for a file that will not be edited.
    pub(crate) fn into_text(self) -> String {
        self.bytes.into_string_lossy()
    }

    /// For a command that prints parts of the text. What is not UTF-8 becomes `\XX`, which in a
    /// string or a name stands for the same byte.
    pub(crate) fn into_escaped_text(self) -> String {
        String::from_utf8(self.bytes).unwrap_or_else(|error| {
            let chunks = error.as_bytes().utf8_chunks();
            chunks.map(|it| it.valid().to_owned() + &ir::escape(it.invalid())).collect()
        })
    }

    pub(crate) fn is_standard_input(&self) -> bool {
        is_standard_stream(&self.path)
    }

    pub(crate) fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// Undoes every edit.
    pub(crate) fn revert(&mut self) {
        if let Some(original) = self.original.take() {
            self.bytes = original;
        }
    }

    /// Replaces the file in one step, so that a failure leaves it as it was. Refuses a file
    /// that has changed since it was read, and does not touch one that no edit changed. What came
    /// from standard input goes to standard output.
    pub(crate) fn save(&self) -> io::Result<()> {
        self.refuse_bitcode()?;
        if self.is_standard_input() {
            return io::stdout().write_all(&self.bytes);
        }
        let Some(original) = self.original.as_ref().filter(|&original| *original != self.bytes)
        else {
            return Ok(());
        };
        replace::replace_file(&self.path, original, &self.bytes)
            .map_err(|error| failure("write", &self.path, &error))
    }
}

fn read_file(path: &Path) -> io::Result<Vec<u8>> {
    let file = fs::File::open(path)?;
    let length = file.metadata()?.len();
    within_limit(length)?;
    read_stream(file, length as usize)
}

fn read_stream(input: impl Read, expected_length: usize) -> io::Result<Vec<u8>> {
    let mut bytes = crate::memory::buffer(expected_length);
    within_limit(input.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes)? as u64)?;
    Ok(bytes)
}

fn within_limit(length: u64) -> io::Result<()> {
    let refusal =
        || io::Error::new(io::ErrorKind::FileTooLarge, "it is larger than the limit of 1 GiB");
    (length <= MAX_FILE_BYTES).then_some(()).ok_or_else(refusal)
}

fn is_standard_stream(path: &Path) -> bool {
    path == "-"
}

fn failure(verb: &str, path: &Path, cause: &io::Error) -> io::Error {
    io::Error::new(cause.kind(), format!("cannot {verb} {}: {cause}", path.display()))
}
