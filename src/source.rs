//! Delimited UTF-8 text, as the input layer hands it to the splitter.

mod dialect;
mod stored;

use std::io::Read;

pub use self::dialect::Dialect;
pub use self::stored::FileText;
pub(crate) use self::stored::Stored;
use crate::frame::Frame;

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
