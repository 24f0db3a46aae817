//! Where files are read and written.
//!
//! A back end implements [`Storage`], and everything else holds a [`Location`] in one. The rules about files, such as
//! that no output lands on an input, are written above the trait and so hold for every back end.

mod claims;
mod error;
mod file_text;
mod folders;
mod info;
mod local;
mod location;
mod read;
mod spooled;
mod storage;
mod watch;
mod write;

pub use self::claims::Claims;
pub use self::error::{InputError, OutputError, changed, past_limit, refusal, unless_missing};
pub use self::file_text::{FileCursor, FileText};
pub use self::folders::NewFolders;
pub use self::info::{FileIdentity, FileInfo, FileKind, FolderEntry, Revision};
pub use self::local::{FileStamp, LocalDisk, is_standard};
pub use self::location::{Links, Location, segments};
pub use self::read::{ByteStream, OpenFile, Snapshot};
pub use self::spooled::SpooledFile;
pub use self::storage::{FileLock, Storage};
pub use self::watch::FileWatch;
pub use self::write::{Precondition, StagedFile, WriteMode};
