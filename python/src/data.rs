//! What Python may give as data.

use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use shardpath::input::Data;

use crate::caller::Caller;
use crate::streams::FileObject;

/// A path or a binary file object. `name` is what to call data that has no path.
pub(crate) fn data(given: &Bound<PyAny>, name: String, caller: &Caller) -> PyResult<Data> {
    if given.hasattr("read")? {
        return Ok(Data::Reader { name, reader: Box::new(FileObject::new(given, caller)) });
    }
    let kind = given.get_type().name()?;
    let refusal = |_| PyTypeError::new_err(format!("data is a path or a binary file object, not {kind}"));
    given.extract().map(Data::Path).map_err(refusal)
}
