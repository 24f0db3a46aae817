//! The vectorised pass. All of it must inline into `dispatch!`, or it loses the CPU's features.

use fearless_simd::Simd;
use memchr::memchr2;

use super::bitmap::Bitmap;
use super::masks::{BLOCK, Oddities, STRETCH, positions, rank};
use super::needs_decoding::NeedsDecoding;
use super::{Index, RecordContent, offsets};
use crate::Dialect;

impl Index {
    /// Fills the cleared index.
    #[inline(always)]
    pub(super) fn scan<S: Simd>(&mut self, simd: S, text: &[u8], dialect: Dialect) {
        self.masks.restart();
        self.needs_decoding = if self.tracks_decoding { NeedsDecoding::new(text.len()) } else { NeedsDecoding::ALL };
        for start in (0..text.len()).step_by(STRETCH * BLOCK) {
            let rest = &text[start..];
            let oddities = self.masks.advance(simd, rest, dialect, &mut self.summary);
            let (first_record, first_cell) = (self.records() as u32, self.cells_ended());
            match &mut self.bitmap {
                Some(bitmap) => bitmap.append(start, &self.masks, &mut self.record_ends),
                None => offsets::append(simd, text, start, &self.masks, [&mut self.separators, &mut self.record_ends]),
            }
            if self.seeks_empty_rows || self.needs_decoding.wants_more() {
                self.masks.mark_spaces(simd, rest, dialect);
            }
            if self.seeks_empty_rows && self.masks.mark_empty_ends() {
                self.note_likely_empty_rows(first_record);
            }
            if self.needs_decoding.wants_more() && self.masks.mark_padded_edges() {
                self.needs_decoding.add(&self.masks, first_cell, &self.record_ends.as_slice()[first_record as usize..]);
            }
            if oddities.blank_records || oddities.text_after_closing {
                self.note_odd_records(text, start, first_record, first_cell, &oddities);
            }
            self.summary.non_ascii |= oddities.non_ascii;
            if oddities.non_ascii || self.utf8.is_within_character() {
                self.utf8.add(rest, &self.masks);
            }
        }
        self.finish(text);
        self.confirm_empty_rows(text, dialect);
    }

    /// How many separators have been found.
    #[inline(always)]
    fn cells_ended(&self) -> u32 {
        self.bitmap.as_ref().map_or(self.separators().len() as u32 - 1, Bitmap::count)
    }

    /// Lists the blank records and stray quotes of the stretch at `start`, which begins within `record` and `cell`.
    #[inline(always)]
    fn note_odd_records(&mut self, text: &[u8], start: usize, mut record: u32, mut cell: u32, oddities: &Oddities) {
        let masks = &self.masks;
        for block in masks.blocks() {
            let record_at = |at: usize| record + rank(masks.record_ends[block], 1 << at);
            self.blank_records.extend(positions(masks.blank_starts(block)).map(record_at));
            // Quotes are plain text from such a byte to the end of its cell, so no cell is searched twice.
            for at in positions(if oddities.text_after_closing { masks.text_after_closing(block) } else { 0 }) {
                let cell = cell + rank(masks.separators[block], 1 << at);
                let listed = || self.separators.as_slice()[cell as usize];
                let before_cell = self.bitmap.as_ref().map_or_else(listed, |bitmap| bitmap.separator(cell));
                let after_quotes = start + block * BLOCK + at;
                let spans_lines = memchr2(b'\n', b'\r', &text[before_cell.wrapping_add(1) as usize..after_quotes]);
                if spans_lines.is_some() && self.stray_quotes.last() != Some(&record_at(at)) {
                    self.stray_quotes.push(record_at(at));
                }
            }
            cell += masks.separators[block].count_ones();
            record += masks.record_ends[block].count_ones();
        }
    }

    /// For a stretch that begins within `record`.
    #[inline(always)]
    fn note_likely_empty_rows(&mut self, mut record: u32) {
        let masks = &self.masks;
        for block in masks.blocks() {
            let record_at = |at: usize| record + rank(masks.record_ends[block], 1 << at);
            self.empty_rows.extend(positions(masks.empty_ends[block]).map(record_at));
            record += masks.record_ends[block].count_ones();
        }
    }

    fn confirm_empty_rows(&mut self, text: &[u8], dialect: Dialect) {
        let mut rows = std::mem::take(&mut self.empty_rows);
        rows.extend((self.seeks_empty_rows && self.summary.missing_line_end).then(|| self.records() as u32 - 1));
        rows.retain(|&row| dialect.content(&text[self.record_span(text, row as usize)]) == RecordContent::EmptyRow);
        self.empty_rows = rows;
    }

    fn finish(&mut self, text: &[u8]) {
        let summary = &mut self.summary;
        summary.invalid_utf8 = !self.utf8.finish();
        summary.unclosed_quote = self.masks.is_inside_quotes();
        summary.missing_line_end = summary.unclosed_quote || text.last().is_some_and(|last| !b"\n\r".contains(last));
        let last_end = summary.missing_line_end.then_some(text.len() as u32);
        if last_end.is_some() {
            self.needs_decoding.mark(self.cells_ended() - self.record_ends()[self.records()]);
            self.record_ends.push(self.cells_ended() + 1);
        }
        match &mut self.bitmap {
            Some(bitmap) => bitmap.finish(last_end),
            None => last_end.into_iter().for_each(|end| self.separators.push(end)),
        }
    }
}
