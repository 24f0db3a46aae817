//! The interface of a back end.

use std::any::Any;
use std::fmt::Debug;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use crate::{ByteStream, FileIdentity, FileInfo, FolderEntry, OpenFile, StagedFile, WriteMode};

/// Keeps other threads and processes out until it is dropped, or its process ends.
pub type FileLock = Box<dyn Any + Send + Sync>;

/// A place that keeps files.
///
/// The required methods are what an object store has. There a folder exists while a file lies in it. The provided ones
/// answer for such a store, and a back end with real folders, renames, links or locks overrides them.
///
/// What is absent gives [`ErrorKind::NotFound`], and what is denied never does.
pub trait Storage: Any + Debug + Send + Sync {
    /// A path as a person would give it, such as a URL. No file of another back end is called the same.
    fn full_name(&self, path: &Path) -> String;

    /// What is at `path` now, behind any links.
    fn info(&self, path: &Path) -> io::Result<FileInfo>;

    /// Opens a file, pinned to the revision that it has now.
    fn open(&self, path: &Path) -> io::Result<OpenFile>;

    /// All that lies directly in a folder, in any order.
    fn list(&self, folder: &Path) -> io::Result<Vec<FolderEntry>>;

    /// Starts a file that appears at `path` when it is committed.
    fn stage(&self, path: &Path, mode: WriteMode) -> io::Result<Box<dyn StagedFile>>;

    /// Removes a file, or a folder with all that is in it.
    fn remove(&self, path: &Path) -> io::Result<()>;

    /// Reads a file from `start` on. This is for files that are only ever replaced whole, and need no pinning.
    fn read(&self, path: &Path, start: u64) -> io::Result<ByteStream> {
        self.open(path)?.skip(start)
    }

    /// Makes a folder in one that exists.
    fn create_folder(&self, _path: &Path) -> io::Result<()> {
        Ok(())
    }

    /// Removes a folder unless something is in it.
    fn remove_empty_folder(&self, _path: &Path) -> io::Result<()> {
        Ok(())
    }

    /// Moves a file or a folder in one step. A back end that cannot gives [`ErrorKind::Unsupported`].
    fn rename(&self, _from: &Path, _to: &Path) -> io::Result<()> {
        Err(ErrorKind::Unsupported.into())
    }

    /// Makes the names in a folder outlast a loss of power.
    fn sync_folder(&self, _path: &Path) -> io::Result<()> {
        Ok(())
    }

    /// The same for all that is in and below a folder, and the files' content.
    fn sync_tree(&self, _path: &Path) -> io::Result<()> {
        Ok(())
    }

    /// Waits for the lock that a file stands for, and makes the file if need be. None if there are no locks, and then
    /// writers have only their [preconditions](crate::Precondition).
    fn lock(&self, _path: &Path) -> io::Result<Option<FileLock>> {
        Ok(None)
    }

    /// Whether somebody holds that lock. None if there are no locks.
    fn is_locked(&self, _path: &Path) -> Option<bool> {
        None
    }

    /// The path without links. None if nothing is there, whereas a link that leads nowhere is an error.
    fn real_path(&self, path: &Path) -> io::Result<Option<PathBuf>> {
        Ok(Some(path.to_owned()))
    }

    /// What is equal for all names of the file that would be read. None if there is none, or it is a device.
    fn input_identity(&self, path: &Path) -> Option<FileIdentity> {
        self.info(path).ok().map(|_| FileIdentity::Name(self.full_name(path).into()))
    }

    /// The same for the file that an output would write over.
    fn output_identity(&self, path: &Path) -> Option<FileIdentity> {
        self.input_identity(path)
    }

    /// What is equal for all names of one output, which need not exist yet. None for what outputs may share.
    fn output_place(&self, path: &Path) -> Option<PathBuf> {
        Some(self.full_name(path).into())
    }
}
