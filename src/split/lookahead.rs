//! A stream that can tell what is still to come.

use std::io::{self, Read, Seek, SeekFrom, Write};

use tempfile::SpooledTempFile;

use super::data_end::DataEnd;
use crate::source::Dialect;

/// How much of a run of blank lines is held in memory. The rest waits in a temporary file.
const HELD_IN_MEMORY: usize = 4 << 20;

pub(super) struct Lookahead {
    stream: Box<dyn Read + Send>,
    has_ended: bool,
    /// How many bytes were taken from the stream.
    fetched: u64,
    /// How many of those come before the trailing blank lines.
    data_len: u64,
    data_end: DataEnd,
    /// Ends with the `unread` bytes that were fetched early.
    held: SpooledTempFile,
    unread: u64,
}

impl Lookahead {
    pub fn new(stream: Box<dyn Read + Send>, dialect: Dialect) -> Self {
        Self {
            stream,
            has_ended: false,
            fetched: 0,
            data_len: 0,
            data_end: DataEnd::new(dialect),
            held: SpooledTempFile::new(HELD_IN_MEMORY),
            unread: 0,
        }
    }

    /// Whether the stream is longer than `offset`.
    pub fn has_bytes_after(&mut self, offset: u64) -> io::Result<bool> {
        self.fetch_until(|stream| stream.fetched > offset)
    }

    /// Whether anything but blank lines follows `offset`.
    pub fn has_data_after(&mut self, offset: u64) -> io::Result<bool> {
        self.fetch_until(|stream| stream.data_len > offset)
    }

    fn fetch_until(&mut self, is_enough: impl Fn(&Self) -> bool) -> io::Result<bool> {
        while !is_enough(self) && !self.has_ended {
            if self.unread == 0 {
                self.held = SpooledTempFile::new(HELD_IN_MEMORY);
            }
            let mut buffer = [0; 8192];
            let len = self.fetch(&mut buffer)?;
            self.held.seek(SeekFrom::End(0))?;
            self.held.write_all(&buffer[..len])?;
            self.unread += len as u64;
        }
        Ok(is_enough(self))
    }

    fn fetch(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let len = loop {
            match self.stream.read(buffer) {
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                result => break result?,
            }
        };
        match self.data_end.within(&buffer[..len]) {
            0 => {}
            data => self.data_len = self.fetched + data as u64,
        }
        self.fetched += len as u64;
        self.has_ended = len == 0;
        Ok(len)
    }
}

impl Read for Lookahead {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.unread > 0 {
            self.held.seek(SeekFrom::End(-self.unread.cast_signed()))?;
            let len = self.held.read(buffer)?;
            self.unread -= len as u64;
            Ok(len)
        } else if self.has_ended || buffer.is_empty() {
            Ok(0)
        } else {
            self.fetch(buffer)
        }
    }
}
