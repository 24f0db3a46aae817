//! The temporary file behind an output, in the folder where the output will stand.

use std::fs::{File, Metadata};
use std::io::{self, ErrorKind};
use std::path::{self, Path, PathBuf};

use tempfile::TempPath;

use crate::platform::{self, SignalDuty};

/// Leaves nothing behind unless it is committed.
pub struct Draft {
    folder: PathBuf,
    target: PathBuf,
    /// None while the file has no name, so that not even SIGKILL leaves it behind.
    name: Option<TemporaryName>,
}

impl Draft {
    /// A file to become `target`, in place of the `existing` one, whose permissions it takes.
    pub fn create(target: &Path, existing: Option<&Metadata>) -> io::Result<(File, Self)> {
        let ends_in_separator = target.to_string_lossy().ends_with(path::is_separator);
        let (Some(folder), Some(file_name), false) = (target.parent(), target.file_name(), ends_in_separator) else {
            return Err(io::Error::new(ErrorKind::InvalidInput, "it is not the name of a file"));
        };
        if existing.is_some() {
            platform::check_writable(target)?;
        }
        let folder = Path::new(".").join(folder).canonicalize()?;
        let private = existing.is_some();
        let (file, name) = match platform::create_unnamed(&folder, private) {
            Some(file) => (file, None),
            None => create_named(&folder, private).map(|(file, name)| (file, Some(name)))?,
        };
        if let Some(existing) = existing {
            platform::copy_access(&file, existing);
        }
        Ok((file, Self { target: folder.join(file_name), folder, name }))
    }

    /// Where the file will stand, without symbolic links.
    pub fn target(&self) -> &Path {
        &self.target
    }

    /// Puts `file`, which [`Self::create`] gave, under its name.
    pub fn commit(self, file: &File) -> io::Result<()> {
        let name = match self.name {
            Some(name) => name,
            None => match platform::give_name(file, &self.target) {
                // Only a file that has a name can take the place of another.
                Err(error) if error.kind() == ErrorKind::AlreadyExists => {
                    TemporaryName::make(&self.folder, |path| platform::give_name(file, path))?.1
                }
                named => return named,
            },
        };
        platform::replace(&name.path, &self.target)
    }

    /// As [`Self::commit`], but under another name on the same file system.
    pub fn commit_as(self, file: &File, target: &Path) -> io::Result<()> {
        Self { target: target.to_owned(), ..self }.commit(file)
    }
}

fn create_named(folder: &Path, private: bool) -> io::Result<(File, TemporaryName)> {
    TemporaryName::make(folder, |path| platform::creation_options(private).create_new(true).open(path))
}

/// A name that is removed when this is dropped, or when a signal ends the process.
struct TemporaryName {
    path: TempPath,
    _on_signal: SignalDuty,
}

impl TemporaryName {
    fn make<T>(folder: &Path, create: impl Fn(&Path) -> io::Result<T>) -> io::Result<(T, Self)> {
        let made = tempfile::Builder::new().prefix(".shardpath-").suffix(".tmp").make_in(folder, |path| {
            let on_signal = SignalDuty::remove_file(path)?;
            Ok((create(path)?, on_signal))
        })?;
        let ((created, _on_signal), path) = made.into_parts();
        Ok((created, Self { path, _on_signal }))
    }
}

#[cfg(test)]
mod tests {
    use std::fs;
    use std::io::Write;

    use super::*;

    #[test]
    fn a_named_draft_is_removed_or_committed() {
        let folder = tempfile::tempdir().unwrap();
        let target = folder.path().join("out.csv");
        let draft = |text: &str| {
            let (mut file, name) = create_named(folder.path(), false).unwrap();
            file.write_all(text.as_bytes()).unwrap();
            (file, Draft { folder: folder.path().into(), target: target.clone(), name: Some(name) })
        };
        for text in ["first", "second"] {
            let (file, kept) = draft(text);
            kept.commit(&file).unwrap();
            drop(draft("dropped"));
            assert_eq!(fs::read_to_string(&target).unwrap(), text);
            assert_eq!(fs::read_dir(&folder).unwrap().count(), 1);
        }
    }
}
