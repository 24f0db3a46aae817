//! Tables in and out, through the Arrow C stream.

use std::ffi::CStr;
use std::io::{self, BufReader, Read};
use std::ops::Range;

use arrow_array::RecordBatchIterator;
use arrow_array::ffi_stream::FFI_ArrowArrayStream;
use pyo3::prelude::*;
use pyo3::types::PyCapsule;
use shardpath::Error;
use shardpath::input::{Data, InputError};
use shardpath_arrow::Lines;
use shardpath_csv::Dialect;

use crate::caller::Task;
use crate::lines::Stretch;
use crate::streams::{FileObject, Spool};

const EXPORT: &str = "__arrow_c_stream__";
const CAPSULE: &CStr = c"arrow_array_stream";

/// The data, if it is a table.
pub(crate) fn frame(given: &Bound<PyAny>, name: &str) -> PyResult<Option<Result<Data, InputError>>> {
    let Some(export) = given.getattr_opt(EXPORT)? else { return Ok(None) };
    let capsule = export.call0()?.cast_into::<PyCapsule>()?;
    let stream = capsule.pointer_checked(Some(CAPSULE))?.cast().as_ptr();
    // SAFETY: by the PyCapsule protocol, a capsule of this name holds a stream. It is left marked as released.
    let (stream, name) = (unsafe { FFI_ArrowArrayStream::from_raw(stream) }, name.to_owned());
    Task::new().run(given.py(), move || {
        Ok(Some(match shardpath_arrow::frame(stream) {
            Ok(frame) => Ok(Data::Frame { name, frame }),
            Err(cause) => Err(InputError { name, cause }),
        }))
    })
}

/// The same data, of which a lazy table has been read whole. Asking a connection for its next table may end the last.
pub(crate) fn held(py: Python, data: Result<Data, InputError>) -> PyResult<Result<Data, InputError>> {
    let Ok(Data::Frame { name, frame }) = data else { return Ok(data) };
    Task::new().run(py, move || {
        Ok(match frame.share() {
            Ok(frame) => Ok(Data::Frame { name, frame }),
            Err(cause) => Err(InputError { name, cause }),
        })
    })
}

/// A table that pandas, Polars, PyArrow and DuckDB take without a copy.
#[pyclass(frozen, module = "shardpath._native")]
pub(crate) struct ArrowTable(shardpath_arrow::Table);

#[pymethods]
impl ArrowTable {
    /// The errors in a report.
    #[staticmethod]
    fn of_errors(py: Python, report: &Bound<PyAny>) -> PyResult<Self> {
        let task = Task::new();
        let report = BufReader::new(FileObject::new(report, &task.caller));
        task.run(py, || shardpath_arrow::errors(report).map(Self).map_err(|cause| Error::Usage(cause.to_string())))
    }

    /// The lines of a collection.
    #[staticmethod]
    fn of_lines(py: Python, stretches: Vec<Stretch>) -> PyResult<Self> {
        let files = stretches.into_iter().map(|(_, _, spool, start, end, delimiter, quote, names, has_header)| Lines {
            text: Box::new(SpoolReader { spool, unread: start..end }),
            dialect: Dialect { delimiter, quote },
            names,
            has_header,
        });
        let files = files.collect();
        Task::new().run(py, || shardpath_arrow::lines(files).map(Self).map_err(|cause| Error::Usage(cause.to_string())))
    }

    fn __len__(&self) -> usize {
        self.0.batches.iter().map(|batch| batch.num_rows()).sum()
    }

    /// The protocol lets a table keep its own schema, whatever is requested.
    #[pyo3(signature = (requested_schema = None))]
    fn __arrow_c_stream__<'py>(
        &self,
        py: Python<'py>,
        requested_schema: Option<Bound<PyAny>>,
    ) -> PyResult<Bound<'py, PyCapsule>> {
        drop(requested_schema);
        let shardpath_arrow::Table { schema, batches } = self.0.clone();
        let batches = RecordBatchIterator::new(batches.into_iter().map(Ok), schema);
        PyCapsule::new_with_value(py, FFI_ArrowArrayStream::new(Box::new(batches)), CAPSULE)
    }
}

struct SpoolReader {
    spool: Spool,
    unread: Range<u64>,
}

impl Read for SpoolReader {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let bytes =
            self.spool.read_at(self.unread.start, (self.unread.end - self.unread.start).min(buffer.len() as u64))?;
        self.unread.start += bytes.len() as u64;
        bytes.as_slice().read(buffer)
    }
}
