//! The temporary file behind an output, in the folder where the output will stand.

use std::fs::{self, File, Metadata};
use std::io::{self, ErrorKind};
use std::path::{self, Path, PathBuf};

use shardpath_platform as platform;

use super::temporary::{Handle, TemporaryName, create_named};
use crate::OutputError;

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
        let (file, name) = match platform::create_unnamed(&folder, private).filter(platform::may_stay_open) {
            Some(file) => (file, None),
            None => create_named(&folder, private).map(|(file, name)| (file, Some(name)))?,
        };
        if let Some(existing) = existing {
            platform::copy_access(&file, target, existing);
        }
        Ok((file, Self { target: folder.join(file_name), folder, name }))
    }

    /// What to write `file` through for long. It is closed between writes if the process has many files open.
    pub fn handle(&self, file: File) -> Handle {
        match &self.name {
            Some(name) if !platform::may_stay_open(&file) => Handle::closed(&name.path),
            _ => Handle::Open(file),
        }
    }

    /// Where the file will stand, without symbolic links.
    pub fn target(&self) -> &Path {
        &self.target
    }

    /// Puts `file`, which [`Self::create`] gave, under its name. That is always a rename, which is what programs that
    /// watch a folder wait for.
    pub fn commit(self, file: &File) -> io::Result<()> {
        let name = match self.name {
            Some(name) => name,
            None => TemporaryName::make(&self.folder, |path| platform::give_name(file, path))?.1,
        };
        fs::rename(&name.path, &self.target)
    }

    /// As [`Self::commit`], but under another name on the same file system.
    pub fn commit_as(self, file: &File, target: &Path) -> io::Result<()> {
        Self { target: target.to_owned(), ..self }.commit(file)
    }
}

/// Renames a complete file over `target`, whose access it takes as a [`Draft`] would.
pub fn move_into_place(file: &Path, target: &Path) -> Result<(), OutputError> {
    let moved = File::options().write(true).open(file).and_then(|opened| {
        if let Ok(existing) = fs::metadata(target) {
            platform::check_writable(target)?;
            platform::copy_access(&opened, target, &existing);
        }
        fs::rename(file, target)
    });
    moved.map_err(|cause| OutputError::of(target, cause))
}

#[cfg(test)]
mod tests {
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
