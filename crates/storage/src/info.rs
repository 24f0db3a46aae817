//! What a back end tells of its files.

use std::ffi::OsString;
use std::io;

use serde::{Deserialize, Serialize};
use shardpath_platform::FileId;

use crate::{FileStamp, changed};

/// What a path names.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum FileKind {
    /// A regular file.
    File,
    /// A folder, or the start of other files' names.
    Folder,
    /// A symbolic link. Only a listing shows one.
    Link,
    /// A pipe, a socket or a device.
    Special,
}

/// A file at one moment.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct FileInfo {
    /// What it is.
    pub kind: FileKind,
    /// Its bytes.
    pub size: u64,
    /// What changes whenever it is written.
    pub revision: Revision,
}

/// Tells one content of a file from another.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub enum Revision {
    /// What a local file system keeps.
    Stamp(FileStamp),
    /// What a server gives, such as an ETag.
    Tag(String),
}

impl FileInfo {
    /// Fails if the file, which is `now` so, has been written since.
    pub fn check(&self, now: &Self) -> io::Result<()> {
        match (&self.revision, &now.revision) {
            (Revision::Stamp(then), Revision::Stamp(now)) => then.check(now, || false),
            _ if now.size < self.size => Err(changed("shrank")),
            (then, later) if then == later && now.size == self.size => Ok(()),
            _ => Err(changed("changed")),
        }
    }
}

/// One name in a folder.
#[derive(Debug, Clone)]
pub struct FolderEntry {
    /// Without the folder's.
    pub name: OsString,
    /// What it names.
    pub kind: FileKind,
}

/// Equal for all names of one file.
#[derive(Debug, PartialEq, Eq, Hash)]
pub enum FileIdentity {
    /// Of a file or a pipe of this machine.
    Local(FileId),
    /// The [full name](crate::Storage::full_name) of a file that has no other.
    Name(OsString),
}
