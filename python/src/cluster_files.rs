//! What the tasks of a run on a cluster do with local files.

use std::path::PathBuf;

use pyo3::prelude::*;
use shardpath::ranges::{decode, encode};
use shardpath_storage::{FileInfo, Location, OutputError};

use crate::faults::exception;

/// The size and the stamp of a file that tasks are about to read.
#[pyfunction]
pub(crate) fn stamp_of(py: Python, path: PathBuf) -> PyResult<(u64, Vec<u8>)> {
    let stamp = py.detach(|| Location::from(path).info_before_reading())?;
    Ok((stamp.size, encode(&stamp)))
}

/// Whether the path leads to the same content as when it got this stamp.
#[pyfunction]
pub(crate) fn is_unchanged(path: PathBuf, stamp: &[u8]) -> PyResult<bool> {
    Ok(decode::<FileInfo>(stamp).map_err(exception)?.check(&Location::from(path).info()?).is_ok())
}

/// Renames a draft over its target, whose owner and permissions it takes.
#[pyfunction]
pub(crate) fn move_into_place(draft: PathBuf, target: PathBuf) -> PyResult<()> {
    let target = Location::from(target);
    Location::from(draft).move_file(&target).map_err(|cause| exception(OutputError::of(target, cause)))
}
