//! Dates, times and durations. An instant is in microseconds since 1970, and a time without an offset counts as UTC.

use super::numbers::{split_sign, write_decimal};
use crate::date::{Date, DateFormatError, DateTime, NoDate, Strptime, common_instants, fixed, guess_in};
use crate::notation::DateOrder;
use crate::number;
use crate::window::BLOCK;

const SECOND: i64 = 1_000_000;
const DAY: i64 = 86_400 * SECOND;
/// The years of two digits that are nearest to this day are those of `%y`.
const PIVOT: Date = Date::constant(2019, 1, 1);

/// Which parts of a moment count.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[expect(missing_docs, reason = "the names say it all")]
pub enum MomentKind {
    Date,
    Time,
    DateTime,
}

/// How a column writes its dates or times.
#[derive(Debug, Clone)]
pub struct MomentFormat {
    form: Form,
    /// Whether it also takes the spellings of the dates that a workbook or Parquet stores as such.
    takes_stored: bool,
}

#[derive(Debug, Clone)]
enum Form {
    /// With the reader of a date alone.
    Iso(Strptime),
    Pattern {
        reader: Strptime,
        source: String,
    },
    Any(Option<DateOrder>),
}

/// The text with hyphens in its date, if it starts with one as a workbook's cells spell them: `2024/03/09`.
pub fn with_hyphens(text: &str) -> Option<String> {
    matches!(text.as_bytes(), [_, _, _, _, b'/', _, _, b'/', _, _, ..]).then(|| text.replacen('/', "-", 2))
}

impl MomentFormat {
    fn of(form: Form) -> Self {
        Self { form, takes_stored: false }
    }

    /// That of ISO 8601.
    pub fn iso() -> Self {
        Self::of(Form::Iso(Strptime::new("%Y-%m-%d").expect("it is sound")))
    }

    /// Any that can be told without a format.
    pub fn any(order: Option<DateOrder>) -> Self {
        Self::of(Form::Any(order))
    }

    /// One of `strptime`.
    pub fn pattern(source: &str) -> Result<Self, DateFormatError> {
        Ok(Self::of(Form::Pattern { reader: Strptime::new(source)?, source: source.into() }))
    }

    pub(super) fn or_stored(self) -> Self {
        Self { takes_stored: true, ..self }
    }

    /// Its `strptime` format, if it has one.
    pub fn source(&self) -> Option<&str> {
        if let Form::Pattern { source, .. } = &self.form { Some(source) } else { None }
    }

    /// Whether it is [`iso`](Self::iso).
    pub fn is_iso(&self) -> bool {
        matches!(self.form, Form::Iso(_))
    }

    #[inline]
    pub(super) fn read(&self, kind: MomentKind, cell: &str) -> Option<i64> {
        self.read_own(kind, cell).or_else(|| self.takes_stored.then(|| kind.read_stored(cell))?)
    }

    #[inline]
    fn read_own(&self, kind: MomentKind, cell: &str) -> Option<i64> {
        match &self.form {
            Form::Iso(date) if kind == MomentKind::Date => date.parse(cell).map(DateTime::instant),
            Form::Iso(_) => kind.read_iso(cell),
            Form::Pattern { reader, .. } => reader.parse(cell).map(|moment| kind.instant(moment)),
            Form::Any(order) => match guess_in(cell, *order, PIVOT) {
                Ok(guessed) => Some(kind.instant(guessed.moment)),
                Err(NoDate::TimeAlone(instant)) if kind == MomentKind::Time => Some(instant),
                Err(_) => None,
            },
        }
    }

    /// Reads the instants of most cells that have the form of `sample`, and gives a bit for each.
    pub fn instants(&self, kind: MomentKind, sample: &str, cells: &[&str; BLOCK], out: &mut [f64; BLOCK]) -> u64 {
        match (&self.form, kind) {
            (Form::Iso(reader), MomentKind::Date) | (Form::Pattern { reader, .. }, MomentKind::DateTime) => {
                reader.instants(cells, out)
            }
            (Form::Pattern { reader, source, .. }, MomentKind::Date)
                if !["%H", "%M", "%S"].iter().any(|it| source.contains(it)) =>
            {
                reader.instants(cells, out)
            }
            (Form::Iso(_), MomentKind::DateTime) if sample.len() == "2024-03-09T07:05:00".len() => {
                common_instants(sample, None, cells, out).done
            }
            _ => 0,
        }
    }
}

impl MomentKind {
    #[inline]
    fn instant(self, moment: DateTime) -> i64 {
        let midnight = || DateTime::from(moment.civil.date()).instant();
        match self {
            Self::Date => midnight(),
            Self::Time => moment.instant() - midnight(),
            Self::DateTime => moment.instant(),
        }
    }

    /// A workbook does not tell a day from its midnight.
    #[cold]
    fn read_stored(self, text: &str) -> Option<i64> {
        let Some(text) = with_hyphens(text).filter(|_| self != Self::Time) else { return self.read_iso(text) };
        let instant = Self::Date.read_iso(&text).or_else(|| Self::DateTime.read_iso(&text))?;
        (self == Self::DateTime || instant % DAY == 0).then_some(instant)
    }

    #[inline]
    fn read_iso(self, text: &str) -> Option<i64> {
        let day = |text: &str| fixed::xsd_date(text).filter(|_| text.len() == 10 && !text.starts_with("0000"));
        match self {
            Self::Date => Some(day(text)? * 1000),
            Self::Time => clock(text.as_bytes()).map(|(time, offset)| time % DAY - offset),
            Self::DateTime => {
                let (date, rest) = text.split_at_checked(10)?;
                let (time, offset) = clock(rest.strip_prefix(['T', 't', ' '])?.as_bytes())?;
                Some(day(date)? * 1000 + time - offset)
            }
        }
    }
}

/// The time and the offset of `hh:mm:ss[.fraction][zone]`. `24:00:00` is the end of the day.
#[inline]
fn clock(text: &[u8]) -> Option<(i64, i64)> {
    let &[h, hh, b':', m, mm, b':', s, ss, ref rest @ ..] = text else { return None };
    let mut time = (pair(h, hh, 24)? * 3600 + pair(m, mm, 59)? * 60 + pair(s, ss, 59)?) * SECOND;
    let mut zone = rest;
    if let [b'.' | b',', fraction @ ..] = rest {
        let digits;
        (digits, zone) = fraction.split_at(fraction.iter().take_while(|byte| byte.is_ascii_digit()).count());
        digits.first()?;
        time += digits.iter().chain([&b'0'; 6]).take(6).fold(0, |value, digit| value * 10 + i64::from(digit - b'0'));
    }
    let minutes = match *zone {
        [] | [b'Z' | b'z'] => 0,
        [b'+' | b'-', h, hh] => pair(h, hh, 23)? * 60,
        [b'+' | b'-', h, hh, m, mm] | [b'+' | b'-', h, hh, b':', m, mm] => pair(h, hh, 23)? * 60 + pair(m, mm, 59)?,
        _ => return None,
    };
    (time <= DAY).then_some((time, minutes * 60 * if zone.starts_with(b"-") { -SECOND } else { SECOND }))
}

#[inline(always)]
fn pair(tens: u8, ones: u8, most: i64) -> Option<i64> {
    let [tens, ones] = [tens, ones].map(|digit| i64::from(digit.wrapping_sub(b'0')));
    ((tens < 10) & (ones < 10) & (tens * 10 + ones <= most)).then_some(tens * 10 + ones)
}

#[inline]
pub(super) fn year(text: &str) -> Option<i64> {
    let &[c, cc, y, yy] = text.as_bytes() else { return None };
    Some(pair(c, cc, 99)? * 100 + pair(y, yy, 99)?)
}

/// The months since the year 0.
#[inline]
pub(super) fn year_month(text: &str) -> Option<i64> {
    let (digits, rest) = text.split_at_checked(4)?;
    let month = match *rest.as_bytes() {
        [b'-', m] => pair(b'0', m, 12),
        [b'-', m, mm] => pair(m, mm, 12),
        _ => None,
    };
    Some(year(digits)? * 12 + month.filter(|&month| month > 0)?)
}

/// Appends the seconds of `PnYnMnWnDTnHnMnS`, to the nanosecond.
pub(super) fn write_duration(text: &str, out: &mut String) -> Option<()> {
    const DAYS: [(char, i128); 4] = [('Y', 31_556_952), ('M', 2_629_746), ('W', 604_800), ('D', 86_400)];
    const TIMES: [(char, i128); 3] = [('H', 3600), ('M', 60), ('S', 1)];
    let (is_negative, unsigned) = split_sign(text);
    let parts = unsigned.strip_prefix('P').filter(|parts| !parts.is_empty() && !parts.ends_with('T'))?;
    let (days, times) = parts.split_once('T').unwrap_or((parts, ""));
    let total = nanoseconds(days, &DAYS)?.checked_add(nanoseconds(times, &TIMES)?)?;
    write_decimal(is_negative, itoa::Buffer::new().format(total), "", -9, out)
}

/// The sum of some numbers, each with the letter of one of these units, in their order.
fn nanoseconds(mut text: &str, units: &[(char, i128)]) -> Option<i128> {
    let mut total = 0i128;
    for &(letter, seconds) in units {
        let Some((amount, rest)) = text.split_once(letter) else { continue };
        let (whole, fraction) = amount.split_once(['.', ',']).unwrap_or((amount, "0"));
        if !number::is_digits(whole) || !number::is_digits(fraction) {
            return None;
        }
        let billionths: i128 = format!("{whole}{fraction:0<9.9}").parse().ok()?;
        (total, text) = (total.checked_add(billionths.checked_mul(seconds)?)?, rest);
    }
    text.is_empty().then_some(total)
}
