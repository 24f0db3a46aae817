//! Collected lines as a table of text.

use std::io::Read;
use std::ops::Range;
use std::sync::Arc;

use arrow_array::builder::LargeStringBuilder;
use arrow_array::{ArrayRef, RecordBatch, RecordBatchOptions, new_null_array};
use arrow_schema::{ArrowError, DataType, Field, Schema};
use shardpath_csv::split::{MAX_RECORD_LIMIT, ReadError, Shard, SplitCursor, Splitter};
use shardpath_csv::{Dialect, Source};
use shardpath_vm::Headers;

use crate::Table;

/// The bytes of text that make one batch.
const BATCH_SIZE: usize = 8 << 20;

/// The lines that one program has collected from one file.
pub struct Lines {
    /// Their CSV.
    pub text: Box<dyn Read + Send>,
    /// Its dialect.
    pub dialect: Dialect,
    /// The [names](shardpath_engine::Verdict::line_headers) of their columns, or None if the first line has them.
    pub names: Option<Vec<String>>,
    /// Whether the file has a header row, which may be the first of them. JSONL has none.
    pub has_header: bool,
}

/// So many rows, and their columns.
type FileBatches = (usize, Vec<ArrayRef>);

/// A row for each line, but for header rows. Cells that a line lacks are null, and those past the names are in columns
/// that are named by their index.
pub fn lines(files: Vec<Lines>) -> Result<Table, ArrowError> {
    let (mut all_names, mut parts) = (None, Vec::new());
    for file in files {
        let names = file.read(&mut parts).map_err(|error| ArrowError::ExternalError(Box::new(error)))?;
        if *all_names.get_or_insert_with(|| names.clone()) != names {
            return Err(ArrowError::SchemaError("files with different headers do not make one table".into()));
        }
    }
    let names = all_names.unwrap_or_default();
    let width = parts.iter().map(|(_, columns)| columns.len()).fold(names.len(), usize::max);
    let name = |index: usize| names.get(index).cloned().unwrap_or_else(|| index.to_string());
    let schema = Arc::new(Schema::new(Vec::from_iter(
        (0..width).map(|index| Field::new(name(index), DataType::LargeUtf8, true)),
    )));
    let batches = parts.into_iter().map(|(rows, mut columns)| {
        columns.resize_with(width, || new_null_array(&DataType::LargeUtf8, rows));
        RecordBatch::try_new_with_options(
            schema.clone(),
            columns,
            &RecordBatchOptions::new().with_row_count(Some(rows)),
        )
    });
    Ok(Table { batches: batches.collect::<Result<_, _>>()?, schema })
}

impl Lines {
    /// Adds the rows to `parts`, and gives the names.
    fn read(self, parts: &mut Vec<FileBatches>) -> Result<Vec<String>, ReadError> {
        let Self { text, dialect, mut names, has_header } = self;
        let mut source = Source::Stream(text);
        let splitter = Splitter::new(&mut source, dialect, BATCH_SIZE, MAX_RECORD_LIMIT, 1)?;
        let (mut shard, mut cursor) = (Shard::default(), SplitCursor::default());
        while splitter.claim(&mut shard) {
            splitter.confirm(&mut shard, &mut cursor)?;
            let mut rows = 0..shard.records();
            if shard.number() == 0 {
                let cells: Vec<String> = shard.index().cells(shard.text(), 0, dialect.quote).map(Into::into).collect();
                let is_header = |names: &Vec<String>| {
                    has_header && cells.iter().map(|cell| Headers::clean(cell)).eq(names.iter().cloned())
                };
                rows.start += usize::from(names.as_ref().is_none_or(is_header));
                names.get_or_insert(cells);
            }
            parts.push((rows.len(), columns_of(&shard, rows, dialect.quote)));
        }
        Ok(names.unwrap_or_default())
    }
}

fn columns_of(shard: &Shard, records: Range<usize>, quote: u8) -> Vec<ArrayRef> {
    let mut columns = Vec::<LargeStringBuilder>::new();
    for (row, record) in records.enumerate() {
        let mut width = 0;
        for cell in shard.index().cells(shard.text(), record, quote) {
            if width == columns.len() {
                columns.push(LargeStringBuilder::new());
                columns[width].append_nulls(row);
            }
            columns[width].append_value(cell);
            width += 1;
        }
        columns[width..].iter_mut().for_each(LargeStringBuilder::append_null);
    }
    columns.iter_mut().map(|column| Arc::new(column.finish()) as _).collect()
}
