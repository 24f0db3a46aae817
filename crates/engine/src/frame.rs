//! A table that is already in memory, column by column.

use std::sync::Arc;

use shardpath_scalar::text;
use shardpath_scalar::typed::ColumnType;
use shardpath_vm::{BATCH_ROWS, Mask, Scratch};

/// A data frame. Line 0 holds its names, and each row is a line. A clone shares the data.
#[derive(Clone)]
pub struct Frame {
    names: Vec<String>,
    pub(crate) types: Vec<ColumnType>,
    /// Line 0 and then the rows. None is empty.
    batches: Arc<[Batch]>,
}

/// Some rows of a [`Frame`].
pub struct Batch {
    /// How many there are.
    pub rows: usize,
    /// One for each of the frame's names.
    pub columns: Vec<Box<dyn Cells>>,
}

/// One column of a [`Batch`], as text. Only the cells that rules read are asked for.
pub trait Cells: Send + Sync {
    /// A cell. Text that the column does not hold as it is goes into `scratch`.
    fn text<'a>(&'a self, row: usize, scratch: &'a Scratch) -> &'a str;

    /// Whether its cells are numbers, so that a point in one is a decimal point whatever other columns have.
    fn holds_numbers(&self) -> bool {
        false
    }

    /// Puts cells into `lane`. Its places, and the `rows`, count from the row `first`.
    fn read<'a>(
        &'a self,
        first: usize,
        rows: &Mask,
        trim: bool,
        scratch: &'a Scratch,
        lane: &mut [&'a str; BATCH_ROWS],
    ) {
        rows.each_run(|run| {
            for (place, row) in lane[run.clone()].iter_mut().zip(first + run.start..) {
                let cell = self.text(row, scratch);
                *place = if trim { text::strip(cell) } else { cell };
            }
        });
    }
}

impl Cells for Vec<String> {
    fn text<'a>(&'a self, row: usize, _: &'a Scratch) -> &'a str {
        &self[row]
    }
}

/// A column of another frame's batch.
struct Borrowed {
    batches: Arc<[Batch]>,
    batch: usize,
    column: usize,
}

impl Borrowed {
    fn cells(&self) -> &dyn Cells {
        &*self.batches[self.batch].columns[self.column]
    }
}

#[warn(clippy::missing_trait_methods, reason = "each must be passed on")]
impl Cells for Borrowed {
    fn text<'a>(&'a self, row: usize, scratch: &'a Scratch) -> &'a str {
        self.cells().text(row, scratch)
    }

    fn holds_numbers(&self) -> bool {
        self.cells().holds_numbers()
    }

    fn read<'a>(
        &'a self,
        first: usize,
        rows: &Mask,
        trim: bool,
        scratch: &'a Scratch,
        lane: &mut [&'a str; BATCH_ROWS],
    ) {
        self.cells().read(first, rows, trim, scratch, lane);
    }
}

impl Frame {
    /// A frame of these batches, in order. Without columns it has no lines.
    ///
    /// # Panics
    /// If a batch has another number of columns than there are names.
    pub fn new(names: Vec<String>, batches: Vec<Batch>) -> Self {
        assert!(batches.iter().all(|batch| batch.columns.len() == names.len()), "a batch has a column for each name");
        let header = Batch { rows: 1, columns: names.iter().map(|name| Box::new(vec![name.clone()]) as _).collect() };
        let has_cells = |batch: &Batch| batch.rows > 0 && !batch.columns.is_empty();
        Self { batches: std::iter::once(header).chain(batches).filter(has_cells).collect(), names, types: Vec::new() }
    }

    /// The same frame, whose columns keep these types in a table that is written.
    #[must_use]
    pub fn with_types(self, types: Vec<ColumnType>) -> Self {
        Self { types, ..self }
    }

    /// The same frame without so many of its last rows.
    pub(crate) fn without_last(self, count: u64) -> Self {
        let Self { names, batches, types } = self;
        let rows: usize = batches.iter().skip(1).map(|batch| batch.rows).sum();
        let mut left = rows.saturating_sub(count.try_into().unwrap_or(usize::MAX));
        let kept = (1..batches.len()).map(|batch| {
            let rows = batches[batch].rows.min(left);
            left -= rows;
            let borrow = |column| Box::new(Borrowed { batches: batches.clone(), batch, column }) as _;
            Batch { rows, columns: (0..names.len()).map(borrow).collect() }
        });
        let kept = kept.collect();
        Self::new(names, kept).with_types(types)
    }

    pub(crate) fn names(&self) -> &[String] {
        &self.names
    }

    pub(crate) fn batches(&self) -> &[Batch] {
        &self.batches
    }
}
