//! Turning scattered cells into rows of one width.
//!
//! That width is known only after the last cell: the dimensions that a sheet declares also count cells that are merely
//! formatted. So the rows wait, on disk if they are many, which costs far less than parsing the sheet twice.

use std::io::{self, BufReader, BufWriter, Read, Seek, Write};

use tempfile::SpooledTempFile;

use crate::stream::Sink;
use crate::{csv, past_unpack_limit, refusal};

const MAX_IN_MEMORY: usize = 4 << 20;

/// The rows that hold a value.
pub struct Rows {
    /// For each ended row: its index, its last column and its length as native `u64`s, then its text.
    waiting: BufWriter<SpooledTempFile>,
    waiting_rows: u64,
    /// The text of the open row.
    text: Vec<u8>,
    /// The row and column of the last cell.
    at: Option<(u64, u64)>,
    last_column: u64,
    /// The length of the ended rows, less their commas.
    cell_bytes: u64,
    limit: u64,
}

impl Rows {
    /// No rows, whose text may grow to `limit` bytes.
    pub fn new(limit: u64) -> Self {
        let waiting = BufWriter::new(SpooledTempFile::new(MAX_IN_MEMORY));
        Self { waiting, waiting_rows: 0, text: Vec::new(), at: None, last_column: 0, cell_bytes: 0, limit }
    }

    /// The text to append a cell to. Cells come row by row, from left to right.
    pub fn start_cell(&mut self, row: u64, column: u64) -> io::Result<&mut Vec<u8>> {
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
        self.last_column = self.last_column.max(column);
        // A far cell, or a long string that many cells share, makes much text of little data.
        let separators = (row + 1).saturating_mul(self.last_column + 1);
        if separators.saturating_add(self.cell_bytes + self.text.len() as u64) > self.limit {
            return Err(past_unpack_limit(self.limit));
        }
        self.text.resize(self.text.len() + commas as usize, b',');
        Ok(&mut self.text)
    }

    /// Writes every row up to the last, as wide as the widest.
    pub fn write_padded(mut self, sink: &mut Sink) -> io::Result<()> {
        self.end_row()?;
        let mut waiting = self.waiting.into_inner().map_err(|error| cannot_spool(error.into_error()))?;
        waiting.rewind()?;
        let mut waiting = BufReader::new(waiting);
        let mut write_row = |text: &[u8], last_column: u64| {
            let start = sink.text.len();
            sink.text.extend_from_slice(text);
            sink.text.resize(sink.text.len() + (self.last_column - last_column) as usize, b',');
            csv::end_row(&mut sink.text, start);
            sink.flush_if_full()
        };
        let mut next_row = 0;
        for _ in 0..self.waiting_rows {
            let mut numbers = [[0; 8]; 3];
            waiting.read_exact(numbers.as_flattened_mut())?;
            let [row, last_column, length] = numbers.map(u64::from_ne_bytes);
            self.text.resize(length as usize, 0);
            waiting.read_exact(&mut self.text)?;
            (next_row..row).try_for_each(|_| write_row(b"", 0))?;
            write_row(&self.text, last_column)?;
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
