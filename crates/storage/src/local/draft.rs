//! The temporary file behind a staged one, in the folder where that will stand.

use std::fs::{self, File, Metadata};
use std::io::{self, ErrorKind, Read, Write};
use std::mem;
use std::path::{self, Path, PathBuf};

use shardpath_platform as platform;

use super::pages::PagedWriter;
use super::temporary::{FileHandle, TemporaryName, create_named};
use super::{LocalDisk, or_working_folder};
use crate::{Location, Precondition, StagedFile, Storage, unless_missing};

/// Leaves nothing behind unless it is committed.
pub struct LocalDraft {
    file: FileHandle,
    /// None if writes go straight to the file.
    pages: Option<PagedWriter>,
    is_finished: bool,
    folder: PathBuf,
    /// Where the file will stand, without symbolic links.
    target: PathBuf,
    /// None while the file has no name, so that not even SIGKILL leaves it behind.
    name: Option<TemporaryName>,
}

impl LocalDraft {
    /// A file to become `target`, in place of the `existing` one, whose permissions it takes.
    pub fn create(target: &Path, existing: Option<&Metadata>) -> io::Result<Self> {
        let ends_in_separator = target.to_string_lossy().ends_with(path::is_separator);
        let (Some(folder), Some(file_name), false) = (target.parent(), target.file_name(), ends_in_separator) else {
            return Err(io::Error::new(ErrorKind::InvalidInput, "it is not the name of a file"));
        };
        if existing.is_some() {
            platform::check_writable(target)?;
        }
        let folder = or_working_folder(folder).canonicalize()?;
        let private = existing.is_some();
        let (file, name) = match platform::create_unnamed(&folder, private).filter(platform::may_stay_open) {
            Some(file) => (file, None),
            None => create_named(&folder, private).map(|(file, name)| (file, Some(name)))?,
        };
        if let Some(existing) = existing {
            platform::copy_access(&file, target, existing);
        }
        // It is closed between writes if the process has many files open.
        let file = match &name {
            Some(name) if !platform::may_stay_open(&file) => FileHandle::closed(&name.path),
            _ => FileHandle::Open(file),
        };
        Ok(Self { file, pages: None, is_finished: false, target: folder.join(file_name), folder, name })
    }

    /// The same, for a file that may grow large.
    pub fn in_pages(self) -> Self {
        Self { pages: Some(PagedWriter::default()), ..self }
    }
}

impl Write for LocalDraft {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        match &mut self.pages {
            Some(pages) => pages.write(&mut self.file, bytes).map(|()| bytes.len()),
            None => self.file.write(bytes),
        }
    }

    fn flush(&mut self) -> io::Result<()> {
        self.pages.as_mut().map_or(Ok(()), |pages| pages.flush(&mut self.file))
    }
}

impl StagedFile for LocalDraft {
    fn target(&self) -> Option<&Path> {
        Some(&self.target)
    }

    fn set_target(&mut self, path: &Path) -> io::Result<()> {
        self.target = path.to_owned();
        Ok(())
    }

    /// That is always a rename, which is what programs that watch a folder wait for.
    fn commit_if(mut self: Box<Self>, precondition: &Precondition) -> io::Result<bool> {
        self.finish()?;
        if *precondition != Precondition::None
            && !precondition.holds(unless_missing(LocalDisk.info(&self.target))?.as_ref())
        {
            return Ok(false);
        }
        let name = match self.name {
            Some(name) => name,
            None => self.file.with(|file| TemporaryName::make(&self.folder, |path| platform::give_name(file, path)))?.1,
        };
        fs::rename(&name.path, &self.target).map(|()| true)
    }

    fn finish(&mut self) -> io::Result<()> {
        if mem::replace(&mut self.is_finished, true) {
            return Ok(());
        }
        self.pages.take().map(|pages| pages.finish(&mut self.file)).transpose()?;
        self.file.check_written()
    }

    fn sync(&mut self) -> io::Result<()> {
        self.finish().and_then(|()| self.file.with(|file| file.sync_all()))
    }

    fn copy_from(&mut self, source: &Location, limit: u64) -> io::Result<()> {
        match source.local_path().filter(|_| self.pages.is_none()) {
            // From one `File` to another, the kernel does the copying.
            Some(path) => self.file.with(|file| io::copy(&mut File::open(path)?.take(limit), file)),
            None => io::copy(&mut source.read(0)?.take(limit), self),
        }
        .map(drop)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn draft(target: &Path, text: &str) -> Box<LocalDraft> {
        let mut draft = LocalDraft::create(target, None).unwrap();
        draft.write_all(text.as_bytes()).unwrap();
        draft.into()
    }

    #[test]
    fn a_named_draft_is_removed_or_committed() {
        let folder = tempfile::tempdir().unwrap();
        let target = folder.path().join("out.csv");
        let named = |text: &str| {
            let (mut file, name) = create_named(folder.path(), false).unwrap();
            file.write_all(text.as_bytes()).unwrap();
            Box::new(LocalDraft { file: FileHandle::Open(file), name: Some(name), ..*draft(&target, "") })
        };
        for text in ["first", "second"] {
            named(text).commit().unwrap();
            drop(named("dropped"));
            assert_eq!(fs::read_to_string(&target).unwrap(), text);
            assert_eq!(fs::read_dir(&folder).unwrap().count(), 1);
        }
    }

    #[test]
    fn a_commit_keeps_to_its_precondition() {
        let folder = tempfile::tempdir().unwrap();
        let target = folder.path().join("list.json");
        assert!(draft(&target, "first").commit_if(&Precondition::Absent).unwrap());
        assert!(!draft(&target, "late").commit_if(&Precondition::Absent).unwrap());
        let first = Location::from(&target).as_it_stands().unwrap();
        assert!(draft(&target, "second").commit_if(&first).unwrap());
        assert!(!draft(&target, "stale").commit_if(&first).unwrap());
        assert_eq!(fs::read_to_string(&target).unwrap(), "second");
        assert_eq!(fs::read_dir(&folder).unwrap().count(), 1);
    }
}
