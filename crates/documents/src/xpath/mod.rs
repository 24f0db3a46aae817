//! XPath 1.0, without variables, `id()`, the namespace axis or any prefix but `xml`.
//!
//! The XML parser has an evaluator of its own, but that one lacks predicates on groups, as in `(//a)[1]`, errs in `!=`
//! between node sets, and splits text at CDATA sections.

mod evaluate;
mod functions;
mod parser;
#[cfg(test)]
mod tests;
mod tree;

use self::evaluate::{Evaluator, Focus, Item};
use self::parser::Expr;
use self::tree::{Kind, ROOT, Tree};
use crate::{Error, Limits, xml};

/// What an XPath expression gives.
#[derive(Debug, Clone, PartialEq)]
pub enum Selection {
    /// The text of each node, with that of its descendants. The node above the root element is left out.
    Nodes(Vec<String>),
    /// A truth.
    Bool(bool),
    /// A number.
    Number(f64),
    /// A string.
    Text(String),
}

/// A compiled XPath expression.
#[derive(Debug)]
pub struct XPath {
    expr: Expr,
    nesting_limit: usize,
}

impl XPath {
    /// Compiles an expression.
    pub fn new(source: &str, limits: Limits) -> Result<Self, Error> {
        Ok(Self { expr: parser::parse(source)?, nesting_limit: limits.nesting })
    }

    /// Parses a document, and evaluates the expression at its root element.
    pub fn select(&self, text: &str) -> Result<Selection, Error> {
        let document = xml::parse(text, self.nesting_limit)?;
        let tree = Tree::of(&document);
        let node = tree.nodes.iter().position(|node| node.kind == Kind::Element).unwrap_or(ROOT);
        Ok(match Evaluator::new(&tree).evaluate(&self.expr, Focus { node, position: 1, size: 1 })? {
            Item::Nodes(nodes) => Selection::Nodes(
                nodes.into_iter().filter(|&node| node != ROOT).map(|node| tree.text(node).into()).collect(),
            ),
            Item::Bool(truth) => Selection::Bool(truth),
            Item::Number(number) => Selection::Number(number),
            Item::Text(text) => Selection::Text(text.into()),
        })
    }
}
