//! Delimited UTF-8 text, as the input layer hands it to the splitter.

mod stored;

use std::io::Read;

use serde::{Deserialize, Serialize};

pub use self::stored::FileText;
pub(crate) use self::stored::Stored;
use crate::frame::Frame;

/// How cells are separated and quoted. Both are ASCII, but in [`Dialect::JSON_LINES`]. They differ, and
/// are no line end.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Dialect {
    /// What separates cells.
    pub delimiter: u8,
    /// What quotes a cell.
    pub quote: u8,
}

impl Dialect {
    /// Makes each line of text one record of one cell, because UTF-8 has neither of its bytes.
    pub const JSON_LINES: Self = Self { delimiter: 0xfe, quote: 0xff };
}

impl Default for Dialect {
    fn default() -> Self {
        Self { delimiter: b',', quote: b'"' }
    }
}

/// The records of an input: the first byte starts line 0. They are not yet known to be valid UTF-8.
pub enum Source {
    /// A part of a regular file.
    File(FileText),
    /// A small file, read whole.
    Memory(Vec<u8>),
    /// Anything that can only be read from front to back.
    Stream(Box<dyn Read + Send>),
    /// A table whose cells need no splitting.
    Frame(Frame),
}
