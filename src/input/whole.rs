//! The whole text of an input at once.

use std::io::{self, Read};
use std::mem;
use std::ops::{Deref, Range};

use memmap2::Mmap;

use super::refusal;
use crate::source::Source;
use crate::split::ReadError;

/// Text that has been found to be UTF-8.
pub(crate) struct WholeText(Store);

enum Store {
    Mapped(Mmap, Range<usize>),
    Memory(Vec<u8>),
}

impl WholeText {
    /// Reads a source of at most `limit` bytes. With a `stand_in`, the text is moved out and that is left in its
    /// place. Without one it is copied, and the source can still be read.
    pub(super) fn read(source: &mut Source, limit: usize, stand_in: Option<&[u8]>) -> io::Result<Self> {
        let store = match mem::replace(source, Source::Memory(stand_in.unwrap_or_default().into())) {
            Source::Mapped(map, range) => Store::Mapped(map, range),
            Source::Memory(bytes) => Store::Memory(bytes),
            Source::Stream(stream) => {
                let mut bytes = Vec::new();
                stream.take((limit as u64).saturating_add(1)).read_to_end(&mut bytes)?;
                Store::Memory(bytes)
            }
            Source::Frame(_) => return Err(refusal("the rules read a whole document, and a data frame is none")),
        };
        if store.bytes().len() > limit {
            return Err(refusal(format!(
                "the document is longer than {limit} bytes; --max-record-size raises this limit"
            )));
        }
        if stand_in.is_some() {
            return Self::checked(store);
        }
        let copy = Store::Memory(store.bytes().into());
        *source = match store {
            Store::Mapped(map, range) => Source::Mapped(map, range),
            Store::Memory(bytes) => Source::Memory(bytes),
        };
        Self::checked(copy)
    }

    fn checked(store: Store) -> io::Result<Self> {
        if let Err(error) = simdutf8::compat::from_utf8(store.bytes()) {
            let text_line = memchr::memchr_iter(b'\n', &store.bytes()[..error.valid_up_to()]).count() as u64 + 1;
            return Err(refusal(ReadError::InvalidUtf8 { text_line }.to_string()));
        }
        Ok(Self(store))
    }
}

impl Store {
    fn bytes(&self) -> &[u8] {
        match self {
            Self::Mapped(map, range) => &map[range.clone()],
            Self::Memory(bytes) => bytes,
        }
    }
}

impl Deref for WholeText {
    type Target = str;

    fn deref(&self) -> &str {
        // SAFETY: `checked` has found these bytes to be UTF-8. A mapping is trusted as far as it is for a shard's text.
        unsafe { str::from_utf8_unchecked(self.0.bytes()) }
    }
}
