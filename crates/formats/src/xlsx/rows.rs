//! Turning scattered cells into rows of one width.
//!
//! That width is known only after the last cell: the dimensions that a sheet declares also count cells that are merely
//! formatted. So the rows wait, on disk if they are many, which costs far less than parsing the sheet twice.

use std::collections::BTreeSet;
use std::io::{self, BufReader, BufWriter, Read, Seek, Write};

use tempfile::SpooledTempFile;

use crate::stream::LaneWriter;
use crate::{csv, past_unpack_limit, refusal};

const MAX_IN_MEMORY: usize = 4 << 20;

/// The rows that hold a value.
pub struct SheetRows {
    /// For each ended row: its index, its last column and its length as native `u64`s, then its text.
    waiting: BufWriter<SpooledTempFile>,
    waiting_rows: u64,
    /// The text of the open row.
    text: Vec<u8>,
    /// The row and column of the last cell.
    at: Option<(u64, u64)>,
    /// Each row that has a cell further right than all before it, with that column.
    widenings: Vec<(u64, u64)>,
    /// The first row that is not blank.
    first_filled: Option<u64>,
    /// The last rows that are not blank, as many as the footer has.
    last_filled: BTreeSet<u64>,
    footer_rows: u64,
    /// The length of the ended rows, less their commas.
    cell_bytes: u64,
    limit: u64,
}

impl SheetRows {
    /// No rows, whose text may grow to `limit` bytes, and of which the last so many that are not blank are dropped.
    pub fn new(limit: u64, footer_rows: u64) -> Self {
        Self {
            waiting: BufWriter::new(SpooledTempFile::new(MAX_IN_MEMORY)),
            waiting_rows: 0,
            text: Vec::new(),
            at: None,
            widenings: Vec::new(),
            first_filled: None,
            last_filled: BTreeSet::new(),
            footer_rows,
            cell_bytes: 0,
            limit,
        }
    }

    /// Counts a row as not blank.
    pub fn note_filled(&mut self, row: u64) {
        self.first_filled.get_or_insert(row);
        if self.footer_rows > 0 && self.last_filled.insert(row) && self.last_filled.len() as u64 > self.footer_rows {
            self.last_filled.pop_first();
        }
    }

    /// The first row that is dropped.
    pub fn footer_start(&self) -> u64 {
        self.last_filled.first().copied().unwrap_or(u64::MAX)
    }

    /// The text to append a cell to. Cells come row by row, from left to right.
    pub fn start_cell(&mut self, row: u64, column: u64, is_blank: bool) -> io::Result<&mut Vec<u8>> {
        let commas = match self.at {
            Some(at) if at >= (row, column) => {
                return Err(refusal("the xlsx workbook is corrupt: its cells are out of order".into()));
            }
            Some((last_row, last_column)) if last_row == row => column - last_column,
            _ => {
                self.end_row()?;
                column
            }
        };
        self.at = Some((row, column));
        if !is_blank {
            self.note_filled(row);
        }
        let last_column = self.widenings.last().map_or(0, |&(_, column)| column);
        self.widenings.extend((column > last_column).then_some((row, column)));
        // A far cell, or a long string that many cells share, makes much text of little data.
        let separators = (row + 1).saturating_mul(last_column.max(column) + 1);
        if separators.saturating_add(self.cell_bytes + self.text.len() as u64) > self.limit {
            return Err(past_unpack_limit(self.limit));
        }
        self.text.resize(self.text.len() + commas as usize, b',');
        Ok(&mut self.text)
    }

    /// Writes every row above the footer, as wide as the widest. Blank ones above all others are blank lines.
    pub fn write_padded(mut self, sink: &mut LaneWriter) -> io::Result<()> {
        self.end_row()?;
        let (first_filled, footer_start) = (self.first_filled.unwrap_or(u64::MAX), self.footer_start());
        let widest = self.widenings.iter().rfind(|&&(row, _)| row < footer_start).map_or(0, |&(_, column)| column);
        let mut waiting = self.waiting.into_inner().map_err(|error| cannot_spool(error.into_error()))?;
        waiting.rewind()?;
        let mut waiting = BufReader::new(waiting);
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
        let mut next_row = 0;
        for _ in 0..self.waiting_rows {
            let mut numbers = [[0; 8]; 3];
            waiting.read_exact(numbers.as_flattened_mut())?;
            let [row, last_column, length] = numbers.map(u64::from_ne_bytes);
            if row >= footer_start {
                break;
            }
            self.text.resize(length as usize, 0);
            waiting.read_exact(&mut self.text)?;
            (next_row..row).try_for_each(|empty| write_row(empty, b"", 0))?;
            write_row(row, &self.text, last_column)?;
            next_row = row + 1;
        }
        Ok(())
    }

    fn end_row(&mut self) -> io::Result<()> {
        let Some((row, last_column)) = self.at else { return Ok(()) };
        let length = self.text.len() as u64;
        for bytes in [[row, last_column, length].map(u64::to_ne_bytes).as_flattened(), &self.text] {
            self.waiting.write_all(bytes).map_err(cannot_spool)?;
        }
        self.waiting_rows += 1;
        self.cell_bytes += length - last_column;
        self.text.clear();
        Ok(())
    }
}

fn cannot_spool(error: io::Error) -> io::Error {
    let folder = tempfile::env::temp_dir();
    io::Error::new(error.kind(), format!("cannot unpack the xlsx sheet in {}: {error}", folder.display()))
}
