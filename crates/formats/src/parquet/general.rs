//! Decodes any field in any encoding, a row at a time, with the library's readers.

use std::ops::Range;
use std::sync::{Arc, Mutex, PoisonError};

use parquet::file::metadata::RowGroupMetaData;

use super::builder::{ColumnBuilder, Keeping, Setback};
use super::column::LeafCursor;
use super::nested::SchemaField;
use super::pages::PageSource;
use crate::decoded::NULL_KEY;

/// How many rows of each leaf are decoded at once.
const BATCH_ROWS: usize = 1024;

/// The leaves of a field in one row group, as they stand before a row.
struct FieldCursor {
    group: usize,
    row: usize,
    leaves: Vec<LeafCursor>,
}

/// Readers cannot jump to a row. So those of a field are kept for the later rows of their group.
#[derive(Default)]
pub struct IdleCursors(Mutex<Vec<FieldCursor>>);

/// One row group's part of a field.
pub struct GeneralChunk<'c> {
    pub source: &'c Arc<PageSource>,
    pub group: usize,
    pub metadata: &'c RowGroupMetaData,
    pub field: &'c SchemaField,
    pub idle: &'c IdleCursors,
}

impl GeneralChunk<'_> {
    pub fn read(&self, rows: Range<usize>, keeping: Keeping) -> Result<ColumnBuilder, Setback> {
        let (mut cursor, mut column, mut text) =
            (self.cursor_before(rows.start)?, ColumnBuilder::default(), Vec::new());
        cursor.leaves.iter_mut().try_for_each(|leaf| leaf.pass_rows(rows.start - cursor.row))?;
        for start in rows.clone().step_by(BATCH_ROWS) {
            let count = BATCH_ROWS.min(rows.end - start);
            cursor.leaves.iter_mut().try_for_each(|leaf| leaf.decode(count))?;
            for _ in 0..count {
                if self.field.skip_null(&mut cursor.leaves) {
                    column.keys.push(NULL_KEY);
                    continue;
                }
                column.keys.push(column.count() as u32);
                if keeping == Keeping::Texts {
                    text.clear();
                    self.field.push_cell(&mut cursor.leaves, &mut text)?;
                    column.texts.push(&text)?;
                } else {
                    column.numbers.push(cursor.leaves[0].bits().ok_or(Setback::Unusual)?);
                }
            }
        }
        if (rows.end as i64) < self.metadata.num_rows() {
            self.idle.0.lock().unwrap_or_else(PoisonError::into_inner).push(FieldCursor { row: rows.end, ..cursor });
        }
        Ok(column)
    }

    /// The idle cursor that is nearest before a row, or else a new one.
    fn cursor_before(&self, row: usize) -> std::io::Result<FieldCursor> {
        let mut idle = self.idle.0.lock().unwrap_or_else(PoisonError::into_inner);
        idle.retain(|cursor| cursor.group >= self.group);
        let usable = (0..idle.len()).filter(|&place| idle[place].group == self.group && idle[place].row <= row);
        if let Some(nearest) = usable.max_by_key(|&place| idle[place].row) {
            return Ok(idle.swap_remove(nearest));
        }
        let leaves = self.metadata.columns()[self.field.leaves()].iter().map(|chunk| {
            let (start, length) = chunk.byte_range();
            LeafCursor::new(chunk.column_descr_ptr(), self.source.pages(chunk, start..start + length)?)
        });
        Ok(FieldCursor { group: self.group, row: 0, leaves: leaves.collect::<Result<_, _>>()? })
    }
}
