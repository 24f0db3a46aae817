//! The Parquet types of a table's columns.

use std::sync::Arc;

use parquet::basic::{LogicalType, Repetition, TimeUnit, Type as Physical};
use parquet::errors::Result;
use parquet::schema::types::{Type, TypePtr};
use shardpath_scalar::typed::{ColumnType, Field, Tick};

pub(super) fn schema(fields: &[Field]) -> Result<TypePtr> {
    let columns = fields.iter().map(|field| column(field).map(Arc::new)).collect::<Result<_>>()?;
    Ok(Type::group_type_builder("schema").with_fields(columns).build()?.into())
}

fn column(Field { name, kind }: &Field) -> Result<Type> {
    let unit = |tick| match tick {
        Tick::Millisecond => TimeUnit::MILLIS,
        Tick::Microsecond => TimeUnit::MICROS,
        Tick::Nanosecond => TimeUnit::NANOS,
    };
    let logical = match *kind {
        ColumnType::Boolean | ColumnType::Float { .. } | ColumnType::Integer { bits: 32 | 64, signed: true } => None,
        ColumnType::Text => Some(LogicalType::String),
        ColumnType::Json => Some(LogicalType::Json),
        ColumnType::Integer { bits, signed } => Some(LogicalType::integer(bits as i8, signed)),
        ColumnType::Decimal { precision, scale } => Some(LogicalType::decimal(scale.into(), precision.into())),
        ColumnType::Date => Some(LogicalType::Date),
        ColumnType::Time(tick) => Some(LogicalType::time(false, unit(tick))),
        ColumnType::Timestamp { tick, utc } => Some(LogicalType::timestamp(utc, unit(tick))),
    };
    let mut column = Type::primitive_type_builder(name, physical(*kind));
    if let ColumnType::Decimal { precision, scale } = *kind {
        column = column.with_precision(precision.into()).with_scale(scale.into());
    }
    if physical(*kind) == Physical::FIXED_LEN_BYTE_ARRAY {
        column = column.with_length(size_of::<i128>() as i32);
    }
    column.with_repetition(Repetition::OPTIONAL).with_logical_type(logical).build()
}

fn physical(kind: ColumnType) -> Physical {
    match kind {
        ColumnType::Text | ColumnType::Json => Physical::BYTE_ARRAY,
        ColumnType::Boolean => Physical::BOOLEAN,
        ColumnType::Float { bits: 32 } => Physical::FLOAT,
        ColumnType::Float { .. } => Physical::DOUBLE,
        ColumnType::Integer { bits: ..=32, .. }
        | ColumnType::Decimal { precision: ..=9, .. }
        | ColumnType::Date
        | ColumnType::Time(Tick::Millisecond) => Physical::INT32,
        ColumnType::Decimal { precision: 19.., .. } => Physical::FIXED_LEN_BYTE_ARRAY,
        _ => Physical::INT64,
    }
}
