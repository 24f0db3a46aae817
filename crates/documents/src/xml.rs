//! XML 1.0.

use std::fmt::Display;
use std::path::Path;
use std::{fs, io};

use encoding_rs::UTF_8;
use uppsala::{Document, Parser};

use crate::{Error, declared_encoding};

/// The text of a file, in the encoding that its byte order mark or its declaration names.
pub(crate) fn read(path: &Path) -> io::Result<String> {
    let bytes = fs::read(path)?;
    match declared_encoding(&bytes).map_err(io::Error::other)?.unwrap_or(UTF_8).decode(&bytes) {
        (text, _, false) => Ok(text.into_owned()),
        (_, encoding, true) => Err(io::Error::other(format!("it is not valid {}", encoding.name()))),
    }
}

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
