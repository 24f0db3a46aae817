//! A file of which any range can be read.

use std::io::{self, Read};
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use shardpath_csv::split::Stretch;
use shardpath_csv::{Source, Stored};
use shardpath_storage::{FileText, FileWatch, InputError, Location, changed, refusal};

use crate::Error;
use crate::input::Input;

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
    place: StorePlace,
}

#[derive(Clone)]
enum StorePlace {
    Local(FileText, FileWatch),
    Remote(Arc<dyn RandomAccess>),
}

impl Store {
    /// A regular file of this machine. `name` serves as for [`Data`](crate::input::Data).
    pub fn local(name: &str, path: &Path) -> Result<Self, Error> {
        let unreadable = |cause| InputError { name: name.into(), cause };
        let opened = Location::from(path).open().map_err(unreadable)?;
        let watch = FileWatch::new(name, &opened);
        let text = opened.text.ok_or_else(|| unreadable(refusal("it is not a regular file")))?;
        Ok(Self { name: name.into(), size: text.len() as u64, place: StorePlace::Local(text, watch) })
    }

    /// A file of `size` bytes. Each range is held in memory while it runs.
    pub fn remote(name: &str, size: u64, bytes: Arc<dyn RandomAccess>) -> Self {
        Self { name: name.into(), size, place: StorePlace::Remote(bytes) }
    }

    pub(super) fn name(&self) -> &str {
        &self.name
    }

    pub(super) fn size(&self) -> u64 {
        self.size
    }

    pub(super) fn read(&self, range: Range<u64>) -> Result<Vec<u8>, Error> {
        Ok(self.fetch(range).map_err(|cause| InputError { name: self.name.clone(), cause })?)
    }

    /// A stretch of the `opened` file. One of a local file is not held in memory.
    pub(super) fn input(&self, opened: &Input, stretch: Stretch) -> Result<Input, Error> {
        let (start, end) = (stretch.start.byte, stretch.end.byte);
        let (source, watch) = match &self.place {
            StorePlace::Local(text, watch) if end <= self.size => {
                (Source::File(text.part(start as usize..end as usize)), watch.clone())
            }
            _ => (Source::Memory(self.read(start..end)?), FileWatch::default()),
        };
        Ok(opened.with_source(source, watch, Some(stretch)))
    }

    /// Fails if a local file has changed, which voids what has been read of it.
    pub(super) fn check_unchanged(&self) -> Result<(), InputError> {
        if let StorePlace::Local(_, watch) = &self.place { watch.check_unchanged() } else { Ok(()) }
    }

    /// Reads the file from its start.
    pub(super) fn reader(&self) -> Box<dyn Read + Send> {
        Box::new(io::BufReader::with_capacity(READ_AHEAD, Reader { store: self.clone(), next: 0 }))
    }

    fn fetch(&self, range: Range<u64>) -> io::Result<Vec<u8>> {
        let (start, end) = (range.start as usize, range.end as usize);
        let bytes = match &self.place {
            _ if range.is_empty() => Some(Vec::new()),
            _ if range.end > self.size => None,
            StorePlace::Local(text, _) => Some(Stored::File(text).read(start..end)?.into_owned()),
            StorePlace::Remote(bytes) => Some(bytes.read(range)?).filter(|read| read.len() == end - start),
        };
        bytes.ok_or_else(|| changed("changed"))
    }
}

struct Reader {
    store: Store,
    next: u64,
}

impl Read for Reader {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let end = self.store.size.min(self.next + buffer.len() as u64);
        let bytes = self.store.fetch(self.next..end)?;
        self.next = end;
        Read::read(&mut &bytes[..], buffer)
    }
}
