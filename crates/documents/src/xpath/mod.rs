//! XPath 1.0, without variables, `id()`, the namespace axis or any prefix but `xml`.
//!
//! No crate passes our tests: `uppsala` and `sxd-xpath` err in `!=` between node sets and split text at CDATA sections,
//! `xee-xpath` and `xrust` follow later versions of XPath, and `xpath-eval` takes quadratic time for
//! `following-sibling::a[1]`. All but `uppsala` overflow the stack on a deep expression.

mod evaluate;
mod functions;
mod parser;
#[cfg(test)]
mod tests;
mod tree;

use self::evaluate::{Evaluator, Focus, XPathValue};
use self::parser::Expr;
use self::tree::{NodeKind, ROOT, XmlTree};
use crate::{DocumentLimits, Error, xml};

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
    pub fn new(source: &str, limits: DocumentLimits) -> Result<Self, Error> {
        Ok(Self { expr: parser::parse(source)?, nesting_limit: limits.nesting })
    }

    /// Parses a document, and evaluates the expression at its root element.
    pub fn select(&self, text: &str) -> Result<Selection, Error> {
        let document = xml::parse(text, self.nesting_limit)?;
        let tree = XmlTree::of(&document);
        let node = tree.nodes.iter().position(|node| node.kind == NodeKind::Element).unwrap_or(ROOT);
        Ok(match Evaluator::new(&tree).evaluate(&self.expr, Focus { node, position: 1, size: 1 })? {
            XPathValue::Nodes(nodes) => Selection::Nodes(
                nodes.into_iter().filter(|&node| node != ROOT).map(|node| tree.text(node).into()).collect(),
            ),
            XPathValue::Bool(truth) => Selection::Bool(truth),
            XPathValue::Number(number) => Selection::Number(number),
            XPathValue::Text(text) => Selection::Text(text.into()),
        })
    }
}
