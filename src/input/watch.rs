//! Noticing that a file changes while it is read.

use std::fs::{File, Metadata};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::SeqCst;

use memmap2::Mmap;

use super::stamp::{FileStamp, changed};
use super::{InputError, file};
use crate::platform::{FileId, MappingGuard};

/// Notices a file growing, shrinking or being overwritten while it is read.
///
/// On Unix, the first file that is mapped installs a handler for SIGBUS, so that a truncation does not end the process.
/// It passes every other SIGBUS on to the handler that was there before.
#[derive(Clone, Default)]
pub struct FileWatch {
    opened: Option<Arc<Opened>>,
    _guard: Option<Arc<MappingGuard>>,
}

struct Opened {
    name: String,
    path: PathBuf,
    file: Arc<File>,
    stamp: FileStamp,
    /// Whether a mapping has lost a page. The file may have grown again since.
    lost: Arc<AtomicBool>,
}

impl FileWatch {
    /// Watches the regular file that was opened at `path`. Its `metadata` are from before any of it is read.
    pub(crate) fn new(name: &str, path: &Path, file: Arc<File>, metadata: &Metadata) -> Self {
        let stamp = FileStamp::before_reading(metadata);
        let opened = Opened { name: name.into(), path: path.into(), file, stamp, lost: Arc::default() };
        Self { opened: Some(Arc::new(opened)), _guard: None }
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
            || !file::is_standard(&opened.path) && FileId::of_path(&opened.path) != FileId::of_file(&opened.file);
        self.check_mapping()?;
        let checked = opened.file.metadata().and_then(|now| opened.stamp.check(&now, was_renamed));
        checked.map_err(|cause| opened.error(cause))
    }

    /// Fails if zeroes have been read in place of a lost page. It makes no system call, so ask before passing lines on.
    pub(crate) fn check_mapping(&self) -> Result<(), InputError> {
        let lost = self.opened.as_ref().filter(|opened| opened.lost.load(SeqCst));
        lost.map_or(Ok(()), |opened| Err(opened.error(changed("shrank"))))
    }

    /// The size that the file had when it was opened, unless the data is not a regular file.
    pub(crate) fn size(&self) -> Option<u64> {
        self.opened.as_ref().map(|opened| opened.stamp.size())
    }

    /// The file, if it is a regular one.
    pub(crate) fn file(&self) -> Option<Arc<File>> {
        self.opened.as_ref().map(|opened| opened.file.clone())
    }

    /// Maps the whole file. Keep the guard for as long as the mapping is read.
    pub(crate) fn map(&self) -> io::Result<(Mmap, MappingGuard)> {
        let opened = self.opened.as_ref().ok_or(ErrorKind::Unsupported)?;
        let map = file::map(&opened.file)?;
        let guard = MappingGuard::new(&map, opened.lost.clone());
        Ok((map, guard))
    }

    /// The same watch, which also keeps a guard.
    pub(crate) fn keeping(&self, guard: MappingGuard) -> Self {
        Self { _guard: Some(Arc::new(guard)), ..self.clone() }
    }
}

impl Opened {
    fn error(&self, cause: io::Error) -> InputError {
        InputError { name: self.name.clone(), cause }
    }
}
