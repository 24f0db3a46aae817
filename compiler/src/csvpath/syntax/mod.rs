//! From the text of csvpaths to their syntax trees.

mod ast;

pub use ast::*;
