//! The lines of a shard, as they were read and as the rules edit them.

pub mod align;
mod compose;
mod edits;
mod encode;

use std::ops::Range;

pub(crate) use compose::compose;
pub use edits::EditList;
pub(crate) use edits::{CellSource, EditedLine, EditedLines};
pub use encode::Encoding;

use crate::{BATCH_ROWS, Cells, Column, Headers, Mask, Rows, Scratch, Value};

/// Which cell of a line.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum CellIndex {
    /// By its index.
    FromStart(usize),
    /// By its distance from the line's last cell.
    FromEnd(usize),
}

impl CellIndex {
    /// An index below zero counts from the end, from -1.
    #[inline(always)]
    pub(crate) fn of_index(index: i64) -> Self {
        if index < 0 { Self::FromEnd(!index as usize) } else { Self::FromStart(index as usize) }
    }

    /// The cell's index in a line of `width` cells, if the line has it.
    #[inline(always)]
    pub fn index(self, width: usize) -> Option<usize> {
        match self {
            Self::FromStart(index) => (index < width).then_some(index),
            Self::FromEnd(distance) => width.checked_sub(distance)?.checked_sub(1),
        }
    }
}

/// The records of a shard, in any format. A batch is the lines from `first` on, and its rows count from there.
pub trait Lines {
    /// How many lines there are, blank ones included.
    fn count(&self) -> usize;

    /// The blank lines, in order.
    fn blanks(&self) -> &[u32];

    /// The lines that have cells, all of them blank, in order. Some rules take them for blank lines.
    fn empty_rows(&self) -> &[u32] {
        &[]
    }

    /// The lines in which U+FFFD stands for bytes that were not text, in order.
    fn invalid_utf8(&self) -> &[u32] {
        &[]
    }

    /// How many cells a line has. A blank line has none.
    fn width(&self, line: usize) -> usize;

    /// A cell that the line has, untrimmed.
    fn cell<'a>(&'a self, line: usize, index: usize, scratch: &'a Scratch) -> Value<'a>;

    /// The same, where all cells are text. Unlike a value, it comes back in registers.
    fn text<'a>(&'a self, _line: usize, _index: usize, _scratch: &'a Scratch) -> Option<&'a str> {
        None
    }

    /// Whether all lines have the same columns, each of which holds one type and has its [`cells`](Self::cells).
    fn is_by_column(&self) -> bool {
        false
    }

    /// The cells of a column that all lines have, from line 0 on, if they are stored together.
    fn cells(&self, _index: usize) -> Option<&dyn Cells> {
        None
    }

    /// Whether the format tells numbers from text.
    fn may_hold_numbers(&self) -> bool {
        false
    }

    /// Whether a cell that the line has is a number in its file, so that a point in it is a decimal point.
    /// It does not matter what this says of a cell without a point or a comma.
    fn holds_number(&self, _line: usize, _index: usize) -> bool {
        false
    }

    /// A cell that the line has as the JSON that it is, if lines are JSON.
    fn json(&self, _line: usize, _index: usize) -> Option<&str> {
        None
    }

    /// How collected lines are written.
    fn encoding(&self) -> Encoding;

    /// How the lines were written in the input.
    fn input_encoding(&self) -> Encoding {
        self.encoding()
    }

    /// Writes one cell of each row into `out`, or None where the line lacks it.
    fn read<'a>(
        &'a self,
        first: usize,
        rows: Rows,
        place: CellIndex,
        trim: bool,
        scratch: &'a Scratch,
        out: &mut Column<'a>,
    ) {
        rows.each(|row| {
            let cell = place.index(self.width(first + row)).map(|index| self.cell(first + row, index, scratch));
            match cell.into() {
                cell if trim => crate::lift::Ret::store(cell, out, row),
                cell => out.set(row, cell),
            }
        });
    }

    /// The width of all these rows, if they have one.
    fn common_width(&self, first: usize, rows: &Mask) -> Option<usize> {
        let width = self.width(first + rows.first()?);
        let mut common = true;
        rows.each(|row| common &= self.width(first + row) == width);
        common.then_some(width)
    }

    /// Gives for each row what [`write_cells`](Self::write_cells) would write, if that is the input's own text.
    /// The rows must all have those cells.
    fn read_verbatim<'a>(
        &'a self,
        _first: usize,
        _rows: &Mask,
        _cells: Range<usize>,
        _lane: &mut [&'a str; BATCH_ROWS],
    ) -> bool {
        false
    }

    /// Encodes some neighbouring cells of a line, with delimiters between them.
    fn write_cells(&self, line: usize, cells: Range<usize>, scratch: &Scratch, out: &mut Vec<u8>) {
        let encoding = self.encoding();
        for index in cells.clone() {
            if index > cells.start {
                out.push(encoding.delimiter);
            }
            encoding.write_cell(&self.cell(line, index, scratch), scratch, out);
        }
    }

    /// Encodes whole lines, each with its line end.
    fn write_lines(&self, lines: Range<usize>, scratch: &Scratch, out: &mut Vec<u8>) {
        for line in lines {
            let (start, width) = (out.len(), self.width(line));
            self.write_cells(line, 0..width, scratch, out);
            self.encoding().end_line(start, width, out);
        }
    }

    /// Whether the input has a JSON value on each line.
    fn has_json_records(&self) -> bool {
        false
    }

    /// The text of such a line, unless it is blank or no JSON.
    fn json_record(&self, _line: usize) -> Option<&str> {
        None
    }

    /// Whether each line names its own cells, as a JSON object does.
    fn has_own_headers(&self) -> bool {
        false
    }

    /// Writes each row's [`Headers`] into `out`. It is only called if lines have their own.
    fn read_headers<'a>(&'a self, _first: usize, _rows: Rows, _out: &mut Column<'a>) {}

    /// The names of a line's cells, if it has its own and they are not just their places.
    fn keys(&self, _line: usize) -> Option<&Headers> {
        None
    }

    /// The columns in which lines that have their own headers are written, if the rules write any.
    fn table(&self) -> Option<&Headers> {
        None
    }
}

/// What constants are folded over.
pub(crate) struct NoLines;

impl Lines for NoLines {
    fn count(&self) -> usize {
        0
    }

    fn blanks(&self) -> &[u32] {
        &[]
    }

    fn width(&self, _: usize) -> usize {
        0
    }

    fn cell<'a>(&'a self, _: usize, _: usize, _: &'a Scratch) -> Value<'a> {
        Value::None
    }

    fn encoding(&self) -> Encoding {
        Encoding::default()
    }
}
