//! Replacing a file's content in one step, and losing nothing else of it.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::Path;

/// Renames a new file with `new` over `path`, provided that `path` still holds `old`.
pub(super) fn replace_file(path: &Path, old: &[u8], new: &[u8]) -> io::Result<()> {
    // A symbolic link stays one: its target is replaced.
    let path = fs::canonicalize(path)?;
    let metadata = fs::metadata(&path)?;
    if !metadata.is_file() {
        return Err(io::Error::other("it is not a regular file"));
    }
    if metadata.permissions().readonly() {
        return Err(io::Error::new(ErrorKind::PermissionDenied, "the file is read-only"));
    }
    // A rename asks only the folder for permission, so opening for writing asks the file.
    let current = File::options().read(true).write(true).open(&path)?;

    let mut replacement = tempfile::NamedTempFile::new_in(path.parent().unwrap_or(&path))?;
    replacement.write_all(new)?;
    #[cfg(unix)]
    unix::copy_identity(&current, replacement.as_file())?;
    replacement.as_file().set_permissions(metadata.permissions())?;
    replacement.as_file().sync_all()?;

    // The lock keeps a second run from comparing before this one has renamed. That run then reads
    // by the path, and so sees the new file. On Windows a lock would bar the read itself.
    #[cfg(unix)]
    current.lock()?;
    #[cfg(not(unix))]
    drop(current);
    if super::read_file(&path)? != old {
        return Err(io::Error::other("it has changed since it was read; run the command again"));
    }
    replacement.persist(&path)?;
    Ok(())
}

#[cfg(unix)]
mod unix {
    use std::ffi::OsString;
    use std::fs::File;
    use std::io::{self, ErrorKind};
    use std::os::unix::fs::{MetadataExt, fchown};

    use xattr::FileExt;

    /// Gives `to` the owner, group and extended attributes of `from`, which hold its access control
    /// list too. Refuses a file with hard links, since no other file can take those over.
    pub(super) fn copy_identity(from: &File, to: &File) -> io::Result<()> {
        let (old, new) = (from.metadata()?, to.metadata()?);
        if old.nlink() > 1 {
            return Err(io::Error::other("its other hard links would keep the old text"));
        }
        let lost = |what: &str, error: io::Error| {
            io::Error::new(error.kind(), format!("its {what} could not be kept: {error}"))
        };
        if (old.uid(), old.gid()) != (new.uid(), new.gid()) {
            fchown(to, Some(old.uid()), Some(old.gid()))
                .map_err(|error| lost("owner and group", error))?;
        }
        copy_attributes(from, to).map_err(|error| lost("extended attributes", error))
    }

    fn copy_attributes(from: &File, to: &File) -> io::Result<()> {
        // A new file may have inherited some from its folder.
        for name in attribute_names(from)?.into_iter().chain(attribute_names(to)?) {
            match (from.get_xattr(&name)?, to.get_xattr(&name)?) {
                (old, new) if old == new => {}
                (Some(value), _) => to.set_xattr(&name, &value)?,
                (None, _) => to.remove_xattr(&name)?,
            }
        }
        Ok(())
    }

    fn attribute_names(file: &File) -> io::Result<Vec<OsString>> {
        match file.list_xattr() {
            Err(error) if error.kind() == ErrorKind::Unsupported => Ok(Vec::new()),
            names => Ok(names?.collect()),
        }
    }
}

#[cfg(all(test, unix))]
mod tests {
    use std::fs::{self, Permissions};
    use std::os::unix::fs::{MetadataExt, PermissionsExt, chown, symlink};
    use std::path::{Path, PathBuf};
    use std::sync::Barrier;

    use ir::FileSpan;
    use tempfile::TempDir;

    use crate::source::Source;

    fn old_file() -> (TempDir, PathBuf) {
        let folder = tempfile::tempdir().unwrap();
        let file = folder.path().join("file.ll");
        fs::write(&file, "old").unwrap();
        (folder, file)
    }

    fn edited(path: &Path, text: &str) -> Source {
        let mut source = Source::read(path).unwrap();
        source.edit([(FileSpan::new(0, 3), text)]).unwrap();
        source
    }

    #[track_caller]
    fn assert_refused(source: &Source, reason: &str, content: &str) {
        let error = source.save().unwrap_err().to_string();
        assert!(error.contains(reason), "{error}");
        assert_eq!(fs::read_to_string(&source.path).unwrap(), content);
    }

    #[test]
    fn symbolic_links_and_permissions_survive() {
        let (folder, file) = old_file();
        let link = folder.path().join("link.ll");
        fs::set_permissions(&file, Permissions::from_mode(0o664)).unwrap();
        symlink(&file, &link).unwrap();
        edited(&link, "new").save().unwrap();
        assert_eq!(fs::read_to_string(&file).unwrap(), "new");
        assert!(link.is_symlink());
        assert_eq!(fs::metadata(&file).unwrap().mode() & 0o777, 0o664);

        fs::set_permissions(&file, Permissions::from_mode(0o444)).unwrap();
        assert_refused(&edited(&link, "newer"), "the file is read-only", "new");
    }

    #[test]
    fn the_owner_and_extended_attributes_survive() {
        let (_folder, file) = old_file();
        // Only root can give a file away, and not every file system has attributes.
        _ = chown(&file, Some(1234), Some(5678));
        _ = xattr::set(&file, "user.origin", b"clang");
        let identity = || {
            let metadata = fs::metadata(&file).unwrap();
            (metadata.uid(), metadata.gid(), xattr::get(&file, "user.origin").ok())
        };
        let before = identity();
        edited(&file, "new").save().unwrap();
        assert_eq!((identity(), &*fs::read_to_string(&file).unwrap()), (before, "new"));
    }

    #[test]
    fn a_file_with_hard_links_is_refused() {
        let (folder, file) = old_file();
        fs::hard_link(&file, folder.path().join("twin.ll")).unwrap();
        assert_refused(&edited(&file, "new"), "hard links", "old");
    }

    #[test]
    fn a_save_made_meanwhile_is_kept() {
        let (folder, file) = old_file();
        let source = edited(&file, "new");
        fs::write(&file, "own").unwrap();
        assert_refused(&source, "has changed since it was read", "own");
        assert_eq!(fs::read_dir(&folder).unwrap().count(), 1);
    }

    #[test]
    fn an_unchanged_file_is_not_touched() {
        let (_folder, file) = old_file();
        let stamp = || fs::metadata(&file).map(|it| (it.ino(), it.modified().unwrap())).unwrap();
        let before = stamp();
        edited(&file, "old").save().unwrap();
        assert_eq!(stamp(), before);
    }

    #[test]
    fn of_parallel_runs_exactly_one_succeeds() {
        let (_folder, file) = old_file();
        let all_have_read = Barrier::new(4);
        let run = |text: &'static str| {
            let source = edited(&file, text);
            all_have_read.wait();
            source.save().ok().map(|()| text)
        };
        let saved: Vec<_> = std::thread::scope(|scope| {
            let runs = ["a", "b", "c", "d"].map(|text| scope.spawn(move || run(text)));
            runs.into_iter().filter_map(|run| run.join().unwrap()).collect()
        });
        assert_eq!(saved, [fs::read_to_string(&file).unwrap()]);
    }
}
