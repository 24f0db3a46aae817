//! From the text of a CSV Schema to its syntax tree.
//!
//! The parser finds every schema error but two, which are left to the code that reads patterns and dates: a
//! [`ColumnCheck::Regex`] that does not compile, and [`DateBounds`] that are no real dates or are the wrong way round.

mod ast;
mod checks;
mod expressions;
mod parser;
mod recovery;
mod schema;
#[cfg(test)]
mod tests;
mod texts;

pub use ast::*;
pub(super) use checks::reversed_bounds;
pub use schema::parse;
