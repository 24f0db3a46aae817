//! Writes lines as CSV. Cells that no rule changed are copied as they stand.

use std::ops::Range;

use shardpath_scalar::window;

use super::align::Aligned;
use super::edits::{CellSource, EditedLines};
use crate::column::Spot;
use crate::mask::each_bit;
use crate::{BATCH_ROWS, Column, Context, Mask, Scratch, Value};

/// How collected lines are written.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Encoding {
    /// What separates cells.
    pub delimiter: u8,
    /// What quotes a cell.
    pub quote: u8,
    /// What ends a line.
    pub line_end: &'static str,
}

impl Default for Encoding {
    fn default() -> Self {
        Self { delimiter: b',', quote: b'"', line_end: "\n" }
    }
}

impl Encoding {
    /// Writes a value as a cell, quoted if it must be. None is empty.
    #[inline(always)]
    pub fn write_cell(self, value: &Value, scratch: &Scratch, out: &mut Vec<u8>) {
        match value {
            Value::None => {}
            Value::Text(text) => self.write_text(text, out),
            other => self.write_printed(other, scratch, out),
        }
    }

    fn write_printed(self, value: &Value, scratch: &Scratch, out: &mut Vec<u8>) {
        self.write_text(scratch.write(|text| value.write(text)), out);
    }

    /// Writes text as a cell, quoted if it must be.
    #[inline(always)]
    pub fn write_text(self, text: &str, out: &mut Vec<u8>) {
        if window::has_any(text.as_bytes(), [self.delimiter, self.quote, b'\n', b'\r']) {
            self.write_quoted(text, out);
        } else {
            window::push(text.as_bytes(), out);
        }
    }

    /// As [`write_text`](Self::write_text), with no branch on whether a text without quotes needs them.
    #[inline(always)]
    fn write_varied_text(self, text: &str, out: &mut Vec<u8>) {
        let bytes = text.as_bytes();
        if window::has_any(bytes, [self.quote]) {
            return self.write_quoted(text, out);
        }
        let is_bare = usize::from(!window::has_any(bytes, [self.delimiter, b'\n', b'\r']));
        let quote = |out: &mut Vec<u8>| {
            out.push(self.quote);
            out.truncate(out.len() - is_bare);
        };
        quote(out);
        window::push(bytes, out);
        quote(out);
    }

    fn write_quoted(self, text: &str, out: &mut Vec<u8>) {
        out.push(self.quote);
        let (bytes, mut from) = (text.as_bytes(), 0);
        // The part after a quote starts with that quote again.
        let mut double = |at: usize| window::push(&bytes[std::mem::replace(&mut from, at)..=at], out);
        match window::places_of(bytes, self.quote) {
            Some(quotes) => each_bit(0, quotes, double),
            None => text.match_indices(char::from(self.quote)).for_each(|(at, _)| double(at)),
        }
        window::push(&bytes[from..], out);
        out.push(self.quote);
    }

    /// Ends a line of so many cells that began at `start`. One empty cell is quoted, or it would read as blank.
    #[inline]
    pub fn end_line(self, start: usize, cells: usize, out: &mut Vec<u8>) {
        if cells == 1 && out.len() == start {
            out.extend([self.quote; 2]);
        }
        for byte in self.line_end.bytes() {
            out.push(byte);
        }
    }
}

/// Fewer rows do not pay for their lanes, and more lanes leave the cache.
const FEWEST_BY_LANE: usize = BATCH_ROWS / 4;
const MAX_LANES: usize = 16;
/// Cells that are stored by column are far slower to write by the row.
const FEWEST_BY_COLUMN: usize = BATCH_ROWS / 32;
const MAX_COLUMNS: usize = 64;

/// The texts of one piece of each line.
struct PieceLane<'a> {
    texts: [&'a str; BATCH_ROWS],
    /// Whether they are cells of which some need quotes. Otherwise they are written as they stand.
    needs_quotes: bool,
}

fn write_lanes(rows: &Mask, lanes: &[PieceLane], encoding: Encoding, out: &mut Vec<u8>) {
    rows.each(|row| {
        for PieceLane { texts, needs_quotes } in lanes {
            match needs_quotes {
                true => encoding.write_varied_text(texts[row % BATCH_ROWS], out),
                false => window::push(texts[row % BATCH_ROWS].as_bytes(), out),
            }
            out.push(encoding.delimiter);
        }
        out.pop();
        window::push(encoding.line_end.as_bytes(), out);
    });
}

/// A part of a line to write.
enum LineSegment<'c, 'a> {
    Input(Range<usize>),
    Edited(&'c Column<'a>),
    Padding,
}

impl<'c, 'a> EditedLines<'c, 'a> {
    /// Writes the rows. `columns` lists the indexes of the cells to keep, or is [`Aligned`], or None for all.
    pub(crate) fn write(self, rows: &Mask, columns: &Column<'a>, out: &mut Vec<u8>) {
        let Context { lines, first, scratch, .. } = *self.context;
        let edited = self.iter().fold(Mask::NONE, |all, edit| all | *edit.rows) & *rows;
        let is_whole = edited.is_empty() && columns.uniform_value().is_some_and(|columns| columns.is_none());
        if is_whole && !lines.is_by_column() {
            return rows.each_run(|run| lines.write_lines(first + run.start..first + run.end, scratch, out));
        }
        let encoding = lines.encoding();
        let all_alike = columns.is_uniform()
            && lines.common_width(first, rows).is_some()
            && self.iter().all(|edit| edit.at.is_uniform() && (*rows & !*edit.rows).is_empty());
        let (mut pieces, mut cells, mut model) = (Vec::new(), 0, None);
        let fewest = if lines.is_by_column() { FEWEST_BY_COLUMN } else { FEWEST_BY_LANE };
        if let Some(row) = rows.first().filter(|_| all_alike && rows.count() >= fewest) {
            cells = self.lay_out(row, &columns.get(row), &mut pieces);
            // Other values are written as quickly by the row.
            let is_text = |piece: &LineSegment| !matches!(piece, LineSegment::Edited(values) if !values.has_texts() || values.is_uniform());
            if let Some(lanes) = (cells > 1 && pieces.iter().all(is_text)).then(|| self.lanes(rows, &pieces)).flatten()
            {
                return write_lanes(rows, &lanes, encoding, out);
            }
        }
        rows.each(|row| {
            if !model.is_some_and(|model| all_alike || self.are_alike(row, model, columns)) {
                cells = self.lay_out(row, &columns.get(row), &mut pieces);
                model = Some(row);
            }
            let start = out.len();
            for (place, piece) in pieces.iter().enumerate() {
                if place > 0 {
                    out.push(encoding.delimiter);
                }
                match piece {
                    LineSegment::Input(cells) => lines.write_cells(first + row, cells.clone(), scratch, out),
                    LineSegment::Edited(value) => {
                        encoding.write_cell(value.lend(row, &mut Spot::default()), scratch, out)
                    }
                    LineSegment::Padding => {}
                }
            }
            encoding.end_line(start, cells, out);
        });
    }

    /// The text of each piece for all rows, unless the pieces are many or the input's must be encoded. Edits must have
    /// lanes of text.
    fn lanes(self, rows: &Mask, pieces: &[LineSegment<'c, 'a>]) -> Option<Vec<PieceLane<'a>>> {
        let Context { lines, first, scratch, .. } = *self.context;
        let encoding = lines.encoding();
        let special = [encoding.delimiter, encoding.quote, b'\n', b'\r'];
        let any_special = |texts: &[&str; BATCH_ROWS]| {
            rows.iter().any(|row| window::has_any(texts[row % BATCH_ROWS].as_bytes(), special))
        };
        let most = if lines.is_by_column() { MAX_COLUMNS } else { MAX_LANES };
        let mut lanes = (pieces.len() <= most).then(|| Vec::with_capacity(pieces.len()))?;
        lanes.resize_with(pieces.len(), || PieceLane { texts: [""; BATCH_ROWS], needs_quotes: false });
        for (piece, PieceLane { texts, needs_quotes }) in pieces.iter().zip(&mut lanes) {
            match piece {
                LineSegment::Input(cells) if let Some(cells) = lines.cells(cells.start) => {
                    cells.read(first, rows, false, scratch, texts);
                    *needs_quotes = any_special(texts);
                }
                LineSegment::Input(cells) => lines.read_verbatim(first, rows, cells.clone(), texts).then_some(())?,
                LineSegment::Edited(values) => {
                    *texts = *values.text_of_each_row()?;
                    (*rows & values.odd).each(|row| {
                        texts[row] = Some(values.get(row))
                            .filter(|value| !value.is_none())
                            .map_or("", |value| self.context.text_of(&value));
                    });
                    *needs_quotes = any_special(texts);
                }
                LineSegment::Padding => {}
            }
        }
        Some(lanes)
    }

    /// Whether two rows consist of the same pieces.
    pub(super) fn are_alike(self, a: usize, b: usize, columns: &Column) -> bool {
        let place = |edit: &super::edits::EditOperands, row| edit.rows.has(row).then(|| edit.at.index(row));
        self.line(a).input_width() == self.line(b).input_width()
            && columns.lend(a, &mut Spot::default()).is_identical(columns.lend(b, &mut Spot::default()))
            && self.iter().all(|edit| place(&edit, a) == place(&edit, b))
    }

    /// Finds a row's pieces, and gives its number of cells.
    fn lay_out(self, row: usize, columns: &Value, pieces: &mut Vec<LineSegment<'c, 'a>>) -> usize {
        let line = self.line(row);
        let (width, joins) = (line.width(), !self.context.lines.is_by_column());
        pieces.clear();
        let mut add = |index: Option<usize>| match (
            index.filter(|&index| index < width).map(|index| line.origin(index)),
            pieces.last_mut(),
        ) {
            (Some(CellSource::Input(index)), Some(LineSegment::Input(cells))) if joins && cells.end == index => {
                cells.end += 1
            }
            (Some(CellSource::Input(index)), _) => pieces.push(LineSegment::Input(index..index + 1)),
            (Some(CellSource::Edit(number)), _) => pieces.push(LineSegment::Edited(self.get(number).value)),
            (None, _) => pieces.push(LineSegment::Padding),
        };
        if let Some(aligned) = columns.as_object::<Aligned>() {
            aligned.cells().for_each(add);
            return aligned.cells().len();
        }
        let Value::List(columns) = columns else {
            (0..width).map(Some).for_each(add);
            return width;
        };
        for column in columns.items() {
            add(if let Value::Int(index) = *column { index.try_into().ok() } else { None });
        }
        columns.items().len()
    }
}
