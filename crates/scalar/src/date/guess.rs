//! Reading a date without a format. The forms are those that Python's `dateutil` knows.

use super::parts::{Parts, nearest_year};
use super::tokens::{self, Number, Token, Tokens, Word, leading_word, looks_like_zone};
use super::{Date, DateTime, common_form, date_of, microseconds_of, time_of, unicode_digit, value_of};
use crate::notation::{Clue, DateOrder};

/// A date that has been read without a format.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Guessed {
    /// Its time is midnight, unless the text has one.
    pub moment: DateTime,
    /// What its spelling says about the order of day and month.
    pub clue: Clue<DateOrder>,
    /// The order in which it was read, unless it is plain.
    pub order: Option<DateOrder>,
}

/// Why a text is no date.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum NoDate {
    /// It does not look like one.
    Unreadable,
    /// It is a time of day, at this instant of the first day of 1970.
    TimeAlone(i64),
    /// It is a month with its year, which starts on this day.
    MonthAlone(Date),
    /// It lacks its day, its month or its year in another way.
    Incomplete,
    /// It names this time zone, which is unknown, and gives no offset.
    UnknownZone(String),
}

/// The date and time that `text` most likely means, where nothing is known of its order.
#[inline]
pub fn guess(text: &str, today: Date) -> Option<DateTime> {
    guess_in(text, None, today).ok().map(|guessed| guessed.moment)
}

/// Reads a text that has a day, a month and a year. A year of two digits is the one nearest to `today`.
///
/// `order` decides a two-way text, and no other. Without one, the day comes first among dots, and else the month.
#[inline]
pub fn guess_in(text: &str, order: Option<DateOrder>, today: Date) -> Result<Guessed, NoDate> {
    let bytes = text.as_bytes();
    if bytes.first().ok_or(NoDate::Unreadable)?.is_ascii_alphabetic() {
        leading_word(bytes).0.ok_or(NoDate::Unreadable)?;
    } else if let Some(guessed) = common_form(bytes, order, |guessed| guessed) {
        return Ok(guessed);
    }
    any_form(text, order, today).unwrap_or_else(|| Err(zone_of_place(text, today).unwrap_or(NoDate::Unreadable)))
}

/// Names the zone of a time that is followed by one such as `Europe/Berlin`.
fn zone_of_place(text: &str, today: Date) -> Option<NoDate> {
    let (moment, zone) = text.trim_end().rsplit_once(' ')?;
    let is_zone =
        zone.starts_with(|first: char| first.is_ascii_uppercase()) && zone.contains('/') && moment.contains(':');
    (is_zone && any_form(moment, None, today)?.is_ok()).then(|| NoDate::UnknownZone(zone.to_owned()))
}

/// Where a time of day, or a month with its year, stands among others of its kind, and whether it is a month.
pub fn time_order(text: &str, today: Date) -> Option<(bool, i64)> {
    match guess_in(text, None, today) {
        Err(NoDate::TimeAlone(instant)) => Some((false, instant)),
        Err(NoDate::MonthAlone(start)) => Some((true, DateTime::from(start).instant())),
        _ => None,
    }
}

pub(super) fn offset_of(west: bool, hours: &[u8], minutes: &[u8]) -> Option<i32> {
    let seconds = i32::try_from(u64::from(value_of(hours)) * 3600 + u64::from(value_of(minutes)) * 60).ok()?;
    Some(if west { -seconds } else { seconds })
}

fn any_form(text: &str, order: Option<DateOrder>, today: Date) -> Option<Result<Guessed, NoDate>> {
    // Padding does not count towards the bounds on a date's length.
    let text = without_zone_in_words(text.trim_start());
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
    // `1.2.3` is a version: no year is written with one digit.
    if let [Token::Number(first), Token::Mark(b'.'), Token::Number(_), Token::Mark(b'.'), Token::Number(last)] =
        tokens[..]
        && first.width() <= 2
        && last.width() == 1
    {
        return None;
    }
    let mut reader = Guesser { tokens: &tokens, order, today, ..Guesser::default() };
    while reader.at < tokens.len() {
        reader.step()?;
    }
    reader.finish()
}

/// JavaScript ends a date as in `GMT+0200 (Central European Summer Time)`.
fn without_zone_in_words(text: &str) -> &str {
    let bracketed = text.strip_suffix(')').and_then(|text| text.rsplit_once(" ("));
    bracketed
        .filter(|(before, words)| before.contains(" GMT") && words.contains(' '))
        .map_or(text, |(before, _)| before)
}

/// The hours by which a zone is ahead of UTC. These are the zones of RFC 5322, and those of central Europe.
fn hours_ahead(zone: &[u8]) -> Option<i32> {
    Some(match zone {
        b"UTC" | b"UT" | b"GMT" | b"Z" | b"z" => 0,
        b"CET" => 1,
        b"CEST" => 2,
        b"EDT" => -4,
        b"EST" | b"CDT" => -5,
        b"CST" | b"MDT" => -6,
        b"MST" | b"PDT" => -7,
        b"PST" => -8,
        _ => return None,
    })
}

#[derive(Default)]
struct Guesser<'a> {
    tokens: &'a [Token<'a>],
    at: usize,
    order: Option<DateOrder>,
    today: Date,
    parts: Parts,
    has_dots: bool,
    has_weekday: bool,
    hour: Option<u32>,
    minute: Option<u32>,
    second: Option<u32>,
    microsecond: u32,
    zone: Option<&'a [u8]>,
    offset: Option<i32>,
}

impl<'a> Guesser<'a> {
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
            Token::Word(Word::Weekday, _) => self.has_weekday = true,
            Token::Word(Word::Month(month), _) => self.month(month)?,
            Token::Word(Word::Meridiem { afternoon }, _) => {
                self.set_hour_of_half_day(self.hour.filter(|&hour| hour <= 12)?, afternoon);
            }
            Token::Word(_, name) if zone_may_follow && looks_like_zone(name) => self.zone = Some(name),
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
            self.has_dots |= separator == b'.';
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
            self.zone = Some(name);
            self.at += 4;
        }
        Some(())
    }

    fn finish(&self) -> Option<Result<Guessed, NoDate>> {
        let clock = [self.hour, self.minute, self.second];
        let [hour, minute, second] = clock.map(Option::unwrap_or_default);
        let time = time_of(hour, minute, second, self.microsecond)?;
        let named = self.zone.and_then(hours_ahead).map(|hours| hours * 3600);
        // POSIX writes `EST+5` for five hours behind.
        let offset = self.offset.filter(|&offset| Some(-offset) != named).or(named);
        let at = |date: Date| DateTime::checked(date.to_datetime(time), offset);
        let (has_time, has_more) = (clock != [None; 3], self.has_weekday);
        Some(match self.parts.len() {
            0 if !has_time && !has_more => return None,
            0 if !has_more && self.hour.is_some() => Err(NoDate::TimeAlone(at(date_of(1970, 1, 1)?)?.instant())),
            3 => {
                let usual = if self.has_dots { DateOrder::DayFirst } else { DateOrder::MonthFirst };
                let (date, clue, order) = self.parts.date(self.order.unwrap_or(usual), self.today)?;
                match self.zone.filter(|_| offset.is_none()) {
                    Some(zone) => Err(NoDate::UnknownZone(String::from_utf8_lossy(zone).into_owned())),
                    None => Ok(Guessed { moment: at(date)?, clue, order }),
                }
            }
            _ => Err(self
                .parts
                .month()
                .filter(|_| !has_time && !has_more)
                .map_or(NoDate::Incomplete, NoDate::MonthAlone)),
        })
    }
}
