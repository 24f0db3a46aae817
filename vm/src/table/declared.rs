//! Cells whose schema has its own words for missing, for truths or for the parts of a number.

use std::ptr;

use shardpath_scalar::field::{FieldType, with_hyphens};

use super::Spelling;
use crate::{Column, Context, Mask, Value};

/// How a schema says that the cells of a column are written.
#[derive(Debug)]
pub struct FieldSpelling {
    /// Their type.
    pub kind: FieldType,
    /// Those that have no value.
    pub missing: Vec<String>,
    /// How they write dates and times.
    pub moments: Spelling,
}

impl PartialEq for FieldSpelling {
    fn eq(&self, other: &Self) -> bool {
        ptr::eq(self, other)
    }
}

impl FieldSpelling {
    /// Gives the `rows` of a column their standard spelling, but for those that the input stores as `numbers`.
    pub(super) fn standardize<'a>(&self, cells: &mut Column<'a>, [rows, numbers]: [Mask; 2], context: &Context<'a>) {
        let standard = |cell: &str| match self.kind {
            _ if self.missing.iter().any(|word| word == cell) => Some(""),
            FieldType::Integer(_) | FieldType::Number(_) | FieldType::Boolean { .. } => {
                context.scratch.try_write(|value| self.kind.write_value(cell, value).ok_or(())).ok()
            }
            FieldType::Moment(..) if !self.kind.fits(cell) => {
                with_hyphens(cell).map(|text| context.scratch.keep(&text))
            }
            _ => None,
        };
        let read = |row| {
            let cell = cells.get(row);
            let standard = standard(context.text_of(&cell)).filter(|text| text.is_empty() || !numbers.has(row));
            standard.map_or(cell, Value::from)
        };
        let values = Vec::from_iter(rows.iter().map(read));
        cells.reset();
        cells.text_lane();
        rows.iter().zip(values).for_each(|(row, value)| cells.set(row, value));
    }
}
