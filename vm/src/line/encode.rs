//! Writes lines as CSV. Cells that no rule changed are copied as they stand.

use std::ops::Range;

use shardpath_scalar::window;

use super::align::Aligned;
use super::edits::{Edits, Origin};
use crate::column::Spot;
use crate::{Column, Context, Mask, Scratch, Value};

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

    fn write_quoted(self, text: &str, out: &mut Vec<u8>) {
        out.push(self.quote);
        for part in text.as_bytes().split_inclusive(|&byte| byte == self.quote) {
            out.extend_from_slice(part);
            out.extend(part.last().filter(|&&byte| byte == self.quote));
        }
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

/// A part of a line to write.
enum Piece<'c, 'a> {
    Input(Range<usize>),
    Edited(&'c Column<'a>),
    Padding,
}

impl<'c, 'a> Edits<'c, 'a> {
    /// Writes the rows. `columns` lists the indexes of the cells to keep, or is [`Aligned`], or None for all.
    pub(crate) fn write(self, rows: &Mask, columns: &Column<'a>, out: &mut Vec<u8>) {
        let Context { lines, first, scratch, .. } = *self.context;
        let edited = self.iter().fold(Mask::NONE, |all, edit| all | *edit.rows) & *rows;
        if edited.is_empty() && columns.uniform_value().is_some_and(|columns| columns.is_none()) {
            return rows.each_run(|run| lines.write_lines(first + run.start..first + run.end, scratch, out));
        }
        let encoding = lines.encoding();
        let all_alike = columns.is_uniform()
            && lines.common_width(first, rows).is_some()
            && self.iter().all(|edit| edit.at.is_uniform() && (*rows & !*edit.rows).is_empty());
        let (mut pieces, mut cells, mut model) = (Vec::new(), 0, None);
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
                    Piece::Input(cells) => lines.write_cells(first + row, cells.clone(), scratch, out),
                    Piece::Edited(value) => encoding.write_cell(value.lend(row, &mut Spot::default()), scratch, out),
                    Piece::Padding => {}
                }
            }
            encoding.end_line(start, cells, out);
        });
    }

    /// Whether two rows consist of the same pieces.
    pub(super) fn are_alike(self, a: usize, b: usize, columns: &Column) -> bool {
        let place = |edit: &super::edits::Edit, row| edit.rows.has(row).then(|| edit.at.index(row));
        self.line(a).input_width() == self.line(b).input_width()
            && columns.lend(a, &mut Spot::default()).is_identical(columns.lend(b, &mut Spot::default()))
            && self.iter().all(|edit| place(&edit, a) == place(&edit, b))
    }

    /// Finds a row's pieces, and gives its number of cells.
    fn lay_out(self, row: usize, columns: &Value, pieces: &mut Vec<Piece<'c, 'a>>) -> usize {
        let line = self.line(row);
        let width = line.width();
        pieces.clear();
        let mut add = |index: Option<usize>| match (
            index.filter(|&index| index < width).map(|index| line.origin(index)),
            pieces.last_mut(),
        ) {
            (Some(Origin::Input(index)), Some(Piece::Input(cells))) if cells.end == index => cells.end += 1,
            (Some(Origin::Input(index)), _) => pieces.push(Piece::Input(index..index + 1)),
            (Some(Origin::Edit(number)), _) => pieces.push(Piece::Edited(self.get(number).value)),
            (None, _) => pieces.push(Piece::Padding),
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
