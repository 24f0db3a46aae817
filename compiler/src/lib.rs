//! Compiles rules to bytecode for the column VM.

pub mod csvpath;
mod cursor;
pub mod diagnostic;
