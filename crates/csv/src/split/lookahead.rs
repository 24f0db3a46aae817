//! A stream that can show what is still to come.

use std::io::{self, Read, Seek, SeekFrom, Write};

use tempfile::SpooledTempFile;

/// How much of a run of blank lines, or of a long record, is held in memory. The rest waits in a temporary file.
const HELD_IN_MEMORY: usize = 4 << 20;

/// A stream, and what has been looked at but not yet read.
pub struct Lookahead {
    stream: Box<dyn Read + Send>,
    has_ended: bool,
    /// Ends with the `unread` bytes that were fetched early.
    held: SpooledTempFile,
    unread: u64,
    /// What the stream gave after those. It waits, so that the records before it are read for any shard size.
    failure: Option<io::Error>,
}

impl Lookahead {
    /// At the start of the stream.
    pub fn new(stream: Box<dyn Read + Send>) -> Self {
        Self { stream, has_ended: false, held: SpooledTempFile::new(HELD_IN_MEMORY), unread: 0, failure: None }
    }

    /// Shows what is still to be read, piece by piece, until one `is_enough`. Gives whether the stream ended first.
    pub fn ends_before(&mut self, mut is_enough: impl FnMut(&[u8]) -> bool) -> io::Result<bool> {
        if self.unread == 0 {
            self.held = SpooledTempFile::new(HELD_IN_MEMORY);
        }
        self.held.seek(SeekFrom::End(-self.unread.cast_signed()))?;
        let mut buffer = [0; 8192];
        loop {
            let mut len = self.held.read(&mut buffer)?;
            if len == 0 && self.failure.is_none() {
                self.failure = self.fetch(&mut buffer).map(|fetched| len = fetched).err();
                self.held.write_all(&buffer[..len])?;
                self.unread += len as u64;
            }
            if len == 0 || is_enough(&buffer[..len]) {
                return Ok(len == 0 && self.failure.is_none());
            }
        }
    }

    /// As [`ends_before`](Self::ends_before), but fails at once if the stream does before a piece is enough.
    pub fn show(&mut self, mut is_enough: impl FnMut(&[u8]) -> bool) -> io::Result<()> {
        let mut has_enough = false;
        self.ends_before(|piece| {
            has_enough = is_enough(piece);
            has_enough
        })?;
        self.failure.take_if(|_| !has_enough).map_or(Ok(()), Err)
    }

    fn fetch(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while !self.has_ended {
            match self.stream.read(buffer) {
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                Ok(0) => self.has_ended = true,
                result => return result,
            }
        }
        Ok(0)
    }
}

impl Read for Lookahead {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.unread > 0 {
            self.held.seek(SeekFrom::End(-self.unread.cast_signed()))?;
            let len = self.held.read(buffer)?;
            self.unread -= len as u64;
            Ok(len)
        } else if buffer.is_empty() {
            Ok(0)
        } else {
            self.failure.take().map_or_else(|| self.fetch(buffer), Err)
        }
    }
}
