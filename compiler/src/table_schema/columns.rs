//! The types that a schema gives the columns of a table that is written.

use shardpath_scalar::field::{FieldType, MomentKind, NumberSpelling};
use shardpath_scalar::typed::ColumnType;
use shardpath_vm::table::{Declaration, FieldSpelling, Spelling};

/// That of cells of this type, of which the `missing` have no value. A file that `is_typed` may store them as such.
pub(super) fn declaration(kind: &FieldType, missing: Vec<String>, is_typed: bool) -> Declaration {
    let (column, moments) = match kind {
        FieldType::Integer(_) | FieldType::Year => (ColumnType::INTEGER, Spelling::Standard),
        FieldType::Number(_) => (ColumnType::FLOAT, Spelling::Standard),
        FieldType::Boolean { .. } => (ColumnType::Boolean, Spelling::Standard),
        FieldType::Json(..) => (ColumnType::Json, Spelling::Standard),
        FieldType::Moment(moment, format) => {
            let column = match moment {
                MomentKind::Date => ColumnType::Date,
                MomentKind::Time => ColumnType::TIME,
                MomentKind::DateTime => ColumnType::TIMESTAMP,
            };
            match (format.source(), moment) {
                (Some(source), _) => (column, Spelling::Format(source.into())),
                (None, MomentKind::Date) if format.is_iso() => (column, Spelling::Format("%Y-%m-%d".into())),
                (None, _) if format.is_iso() => (column, Spelling::Standard),
                (None, MomentKind::Time) => (ColumnType::Text, Spelling::Standard),
                (None, _) => (column, Spelling::Everyday),
            }
        }
        _ => (ColumnType::Text, Spelling::Standard),
    };
    let is_usual = match kind {
        FieldType::Integer(spelling) | FieldType::Number(spelling) => *spelling == NumberSpelling::default(),
        FieldType::Boolean { .. } => false,
        FieldType::Moment(..) => !is_typed,
        _ => true,
    };
    let spelling = match is_usual && missing.iter().all(String::is_empty) {
        true => moments,
        false => Spelling::Field(FieldSpelling { kind: kind.clone(), missing, moments }.into()),
    };
    Declaration { kind: column, spelling }
}
