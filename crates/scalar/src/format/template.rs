//! Reading a `str.format` template that takes one value.

use super::FormatError;

/// A template whose fields all stand for the same value: one `{}`, or any number of `{0}`.
///
/// Python's attribute, index and nested fields (`{0.real}`, `{0[1]}`, `{0:{0}}`) are refused.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FormatString {
    pieces: Vec<FormatPiece>,
}

/// A part of a [`FormatString`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum FormatPiece {
    /// Text to copy, its doubled braces already single.
    Literal(String),
    /// A place for the value.
    Field {
        /// How the value becomes text before the spec applies, if it does.
        conversion: Option<Conversion>,
        /// The text after the colon, as written: a [`Spec`](super::Spec), or `strftime` codes for a date.
        spec: String,
    },
}

/// The letter after `!` in a field.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Conversion {
    /// `!s`: Python's `str()`.
    Str,
    /// `!r`: Python's `repr()`.
    Repr,
    /// `!a`: Python's `repr()`, then [`write_ascii`](crate::text::write_ascii).
    Ascii,
}

impl FormatString {
    /// Reads a template.
    ///
    /// # Errors
    /// If a brace has no partner, or a field asks for anything but the one value.
    pub fn parse(text: &str) -> Result<Self, FormatError> {
        let mut template = Self { pieces: Vec::new() };
        let mut first_is_numbered = None;
        let mut rest = text;
        while let Some(at) = rest.find(['{', '}']) {
            let (brace, after) = (char::from(rest.as_bytes()[at]), &rest[at + 1..]);
            if let Some(after) = after.strip_prefix(brace) {
                template.push_literal(&rest[..=at]);
                rest = after;
                continue;
            }
            template.push_literal(&rest[..at]);
            let field;
            (field, rest) = after.split_once('}').filter(|_| brace == '{').ok_or(FormatError::LoneBrace(brace))?;
            let is_numbered = field.starts_with('0');
            let is_same_value = first_is_numbered.is_none_or(|first| first && is_numbered);
            first_is_numbered = Some(is_numbered);
            let piece = parse_field(field).filter(|_| is_same_value);
            template.pieces.push(piece.ok_or_else(|| FormatError::InvalidField(field.to_owned()))?);
        }
        template.push_literal(rest);
        Ok(template)
    }

    /// The literals and fields in order.
    pub fn pieces(&self) -> &[FormatPiece] {
        &self.pieces
    }

    fn push_literal(&mut self, text: &str) {
        match self.pieces.last_mut() {
            Some(FormatPiece::Literal(literal)) => literal.push_str(text),
            _ if text.is_empty() => {}
            _ => self.pieces.push(FormatPiece::Literal(text.to_owned())),
        }
    }
}

fn parse_field(field: &str) -> Option<FormatPiece> {
    let (name, spec) = field.split_once(':').unwrap_or((field, ""));
    let conversion = match name.trim_start_matches('0') {
        "" => None,
        "!s" => Some(Conversion::Str),
        "!r" => Some(Conversion::Repr),
        "!a" => Some(Conversion::Ascii),
        _ => return None,
    };
    (!spec.contains('{')).then(|| FormatPiece::Field { conversion, spec: spec.to_owned() })
}
