//! Compiles rules to bytecode for the column VM.

pub mod csv_schema;
pub mod csvpath;
mod cursor;
pub mod diagnostic;
