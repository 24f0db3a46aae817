//! XML 1.0 and XPath 1.0.

use uppsala::{Document, Parser, XPathEvaluator, XPathValue};

use crate::{Error, Limits};

/// The most nodes that one evaluation may visit. It bounds predicates that search the document within one another.
const MOST_VISITS: usize = 2_000_000_000;

/// The parser reads no file for an external entity or DTD, and bounds what entities expand to.
pub(crate) fn parse(text: &str, nesting_limit: usize) -> Result<Document<'_>, Error> {
    Parser::new().with_max_depth(nesting_limit.try_into().unwrap_or(u32::MAX)).parse(text).map_err(|error| match error
        .to_string()
    {
        message if message.contains("Element nesting exceeds") => Error::too_deep("XML", nesting_limit),
        message => Error::new("xml", format_args!("not XML: {message}")),
    })
}

/// What an XPath expression gives.
#[derive(Debug, Clone, PartialEq)]
pub enum Selection {
    /// The text of each node, with that of its descendants.
    Nodes(Vec<String>),
    /// A truth.
    Bool(bool),
    /// A number.
    Number(f64),
    /// A string.
    Text(String),
}

/// A compiled XPath expression.
pub struct XPath {
    source: String,
    /// It keeps the compiled form of what it has evaluated.
    evaluator: XPathEvaluator,
    nesting_limit: usize,
}

impl XPath {
    /// Compiles an expression.
    pub fn new(source: &str, limits: Limits) -> Result<Self, Error> {
        let evaluator = XPathEvaluator::new().with_max_node_visits(MOST_VISITS);
        let path = Self { source: source.to_owned(), evaluator, nesting_limit: limits.nesting };
        path.select("<a/>").map(|_| path)
    }

    /// Parses a document, and evaluates the expression at its root element.
    pub fn select(&self, text: &str) -> Result<Selection, Error> {
        let mut document = parse(text, self.nesting_limit)?;
        document.prepare_xpath();
        let root = document.document_element().unwrap_or(document.root());
        let text_of = |node| XPathValue::NodeSet(vec![node]).to_string_value(&document);
        match self.evaluator.evaluate(&document, root, &self.source).map_err(|error| Error::new("path", error))? {
            XPathValue::NodeSet(nodes) => Ok(Selection::Nodes(nodes.into_iter().map(text_of).collect())),
            XPathValue::Boolean(truth) => Ok(Selection::Bool(truth)),
            XPathValue::Number(number) => Ok(Selection::Number(number)),
            XPathValue::String(text) => Ok(Selection::Text(text)),
        }
    }
}
