//! Compiles rules to bytecode for the column VM.

pub mod csvpath;
