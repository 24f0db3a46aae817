//! A file of which any range can be read.

use std::fs::File;
use std::io::{self, Read};
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use memmap2::Mmap;

use crate::Error;
use crate::input::{FileWatch, Footer, Input, InputError};
use crate::source::Source;
use crate::split::Stretch;

/// The least that is fetched while the start of a file is looked at. Each fetch may be a request over a network.
const READ_AHEAD: usize = 128 << 10;

/// The bytes of a file that is kept elsewhere, such as in an object store.
pub trait RandomAccess: Send + Sync {
    /// Reads a range, which is not empty and lies within the file.
    fn read(&self, range: Range<u64>) -> io::Result<Vec<u8>>;
}

impl RandomAccess for Vec<u8> {
    fn read(&self, range: Range<u64>) -> io::Result<Vec<u8>> {
        Ok(self[range.start as usize..range.end as usize].to_vec())
    }
}

/// A file of which any range can be read.
#[derive(Clone)]
pub struct Store {
    name: String,
    size: u64,
    place: Place,
}

#[derive(Clone)]
enum Place {
    Local(FileWatch),
    Remote(Arc<dyn RandomAccess>),
}

/// Some bytes of a [`Store`].
pub(super) enum Window {
    Mapped(Mmap, Range<usize>, FileWatch),
    Fetched(Vec<u8>),
}

impl Store {
    /// A regular file of this machine. Its ranges are mapped. `name` serves as for [`Data`](crate::input::Data).
    pub fn local(name: &str, path: &Path) -> Result<Self, Error> {
        let opened = File::open(path).and_then(|file| Ok((file.metadata()?, file)));
        let (metadata, file) = opened.map_err(|cause| InputError { name: name.into(), cause })?;
        let watch = FileWatch::new(name, path, Arc::new(file), &metadata);
        Ok(Self { name: name.into(), size: metadata.len(), place: Place::Local(watch) })
    }

    /// A file of `size` bytes. Each range is held in memory while it runs.
    pub fn remote(name: &str, size: u64, bytes: Arc<dyn RandomAccess>) -> Self {
        Self { name: name.into(), size, place: Place::Remote(bytes) }
    }

    pub(super) fn name(&self) -> &str {
        &self.name
    }

    pub(super) fn size(&self) -> u64 {
        self.size
    }

    pub(super) fn window(&self, range: Range<u64>) -> Result<Window, Error> {
        Ok(self.fetch(range).map_err(|cause| InputError { name: self.name.clone(), cause })?)
    }

    /// Where the footer of the `text` starts. Only as much of its end is read as that takes.
    pub(super) fn start_of(&self, footer: Footer, text: Range<u64>) -> Result<u64, Error> {
        let mut length = 0;
        loop {
            let from = text.end.saturating_sub(length).max(text.start);
            if let Some(start) = footer.start_in(self.window(from..text.end)?.bytes(), from == text.start) {
                return Ok(from + start as u64);
            }
            length = length.saturating_mul(4).max(READ_AHEAD as u64);
        }
    }

    /// Fails if a local file has changed, which voids what its windows have shown.
    pub(super) fn check_unchanged(&self) -> Result<(), InputError> {
        if let Place::Local(watch) = &self.place { watch.check_unchanged() } else { Ok(()) }
    }

    /// Reads the file from its start.
    pub(super) fn reader(&self) -> Box<dyn Read + Send> {
        Box::new(io::BufReader::with_capacity(READ_AHEAD, Reader { store: self.clone(), next: 0 }))
    }

    fn fetch(&self, range: Range<u64>) -> io::Result<Window> {
        let (start, end) = (range.start as usize, range.end as usize);
        let window = match &self.place {
            _ if range.is_empty() => Some(Window::Fetched(Vec::new())),
            _ if range.end > self.size => None,
            Place::Local(watch) => {
                let (map, guard) = watch.map()?;
                (map.len() >= end).then(|| Window::Mapped(map, start..end, watch.keeping(guard)))
            }
            Place::Remote(bytes) => {
                Some(bytes.read(range)?).filter(|read| read.len() == end - start).map(Window::Fetched)
            }
        };
        window.ok_or_else(|| io::Error::other("the file changed while it was being read"))
    }
}

impl Window {
    pub fn bytes(&self) -> &[u8] {
        match self {
            Self::Mapped(map, range, _) => &map[range.clone()],
            Self::Fetched(bytes) => bytes,
        }
    }

    /// Keeps only this part of its bytes.
    pub fn narrow(self, part: Range<usize>) -> Self {
        match self {
            Self::Mapped(map, range, watch) => {
                Self::Mapped(map, range.start + part.start..range.start + part.end, watch)
            }
            Self::Fetched(mut bytes) => {
                bytes.truncate(part.end);
                bytes.drain(..part.start);
                Self::Fetched(bytes)
            }
        }
    }

    /// Its bytes as a part of the `opened` file.
    pub fn into_input(self, opened: &Input, stretch: Option<Stretch>) -> Input {
        match self {
            Self::Mapped(map, range, watch) => opened.with_source(Source::Mapped(map, range), watch, stretch),
            Self::Fetched(bytes) => opened.with_source(Source::Memory(bytes), FileWatch::default(), stretch),
        }
    }
}

struct Reader {
    store: Store,
    next: u64,
}

impl Read for Reader {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let end = self.store.size.min(self.next + buffer.len() as u64);
        let window = self.store.fetch(self.next..end)?;
        self.next = end;
        Read::read(&mut window.bytes(), buffer)
    }
}
