//! Turning scattered cells into rows of one width.
//!
//! That width is known only after the last cell: the dimensions that a sheet declares also count cells that are merely
//! formatted. So the rows wait, on disk if they are many, which costs far less than parsing the sheet twice.

use std::collections::VecDeque;
use std::io::{self, BufReader, BufWriter, Read, Seek, Write};
use std::mem;

use tempfile::SpooledTempFile;

use super::{Place, RowSink};
use crate::stream::{CHUNK_SIZE, LaneWriter};
use crate::{SheetOptions, csv, past_unpack_limit, refusal};

const MAX_IN_MEMORY: usize = 4 << 20;

/// Some of the rows that hold a value, as CSV text without line ends.
#[derive(Default)]
pub struct RowBlock {
    text: Vec<u8>,
    rows: Vec<BlockRow>,
}

struct BlockRow {
    /// That of its last cell.
    place: Place,
    start: usize,
    /// Whether a cell is not blank.
    is_filled: bool,
    /// The first column that has a formula without a result.
    uncomputed: Option<u32>,
}

impl RowBlock {
    pub fn holds_data(&self) -> bool {
        self.rows.iter().any(|row| row.is_filled)
    }
}

/// Makes blocks of cells, which come row by row, from left to right.
pub struct RowWriter<'s> {
    block: RowBlock,
    limit: u64,
    sink: RowSink<'s>,
}

impl<'s> RowWriter<'s> {
    /// A row's text may grow to `limit` bytes.
    pub fn new(limit: u64, sink: RowSink<'s>) -> Self {
        Self { block: RowBlock::default(), limit, sink }
    }

    /// The text to append a cell to.
    #[inline]
    pub fn start_cell(&mut self, place @ (row, column): Place, is_blank: bool) -> io::Result<&mut Vec<u8>> {
        let (commas, start) = match self.block.rows.last_mut() {
            Some(open) if open.place >= place => return Err(out_of_order()),
            Some(open) if open.place.0 == row => {
                open.is_filled |= !is_blank;
                (column - mem::replace(&mut open.place, place).1, open.start)
            }
            _ => (column, self.start_row(place, is_blank)?),
        };
        // A far cell, or a long string that many cells share, makes much text of little data.
        let text = &mut self.block.text;
        if (text.len() - start) as u64 + u64::from(commas) > self.limit {
            return Err(past_unpack_limit(self.limit));
        }
        shardpath_memory::ask_to_grow(text, commas as usize);
        if commas == 1 {
            text.push(b',')
        } else {
            text.resize(text.len() + commas as usize, b',')
        }
        Ok(text)
    }

    /// Adds a formula that has no result.
    pub fn add_uncomputed(&mut self, place: Place) -> io::Result<()> {
        self.start_cell(place, false)?;
        self.block.rows.last_mut().map(|row| row.uncomputed.get_or_insert(place.1));
        Ok(())
    }

    pub fn finish(self) -> io::Result<()> {
        (self.sink)(self.block)
    }

    fn start_row(&mut self, place: Place, is_blank: bool) -> io::Result<usize> {
        if self.block.text.len() + self.block.rows.len() * size_of::<BlockRow>() >= CHUNK_SIZE {
            (self.sink)(mem::take(&mut self.block))?;
        }
        let start = self.block.text.len();
        self.block.rows.push(BlockRow { place, start, is_filled: !is_blank, uncomputed: None });
        Ok(start)
    }
}

/// The rows that hold a value, but for those that are dropped from the top. They are counted from there.
pub struct SheetRows {
    /// For each row: its index, its last column and its length as native `u64`s, then its text.
    waiting: BufWriter<SpooledTempFile>,
    waiting_rows: u64,
    /// The sheet's row after the last that has come.
    next_row: u64,
    /// Each row that has a cell further right than all before it, with that column.
    widenings: Vec<(u64, u64)>,
    /// The first row that is not blank.
    first_filled: Option<u64>,
    /// The last rows that are not blank, as many as the footer has.
    last_filled: VecDeque<u64>,
    /// The first formula without a result: its row here, and its place in the sheet.
    uncomputed: Option<(u64, Place)>,
    /// The length of the rows, less their commas.
    cell_bytes: u64,
    title_rows: u64,
    footer_rows: u64,
    limit: u64,
}

impl SheetRows {
    pub fn new(options: &SheetOptions) -> Self {
        Self {
            waiting: BufWriter::with_capacity(CHUNK_SIZE, SpooledTempFile::new(MAX_IN_MEMORY)),
            waiting_rows: 0,
            next_row: 0,
            widenings: Vec::new(),
            first_filled: None,
            last_filled: VecDeque::new(),
            uncomputed: None,
            cell_bytes: 0,
            title_rows: options.skip_rows,
            footer_rows: options.skip_footer,
            limit: options.unpack_limit,
        }
    }

    pub fn add(&mut self, RowBlock { text, rows }: &RowBlock) -> io::Result<()> {
        let ends = rows.iter().skip(1).map(|row| row.start).chain([text.len()]);
        rows.iter().zip(ends).try_for_each(|(row, end)| self.add_row(row, &text[row.start..end]))
    }

    fn add_row(&mut self, added: &BlockRow, text: &[u8]) -> io::Result<()> {
        let (in_sheet, last_column) = (u64::from(added.place.0), u64::from(added.place.1));
        if mem::replace(&mut self.next_row, in_sheet + 1) > in_sheet {
            return Err(out_of_order());
        }
        let Some(row) = in_sheet.checked_sub(self.title_rows) else { return Ok(()) };
        if added.is_filled {
            self.first_filled.get_or_insert(row);
            self.last_filled.push_back(row);
            if self.last_filled.len() as u64 > self.footer_rows {
                self.last_filled.pop_front();
            }
        }
        self.uncomputed = self.uncomputed.or(added.uncomputed.map(|column| (row, (added.place.0, column))));
        let widest = self.widenings.last().map_or(0, |&(_, column)| column);
        self.widenings.extend((last_column > widest).then_some((row, last_column)));
        self.cell_bytes += text.len() as u64 - last_column;
        let separators = (row + 1).saturating_mul(widest.max(last_column) + 1);
        if separators.saturating_add(self.cell_bytes) > self.limit {
            return Err(past_unpack_limit(self.limit));
        }
        for bytes in [[row, last_column, text.len() as u64].map(u64::to_ne_bytes).as_flattened(), text] {
            self.waiting.write_all(bytes).map_err(cannot_spool)?;
        }
        self.waiting_rows += 1;
        Ok(())
    }

    /// The first formula without a result, unless its row is dropped.
    pub fn uncomputed_formula(&self) -> Option<Place> {
        self.uncomputed.filter(|&(row, _)| row < self.footer_start()).map(|(_, place)| place)
    }

    /// The first row that is dropped.
    fn footer_start(&self) -> u64 {
        self.last_filled.front().copied().unwrap_or(u64::MAX)
    }

    /// Writes every row above the footer, as wide as the widest. Blank ones above all others are blank lines.
    pub fn write_padded(self, sink: &mut LaneWriter) -> io::Result<()> {
        let (first_filled, footer_start) = (self.first_filled.unwrap_or(u64::MAX), self.footer_start());
        let widest = self.widenings.iter().rfind(|&&(row, _)| row < footer_start).map_or(0, |&(_, column)| column);
        let mut waiting = self.waiting.into_inner().map_err(|error| cannot_spool(error.into_error()))?;
        waiting.rewind()?;
        let mut waiting = BufReader::with_capacity(CHUNK_SIZE, waiting);
        let mut write_row = |row: u64, text: &[u8], last_column: u64| {
            let start = sink.text.len();
            if row < first_filled {
                sink.text.push(b'\n');
            } else {
                sink.text.extend_from_slice(text);
                sink.text.resize(sink.text.len() + (widest - last_column) as usize, b',');
                csv::end_row(&mut sink.text, start);
            }
            sink.flush_if_full()
        };
        let (mut next_row, mut text) = (0, Vec::new());
        for _ in 0..self.waiting_rows {
            let mut numbers = [[0; 8]; 3];
            waiting.read_exact(numbers.as_flattened_mut())?;
            let [row, last_column, length] = numbers.map(u64::from_ne_bytes);
            if row >= footer_start {
                break;
            }
            text.resize(length as usize, 0);
            waiting.read_exact(&mut text)?;
            (next_row..row).try_for_each(|empty| write_row(empty, b"", 0))?;
            write_row(row, &text, last_column)?;
            next_row = row + 1;
        }
        Ok(())
    }
}

fn out_of_order() -> io::Error {
    refusal("the workbook is corrupt: its cells are out of order".into())
}

fn cannot_spool(error: io::Error) -> io::Error {
    let folder = tempfile::env::temp_dir();
    io::Error::new(error.kind(), format!("cannot unpack the sheet in {}: {error}", folder.display()))
}
