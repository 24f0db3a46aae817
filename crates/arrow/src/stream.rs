//! Reads an Arrow C stream.
//!
//! Polars gives a column of the null type one buffer, and the reader of arrow-rs insists on none. This one takes that
//! type for a struct without fields, which may have either.

use std::ffi::{CStr, c_int};
use std::sync::Arc;

use arrow_array::StructArray;
use arrow_array::ffi::{FFI_ArrowArray, FFI_ArrowSchema, from_ffi_and_data_type};
use arrow_array::ffi_stream::FFI_ArrowArrayStream;
use arrow_schema::{ArrowError, DataType, FieldRef, Fields};

type Callback<T> = Option<unsafe extern "C" fn(*mut FFI_ArrowArrayStream, *mut T) -> c_int>;

/// The batches of a table, one after the other.
pub struct BatchReader {
    stream: FFI_ArrowArrayStream,
    fields: Fields,
}

impl BatchReader {
    pub fn new(mut stream: FFI_ArrowArrayStream) -> Result<Self, ArrowError> {
        let get_schema = stream.get_schema();
        let schema = call(&mut stream, get_schema, FFI_ArrowSchema::empty())?;
        match without_null_type(&DataType::try_from(&schema)?) {
            DataType::Struct(fields) => Ok(Self { stream, fields }),
            _ => Err(ArrowError::SchemaError("it is a single column, without a name".into())),
        }
    }

    /// The table's columns.
    pub fn fields(&self) -> &Fields {
        &self.fields
    }
}

impl Iterator for BatchReader {
    type Item = Result<StructArray, ArrowError>;

    fn next(&mut self) -> Option<Self::Item> {
        let get_next = self.stream.get_next();
        let batch = call(&mut self.stream, get_next, FFI_ArrowArray::empty());
        let batch = batch.map(|batch| Some(batch).filter(|batch| !batch.is_released())).transpose()?;
        let row = DataType::Struct(self.fields.clone());
        // SAFETY: a stream's arrays have its type. Of what stands in for the null type, at most the validity is read.
        Some(batch.and_then(|batch| unsafe { from_ffi_and_data_type(batch, row) }).map(StructArray::from))
    }
}

/// Has one of the stream's own callbacks fill `out`.
fn call<T>(stream: &mut FFI_ArrowArrayStream, callback: Callback<T>, mut out: T) -> Result<T, ArrowError> {
    let callback = callback.filter(|_| stream.release().is_some());
    let callback = callback.ok_or_else(|| ArrowError::CDataInterface("the stream has been used up".into()))?;
    // SAFETY: the stream is not released, and the callback is its own.
    let code = unsafe { callback(stream, &raw mut out) };
    if code == 0 {
        return Ok(out);
    }
    // SAFETY: as above. After an error this gives null, or text that lasts until the next call.
    let message = stream.get_last_error().and_then(|last_error| unsafe {
        last_error(stream).as_ref().map(|text| CStr::from_ptr(text).to_string_lossy().into_owned())
    });
    Err(ArrowError::CDataInterface(message.unwrap_or_else(|| format!("the stream failed with code {code}"))))
}

fn without_null_type(kind: &DataType) -> DataType {
    let inner =
        |field: &FieldRef| Arc::new(field.as_ref().clone().with_data_type(without_null_type(field.data_type())));
    match kind {
        DataType::Null => DataType::Struct(Fields::empty()),
        DataType::Struct(fields) => DataType::Struct(fields.iter().map(inner).collect()),
        DataType::List(item) => DataType::List(inner(item)),
        DataType::LargeList(item) => DataType::LargeList(inner(item)),
        DataType::FixedSizeList(item, length) => DataType::FixedSizeList(inner(item), *length),
        other => other.clone(),
    }
}
