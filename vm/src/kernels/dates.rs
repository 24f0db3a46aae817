//! The parts of dates, their formats, and the clock.

use shardpath_scalar::date::{self, DateTime, Strftime, TimeUnit};
use shardpath_scalar::number;

use super::formatting::{bad_format, prepare_text};
use crate::lift::{AsDate, Noted, Object, Optional};
use crate::{Context, Fault, Prepare, Value};

kernel! {
    /// The year of a date, as text.
    pub fn year(date: AsDate<&Value<'a>>, context: &Context<'a>) -> Result<Option<&'a str>, Fault> {
        Ok(moment_of(date, context)?.map(|moment| year_of(moment, context)))
    }

    /// The month of a date, as text of two digits.
    pub fn month(date: AsDate<&Value<'a>>, context: &Context<'a>) -> Result<Option<&'a str>, Fault> {
        Ok(moment_of(date, context)?.map(|moment| two_digits(moment.civil.month())))
    }

    /// The day of the month of a date, as text of two digits.
    pub fn day(date: AsDate<&Value<'a>>, context: &Context<'a>) -> Result<Option<&'a str>, Fault> {
        Ok(moment_of(date, context)?.map(|moment| two_digits(moment.civil.day())))
    }

    /// A date written by `strftime` codes, of which there must be at least one.
    pub fn format_date(date: AsDate<&Value<'a>>, format: &Codes, context: &Context<'a>) -> Result<Option<&'a str>, Fault> {
        let codes = format.codes.as_ref().map_err(Fault::clone)?;
        let Some(moment) = moment_of(date, context)? else { return Ok(None) };
        if !format.has_code {
            return Err(bad_format("a date's format needs a code such as `%Y`").of_operand(2));
        }
        Ok(Some(context.write(|out| codes.write(moment, out))))
    }

    /// The time at which the run started, in UTC, as text.
    pub fn now(context: &Context<'a>, format: Optional<&Codes>) -> Result<&'a str, Fault> {
        let now = context.now();
        let format = format.0.filter(|format| !format.is_blank);
        let codes = format.map(|format| format.codes.as_ref().map_err(Fault::clone)).transpose()?;
        Ok(context.write(|out| match codes {
            Some(codes) => codes.write(now, out),
            None => date::write_datetime(now, out),
        }))
    }

    /// The year in which the run started, as text.
    pub fn thisyear(context: &Context<'a>) -> &'a str {
        year_of(context.now(), context)
    }

    /// The month in which the run started, as text of two digits.
    pub fn thismonth(context: &Context<'a>) -> &'a str {
        two_digits(context.today().month())
    }

    /// The day of the month on which the run started, as text of two digits.
    pub fn today(context: &Context<'a>) -> &'a str {
        two_digits(context.today().day())
    }
}

impl Object for TimeUnit {}

kernel! {
    /// Moves a date by so many units. A date without a time stays one.
    pub fn roll(start: AsDate<&Value<'a>>, amount: i64, unit: &TimeUnit, context: &Context<'a>) -> Result<Option<Value<'a>>, Fault> {
        let Some(moment) = moment_of(start, context)? else { return Ok(None) };
        let end = date::roll(moment, amount, *unit)
            .ok_or_else(|| Fault::new("range", "the date would leave the years 1 to 9999").of_operand(0))?;
        Ok(Some(if matches!(start.0, Value::Date(_)) { end.civil.date().into() } else { end.into() }))
    }

    fn read_codes(source: &Value<'a>, context: &Context<'a>) -> Value<'a> {
        prepare_text("strftime", source, context, |text| Codes {
            has_code: text.as_ref().is_ok_and(|text| text.contains('%')),
            is_blank: source.is_blank(),
            codes: text.and_then(|text| Strftime::new(text).map_err(bad_format)),
        })
    }
}

/// A format of `strftime` codes.
pub(crate) struct Codes {
    codes: Result<Strftime, Fault>,
    has_code: bool,
    is_blank: bool,
}

impl Object for Codes {
    const PREPARE: Prepare = Prepare::Replace(&read_codes::KERNEL);
}

/// The moment that a first argument is or spells. A none-like one has none.
#[inline]
fn moment_of(Noted(value, notation): AsDate<&Value>, context: &Context) -> Result<Option<DateTime>, Fault> {
    match value.read_datetime(notation, context.today()) {
        Ok(moment) => moment.map(Some),
        Err(_) if context.is_missing(value) => Ok(None),
        Err(reason) => Err(Fault::no_date(value, &reason)),
    }
    .map_err(|fault| fault.of_operand(0))
}

fn year_of<'a>(moment: DateTime, context: &Context<'a>) -> &'a str {
    context.write(|out| number::write_int(moment.civil.year().into(), out))
}

/// A month or a day.
fn two_digits(number: i8) -> &'static str {
    const PAIRS: &str = "0001020304050607080910111213141516171819202122232425262728293031";
    &PAIRS[2 * usize::from(number.unsigned_abs())..][..2]
}
