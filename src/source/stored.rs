//! Text of which any part can be read.
//!
//! Another process may write a file at any time, so its bytes are only ever copied out. Whatever is checked, indexed
//! or shown to a kernel is such a copy, and cannot change. Two copies of one part may differ.

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, ErrorKind, Read};
use std::ops::Range;
use std::sync::Arc;

use crate::input::changed;
use crate::platform;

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

    pub(crate) fn len(&self) -> usize {
        self.range.len()
    }

    pub(crate) fn part(&self, part: Range<usize>) -> Self {
        assert!(part.start <= part.end && part.end <= self.len());
        Self { range: self.range.start + part.start..self.range.start + part.end, ..self.clone() }
    }

    /// The whole file, and where in it this starts.
    pub(crate) fn place(&self) -> (Arc<File>, u64) {
        (self.file.clone(), self.range.start as u64)
    }

    fn copy(&self, start: usize, buffer: &mut [u8]) -> io::Result<()> {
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

/// A text in memory or in a file.
#[derive(Clone, Copy)]
pub(crate) enum Stored<'s> {
    Memory(&'s [u8]),
    File(&'s FileText),
}

impl<'s> Stored<'s> {
    pub(crate) fn len(self) -> usize {
        match self {
            Self::Memory(text) => text.len(),
            Self::File(text) => text.len(),
        }
    }

    /// As much of a part as the text has.
    pub(crate) fn read(self, part: Range<usize>) -> io::Result<Cow<'s, [u8]>> {
        self.reread(part, Cow::default())
    }

    /// As [`read`](Self::read), into the buffer of an `earlier` part.
    pub(crate) fn reread(self, part: Range<usize>, earlier: Cow<[u8]>) -> io::Result<Cow<'s, [u8]>> {
        let part = part.start.min(self.len())..part.end.min(self.len());
        let text = match self {
            Self::Memory(text) => return Ok(Cow::Borrowed(&text[part])),
            Self::File(text) => text,
        };
        let mut buffer = match earlier {
            // One that grew for a long record is freed.
            Cow::Owned(buffer) if (part.len()..=part.len().saturating_mul(4)).contains(&buffer.capacity()) => buffer,
            _ => {
                shardpath_memory::ask_if_large(part.len());
                vec![0; part.len() + part.len() / 16]
            }
        };
        buffer.resize(part.len(), 0);
        text.copy(part.start, &mut buffer).map(|()| Cow::Owned(buffer))
    }

    /// Shows the text from `start` on, piece by piece, until one `is_enough`.
    pub(crate) fn show(self, mut start: usize, mut is_enough: impl FnMut(&[u8]) -> bool) -> io::Result<()> {
        const LONGEST_PIECE: usize = 256 << 10;
        let (mut piece, mut length) = (Cow::default(), 256);
        while start < self.len() {
            piece = self.reread(start..start + length, piece)?;
            if is_enough(&piece) {
                break;
            }
            (start, length) = (start + length, LONGEST_PIECE.min(length * 4));
        }
        Ok(())
    }
}
