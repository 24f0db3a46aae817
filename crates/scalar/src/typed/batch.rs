//! Rows of typed cells, by column.

use std::sync::Arc;

use super::Field;
use crate::window;

/// One value. Its column's [type](super::ColumnType) says what it means.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum TypedCell<'t> {
    /// No value.
    Null,
    /// A number and, of a decimal, how many of its digits follow the point.
    Number(i64, u8),
    /// Text. In a column of another type it spells a value that a number cannot hold: a [plain](super::PlainDecimal)
    /// number of many digits, or a time of ISO 8601.
    Text(&'t str),
}

/// The tags that are no number of places.
const NULL: u8 = u8::MAX;
const TEXT: u8 = u8::MAX - 1;

/// The cells of one column.
#[derive(Debug, Clone, Default)]
pub struct TypedColumn {
    tags: Vec<u8>,
    /// That of a text is its length.
    numbers: Vec<i64>,
    text: String,
}

impl TypedColumn {
    /// One with room for so many rows and bytes of text.
    pub fn with_capacity(rows: usize, text: usize) -> Self {
        // Short texts are copied in whole windows.
        let text = String::with_capacity(if text == 0 { 0 } else { text + 64 });
        Self { tags: Vec::with_capacity(rows), numbers: Vec::with_capacity(rows), text }
    }

    /// Adds a cell.
    #[inline(always)]
    pub fn push(&mut self, cell: TypedCell) {
        let (tag, number) = match cell {
            TypedCell::Null => (NULL, 0),
            TypedCell::Number(number, places) => (places, number),
            TypedCell::Text(text) => {
                window::push_str(text, &mut self.text);
                (TEXT, text.len() as i64)
            }
        };
        self.tags.push(tag);
        self.numbers.push(number);
    }

    /// Its cells.
    #[inline(always)]
    pub fn iter(&self) -> impl Iterator<Item = TypedCell<'_>> {
        let mut rest = &*self.text;
        self.tags.iter().zip(&self.numbers).map(
            #[inline(always)]
            move |(&tag, &number)| match tag {
                NULL => TypedCell::Null,
                TEXT => {
                    let text;
                    (text, rest) = rest.split_at(number as usize);
                    TypedCell::Text(text)
                }
                places => TypedCell::Number(number, places),
            },
        )
    }

    /// The texts of all its cells, one after the other.
    pub fn text(&self) -> &str {
        &self.text
    }
}

/// Some rows of a table.
#[derive(Debug, Clone)]
pub struct RowBatch {
    /// The table's columns.
    pub fields: Arc<[Field]>,
    /// For each of them, a cell for each row.
    pub columns: Vec<TypedColumn>,
}

impl RowBatch {
    /// What a cell takes besides its text.
    const CELL_SIZE: usize = size_of::<u8>() + size_of::<i64>();

    /// One without rows.
    pub fn new(fields: Arc<[Field]>) -> Self {
        Self { columns: vec![TypedColumn::default(); fields.len()], fields }
    }

    /// How many rows it has.
    pub fn rows(&self) -> usize {
        self.columns.first().map_or(0, |column| column.tags.len())
    }

    /// The bytes of its cells.
    pub fn size(&self) -> usize {
        self.columns.iter().map(|column| column.tags.len() * Self::CELL_SIZE + column.text.len()).sum()
    }

    /// The bytes of each row's cells.
    pub fn row_sizes(&self) -> Vec<usize> {
        let mut sizes = vec![self.columns.len() * Self::CELL_SIZE; self.rows()];
        for (row, cell) in self.columns.iter().flat_map(|column| column.iter().enumerate()) {
            sizes[row] += if let TypedCell::Text(text) = cell { text.len() } else { 0 };
        }
        sizes
    }

    /// Adds the rows of another batch, which has the same fields.
    pub fn extend(&mut self, other: &Self) {
        for (column, more) in self.columns.iter_mut().zip(&other.columns) {
            column.tags.extend_from_slice(&more.tags);
            column.numbers.extend_from_slice(&more.numbers);
            column.text.push_str(&more.text);
        }
    }

    /// A copy with the rows whose index is wanted.
    #[must_use]
    pub fn filter(&self, is_wanted: impl Fn(usize) -> bool) -> Self {
        let mut kept = Self::new(self.fields.clone());
        for (column, all) in kept.columns.iter_mut().zip(&self.columns) {
            all.iter().enumerate().filter(|&(row, _)| is_wanted(row)).for_each(|(_, cell)| column.push(cell));
        }
        kept
    }

    /// Keeps the first so many rows of these batches.
    pub fn truncate(batches: &mut Vec<Self>, mut rows: usize) {
        batches.retain_mut(|batch| {
            if batch.rows() > rows {
                *batch = batch.filter(|row| row < rows);
            }
            rows -= batch.rows();
            batch.rows() > 0
        });
    }
}
