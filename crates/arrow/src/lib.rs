//! Arrow tables as data for shardpath, and its collected lines and errors as Arrow tables.
//!
//! A crate of its own keeps Arrow out of the command's build.

mod cells;
mod column_type;
mod errors;
mod lines;
mod stream;
mod writers;

use arrow_array::ffi_stream::FFI_ArrowArrayStream;
use arrow_array::{Array, RecordBatch};
use arrow_schema::{ArrowError, SchemaRef};
use shardpath_engine::frame::{Batch, Frame};

pub use errors::errors;
pub use lines::{Lines, lines};

/// Takes all batches of a table, without copying their buffers. A cell has the text that it would have in Parquet.
pub fn frame(table: FFI_ArrowArrayStream) -> Result<Frame, ArrowError> {
    let (fields, batches) = stream::read(table)?;
    let batches = batches.iter().map(|batch| {
        let columns = fields.iter().zip(batch.columns()).map(|(field, array)| {
            cells::of(field, array).ok_or_else(|| {
                let (name, kind) = (field.name(), field.data_type());
                ArrowError::CastError(format!(
                    "the column {name:?} has the type {kind}, which has no text; cast or drop it"
                ))
            })
        });
        Ok(Batch { rows: batch.len(), columns: columns.collect::<Result<_, ArrowError>>()? })
    });
    let batches = batches.collect::<Result<_, ArrowError>>()?;
    let types = fields.iter().map(|field| column_type::column_type(field.data_type())).collect();
    Ok(Frame::new(fields.iter().map(|field| field.name().clone()).collect(), batches).with_types(types))
}

/// A table in memory.
#[derive(Debug, Clone)]
pub struct Table {
    /// Its columns.
    pub schema: SchemaRef,
    /// Its rows.
    pub batches: Vec<RecordBatch>,
}
