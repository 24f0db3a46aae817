//! Columns that a worker keeps from shard to shard, which spares allocating and clearing them for each.

use std::cell::RefCell;

use crate::Column;

/// Any column may come to have every lane, so this bounds what they hold. A shard of Parquet has some hundred batches,
/// each of which keeps several columns until its turn.
const MOST_KEPT: usize = 2048;

#[derive(Debug, Default)]
pub(crate) struct Spares(
    #[expect(clippy::vec_box, reason = "they move by pointer")] RefCell<Vec<Box<Column<'static>>>>,
);

// SAFETY: a recycled column shares nothing with any other, and borrows nothing.
unsafe impl Send for Spares {}

impl Spares {
    pub(crate) fn take<'a>(&self) -> Box<Column<'a>> {
        self.0.borrow_mut().pop().unwrap_or_default()
    }

    /// They are taken again in the same order, and so mostly for the same use.
    pub(crate) fn put_back<'a>(&self, columns: impl DoubleEndedIterator<Item = Box<Column<'a>>>) {
        let spares = &mut *self.0.borrow_mut();
        spares.extend(columns.rev().take(MOST_KEPT - spares.len()).map(Column::recycle));
    }
}
