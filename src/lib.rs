//! Validates and cleans tabular files of many gigabytes.

pub mod index;
pub mod input;
pub mod output;
pub mod platform;
pub mod source;
pub mod split;
