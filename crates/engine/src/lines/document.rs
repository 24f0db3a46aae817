//! A JSON document as the only cell of one line. It is neither quoted nor split, unless the line is collected.

use shardpath_vm::{Encoding, Lines, Scratch, Value};

/// The text that the splitter is given in place of the document.
pub(super) const STAND_IN: &[u8] = b"0";

pub(super) struct DocumentLine<'s> {
    pub(super) text: &'s str,
    pub(super) encoding: Encoding,
}

impl Lines for DocumentLine<'_> {
    fn count(&self) -> usize {
        1
    }

    fn blanks(&self) -> &[u32] {
        &[]
    }

    fn width(&self, _: usize) -> usize {
        1
    }

    fn cell<'a>(&'a self, _: usize, _: usize, _: &'a Scratch) -> Value<'a> {
        self.text.into()
    }

    fn encoding(&self) -> Encoding {
        self.encoding
    }
}
