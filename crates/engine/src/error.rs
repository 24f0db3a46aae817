//! Why a run could not be made.

use std::any::Any;
use std::io;

use serde::{Deserialize, Serialize};
use shardpath_storage::{InputError, OutputError};

use crate::RulesError;

/// Why there is no verdict.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The rules do not compile.
    #[error(transparent)]
    Rules(#[from] RulesError),
    /// The rules or the data cannot be read.
    #[error(transparent)]
    Input(#[from] InputError),
    /// An output cannot be written.
    #[error(transparent)]
    Output(#[from] io::Error),
    /// Something that the rules need besides the data has failed: a database, a schema's file or a template.
    #[error("{0}")]
    Outage(String),
    /// The run needs more than its [limit](crate::RunOptions::memory_limit), or than the system has.
    #[error("{0}")]
    Memory(String),
    /// What was asked for cannot be done.
    #[error("{0}")]
    Usage(String),
    /// A name or a reference leads to nothing.
    #[error("{0}")]
    NotFound(String),
    /// What is stored, or what another process does, stands in the way.
    #[error("{0}")]
    Conflict(String),
    /// The run was [cancelled](crate::Progress::cancel).
    #[error("the run was cancelled")]
    Cancelled,
    /// A worker failed, which is a fault in this program.
    #[error("internal error: {0}")]
    Internal(String),
}

/// What a caller can do about an [`Error`], such as choosing a status or trying again.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum ErrorKind {
    /// A file, a name or a reference leads to nothing.
    NotFound,
    /// Something was changed or taken by another.
    Conflict,
    /// The rules or the request are wrong.
    BadRequest,
    /// The data cannot be read as a table.
    BadData,
    /// A disk, a database or a file that the run needs has failed. Another try may succeed.
    Unavailable,
    /// The run has passed a limit of size or memory.
    Limit,
    /// The caller has ended the run.
    Cancelled,
    /// This program has a fault.
    Internal,
}

impl From<OutputError> for Error {
    fn from(error: OutputError) -> Self {
        Self::Output(error.into())
    }
}

impl Error {
    /// Its kind. Unlike its wording, that is stable.
    pub fn kind(&self) -> ErrorKind {
        match self {
            Self::Rules(_) | Self::Usage(_) => ErrorKind::BadRequest,
            Self::Input(InputError { cause, .. }) => match cause.kind() {
                io::ErrorKind::NotFound => ErrorKind::NotFound,
                io::ErrorKind::ResourceBusy => ErrorKind::Conflict,
                io::ErrorKind::FileTooLarge => ErrorKind::Limit,
                io::ErrorKind::InvalidData | io::ErrorKind::IsADirectory | io::ErrorKind::Other => ErrorKind::BadData,
                _ => ErrorKind::Unavailable,
            },
            Self::Output(cause) if cause.kind() == io::ErrorKind::InvalidInput => ErrorKind::BadRequest,
            Self::Output(_) | Self::Outage(_) => ErrorKind::Unavailable,
            Self::Memory(_) => ErrorKind::Limit,
            Self::NotFound(_) => ErrorKind::NotFound,
            Self::Conflict(_) => ErrorKind::Conflict,
            Self::Cancelled => ErrorKind::Cancelled,
            Self::Internal(_) => ErrorKind::Internal,
        }
    }

    /// The error for a panic that was caught.
    pub fn from_panic(cause: &(dyn Any + Send)) -> Self {
        if let Some(InputError { name, cause }) = cause.downcast_ref() {
            return Self::Input(InputError {
                name: name.clone(),
                cause: io::Error::new(cause.kind(), cause.to_string()),
            });
        }
        let message = cause.downcast_ref::<String>().map(String::as_str).or(cause.downcast_ref().copied());
        Self::Internal(message.unwrap_or("a thread failed").to_owned())
    }

    /// The data of this name is refused, for this reason.
    pub fn refusal(name: &str, reason: impl Into<Box<dyn std::error::Error + Send + Sync>>) -> Self {
        Self::Input(InputError { name: name.to_owned(), cause: io::Error::other(reason) })
    }
}
