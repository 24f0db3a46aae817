//! Delimited text. A cell is decoded only when a rule reads it.

use std::ops::Range;

use memchr::memchr;
use shardpath_scalar::text;
use shardpath_vm::{Column, Encoding, Lines, Mask, Place, Rows, Scratch, Value};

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
                if self.index.has_plain_quoting() || *last == quote && memchr(quote, inside).is_none() =>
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

    /// Reads trimmed cells into `lane`, and gives the rows that are left. `find` picks a cell's first separator from
    /// those of its record.
    #[inline(always)]
    fn read_lane(
        &self,
        first: usize,
        rows: &Mask,
        find: impl Fn(u32, u32) -> u32,
        scratch: &'s Scratch,
        lane: &mut [&'s str; shardpath_vm::BATCH_ROWS],
    ) -> Mask {
        let (separators, ends) = (self.index.separators(), &self.index.record_ends()[first..]);
        let (bytes, quote, mut left) = (self.text.as_bytes(), self.encoding.quote, Mask::NONE);
        rows.each(|row| {
            let (start, end) = (ends[row], ends[row + 1]);
            let at = find(start, end);
            if !(start..end).contains(&at) {
                return left.set(row, true);
            }
            let (after, before) = (separators[at as usize], separators[at as usize + 1]);
            let cell = &bytes[after.wrapping_add(1) as usize..before as usize];
            let is_ink = |byte: u8| byte.cast_signed() > 0x20;
            lane[row % shardpath_vm::BATCH_ROWS] = match (cell.first(), cell.last()) {
                // SAFETY: the text is UTF-8, and the cell starts and ends with an ASCII character.
                (Some(&a), Some(&z)) if is_ink(a) & is_ink(z) & (a != quote) => unsafe {
                    str::from_utf8_unchecked(cell)
                },
                _ => text::strip(self.content(self.between(after, before), scratch)),
            };
        });
        left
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
        if let (Rows::Many(all), true) = (rows, trim)
            && let Some(lane) = out.text_lane()
        {
            let narrow = |index: usize| u32::try_from(index).unwrap_or(u32::MAX);
            left = match place {
                Place::FromStart(index) => {
                    self.read_lane(first, all, |start, _| start.saturating_add(narrow(index)), scratch, lane)
                }
                Place::FromEnd(distance) => {
                    self.read_lane(first, all, |_, end| (end - 1).wrapping_sub(narrow(distance)), scratch, lane)
                }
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
        out.extend_from_slice(self.raw(line, cells).as_bytes());
    }
}
