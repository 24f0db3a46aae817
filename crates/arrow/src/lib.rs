//! Arrow tables as data for shardpath, and its collected lines and errors as Arrow tables.
//!
//! A crate of its own keeps Arrow out of the command's build.

mod cells;
mod column_type;
mod errors;
mod lines;
mod stream;
mod writers;

use std::io;
use std::ops::Range;

use arrow_array::ffi_stream::FFI_ArrowArrayStream;
use arrow_array::{Array, RecordBatch, StructArray, new_empty_array};
use arrow_schema::{DataType, SchemaRef};
use shardpath_engine::frame::{Batch, Cells, Frame};

use crate::stream::BatchReader;

pub use errors::errors;
pub use lines::{Lines, lines};

/// A table whose batches are asked for as a run goes, and are not copied. A cell has the text that it would have in
/// Parquet.
pub fn frame(table: FFI_ArrowArrayStream) -> io::Result<Frame> {
    let reader = BatchReader::new(table).map_err(unreadable)?;
    let fields = reader.fields().clone();
    if let Some(field) = fields.iter().find(|field| cells::of(field, &new_empty_array(field.data_type())).is_none()) {
        let (name, kind) = (field.name(), field.data_type());
        return Err(unreadable(format!("the column {name:?} has the type {kind}, which has no text; cast or drop it")));
    }
    let batches = reader.map(|batch| Ok(Box::new(ArrowBatch(batch.map_err(unreadable)?)) as _));
    let types = fields.iter().map(|field| column_type::column_type(field.data_type())).collect();
    Ok(Frame::lazy(fields.iter().map(|field| field.name().clone()).collect(), batches).with_types(types))
}

fn unreadable(cause: impl std::fmt::Display) -> io::Error {
    io::Error::other(format!("it cannot be read as a table: {cause}"))
}

struct ArrowBatch(StructArray);

impl Batch for ArrowBatch {
    fn rows(&self) -> usize {
        self.0.len()
    }

    fn load(&self, column: usize, rows: Range<usize>) -> io::Result<Box<dyn Cells>> {
        let array = self.0.column(column).slice(rows.start, rows.len());
        Ok(cells::of(&self.0.fields()[column], &array).expect("its type has a text"))
    }

    fn holds_numbers(&self, column: usize) -> bool {
        match self.0.column(column).data_type() {
            DataType::Dictionary(_, values) => values.is_numeric(),
            other => other.is_numeric(),
        }
    }
}

/// A table in memory.
#[derive(Debug, Clone)]
pub struct Table {
    /// Its columns.
    pub schema: SchemaRef,
    /// Its rows.
    pub batches: Vec<RecordBatch>,
}
