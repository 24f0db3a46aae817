//! Why a run could not be made.

use std::any::Any;
use std::io;

use crate::RulesError;
use crate::input::InputError;
use crate::output::OutputError;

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
    /// The run was [cancelled](crate::Progress::cancel).
    #[error("the run was cancelled")]
    Cancelled,
    /// A worker failed, which is a fault in this program.
    #[error("internal error: {0}")]
    Internal(String),
}

impl From<OutputError> for Error {
    fn from(error: OutputError) -> Self {
        Self::Output(error.into())
    }
}

impl Error {
    /// The error for a panic that was caught.
    pub fn from_panic(cause: &(dyn Any + Send)) -> Self {
        let message = cause.downcast_ref::<String>().map(String::as_str).or(cause.downcast_ref().copied());
        Self::Internal(message.unwrap_or("a thread failed").to_owned())
    }

    /// The data of this name is refused, for this reason.
    pub(crate) fn refusal(name: &str, reason: impl Into<Box<dyn std::error::Error + Send + Sync>>) -> Self {
        Self::Input(InputError { name: name.to_owned(), cause: io::Error::other(reason) })
    }
}
