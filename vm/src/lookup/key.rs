//! The key of a row, as the bytes that an index holds.

use shardpath_scalar::text;

use crate::lift::Operands;
use crate::{BATCH_ROWS, Context, Mask, Value};

/// No UTF-8 has this byte, so parts cannot run into one another.
const BETWEEN_PARTS: u8 = 0xFF;

/// The columns whose values together are a key. A key is text, and one with a blank part is none.
#[derive(Clone, Copy)]
pub(crate) struct KeyColumns<'c, 'a>(pub(crate) Operands<'c, 'a>);

impl<'c, 'a> KeyColumns<'c, 'a> {
    /// The lane of a key of one trimmed column, with those of the rows that are in it.
    pub(crate) fn lane(self, rows: &Mask) -> Option<(&'c [&'a str; BATCH_ROWS], Mask)> {
        let column = self.0.get(0);
        let is_plain = self.0.len() == 1 && column.is_stripped;
        Some((column.text_of_each_row().filter(|_| is_plain)?, *rows & !column.odd))
    }

    /// Appends the key of any row, and gives whether it has one. `respelt` turns each `7` that is a number and no text
    /// into `7.0`, and the reverse.
    pub(crate) fn write(self, row: usize, respelt: bool, context: &Context<'a>, out: &mut Vec<u8>) -> bool {
        self.0.iter().enumerate().all(|(place, column)| {
            let value = column.get(row);
            let part = if value.is_none() { "" } else { text::strip(context.text_of(&value)) };
            out.extend((place > 0).then_some(BETWEEN_PARTS));
            match value {
                Value::Int(_) if respelt => out.extend(part.bytes().chain(*b".0")),
                Value::Float(_) if respelt => out.extend_from_slice(part.strip_suffix(".0").unwrap_or(part).as_bytes()),
                _ => out.extend_from_slice(part.as_bytes()),
            }
            !part.is_empty()
        })
    }

    /// Whether a row's key has a second spelling.
    pub(crate) fn has_number(self, row: usize) -> bool {
        self.0.iter().any(|column| matches!(column.get(row), Value::Int(_) | Value::Float(_)))
    }
}
