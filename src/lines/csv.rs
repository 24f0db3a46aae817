//! Delimited text. A cell is decoded only when a rule reads it.

use std::ops::Range;

use shardpath_scalar::{text, window};
use shardpath_vm::{BATCH_ROWS, Column, Encoding, Lines, Mask, Place, Rows, Scratch, Value};

use crate::index::{Index, unquote};

/// Indexed text.
#[derive(Clone, Copy)]
pub(crate) struct CsvLines<'s> {
    text: &'s str,
    index: &'s Index,
    encoding: Encoding,
}

impl<'s> CsvLines<'s> {
    pub(crate) fn new(text: &'s str, index: &'s Index, encoding: Encoding) -> Self {
        Self { text, index, encoding }
    }

    /// The text between two separators, without the CR of a CRLF.
    #[inline(always)]
    fn between(&self, after: u32, before: u32) -> &'s str {
        let raw = &self.text[after.wrapping_add(1) as usize..before as usize];
        // A CR outside quotes is itself a separator unless an LF follows. Only an unclosed quote can end in another.
        raw.strip_suffix('\r').filter(|_| (before as usize) < self.text.len()).unwrap_or(raw)
    }

    /// Some neighbouring cells of a line, as they stand.
    #[inline(always)]
    fn raw(&self, line: usize, cells: Range<usize>) -> &'s str {
        let (separators, first) = (self.index.separators(), self.index.record_ends()[line] as usize);
        self.between(separators[first + cells.start], separators[first + cells.end])
    }

    #[inline(always)]
    fn content(&self, raw: &'s str, scratch: &'s Scratch) -> &'s str {
        let quote = self.encoding.quote;
        match raw.as_bytes() {
            [first, ..] if *first != quote => raw,
            [] => raw,
            [_, inside @ .., last]
                if self.index.has_plain_quoting() || *last == quote && !window::has_any(inside, [quote]) =>
            {
                &raw[1..raw.len() - 1]
            }
            _ => scratch.write(|out| unquote(raw, quote, out)),
        }
    }

    #[inline(always)]
    fn listed_width(&self, line: usize) -> usize {
        let ends = self.index.record_ends();
        (ends[line + 1] - ends[line]) as usize
    }

    /// Reads cells into `lane`, and gives the rows that lack theirs. `find` picks a cell's first separator from the
    /// range of its record's.
    #[inline(always)]
    fn read_lane<const TRIM: bool>(
        &self,
        first: usize,
        rows: &Mask,
        find: impl Fn(usize, usize) -> usize,
        scratch: &'s Scratch,
        lane: &mut [&'s str; BATCH_ROWS],
    ) -> Mask {
        let (separators, ends) = (self.index.separators(), &self.index.record_ends()[first..]);
        let (bytes, quote, mut lacking) = (self.text.as_bytes(), self.encoding.quote, Mask::NONE);
        let (plain_quoting, length) = (self.index.has_plain_quoting(), bytes.len());
        // Whether a byte can end a cell that needs no more work: not the CR of a CRLF, nor maybe a space.
        let is_edge = |byte: u8| if TRIM { byte.cast_signed() > 0x20 } else { byte != b'\r' };
        let mut read = |row: usize, start: u32, end: u32, cell: &mut &'s str| {
            let at = find(start as usize, end as usize);
            if at < start as usize || at >= end as usize {
                return lacking.set(row, true);
            }
            // SAFETY: a record's end is an index of a separator, and `at` is below it.
            let (after, before) = unsafe { (*separators.get_unchecked(at), *separators.get_unchecked(at + 1)) };
            // SAFETY: separators ascend, and lie within the text or at its end.
            let raw = unsafe { bytes.get_unchecked(after.wrapping_add(1) as usize..before as usize) };
            let raw = match raw {
                [line @ .., b'\r'] if (before as usize) < length => line,
                _ => raw,
            };
            let inside = match raw {
                [a, inside @ .., _] if *a == quote && plain_quoting => inside,
                _ => raw,
            };
            *cell = match (inside.first(), inside.last()) {
                // SAFETY: the text is UTF-8, and was only cut next to ASCII characters.
                (Some(&a), Some(&z)) if is_edge(a) & is_edge(z) & (a != quote) => unsafe {
                    str::from_utf8_unchecked(inside)
                },
                (None, _) => "",
                _ => self.decode::<TRIM>(after, before, scratch),
            };
        };
        let span = rows.first().unwrap_or(0)..rows.last().map_or(0, |last| last + 1);
        if rows.count() * 4 > span.len() * 3 {
            let records = ends[span.start..].windows(2).zip(&mut lane[span.clone()]);
            records.zip(span).for_each(|((record, cell), row)| read(row, record[0], record[1], cell));
        } else {
            rows.each(|row| read(row, ends[row], ends[row + 1], &mut lane[row % BATCH_ROWS]));
        }
        lacking & *rows
    }

    #[inline(never)]
    fn decode<const TRIM: bool>(&self, after: u32, before: u32, scratch: &'s Scratch) -> &'s str {
        let content = self.content(self.between(after, before), scratch);
        if TRIM { text::strip(content) } else { content }
    }
}

impl Lines for CsvLines<'_> {
    fn count(&self) -> usize {
        self.index.records()
    }

    fn blanks(&self) -> &[u32] {
        self.index.blank_records()
    }

    fn mended(&self) -> &[u32] {
        self.index.mended_records()
    }

    #[inline]
    fn width(&self, line: usize) -> usize {
        match self.listed_width(line) {
            1 if self.raw(line, 0..1).is_empty() => 0,
            width => width,
        }
    }

    #[inline]
    fn cell<'a>(&'a self, line: usize, index: usize, scratch: &'a Scratch) -> Value<'a> {
        self.content(self.raw(line, index..index + 1), scratch).into()
    }

    fn encoding(&self) -> Encoding {
        self.encoding
    }

    fn read<'a>(
        &'a self,
        first: usize,
        rows: Rows,
        place: Place,
        trim: bool,
        scratch: &'a Scratch,
        out: &mut Column<'a>,
    ) {
        let left;
        let mut rows = rows;
        if let Rows::Many(all) = rows
            && let Some(lane) = out.text_lane()
        {
            let from_start = |index: usize| move |start: usize, _| start + index.min(u32::MAX as usize);
            let from_end = |distance: usize| move |_, end: usize| (end - 1).wrapping_sub(distance);
            left = match (place, trim) {
                (Place::FromStart(index), true) => self.read_lane::<true>(first, all, from_start(index), scratch, lane),
                (Place::FromStart(index), false) => {
                    self.read_lane::<false>(first, all, from_start(index), scratch, lane)
                }
                (Place::FromEnd(distance), true) => {
                    self.read_lane::<true>(first, all, from_end(distance), scratch, lane)
                }
                (Place::FromEnd(_), false) => *all,
            };
            rows = Rows::Many(&left);
        }
        rows.each(|row| {
            let cell = place.index(self.width(first + row)).map(|index| {
                let cell = self.content(self.raw(first + row, index..index + 1), scratch);
                if trim { text::strip(cell) } else { cell }
            });
            out.set(row, cell.into());
        });
    }

    fn common_width(&self, first: usize, rows: &Mask) -> Option<usize> {
        let (from, to) = (first + rows.first()?, first + rows.last()?);
        let width = self.listed_width(from);
        let ends = &self.index.record_ends()[from..=to + 1];
        let all_alike = ends.iter().zip(&ends[1..]).fold(true, |alike, (a, b)| alike & (b - a == width as u32));
        (all_alike && (width > 1 || self.blanks().is_empty())).then_some(width)
    }

    #[inline]
    fn write_cells(&self, line: usize, cells: Range<usize>, _: &Scratch, out: &mut Vec<u8>) {
        window::push(self.raw(line, cells).as_bytes(), out);
    }
}
