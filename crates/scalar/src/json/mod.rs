//! JSON as Python reads it: whole numbers are exact at any size, and `NaN` and `Infinity` are numbers.

mod scanner;
mod template;
#[cfg(test)]
mod tests;
mod violation;

use std::borrow::Cow;
use std::collections::HashMap;
use std::ops::Range;

pub use self::scanner::{ScanError, Scanned, Scanner};
pub use self::template::Template;
pub use self::violation::Violation;
use crate::number::{self, Integer};
use crate::window;

/// Why a text is not taken.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct Error {
    /// The kind of error, for programs.
    pub code: &'static str,
    /// The cause and the place, for people.
    pub message: String,
}

impl Error {
    /// Text in this `language` nests deeper than `limit`.
    #[cold]
    pub fn too_deep(language: &str, limit: usize) -> Self {
        let message = format!("the {language} nests more than {limit} deep; --max-nesting raises this limit");
        Self { code: "limit", message }
    }
}

/// A JSON value. It borrows the strings that have no escapes.
#[derive(Debug, Clone, PartialEq)]
pub enum Json<'t> {
    /// `null`
    Null,
    /// `true` or `false`
    Bool(bool),
    /// A number without a point or an exponent.
    Int(Integer),
    /// Any other number.
    Float(f64),
    /// A string.
    Text(Cow<'t, str>),
    /// An array.
    List(Vec<Json<'t>>),
    /// An object, whose keys differ.
    Map(Vec<(Cow<'t, str>, Json<'t>)>),
}

impl<'t> Json<'t> {
    /// The value of text that is known to be one number, string, `true`, `false` or `null`.
    #[inline]
    pub fn scalar(token: &'t str) -> Self {
        match token.as_bytes().first() {
            Some(b'"') => Self::Text(string(token)),
            Some(b't') => Self::Bool(true),
            Some(b'f') => Self::Bool(false),
            Some(b'n') => Self::Null,
            _ => match number::quick_int(token) {
                Some(whole) => Self::Int(Integer::Small(whole)),
                None => Self::other_number(token),
            },
        }
    }

    fn other_number(token: &str) -> Self {
        let is_whole = token.bytes().all(|byte| byte == b'-' || byte.is_ascii_digit());
        match is_whole.then(|| number::plain_int(token)).flatten() {
            Some(whole) => Self::Int(whole),
            None => Self::Float(number::plain_float(token).unwrap_or(f64::NAN)),
        }
    }

    /// The nearest float to a number, and 0 or 1 for a truth.
    pub fn to_float(&self) -> Option<f64> {
        match self {
            Self::Bool(truth) => Some(f64::from(*truth)),
            Self::Int(Integer::Small(whole)) => Some(*whole as f64),
            Self::Int(Integer::Big(whole)) => number::plain_float(&whole.to_string()),
            Self::Float(number) => Some(*number),
            _ => None,
        }
    }

    /// The items of an array, or the values of an object.
    pub fn children(&self) -> impl Iterator<Item = &Self> {
        let (items, members): (&[_], &[_]) = match self {
            Self::List(items) => (items, &[]),
            Self::Map(members) => (&[], members),
            _ => (&[], &[]),
        };
        items.iter().chain(members.iter().map(|(_, value)| value))
    }
}

/// Parses one value.
pub fn parse(text: &str, nesting_limit: usize) -> Result<Json<'_>, Error> {
    Scanner::whole(text, nesting_limit, |scanner| build(scanner, nesting_limit))
}

/// Checks one value without building it. Each item of an array, and each value of an object with its quoted key, is
/// shown to `visit` by its place in the text. Any other value is shown itself.
pub fn outline<'t>(
    text: &'t str,
    nesting_limit: usize,
    mut visit: impl FnMut(Option<&'t str>, Range<usize>),
) -> Result<(), Error> {
    Scanner::whole(text, nesting_limit, |scanner| {
        let mut part = |scanner: &mut Scanner, key, room| {
            let start = scanner.at;
            scanner.skip_value(room).map(|()| visit(key, start..scanner.at))
        };
        if scanner.is_at_container() { scanner.container(nesting_limit, part) } else { part(scanner, None, 0) }
    })
}

/// Where the value that starts exactly at `at` ends, if it is sound and nests at most `room` deep.
#[inline(always)]
fn value_end(text: &str, at: usize, room: usize) -> Option<usize> {
    let mut scanner = Scanner { text, at };
    scanner.skip_value(room).ok().map(|()| scanner.at)
}

/// The content of a string that is known to be sound, given with its quotes. Half a surrogate pair becomes U+FFFD.
#[inline]
pub fn string(token: &str) -> Cow<'_, str> {
    let content = &token[1..token.len() - 1];
    if window::has_any(content.as_bytes(), [b'\\']) { unescape(content).into() } else { content.into() }
}

fn unescape(mut rest: &str) -> String {
    let mut out = String::with_capacity(rest.len());
    while let Some(at) = rest.find('\\') {
        out.push_str(&rest[..at]);
        rest = &rest[at..];
        let units = std::iter::from_fn(|| {
            let (unit, length) = match *rest.strip_prefix('\\')?.as_bytes().first()? {
                b'u' => (u16::from_str_radix(&rest[2..6], 16).expect("the escape is sound"), 6),
                b'b' => (8, 2),
                b't' => (9, 2),
                b'n' => (10, 2),
                b'f' => (12, 2),
                b'r' => (13, 2),
                itself => (itself.into(), 2),
            };
            rest = &rest[length..];
            Some(unit)
        });
        out.extend(char::decode_utf16(units).map(|decoded| decoded.unwrap_or(char::REPLACEMENT_CHARACTER)));
    }
    out + rest
}

/// Leaves one member of each key: the last one's value, in the first one's place.
pub fn merge_repeats<T>(members: Vec<(Cow<'_, str>, T)>) -> Vec<(Cow<'_, str>, T)> {
    const CHEAPER_THAN_HASHING: usize = 64;
    // A key is compared with the earlier ones only if one of them has its length and its ends.
    let mut marked = [false; 256];
    let is_new = |(place, (key, _)): (usize, &(Cow<str>, T))| {
        let [first, last] = [key.bytes().next(), key.bytes().next_back()].map(|end| usize::from(end.unwrap_or(0)));
        !std::mem::replace(&mut marked[(key.len() * 37 + first * 11 + last) % 256], true)
            || members[..place].iter().all(|(other, _)| other != key)
    };
    if members.len() <= CHEAPER_THAN_HASHING && members.iter().enumerate().all(is_new) {
        return members;
    }
    let (mut places, mut merged) = (HashMap::new(), Vec::new());
    for member in members {
        match *places.entry(member.0.clone()).or_insert(merged.len()) {
            place if place < merged.len() => merged[place] = member,
            _ => merged.push(member),
        }
    }
    merged
}

/// Builds the value at which the scanner stands, if it nests at most `room` deep.
pub fn build<'t>(scanner: &mut Scanner<'t>, room: usize) -> Scanned<Json<'t>> {
    let start = scanner.at;
    if !scanner.is_at_container() {
        scanner.skip_value(room)?;
        return Ok(Json::scalar(&scanner.text[start..scanner.at]));
    }
    let (mut items, mut members) = (Vec::new(), Vec::new());
    scanner.container(room, |scanner, key, room| {
        let value = build(scanner, room)?;
        match key {
            Some(key) => members.push((string(key), value)),
            None => items.push(value),
        }
        Ok(())
    })?;
    Ok(if scanner.text.as_bytes()[start] == b'[' { Json::List(items) } else { Json::Map(merge_repeats(members)) })
}
