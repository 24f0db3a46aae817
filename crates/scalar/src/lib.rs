//! The rules for one text, number, date or pattern at a time.
//!
//! The rule languages inherit these from Python and Java. Nothing here knows about columns, lines or files.

pub mod address;
mod baseline;
mod binary;
pub mod clause;
pub mod contact;
pub mod date;
pub mod field;
pub mod format;
pub mod json;
pub mod notation;
pub mod number;
pub mod pattern;
pub mod statistics;
pub mod table;
pub mod text;
pub mod tolerance;
pub mod typed;
pub mod window;
