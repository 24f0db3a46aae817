//! Delimited text. A cell is decoded only when a rule reads it.

use std::cell::OnceCell;
use std::hint::select_unpredictable;
use std::ops::Range;

use shardpath_csv::index::{Index, unquote};
use shardpath_scalar::{text, window};
use shardpath_vm::{BATCH_ROWS, CellIndex, Column, Encoding, Lines, Mask, Rows, Scratch, Value};

/// Indexed text.
pub(crate) struct CsvLines<'s> {
    text: &'s str,
    index: &'s Index,
    encoding: Encoding,
    /// How lines are written, if not as they stand.
    output: Option<Encoding>,
    /// Whether numbers are told from text by their lack of quotes.
    quotes_text: bool,
    only_width: OnceCell<Option<usize>>,
}

impl<'s> CsvLines<'s> {
    pub(crate) fn new(
        text: &'s str,
        index: &'s Index,
        encoding: Encoding,
        output: Option<Encoding>,
        quotes_text: bool,
    ) -> Self {
        Self { text, index, encoding, output, quotes_text, only_width: OnceCell::new() }
    }

    /// The text between two separators, without the CR of a CRLF.
    #[inline(always)]
    fn between(&self, after: u32, before: u32) -> &'s str {
        self.without_return(as_it_stands(self.text.as_bytes(), [after, before]))
    }

    /// A CR outside quotes is itself a separator unless an LF follows. Only an unclosed quote can end in another.
    #[inline(always)]
    fn without_return(&self, raw: &'s str) -> &'s str {
        let is_last = raw.as_bytes().as_ptr_range().end == self.text.as_bytes().as_ptr_range().end;
        raw.strip_suffix('\r').filter(|_| !is_last).unwrap_or(raw)
    }

    /// Some neighbouring cells of a line, as they stand.
    #[inline(always)]
    fn raw(&self, line: usize, cells: Range<usize>) -> &'s str {
        assert!(!cells.is_empty(), "some cells are meant");
        self.index.note_reads(1);
        let [after, before] = self.index.around(line, cells);
        self.between(after, before)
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
            // An unclosed quote may hold most of a file.
            [_, inside @ ..] if self.index.has_unclosed_quote() && !inside.contains(&quote) => &raw[1..],
            _ => scratch.write(|out| unquote(raw, quote, out)),
        }
    }

    #[inline(always)]
    fn listed_width(&self, line: usize) -> usize {
        let ends = self.index.record_ends();
        (ends[line + 1] - ends[line]) as usize
    }

    /// Reads cells into `lane` as they stand, and gives the rows that lack theirs.
    #[inline(never)]
    fn read_lane(&self, first: usize, rows: &Mask, place: CellIndex, lane: &mut [&'s str; BATCH_ROWS]) -> Mask {
        let bytes = self.text.as_bytes();
        let cell = |around| as_it_stands(bytes, around);
        let ends = &self.index.record_ends()[first..];
        let (span, count) = (rows.first().unwrap_or(0)..rows.last().map_or(0, |last| last + 1), rows.count());
        self.index.note_reads(count);
        let is_dense = count * 4 > span.len() * 3;
        if let Some((width, index)) = self.only_width().filter(|_| is_dense).and_then(|w| Some((w, place.index(w)?))) {
            if let Some(bitmap) = self.index.bitmap() {
                let around = &mut [[0; 2]; BATCH_ROWS][..span.len()];
                bitmap.pick(self.index.record_ends(), first + span.start, index as u32, around);
                for (item, &around) in lane[span].iter_mut().zip(&*around) {
                    *item = cell(around);
                }
                return Mask::NONE;
            }
            // As 32 bits, the place needs no check for overflow.
            let (separators, mut at) = (self.index.separators(), ends[span.start] + index as u32);
            for item in &mut lane[span] {
                let before = separators[at as usize + 1];
                *item = cell([separators[at as usize], before]);
                at = at.wrapping_add(width as u32);
            }
            return Mask::NONE;
        }
        let mut lacking = Mask::NONE;
        rows.each(
            #[inline(always)]
            |row| match place.index((ends[row + 1] - ends[row]) as usize) {
                Some(index) => lane[row % BATCH_ROWS] = cell(self.index.around(first + row, index..index + 1)),
                None => lacking.set(row, true),
            },
        );
        lacking
    }

    /// Whether the cells at a place need neither unquoting nor trimming.
    fn are_bare(&self, place: CellIndex) -> bool {
        match (place, self.only_width().and_then(|width| Some((place.index(width)?, width)))) {
            (_, Some((index, width))) => self.index.is_bare(index, index + 1 == width),
            (CellIndex::FromStart(index), None) => self.index.is_bare(index, true),
            (CellIndex::FromEnd(_), None) => false,
        }
    }

    /// Turns cells as they stand into their contents. Which need work varies at random, so the cells are sieved by
    /// loops without a branch, each of which leaves few to the next.
    #[inline(never)]
    fn decode_lane<const TRIM: bool>(&self, rows: &Mask, lane: &mut [&'s str; BATCH_ROWS], scratch: &'s Scratch) {
        let (quote, has_plain_quoting) = (self.encoding.quote, self.index.has_plain_quoting());
        let left = rows.filter(|row| !is_bare::<TRIM>(lane[row % BATCH_ROWS], quote));
        let left = left.filter(|row| {
            let raw = &mut lane[row % BATCH_ROWS];
            let cell = self.without_return(raw);
            let is_quoted = matches!(*cell.as_bytes(), [first, .., last] if (first == quote) & (last == quote));
            // SAFETY: only two ASCII characters at its ends are cut off.
            let inside = unsafe { cell.get_unchecked(usize::from(is_quoted)..cell.len() - usize::from(is_quoted)) };
            let is_content = (has_plain_quoting || !window::has_any(inside.as_bytes(), [quote]))
                & (!TRIM || text::is_surely_stripped(inside.as_bytes()));
            *raw = select_unpredictable(is_content, inside, *raw);
            !is_content
        });
        left.each(|row| lane[row % BATCH_ROWS] = self.decode::<TRIM>(lane[row % BATCH_ROWS], scratch));
    }

    #[inline(always)]
    fn untrimmed(&self, line: usize, index: usize, scratch: &'s Scratch) -> &'s str {
        let raw = as_it_stands(self.text.as_bytes(), self.index.around(line, index..index + 1));
        if is_bare::<false>(raw, self.encoding.quote) { raw } else { self.decode::<false>(raw, scratch) }
    }

    /// The width of every line, if they have one.
    fn only_width(&self) -> Option<usize> {
        *self.only_width.get_or_init(|| self.width_of_all(0..self.count()))
    }

    fn width_of_all(&self, lines: Range<usize>) -> Option<usize> {
        let width = self.listed_width(lines.clone().next()?);
        let ends = &self.index.record_ends()[lines.start..=lines.end];
        let all_alike = ends.iter().zip(&ends[1..]).fold(true, |alike, (a, b)| alike & (b - a == width as u32));
        (all_alike && (width > 1 || self.blanks().is_empty())).then_some(width)
    }

    /// Writes cells in another encoding. Those that neither encoding would quote are copied together.
    fn recode(&self, output: Encoding, line: usize, cells: Range<usize>, scratch: &Scratch, out: &mut Vec<u8>) {
        if cells.is_empty() {
            return;
        }
        let (raw, input) = (self.raw(line, cells.clone()).as_bytes(), self.encoding);
        if input.delimiter == output.delimiter && !window::has_any(raw, [input.quote, output.quote]) {
            return window::push(raw, out);
        }
        for index in cells {
            output.write_text(self.content(self.raw(line, index..index + 1), scratch), out);
            out.push(output.delimiter);
        }
        out.pop();
    }

    #[inline(never)]
    fn decode<const TRIM: bool>(&self, raw: &'s str, scratch: &'s Scratch) -> &'s str {
        let content = self.content(self.without_return(raw), scratch);
        if TRIM { text::strip_any_script(content) } else { content }
    }
}

/// The text between two separators of its index, of which the earlier comes first.
#[inline(always)]
fn as_it_stands(text: &[u8], [after, before]: [u32; 2]) -> &str {
    // SAFETY: the separators of an index ascend, and are ASCII characters of its text, which is UTF-8, or its end.
    unsafe { str::from_utf8_unchecked(text.get_unchecked(after.wrapping_add(1) as usize..before as usize)) }
}

/// Whether a cell's ends tell that it is its own content.
#[inline(always)]
fn is_bare<const TRIM: bool>(cell: &str, quote: u8) -> bool {
    let is_edge = |byte: u8| if TRIM { byte.cast_signed() > 0x20 } else { byte != b'\r' };
    // An empty cell is looked at as a plain one, which spares a branch.
    let cell = select_unpredictable(cell.is_empty(), "x", cell).as_bytes();
    cell.first().zip(cell.last()).is_none_or(|(&a, &z)| is_edge(a) & is_edge(z) & (a != quote))
}

impl Lines for CsvLines<'_> {
    fn count(&self) -> usize {
        self.index.records()
    }

    fn blanks(&self) -> &[u32] {
        self.index.blank_records()
    }

    fn empty_rows(&self) -> &[u32] {
        self.index.empty_rows()
    }

    fn invalid_utf8(&self) -> &[u32] {
        self.index.invalid_utf8_records()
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
        self.text(line, index, scratch).into()
    }

    fn text<'a>(&'a self, line: usize, index: usize, scratch: &'a Scratch) -> Option<&'a str> {
        // Apart from the call that picks a cell, a listed one needs no registers saved.
        #[inline(never)]
        fn picked<'a>(lines: &'a CsvLines, line: usize, index: usize, scratch: &'a Scratch) -> Option<&'a str> {
            Some(lines.untrimmed(line, index, scratch))
        }
        self.index.note_reads(1);
        match self.index.bitmap() {
            None => Some(self.untrimmed(line, index, scratch)),
            Some(_) => picked(self, line, index, scratch),
        }
    }

    fn may_hold_numbers(&self) -> bool {
        self.quotes_text
    }

    fn holds_number(&self, line: usize, index: usize) -> bool {
        self.quotes_text && self.raw(line, index..index + 1).as_bytes().first() != Some(&self.encoding.quote)
    }

    fn encoding(&self) -> Encoding {
        self.output.unwrap_or(self.encoding)
    }

    fn input_encoding(&self) -> Encoding {
        self.encoding
    }

    fn read<'a>(
        &'a self,
        first: usize,
        rows: Rows,
        place: CellIndex,
        trim: bool,
        scratch: &'a Scratch,
        out: &mut Column<'a>,
    ) {
        let mut left;
        let mut rows = rows;
        if let Rows::Many(all) = rows
            && let Some(lane) = out.text_lane()
        {
            left = self.read_lane(first, all, place, lane);
            match trim {
                _ if self.are_bare(place) => {}
                true => self.decode_lane::<true>(&(*all & !left), lane, scratch),
                false => self.decode_lane::<false>(&(*all & !left), lane, scratch),
            }
            // A blank line has no cell, not an empty one.
            let blanks = self.blanks()[self.blanks().partition_point(|&line| (line as usize) < first)..].iter();
            let blanks = blanks.map(|&line| line as usize - first).take_while(|&row| row < BATCH_ROWS);
            blanks.for_each(|row| left.set(row, all.has(row)));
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
        self.only_width().or_else(|| self.width_of_all(first + rows.first()?..first + rows.last()? + 1))
    }

    #[inline]
    fn read_verbatim<'a>(
        &'a self,
        first: usize,
        rows: &Mask,
        cells: Range<usize>,
        lane: &mut [&'a str; BATCH_ROWS],
    ) -> bool {
        if self.output.is_none() {
            self.index.note_reads(rows.count());
            rows.each(
                #[inline(always)]
                |row| {
                    let [after, before] = self.index.around(first + row, cells.clone());
                    lane[row % BATCH_ROWS] = self.between(after, before);
                },
            );
        }
        self.output.is_none()
    }

    fn write_cells(&self, line: usize, cells: Range<usize>, scratch: &Scratch, out: &mut Vec<u8>) {
        match self.output {
            None => window::push(self.raw(line, cells).as_bytes(), out),
            Some(output) => self.recode(output, line, cells, scratch, out),
        }
    }
}
