//! Ranged reads of a local file.

use std::fs::File;
use std::io::{self, ErrorKind, Read};
use std::ops::Range;
use std::sync::Arc;

use shardpath_platform as platform;

use crate::changed;

/// A part of a regular file.
#[derive(Clone)]
pub struct FileText {
    file: Arc<File>,
    range: Range<usize>,
}

impl FileText {
    /// The first `length` bytes of a file.
    pub fn new(file: Arc<File>, length: usize) -> Self {
        Self { file, range: 0..length }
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

    /// The whole file, and where in it this starts.
    pub fn place(&self) -> (Arc<File>, u64) {
        (self.file.clone(), self.range.start as u64)
    }

    /// Fills `buffer` with its bytes from `start` on.
    pub fn copy(&self, start: usize, buffer: &mut [u8]) -> io::Result<()> {
        let copied = platform::read_exact_at(&self.file, (self.range.start + start) as u64, buffer);
        copied.map_err(|error| if error.kind() == ErrorKind::UnexpectedEof { changed("shrank") } else { error })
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
