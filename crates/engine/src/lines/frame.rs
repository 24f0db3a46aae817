//! The rows of a data frame. Cells come straight from its columns.

use std::ops::Range;

use shardpath_scalar::text;
use shardpath_vm::{CellIndex, Column, Encoding, Lines, Mask, Rows, Scratch, Value};

use crate::frame::{Batch, Cells};

/// Some neighbouring rows of a batch.
pub(super) struct FrameLines<'f> {
    pub(super) batch: &'f Batch,
    pub(super) first: usize,
    pub(super) count: usize,
}

impl Lines for FrameLines<'_> {
    fn count(&self) -> usize {
        self.count
    }

    fn blanks(&self) -> &[u32] {
        &[]
    }

    fn width(&self, _: usize) -> usize {
        self.batch.columns.len()
    }

    fn cell<'a>(&'a self, line: usize, index: usize, scratch: &'a Scratch) -> Value<'a> {
        self.text(line, index, scratch).into()
    }

    fn text<'a>(&'a self, line: usize, index: usize, scratch: &'a Scratch) -> Option<&'a str> {
        Some(self.batch.columns[index].text(self.first + line, scratch))
    }

    fn may_hold_numbers(&self) -> bool {
        true
    }

    fn holds_number(&self, _: usize, index: usize) -> bool {
        self.batch.columns[index].holds_numbers()
    }

    fn encoding(&self) -> Encoding {
        Encoding::default()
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
        let Some(index) = place.index(self.batch.columns.len()) else {
            return rows.each(|row| out.set(row, Value::None));
        };
        let (cells, first): (&dyn Cells, _) = (&*self.batch.columns[index], self.first + first);
        if let Rows::Many(rows) = rows
            && let Some(lane) = out.text_lane()
        {
            return cells.read(first, rows, trim, scratch, lane);
        }
        rows.each(|row| {
            let cell = cells.text(first + row, scratch);
            out.set(row, if trim { text::strip(cell) } else { cell }.into());
        });
    }

    fn common_width(&self, _: usize, rows: &Mask) -> Option<usize> {
        rows.first().map(|_| self.batch.columns.len())
    }

    fn write_cells(&self, line: usize, cells: Range<usize>, scratch: &Scratch, out: &mut Vec<u8>) {
        let encoding = self.encoding();
        for (place, column) in self.batch.columns[cells].iter().enumerate() {
            out.extend((place > 0).then_some(encoding.delimiter));
            encoding.write_text(column.text(self.first + line, scratch), out);
        }
    }
}
