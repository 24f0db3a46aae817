//! A file of which any range can be read.

use std::io::{BufReader, Read};
use std::ops::Range;
use std::sync::Arc;

use shardpath_csv::split::Stretch;
use shardpath_csv::{Source, Stored};
use shardpath_storage::{FileText, FileWatch, InputError, Location, OpenFile, Snapshot, changed, refusal};

use crate::Error;
use crate::input::Input;

/// The least that is fetched while the start of a file is looked at. Each fetch may be a request over a network.
const READ_AHEAD: usize = 128 << 10;

/// A file of which any range can be read.
#[derive(Clone)]
pub struct RangeReader {
    name: String,
    text: FileText,
    watch: FileWatch,
    /// Whether a range is fetched at once, and held in memory while it runs.
    is_remote: bool,
}

impl RangeReader {
    /// A regular file, at a path or any other location. `name` serves as for [`Data`](crate::input::Data).
    pub fn open(name: &str, file: impl Into<Location>) -> Result<Self, Error> {
        let file = file.into();
        let unreadable = |cause| InputError { name: name.into(), cause };
        let opened = file.open().map_err(unreadable)?;
        let watch = FileWatch::new(name, &opened);
        let text = opened.text.ok_or_else(|| unreadable(refusal("it is not a regular file")))?;
        Ok(Self { name: name.into(), text, watch, is_remote: file.local_path().is_none() })
    }

    /// A file that the caller fetches the ranges of.
    pub fn remote(name: &str, file: Arc<dyn Snapshot>) -> Self {
        let watch = FileWatch::new(name, &OpenFile::from(file.clone()));
        Self { name: name.into(), text: file.into(), watch, is_remote: true }
    }

    pub(super) fn name(&self) -> &str {
        &self.name
    }

    pub(super) fn size(&self) -> u64 {
        self.text.len() as u64
    }

    pub(super) fn read(&self, range: Range<u64>) -> Result<Vec<u8>, Error> {
        let bytes = match range.start as usize..range.end as usize {
            range if range.is_empty() => return Ok(Vec::new()),
            range if range.end > self.text.len() => Err(changed("changed")),
            range => Stored::File(&self.text).read(range),
        };
        Ok(bytes.map_err(|cause| InputError { name: self.name.clone(), cause })?.into_owned())
    }

    /// A stretch of the `opened` file.
    pub(super) fn input(&self, opened: &Input, stretch: Stretch) -> Result<Input, Error> {
        let (start, end) = (stretch.start.byte, stretch.end.byte);
        let (source, watch) = match self.is_remote || end > self.size() {
            true => (Source::Memory(self.read(start..end)?), FileWatch::default()),
            false => (Source::File(self.text.part(start as usize..end as usize)), self.watch.clone()),
        };
        Ok(opened.with_source(source, watch, Some(stretch)))
    }

    /// Fails if the file has changed, which voids what has been read of it.
    pub(super) fn check_unchanged(&self) -> Result<(), InputError> {
        self.watch.check_unchanged()
    }

    /// Reads the file from its start.
    pub(super) fn stream(&self) -> Box<dyn Read + Send> {
        Box::new(BufReader::with_capacity(READ_AHEAD, self.text.clone()))
    }
}
