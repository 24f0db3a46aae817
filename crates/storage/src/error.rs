//! Why a file cannot be read or written.

use std::io::{self, ErrorKind};
use std::path::Path;

use crate::is_standard;

/// Why data cannot be read.
#[derive(Debug, thiserror::Error)]
#[error("{name}: {cause}")]
pub struct InputError {
    /// The data as it was named.
    pub name: String,
    /// What is wrong with it.
    pub cause: io::Error,
}

/// Why an output could not be written.
#[derive(Debug, thiserror::Error)]
#[error("cannot write {name}: {cause}")]
pub struct OutputError {
    /// The output as it was named, or `standard output`.
    pub name: String,
    /// What went wrong.
    pub cause: io::Error,
}

impl OutputError {
    /// The output at `path` has failed.
    pub fn of(path: &Path, cause: io::Error) -> Self {
        Self { name: output_name(path), cause }
    }

    /// Whether the reader went away, as `head` does when it has seen enough.
    pub fn is_closed_pipe(&self) -> bool {
        self.cause.kind() == ErrorKind::BrokenPipe
    }
}

impl From<OutputError> for io::Error {
    fn from(error: OutputError) -> Self {
        Self::new(error.cause.kind(), error)
    }
}

/// What messages call the output at `path`.
pub fn output_name(path: &Path) -> String {
    if is_standard(path) { "standard output".into() } else { path.display().to_string() }
}

/// The cause for data that was read, and is not what it should be.
pub fn refusal(message: impl Into<String>) -> io::Error {
    io::Error::new(ErrorKind::InvalidData, message.into())
}
