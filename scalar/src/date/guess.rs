//! Reading a date without a format, with the verdicts of Python's `dateutil`.

use fearless_simd::Level;
use jiff::SignedDuration;

use super::layout::{Layout, instants};
use super::parts::{Parts, nearest_year};
use super::tokens::{self, Number, Token, Tokens, Word, leading_word, looks_like_zone};
use super::{Date, DateTime, leading_digits, microseconds_of, time_of, unicode_digit, value_of};
use crate::window::BLOCK;

const ISO_DATE: Layout = Layout::new("%Y-%m-%d").unwrap();
const ISO_WITH_T: Layout = Layout::new("%Y-%m-%dT%H:%M:%S").unwrap();
const ISO_WITH_SPACE: Layout = Layout::new("%Y-%m-%d %H:%M:%S").unwrap();
const MONTH_FIRST: Layout = Layout::new("%m/%d/%Y").unwrap();
const DAY_FIRST: Layout = Layout::new("%d/%m/%Y").unwrap();

/// The date and time that `text` most likely means. What it leaves out is taken from midnight of `today`.
#[inline]
pub fn guess(text: &str, today: Date) -> Option<DateTime> {
    let bytes = text.as_bytes();
    let first = bytes.first()?;
    if first.is_ascii_alphabetic() {
        leading_word(bytes).0?;
    } else if let Some(time) = common_form(bytes, |time| time) {
        return Some(time);
    }
    any_form(text, today)
}

/// The date and time of a text in the form of ISO 8601 or with slashes, none of which is a number too.
///
/// `finish` is compiled for each form, so what a form leaves out costs it nothing.
#[inline(always)]
pub fn common_form<T>(text: &[u8], finish: impl Fn(DateTime) -> T) -> Option<T> {
    match text {
        [_, _, _, _, b'-', _, _, _, _, _] => ISO_DATE.parse(text).map(finish),
        [_, b'/', ..] | [_, _, b'/', ..] => {
            MONTH_FIRST.parse(text).map(&finish).or_else(|| DAY_FIRST.parse(text).map(&finish))
        }
        _ => iso_timestamp(text).map(finish),
    }
}

/// The [instants](DateTime::instant) of most of the cells that have the same [common form](common_form) as `sample`,
/// and one bit for each of those.
pub fn common_instants(sample: &str, cells: &[&str; BLOCK], out: &mut [f64; BLOCK]) -> u64 {
    match (sample.as_bytes(), sample.len()) {
        ([_, _, _, _, b'-', ..], 10) => instants(Level::new(), || ISO_DATE, cells, out),
        ([_, _, b'/', ..], 10) => instants(Level::new(), || MONTH_FIRST, cells, out),
        (text, 19) if text[10] == b'T' => instants(Level::new(), || ISO_WITH_T, cells, out),
        (_, 19) => instants(Level::new(), || ISO_WITH_SPACE, cells, out),
        _ => 0,
    }
}

fn iso_timestamp(text: &[u8]) -> Option<DateTime> {
    let (head, mut rest) = text.split_at_checked("2024-03-09T07:05:00".len())?;
    let mut civil = if head[10] == b'T' { ISO_WITH_T.parse(head) } else { ISO_WITH_SPACE.parse(head) }?.civil;
    if let [b'.', fraction @ ..] = rest {
        let (digits, after) = fraction.split_at(leading_digits(fraction));
        let microsecond = (!digits.is_empty()).then(|| microseconds_of(digits))?;
        let time = jiff::civil::Time::new(civil.hour(), civil.minute(), civil.second(), microsecond as i32 * 1000);
        (civil, rest) = (civil.date().to_datetime(time.ok()?), after);
    }
    let offset = match *rest {
        [] => None,
        [b'Z'] => Some(0),
        [sign @ (b'+' | b'-'), h0, h1, b':', m0, m1] if leading_digits(&[h0, h1, m0, m1]) == 4 => {
            Some(offset_of(sign == b'-', &[h0, h1], &[m0, m1])?)
        }
        _ => return None,
    };
    DateTime::checked(civil, offset)
}

fn offset_of(west: bool, hours: &[u8], minutes: &[u8]) -> Option<i32> {
    let seconds = i32::try_from(u64::from(value_of(hours)) * 3600 + u64::from(value_of(minutes)) * 60).ok()?;
    Some(if west { -seconds } else { seconds })
}

fn any_form(text: &str, today: Date) -> Option<DateTime> {
    // Padding does not count towards the bounds on a date's length.
    let text = text.trim_start();
    let mut buffer;
    let mut ascii = text.as_bytes();
    if !text.is_ascii() {
        buffer = [0; 128];
        let mut length = 0;
        for c in text.chars() {
            *buffer.get_mut(length)? = match c {
                _ if c.is_ascii() => c as u8,
                _ if c.is_whitespace() => b' ',
                _ => b'0' + unicode_digit(c)?,
            };
            length += 1;
        }
        ascii = &buffer[..length];
    }
    let mut tokens = Tokens::new();
    tokens::split(ascii, &mut tokens)?;
    let mut reader = Reader { tokens: &tokens, today, ..Reader::default() };
    while reader.at < tokens.len() {
        reader.step()?;
    }
    reader.finish()
}

#[derive(Clone, Copy, PartialEq)]
enum Zone {
    Utc,
    /// A name such as `EST`, which tells nothing without an offset.
    Other,
}

impl Zone {
    fn named(name: &[u8]) -> Zone {
        if matches!(name, b"UTC" | b"GMT" | b"Z" | b"z") { Zone::Utc } else { Zone::Other }
    }
}

#[derive(Default)]
struct Reader<'a> {
    tokens: &'a [Token<'a>],
    at: usize,
    today: Date,
    parts: Parts,
    weekday: Option<u8>,
    hour: Option<u32>,
    minute: Option<u32>,
    second: Option<u32>,
    microsecond: u32,
    zone: Option<Zone>,
    offset: Option<i32>,
}

impl<'a> Reader<'a> {
    /// The token that many places after the next one to read.
    fn peek(&self, ahead: isize) -> Token<'a> {
        self.tokens.get(self.at.wrapping_add_signed(ahead)).copied().unwrap_or(Token::End)
    }

    fn take(&mut self) -> Token<'a> {
        self.at += 1;
        self.peek(-1)
    }

    fn is_mark(&self, ahead: isize, mark: u8) -> bool {
        matches!(self.peek(ahead), Token::Mark(found) if found == mark)
    }

    fn eat(&mut self, mark: u8) -> bool {
        let found = self.is_mark(0, mark);
        self.at += usize::from(found);
        found
    }

    /// Reads one token and those that belong with it.
    fn step(&mut self) -> Option<()> {
        let zone_may_follow = self.hour.is_some() && self.zone.is_none() && self.offset.is_none();
        match self.take() {
            Token::Number(number) => self.number(number)?,
            Token::Word(Word::Weekday(weekday), _) => self.weekday = Some(weekday),
            Token::Word(Word::Month(month), _) => self.month(month)?,
            Token::Word(Word::Meridiem { afternoon }, _) => {
                self.set_hour_of_half_day(self.hour.filter(|&hour| hour <= 12)?, afternoon);
            }
            Token::Word(_, name) if zone_may_follow && looks_like_zone(name) => self.zone(Zone::named(name))?,
            Token::Mark(sign @ (b'+' | b'-')) if self.hour.is_some() => self.offset(sign == b'-')?,
            token => token.is_filler().then_some(())?,
        }
        Some(())
    }

    fn number(&mut self, number: Number) -> Option<()> {
        let next = self.peek(0);
        let before_colon = self.is_mark(0, b':');
        let time_is_due = self.parts.len() == 3 && self.hour.is_none() && !before_colon && next.unit().is_none();
        match number.width() {
            2 | 4 if time_is_due => return self.packed_time(number.integer()?, &[]),
            6 if self.parts.len() == 0 => {
                return number.integer()?.chunks(2).try_for_each(|it| self.parts.push_digits(it));
            }
            6 => return self.packed_time(number.integer()?, &[]),
            _ if number.whole.len() == 6 => return self.packed_time(number.whole, number.fraction),
            8 | 12 | 14 => {
                let digits = number.integer()?;
                [&digits[..4], &digits[4..6], &digits[6..8]]
                    .into_iter()
                    .try_for_each(|it| self.parts.push_digits(it))?;
                return self.packed_time(&digits[8..], &[]);
            }
            _ => {}
        }
        if let Some(unit) = self.unit_of_number() {
            self.set_by_unit(unit, number);
        } else if before_colon {
            self.hour = Some(number.value());
            self.at += 1;
            self.take().number().map(|minutes| self.set_by_unit(1, minutes))?;
            if self.eat(b':') {
                self.take().number().map(|seconds| self.set_by_unit(2, seconds))?;
            }
        } else if let Token::Mark(separator @ (b'-' | b'/' | b'.')) = next {
            self.parts.push_digits(number.integer()?)?;
            self.at += 1;
            if self.peek(0) != Token::End && !self.peek(0).is_filler() {
                self.date_part()?;
                if self.eat(separator) {
                    self.date_part()?;
                }
            }
        } else if next == Token::End || next.is_filler() {
            self.at += 1;
            match self.peek(0).meridiem() {
                Some(afternoon) => {
                    self.at += 1;
                    self.set_hour_of_half_day(number.value(), afternoon);
                }
                None => self.parts.push_number(number)?,
            }
        } else if let Some(afternoon) = next.meridiem().filter(|_| number.value() < 24) {
            self.at += 1;
            self.set_hour_of_half_day(number.value(), afternoon);
        } else {
            self.parts.push_day(number)?;
        }
        Some(())
    }

    /// `HH`, `HHMM` or `HHMMSS`.
    fn packed_time(&mut self, digits: &[u8], fraction: &[u8]) -> Option<()> {
        for (field, pair) in [&mut self.hour, &mut self.minute, &mut self.second].into_iter().zip(digits.chunks(2)) {
            *field = Some(value_of(pair));
        }
        if digits.len() == 6 {
            self.microsecond = microseconds_of(fraction);
        }
        Some(())
    }

    /// The unit that follows the number just read, as in `10h`; or the one below the unit before it, as in `10h30`.
    fn unit_of_number(&mut self) -> Option<u8> {
        let gap = isize::from(self.is_mark(0, b' '));
        if let Some(unit) = self.peek(gap).unit() {
            self.at += gap.unsigned_abs() + 1;
            return Some(unit);
        }
        let gap = isize::from(self.peek(0) == Token::End && self.is_mark(-2, b' '));
        self.peek(-2 - gap).unit().map(|unit| unit + 1)
    }

    fn set_by_unit(&mut self, unit: u8, number: Number) {
        let value = Some(number.value());
        match unit {
            0 => (self.hour, self.minute) = (value, number.sixtieths().or(self.minute)),
            1 => (self.minute, self.second) = (value, number.sixtieths()),
            2 => (self.second, self.microsecond) = (value, microseconds_of(number.fraction)),
            _ => {}
        }
    }

    fn set_hour_of_half_day(&mut self, hour: u32, afternoon: bool) {
        self.hour = Some(if hour <= 12 { hour % 12 + if afternoon { 12 } else { 0 } } else { hour });
    }

    fn date_part(&mut self) -> Option<()> {
        match self.take() {
            Token::Word(Word::Month(month), _) => self.parts.push_month(month),
            token => self.parts.push_digits(token.integer()?),
        }
    }

    /// A month's name, perhaps as the start of `Mar-9-24` or `March of 24`.
    fn month(&mut self, month: u8) -> Option<()> {
        self.parts.push_month(month)?;
        match [0, 1, 2, 3].map(|ahead| self.peek(ahead)) {
            [Token::Mark(separator @ (b'-' | b'/')), ..] => {
                for _ in 0..2 {
                    if self.eat(separator) {
                        self.date_part()?;
                    }
                }
            }
            [Token::Mark(b' '), Token::Word(_, of), Token::Mark(b' '), year] if of.eq_ignore_ascii_case(b"of") => {
                self.parts.push_year(nearest_year(value_of(year.integer()?), self.today))?;
                self.at += 4;
            }
            _ => {}
        }
        Some(())
    }

    fn zone(&mut self, zone: Zone) -> Option<()> {
        let Token::Mark(sign @ (b'+' | b'-')) = self.peek(0) else {
            self.zone = Some(zone);
            return Some(());
        };
        // As in POSIX, `GMT+3` says what to add to reach GMT, and so lies west of it.
        self.zone = Some(zone).filter(|&zone| zone != Zone::Utc);
        self.at += 1;
        self.offset(sign == b'+')
    }

    /// `HHMM`, `H:M` or `H` after a sign, perhaps with the zone's name in brackets.
    fn offset(&mut self, west: bool) -> Option<()> {
        let digits = self.take().integer()?;
        let (hours, minutes) = match digits.len() {
            4 => digits.split_at(2),
            _ if self.eat(b':') => (digits, self.take().integer()?),
            1 | 2 => (digits, [].as_slice()),
            _ => return None,
        };
        self.offset = Some(offset_of(west, hours, minutes)?);
        if let [gap, Token::Mark(b'('), Token::Word(_, name), Token::Mark(b')')] = [0, 1, 2, 3].map(|it| self.peek(it))
            && gap.is_filler()
            && name.len() >= 3
            && looks_like_zone(name)
            && self.zone.is_none()
        {
            self.zone = Some(Zone::named(name));
            self.at += 4;
        }
        Some(())
    }

    fn finish(&self) -> Option<DateTime> {
        let clock = [self.hour, self.minute, self.second];
        if self.parts.len() == 0 && self.weekday.is_none() && clock == [None; 3] {
            return None;
        }
        let (mut date, has_day) = self.parts.resolve(self.today)?;
        if let Some(weekday) = self.weekday.filter(|_| !has_day) {
            let days = (i64::from(weekday) - i64::from(date.weekday().to_monday_zero_offset())).rem_euclid(7);
            date = date.checked_add(SignedDuration::from_hours(24 * days)).ok()?;
        }
        let offset = match self.zone {
            Some(Zone::Utc) => Some(0),
            Some(Zone::Other) => Some(self.offset?),
            None => self.offset,
        };
        let [hour, minute, second] = clock.map(Option::unwrap_or_default);
        DateTime::checked(date.to_datetime(time_of(hour, minute, second, self.microsecond)?), offset)
    }
}
