//! Date formats as csv-sanity has them. Unlike Python's, they match names and spaces exactly, and keep nanoseconds.

mod read;
#[cfg(test)]
mod tests;
mod write;

use super::{Date, DateFormatError};

/// Directives that stand for others, or for text.
const SHORTHANDS: [(char, &str); 12] = [
    ('F', "%Y-%m-%d"),
    ('D', "%m/%d/%y"),
    ('x', "%m/%d/%y"),
    ('T', "%H:%M:%S"),
    ('X', "%H:%M:%S"),
    ('R', "%H:%M"),
    ('r', "%I:%M:%S %p"),
    ('v', "%e-%b-%Y"),
    ('c', "%a %b %e %T %Y"),
    ('h', "%b"),
    ('n', "\n"),
    ('t', "\t"),
];
const READABLE: &str = "YmdHIMSyCeklBbAapPfszZjuw";
const ONLY_WRITTEN: &str = "UWVGg+";

/// A format that has been checked.
#[derive(Debug, Clone)]
pub struct PosixFormat(Vec<PosixItem>);

#[derive(Debug, Clone, Copy)]
enum PosixItem {
    Literal(char),
    /// The letter after a `%`.
    Directive(u8),
}

/// What a format reads and writes.
#[derive(Debug, Clone, Copy)]
pub struct Moment {
    date: Date,
    hour: u32,
    minute: u32,
    /// 60 is a leap second.
    second: u32,
    nanosecond: u32,
    /// Seconds east of UTC.
    offset: i32,
}

impl PosixFormat {
    /// A format to [`read`](Self::read) with.
    pub fn for_reading(format: &str) -> Result<Self, DateFormatError> {
        Self::new(format, false)
    }

    /// A format to [`write`](Self::write) with.
    pub fn for_writing(format: &str) -> Result<Self, DateFormatError> {
        Self::new(format, true)
    }

    fn new(format: &str, writes: bool) -> Result<Self, DateFormatError> {
        let (mut items, mut characters) = (Vec::new(), format.chars());
        while let Some(character) = characters.next() {
            if character != '%' {
                items.push(PosixItem::Literal(character));
                continue;
            }
            let letter = characters.next().ok_or_else(|| DateFormatError("the format ends in a lone `%`".into()))?;
            match SHORTHANDS.iter().find(|(short, _)| *short == letter) {
                Some((_, long)) => items.extend(Self::new(long, writes)?.0),
                None if letter == '%' => items.push(PosixItem::Literal('%')),
                None if READABLE.contains(letter) || writes && ONLY_WRITTEN.contains(letter) => {
                    items.push(PosixItem::Directive(letter as u8));
                }
                None if ONLY_WRITTEN.contains(letter) => {
                    return Err(DateFormatError(format!("`%{letter}` can be written, but not read")));
                }
                None => return Err(DateFormatError(format!("there is no date directive `%{letter}`"))),
            }
        }
        Ok(Self(items))
    }
}
