//! Validates and cleans tabular files of many gigabytes.

pub mod source;
