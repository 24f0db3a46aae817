//! The text of a cell: its value as Excel shows it, but for grouping, currency signs, percentages and rounding.

use std::io::{self, Write};

use calamine::{Data, DataRef, Range};
use jiff::civil::{DateTime, Time, date};
use jiff::{Span, SpanRelativeTo};
use shardpath_scalar::text::strip;

use super::Place;
use super::format::{Appearance, Precision};
use super::rows::RowWriter;
use crate::csv::{self, SECONDS_A_DAY};

/// Day 0 as days after 1970-01-01. It is 1899-12-30, since Excel counts a 29th of February in 1900.
const EPOCH_1900: i64 = -25_569;
const EPOCH_1904: i64 = -24_107;
/// The days of 1900 that come before that 29th.
const BEFORE_LEAP_DAY: std::ops::Range<f64> = 1.0..60.0;

/// Excel's dates end with the year 9999.
const MAX_DAYS: f64 = 2_958_466.0;
const MILLIS_A_DAY: i64 = 1000 * SECONDS_A_DAY;

/// Excel shows no more, and those after them are the noise of binary fractions.
const SIGNIFICANT_DIGITS: usize = 15;

/// Writes the cells of one workbook.
pub struct CellWriter {
    by_style: Vec<Appearance>,
    from_1904: bool,
}

impl CellWriter {
    /// The style of a cell that is shown as a plain number.
    pub const NO_STYLE: usize = usize::MAX;

    pub fn new(by_style: Vec<Appearance>, from_1904: bool) -> Self {
        Self { by_style, from_1904 }
    }

    pub fn shows_number(&self, style: usize) -> bool {
        self.by_style.get(style).is_none_or(Appearance::is_number)
    }

    pub fn write(&self, rows: &mut RowWriter, place: Place, value: &DataRef, style: usize) -> io::Result<()> {
        let is_blank = match value {
            DataRef::Empty => return Ok(()),
            DataRef::SharedString(text) => strip(text).is_empty(),
            DataRef::String(text) => strip(text).is_empty(),
            _ => false,
        };
        rows.start_cell(place, is_blank).map(|out| self.push(out, value, style))
    }

    fn push(&self, out: &mut Vec<u8>, value: &DataRef, style: usize) {
        let shown = self.by_style.get(style).unwrap_or(&Appearance::Number);
        match value {
            DataRef::Empty => {}
            DataRef::Int(number) => self.push_value(out, *number as f64, shown),
            DataRef::Float(number) => self.push_value(out, *number, shown),
            DataRef::DateTime(days) => self.push_value(out, days.as_f64(), shown),
            DataRef::Bool(truth) => out.extend_from_slice(if *truth { b"True" } else { b"False" }),
            DataRef::SharedString(text) => csv::push_text_cell(out, text.as_bytes()),
            DataRef::DateTimeIso(text) if push_iso(out, text, shown).is_some() => {}
            DataRef::DurationIso(text) if push_duration(out, text, shown).is_some() => {}
            DataRef::String(text) | DataRef::DateTimeIso(text) | DataRef::DurationIso(text) => {
                csv::push_text_cell(out, text.as_bytes());
            }
            DataRef::Error(error) => csv::push_text(out, error.to_string().as_bytes()),
        }
    }

    fn push_value(&self, out: &mut Vec<u8>, number: f64, shown: &Appearance) {
        let millis = (number * MILLIS_A_DAY as f64).round() as i64;
        match *shown {
            Appearance::Digits(ref zeros) => push_digits(out, significant(number), zeros),
            Appearance::Elapsed(clock) if number.abs() < MAX_DAYS => push_elapsed(out, millis, clock),
            Appearance::Date | Appearance::Time(_) | Appearance::DateAndTime(_) if number.abs() < MAX_DAYS => {
                let epoch =
                    if self.from_1904 { EPOCH_1904 } else { EPOCH_1900 + i64::from(BEFORE_LEAP_DAY.contains(&number)) };
                push_moment(out, epoch * MILLIS_A_DAY + millis, shown);
            }
            _ => push_number(out, significant(number)),
        }
    }
}

/// The cells of a sheet that calamine has read whole.
pub fn cells_of(range: &Range<Data>) -> impl Iterator<Item = (Place, &Data)> {
    let (top, left) = range.start().unwrap_or_default();
    range.used_cells().map(move |(row, column, value)| ((top + row as u32, left + column as u32), value))
}

pub fn borrowed(value: &Data) -> DataRef<'_> {
    match value {
        Data::Empty => DataRef::Empty,
        Data::Int(number) => DataRef::Int(*number),
        Data::Float(number) => DataRef::Float(*number),
        Data::Bool(truth) => DataRef::Bool(*truth),
        Data::String(text) => DataRef::SharedString(text),
        Data::DateTime(days) => DataRef::DateTime(*days),
        Data::DateTimeIso(text) => DataRef::DateTimeIso(text.clone()),
        Data::DurationIso(text) => DataRef::DurationIso(text.clone()),
        Data::Error(error) => DataRef::Error(error.clone()),
    }
}

/// None, with nothing written, if the text is no duration of ISO 8601.
fn push_duration(out: &mut Vec<u8>, text: &str, shown: &Appearance) -> Option<()> {
    let duration = text.trim().parse::<Span>().ok()?.to_duration(SpanRelativeTo::days_are_24_hours()).ok()?;
    let millis = i64::try_from((duration.as_micros() + 500).div_euclid(1000)).ok()?;
    match *shown {
        Appearance::Time(_) => push_moment(out, millis, shown),
        Appearance::Elapsed(clock) => push_elapsed(out, millis, clock),
        _ => push_elapsed(out, millis, Precision::of(millis)),
    }
    Some(())
}

fn push_elapsed(out: &mut Vec<u8>, millis: i64, clock: Precision) {
    out.extend((millis < 0).then_some(b'-'));
    push_clock(out, rounded(millis.abs(), clock), clock);
}

/// None, with nothing written, if the text is no date or time of ISO 8601.
fn push_iso(out: &mut Vec<u8>, text: &str, shown: &Appearance) -> Option<()> {
    let (text, epoch) = (text.trim().trim_end_matches('Z'), date(1970, 1, 1));
    let dated = text.parse::<DateTime>().ok();
    let moment = dated.or_else(|| Some(epoch.to_datetime(text.parse::<Time>().ok()?)))?;
    let micros = moment.duration_since(epoch.into()).as_micros();
    let millis = i64::try_from((micros + 500).div_euclid(1000)).ok()?;
    let own_clock = Precision::of(millis);
    let shown = match *shown {
        Appearance::Date | Appearance::DateAndTime(_) if dated.is_some() => shown,
        Appearance::Time(clock) | Appearance::DateAndTime(clock) | Appearance::Elapsed(clock) => {
            &Appearance::Time(clock)
        }
        _ if dated.is_none() => &Appearance::Time(own_clock),
        _ if text.contains(':') => &Appearance::DateAndTime(own_clock),
        _ => &Appearance::Date,
    };
    push_moment(out, millis, shown);
    Some(())
}

/// Appends what is shown of the moment so many milliseconds after 1970.
fn push_moment(out: &mut Vec<u8>, millis: i64, shown: &Appearance) {
    let (Appearance::Time(clock) | Appearance::DateAndTime(clock)) = *shown else {
        return csv::push_date(out, millis.div_euclid(MILLIS_A_DAY), b'/');
    };
    let millis = rounded(millis, clock);
    if let Appearance::DateAndTime(_) = shown {
        csv::push_date(out, millis.div_euclid(MILLIS_A_DAY), b'/');
        out.push(b' ');
    }
    push_clock(out, millis.rem_euclid(MILLIS_A_DAY), clock);
}

fn rounded(millis: i64, clock: Precision) -> i64 {
    if clock == Precision::Seconds { (millis + 500).div_euclid(1000) * 1000 } else { millis }
}

fn push_clock(out: &mut Vec<u8>, millis: i64, clock: Precision) {
    csv::push_clock(out, millis.unsigned_abs() / 1000);
    if clock == Precision::Milliseconds {
        out.push(b'.');
        csv::push_digits::<3>(out, (millis % 1000) as u32);
    }
}

/// The number without the digits that Excel never shows.
fn significant(number: f64) -> f64 {
    // Most numbers are short, and a product with few digits that gives the number back proves that.
    let scaled = (number * 1e4).round();
    if scaled.abs() < 1e15 && scaled / 1e4 == number {
        return number;
    }
    let shortened = format!("{number:.*e}", SIGNIFICANT_DIGITS - 1).parse();
    shortened.ok().filter(|shortened: &f64| shortened.is_finite()).unwrap_or(number)
}

/// A workbook has only floats; whole ones are integers for as long as a float would have no exponent.
fn push_number(out: &mut Vec<u8>, number: f64) {
    if number.fract() == 0.0 && number.abs() < 1e16 {
        // Past 2^53, only the shortest digits end in the zero that Excel shows.
        if number.abs() < 1e15 { csv::push_integer(out, number as i64) } else { _ = write!(out, "{number}") }
    } else {
        csv::push_float(out, number);
    }
}

/// Fills the `zeros` of a code with the digits before the point. Those that are too many stand in front.
fn push_digits(out: &mut Vec<u8>, number: f64, zeros: &str) {
    if zeros.len() == 1 && number.abs() < 1e15 || !number.is_finite() {
        return push_number(out, number);
    }
    let text = number.abs().to_string();
    let (whole, fraction) = text.split_at(text.find('.').unwrap_or(text.len()));
    let (mut digits, mut code) = (whole.bytes(), zeros.as_bytes().to_vec());
    let places = code.iter_mut().rev().filter(|place| **place == b'0');
    places.zip(digits.by_ref().rev()).for_each(|(place, digit)| *place = digit);
    out.extend((number < 0.0).then_some(b'-').into_iter().chain(digits).chain(code).chain(fraction.bytes()));
}
