//! Reading and saving the files that the user names.

mod edit;
mod folders;

use std::borrow::Cow;
use std::fs;
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use bstr::ByteVec;

pub(crate) use self::folders::ir_files;

/// 1 GiB. Even if none of it is UTF-8, its text has 32-bit offsets.
const MAX_FILE_BYTES: u64 = 1 << 30;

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
        self.bytes.into_string_lossy()
    }

    pub(crate) fn is_standard_input(&self) -> bool {
        is_standard_stream(&self.path)
    }

    pub(crate) fn bytes(&self) -> &[u8] {
        &self.bytes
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

fn read_file(path: &Path) -> io::Result<Vec<u8>> {
    let file = fs::File::open(path)?;
    within_limit(file.metadata()?.len())?;
    read_stream(file)
}

fn read_stream(input: impl Read) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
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

#[cfg(test)]
mod tests {
    use super::*;

    use ir::FileSpan;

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
        source.edit([(FileSpan::new(0, 3), "new")]).unwrap();
        source.save().unwrap();
        assert_eq!(fs::read_to_string(&file).unwrap(), "new");
        assert!(link.is_symlink());
        assert_eq!(fs::metadata(&file).unwrap().permissions().mode() & 0o777, 0o664);

        fs::set_permissions(&file, fs::Permissions::from_mode(0o444)).unwrap();
        assert!(source.save().unwrap_err().to_string().ends_with("the file is read-only"));
    }
}
