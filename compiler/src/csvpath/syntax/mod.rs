//! From the text of csvpaths to their syntax trees.
//!
//! The parser knows the grammar and the modes. Function names and their arguments are checked later.
//! Broken text gives a tree too, with as much as can be told of each csvpath, component and argument.

mod ast;
mod component;
mod extent;
mod file;
mod lexer;
mod match_part;
mod metadata;
mod modes;
mod scan;
mod template;
#[cfg(test)]
mod tests;

pub use ast::*;
pub(crate) use file::parse_one;
pub use file::{SEPARATOR, parse};
pub use template::parse_template;

use crate::diagnostic::mistake;

/// How deep calls may nest unless the user asks for more.
pub const DEFAULT_NESTING_LIMIT: usize = 100;

/// Whether the character may stand in a name or in a key of the metadata.
fn is_word(c: char) -> bool {
    c.is_alphanumeric() || matches!(c, '_' | '-')
}
