//! What a value means as a number, a date, a truth or nothing.

use num_traits::ToPrimitive;
use shardpath_scalar::date::{Date, DateTime, NoDate};
use shardpath_scalar::number::{self, Decimal, Integer};
use shardpath_scalar::text;

use crate::{Fault, Notation, Value};

impl Value<'_> {
    /// None, or text that is empty once trimmed.
    #[inline]
    pub fn is_blank(&self) -> bool {
        match self {
            Self::Text(cell) => text::strip(cell).is_empty(),
            other => other.is_none(),
        }
    }

    /// Blank, NaN, or text that spells one of them.
    #[inline]
    pub fn is_none_like(&self) -> bool {
        match self {
            Self::Text(cell) => text::is_none_like(cell),
            Self::Float(number) => number.is_nan(),
            other => other.is_none(),
        }
    }

    /// False for None, zero, NaN, empty text and the words `false` and `nan`.
    #[inline]
    pub fn as_bool(&self) -> bool {
        match self {
            Self::None => false,
            Self::Bool(truth) => *truth,
            Self::Int(number) => *number != 0,
            Self::Float(number) => *number != 0.0 && !number.is_nan(),
            Self::Text(cell) => {
                let cell = text::strip(cell);
                !(cell.is_empty() || cell.eq_ignore_ascii_case("false") || cell == "nan" || cell == "NaN")
            }
            _ => true,
        }
    }

    /// The value as a float. Empty text is 0, and an amount such as `$1,200` counts. Its decimal mark is the point
    /// unless it shows another.
    pub fn to_float(&self) -> Option<f64> {
        self.read_float(Notation::LITERAL)?.ok()
    }

    /// The value as a whole number, cut towards zero. Text is read as for [`Value::to_float`].
    pub fn to_integer(&self) -> Option<Integer> {
        self.read_integer(Notation::LITERAL)?.ok()
    }

    /// The value as a moment. A year of two digits is the one nearest to `today`.
    pub fn to_datetime(&self, today: Date) -> Option<DateTime> {
        self.read_datetime(Notation::LITERAL, today).ok()?.ok()
    }

    /// None if it is no number, and a fault if it is one that its notation forbids. So it is with all that follow.
    pub(crate) fn read_float(&self, notation: Notation) -> Option<Result<f64, Fault>> {
        Some(Ok(match self {
            Self::Bool(truth) => f64::from(*truth),
            Self::Int(number) => *number as f64,
            Self::Big(number) => number.to_f64()?,
            Self::Float(number) => *number,
            Self::Text(_) if self.is_blank() => 0.0,
            Self::Text(cell) => return Some(notation.number(cell)?.map(|amount| amount.to_float())),
            _ => return None,
        }))
    }

    pub(crate) fn read_integer(&self, notation: Notation) -> Option<Result<Integer, Fault>> {
        Some(Ok(match self {
            Self::Bool(truth) => Integer::Small(i64::from(*truth)),
            Self::Int(number) => Integer::Small(*number),
            Self::Big(number) => Integer::Big(number.as_ref().clone()),
            Self::Float(number) => number::truncate(*number)?,
            Self::Text(_) if self.is_blank() => Integer::Small(0),
            Self::Text(cell) => match notation.quick_mark().and_then(|mark| number::usual_float(cell, mark)) {
                Some(float) => number::truncate(float)?,
                None => return notation.number(cell)?.map(|amount| amount.to_integer()).transpose(),
            },
            _ => return None,
        }))
    }

    /// A float counts by its shortest digits.
    pub(crate) fn read_decimal(&self, notation: Notation) -> Option<Result<Decimal, Fault>> {
        match self {
            Self::Float(number) => Some(Ok((*number).into())),
            Self::Text(cell)
                if let Some(decimal) =
                    notation.quick_mark().and_then(|mark| number::other_usual_decimal(cell, mark)) =>
            {
                Some(Ok(decimal))
            }
            Self::Text(cell) if !self.is_blank() => Some(notation.number(cell)?.map(|amount| amount.to_decimal())),
            Self::Object(_) => self.as_object().cloned().map(Ok),
            _ => Some(self.read_integer(notation)?.map(Decimal::from)),
        }
    }

    /// The number that it is or spells, in which a whole one stays exact. Empty text is none.
    pub(crate) fn read_number(&self, notation: Notation) -> Option<Result<Value<'static>, Fault>> {
        match self {
            Self::Text(cell) => match notation.quick_mark().and_then(|mark| number::usual_float(cell, mark)) {
                Some(float) => Some(Ok(float.into())),
                None => Some(notation.number(cell)?.map(|amount| {
                    let whole = (!amount.has_mark()).then(|| amount.to_integer()).flatten();
                    whole.map_or_else(|| amount.to_float().into(), Value::from)
                })),
            },
            Self::Bool(_) | Self::Int(_) | Self::Big(_) | Self::Float(_) => Some(Ok(self.to_static())),
            _ => None,
        }
    }

    /// A whole number counts as its text.
    #[inline]
    pub(crate) fn read_datetime(&self, notation: Notation, today: Date) -> Result<Result<DateTime, Fault>, NoDate> {
        match self {
            Self::Date(date) => Ok(Ok(DateTime::from(*date))),
            Self::DateTime(moment) => Ok(Ok(*moment)),
            Self::Text(cell) if !notation.is_text() => notation.date(cell, today),
            Self::Int(_) => notation.date(&self.to_string(), today),
            _ => Err(NoDate::Unreadable),
        }
    }
}
