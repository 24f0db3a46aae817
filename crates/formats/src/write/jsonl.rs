//! Rows as JSON objects, one a line.

use shardpath_scalar::typed::{ColumnType, RowBatch, TypedCell};
use shardpath_scalar::window;

use super::spelling::{float_of, push_value};

/// How the values of a column are set into a line.
#[derive(Clone, Copy, PartialEq)]
enum Quoting {
    /// They are JSON as they stand.
    None,
    Plain,
    Escaped,
}

pub(super) fn write(batch: &RowBatch, out: &mut Vec<u8>) {
    let columns = batch.fields.iter().zip(&batch.columns).enumerate().map(|(place, (field, column))| {
        let mut key = vec![if place == 0 { b'{' } else { b',' }];
        push_escaped(&field.name, &mut key);
        key.push(b':');
        let quoting = match field.kind {
            ColumnType::Json | ColumnType::Boolean => Quoting::None,
            kind if kind.is_numeric() => Quoting::None,
            _ if needs_escapes(column.text()) => Quoting::Escaped,
            _ => Quoting::Plain,
        };
        (key, field.kind, quoting, column.iter())
    });
    let mut columns: Vec<_> = columns.collect();
    // A buffer of its own stays in registers.
    let mut lines = std::mem::take(out);
    for _ in 0..batch.rows() {
        for (key, kind, quoting, cells) in &mut columns {
            window::push(key, &mut lines);
            push_cell(cells.next().unwrap_or(TypedCell::Null), *kind, *quoting, &mut lines);
        }
        lines.extend_from_slice(b"}\n");
    }
    *out = lines;
}

#[inline(always)]
fn push_cell(cell: TypedCell, kind: ColumnType, quoting: Quoting, out: &mut Vec<u8>) {
    match cell {
        TypedCell::Text(text) if quoting == Quoting::None => window::push(text.as_bytes(), out),
        TypedCell::Text(text) if quoting == Quoting::Escaped && needs_escapes(text) => push_escaped(text, out),
        TypedCell::Text(text) => {
            out.push(b'"');
            window::push(text.as_bytes(), out);
            out.push(b'"');
        }
        TypedCell::Null => out.extend_from_slice(b"null"),
        TypedCell::Number(bits, _) if matches!(kind, ColumnType::Float { .. }) && !float_of(bits).is_finite() => {
            push_not_finite(float_of(bits), out)
        }
        TypedCell::Number(number, places) if quoting == Quoting::None => push_value(kind, number, places, out),
        TypedCell::Number(number, places) => {
            out.push(b'"');
            push_value(kind, number, places, out);
            out.push(b'"');
        }
    }
}

/// Without an early exit this vectorises.
#[inline]
fn needs_escapes(text: &str) -> bool {
    text.bytes().fold(false, |found, byte| found | (byte < b' ') | (byte == b'"') | (byte == b'\\'))
}

#[inline(never)]
fn push_escaped(text: &str, out: &mut Vec<u8>) {
    serde_json::to_writer(out, text).expect("writing a string to memory cannot fail");
}

/// JSON has no such numbers. NaN is how rules say that a value is missing.
#[cold]
fn push_not_finite(number: f64, out: &mut Vec<u8>) {
    if number.is_nan() { out.extend_from_slice(b"null") } else { push_escaped(&number.to_string(), out) }
}
