//! Parts of a file that is open.

use std::fs::File;
use std::io::{self, ErrorKind, Read, Seek, SeekFrom};
use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use crate::Snapshot;
use crate::local::PrivateFile;

/// A part of a regular file.
#[derive(Clone)]
pub struct FileText {
    snapshot: Arc<dyn Snapshot>,
    range: Range<usize>,
    /// Where in the file the last read of a [`FileCursor`] has ended.
    progress: Arc<AtomicU64>,
}

impl From<Arc<dyn Snapshot>> for FileText {
    fn from(snapshot: Arc<dyn Snapshot>) -> Self {
        Self { range: 0..snapshot.size() as usize, snapshot, progress: Arc::default() }
    }
}

impl FileText {
    /// The first `length` bytes of a file that no other process writes, such as a temporary one.
    pub fn new(file: Arc<File>, length: usize) -> Self {
        Self::from(Arc::new(PrivateFile { file, size: length as u64 }) as Arc<dyn Snapshot>)
    }

    /// Its bytes.
    pub fn len(&self) -> usize {
        self.range.len()
    }

    /// Whether it has no bytes.
    pub fn is_empty(&self) -> bool {
        self.range.is_empty()
    }

    /// Some of its bytes.
    pub fn part(&self, part: Range<usize>) -> Self {
        assert!(part.start <= part.end && part.end <= self.len());
        Self { range: self.range.start + part.start..self.range.start + part.end, ..self.clone() }
    }

    /// Fills `buffer` with its bytes from `start` on.
    pub fn copy(&self, start: usize, buffer: &mut [u8]) -> io::Result<()> {
        if buffer.is_empty() { Ok(()) } else { self.snapshot.read_at((self.range.start + start) as u64, buffer) }
    }

    /// A reader for a decoder, whose [progress](crate::FileWatch::progress) can be followed.
    pub fn into_cursor(self) -> FileCursor {
        FileCursor { text: self, position: 0 }
    }

    pub(crate) fn snapshot(&self) -> &dyn Snapshot {
        &*self.snapshot
    }

    pub(crate) fn progress(&self) -> u64 {
        self.progress.load(Relaxed)
    }
}

impl Read for FileText {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = buffer.len().min(self.len());
        self.copy(0, &mut buffer[..length])?;
        self.range.start += length;
        Ok(length)
    }
}

/// Reads a [`FileText`] in any order.
pub struct FileCursor {
    text: FileText,
    position: u64,
}

impl Read for FileCursor {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let start = self.position.min(self.text.len() as u64) as usize;
        let length = buffer.len().min(self.text.len() - start);
        self.text.copy(start, &mut buffer[..length])?;
        self.position += length as u64;
        self.text.progress.store((self.text.range.start + start + length) as u64, Relaxed);
        Ok(length)
    }
}

impl Seek for FileCursor {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        let position = match to {
            SeekFrom::Start(position) => Some(position),
            SeekFrom::End(offset) => (self.text.len() as u64).checked_add_signed(offset),
            SeekFrom::Current(offset) => self.position.checked_add_signed(offset),
        };
        self.position = position.ok_or(ErrorKind::InvalidInput)?;
        Ok(self.position)
    }
}
