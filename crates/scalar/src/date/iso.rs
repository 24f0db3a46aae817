//! Dates and times of ISO 8601, to the nanosecond, and their ticks.

use jiff::SignedDuration;
use jiff::civil::Time;
use jiff::fmt::temporal::Pieces;

use super::{DateTime, EPOCH};
use crate::typed::Tick;

const NANOSECONDS: i64 = 1_000_000_000;

/// A date, with perhaps a time and an offset. Unlike other moments, it may have nanoseconds and any year.
pub fn moment(text: &str) -> Option<DateTime> {
    // XML Schema lets a date alone have a zone.
    let pieces = Pieces::parse(text).or_else(|_| Pieces::parse(text.strip_suffix('Z').unwrap_or(text))).ok()?;
    let civil = pieces.date().to_datetime(pieces.time().unwrap_or_default());
    Some(DateTime { civil, offset: pieces.to_numeric_offset().map(|offset| offset.seconds()) })
}

/// A time of day with perhaps an offset, on the first day of 1970.
pub fn time(text: &str) -> Option<DateTime> {
    moment(&format!("1970-01-01T{text}"))
}

/// The ticks since 1970 in UTC, if they are whole and 64 bits hold them.
pub fn ticks(moment: DateTime, tick: Tick) -> Option<i64> {
    let since = moment.civil.duration_since(EPOCH) - SignedDuration::from_secs(moment.offset.unwrap_or(0).into());
    let (nanoseconds, length) = (since.as_nanos(), i128::from(NANOSECONDS / tick.per_second()));
    (nanoseconds % length == 0).then(|| (nanoseconds / length).try_into().ok())?
}

/// Appends `2024-03-09`, for the day so many after the first of 1970, which is one that [`moment`] gives.
#[inline]
pub fn write_day(days: i64, out: &mut Vec<u8>) {
    let date = EPOCH.date().saturating_add(SignedDuration::from_hours(days * 24));
    let Ok(year) = u16::try_from(date.year()) else { return out.extend_from_slice(date.to_string().as_bytes()) };
    let [[a, b], [c, d], [e, f], [g, h]] =
        [year / 100, year % 100, date.month() as u16, date.day() as u16].map(|part| pair(part.into()));
    out.extend_from_slice(&[a, b, c, d, b'-', e, f, b'-', g, h]);
}

/// Appends `07:05:00` for so many ticks of a day, and a fraction of three, six or nine digits if there is one.
#[inline]
pub fn write_clock(ticks: i64, tick: Tick, out: &mut Vec<u8>) {
    let (seconds, fraction) = (ticks / tick.per_second(), ticks % tick.per_second());
    let [[a, b], [c, d], [e, f]] = [seconds / 3600, seconds / 60 % 60, seconds % 60].map(pair);
    out.extend_from_slice(&[a, b, b':', c, d, b':', e, f]);
    if fraction != 0 {
        let digits = format!(".{:09}", fraction * (NANOSECONDS / tick.per_second()));
        out.extend_from_slice(digits.trim_end_matches("000").as_bytes());
    }
}

/// `07:05:00+01:00`: the moment's time of day, with its offset if it has one.
pub fn spell_time(moment: DateTime) -> String {
    let (mut clock, since) = (Vec::new(), moment.civil.time().duration_since(Time::midnight()));
    write_clock(since.as_nanos() as i64, Tick::Nanosecond, &mut clock);
    let mut text = String::from_utf8(clock).expect("it is ASCII");
    moment.offset.inspect(|&offset| super::write_offset(offset, ":", &mut text));
    text
}

/// `2024-03-09T07:05:00+01:00`, with the offset if it has one.
pub fn spell(moment: DateTime) -> String {
    format!("{}T{}", moment.civil.date(), spell_time(moment))
}

#[inline(always)]
fn pair(number: i64) -> [u8; 2] {
    [b'0' + (number / 10) as u8, b'0' + (number % 10) as u8]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_moment_keeps_its_nanoseconds_and_its_offset() {
        let late = moment("1969-12-31 23:00:00.000000001-01:00").unwrap();
        assert_eq!((ticks(late, Tick::Nanosecond), ticks(late, Tick::Microsecond)), (Some(1), None));
        assert_eq!(spell(late), "1969-12-31T23:00:00.000000001-01:00");
        assert_eq!(time("18:00:00.250").map(spell_time).as_deref(), Some("18:00:00.250"));
        assert_eq!(ticks(moment("9999-12-31Z").unwrap(), Tick::Nanosecond), None);
    }
}
