//! Noticing that a file shrinks while it is read.

use std::fs::File;
use std::io::{self, ErrorKind};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::SeqCst;

use memmap2::Mmap;

use super::{InputError, file, refusal};
use crate::platform::MappingGuard;

/// Notices a file being truncated while it is read.
///
/// On Unix, the first file that is mapped installs a handler for SIGBUS, so that a truncation does not end the process.
/// It passes every other SIGBUS on to the handler that was there before.
#[derive(Clone, Default)]
pub struct FileWatch {
    size: Option<u64>,
    opened: Option<Arc<Opened>>,
    _guard: Option<Arc<MappingGuard>>,
}

struct Opened {
    name: String,
    file: Arc<File>,
    length: u64,
    /// Whether a mapping has lost a page. The file may have grown again since.
    lost: Arc<AtomicBool>,
}

impl FileWatch {
    /// Watches a file that is `length` bytes long.
    pub(crate) fn new(name: &str, file: Arc<File>, length: u64) -> Self {
        let opened = Opened { name: name.into(), file, length, lost: Arc::default() };
        Self { size: Some(length), opened: Some(Arc::new(opened)), _guard: None }
    }

    /// Of a file that is already in memory.
    pub(super) fn read_whole(length: u64) -> Self {
        Self { size: Some(length), ..Self::default() }
    }

    /// Fails if the file shrank since it was opened. Ask before trusting a result: a stream just ends early, and a
    /// mapping reads as zeroes past the new end.
    pub fn check_unchanged(&self) -> Result<(), InputError> {
        let Some(opened) = &self.opened else { return Ok(()) };
        match opened.file.metadata() {
            Ok(now) if now.len() >= opened.length => self.check_mapping(),
            Ok(_) => Err(opened.shrank()),
            Err(cause) => Err(InputError { name: opened.name.clone(), cause }),
        }
    }

    /// Fails if zeroes have been read in place of a lost page. It makes no system call, so ask before passing lines on.
    pub(crate) fn check_mapping(&self) -> Result<(), InputError> {
        self.opened.as_ref().filter(|opened| opened.lost.load(SeqCst)).map_or(Ok(()), |opened| Err(opened.shrank()))
    }

    /// The size that the file had when it was opened, unless the data is not a regular file.
    pub(crate) fn size(&self) -> Option<u64> {
        self.size
    }

    /// The file, unless it was read whole at once.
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
    fn shrank(&self) -> InputError {
        InputError { name: self.name.clone(), cause: refusal("the file shrank while it was being read") }
    }
}
