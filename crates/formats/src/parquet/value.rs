//! The text of one Parquet value. Those of a data frame have the same.

use std::io;

use num_bigint::BigInt;
use parquet::basic::{ConvertedType, LogicalType, TimeUnit};
use parquet::data_type::{ByteArray, FixedLenByteArray, Int96};
use parquet::schema::types::ColumnDescriptor;

use crate::csv::{self, SECONDS_A_DAY};
use crate::refusal;

const MILLIS: i64 = 1_000;
const MICROS: i64 = 1_000_000;
const NANOS: i64 = 1_000_000_000;

const JULIAN_DAY_OF_1970: i64 = 2_440_588;

/// Far more than the 76 digits of the widest decimal in use; it bounds the work for one value.
const MAX_DECIMAL_DIGITS: usize = 1000;

/// What a column's stored values stand for.
#[derive(Clone, Copy)]
pub enum Meaning {
    /// A number is itself; bytes are text if they are UTF-8.
    Plain,
    /// Bytes that must be UTF-8.
    Text,
    /// A number whose highest bit is no sign.
    Unsigned,
    /// A whole number, or its big-endian bytes, that lacks its point.
    Decimal {
        /// How many digits follow the point.
        scale: usize,
    },
    /// Days since 1970.
    Date,
    /// Ticks since midnight.
    Time {
        /// How many ticks make a second.
        per_second: i64,
    },
    /// Ticks since 1970.
    Timestamp {
        /// How many ticks make a second.
        per_second: i64,
        /// Whether it is an instant, and not a local time.
        utc: bool,
    },
    /// Sixteen bytes.
    Uuid,
    /// Two little-endian bytes.
    Float16,
    /// Months, days and milliseconds, in four little-endian bytes each.
    Interval,
}

impl Meaning {
    pub(super) fn of(column: &ColumnDescriptor) -> io::Result<Self> {
        let per_second = |unit: &TimeUnit| match unit {
            TimeUnit::MILLIS => MILLIS,
            TimeUnit::MICROS => MICROS,
            TimeUnit::NANOS => NANOS,
        };
        Ok(match (column.logical_type_ref(), column.converted_type()) {
            (Some(LogicalType::Time(time)), _) => Self::Time { per_second: per_second(&time.unit) },
            (Some(LogicalType::Timestamp(time)), _) => {
                Self::Timestamp { per_second: per_second(&time.unit), utc: time.is_adjusted_to_u_t_c }
            }
            (Some(LogicalType::Uuid), _) => Self::Uuid,
            (Some(LogicalType::Float16), _) => Self::Float16,
            (_, ConvertedType::DECIMAL) => match usize::try_from(column.type_scale()) {
                Ok(scale @ ..=MAX_DECIMAL_DIGITS) => Self::Decimal { scale },
                _ => return Err(refusal(format!("the Parquet column {} has too large a scale", column.path()))),
            },
            (_, ConvertedType::UTF8 | ConvertedType::JSON | ConvertedType::ENUM) => Self::Text,
            (_, ConvertedType::INTERVAL) => Self::Interval,
            (_, ConvertedType::DATE) => Self::Date,
            (_, ConvertedType::TIME_MILLIS) => Self::Time { per_second: MILLIS },
            (_, ConvertedType::TIME_MICROS) => Self::Time { per_second: MICROS },
            (_, ConvertedType::TIMESTAMP_MILLIS) => Self::Timestamp { per_second: MILLIS, utc: true },
            (_, ConvertedType::TIMESTAMP_MICROS) => Self::Timestamp { per_second: MICROS, utc: true },
            (_, ConvertedType::UINT_32 | ConvertedType::UINT_64) => Self::Unsigned,
            _ => Self::Plain,
        })
    }
}

/// Whether a value is a whole cell or a part of one.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Embedding {
    /// A cell by itself.
    Bare,
    /// A part of a cell.
    Json,
}

impl Embedding {
    /// Appends text that needs no escapes.
    fn push_word(self, out: &mut Vec<u8>, push: impl FnOnce(&mut Vec<u8>) -> Option<()>) -> Option<()> {
        let quote = (self == Self::Json).then_some(b'"');
        out.extend(quote);
        push(out)?;
        out.extend(quote);
        Some(())
    }
}

/// One of Parquet's physical types.
pub trait Physical {
    /// Appends the value. None if it cannot have this meaning.
    fn push(&self, meaning: Meaning, notation: Embedding, out: &mut Vec<u8>) -> Option<()>;

    /// The value in 64 bits, if it fits: those of the float that it prints as, or a whole number with its meaning.
    fn bits(&self, _: Meaning) -> Option<i64> {
        None
    }
}

impl Physical for bool {
    fn push(&self, _: Meaning, _: Embedding, out: &mut Vec<u8>) -> Option<()> {
        out.extend_from_slice(if *self { b"true" } else { b"false" });
        Some(())
    }

    fn bits(&self, _: Meaning) -> Option<i64> {
        Some((*self).into())
    }
}

impl Physical for i32 {
    fn push(&self, meaning: Meaning, notation: Embedding, out: &mut Vec<u8>) -> Option<()> {
        self.bits(meaning)?.push(meaning, notation, out)
    }

    #[inline(always)]
    fn bits(&self, meaning: Meaning) -> Option<i64> {
        Some(if let Meaning::Unsigned = meaning { self.cast_unsigned().into() } else { i64::from(*self) })
    }
}

impl Physical for i64 {
    fn push(&self, meaning: Meaning, notation: Embedding, out: &mut Vec<u8>) -> Option<()> {
        match meaning {
            Meaning::Unsigned => csv::push_integer(out, self.cast_unsigned()),
            Meaning::Decimal { scale } => push_decimal(out, itoa::Buffer::new().format(*self), scale),
            Meaning::Date => notation.push_word(out, |out| {
                csv::push_date(out, *self, b'-');
                Some(())
            })?,
            Meaning::Time { per_second } => notation.push_word(out, |out| push_time(out, *self, per_second))?,
            Meaning::Timestamp { per_second, utc } => notation.push_word(out, |out| {
                let per_day = per_second * SECONDS_A_DAY;
                push_timestamp(out, self.div_euclid(per_day), self.rem_euclid(per_day), per_second)?;
                out.extend_from_slice(if utc { b"+00:00" } else { b"" });
                Some(())
            })?,
            _ => csv::push_integer(out, *self),
        }
        Some(())
    }

    fn bits(&self, _: Meaning) -> Option<i64> {
        Some(*self)
    }
}

/// The timestamps of Hive, Impala and Spark: nanoseconds of the day, then a Julian day.
impl Physical for Int96 {
    fn push(&self, _: Meaning, notation: Embedding, out: &mut Vec<u8>) -> Option<()> {
        let &[low, high, day] = self.data() else { return None };
        let (nanos, per_day) = (i64::from(high.cast_signed()) << 32 | i64::from(low), NANOS * SECONDS_A_DAY);
        let days = i64::from(day.cast_signed()) - JULIAN_DAY_OF_1970 + nanos.div_euclid(per_day);
        notation.push_word(out, |out| push_timestamp(out, days, nanos.rem_euclid(per_day), NANOS))
    }
}

impl Physical for f32 {
    fn push(&self, meaning: Meaning, notation: Embedding, out: &mut Vec<u8>) -> Option<()> {
        f64::from_bits(self.bits(meaning)?.cast_unsigned()).push(meaning, notation, out)
    }

    fn bits(&self, meaning: Meaning) -> Option<i64> {
        // By way of its shortest digits, or 0.1 would be 0.10000000149011612.
        zmij::Buffer::new().format(*self).parse::<f64>().ok()?.bits(meaning)
    }
}

impl Physical for f64 {
    fn push(&self, _: Meaning, notation: Embedding, out: &mut Vec<u8>) -> Option<()> {
        // JSON has no number for `inf` or `nan`.
        (if self.is_finite() { Embedding::Bare } else { notation }).push_word(out, |out| {
            csv::push_float(out, *self);
            Some(())
        })
    }

    fn bits(&self, _: Meaning) -> Option<i64> {
        Some(self.to_bits().cast_signed())
    }
}

impl Physical for [u8] {
    fn push(&self, meaning: Meaning, notation: Embedding, out: &mut Vec<u8>) -> Option<()> {
        let bytes = self;
        match meaning {
            Meaning::Decimal { scale } if bytes.len() <= size_of::<i128>() => {
                push_decimal(out, itoa::Buffer::new().format(big_endian(bytes)?), scale);
            }
            Meaning::Decimal { .. } if bytes.len() > MAX_DECIMAL_DIGITS => return None,
            Meaning::Decimal { scale } => push_decimal(out, &BigInt::from_signed_bytes_be(bytes).to_string(), scale),
            Meaning::Float16 => {
                half::f16::from_le_bytes(bytes.try_into().ok()?).to_f32().push(meaning, notation, out)?
            }
            Meaning::Uuid => notation.push_word(out, |out| {
                for part in [0..4, 4..6, 6..8, 8..10, 10..16] {
                    out.extend((part.start > 0).then_some(b'-'));
                    push_hex(out, bytes.get(part)?);
                }
                Some(())
            })?,
            Meaning::Interval => notation.push_word(out, |out| push_interval(out, bytes))?,
            _ => match (str::from_utf8(bytes), notation) {
                (Ok(_), Embedding::Bare) => out.extend_from_slice(bytes),
                (Ok(text), Embedding::Json) => push_json_string(out, text),
                (Err(_), _) if matches!(meaning, Meaning::Text) => return None,
                (Err(_), _) => notation.push_word(out, |out| {
                    out.extend_from_slice(b"0x");
                    push_hex(out, bytes);
                    Some(())
                })?,
            },
        }
        Some(())
    }

    #[inline(always)]
    fn bits(&self, meaning: Meaning) -> Option<i64> {
        big_endian(self).filter(|_| matches!(meaning, Meaning::Decimal { .. }))?.try_into().ok()
    }
}

/// A signed number of up to sixteen bytes.
#[inline(always)]
fn big_endian(bytes: &[u8]) -> Option<i128> {
    let sign = -i128::from(bytes.first().filter(|_| bytes.len() <= size_of::<i128>())? >> 7);
    let by_byte = |_| bytes.iter().fold(sign, |high, &byte| high << 8 | i128::from(byte));
    Some(bytes.try_into().map_or_else(by_byte, i128::from_be_bytes))
}

impl<const N: usize> Physical for [u8; N] {
    fn push(&self, meaning: Meaning, notation: Embedding, out: &mut Vec<u8>) -> Option<()> {
        self.as_slice().push(meaning, notation, out)
    }
}

impl Physical for ByteArray {
    fn push(&self, meaning: Meaning, notation: Embedding, out: &mut Vec<u8>) -> Option<()> {
        self.data().push(meaning, notation, out)
    }
}

impl Physical for FixedLenByteArray {
    fn push(&self, meaning: Meaning, notation: Embedding, out: &mut Vec<u8>) -> Option<()> {
        ByteArray::push(self, meaning, notation, out)
    }

    fn bits(&self, meaning: Meaning) -> Option<i64> {
        self.data().bits(meaning)
    }
}

/// Makes the JSON from `start` on the key of a member: a string, and a colon.
pub fn make_json_key(out: &mut Vec<u8>, start: usize) {
    if out[start] != b'"' {
        let key = out.split_off(start);
        push_json_string(out, &String::from_utf8_lossy(&key));
    }
    out.push(b':');
}

/// Appends text in quotes, with JSON's escapes.
pub fn push_json_string(out: &mut Vec<u8>, text: &str) {
    serde_json::to_writer(out, text).expect("writing a string to memory cannot fail");
}

fn push_hex(out: &mut Vec<u8>, bytes: &[u8]) {
    out.extend(
        bytes.iter().flat_map(|byte| [byte >> 4, byte & 15]).map(|digit| b"0123456789abcdef"[usize::from(digit)]),
    );
}

/// Appends the integer `unscaled` with a point before its last `scale` digits.
fn push_decimal(out: &mut Vec<u8>, unscaled: &str, scale: usize) {
    let (sign, digits) = unscaled.split_at(usize::from(unscaled.starts_with('-')));
    let (whole, fraction) = digits.split_at(digits.len().saturating_sub(scale));
    out.extend_from_slice(sign.as_bytes());
    out.extend_from_slice(if whole.is_empty() { "0" } else { whole }.as_bytes());
    if scale > 0 {
        out.push(b'.');
        out.resize(out.len() + scale - fraction.len(), b'0');
        out.extend_from_slice(fraction.as_bytes());
    }
}

/// Appends a fraction of a second only if there is one: six digits as Python does, or nine if it needs them.
fn push_time(out: &mut Vec<u8>, ticks: i64, per_second: i64) -> Option<()> {
    csv::push_clock(out, ticks.div_euclid(per_second).try_into().ok()?);
    let nanos = (ticks % per_second * (NANOS / per_second)) as u32;
    if nanos > 0 {
        out.push(b'.');
        if nanos.is_multiple_of(1000) {
            csv::push_digits::<6>(out, nanos / 1000)
        } else {
            csv::push_digits::<9>(out, nanos)
        }
    }
    Some(())
}

/// Appends a duration of ISO 8601, with all three parts, as in `P14M3DT1.5S`.
fn push_interval(out: &mut Vec<u8>, bytes: &[u8]) -> Option<()> {
    let [months, days, millis] = <[_; 3]>::try_from(bytes.as_chunks().0).ok()?.map(u32::from_le_bytes);
    out.extend_from_slice(format!("P{months}M{days}DT{}S", f64::from(millis) / MILLIS as f64).as_bytes());
    Some(())
}

fn push_timestamp(out: &mut Vec<u8>, days: i64, ticks: i64, per_second: i64) -> Option<()> {
    csv::push_date(out, days, b'-');
    out.push(b' ');
    push_time(out, ticks, per_second)
}
