//! Finds the end of a long record without holding it, as it may be all that follows a quote that is never closed.

use memchr::{memchr, memchr3};

use crate::Dialect;

/// Where more than this follows a quote that is never closed, it need not be read.
pub const LONG_RECORD: usize = 1 << 20;

/// How much of a text a record takes.
#[derive(Debug, PartialEq)]
pub enum RecordExtent {
    /// So many bytes, with its line end.
    Whole(usize),
    /// All of the text, in which a quote is never closed.
    Unclosed {
        /// The bytes up to and with the last opening quote.
        kept: usize,
        /// All bytes.
        length: usize,
    },
    /// More than the limit.
    TooLong,
}

/// Reads a text from the start of a record on, piece by piece.
pub struct RecordEnd {
    dialect: Dialect,
    limit: usize,
    length: usize,
    /// The length up to and with the quote that opened the latest quoted cell.
    opened: usize,
    state: QuoteState,
}

#[derive(Clone, Copy, PartialEq)]
enum QuoteState {
    CellStart,
    Unquoted,
    Quoted,
    AfterClosingQuote,
    AfterReturn,
    Ended,
}

impl RecordEnd {
    /// For a record of at most `limit` bytes.
    pub fn new(dialect: Dialect, limit: usize) -> Self {
        Self { dialect, limit, length: 0, opened: 0, state: QuoteState::CellStart }
    }

    /// Gives whether it has read enough.
    pub fn read(&mut self, mut piece: &[u8]) -> bool {
        let Dialect { delimiter, quote } = self.dialect;
        while let Some(&byte) = piece.first().filter(|_| self.state != QuoteState::Ended) {
            let (length, state) = match (self.state, byte) {
                (QuoteState::AfterReturn, _) => (usize::from(byte == b'\n'), QuoteState::Ended),
                (QuoteState::Quoted, _) => memchr(quote, piece)
                    .map_or((piece.len(), QuoteState::Quoted), |at| (at + 1, QuoteState::AfterClosingQuote)),
                (_, b'\n') => (1, QuoteState::Ended),
                (_, b'\r') => (1, QuoteState::AfterReturn),
                (QuoteState::CellStart, _) if byte == quote => {
                    self.opened = self.length + 1;
                    (1, QuoteState::Quoted)
                }
                (QuoteState::AfterClosingQuote, _) if byte == quote => (1, QuoteState::Quoted),
                _ => {
                    let last = memchr3(quote, b'\n', b'\r', &piece[1..]).unwrap_or(piece.len() - 1);
                    (last + 1, if piece[last] == delimiter { QuoteState::CellStart } else { QuoteState::Unquoted })
                }
            };
            (piece, self.length, self.state) = (&piece[length..], self.length + length, state);
        }
        self.state == QuoteState::Ended || self.is_too_long()
    }

    /// What it has found, once it has read enough or the text has ended. Unless it `may_cut`, any record is whole.
    pub fn finish(self, may_cut: bool) -> RecordExtent {
        let Self { length, opened: kept, .. } = self;
        match may_cut && self.state == QuoteState::Quoted && length - kept > LONG_RECORD {
            _ if self.is_too_long() => RecordExtent::TooLong,
            true if length > self.limit => RecordExtent::TooLong,
            true => RecordExtent::Unclosed { kept, length },
            false => RecordExtent::Whole(length),
        }
    }

    /// A line end does not count, and has at most two bytes.
    fn is_too_long(&self) -> bool {
        self.length.saturating_sub(2) > self.limit
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::index::reference::read;
    use crate::index::strategies::{awkward_text, seeded};

    proptest! {
        #![proptest_config(seeded(300))]

        #[test]
        fn ends_a_record_where_the_definition_does(text in awkward_text(40), size in 1..9usize) {
            let (text, mut end) = (text.as_bytes(), RecordEnd::new(Dialect::default(), usize::MAX));
            _ = text.chunks(size).any(|piece| end.read(piece));
            let expected = read(text, Dialect::default()).records.get(1).map_or(text.len(), |next| next.start);
            prop_assert_eq!(end.finish(true), RecordExtent::Whole(expected));
        }
    }
}
