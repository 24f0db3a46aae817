//! Dates and times of a fixed form: those of XML Schema, `DD/MM/YYYY`, and dates with illegible parts.
//!
//! An instant here is in milliseconds since 1970. No zone means UTC, and a time alone falls on the first day.

use super::names::MONTHS;
use super::{Date, SECONDS_PER_DAY, date_of, days_since_1970, value_of};

/// `[-]YYYY-MM-DD[zone]`, as the instant of its midnight.
#[inline(always)]
pub fn xsd_date(text: &str) -> Option<i64> {
    let (day, rest) = leading_date(text.as_bytes())?;
    Some(day - zone(rest)?)
}

/// `hh:mm:ss[.fff][zone]`, as an instant.
#[inline(always)]
pub fn xsd_time(text: &str) -> Option<i64> {
    let (time, rest) = leading_time(text.as_bytes())?;
    Some(time - zone(rest)?)
}

/// A date without a zone, `T` and a time, as an instant.
#[inline(always)]
pub fn xsd_date_time(text: &str, needs_zone: bool) -> Option<i64> {
    let (day, rest) = leading_date(text.as_bytes())?;
    let (time, rest) = leading_time(rest.strip_prefix(b"T")?)?;
    Some(day + time - zone(rest).filter(|_| !needs_zone || !rest.is_empty())?)
}

/// `DD/MM/YYYY`, as the instant of its midnight.
#[inline(always)]
pub fn uk_date(text: &str) -> Option<i64> {
    let &[d, dd, b'/', m, mm, b'/', c, cc, y, yy] = text.as_bytes() else { return None };
    date_of(pair(c, cc)? * 100 + pair(y, yy)?, pair(m, mm)?, pair(d, dd)?).map(midnight)
}

/// A year of four digits and a month and a day of one or two, as the instant of its midnight.
#[inline]
pub fn date_of_parts(year: &str, month: &str, day: &str) -> Option<i64> {
    let number = |text: &str, least, most| {
        ((least..=most).contains(&text.len()) && crate::number::is_digits(text)).then(|| value_of(text.as_bytes()))
    };
    date_of(number(year, 4, 4)?, number(month, 1, 2)?, number(day, 1, 2)?).map(midnight)
}

/// Whether the parts could be those of a date, where `?` is an illegible digit and `*` a missing part. If `short`, a
/// month or a day may be one digit.
#[inline]
pub fn is_partial_date(year: &str, month: &str, day: &str, short: bool) -> bool {
    let could_be = |part: &str, most: u32| match *part.as_bytes() {
        [b'*'] | [b'?', b'0'..=b'9' | b'?'] => true,
        [b'1'..=b'9'] => short,
        [tens, b'?'] => pair(tens, b'0').is_some_and(|least| least <= most),
        [tens, ones] => pair(tens, ones).is_some_and(|number| (1..=most).contains(&number)),
        _ => false,
    };
    (year == "*" || year.len() == 4 && year.bytes().all(|byte| byte.is_ascii_digit() || byte == b'?'))
        && (could_be(month, 12) || month == "?" || MONTHS.contains(&month))
        && could_be(day, 31)
}

#[inline(always)]
fn leading_date(text: &[u8]) -> Option<(i64, &[u8])> {
    let (sign, text) = text.strip_prefix(b"-").map_or((1, text), |rest| (-1, rest));
    let &[c, cc, y, yy, b'-', m, mm, b'-', d, dd, ref rest @ ..] = text else { return None };
    let year = sign * (pair(c, cc)? * 100 + pair(y, yy)?) as i16;
    Some((midnight(Date::new(year, pair(m, mm)? as i8, pair(d, dd)? as i8).ok()?), rest))
}

#[inline(always)]
fn leading_time(text: &[u8]) -> Option<(i64, &[u8])> {
    let (clock, &[b':', s, ss, ref rest @ ..]) = text.split_first_chunk()? else { return None };
    let time = hours_and_minutes(clock)? + i64::from(pair(s, ss).filter(|&second| second < 60)?) * 1000;
    match *rest {
        [b'.', a, b, c, ref rest @ ..] => Some((time + i64::from(pair(b'0', a)? * 100 + pair(b, c)?), rest)),
        _ => Some((time, rest)),
    }
}

/// The milliseconds east of UTC, if the text is a zone or nothing.
#[inline(always)]
fn zone(text: &[u8]) -> Option<i64> {
    match text {
        [] | [b'Z'] => Some(0),
        [b'+', clock @ ..] => hours_and_minutes(clock.try_into().ok()?),
        [b'-', clock @ ..] => Some(-hours_and_minutes(clock.try_into().ok()?)?),
        _ => None,
    }
}

#[inline(always)]
fn hours_and_minutes(&[h, hh, colon, m, mm]: &[u8; 5]) -> Option<i64> {
    let (hour, minute) = (pair(h, hh)?, pair(m, mm)?);
    ((colon == b':') & (hour < 24) & (minute < 60)).then(|| i64::from(hour * 60 + minute) * 60_000)
}

#[inline(always)]
fn pair(tens: u8, ones: u8) -> Option<u32> {
    let [tens, ones] = [tens, ones].map(|digit| u32::from(digit.wrapping_sub(b'0')));
    ((tens < 10) & (ones < 10)).then_some(tens * 10 + ones)
}

#[inline(always)]
fn midnight(date: Date) -> i64 {
    days_since_1970(date) * i64::from(SECONDS_PER_DAY) * 1000
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn all_forms_share_one_scale() {
        let leap_day = Some(951_782_400_000);
        assert_eq!([xsd_date("2000-02-29"), uk_date("29/02/2000"), date_of_parts("2000", "2", "29")], [leap_day; 3]);
        assert_eq!(xsd_date_time("2000-02-28T18:30:00.000-05:30", true), leap_day);
        assert_eq!(xsd_time("01:00:00.123+01:00"), Some(123));
        assert!(xsd_date("-9999-01-01") < xsd_date("-0001-12-31") && xsd_date("-9999-01-01").is_some());
    }

    #[test]
    fn illegible_digits_must_leave_a_possible_part() {
        let days = ["3?", "?9", "0?", "4?", "00", "?", "7"].map(|day| is_partial_date("*", "*", day, false));
        assert_eq!(days, [true, true, true, false, false, false, false]);
        assert!(!is_partial_date("1900", "2?", "01", true));
    }
}
