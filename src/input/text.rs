//! Data whose start can be looked at, and dropped, before the rest is read.

use std::fs::File;
use std::io::{self, BufReader, Cursor, Read, Seek, SeekFrom};
use std::mem;
use std::sync::Arc;

use memmap2::Mmap;
use shardpath_formats::Seekable;
use shardpath_vm::functions::fingerprints::digest_of_reader;

use super::{FileWatch, file};
use crate::platform::MappingGuard;
use crate::source::Source;

/// The least that is read from a stream to look ahead.
const READ_AHEAD: usize = 16 << 10;
const DIGEST_BUFFER_SIZE: usize = 256 << 10;

/// Data that can only be read from front to back.
pub type Stream = Box<dyn Read + Send>;

/// The part of some data that has not been dropped.
pub struct Text {
    store: Store,
    start: usize,
    /// How many bytes of the data as it was given have been dropped, unless a filter has made others of them.
    pub offset: Option<u64>,
}

enum Store {
    Memory(Vec<u8>),
    Mapped { map: Mmap, end: usize, file: Arc<File>, guard: MappingGuard },
    Streaming { read: Vec<u8>, unread: Stream },
}

impl Text {
    pub fn memory(bytes: Vec<u8>) -> Self {
        Self { store: Store::Memory(bytes), start: 0, offset: Some(0) }
    }

    pub fn mapped(map: Mmap, file: Arc<File>, guard: MappingGuard) -> Self {
        Self { store: Store::Mapped { end: map.len(), map, file, guard }, start: 0, offset: Some(0) }
    }

    pub fn stream(unread: Stream) -> Self {
        Self { store: Store::Streaming { read: Vec::new(), unread }, start: 0, offset: Some(0) }
    }

    /// The next `length` bytes, or all that are left.
    pub fn peek(&mut self, length: usize) -> io::Result<&[u8]> {
        if let Store::Streaming { read, unread } = &mut self.store
            && read.len() - self.start < length
        {
            read.drain(..mem::take(&mut self.start));
            let wanted = (length - read.len()).max(READ_AHEAD);
            if unread.take(wanted as u64).read_to_end(read)? < wanted {
                self.store = Store::Memory(mem::take(read));
            }
        }
        let at_hand = self.at_hand();
        Ok(&at_hand[..length.min(at_hand.len())])
    }

    /// Drops bytes that [`Self::peek`] has shown.
    pub fn consume(&mut self, length: usize) {
        self.start += length;
        self.offset = self.offset.map(|offset| offset + length as u64);
    }

    /// Drops `prefix` if the data starts with it.
    pub fn consume_prefix(&mut self, prefix: &[u8]) -> io::Result<()> {
        if self.peek(prefix.len())? == prefix {
            self.consume(prefix.len());
        }
        Ok(())
    }

    /// All that is left, unless this is a stream.
    pub fn whole(&self) -> Option<&[u8]> {
        (!matches!(self.store, Store::Streaming { .. })).then(|| self.at_hand())
    }

    /// Keeps so much of what [`Self::whole`] has shown.
    pub fn truncate(&mut self, length: usize) {
        match &mut self.store {
            Store::Memory(bytes) | Store::Streaming { read: bytes, .. } => bytes.truncate(self.start + length),
            Store::Mapped { end, .. } => *end = self.start + length,
        }
    }

    /// As [`Self::filter`], for one that only drops bytes at the end, so that all others stay where they are.
    pub fn cut_short(&mut self, filter: impl FnOnce(Stream) -> Stream) -> io::Result<()> {
        let offset = self.offset;
        self.filter(|stream| Ok(filter(stream))).map(|()| self.offset = offset)
    }

    /// The length, unless this is a stream.
    pub fn size(&self) -> Option<u64> {
        self.whole().map(|whole| whole.len() as u64)
    }

    /// The SHA-256 of the data, of which nothing has been dropped. A stream goes on from a spooled copy.
    pub fn digest(&mut self) -> io::Result<[u8; 32]> {
        let of_file = |mut file: &File| {
            file.rewind()?;
            let digest = digest_of_reader(BufReader::with_capacity(DIGEST_BUFFER_SIZE, file))?;
            file.rewind().map(|()| digest)
        };
        match &self.store {
            Store::Memory(bytes) => digest_of_reader(&bytes[..]),
            Store::Mapped { file, .. } => of_file(file),
            Store::Streaming { .. } => {
                let copy = file::spool(mem::replace(self, Self::memory(Vec::new())).into_stream()?)?;
                of_file(&copy).inspect(|_| *self = Self::stream(Box::new(copy)))
            }
        }
    }

    /// Replaces the data with what `filter` makes of it.
    pub fn filter(&mut self, filter: impl FnOnce(Stream) -> io::Result<Stream>) -> io::Result<()> {
        let data = mem::replace(self, Self::memory(Vec::new()));
        *self = Self { offset: None, ..Self::stream(filter(data.into_stream()?)?) };
        Ok(())
    }

    /// The data, of which nothing has been dropped, for reading in any order.
    pub fn into_seekable(self) -> io::Result<Box<dyn Seekable>> {
        Ok(match self.store {
            Store::Memory(bytes) => Box::new(Cursor::new(bytes)),
            Store::Mapped { file, .. } => Box::new(file),
            Store::Streaming { read, unread } => Box::new(file::spool(resume(read, self.start, unread))?),
        })
    }

    /// The data for the splitter. `watch` takes over guarding a mapping.
    pub fn into_source(self, watch: &mut FileWatch) -> Source {
        match self.store {
            Store::Memory(mut bytes) => {
                bytes.drain(..self.start);
                Source::Memory(bytes)
            }
            Store::Mapped { map, end, guard, .. } => {
                *watch = watch.keeping(guard);
                Source::Mapped(map, self.start..end)
            }
            Store::Streaming { read, unread } => Source::Stream(resume(read, self.start, unread)),
        }
    }

    fn into_stream(self) -> io::Result<Stream> {
        Ok(match self.store {
            Store::Memory(bytes) => resume(bytes, self.start, Box::new(io::empty())),
            // Pages read through the mapping would stay resident.
            Store::Mapped { mut file, end, .. } => {
                file.seek(SeekFrom::Start(self.start as u64))?;
                Box::new(file.take((end - self.start) as u64))
            }
            Store::Streaming { read, unread } => resume(read, self.start, unread),
        })
    }

    fn at_hand(&self) -> &[u8] {
        match &self.store {
            Store::Memory(read) | Store::Streaming { read, .. } => &read[self.start..],
            Store::Mapped { map, end, .. } => &map[self.start..*end],
        }
    }
}

fn resume(read: Vec<u8>, start: usize, unread: Stream) -> Stream {
    let mut read = Cursor::new(read);
    read.set_position(start as u64);
    Box::new(read.chain(unread))
}
