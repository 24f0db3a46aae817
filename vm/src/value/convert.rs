//! What a value means as a number, a date, a truth or nothing.

use num_traits::ToPrimitive;
use shardpath_scalar::date::{self, Date, DateTime};
use shardpath_scalar::number::{self, Integer};
use shardpath_scalar::text;

use crate::Value;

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

    /// The value as a float. Empty text is 0, and an amount such as `$1,200` counts.
    pub fn to_float(&self) -> Option<f64> {
        match self {
            Self::Bool(truth) => Some(f64::from(*truth)),
            Self::Int(number) => Some(*number as f64),
            Self::Big(number) => number.to_f64(),
            Self::Float(number) => Some(*number),
            Self::Text(cell) => number::loose_float(cell).or_else(|| self.is_blank().then_some(0.0)),
            _ => None,
        }
    }

    /// The value as a whole number, cut towards zero. Text is read as for [`Value::to_float`].
    pub fn to_integer(&self) -> Option<Integer> {
        match self {
            Self::Bool(truth) => Some(Integer::Small(i64::from(*truth))),
            Self::Int(number) => Some(Integer::Small(*number)),
            Self::Big(number) => Some(Integer::Big(number.as_ref().clone())),
            Self::Float(number) => number::truncate(*number),
            Self::Text(cell) => number::loose_int(cell).or_else(|| self.is_blank().then_some(Integer::Small(0))),
            _ => None,
        }
    }

    /// The value as a moment. A number counts as its text, and the parts that text leaves out are those of `today`.
    #[inline]
    pub fn to_datetime(&self, today: Date) -> Option<DateTime> {
        match self {
            Self::Date(date) => Some(DateTime::from(*date)),
            Self::DateTime(moment) => Some(*moment),
            Self::Text(cell) => date::guess(cell, today),
            Self::Int(_) | Self::Float(_) => date::guess(&self.to_string(), today),
            _ => None,
        }
    }
}
