//! Reads values as the type of their column. Nothing is rounded or cut: what does not fit is a fault.

use std::fmt::{Display, Write};
use std::sync::Arc;

use shardpath_scalar::date::{self, Date, DateTime, Strptime, iso};
use shardpath_scalar::number::{self, Scaled};
use shardpath_scalar::text;
use shardpath_scalar::typed::{ColumnType, PlainDecimal, Tick, TypedCell};
use shardpath_scalar::window::BLOCK;

use super::{Declaration, FieldSpelling, Spelling};
use crate::{BATCH_ROWS, Context, Fault, Mask, Notation, Value};

/// The code of a value that does not fit its column.
const MISFIT: &str = "column-type";

#[derive(Debug)]
pub(super) struct CellReader {
    pub(super) kind: ColumnType,
    /// What has the cells [standardized](FieldSpelling::standardize) before they are read.
    pub(super) field: Option<Arc<FieldSpelling>>,
    is_standard: bool,
    format: Option<Strptime>,
    /// Whether the column holds nothing beyond the range and the precision of its type.
    is_fixed: bool,
}

/// The numbers of a batch's rows, as in a [`TypedCell`].
pub(super) struct NumberLanes {
    pub(super) numbers: [i64; BATCH_ROWS],
    pub(super) places: [u8; BATCH_ROWS],
}

impl CellReader {
    pub(super) fn new(Declaration { kind, spelling }: &Declaration, is_fixed: bool) -> Self {
        let field = if let Spelling::Field(field) = spelling { Some(field.clone()) } else { None };
        let spelling = field.as_ref().map_or(spelling, |field| &field.moments);
        let format =
            if let Spelling::Format(format) = spelling { Strptime::new(text::strip(format)).ok() } else { None };
        Self { kind: *kind, is_standard: *spelling == Spelling::Standard, format, is_fixed, field }
    }

    /// Reads those of the rows' texts that have a usual form, and gives them.
    pub(super) fn read_usual(
        &self,
        texts: &[&str; BATCH_ROWS],
        rows: &Mask,
        notation: Notation,
        out: &mut NumberLanes,
    ) -> Mask {
        let notation = if self.is_standard { Notation::LITERAL } else { notation };
        let Some(mark) = notation.quick_mark() else { return Mask::NONE };
        match self.kind {
            ColumnType::Integer { .. } => {
                let [least, most] = self.range().map(|bound| bound.clamp(i64::MIN.into(), i64::MAX.into()) as i64);
                out.read(texts, rows, |text| Some((number::quick_int(text).filter(|&n| least <= n && n <= most)?, 0)))
            }
            ColumnType::Decimal { precision, scale } => {
                let limits: [u64; 16] = std::array::from_fn(|places| match places <= scale.into() {
                    true => 10u64.saturating_pow(u32::from(precision - scale) + places as u32),
                    false => 0,
                });
                out.read(texts, rows, |text| {
                    let Scaled { units, places } = number::quick_scaled(text, mark)?;
                    (units.unsigned_abs() < limits[usize::from(places % 16)]).then_some((units, places))
                })
            }
            ColumnType::Float { .. } if self.is_standard => {
                let is_exact = |float: &f64| float.abs() < (1u64 << f64::MANTISSA_DIGITS) as f64;
                out.read(texts, rows, |text| Some((bits_of(text.parse().ok().filter(is_exact)?), 0)))
            }
            ColumnType::Float { .. } => {
                out.read(texts, rows, |text| Some((bits_of(number::usual_float(text, mark)?), 0)))
            }
            ColumnType::Boolean => out.read(texts, rows, |text| Some((truth_of(text)?.into(), 0))),
            ColumnType::Date => self.read_moments(texts, rows, notation, Tick::Microsecond.per_day(), out),
            ColumnType::Timestamp { tick: Tick::Microsecond, utc: false } => {
                self.read_moments(texts, rows, notation, 1, out)
            }
            _ => Mask::NONE,
        }
    }

    /// Reads dates and local times by the block, in units of so many microseconds.
    #[inline(always)]
    fn read_moments(
        &self,
        texts: &[&str; BATCH_ROWS],
        rows: &Mask,
        notation: Notation,
        unit: i64,
        out: &mut NumberLanes,
    ) -> Mask {
        let (mut done, mut instants) = (Mask::NONE, [0.0; BLOCK]);
        let Some(order) = notation.quick_order() else { return done };
        for (word, cells) in texts.as_chunks::<BLOCK>().0.iter().enumerate().filter(|&(word, _)| rows.0[word] != 0) {
            let sample =
                (0..BLOCK).find(|&at| rows.0[word] >> at & 1 == 1 && !cells[at].is_empty()).map(|at| cells[at]);
            let mut read = match (&self.format, sample) {
                (Some(format), _) => format.instants(cells, &mut instants),
                (None, Some(sample)) if !self.is_standard || sample.as_bytes().get(4) == Some(&b'-') => {
                    date::common_instants(sample, order, cells, &mut instants).done
                }
                (None, _) => 0,
            };
            for (at, &instant) in instants.iter().enumerate() {
                let row = word * BLOCK + at;
                if rows.has(row) {
                    (out.numbers[row], out.places[row]) = (instant as i64 / unit, 0);
                    read &= !(u64::from(instant as i64 % unit != 0) << at);
                }
            }
            done.0[word] = read & rows.0[word];
        }
        done
    }

    /// Reads any value that is no JSON. An edit may spell its value in another way than the column's cells.
    pub(super) fn read<'a>(
        &self,
        value: &Value<'a>,
        notation: Notation,
        is_edit: bool,
        context: &Context<'a>,
    ) -> Result<TypedCell<'a>, Fault> {
        if value.is_blank() {
            return Ok(TypedCell::Null);
        }
        let printed = || text::strip(context.text_of(value));
        match (self.kind, value) {
            (ColumnType::Text, _) => Ok(TypedCell::Text(context.text_of(value))),
            (ColumnType::Json, _) => Ok(TypedCell::Text(context.write(|out| value.write_json(out)))),
            (ColumnType::INTEGER, &Value::Int(whole)) => Ok(TypedCell::Number(whole, 0)),
            (ColumnType::Float { .. }, &Value::Float(float)) => Ok(TypedCell::Number(bits_of(float), 0)),
            (_, Value::Float(float)) if float.is_nan() => Ok(TypedCell::Null),
            (ColumnType::Boolean, _) => {
                let truth = truth_of(printed()).ok_or_else(|| misfit(value, "is not true or false"))?;
                Ok(TypedCell::Number(truth.into(), 0))
            }
            (ColumnType::Float { .. }, _) => self.float(printed(), notation),
            (ColumnType::Integer { .. } | ColumnType::Decimal { .. }, _) => {
                let notation = if value.as_text().is_some() { notation } else { Notation::LITERAL };
                self.fit_number(self.digits(printed(), notation)?, value, context)
            }
            (_, &Value::Date(day)) => self.fit_moment(day.into(), value, context),
            (_, &Value::DateTime(moment)) => self.fit_moment(moment, value, context),
            _ => {
                let moment = self.moment(printed(), notation, context.today());
                let moment = moment
                    .or_else(|fault| iso::moment(printed()).filter(|_| is_edit || self.field.is_some()).ok_or(fault))?;
                self.fit_moment(moment, value, context)
            }
        }
    }

    /// The spelling in ASCII, with a point, of the number in a text.
    fn plain<T>(&self, text: &str, notation: Notation, read: impl Fn(&str) -> Option<T>) -> Result<T, Fault> {
        let number = match self.is_standard {
            true => read(text),
            false => notation.number(text).transpose()?.and_then(|amount| read(amount.plain())),
        };
        number.ok_or_else(|| misfit(&text.into(), "is not a number"))
    }

    pub(super) fn digits(&self, text: &str, notation: Notation) -> Result<PlainDecimal, Fault> {
        self.plain(text, notation, PlainDecimal::parse)
    }

    fn float(&self, text: &str, notation: Notation) -> Result<TypedCell<'static>, Fault> {
        let (float, whole) =
            self.plain(text, notation, |plain| Some((plain.parse::<f64>().ok()?, plain.parse::<i128>().ok())))?;
        match whole.is_none_or(|whole| whole == float as i128) {
            true => Ok(TypedCell::Number(bits_of(float), 0)),
            false => Err(misfit(&text.into(), "has more digits than a float holds")),
        }
    }

    pub(super) fn moment(&self, text: &str, notation: Notation, today: Date) -> Result<DateTime, Fault> {
        let moment = match (&self.format, self.kind) {
            (Some(format), _) => format.parse(text),
            (None, ColumnType::Time(_)) => iso::time(text),
            // The rules' own reading ends at microseconds.
            _ if self.is_standard || has_nanoseconds(text) => iso::moment(text),
            _ => notation.date(text, today).ok().transpose()?,
        };
        let problem = if let ColumnType::Time(_) = self.kind { "is not a time" } else { "is not a date" };
        moment.ok_or_else(|| misfit(&text.into(), problem))
    }

    /// The least and the greatest of a type of whole numbers.
    fn range(&self) -> [i128; 2] {
        match self.kind {
            ColumnType::Integer { bits, signed: true } if self.is_fixed => [-1 << (bits - 1), (1 << (bits - 1)) - 1],
            ColumnType::Integer { bits, .. } if self.is_fixed => [0, (1 << bits) - 1],
            _ => [i128::MIN, i128::MAX],
        }
    }

    fn fit_number<'a>(
        &self,
        number: PlainDecimal,
        value: &Value,
        context: &Context<'a>,
    ) -> Result<TypedCell<'a>, Fault> {
        let number = match self.kind {
            ColumnType::Integer { bits, .. } => {
                let (whole, [least, most]) =
                    (number.within(0).ok_or_else(|| misfit(value, "is not a whole number"))?, self.range());
                if self.is_fixed && whole.units_at(0).is_none_or(|whole| whole < least || whole > most) {
                    return Err(beyond(value, "is too large", format_args!("whole numbers of {bits} bits")));
                }
                whole
            }
            ColumnType::Decimal { precision, scale } if self.is_fixed => {
                let column = format_args!("DECIMAL({precision}, {scale})");
                if number.whole_digits() > (precision - scale).into() {
                    return Err(beyond(value, "is too large", column));
                }
                number.within(scale.into()).ok_or_else(|| beyond(value, "has too many decimal places", column))?
            }
            _ => number,
        };
        let places = Some(number.places()).filter(|&places| places <= ColumnType::MAX_PRECISION.into());
        Ok(match places.and_then(|places| Some((number.units_at(places)?.try_into().ok()?, places as u8))) {
            Some((units, places)) => TypedCell::Number(units, places),
            None => TypedCell::Text(context.write(|out| _ = write!(out, "{number}"))),
        })
    }

    fn fit_moment<'a>(&self, moment: DateTime, value: &Value, context: &Context<'a>) -> Result<TypedCell<'a>, Fault> {
        let local = DateTime { offset: None, ..moment };
        let (tick, utc, spell): (_, _, fn(DateTime) -> String) = match self.kind {
            ColumnType::Timestamp { tick, utc } => (tick, utc, iso::spell),
            ColumnType::Time(tick) => (tick, false, iso::spell_time),
            _ if local != moment.civil.date().into() => return Err(beyond(value, "has a time of day", "dates")),
            _ => return Ok(TypedCell::Number(local.instant() / Tick::Microsecond.per_day(), 0)),
        };
        let is_time = matches!(self.kind, ColumnType::Time(_));
        let moment = if is_time {
            DateTime { civil: DateTime::EPOCH.civil.date().to_datetime(moment.civil.time()), ..moment }
        } else {
            moment
        };
        match (iso::ticks(moment, tick), moment.offset.is_some()) {
            (None, _) | (_, true) if !self.is_fixed => Ok(TypedCell::Text(context.scratch.keep(&spell(moment)))),
            (_, true) if !utc => Err(beyond(value, "has a time zone", "times without one")),
            (_, false) if utc && self.is_fixed => Err(beyond(value, "has no time zone", "times in UTC")),
            (Some(ticks), _) => Ok(TypedCell::Number(ticks, 0)),
            (None, _) if tick == Tick::Nanosecond => Err(beyond(value, "is too far from 1970", "nanoseconds")),
            (None, _) => Err(beyond(value, "has too many decimal places", format!("{tick:?}s").to_lowercase())),
        }
    }
}

impl NumberLanes {
    #[inline(always)]
    fn read(&mut self, texts: &[&str; BATCH_ROWS], rows: &Mask, read: impl Fn(&str) -> Option<(i64, u8)>) -> Mask {
        rows.filter(
            #[inline(always)]
            |row| {
                let row = row % BATCH_ROWS;
                read(texts[row]).map(|number| (self.numbers[row], self.places[row]) = number).is_some()
            },
        )
    }
}

fn bits_of(float: f64) -> i64 {
    float.to_bits().cast_signed()
}

#[inline]
fn truth_of(text: &str) -> Option<bool> {
    let is = |word, digit| text.eq_ignore_ascii_case(word) | (text == digit);
    let (is_true, is_false) = (is("true", "1"), is("false", "0"));
    (is_true | is_false).then_some(is_true)
}

/// Whether its seconds have a digit other than zero after the sixth.
fn has_nanoseconds(text: &str) -> bool {
    let fraction = text.split_once(':').and_then(|(_, clock)| clock.split_once(['.', ',']));
    fraction.is_some_and(|(_, digits)| digits.bytes().take_while(u8::is_ascii_digit).skip(6).any(|digit| digit != b'0'))
}

#[cold]
fn misfit(value: &Value, problem: &'static str) -> Fault {
    let message = format_args!("{} {problem}, as its column in the output must be", value.brief());
    Fault::new(MISFIT, message).in_short(problem.trim_start_matches("is "))
}

#[cold]
fn beyond(value: &Value, problem: &'static str, held: impl Display) -> Fault {
    let message = format_args!("{} {problem} for its column in the output, which holds {held}", value.brief());
    Fault::new(MISFIT, message).in_short(problem.trim_start_matches("is "))
}
