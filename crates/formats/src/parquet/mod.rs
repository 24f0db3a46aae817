//! A Parquet file: a header row from its schema, then its row groups, several of which are decoded at once.

mod column;
mod column_type;
mod footer;
mod nested;
mod pages;
#[cfg(test)]
mod tests;
mod thrift;
pub mod value;

use std::fmt::Display;
use std::io;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use ::parquet::file::reader::{FileReader, RowGroupReader};
use ::parquet::file::serialized_reader::SerializedFileReader;
use shardpath_scalar::typed::ColumnType;

use crate::shared::SharedData;
use crate::stream::{CHUNK_SIZE, LaneWriter};
use crate::{CsvStream, Seekable, csv, refusal};
use column::LeafCursor;
use nested::SchemaField;
use pages::PageSource;

/// How many rows of each column are decoded at once.
const BATCH_ROWS: usize = 1024;

/// More lanes than this would outrun the one thread that reads them.
const MAX_LANES: usize = 8;

/// The text that a lane may hold while it waits for its turn: that of a usual row group.
const LEAD_BYTES: usize = 16 << 20;

/// The whole table, decoded on up to `threads` threads. A list, a map or a struct becomes JSON in one cell.
/// It comes with the types of its columns.
pub fn parquet_as_csv(data: Box<dyn Seekable>, threads: usize) -> io::Result<(CsvStream, Vec<ColumnType>)> {
    let data = SharedData::new(data)?;
    footer::check_depth(&data)?;
    // The library panics on some corrupt footers.
    let opened = catch_unwind(AssertUnwindSafe(|| SerializedFileReader::new(PageSource(data))));
    let file = opened.map_err(|_| corrupt("its footer could not be decoded"))?.map_err(corrupt)?;
    let shapes = SchemaField::of_fields(file.metadata().file_metadata().schema())?;
    let table = Arc::new(ParquetFile { file, shapes });
    let mut stream = CsvStream::new("Parquet");
    let lanes = threads.min(table.file.num_row_groups()).clamp(1, MAX_LANES);
    for lane in 0..lanes {
        let table = table.clone();
        stream.add_lane(LEAD_BYTES / CHUNK_SIZE, move |sink| table.write_lane(lane, lanes, sink))?;
    }
    Ok((stream, column_type::column_types(table.file.metadata().file_metadata().schema_descr())))
}

struct ParquetFile {
    file: SerializedFileReader<PageSource>,
    /// One for each cell of a row.
    shapes: Vec<SchemaField>,
}

impl ParquetFile {
    fn write_lane(&self, lane: usize, lanes: usize, sink: &mut LaneWriter) -> io::Result<()> {
        if self.shapes.is_empty() {
            return Ok(());
        }
        if lane == 0 {
            for field in self.file.metadata().file_metadata().schema().get_fields() {
                csv::push_text(&mut sink.text, field.name().as_bytes());
                sink.text.push(b',');
            }
            sink.text.pop();
            csv::end_row(&mut sink.text, 0);
        }
        for index in (lane..self.file.num_row_groups()).step_by(lanes) {
            self.write_row_group(&*self.file.get_row_group(index).map_err(corrupt)?, sink)?;
            sink.end_part()?;
        }
        Ok(())
    }

    fn write_row_group(&self, group: &dyn RowGroupReader, sink: &mut LaneWriter) -> io::Result<()> {
        let mut columns =
            (0..group.num_columns()).map(|index| LeafCursor::new(group, index)).collect::<io::Result<Vec<_>>>()?;
        let mut json = Vec::new();
        let mut rows_left = usize::try_from(group.metadata().num_rows()).map_err(corrupt)?;
        while rows_left > 0 {
            let rows = rows_left.min(BATCH_ROWS);
            columns.iter_mut().try_for_each(|column| column.decode(rows))?;
            for _ in 0..rows {
                let start = sink.text.len();
                for shape in &self.shapes {
                    shape.push_cell(&mut columns, &mut json, &mut sink.text)?;
                    sink.text.push(b',');
                }
                sink.text.pop();
                csv::end_row(&mut sink.text, start);
                sink.flush_if_full()?;
            }
            rows_left -= rows;
        }
        Ok(())
    }
}

fn corrupt(cause: impl Display) -> io::Error {
    refusal(format!("the Parquet data is corrupt or cut short: {cause}"))
}
