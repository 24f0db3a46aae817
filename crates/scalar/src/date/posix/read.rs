//! Reading a date.

use std::ops::RangeInclusive;

use super::{Moment, PosixFormat, PosixItem};
use crate::date::names::{MONTHS, SHORT, WEEKDAYS};
use crate::date::{Date, DateTime, leading_digits, value_of, year_of_two_digits};

/// What has been read so far, and the rest of the text.
#[derive(Default)]
struct PosixReader<'t> {
    rest: &'t [u8],
    year: Option<u32>,
    century: Option<u32>,
    short_year: Option<u32>,
    month: Option<u32>,
    day: Option<u32>,
    day_of_year: Option<u32>,
    hour: u32,
    is_afternoon: Option<bool>,
    minute: u32,
    second: u32,
    nanosecond: u32,
    offset: i32,
    unix_time: Option<i64>,
}

impl PosixFormat {
    /// The moment, if the format uses up the text and the day exists. What it leaves out is that of 1900-01-01T00:00Z.
    #[inline]
    pub fn read(&self, text: &str) -> Option<Moment> {
        let mut reader = PosixReader { rest: text.as_bytes(), ..PosixReader::default() };
        for &item in &self.0 {
            match item {
                PosixItem::Literal(ascii @ '\0'..='\x7f') => reader.rest = reader.rest.strip_prefix(&[ascii as u8])?,
                PosixItem::Literal(other) => {
                    reader.rest = reader.rest.strip_prefix(other.encode_utf8(&mut [0; 4]).as_bytes())?
                }
                PosixItem::Directive(letter) => reader.directive(letter)?,
            }
        }
        reader.finish()
    }
}

impl<'t> PosixReader<'t> {
    #[inline(always)]
    fn directive(&mut self, letter: u8) -> Option<()> {
        if matches!(letter, b'e' | b'k' | b'l') {
            self.eat(b' ');
        }
        match letter {
            b'Y' => self.year = Some(self.exactly::<4>()?),
            b'C' => self.century = Some(self.small(0..=99)?),
            b'y' => self.short_year = Some(self.small(0..=99)?),
            b'm' => self.month = Some(self.small(1..=12)?),
            b'B' => self.month = Some(self.name(MONTHS)? + 1),
            b'b' => self.month = Some(self.name(MONTHS.map(|name| &name[..SHORT]))? + 1),
            b'd' | b'e' => self.day = Some(self.small(1..=31)?),
            b'j' => self.day_of_year = Some(value_of(self.digits(3)?)),
            b'A' => _ = self.name(WEEKDAYS)?,
            b'a' => _ = self.name(WEEKDAYS.map(|name| &name[..SHORT]))?,
            b'u' => _ = self.name(["1", "2", "3", "4", "5", "6", "7"])?,
            b'w' => _ = self.name(["0", "1", "2", "3", "4", "5", "6"])?,
            b'H' | b'k' => self.hour = self.small(0..=23)?,
            b'I' | b'l' => self.hour = self.small(1..=12)? % 12,
            b'p' => self.is_afternoon = Some(self.name(["AM", "PM"])? == 1),
            b'P' => self.is_afternoon = Some(self.name(["am", "pm"])? == 1),
            b'M' => self.minute = self.small(0..=59)?,
            b'S' => self.second = self.small(0..=60)?,
            b'f' => {
                self.nanosecond = self.digits(9).map(|digits| value_of(digits) * 10u32.pow(9 - digits.len() as u32))?
            }
            b's' => {
                let sign = if self.eat(b'-') { -1 } else { 1 };
                self.unix_time = Some(sign * str::from_utf8(self.digits(12)?).ok()?.parse::<i64>().ok()?);
            }
            b'z' => self.offset = self.zone()?,
            _ => self.rest = &self.rest[self.rest.iter().take_while(|byte| !byte.is_ascii_whitespace()).count()..],
        }
        Some(())
    }

    #[inline(always)]
    fn eat(&mut self, byte: u8) -> bool {
        self.rest.strip_prefix(&[byte]).map(|rest| self.rest = rest).is_some()
    }

    #[inline(always)]
    fn exactly<const DIGITS: usize>(&mut self) -> Option<u32> {
        let digits: &[u8; DIGITS];
        (digits, self.rest) = self.rest.split_first_chunk()?;
        digits
            .iter()
            .try_fold(0, |number, &digit| digit.is_ascii_digit().then(|| number * 10 + u32::from(digit - b'0')))
    }

    /// One digit or two.
    #[inline(always)]
    fn small(&mut self, range: RangeInclusive<u32>) -> Option<u32> {
        let number =
            if self.rest.get(1).is_some_and(u8::is_ascii_digit) { self.exactly::<2>() } else { self.exactly::<1>() };
        number.filter(|number| range.contains(number))
    }

    fn digits(&mut self, most: usize) -> Option<&'t [u8]> {
        self.rest.split_off(..leading_digits(self.rest).min(most)).filter(|digits| !digits.is_empty())
    }

    fn name<const N: usize>(&mut self, names: [&str; N]) -> Option<u32> {
        let place = names.iter().position(|name| self.rest.starts_with(name.as_bytes()))?;
        self.rest = &self.rest[names[place].len()..];
        Some(place as u32)
    }

    fn zone(&mut self) -> Option<i32> {
        let sign = [0, 1, -1][self.name(["Z", "+", "-"])? as usize];
        if sign == 0 {
            return Some(0);
        }
        let hours = self.exactly::<2>().filter(|&hours| hours < 24)?;
        self.eat(b':');
        Some(sign * (hours * 3600 + self.exactly::<2>().filter(|&minutes| minutes < 60)? * 60) as i32)
    }

    #[inline(always)]
    fn finish(self) -> Option<Moment> {
        let Self { rest: [], minute, second, nanosecond, offset, .. } = self else { return None };
        if let Some(seconds) = self.unix_time {
            let civil = DateTime::from_instant((seconds + i64::from(offset)) * 1_000_000)?.civil;
            let [hour, minute, second] = [civil.hour(), civil.minute(), civil.second()].map(|number| number as u32);
            return Some(Moment { date: civil.date(), hour, minute, second, nanosecond, offset });
        }
        let year = match (self.year, self.century, self.short_year) {
            (Some(year), ..) => year,
            (_, Some(century), years) => century * 100 + years.unwrap_or(0),
            (_, None, years) => years.map_or(1900, year_of_two_digits),
        };
        let mut date = Date::new(year as i16, self.month.unwrap_or(1) as i8, self.day.unwrap_or(1) as i8).ok()?;
        if let (Some(day), None) = (self.day_of_year, self.day) {
            date = date.with().day_of_year(day as i16).build().ok()?;
        }
        let hour = match self.is_afternoon {
            Some(false) if self.hour > 12 => return None,
            Some(is_afternoon) => self.hour % 12 + 12 * u32::from(is_afternoon),
            None => self.hour,
        };
        Some(Moment { date, hour, minute, second, nanosecond, offset })
    }
}
