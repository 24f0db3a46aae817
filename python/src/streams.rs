//! Python's binary file objects as readers and writers, and a spool that Python can read.

use std::io::{self, Cursor, Read, Seek, SeekFrom, Write};
use std::sync::{Arc, Mutex};

use pyo3::exceptions::PyTypeError;
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use pyo3::types::PyBytes;
use shardpath_engine::lock;
use shardpath_storage::SpooledFile;

use crate::caller::Caller;

/// What one call of `read` asks for. Each costs a switch of threads.
pub(crate) const CHUNK: usize = 1 << 20;
/// What a spool holds in memory before it moves to a temporary file.
const IN_MEMORY: usize = 4 << 20;

pub(crate) struct FileObject {
    file: Arc<Py<PyAny>>,
    caller: Caller,
    unread: Option<Cursor<PyBackedBytes>>,
}

impl FileObject {
    pub(crate) fn new(file: &Bound<PyAny>, caller: &Caller) -> Self {
        Self { file: Arc::new(file.clone().unbind()), caller: caller.clone(), unread: None }
    }

    pub(crate) fn close(self) -> io::Result<()> {
        self.caller.ask(move |py| self.file.call_method0(py, "close").map(drop))
    }
}

impl Read for FileObject {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if let Some(count @ 1..) = self.unread.as_mut().map(|chunk| chunk.read(buffer)).transpose()? {
            return Ok(count);
        }
        let file = self.file.clone();
        let chunk = self.caller.ask(move |py| {
            let chunk = file.bind(py).call_method1(intern!(py, "read"), (CHUNK,))?;
            let refusal = |_| PyTypeError::new_err("a file object must give bytes: open it in the mode \"rb\"");
            chunk.extract::<PyBackedBytes>().map_err(refusal)
        })?;
        self.unread.insert(Cursor::new(chunk)).read(buffer)
    }
}

impl Write for FileObject {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let (file, bytes) = (self.file.clone(), bytes.to_vec());
        self.caller.ask(move |py| {
            let written = file.bind(py).call_method1(intern!(py, "write"), (PyBytes::new(py, &bytes),))?;
            Ok(written.extract::<Option<usize>>()?.map_or(bytes.len(), |count| count.min(bytes.len())))
        })
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// Bytes that a run writes and Python reads later, in bounded memory. Clones share them.
#[pyclass(frozen, from_py_object, module = "shardpath._native")]
#[derive(Clone)]
pub(crate) struct Spool(Arc<Mutex<SpooledFile>>);

#[pymethods]
impl Spool {
    #[new]
    pub(crate) fn new() -> Self {
        Self(Arc::new(Mutex::new(SpooledFile::new(IN_MEMORY))))
    }

    /// Adds bytes at the end.
    fn append(&self, bytes: &[u8]) -> io::Result<()> {
        let mut file = lock(&self.0);
        file.seek(SeekFrom::End(0)).and_then(|_| file.write_all(bytes))
    }

    fn __len__(&self) -> io::Result<usize> {
        Ok(lock(&self.0).seek(SeekFrom::End(0))? as usize)
    }

    fn __reduce__<'py>(this: &Bound<'py, Self>) -> PyResult<(Bound<'py, PyAny>, (Vec<u8>,))> {
        Ok((this.py().import("shardpath._spool")?.getattr("spool_of")?, (this.get().read_at(0, u64::MAX)?,)))
    }

    /// At most `size` bytes from `offset` on.
    pub(crate) fn read_at(&self, offset: u64, size: u64) -> io::Result<Vec<u8>> {
        let (mut file, mut bytes) = (lock(&self.0), Vec::new());
        file.seek(SeekFrom::Start(offset))?;
        (&mut *file).take(size).read_to_end(&mut bytes)?;
        Ok(bytes)
    }
}

impl Write for Spool {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.append(bytes).map(|()| bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
