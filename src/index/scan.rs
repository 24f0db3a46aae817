//! The vectorised pass. All of it must inline into `dispatch!`, or it loses the CPU's features.

use fearless_simd::prelude::*;
use fearless_simd::u8x64;
use memchr::memchr2;

use super::Index;
use super::offsets::{Appender, rank, write_positions, write_ranks};
use super::quoting::Quoting;
use crate::source::Dialect;

const BLOCK: usize = 64;
/// The bytes between two checks that the lists have room.
const STRETCH: usize = 64 * BLOCK;

/// Fills a cleared `index`.
#[inline(always)]
pub(super) fn scan<S: Simd>(simd: S, text: &[u8], dialect: Dialect, index: &mut Index) {
    let mut scanner = Scanner::new(simd, text, dialect);
    // A block peeks at the byte after it, so the last one is always scanned from a padded copy.
    let last_block = text.len().saturating_sub(1) / BLOCK * BLOCK;
    for start in (0..last_block).step_by(STRETCH) {
        let end = last_block.min(start + STRETCH);
        scanner.stretch(&text[start..=end], start, u64::MAX, index);
    }
    let tail = &text[last_block..];
    if !tail.is_empty() {
        let mut padded = [0; BLOCK + 1];
        padded[..tail.len()].copy_from_slice(tail);
        scanner.stretch(&padded, last_block, u64::MAX >> (BLOCK - tail.len()), index);
    }
    scanner.finish(index);
}

/// The state that is carried from block to block.
struct Scanner<'t, S: Simd> {
    simd: S,
    text: &'t [u8],
    dialect: Dialect,
    quoting: Quoting,
    /// 1 at the start of the text and after a delimiter, CR or LF.
    starts_cell: u64,
    /// 1 at the start of a record.
    starts_record: u64,
    /// The union of all the bytes.
    bytes_seen: u8x64<S>,
    quotes_seen: u64,
    irregular_quoting_seen: u64,
    quoted_line_breaks: u32,
}

/// The masks of a block, with its quotes resolved.
struct Block {
    separators: u64,
    record_ends: u64,
    blank_starts: u64,
    text_after_closing: u64,
}

impl<'t, S: Simd> Scanner<'t, S> {
    #[inline(always)]
    fn new(simd: S, text: &'t [u8], dialect: Dialect) -> Self {
        Self {
            simd,
            text,
            dialect,
            quoting: Quoting::OUTSIDE,
            starts_cell: 1,
            starts_record: 1,
            bytes_seen: u8x64::splat(simd, 0),
            quotes_seen: 0,
            irregular_quoting_seen: 0,
            quoted_line_breaks: 0,
        }
    }

    /// Scans whole blocks, followed by one byte to peek at, that are at `offset` in the text.
    #[inline(always)]
    fn stretch(&mut self, bytes: &[u8], offset: usize, valid: u64, index: &mut Index) {
        let mut separators = index.separators.appender(bytes.len());
        let mut record_ends = index.record_ends.appender(bytes.len());
        let mut base = offset as u32;
        let mut rest = bytes;
        while let Some(window) = rest.first_chunk::<{ BLOCK + 1 }>() {
            let block = self.classify(window, valid);
            write_positions(self.simd, block.separators, base, separators.room());
            write_ranks(self.simd, block.record_ends, block.separators, separators.len as u32, record_ends.room());
            if block.blank_starts | block.text_after_closing != 0 {
                std::hint::cold_path();
                let record = record_ends.len as u32 - 1;
                index
                    .blank_records
                    .extend(each_bit(block.blank_starts).map(|bit| record + rank(block.record_ends, bit)));
                note_stray_quotes(self.text, base, &block, &separators, record, &mut index.stray_quotes);
            }
            separators.len += block.separators.count_ones() as usize;
            record_ends.len += block.record_ends.count_ones() as usize;
            base += BLOCK as u32;
            rest = &rest[BLOCK..];
        }
        let (separators, record_ends) = (separators.len, record_ends.len);
        index.separators.set_len(separators);
        index.record_ends.set_len(record_ends);
    }

    #[inline(always)]
    fn classify(&mut self, window: &[u8; BLOCK + 1], valid: u64) -> Block {
        let bytes = u8x64::from_slice(self.simd, &window[..BLOCK]);
        self.bytes_seen |= bytes;
        // The padding is NUL, which a dialect may use too.
        let delimiters = bytes.simd_eq(self.dialect.delimiter).to_bitmask() & valid;
        let quotes = bytes.simd_eq(self.dialect.quote).to_bitmask() & valid;
        let line_feeds = bytes.simd_eq(b'\n').to_bitmask();
        let returns = bytes.simd_eq(b'\r').to_bitmask();

        let before_line_feeds = line_feeds >> 1 | u64::from(window[BLOCK] == b'\n') << 63;
        let mut record_ends = line_feeds | returns & !before_line_feeds;
        let mut separators = delimiters | record_ends;
        let cell_ends = delimiters | line_feeds | returns;
        let mut text_after_closing = 0;

        // Once a text has had a quote, every block comes this way: a branch on each block's own quotes mispredicts.
        self.quotes_seen |= quotes;
        if self.quotes_seen != 0 {
            let quoted = self.quoting.advance(quotes, cell_ends << 1 | self.starts_cell);
            let irregular = quoted.after_closing & !cell_ends & valid;
            self.irregular_quoting_seen |= irregular;
            text_after_closing = irregular & !quotes;
            self.quoted_line_breaks += (record_ends & quoted.inside).count_ones();
            record_ends &= !quoted.inside;
            separators &= !quoted.inside;
        }

        let blank_starts = (record_ends << 1 | self.starts_record) & (line_feeds | returns);
        self.starts_cell = cell_ends >> 63;
        self.starts_record = record_ends >> 63;
        Block { separators, record_ends, blank_starts, text_after_closing }
    }

    #[inline(always)]
    fn finish(self, index: &mut Index) {
        let unclosed_quote = self.quoting.is_inside();
        let missing_line_end = unclosed_quote || self.text.last().is_some_and(|last| !matches!(last, b'\n' | b'\r'));
        if missing_line_end {
            index.record_ends.push(index.separators().len() as u32);
            index.separators.push(self.text.len() as u32);
        }
        index.summary = super::Summary {
            non_ascii: !self.bytes_seen.reduce_max().is_ascii(),
            quotes: self.quotes_seen != 0,
            irregular_quoting: self.irregular_quoting_seen != 0,
            unclosed_quote,
            missing_line_end,
            quoted_line_breaks: self.quoted_line_breaks,
        };
    }
}

/// Lists the records of `block` in which text follows a quoted cell that spans lines. Quotes are plain text from there
/// to the end of the cell, so no cell is searched twice.
#[inline(always)]
fn note_stray_quotes(text: &[u8], base: u32, block: &Block, separators: &Appender, record: u32, found: &mut Vec<u32>) {
    for bit in each_bit(block.text_after_closing) {
        let separator_before = separators.storage[separators.len - 1 + rank(block.separators, bit) as usize];
        let quoted = &text[separator_before.wrapping_add(1) as usize..(base + bit.trailing_zeros()) as usize];
        let record = record + rank(block.record_ends, bit);
        if found.last() != Some(&record) && memchr2(b'\n', b'\r', quoted).is_some() {
            found.push(record);
        }
    }
}

/// Each set bit on its own, from the lowest.
#[inline(always)]
fn each_bit(mut bits: u64) -> impl Iterator<Item = u64> {
    std::iter::from_fn(move || {
        let lowest = bits & bits.wrapping_neg();
        bits ^= lowest;
        (lowest != 0).then_some(lowest)
    })
}
