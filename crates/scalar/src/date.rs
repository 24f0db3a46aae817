//! Dates and times as Python reads, writes and shifts them. Years run from 1 to 9999.

mod common;
pub mod fixed;
mod guess;
pub mod iso;
mod layout;
mod names;
mod parts;
pub mod posix;
mod strftime;
mod strptime;
#[cfg(test)]
mod tests;
mod tokens;

pub use common::{common_form, common_instants, day_and_month};
pub use guess::{Guessed, NoDate, guess, guess_in, time_order};
pub use jiff::civil::Date;
use jiff::civil::{self, Time};
use jiff::{SignedDuration, Span};
pub use strftime::Strftime;
pub use strptime::Strptime;

use crate::number::{Integer, plain_int};

const EPOCH: civil::DateTime = civil::DateTime::constant(1970, 1, 1, 0, 0, 0, 0);
const SECONDS_PER_DAY: u32 = 86_400;

/// A date with a time of day, to the microsecond. Two are equal if they are written alike.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct DateTime {
    /// What the calendar and the clock show.
    pub civil: civil::DateTime,
    /// Seconds east of UTC, if known.
    pub offset: Option<i32>,
}

impl DateTime {
    /// The start of 1970, without an offset.
    pub const EPOCH: DateTime = DateTime { civil: jiff::civil::datetime(1970, 1, 1, 0, 0, 0, 0), offset: None };

    /// Microseconds since 1970. A time without an offset counts as UTC.
    #[inline(always)]
    pub fn instant(self) -> i64 {
        let civil = self.civil;
        let clock = i32::from(civil.hour()) * 3600 + i32::from(civil.minute()) * 60 + i32::from(civil.second());
        let seconds = days_since_1970(civil.date()) * i64::from(SECONDS_PER_DAY) + i64::from(clock);
        (seconds - i64::from(self.offset.unwrap_or(0))) * 1_000_000 + i64::from(self.microsecond())
    }

    /// The time in UTC, with an offset of 0, that many microseconds after 1970.
    pub fn from_instant(instant: i64) -> Option<DateTime> {
        DateTime::checked(EPOCH.checked_add(SignedDuration::from_micros(instant)).ok()?, Some(0))
    }

    #[inline]
    fn checked(civil: civil::DateTime, offset: Option<i32>) -> Option<DateTime> {
        let offset_fits = offset.is_none_or(|offset| offset.unsigned_abs() < SECONDS_PER_DAY);
        (civil.year() >= 1 && offset_fits).then_some(DateTime { civil, offset })
    }

    #[inline]
    fn microsecond(self) -> u32 {
        self.civil.subsec_nanosecond().unsigned_abs() / 1000
    }
}

impl From<Date> for DateTime {
    /// Midnight, without an offset.
    #[inline]
    fn from(date: Date) -> Self {
        DateTime { civil: date.into(), offset: None }
    }
}

/// Why a date format was refused.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct DateFormatError(String);

/// What [`roll`] counts in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "the names say it all")]
pub enum TimeUnit {
    Second,
    Minute,
    Hour,
    Day,
    Month,
    Year,
}

impl TimeUnit {
    /// The unit with this name, in lower case, singular or plural.
    pub fn parse(name: &str) -> Option<TimeUnit> {
        Some(match name.strip_suffix('s').unwrap_or(name) {
            "second" => TimeUnit::Second,
            "minute" => TimeUnit::Minute,
            "hour" => TimeUnit::Hour,
            "day" => TimeUnit::Day,
            "month" => TimeUnit::Month,
            "year" => TimeUnit::Year,
            _ => return None,
        })
    }
}

/// Moves a time by `amount` units, stopping at the end of a shorter month. `None` if it leaves the calendar.
///
/// The result keeps the offset, or gets an offset of 0.
pub fn roll(start: DateTime, amount: i64, unit: TimeUnit) -> Option<DateTime> {
    let by_seconds = |each: i64| start.civil.checked_add(SignedDuration::from_secs(amount.checked_mul(each)?)).ok();
    let by_months = |each: i64| start.civil.checked_add(Span::new().try_months(amount.checked_mul(each)?).ok()?).ok();
    let civil = match unit {
        TimeUnit::Second => by_seconds(1),
        TimeUnit::Minute => by_seconds(60),
        TimeUnit::Hour => by_seconds(3600),
        TimeUnit::Day => by_seconds(SECONDS_PER_DAY.into()),
        TimeUnit::Month => by_months(1),
        TimeUnit::Year => by_months(12),
    };
    DateTime::checked(civil?, start.offset.or(Some(0)))
}

/// Appends `2024-03-09`.
pub fn write_date(date: Date, out: &mut String) {
    write_digits::<4>(date.year().unsigned_abs().into(), out);
    write_pairs("-", &[date.month(), date.day()], out);
}

/// Appends `2024-03-09 07:05:00`, then the microseconds unless they are 0, then any offset.
pub fn write_datetime(time: DateTime, out: &mut String) {
    write_date(time.civil.date(), out);
    write_pairs(" ", &[time.civil.hour()], out);
    write_pairs(":", &[time.civil.minute(), time.civil.second()], out);
    if time.microsecond() != 0 {
        out.push('.');
        write_digits::<6>(time.microsecond(), out);
    }
    if let Some(offset) = time.offset {
        write_offset(offset, ":", out);
    }
}

fn write_offset(offset: i32, separator: &str, out: &mut String) {
    let seconds = offset.unsigned_abs();
    out.push(if offset < 0 { '-' } else { '+' });
    write_digits::<2>(seconds / 3600, out);
    let rest = [(seconds / 60 % 60) as i8, (seconds % 60) as i8];
    write_pairs(separator, &rest[..if rest[1] == 0 { 1 } else { 2 }], out);
}

#[inline]
fn write_pairs(before_each: &str, numbers: &[i8], out: &mut String) {
    for number in numbers {
        out.push_str(before_each);
        write_digits::<2>(number.unsigned_abs().into(), out);
    }
}

#[inline]
fn write_digits<const WIDTH: u32>(number: u32, out: &mut String) {
    for place in (0..WIDTH).rev() {
        out.push(char::from(b'0' + (number / 10u32.pow(place) % 10) as u8));
    }
}

/// Every comparison of dates needs this, and it takes a fraction of the time of a subtraction in `jiff`.
#[inline]
fn days_since_1970(date: Date) -> i64 {
    days_of(date.year().into(), date.month() as u32, date.day() as u32).into()
}

/// Numbers that are no date give some count too.
#[inline(always)]
fn days_of(year: i32, month: u32, day: u32) -> i32 {
    // Counting from 1 March of the year -10000 keeps all numbers positive, and puts each leap day last in its year.
    const DAYS_BEFORE_1970: i32 = 4_371_893;
    let before_march = u32::from(month < 3);
    let years = (year + 10_000) as u32 - before_march;
    let months = month + 12 * before_march - 3;
    let days = years * 365 + years / 4 - years / 100 + years / 400 + (153 * months + 2) / 5 + day - 1;
    days.cast_signed() - DAYS_BEFORE_1970
}

#[inline]
fn date_of(year: u32, month: u32, day: u32) -> Option<Date> {
    Date::new(year.try_into().ok().filter(|&year| year >= 1)?, month.try_into().ok()?, day.try_into().ok()?).ok()
}

#[inline]
fn time_of(hour: u32, minute: u32, second: u32, microsecond: u32) -> Option<Time> {
    let nanosecond = (microsecond * 1000).try_into().ok()?;
    Time::new(hour.try_into().ok()?, minute.try_into().ok()?, second.try_into().ok()?, nanosecond).ok()
}

/// The year that `%y` means.
#[inline]
fn year_of_two_digits(year: u32) -> u32 {
    year + if year < 69 { 2000 } else { 1900 }
}

/// The value of ASCII digits. It saturates, which any range check then catches.
#[inline]
fn value_of(digits: &[u8]) -> u32 {
    digits.iter().fold(0, |value, digit| value.saturating_mul(10).saturating_add((digit - b'0').into()))
}

/// The microseconds in the digits after a decimal point, cut and not rounded.
#[inline]
fn microseconds_of(fraction: &[u8]) -> u32 {
    let kept = fraction.len().min(6);
    value_of(&fraction[..kept]) * 10u32.pow(6 - kept as u32)
}

/// The number of ASCII digits that `text` begins with.
#[inline]
fn leading_digits(text: &[u8]) -> usize {
    text.iter().take_while(|byte| byte.is_ascii_digit()).count()
}

/// The value of a decimal digit of any script.
fn unicode_digit(c: char) -> Option<u8> {
    match plain_int(c.encode_utf8(&mut [0; 4]))? {
        Integer::Small(digit) => digit.try_into().ok(),
        Integer::Big(_) => None,
    }
}
