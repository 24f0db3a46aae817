//! The rows of a frame. Each column is loaded when a cell of it is first asked for.

use std::cell::OnceCell;
use std::ops::Range;

use shardpath_csv::{BatchRows, Batches};
use shardpath_scalar::text;
use shardpath_storage::InputError;
use shardpath_vm::{CellIndex, Column, Encoding, Lines, Mask, Rows, Scratch, Value};

use crate::frame::{Batch, Cells, batch_of};

/// A worker's columns: those of its shard, and those of the one before that no newer ones have replaced yet.
#[derive(Default)]
pub(super) struct LoadedColumns {
    current: Vec<OnceCell<Box<dyn Cells>>>,
    /// Were they all freed at once, the allocator would give their pages back, and each shard would pay for new ones.
    earlier: Vec<std::cell::Cell<Option<Box<dyn Cells>>>>,
}

impl LoadedColumns {
    /// Gets ready for a shard of so many columns.
    pub(super) fn turn_over(&mut self, width: usize) {
        self.current.resize_with(width, OnceCell::new);
        self.earlier = self.current.iter_mut().map(|column| column.take().into()).collect();
    }
}

/// Some neighbouring rows of a batch.
pub(super) struct FrameLines<'f> {
    pub(super) name: &'f str,
    pub(super) batch: &'f dyn Batch,
    pub(super) rows: Range<usize>,
    pub(super) columns: &'f LoadedColumns,
    pub(super) encoding: Encoding,
}

impl FrameLines<'_> {
    /// Kernels cannot fail as a whole. So a column that cannot be read unwinds its worker, as the memory limit does.
    #[inline]
    fn column(&self, index: usize) -> &dyn Cells {
        &**self.columns.current[index].get_or_init(|| {
            drop(self.columns.earlier[index].take());
            self.batch.load(index, self.rows.clone()).unwrap_or_else(|cause| {
                std::panic::resume_unwind(Box::new(InputError { name: self.name.to_owned(), cause }))
            })
        })
    }

    fn columns(&self) -> usize {
        self.columns.current.len()
    }
}

impl Lines for FrameLines<'_> {
    fn count(&self) -> usize {
        self.rows.len()
    }

    fn blanks(&self) -> &[u32] {
        &[]
    }

    fn width(&self, _: usize) -> usize {
        self.columns()
    }

    fn cell<'a>(&'a self, line: usize, index: usize, scratch: &'a Scratch) -> Value<'a> {
        self.text(line, index, scratch).into()
    }

    fn text<'a>(&'a self, line: usize, index: usize, scratch: &'a Scratch) -> Option<&'a str> {
        Some(self.column(index).text(line, scratch))
    }

    fn is_by_column(&self) -> bool {
        true
    }

    fn cells(&self, index: usize) -> Option<&dyn Cells> {
        (index < self.columns()).then(|| self.column(index))
    }

    fn may_hold_numbers(&self) -> bool {
        true
    }

    fn holds_number(&self, _: usize, index: usize) -> bool {
        self.batch.holds_numbers(index)
    }

    fn encoding(&self) -> Encoding {
        self.encoding
    }

    fn input_encoding(&self) -> Encoding {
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
        let Some(cells) = place.index(self.columns()).map(|index| self.column(index)) else {
            return rows.each(|row| out.set(row, Value::None));
        };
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
        rows.first().map(|_| self.columns())
    }

    fn write_cells(&self, line: usize, cells: Range<usize>, scratch: &Scratch, out: &mut Vec<u8>) {
        for (place, index) in cells.enumerate() {
            out.extend((place > 0).then_some(self.encoding.delimiter));
            self.encoding.write_text(self.column(index).text(line, scratch), out);
        }
    }
}

/// How the first lines of a frame show its numbers.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum ShownNumbers {
    Printed,
    /// A number has no notation to show, so its column is not even read.
    AsZero,
}

/// So many first lines of a frame as CSV, but little more than `max_bytes`. What cannot be read is left to the run.
pub(crate) fn first_lines(
    batches: &mut Batches,
    width: usize,
    mut lines: usize,
    max_bytes: usize,
    numbers: ShownNumbers,
) -> Vec<u8> {
    let (mut text, mut scratch, encoding) = (Vec::new(), Scratch::default(), Encoding::default());
    for held @ BatchRows { rows, .. } in batches.hold(lines) {
        let (batch, count) = (batch_of(held), rows.len().min(lines));
        if count == 0 {
            break;
        }
        let cells_of = |column| {
            let is_zero = numbers == ShownNumbers::AsZero && batch.holds_numbers(column);
            (!is_zero).then(|| batch.load(column, rows.start..rows.start + count).ok()).flatten()
        };
        let columns = Vec::from_iter((0..width).map(cells_of));
        for row in 0..count {
            let start = text.len();
            for (place, cells) in columns.iter().enumerate() {
                text.extend((place > 0).then_some(encoding.delimiter));
                encoding.write_text(cells.as_ref().map_or("0", |cells| cells.text(row, &scratch)), &mut text);
            }
            encoding.end_line(start, width, &mut text);
            scratch.reset();
            if text.len() >= max_bytes {
                return text;
            }
        }
        lines -= count;
    }
    text
}
