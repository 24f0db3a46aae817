//! Finds the cells and records of delimited text in one vectorised pass, with the quoting of Python's `csv`.

mod bitmap;
mod cells;
mod content;
mod lossy;
mod masks;
mod needs_decoding;
mod offsets;
#[cfg(any(test, feature = "reference"))]
pub(crate) mod reference;
mod scan;
#[cfg(test)]
pub(crate) mod strategies;
#[cfg(test)]
mod tests;
mod utf8;
mod variant;

use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use fearless_simd::Level;

use self::bitmap::Bitmap;
pub use self::cells::{records, unquote};
pub use self::content::{Probe, RecordContent};
use self::masks::Masks;
use self::needs_decoding::NeedsDecoding;
use self::offsets::Offsets;
#[cfg(feature = "reference")]
pub use self::reference::check as check_against_reference;
use self::utf8::Utf8Check;
pub use self::variant::Variant;
use crate::Dialect;

/// Where the cells and records of a text are. Its buffers are reused from one text to the next.
///
/// With `sep` for [`separators`](Self::separators) and `ends` for [`record_ends`](Self::record_ends), record `r` has
/// `ends[r + 1] - ends[r]` cells, and its cell `c`, still quoted, is
/// `text[sep[ends[r] + c].wrapping_add(1)..sep[ends[r] + c + 1]]`.
#[derive(Debug)]
pub struct Index {
    separators: Offsets,
    /// If there is one, it has the separators in place of the list.
    bitmap: Option<Bitmap>,
    /// How many cells have been read.
    reads: AtomicUsize,
    needs_decoding: NeedsDecoding,
    /// Whether enough cells are read for it to pay to find those.
    tracks_decoding: bool,
    record_ends: Offsets,
    blank_records: Vec<u32>,
    empty_rows: Vec<u32>,
    seeks_empty_rows: bool,
    stray_quotes: Vec<u32>,
    invalid_utf8_records: Vec<u32>,
    summary: TextFeatures,
    masks: Masks,
    utf8: Utf8Check,
}

/// What is known of a text as a whole.
#[derive(Debug, Default, Clone, Copy, PartialEq, Eq)]
struct TextFeatures {
    non_ascii: bool,
    invalid_utf8: bool,
    quotes: bool,
    returns: bool,
    irregular_quoting: bool,
    unclosed_quote: bool,
    missing_line_end: bool,
    quoted_line_breaks: u32,
}

impl Default for Index {
    fn default() -> Self {
        Self {
            separators: Offsets::starting_with(u32::MAX),
            bitmap: None,
            reads: 0.into(),
            needs_decoding: NeedsDecoding::default(),
            tracks_decoding: true,
            record_ends: Offsets::starting_with(0),
            blank_records: Vec::new(),
            empty_rows: Vec::new(),
            seeks_empty_rows: false,
            stray_quotes: Vec::new(),
            invalid_utf8_records: Vec::new(),
            summary: TextFeatures::default(),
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
        self.bitmap.iter_mut().for_each(Bitmap::restart);
        (self.reads, self.needs_decoding) = Default::default();
        self.record_ends.restart();
        self.blank_records.clear();
        self.empty_rows.clear();
        self.stray_quotes.clear();
        self.invalid_utf8_records.clear();
        self.summary = TextFeatures::default();
    }

    /// Clears the index, and chooses the form that would have cost least for what was read of its text.
    ///
    /// A list of all separators is wasted on long lines of which few cells are read. Those are picked from a bitmap.
    pub fn adapt(&mut self) {
        /// Listing the separators of so many bytes takes as long as picking a cell, and as placing a record.
        const BYTES_PER_PICK: usize = 48;
        const BYTES_PER_RECORD: usize = 16;
        /// Searching so many bytes for padded edges takes as long as looking at those of a cell.
        const BYTES_PER_LOOK: usize = 44;
        if let records @ 1.. = self.records() {
            let (reads, bytes) = (*self.reads.get_mut(), self.end_before(records) as usize);
            let picks = reads * BYTES_PER_PICK + records * BYTES_PER_RECORD < bytes;
            self.bitmap = self.bitmap.take().or_else(|| Bitmap::new(Level::new())).filter(|_| picks);
            self.tracks_decoding = reads * BYTES_PER_LOOK > bytes;
        }
        self.clear();
    }

    /// Tells [`adapt`](Self::adapt) of cells that are read.
    #[inline(always)]
    pub fn note_reads(&self, cells: usize) {
        // One worker reads an index, so the sum needs no lock.
        self.reads.store(self.reads.load(Relaxed) + cells, Relaxed);
    }

    /// What stands in for [`separators`](Self::separators), if [`adapt`](Self::adapt) has chosen so.
    #[inline(always)]
    pub fn bitmap(&self) -> Option<&Bitmap> {
        self.bitmap.as_ref()
    }

    /// The separators before and after some neighbouring cells of a record, of which there is at least one.
    #[inline(always)]
    pub fn around(&self, record: usize, cells: Range<usize>) -> [u32; 2] {
        let first = self.record_ends()[record] as usize;
        match &self.bitmap {
            None => [self.separators()[first + cells.start], self.separators()[first + cells.end]],
            Some(bitmap) => bitmap.around(self.record_ends(), record, cells),
        }
    }

    /// The separator before a record.
    #[inline(always)]
    fn end_before(&self, record: usize) -> u32 {
        match &self.bitmap {
            None => self.separators()[self.record_ends()[record] as usize],
            Some(bitmap) => bitmap.line_ends()[record],
        }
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
        let (start, end) = (self.end_before(record).wrapping_add(1) as usize, self.end_before(record + 1) as usize);
        let ends_in_crlf = end < text.len() && text[start..end].ends_with(b"\r");
        start..end - usize::from(ends_in_crlf)
    }

    /// The records with no characters at all, ascending.
    #[inline]
    pub fn blank_records(&self) -> &[u32] {
        &self.blank_records
    }

    /// The records that have characters but only blank cells, ascending, if they are [sought](Self::seek_empty_rows).
    #[inline]
    pub fn empty_rows(&self) -> &[u32] {
        &self.empty_rows
    }

    /// Whether [`empty_rows`](Self::empty_rows) are listed.
    pub fn seeks_empty_rows(&self) -> bool {
        self.seeks_empty_rows
    }

    /// Says whether to list [`empty_rows`](Self::empty_rows) from now on.
    pub fn seek_empty_rows(&mut self, seeks: bool) {
        self.seeks_empty_rows = seeks;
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

    /// Whether each cell of a column, even trimmed, is known to be just the text between its separators. `may_be_last`
    /// says that a record may end with it.
    #[inline]
    pub fn is_bare(&self, column: usize, may_be_last: bool) -> bool {
        !(self.needs_decoding.has(column) || may_be_last && self.summary.returns)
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
