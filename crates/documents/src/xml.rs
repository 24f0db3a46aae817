//! XML 1.0.

use std::fmt::Display;

use uppsala::{Document, Parser};

use crate::Error;

/// The parser reads no file for an external entity or DTD, and bounds what entities expand to.
pub(crate) fn parse(text: &str, nesting_limit: usize) -> Result<Document<'_>, Error> {
    Parser::new().with_max_depth(nesting_limit.try_into().unwrap_or(u32::MAX)).parse(text).map_err(|error| match error
        .to_string()
    {
        message if message.contains("Element nesting exceeds") => Error::too_deep("XML", nesting_limit),
        message => malformed(message),
    })
}

pub(crate) fn malformed(cause: impl Display) -> Error {
    Error::new("xml", format_args!("not XML: {cause}"))
}
