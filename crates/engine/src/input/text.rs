//! Data whose start can be looked at, and dropped, before the rest is read.

use std::io::{self, BufReader, Cursor, Read, Seek};
use std::mem;
use std::sync::Arc;

use shardpath_csv::split::Lookahead;
use shardpath_csv::{Source, Stored};
use shardpath_formats::Seekable;
use shardpath_storage::{ByteStream, FileText, Snapshot};
use shardpath_vm::kernels::fingerprints::digest_of_reader;

use super::file;

/// The least that is read from a stream to look ahead.
const READ_AHEAD: usize = 16 << 10;
const DIGEST_BUFFER_SIZE: usize = 256 << 10;

/// The part of some data that has not been dropped.
pub struct Text {
    store: TextStore,
    start: usize,
    /// The same data, if it is a part of a file. The store then only serves to look at its start.
    file: Option<FileText>,
    /// How many bytes of the data as it was given have been dropped, unless a filter has made others of them.
    pub offset: Option<u64>,
}

enum TextStore {
    Memory(Vec<u8>),
    Streaming { read: Vec<u8>, unread: Box<Lookahead> },
}

impl Text {
    pub fn memory(bytes: Vec<u8>) -> Self {
        Self { store: TextStore::Memory(bytes), start: 0, file: None, offset: Some(0) }
    }

    pub fn file(text: FileText) -> Self {
        Self { file: Some(text.clone()), ..Self::stream(Box::new(text)) }
    }

    pub fn stream(unread: ByteStream) -> Self {
        let store = TextStore::Streaming { read: Vec::new(), unread: Lookahead::new(unread).into() };
        Self { store, start: 0, file: None, offset: Some(0) }
    }

    /// The next `length` bytes, or all that are left.
    pub fn peek(&mut self, length: usize) -> io::Result<&[u8]> {
        if let TextStore::Streaming { read, unread } = &mut self.store
            && read.len() - self.start < length
        {
            read.drain(..mem::take(&mut self.start));
            let wanted = (length - read.len()).max(READ_AHEAD);
            if unread.take(wanted as u64).read_to_end(read)? < wanted {
                self.store = TextStore::Memory(mem::take(read));
            }
        }
        let at_hand = self.at_hand();
        Ok(&at_hand[..length.min(at_hand.len())])
    }

    /// Shows all that is left after so many `passed` bytes, piece by piece, until one `is_enough`. Little is held.
    pub fn show(&mut self, mut passed: usize, mut is_enough: impl FnMut(&[u8]) -> bool) -> io::Result<()> {
        if let Some(whole) = self.whole() {
            return whole.show(passed, is_enough);
        }
        let mut show = |piece: &[u8]| {
            let unwanted = passed.min(piece.len());
            passed -= unwanted;
            is_enough(&piece[unwanted..])
        };
        match (show(self.at_hand()), &mut self.store) {
            (false, TextStore::Streaming { unread, .. }) => unread.show(show),
            _ => Ok(()),
        }
    }

    /// Drops bytes that [`Self::peek`] has shown.
    pub fn consume(&mut self, length: usize) {
        self.start += length;
        self.file = self.file.as_ref().map(|file| file.part(length..file.len()));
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
    pub fn whole(&self) -> Option<Stored<'_>> {
        let in_memory = matches!(self.store, TextStore::Memory(_)).then(|| Stored::Memory(self.at_hand()));
        self.file.as_ref().map(Stored::File).or(in_memory)
    }

    /// Keeps so much of what [`Self::whole`] has shown.
    pub fn truncate(&mut self, length: usize) {
        match (&self.file, &mut self.store) {
            (Some(file), _) => *self = Self { offset: self.offset, ..Self::file(file.part(0..length)) },
            (_, TextStore::Memory(bytes) | TextStore::Streaming { read: bytes, .. }) => {
                bytes.truncate(self.start + length)
            }
        }
    }

    /// As [`Self::filter`], for one that only drops bytes at the end, so that all others stay where they are.
    pub fn cut_short(&mut self, filter: impl FnOnce(ByteStream) -> ByteStream) -> io::Result<()> {
        let offset = self.offset;
        self.filter(|stream| Ok(filter(stream))).map(|()| self.offset = offset)
    }

    /// The length, unless this is a stream.
    pub fn size(&self) -> Option<u64> {
        self.whole().map(|whole| whole.len() as u64)
    }

    /// The length, if this is a part of a file.
    pub fn file_size(&self) -> Option<u64> {
        self.file.as_ref().map(|file| file.len() as u64)
    }

    /// The SHA-256 of the data, of which nothing has been dropped. A stream goes on from a spooled copy.
    pub fn digest(&mut self) -> io::Result<[u8; 32]> {
        let of_file = |file: &mut dyn Read| digest_of_reader(BufReader::with_capacity(DIGEST_BUFFER_SIZE, file));
        match self.whole() {
            Some(Stored::Memory(bytes)) => digest_of_reader(bytes),
            Some(Stored::File(text)) => of_file(&mut text.clone()),
            None => {
                let mut copy = file::spool(mem::replace(self, Self::memory(Vec::new())).into_stream())?;
                copy.rewind()?;
                let digest = of_file(&mut copy)?;
                copy.rewind()?;
                *self = Self::stream(Box::new(copy));
                Ok(digest)
            }
        }
    }

    /// Replaces the data with what `filter` makes of it.
    pub fn filter(&mut self, filter: impl FnOnce(ByteStream) -> io::Result<ByteStream>) -> io::Result<()> {
        let data = mem::replace(self, Self::memory(Vec::new()));
        *self = Self { offset: None, ..Self::stream(filter(data.into_stream())?) };
        Ok(())
    }

    /// The data, of which nothing has been dropped, for reading in any order.
    pub fn into_seekable(self) -> io::Result<Box<dyn Seekable>> {
        Ok(match (self.file, self.store) {
            (Some(text), _) => Box::new(text.into_cursor()),
            (_, TextStore::Memory(bytes)) => Box::new(Cursor::new(bytes)),
            (_, TextStore::Streaming { read, unread }) => Box::new(file::spool(resume(read, self.start, unread))?),
        })
    }

    /// The same, for several threads at once.
    pub fn into_file(self) -> io::Result<FileText> {
        Ok(match (self.file, self.store) {
            (Some(text), _) => text,
            (_, TextStore::Memory(bytes)) => FileText::from(Arc::new(bytes) as Arc<dyn Snapshot>),
            (_, TextStore::Streaming { read, unread }) => {
                let copy = file::spool(resume(read, self.start, unread))?;
                let length = copy.metadata()?.len();
                FileText::new(copy.into(), length as usize)
            }
        })
    }

    /// Another reader of all that is left, in any order. A stream goes on from a spooled copy.
    pub fn reopen(&mut self) -> io::Result<Box<dyn Seekable>> {
        match self.whole() {
            Some(Stored::File(text)) => Ok(Box::new(text.clone().into_cursor())),
            Some(Stored::Memory(bytes)) => Ok(Box::new(Cursor::new(bytes.to_vec()))),
            None => {
                let copy = mem::replace(self, Self::memory(Vec::new())).into_file()?;
                *self = Self { offset: None, ..Self::file(copy) };
                self.reopen()
            }
        }
    }

    /// The data for the splitter.
    pub fn into_source(self) -> Source {
        match (self.file, self.store) {
            (Some(text), _) => Source::File(text),
            (_, TextStore::Memory(mut bytes)) => {
                bytes.drain(..self.start);
                Source::Memory(bytes)
            }
            (_, TextStore::Streaming { read, unread }) => Source::Stream(resume(read, self.start, unread)),
        }
    }

    fn into_stream(self) -> ByteStream {
        match (self.file, self.store) {
            (Some(text), _) => Box::new(text.into_cursor()),
            (_, TextStore::Memory(bytes)) => resume(bytes, self.start, Box::new(io::empty())),
            (_, TextStore::Streaming { read, unread }) => resume(read, self.start, unread),
        }
    }

    fn at_hand(&self) -> &[u8] {
        let (TextStore::Memory(read) | TextStore::Streaming { read, .. }) = &self.store;
        &read[self.start..]
    }
}

fn resume(read: Vec<u8>, start: usize, unread: ByteStream) -> ByteStream {
    let mut read = Cursor::new(read);
    read.set_position(start as u64);
    Box::new(read.chain(unread))
}
