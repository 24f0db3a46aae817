//! The types of Table Schema: which texts each takes, and the value that each of those stands for.
//!
//! A value is given as a *canonical text*, which is the same for all spellings of it. That of an ordered type is a
//! decimal, so one set of rules compares numbers, dates and durations, and finds their repeats.

mod json;
mod moments;
mod numbers;
mod range;
#[cfg(test)]
mod tests;

pub use self::json::{JsonKind, write_json_string};
pub use self::moments::{MomentFormat, MomentKind, with_hyphens};
pub use self::numbers::NumberSpelling;
pub use self::range::{Bound, ValueRange};
use crate::text::{self, AsciiSet};
use crate::{address, number};

/// What the cells of a column hold.
#[derive(Debug, Clone)]
pub enum FieldType {
    /// Text, which is its own value.
    Text(TextFormat),
    /// A whole number of any size.
    Integer(NumberSpelling),
    /// A decimal of any size, `NaN`, `INF` or `-INF`.
    Number(NumberSpelling),
    /// One of some words.
    Boolean {
        /// Those for true.
        truths: Vec<String>,
        /// Those for false.
        falsehoods: Vec<String>,
    },
    /// A date, a time of day, or both.
    Moment(MomentKind, MomentFormat),
    /// Four digits.
    Year,
    /// A year, a hyphen and a month.
    YearMonth,
    /// A duration of ISO 8601. Its value is its seconds, with years and months at their mean length.
    Duration,
    /// A longitude, a comma and a latitude.
    Point,
    /// JSON that nests at most so deep.
    Json(JsonKind, usize),
    /// Items of one type, with this text between them.
    List(Box<FieldType>, String),
}

/// What a text must look like.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum TextFormat {
    /// Anything.
    Any,
    /// An email address.
    Email,
    /// A URI with a scheme.
    Uri,
    /// A UUID.
    Uuid,
    /// Base64, which white space may break up.
    Base64,
}

impl FieldType {
    /// Any text.
    pub const TEXT: Self = Self::Text(TextFormat::Any);

    /// Truths in their usual words.
    pub fn boolean() -> Self {
        let owned = |words: [&str; 4]| words.map(String::from).into();
        Self::Boolean {
            truths: owned(["true", "True", "TRUE", "1"]),
            falsehoods: owned(["false", "False", "FALSE", "0"]),
        }
    }

    /// Appends the canonical text of the cell's value. None, with anything appended, if the cell is not of this type.
    pub fn write_value(&self, cell: &str, out: &mut String) -> Option<()> {
        match self {
            Self::Text(format) => format.fits(cell).then(|| out.push_str(cell)),
            Self::Integer(spelling) => spelling.write_value(cell, true, out),
            Self::Number(spelling) => spelling.write_value(cell, false, out),
            Self::Boolean { .. } => self.truth(cell).map(|truth| out.push_str(if truth { "true" } else { "false" })),
            Self::Moment(kind, format) => format.read(*kind, cell).map(|instant| number::write_int(instant, out)),
            Self::Year => moments::year(cell).map(|year| number::write_int(year, out)),
            Self::YearMonth => moments::year_month(cell).map(|months| number::write_int(months, out)),
            Self::Duration => moments::write_duration(cell, out),
            Self::Point => cell.split_once(',').and_then(|(lon, lat)| json::write_point(lon, lat, out)),
            Self::Json(kind, nesting_limit) => kind.write_value(cell, *nesting_limit, out),
            Self::List(item, delimiter) => cell.split(delimiter.as_str()).try_for_each(|text| {
                item.write_value(text, out)?;
                out.push('\0');
                Some(())
            }),
        }
    }

    /// The canonical text of the cell's value, if it is of this type.
    pub fn value(&self, cell: &str) -> Option<String> {
        let mut value = String::new();
        self.write_value(cell, &mut value).map(|()| value)
    }

    /// Whether the cell is of this type.
    #[inline]
    pub fn fits(&self, cell: &str) -> bool {
        match self {
            Self::Text(format) => format.fits(cell),
            Self::Boolean { .. } => self.truth(cell).is_some(),
            Self::Moment(kind, format) => format.read(*kind, cell).is_some(),
            Self::Json(kind, nesting_limit) => kind.read(cell, *nesting_limit).is_some(),
            _ => self.quick_value(cell).is_some() || self.value(cell).is_some(),
        }
    }

    /// Whether the cell is plainly the canonical text of its value.
    #[inline(always)]
    pub fn is_canonical(&self, cell: &str) -> bool {
        match self {
            Self::Text(TextFormat::Any) => true,
            Self::Integer(_) | Self::Number(_) => cell.len() <= 16 && number::is_digits(cell) && !cell.starts_with('0'),
            _ => false,
        }
    }

    /// The float nearest to the value of an ordered type, if that is quick to tell. No two values share one.
    #[inline(always)]
    pub fn quick_value(&self, cell: &str) -> Option<f64> {
        match self {
            Self::Integer(_) => number::quick_int(cell).filter(|_| cell.len() < 16).map(|whole| whole as f64),
            Self::Number(spelling) => number::quick_float_with(cell, spelling.quick_mark()?),
            Self::Moment(kind, format) => format
                .read(*kind, cell)
                .filter(|&instant| instant as f64 as i64 == instant)
                .map(|instant| instant as f64),
            Self::Year => moments::year(cell).map(|year| year as f64),
            Self::YearMonth => moments::year_month(cell).map(|months| months as f64),
            _ => None,
        }
    }

    /// The truth that a boolean's cell stands for.
    #[inline]
    pub fn truth(&self, cell: &str) -> Option<bool> {
        let Self::Boolean { truths, falsehoods } = self else { return None };
        let is_among = |words: &[String]| words.iter().any(|word| word == cell);
        if is_among(truths) { Some(true) } else { is_among(falsehoods).then_some(false) }
    }

    /// How many characters, items or members a cell of this type has.
    pub fn length(&self, cell: &str) -> Option<usize> {
        match self {
            Self::Text(_) => Some(text::char_count(cell)),
            Self::List(_, delimiter) => Some(cell.split(delimiter.as_str()).count()),
            Self::Json(kind, nesting_limit) => Some(kind.read(cell, *nesting_limit)?.children().count()),
            _ => None,
        }
    }

    /// Whether its values can be compared.
    pub fn is_ordered(&self) -> bool {
        use FieldType::{Duration, Integer, Moment, Number, Year, YearMonth};
        matches!(self, Integer(_) | Number(_) | Moment(..) | Year | YearMonth | Duration)
    }

    /// The same type for a file that stores dates and truths as such, and has its own spelling for them.
    #[must_use]
    pub fn or_as_stored(self) -> Self {
        match self {
            Self::Moment(kind, format) => Self::Moment(kind, format.or_stored()),
            Self::Boolean { mut truths, mut falsehoods } => {
                let unclaimed = |words: [&str; 3], others: &[String]| {
                    Vec::from_iter(words.map(String::from).into_iter().filter(|word| !others.contains(word)))
                };
                truths.extend(unclaimed(["true", "True", "TRUE"], &falsehoods));
                falsehoods.extend(unclaimed(["false", "False", "FALSE"], &truths));
                Self::Boolean { truths, falsehoods }
            }
            other => other,
        }
    }

    /// The same type as JSON and ISO 8601 write it.
    #[must_use]
    pub fn in_standard_spelling(&self) -> Self {
        match self {
            Self::Integer(_) => Self::Integer(NumberSpelling::default()),
            Self::Number(_) => Self::Number(NumberSpelling::default()),
            Self::Boolean { .. } => Self::boolean(),
            Self::Moment(kind, _) => Self::Moment(*kind, MomentFormat::iso()),
            other => other.clone(),
        }
    }
}

impl TextFormat {
    #[inline]
    fn fits(self, text: &str) -> bool {
        match self {
            Self::Any => true,
            Self::Email => address::is_email(text),
            Self::Uri => {
                address::is_uri(text) && text.find([':', '/', '?', '#']).is_some_and(|at| text[at..].starts_with(':'))
            }
            Self::Uuid => address::is_uuid(text),
            Self::Base64 => is_base64(text),
        }
    }
}

fn is_base64(text: &str) -> bool {
    const DIGITS: AsciiSet = AsciiSet::ALPHANUMERIC.with(b"+/");
    let digits = text.trim_end_matches(|c: char| c == '=' || c.is_ascii_whitespace());
    let padding = text[digits.len()..].matches('=').count();
    let mut count = 0;
    let are_digits = digits.split_ascii_whitespace().inspect(|run| count += run.len()).all(|run| DIGITS.has_all(run));
    are_digits && padding <= 2 && (count + padding).is_multiple_of(4)
}
