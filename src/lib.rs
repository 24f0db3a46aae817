//! Validates and cleans tabular files of many gigabytes.

pub mod index;
pub mod source;
pub mod split;
