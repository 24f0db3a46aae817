//! What Python may give as data.

use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use shardpath::input::Data;

use crate::caller::Caller;
use crate::frames::frame;
use crate::streams::FileObject;

/// A path, a binary file object or a data frame. `name` is what to call data that has no path.
pub(crate) fn data(given: &Bound<PyAny>, name: String, caller: &Caller) -> PyResult<Data> {
    if let Some(frame) = frame(given, &name)? {
        return Ok(frame);
    } else if given.hasattr("read")? {
        return Ok(Data::Reader { name, reader: Box::new(FileObject::new(given, caller)) });
    }
    let kind = given.get_type().name()?;
    let refusal = |_| PyTypeError::new_err(format!("data is a path, a binary file object or a data frame, not {kind}"));
    given.extract().map(Data::Path).map_err(refusal)
}
