//! The type that a Parquet column keeps in a table that is written.

use parquet::basic::{ConvertedType, Repetition, Type as Physical};
use parquet::schema::types::{ColumnDescriptor, SchemaDescriptor};
use shardpath_scalar::typed::{ColumnType, Tick};

use super::value::Meaning;

/// One for each top-level field. A list, a map or a struct is JSON.
pub fn column_types(schema: &SchemaDescriptor) -> Vec<ColumnType> {
    let mut types = vec![ColumnType::Json; schema.root_schema().get_fields().len()];
    for (leaf, column) in schema.columns().iter().enumerate() {
        let root = schema.get_column_root(leaf);
        if root.is_primitive() && root.get_basic_info().repetition() != Repetition::REPEATED {
            types[schema.get_column_root_idx(leaf)] = column_type(column);
        }
    }
    types
}

/// Bytes, UUIDs and all else that no other type holds are their text.
fn column_type(column: &ColumnDescriptor) -> ColumnType {
    let tick = |per_second| {
        let mut coarse = [Tick::Millisecond, Tick::Microsecond].into_iter();
        coarse.find(|tick| tick.per_second() == per_second).unwrap_or(Tick::Nanosecond)
    };
    let integer = |bits, signed| ColumnType::Integer { bits, signed };
    match (Meaning::of(column).unwrap_or(Meaning::Text), column.physical_type()) {
        (Meaning::Decimal { scale }, _) => ColumnType::decimal(column.type_precision(), scale),
        (Meaning::Date, _) => ColumnType::Date,
        (Meaning::Time { per_second }, _) => ColumnType::Time(tick(per_second)),
        (Meaning::Timestamp { per_second, utc }, _) => ColumnType::Timestamp { tick: tick(per_second), utc },
        (Meaning::Float16, _) | (_, Physical::FLOAT) => ColumnType::Float { bits: 32 },
        (_, Physical::DOUBLE) => ColumnType::FLOAT,
        (_, Physical::BOOLEAN) => ColumnType::Boolean,
        (_, Physical::INT96) => ColumnType::TIMESTAMP,
        (meaning, Physical::INT64) => integer(64, !matches!(meaning, Meaning::Unsigned)),
        (_, Physical::INT32) => match column.converted_type() {
            ConvertedType::INT_8 => integer(8, true),
            ConvertedType::INT_16 => integer(16, true),
            ConvertedType::UINT_8 => integer(8, false),
            ConvertedType::UINT_16 => integer(16, false),
            other => integer(32, other != ConvertedType::UINT_32),
        },
        _ => ColumnType::Text,
    }
}
