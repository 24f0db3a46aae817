//! Listing, making, locking and deleting folders.

use std::io::ErrorKind;

use shardpath_engine::Error;
use shardpath_storage::{FileKind, FileLock, Links, unless_missing};

use super::StoredFile;
use crate::{Location, refuse};

/// What a folder is renamed to before it is deleted.
const BIN: &str = ".removed";

/// What a project does with a [`Location`] that is a folder.
pub(crate) trait StoredFolder: StoredFile {
    /// A place below this folder. Neither `..`, nor an absolute path, nor a symbolic link may lead out of it.
    fn within(&self, relative: &str) -> Result<Location, Error> {
        let folder = self.location();
        let refusal = || refuse(format!("{relative:?} does not lead to a place within {folder}"));
        folder.descend(relative).map_or_else(refusal, Ok)
    }

    /// What is in it, sorted, but for names that start with a dot.
    fn entries(&self) -> Result<Vec<Location>, Error> {
        let entries = unless_missing(self.location().list()).map_err(|cause| self.unreadable(cause))?;
        let entries = entries.into_iter().flatten().map(|entry| self.location().join(entry.name));
        Ok(entries.filter(|entry| !is_hidden(entry)).collect())
    }

    /// The files in it that have one of these lower-case extensions, sorted by path. Hidden ones are left.
    fn files(&self, extensions: &[String], recurse: bool) -> Result<Vec<Location>, Error> {
        let (folder, mut files) = (self.location(), Vec::new());
        folder.walk(Links::Keep, &mut |relative, kind| {
            let file = if relative.as_os_str().is_empty() { folder.clone() } else { folder.join(relative) };
            let is_shown = !is_hidden(&file);
            match kind {
                Ok(FileKind::Folder) => {}
                Ok(_) if is_shown && extensions.contains(&file.extension()) && !file.is_folder() => {
                    files.push(Ok(file))
                }
                Err(cause) if cause.kind() != ErrorKind::NotADirectory => files.push(Err(file.unreadable(cause))),
                _ => {}
            }
            recurse && is_shown
        });
        if files.is_empty() {
            return Err(self.fault(format!("no file in it ends in any of: {}", extensions.join(", "))));
        }
        files.into_iter().collect()
    }

    /// Makes it and any above it, for good.
    fn make_folder(&self) -> Result<(), Error> {
        let folder = self.location();
        if folder.is_folder() {
            return Ok(());
        }
        let parent = folder.parent();
        if !parent.exists() && parent != *folder {
            parent.make_folder()?;
        }
        folder.create_folders().map_err(|cause| self.unwritable(cause))?;
        parent.sync_names()
    }

    /// Makes the names in it last.
    fn sync_names(&self) -> Result<(), Error> {
        Ok(self.location().sync_folder().map_err(|cause| self.unwritable(cause))?)
    }

    /// Removes it with all that is in it.
    fn delete(&self) -> Result<(), Error> {
        Ok(self.location().remove().map_err(|cause| self.unwritable(cause))?)
    }

    /// Deletes a folder of this store, and tells whether it was there. No reader who goes by its file `marker` sees a
    /// part of it.
    fn discard(&self, folder: &Location, marker: &str) -> Result<bool, Error> {
        if !folder.exists() {
            return Ok(false);
        }
        let _lock = self.lock_store()?;
        self.bin(folder, marker)
    }

    /// As [`discard`](Self::discard), for a caller who holds the lock.
    fn bin(&self, folder: &Location, marker: &str) -> Result<bool, Error> {
        self.empty_bin()?;
        let moved = unless_missing(folder.withdraw_folder(&self.location().join(BIN), marker));
        let moved = moved.map_err(|cause| folder.unwritable(cause))?;
        folder.parent().sync_names()?;
        self.empty_bin().map(|()| moved.is_some())
    }

    /// Finishes a deletion in this store that was interrupted. The caller holds the lock.
    fn empty_bin(&self) -> Result<(), Error> {
        self.location().join(BIN).delete()
    }

    /// Waits for the lock of this store, which it makes if need be.
    fn lock_store(&self) -> Result<Option<FileLock>, Error> {
        self.make_folder().and_then(|()| self.lock_with(".lock"))
    }

    /// Waits for the lock that a file of this name in it stands for.
    fn lock_with(&self, name: &str) -> Result<Option<FileLock>, Error> {
        let file = self.location().join(name);
        Ok(file.lock().map_err(|cause| file.unwritable(cause))?)
    }
}

impl StoredFolder for Location {}

fn is_hidden(entry: &Location) -> bool {
    entry.name().starts_with('.')
}
