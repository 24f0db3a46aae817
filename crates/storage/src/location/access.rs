//! Asking a location's storage about it.

use std::io::{self, ErrorKind};
use std::path::PathBuf;

use super::Location;
use crate::{ByteStream, FileIdentity, FileInfo, FileKind, FileLock, FolderEntry, OpenFile, Revision};
use crate::{Precondition, StagedFile, WriteMode, changed, unless_missing};

impl Location {
    /// What is there now.
    pub fn info(&self) -> io::Result<FileInfo> {
        self.storage.info(&self.path)
    }

    /// The same, of a file that is about to be read several times. Any later write fails
    /// [`check_unchanged`](Self::check_unchanged).
    pub fn info_before_reading(&self) -> io::Result<FileInfo> {
        self.info().inspect(|info| {
            if let (FileKind::File, Revision::Stamp(stamp)) = (info.kind, &info.revision) {
                stamp.wait_out_tick();
            }
        })
    }

    /// Fails if it now leads to other content than `before`, or to none.
    pub fn check_unchanged(&self, before: &FileInfo) -> io::Result<()> {
        before.check(&unless_missing(self.info())?.ok_or_else(|| changed("vanished"))?)
    }

    /// What holds until somebody writes here.
    pub fn as_it_stands(&self) -> io::Result<Precondition> {
        Ok(unless_missing(self.info())?.map_or(Precondition::Absent, |file| Precondition::Unchanged(file.revision)))
    }

    /// Whether anything is known to be there.
    pub fn exists(&self) -> bool {
        self.info().is_ok()
    }

    /// Whether a regular file is known to be there.
    pub fn is_file(&self) -> bool {
        self.info().is_ok_and(|info| info.kind == FileKind::File)
    }

    /// Whether a folder is known to be there.
    pub fn is_folder(&self) -> bool {
        self.info().is_ok_and(|info| info.kind == FileKind::Folder)
    }

    /// What is equal for all names of the file that would be read for it, whichever sheet it names.
    pub fn identity(&self) -> Option<FileIdentity> {
        self.storage.input_identity(&self.split_sheet().0.path)
    }

    /// See [`Storage::output_place`](crate::Storage::output_place).
    pub fn output_place(&self) -> Option<PathBuf> {
        self.storage.output_place(&self.path)
    }

    /// Whether both lead to one file.
    pub fn is_same_file(&self, other: &Self) -> bool {
        self.identity().is_some_and(|own| Some(own) == other.identity())
    }

    /// See [`Storage::open`](crate::Storage::open).
    pub fn open(&self) -> io::Result<OpenFile> {
        self.storage.open(&self.path)
    }

    /// See [`Storage::read`](crate::Storage::read).
    pub fn read(&self, start: u64) -> io::Result<ByteStream> {
        self.storage.read(&self.path, start)
    }

    /// What lies directly in this folder, sorted by name.
    pub fn list(&self) -> io::Result<Vec<FolderEntry>> {
        let mut entries = self.storage.list(&self.path)?;
        entries.sort_unstable_by(|a, b| a.name.cmp(&b.name));
        Ok(entries)
    }

    /// See [`Storage::stage`](crate::Storage::stage).
    pub fn stage(&self, mode: WriteMode) -> io::Result<Box<dyn StagedFile>> {
        self.storage.stage(&self.path, mode)
    }

    /// Has a file that was staged elsewhere in its storage appear here.
    pub fn adopt(&self, file: &mut dyn StagedFile) -> io::Result<()> {
        file.set_target(&self.path)
    }

    /// Makes this folder, which is new, in one that exists.
    pub fn create_folder(&self) -> io::Result<()> {
        self.storage.create_folder(&self.path)
    }

    /// Makes this folder and any above it, unless it is there.
    pub fn create_folders(&self) -> io::Result<()> {
        let created = match (self.create_folder(), self.ancestors().nth(1)) {
            _ if self.path.as_os_str().is_empty() => Ok(()),
            (Err(error), Some(parent)) if error.kind() == ErrorKind::NotFound => {
                parent.create_folders().and_then(|()| self.create_folder())
            }
            (created, _) => created,
        };
        created.or_else(|error| if self.is_folder() { Ok(()) } else { Err(error) })
    }

    /// Removes this file, or this folder with all that is in it. It is no error if there is none.
    pub fn remove(&self) -> io::Result<()> {
        unless_missing(self.storage.remove(&self.path)).map(drop)
    }

    /// Removes this folder if it is empty and can be removed.
    pub fn remove_if_empty(&self) {
        _ = self.storage.remove_empty_folder(&self.path);
    }

    /// See [`Storage::sync_folder`](crate::Storage::sync_folder).
    pub fn sync_folder(&self) -> io::Result<()> {
        self.storage.sync_folder(&self.path)
    }

    /// See [`Storage::sync_tree`](crate::Storage::sync_tree).
    pub fn sync_tree(&self) -> io::Result<()> {
        self.storage.sync_tree(&self.path)
    }

    /// See [`Storage::lock`](crate::Storage::lock).
    pub fn lock(&self) -> io::Result<Option<FileLock>> {
        self.storage.lock(&self.path)
    }

    /// See [`Storage::is_locked`](crate::Storage::is_locked).
    pub fn is_locked(&self) -> Option<bool> {
        self.storage.is_locked(&self.path)
    }
}
