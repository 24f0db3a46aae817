//! Why an input cannot be read.

use std::io;

use shardpath_storage::{InputError, past_limit, refusal};

use super::{MAX_RECORD_LIMIT, SplitSettings};

/// Why an input cannot be read. Lines are numbered from 1, as an editor shows them.
#[derive(Debug, thiserror::Error)]
pub enum ReadError {
    /// The stream failed.
    #[error(transparent)]
    Io(#[from] io::Error),
    /// The text is not UTF-8.
    #[error(
        "line {text_line} is not valid UTF-8; if the file has another encoding, name it, as in `--encoding windows-1252`"
    )]
    InvalidUtf8 {
        /// The line of the first invalid byte.
        text_line: u64,
    },
    /// A record is longer than the limit.
    #[error(
        "the record on line {text_line} is longer than {limit} bytes; \
         look there for a quote that is never closed, or raise the limit with `--max-record-size`"
    )]
    RecordTooLong {
        /// The line on which the record starts.
        text_line: u64,
        /// The limit, in bytes.
        limit: usize,
    },
    /// A record has more cells than the limit.
    #[error("the record on line {text_line} has more than {limit} cells; `--max-columns` raises this limit")]
    TooManyCells {
        /// The line on which the record starts.
        text_line: u64,
        /// The limit.
        limit: usize,
    },
    /// The limit on a record is more than [`MAX_RECORD_LIMIT`].
    #[error("{0} bytes are too many for `--max-record-size`; the most is {MAX_RECORD_LIMIT}")]
    LimitTooLarge(usize),
}

impl ReadError {
    /// The same, of the input with this name.
    pub fn of_input(self, name: &str) -> InputError {
        let cause = match self {
            Self::Io(cause) => cause,
            Self::InvalidUtf8 { .. } => refusal(self.to_string()),
            Self::RecordTooLong { .. } | Self::TooManyCells { .. } | Self::LimitTooLarge(_) => {
                past_limit(self.to_string())
            }
        };
        InputError { name: name.to_owned(), cause }
    }
}

/// What is wrong with the record after a shard's last, before its line is known.
#[derive(Debug)]
pub(super) enum RecordFault {
    Io(io::Error),
    InvalidUtf8 { line_breaks_into_record: u64 },
    RecordTooLong,
    TooManyCells,
}

impl RecordFault {
    /// The error for a record that starts on `text_line`.
    pub fn on_line(self, text_line: u64, settings: &SplitSettings) -> ReadError {
        match self {
            Self::Io(error) => ReadError::Io(error),
            Self::InvalidUtf8 { line_breaks_into_record } => {
                ReadError::InvalidUtf8 { text_line: text_line + line_breaks_into_record }
            }
            Self::RecordTooLong => ReadError::RecordTooLong { text_line, limit: settings.record_limit },
            Self::TooManyCells => ReadError::TooManyCells { text_line, limit: settings.column_limit },
        }
    }
}
