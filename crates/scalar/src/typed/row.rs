//! Rows of typed cells as compact text, in which the events of a shard carry them.
//!
//! A cell is a whole number, which a null lacks, and then a letter. Text follows its length and `t`.

use super::{RowBatch, TypedCell};
use crate::number::write_int;

/// Appends a cell, which is no decimal, to a row.
#[inline]
pub fn write(cell: TypedCell, out: &mut String) {
    match cell {
        TypedCell::Null => out.push('n'),
        TypedCell::Number(number, _) => {
            write_int(number, out);
            out.push('n');
        }
        TypedCell::Text(text) => {
            write_int(text.len() as i64, out);
            out.push('t');
            out.push_str(text);
        }
    }
}

/// Adds a row that was [written](write) to a batch.
pub fn read(mut row: &str, batch: &mut RowBatch) {
    for column in &mut batch.columns {
        let end = row.bytes().position(|byte| byte.is_ascii_lowercase()).expect("it has a cell for each column");
        let (number, is_text) = (row[..end].parse::<i64>().ok(), row.as_bytes()[end] == b't');
        let text;
        (text, row) = row[end + 1..].split_at(number.filter(|_| is_text).unwrap_or(0) as usize);
        column.push(match number {
            _ if is_text => TypedCell::Text(text),
            Some(number) => TypedCell::Number(number, 0),
            None => TypedCell::Null,
        });
    }
}
