//! Why a file cannot be read or written.

use std::io::{self, ErrorKind};

use crate::Location;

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
    /// This output has failed.
    pub fn of(output: impl Into<Location>, cause: io::Error) -> Self {
        let output = output.into();
        Self { name: if output.is_standard() { "standard output".into() } else { output.full_name() }, cause }
    }

    /// No output can be made in this folder.
    pub fn in_folder(folder: &Location, cause: io::Error) -> Self {
        Self { name: format!("in {}", folder.full_name()), cause }
    }

    /// This output would replace the one that is called `other`.
    pub fn collision(output: &Location, other: &str) -> Self {
        Self::of(output, io::Error::other(format!("it is the same file as the output {other}")))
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

/// None if there is no such file or folder.
pub fn unless_missing<T>(result: io::Result<T>) -> io::Result<Option<T>> {
    match result {
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => Ok(None),
        other => other.map(Some),
    }
}

/// The cause for a file that another process has written meanwhile.
pub fn changed(how: &str) -> io::Error {
    io::Error::new(ErrorKind::ResourceBusy, format!("the file {how} while it was being read"))
}

/// The cause for data that was read, and is not what it should be.
pub fn refusal(message: impl Into<String>) -> io::Error {
    io::Error::new(ErrorKind::InvalidData, message.into())
}

/// The cause for data that is larger than a stated limit.
pub fn past_limit(message: impl Into<String>) -> io::Error {
    io::Error::new(ErrorKind::FileTooLarge, message.into())
}
