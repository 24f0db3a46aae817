//! The type that a column of a data frame keeps in a table that is written.

use arrow_schema::{DataType, TimeUnit};
use shardpath_scalar::typed::{ColumnType, Tick};

/// A list, a map or a struct is JSON, and all else that no other type holds is its text.
pub fn column_type(kind: &DataType) -> ColumnType {
    let tick = |unit: &TimeUnit| match unit {
        TimeUnit::Second | TimeUnit::Millisecond => Tick::Millisecond,
        TimeUnit::Microsecond => Tick::Microsecond,
        TimeUnit::Nanosecond => Tick::Nanosecond,
    };
    match kind {
        DataType::Dictionary(_, values) => column_type(values),
        DataType::RunEndEncoded(_, values) => column_type(values.data_type()),
        DataType::Boolean => ColumnType::Boolean,
        DataType::Float16 | DataType::Float32 => ColumnType::Float { bits: 32 },
        DataType::Float64 => ColumnType::FLOAT,
        &DataType::Decimal32(precision, scale)
        | &DataType::Decimal64(precision, scale)
        | &DataType::Decimal128(precision, scale)
        | &DataType::Decimal256(precision, scale) => ColumnType::decimal(precision, scale),
        DataType::Date32 | DataType::Date64 => ColumnType::Date,
        DataType::Time32(unit) | DataType::Time64(unit) => ColumnType::Time(tick(unit)),
        DataType::Timestamp(unit, zone) => ColumnType::Timestamp { tick: tick(unit), utc: zone.is_some() },
        _ if let Some(bytes) = kind.primitive_width().filter(|_| kind.is_integer()) => {
            ColumnType::Integer { bits: bytes as u8 * 8, signed: kind.is_signed_integer() }
        }
        _ if kind.is_nested() => ColumnType::Json,
        _ => ColumnType::Text,
    }
}
