//! Noticing that a file changes while it is read.

use std::fs::{File, Metadata};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use shardpath_platform::FileId;

use super::stamp::FileStamp;
use super::{InputError, is_standard};

/// Notices a file growing, shrinking or being overwritten while it is read.
#[derive(Clone, Default)]
pub struct FileWatch {
    opened: Option<Arc<Opened>>,
}

struct Opened {
    name: String,
    path: PathBuf,
    file: Arc<File>,
    stamp: FileStamp,
}

impl FileWatch {
    /// Watches the regular file that was opened at `path`. Its `metadata` are from before any of it is read.
    pub fn new(name: &str, path: &Path, file: Arc<File>, metadata: &Metadata) -> Self {
        let stamp = FileStamp::before_reading(metadata);
        let opened = Opened { name: name.into(), path: path.into(), file, stamp };
        Self { opened: Some(Arc::new(opened)) }
    }

    /// Watches a `file` that was opened at `path` and is yet to be read, if it is a regular one.
    pub fn of(name: &str, path: &Path, file: Arc<File>) -> io::Result<Self> {
        let metadata = file.metadata()?;
        Ok(if metadata.is_file() { Self::new(name, path, file, &metadata) } else { Self::default() })
    }

    /// Fails if the file has been written since it was opened. Ask before trusting a result.
    pub fn check_unchanged(&self) -> Result<(), InputError> {
        let Some(opened) = &self.opened else { return Ok(()) };
        // Standard input has no name to go by.
        let was_renamed =
            || !is_standard(&opened.path) && FileId::of_path(&opened.path) != FileId::of_file(&opened.file);
        let checked = opened.file.metadata().and_then(|now| opened.stamp.check(&now, was_renamed));
        checked.map_err(|cause| InputError { name: opened.name.clone(), cause })
    }

    /// The size that the file had when it was opened, unless the data is not a regular file.
    pub fn size(&self) -> Option<u64> {
        self.opened.as_ref().map(|opened| opened.stamp.size())
    }

    /// The file, if it is a regular one.
    pub fn file(&self) -> Option<Arc<File>> {
        self.opened.as_ref().map(|opened| opened.file.clone())
    }
}
