//! The encoding that an XML document declares.

use encoding_rs::{Encoding, UTF_16BE, UTF_16LE};
use shardpath_scalar::text::encoding_named;

use crate::Error;

/// The encoding that the XML declaration at the `start` of a document names, if it has one that does.
///
/// # Errors
/// A name that is not known.
pub fn declared_encoding(start: &[u8]) -> Result<Option<&'static Encoding>, Error> {
    match start {
        [b'<', 0, b'?', 0, b'x', 0, ..] => Ok(Some(UTF_16LE)),
        [0, b'<', 0, b'?', 0, b'x', ..] => Ok(Some(UTF_16BE)),
        _ => {
            let Some(name) = declared_name(start) else { return Ok(None) };
            let unknown = || format!("its XML declaration names the encoding {name:?}, which is not known");
            // A declaration that reads as ASCII is not in UTF-16, whatever it says.
            Ok(Some(encoding_named(name).ok_or_else(|| Error::new("xml", unknown()))?.output_encoding()))
        }
    }
}

/// The `start` of a document that has been turned into UTF-8, with a declaration that says so. None if it has none that
/// names an encoding.
pub fn declaring_utf8(start: &[u8]) -> Option<Vec<u8>> {
    let name = declared_name(start)?.as_bytes();
    let at = start.element_offset(name.first()?)?;
    Some([&start[..at], b"UTF-8", &start[at + name.len()..]].concat())
}

fn declared_name(start: &[u8]) -> Option<&str> {
    let declaration = start.strip_prefix(b"<?xml").filter(|rest| rest.first().is_some_and(u8::is_ascii_whitespace))?;
    let declaration = str::from_utf8(declaration.split(|&byte| byte == b'>').next()?).ok()?;
    let value = declaration.split_once("encoding")?.1.trim_start().strip_prefix('=')?.trim_start();
    value.strip_prefix(['"', '\''])?.split(['"', '\'']).next()
}
