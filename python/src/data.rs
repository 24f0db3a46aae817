//! What Python may give as data.

use std::io::{self, Read};
use std::path::{Path, PathBuf};

use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use shardpath::input::{Data, InputError};
use shardpath_storage::{FileWatch, Location};

use crate::caller::Caller;
use crate::frames::frame;
use crate::streams::FileObject;

/// A path, a binary file object or a data frame. `name` is what to call data that has no path.
pub(crate) fn data(given: &Bound<PyAny>, name: String, caller: &Caller) -> PyResult<Result<Data, InputError>> {
    if let Some(frame) = frame(given, &name)? {
        return Ok(frame);
    } else if given.hasattr("read")? {
        let watch = watch_of(given, &name).unwrap_or_default();
        return Ok(Ok(Data::Reader { name, reader: Box::new(WatchedFile(FileObject::new(given, caller), watch)) }));
    }
    let kind = given.get_type().name()?;
    let refusal = |_| PyTypeError::new_err(format!("data is a path, a binary file object or a data frame, not {kind}"));
    given.extract().map(|path| Ok(Data::Path(path))).map_err(refusal)
}

/// The path, if that is what is given. A file object may have one too, and is still read as it stands.
pub(crate) fn path_of(given: &Bound<PyAny>) -> Option<PathBuf> {
    given.extract().ok().filter(|_| given.hasattr("read").is_ok_and(|has| !has))
}

/// Watches the file behind what Python's own `open` gave. The `name` of another object need not be a path.
fn watch_of(given: &Bound<PyAny>, name: &str) -> Option<FileWatch> {
    let raw = given.getattr("raw").unwrap_or_else(|_| given.clone());
    raw.is_instance(&given.py().import("io").ok()?.getattr("FileIO").ok()?).ok()?.then_some(())?;
    let path = raw.getattr("name").ok()?.extract::<PathBuf>().ok().filter(|path| path.is_file())?;
    // To `open`, `-` is a name like any other.
    Some(FileWatch::new(name, &Location::from(Path::new(".").join(path)).open().ok()?))
}

/// Fails as soon as its file has changed.
struct WatchedFile(FileObject, FileWatch);

impl Read for WatchedFile {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.0.read(buffer)?;
        self.1.check_unchanged().map(|()| count).map_err(|changed| changed.cause)
    }
}
