//! The CsvPath front end.

pub mod syntax;
