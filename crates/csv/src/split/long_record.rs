//! Finds the end of a long record without holding it, as it may be all that follows a quote that is never closed.

use memchr::{memchr, memchr3};

use crate::Dialect;

/// Where more than this follows a quote that is never closed, it need not be read.
pub const LONG_RECORD: usize = 1 << 20;

/// How much of a text a record takes.
#[derive(Debug, PartialEq)]
pub enum Extent {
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
    state: State,
}

#[derive(Clone, Copy, PartialEq)]
enum State {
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
        Self { dialect, limit, length: 0, opened: 0, state: State::CellStart }
    }

    /// Gives whether it has read enough.
    pub fn read(&mut self, mut piece: &[u8]) -> bool {
        let Dialect { delimiter, quote } = self.dialect;
        while let Some(&byte) = piece.first().filter(|_| self.state != State::Ended) {
            let (length, state) = match (self.state, byte) {
                (State::AfterReturn, _) => (usize::from(byte == b'\n'), State::Ended),
                (State::Quoted, _) => {
                    memchr(quote, piece).map_or((piece.len(), State::Quoted), |at| (at + 1, State::AfterClosingQuote))
                }
                (_, b'\n') => (1, State::Ended),
                (_, b'\r') => (1, State::AfterReturn),
                (State::CellStart, _) if byte == quote => {
                    self.opened = self.length + 1;
                    (1, State::Quoted)
                }
                (State::AfterClosingQuote, _) if byte == quote => (1, State::Quoted),
                _ => {
                    let last = memchr3(quote, b'\n', b'\r', &piece[1..]).unwrap_or(piece.len() - 1);
                    (last + 1, if piece[last] == delimiter { State::CellStart } else { State::Unquoted })
                }
            };
            (piece, self.length, self.state) = (&piece[length..], self.length + length, state);
        }
        self.state == State::Ended || self.is_too_long()
    }

    /// What it has found, once it has read enough or the text has ended. Unless it `may_cut`, any record is whole.
    pub fn finish(self, may_cut: bool) -> Extent {
        let Self { length, opened: kept, .. } = self;
        match may_cut && self.state == State::Quoted && length - kept > LONG_RECORD {
            _ if self.is_too_long() => Extent::TooLong,
            true if length > self.limit => Extent::TooLong,
            true => Extent::Unclosed { kept, length },
            false => Extent::Whole(length),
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
            prop_assert_eq!(end.finish(true), Extent::Whole(expected));
        }
    }
}
