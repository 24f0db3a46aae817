//! Reading a date by a format, as Python's `strptime` does.

use jiff::SignedDuration;
use jiff::civil::{ISOWeekDate, Weekday};

use super::common::instants_in;
use super::layout::FixedWidth;
use super::names::{MONTHS, SHORT, WEEKDAYS};
use super::{
    Date, DateFormatError, DateTime, date_of, leading_digits, microseconds_of, time_of, unicode_digit, value_of,
    year_of_two_digits,
};
use crate::text::is_space;
use crate::window::BLOCK;

/// A compiled `strptime` format.
#[derive(Clone, Debug)]
pub struct Strptime {
    layout: Option<FixedWidth>,
    items: Vec<ReadItem>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum ReadItem {
    Literal(char),
    Spaces,
    /// Each directive is known by its letter.
    Number {
        directive: u8,
        digits: u8,
        min: u32,
        max: u32,
    },
    Year {
        directive: u8,
        digits: u8,
    },
    Name {
        directive: u8,
        names: &'static [&'static str],
        length: usize,
    },
    Fraction,
    Offset,
}

impl ReadItem {
    fn of(directive: char) -> Option<ReadItem> {
        let directive = u8::try_from(directive).ok()?;
        let number = |digits, min, max| ReadItem::Number { directive, digits, min, max };
        let name = |names, length| ReadItem::Name { directive, names, length };
        Some(match directive {
            b'Y' | b'G' => ReadItem::Year { directive, digits: 4 },
            b'y' => ReadItem::Year { directive, digits: 2 },
            b'm' | b'I' => number(2, 1, 12),
            b'd' => number(2, 1, 31),
            b'j' => number(3, 1, 366),
            b'H' => number(2, 0, 23),
            b'M' => number(2, 0, 59),
            b'S' => number(2, 0, 61),
            b'U' | b'W' | b'V' => number(2, 0, 53),
            b'w' => number(1, 0, 6),
            b'u' => number(1, 1, 7),
            b'b' => name(&MONTHS, SHORT),
            b'B' => name(&MONTHS, usize::MAX),
            b'a' => name(&WEEKDAYS, SHORT),
            b'A' => name(&WEEKDAYS, usize::MAX),
            b'p' => name(&["AM", "PM"], usize::MAX),
            b'Z' => name(&["UTC", "GMT"], usize::MAX),
            b'f' => ReadItem::Fraction,
            b'z' => ReadItem::Offset,
            _ => return None,
        })
    }
}

impl Strptime {
    /// Refuses an unknown directive, and one that occurs twice.
    pub fn new(format: &str) -> Result<Strptime, DateFormatError> {
        let mut items = Vec::new();
        compile(format, &mut items)?;
        Ok(Strptime { layout: FixedWidth::new(format), items })
    }

    /// The time that the whole of `text` spells in this format.
    #[inline]
    pub fn parse(&self, text: &str) -> Option<DateTime> {
        match self.layout.as_ref().and_then(|layout| layout.parse(text.as_bytes())) {
            None => self.parse_items(text),
            padded => padded,
        }
    }

    /// Reads the [instants](DateTime::instant) of most cells if the format is of fixed width, and gives a bit for each.
    pub fn instants(&self, cells: &[&str; BLOCK], out: &mut [f64; BLOCK]) -> u64 {
        self.layout.as_ref().map_or(0, |layout| instants_in(layout, cells, out))
    }

    fn parse_items(&self, text: &str) -> Option<DateTime> {
        let mut fields = DateFields::default();
        // As in Python, the first reading that satisfies the format stands, even if it leaves text over.
        read(&self.items, text, &mut fields).filter(|rest| rest.is_empty())?;
        fields.resolve()
    }
}

fn compile(format: &str, items: &mut Vec<ReadItem>) -> Result<(), DateFormatError> {
    let mut chars = format.chars();
    while let Some(c) = chars.next() {
        match (c == '%').then(|| chars.next()) {
            None if is_space(c) => items.extend((items.last() != Some(&ReadItem::Spaces)).then_some(ReadItem::Spaces)),
            None | Some(Some('%')) => items.push(ReadItem::Literal(c)),
            Some(None) => return Err(DateFormatError("the date format ends in a lone `%`".into())),
            Some(Some('c')) => compile("%a %b %d %H:%M:%S %Y", items)?,
            Some(Some('x')) => compile("%m/%d/%y", items)?,
            Some(Some('X')) => compile("%H:%M:%S", items)?,
            Some(Some(directive)) => match ReadItem::of(directive) {
                None => return Err(DateFormatError(format!("`%{directive}` is no directive for reading a date"))),
                Some(item) if items.contains(&item) => {
                    return Err(DateFormatError(format!("the date format has `%{directive}` twice")));
                }
                Some(item) => items.push(item),
            },
        }
    }
    Ok(())
}

/// Reads all `items` from the start of `text` and returns the rest.
///
/// Only a number's length is ever in doubt, and no directive occurs twice, which bounds the depth and the retries.
fn read<'t>(items: &[ReadItem], mut text: &'t str, fields: &mut DateFields) -> Option<&'t str> {
    for (index, &item) in items.iter().enumerate() {
        let later = &items[index + 1..];
        text = match item {
            ReadItem::Literal(c) => {
                text.strip_prefix(|found: char| found == c || found.to_lowercase().eq(c.to_lowercase()))?
            }
            ReadItem::Spaces => text.strip_prefix(is_space)?.trim_start_matches(is_space),
            ReadItem::Year { directive, digits } => {
                let mut chars = text.chars();
                let digit = |c: char| c.to_digit(10).or_else(|| unicode_digit(c).map(u32::from));
                fields.set(directive, (0..digits).try_fold(0, |year, _| Some(year * 10 + digit(chars.next()?)?))?);
                chars.as_str()
            }
            ReadItem::Name { directive, names, length } => {
                let mut names = names.iter().map(|name| &name[..name.len().min(length)]).zip(0..);
                let (name, number) = names.find(|(name, _)| {
                    text.as_bytes().get(..name.len()).is_some_and(|found| found.eq_ignore_ascii_case(name.as_bytes()))
                })?;
                fields.set(directive, number);
                &text[name.len()..]
            }
            ReadItem::Number { directive, digits, min, max } => {
                let (text, digits) = match text.strip_prefix(' ') {
                    Some(after_padding) if directive == b'd' => (after_padding, 1),
                    _ => (text, digits),
                };
                return longest_first(text, digits).find_map(|(digits, rest)| {
                    let number = Some(value_of(digits)).filter(|number| (min..=max).contains(number))?;
                    // Week 0 of an ISO year may be `0` but not `00`.
                    (directive != b'V' || digits != b"00").then(|| fields.set(directive, number))?;
                    read(later, rest, fields)
                });
            }
            ReadItem::Fraction => {
                return longest_first(text, 6).find_map(|(digits, rest)| {
                    fields.microsecond = microseconds_of(digits);
                    read(later, rest, fields)
                });
            }
            ReadItem::Offset => {
                return offsets(text).into_iter().flatten().find_map(|(offset, rest)| {
                    fields.offset = Some(offset);
                    read(later, rest, fields)
                });
            }
        };
    }
    Some(text)
}

/// Each way to take up to `most` digits from the start of `text`, with the rest.
fn longest_first(text: &str, most: u8) -> impl Iterator<Item = (&[u8], &str)> {
    let bytes = text.as_bytes();
    let found = leading_digits(&bytes[..bytes.len().min(most.into())]);
    (1..=found).rev().map(move |length| (&bytes[..length], &text[length..]))
}

/// The readings of `Z`, `+0200` or `+02:00`, with seconds and without. A fraction of a second is dropped.
fn offsets(text: &str) -> [Option<(i32, &str)>; 2] {
    fn pair<'t>(text: &'t str, separator: &str, limit: u32) -> Option<(i32, &'t str)> {
        let (digits, rest) = longest_first(text.strip_prefix(separator)?, 2).next()?;
        (digits.len() == 2 && value_of(digits) < limit).then(|| (value_of(digits) as i32, rest))
    }
    let (sign, sign_text) = if text.starts_with('-') { (-1, "-") } else { (1, "+") };
    let Some((hours, rest)) = pair(text, sign_text, 100) else {
        return [text.strip_prefix('Z').map(|rest| (0, rest)), None];
    };
    let separator = if rest.starts_with(':') { ":" } else { "" };
    let short = pair(rest, separator, 60).map(|(minutes, rest)| (sign * (hours * 3600 + minutes * 60), rest));
    let long = short.and_then(|(offset, rest)| {
        let (seconds, rest) = pair(rest, separator, 60)?;
        let fraction = rest.strip_prefix('.').and_then(|fraction| longest_first(fraction, 6).next());
        Some((offset + sign * seconds, fraction.map_or(rest, |(_, rest)| rest)))
    });
    [long, short]
}

/// What the directives have read. Of two that give the same field, the later wins.
#[derive(Default)]
struct DateFields {
    year: Option<u32>,
    month: Option<u32>,
    day: Option<u32>,
    day_of_year: Option<u32>,
    /// Days since Monday.
    weekday: Option<u32>,
    /// The week's number, and the day on which weeks begin.
    week: Option<(u32, Weekday)>,
    iso_year: Option<u32>,
    iso_week: Option<u32>,
    hour: u32,
    twelve_hour_clock: bool,
    afternoon: bool,
    minute: u32,
    second: u32,
    microsecond: u32,
    offset: Option<i32>,
}

impl DateFields {
    fn set(&mut self, directive: u8, number: u32) {
        match directive {
            b'Y' => self.year = Some(number),
            b'y' => self.year = Some(year_of_two_digits(number)),
            b'm' => self.month = Some(number),
            b'b' | b'B' => self.month = Some(number + 1),
            b'd' => self.day = Some(number),
            b'j' => self.day_of_year = Some(number),
            b'a' | b'A' => self.weekday = Some(number),
            b'u' | b'w' => self.weekday = Some((number + 6) % 7),
            b'U' => self.week = Some((number, Weekday::Sunday)),
            b'W' => self.week = Some((number, Weekday::Monday)),
            b'G' => self.iso_year = Some(number),
            b'V' => self.iso_week = Some(number),
            b'H' => (self.hour, self.twelve_hour_clock) = (number, false),
            b'I' => (self.hour, self.twelve_hour_clock) = (number % 12, true),
            b'p' => self.afternoon = number == 1,
            b'M' => self.minute = number,
            b'S' => self.second = number,
            _ => {}
        }
    }

    fn resolve(&self) -> Option<DateTime> {
        let hour = self.hour + if self.twelve_hour_clock && self.afternoon { 12 } else { 0 };
        let time = time_of(hour, self.minute, self.second, self.microsecond)?;
        DateTime::checked(self.date()?.to_datetime(time), self.offset)
    }

    fn date(&self) -> Option<Date> {
        let iso = self.iso_year.zip(self.iso_week).filter(|_| self.weekday.is_some() && self.day_of_year.is_none());
        let stray_iso = match self.iso_year.filter(|_| self.year.is_none()) {
            Some(_) => iso.is_none(),
            None => self.iso_week.is_some() && self.week.is_none(),
        };
        if stray_iso {
            return None;
        }
        let year = self.year.unwrap_or(1900);
        let weekday = self.weekday.and_then(|weekday| Weekday::from_monday_zero_offset(weekday as i8).ok());
        let (base, days) = match (self.day_of_year, weekday, self.week, iso) {
            (Some(day), ..) => (date_of(year, 1, 1)?, i64::from(day) - 1),
            (None, Some(weekday), Some((week, first_day)), _) => {
                let new_year = date_of(year, 1, 1)?;
                // Week 0 is the one that holds 1 January; week 1 the first that begins in the year.
                let week_start = match week {
                    0 => -i64::from(new_year.weekday().since(first_day)),
                    _ => i64::from(new_year.weekday().until(first_day)) + 7 * (i64::from(week) - 1),
                };
                (new_year, week_start + i64::from(weekday.since(first_day)))
            }
            (None, Some(weekday), None, Some((year @ 1.., week))) => {
                (ISOWeekDate::new(year as i16, 1, weekday).ok()?.date(), 7 * (i64::from(week) - 1))
            }
            (None, Some(_), None, Some(_)) => return None,
            _ => return date_of(year, self.month.unwrap_or(1), self.day.unwrap_or(1)),
        };
        base.checked_add(SignedDuration::from_hours(24 * days)).ok()
    }
}
