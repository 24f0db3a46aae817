//! A file that is open for reading.

use std::io::{self, Read};
use std::sync::Arc;

use crate::FileText;

/// Bytes that can only be read from front to back.
pub type ByteStream = Box<dyn Read + Send>;

/// One revision of a file, of which several threads may read any ranges at once.
pub trait Snapshot: Send + Sync {
    /// Its bytes.
    fn size(&self) -> u64;

    /// Fills `buffer` from `start` on. That range is not empty, and lies within the size.
    fn read_at(&self, start: u64, buffer: &mut [u8]) -> io::Result<()>;

    /// Fails if reads may have given bytes of another revision. A back end that refuses such reads need not look.
    fn check_unchanged(&self) -> io::Result<()> {
        Ok(())
    }
}

impl Snapshot for Vec<u8> {
    fn size(&self) -> u64 {
        self.len() as u64
    }

    fn read_at(&self, start: u64, buffer: &mut [u8]) -> io::Result<()> {
        self.get(start as usize..).unwrap_or_default().read_exact(buffer)
    }
}

/// What [`Storage::open`](crate::Storage::open) gives.
pub struct OpenFile {
    /// All that there is to read.
    pub stream: ByteStream,
    /// The whole file, if it is a regular one.
    pub text: Option<FileText>,
    /// Whether the stream lacks the start of that, as standard input does once another program has read from it.
    pub is_partly_read: bool,
}

impl OpenFile {
    /// The stream, less its first bytes.
    pub(crate) fn skip(mut self, length: u64) -> io::Result<ByteStream> {
        match self.text.filter(|_| length > 0) {
            Some(text) => Ok(Box::new(text.part(text.len().min(length as usize)..text.len()))),
            None => io::copy(&mut self.stream.by_ref().take(length), &mut io::sink()).map(|_| self.stream),
        }
    }
}

impl From<Arc<dyn Snapshot>> for OpenFile {
    fn from(snapshot: Arc<dyn Snapshot>) -> Self {
        let text = FileText::from(snapshot);
        Self { stream: Box::new(text.clone()), text: Some(text), is_partly_read: false }
    }
}
