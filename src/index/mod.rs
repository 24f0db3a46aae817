//! Finds the cells and records of delimited text in one vectorised pass, with the quoting of Python's `csv`.

mod cells;
mod masks;
mod mend;
mod offsets;
#[cfg(any(test, fuzzing))]
pub(crate) mod reference;
mod scan;
#[cfg(test)]
mod tests;
mod utf8;

use std::ops::Range;

use fearless_simd::Level;

pub use self::cells::{records, unquote};
use self::masks::Masks;
use self::offsets::Offsets;
use self::utf8::Utf8Check;
use crate::source::Dialect;

/// Where the cells and records of a text are. Its buffers are reused from one text to the next.
///
/// With `sep` for [`separators`](Self::separators) and `ends` for [`record_ends`](Self::record_ends), record `r` has
/// `ends[r + 1] - ends[r]` cells, and its cell `c`, still quoted, is
/// `text[sep[ends[r] + c].wrapping_add(1)..sep[ends[r] + c + 1]]`.
#[derive(Debug)]
pub struct Index {
    separators: Offsets,
    record_ends: Offsets,
    blank_records: Vec<u32>,
    stray_quotes: Vec<u32>,
    mended_records: Vec<u32>,
    summary: Summary,
    masks: Masks,
    utf8: Utf8Check,
}

/// What is known of a text as a whole.
#[derive(Debug, Default, Clone, Copy, PartialEq, Eq)]
struct Summary {
    non_ascii: bool,
    invalid_utf8: bool,
    quotes: bool,
    returns: bool,
    /// There is a quote, or a cell starts or ends with a control, a space or what is not ASCII.
    cells_need_work: bool,
    irregular_quoting: bool,
    unclosed_quote: bool,
    missing_line_end: bool,
    quoted_line_breaks: u32,
}

impl Default for Index {
    fn default() -> Self {
        Self {
            separators: Offsets::starting_with(u32::MAX),
            record_ends: Offsets::starting_with(0),
            blank_records: Vec::new(),
            stray_quotes: Vec::new(),
            mended_records: Vec::new(),
            summary: Summary::default(),
            masks: Masks::default(),
            utf8: Utf8Check::default(),
        }
    }
}

impl Index {
    /// The longest text whose offsets, and their count, fit in 32 bits.
    pub const MAX_TEXT: usize = u32::MAX as usize - 128;

    /// Replaces the index with that of `text`, which starts on a record boundary.
    ///
    /// # Panics
    /// If `text` is longer than [`MAX_TEXT`](Self::MAX_TEXT).
    pub fn build(&mut self, text: &[u8], dialect: Dialect) {
        self.build_at(Level::new(), text, dialect);
    }

    fn build_at(&mut self, level: Level, text: &[u8], dialect: Dialect) {
        assert!(text.len() <= Self::MAX_TEXT, "the text is too long for 32-bit offsets");
        self.clear();
        fearless_simd::dispatch!(level, simd => self.scan(simd, text, dialect));
    }

    /// Makes this the index of an empty text.
    pub fn clear(&mut self) {
        self.separators.restart();
        self.record_ends.restart();
        self.blank_records.clear();
        self.stray_quotes.clear();
        self.mended_records.clear();
        self.summary = Summary::default();
    }

    /// `u32::MAX`, then the offset of every unquoted delimiter and record end.
    ///
    /// Of a CRLF only the LF is listed. A last record without a line end ends at the length of the text.
    #[inline]
    pub fn separators(&self) -> &[u32] {
        self.separators.as_slice()
    }

    /// 0, then the place in [`separators`](Self::separators) of each record's end.
    #[inline]
    pub fn record_ends(&self) -> &[u32] {
        self.record_ends.as_slice()
    }

    /// How many records there are, blank ones included.
    #[inline]
    pub fn records(&self) -> usize {
        self.record_ends().len() - 1
    }

    /// Where a record is in the indexed `text`, without its line end.
    #[inline]
    pub fn record_span(&self, text: &[u8], record: usize) -> Range<usize> {
        let end_of = |record: usize| self.separators()[self.record_ends()[record] as usize];
        let (start, end) = (end_of(record).wrapping_add(1) as usize, end_of(record + 1) as usize);
        let ends_in_crlf = end < text.len() && text[start..end].ends_with(b"\r");
        start..end - usize::from(ends_in_crlf)
    }

    /// The records with no characters at all, ascending.
    #[inline]
    pub fn blank_records(&self) -> &[u32] {
        &self.blank_records
    }

    /// The records with a quoted cell that spans lines and has text after its closing quote, ascending.
    #[inline]
    pub fn stray_quotes(&self) -> &[u32] {
        &self.stray_quotes
    }

    /// Whether every byte is ASCII.
    #[inline]
    pub fn is_ascii(&self) -> bool {
        !self.summary.non_ascii
    }

    /// Whether the text is valid UTF-8.
    #[inline]
    pub fn is_utf8(&self) -> bool {
        !self.summary.invalid_utf8
    }

    /// Whether the quote character occurs at all, even as plain text.
    #[inline]
    pub fn has_quotes(&self) -> bool {
        self.summary.quotes
    }

    /// Whether every cell, even trimmed, is just the text between its separators. The last of a record may differ in
    /// that, so the answer is for those if they are `last`, and else for the others.
    #[inline]
    pub fn has_bare_cells(&self, last: bool) -> bool {
        !(self.summary.cells_need_work || last && self.summary.returns)
    }

    /// Whether a cell that starts with a quote is simply its inside: no quote is doubled, unclosed or followed by text.
    #[inline]
    pub fn has_plain_quoting(&self) -> bool {
        !self.summary.irregular_quoting && !self.summary.unclosed_quote
    }

    /// Whether the text ends inside quotes. Its last record then runs to the end, line breaks included.
    #[inline]
    pub fn has_unclosed_quote(&self) -> bool {
        self.summary.unclosed_quote
    }

    /// How many line breaks (LF, CRLF or a lone CR) are inside quotes.
    #[inline]
    pub fn quoted_line_breaks(&self) -> u32 {
        self.summary.quoted_line_breaks
    }

    /// How many line breaks there are, inside quotes or not.
    #[inline]
    pub fn line_breaks(&self) -> usize {
        self.records() - usize::from(self.summary.missing_line_end) + self.quoted_line_breaks() as usize
    }
}
