//! Delimited text, as the splitter is handed it.
//!
//! Another process may write a file at any time, so its bytes are only ever copied out. Whatever is checked, indexed
//! or shown to a kernel is such a copy, and cannot change. Two copies of one part may differ.

use std::borrow::Cow;
use std::io::{self, Read};
use std::ops::Range;

use shardpath_storage::FileText;

use crate::Batches;

/// The records of an input: the first byte starts line 0. They are not yet known to be valid UTF-8.
pub enum Source {
    /// A part of a regular file.
    File(FileText),
    /// A small file, read whole.
    Memory(Vec<u8>),
    /// Anything that can only be read from front to back.
    Stream(Box<dyn Read + Send>),
    /// A table whose cells need no splitting.
    Batches(Batches),
}

/// A text of which any part can be read.
#[derive(Clone, Copy)]
pub enum Stored<'s> {
    /// Bytes that cannot change.
    Memory(&'s [u8]),
    /// Bytes that are copied out when they are read.
    File(&'s FileText),
}

impl<'s> Stored<'s> {
    /// Its bytes.
    #[expect(clippy::len_without_is_empty, reason = "nothing asks")]
    pub fn len(self) -> usize {
        match self {
            Self::Memory(text) => text.len(),
            Self::File(text) => text.len(),
        }
    }

    /// As much of a part as the text has.
    pub fn read(self, part: Range<usize>) -> io::Result<Cow<'s, [u8]>> {
        self.reread(part, Cow::default())
    }

    /// As [`read`](Self::read), into the buffer of an `earlier` part.
    pub fn reread(self, part: Range<usize>, earlier: Cow<[u8]>) -> io::Result<Cow<'s, [u8]>> {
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
    pub fn show(self, mut start: usize, mut is_enough: impl FnMut(&[u8]) -> bool) -> io::Result<()> {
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
