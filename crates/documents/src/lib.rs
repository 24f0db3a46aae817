//! JSON5 and XML, JSONPath, XPath, JSON Schema and XSD.
//!
//! The validators are heavy dependencies, which a crate of their own keeps out of the engine's rebuilds. Nothing here
//! reaches a network or reads an external entity, and a schema can draw only on files in its own folder.

mod encoding;
#[cfg(feature = "schemas")]
mod instance;
#[cfg(feature = "schemas")]
mod json_schema;
mod jsonpath;
mod lenient;
mod path_reader;
#[cfg(feature = "schemas")]
mod schema;
#[cfg(feature = "schemas")]
mod validator;
mod xml;
mod xpath;
#[cfg(feature = "schemas")]
mod xsd;

use std::fmt;

pub use encoding::{declared_encoding, declaring_utf8};
#[cfg(feature = "schemas")]
pub use json_schema::validate_json;
pub use jsonpath::JsonPath;
pub use lenient::parse_lenient;
#[cfg(feature = "schemas")]
pub use schema::SchemaFile;
use shardpath_scalar::{json, pattern};
#[cfg(feature = "schemas")]
pub use validator::JsonValidator;
pub use xpath::{Selection, XPath};
#[cfg(feature = "schemas")]
pub use xsd::validate_xml;

/// What a document, a path or a schema may cost.
#[derive(Debug, Clone, Copy)]
pub struct DocumentLimits {
    /// How many arrays, objects or elements may stand within one another.
    pub nesting: usize,
    /// What a regular expression may cost.
    pub patterns: pattern::PatternLimits,
}

/// What is wrong with a document, a path or a schema.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Error {
    /// The kind of error, for programs.
    pub code: &'static str,
    /// The cause and the place, for people.
    pub message: String,
}

impl Error {
    /// The code for a schema that cannot be used, whatever the document.
    pub const SCHEMA: &str = "schema";

    #[cold]
    fn new(code: &'static str, message: impl fmt::Display) -> Self {
        Self { code, message: message.to_string() }
    }

    /// Text in this `language` nests deeper than `limit`.
    pub fn too_deep(language: &str, limit: usize) -> Self {
        json::Error::too_deep(language, limit).into()
    }
}

impl From<json::Error> for Error {
    fn from(json::Error { code, message }: json::Error) -> Self {
        Self { code, message }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&self.message)
    }
}

impl std::error::Error for Error {}
