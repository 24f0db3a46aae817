//! The CSV Schema front end.

pub mod syntax;
