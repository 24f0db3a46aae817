//! A table that is stored by column: a data frame, or a Parquet file.

use std::io;
use std::ops::Range;
use std::sync::{Arc, Mutex};

use shardpath_csv::{BatchRows, Batches};
use shardpath_scalar::typed::ColumnType;
use shardpath_vm::Scratch;
pub use shardpath_vm::{Cells, Keyed, NULL_KEY, NumberType};

use crate::{lock, unlock};

/// A table in batches. Line 0 holds its names, and each row is a line.
pub struct Frame {
    names: Vec<String>,
    pub(crate) types: Vec<ColumnType>,
    batches: Mutex<Batches>,
}

/// Some rows of a [`Frame`]. Only the columns that rules read are asked for.
pub trait Batch: Send + Sync {
    /// How many rows it has.
    fn rows(&self) -> usize;

    /// The cells of a column in some of those rows.
    fn load(&self, column: usize, rows: Range<usize>) -> io::Result<Box<dyn Cells>>;

    /// Whether a column has numbers, so that a point in one is a decimal point whatever other columns have.
    fn holds_numbers(&self, _column: usize) -> bool {
        false
    }

    /// What a row counts as against the size of a shard. Rules mostly read few of its cells.
    fn row_weight(&self) -> usize {
        32
    }

    /// How many bytes of its file it stands for, if it has one.
    fn stored_size(&self) -> usize {
        0
    }
}

/// Columns of text.
impl Batch for Vec<Vec<String>> {
    fn rows(&self) -> usize {
        self.first().map_or(0, Vec::len)
    }

    fn load(&self, column: usize, rows: Range<usize>) -> io::Result<Box<dyn Cells>> {
        Ok(Box::new(self[column][rows].to_vec()))
    }
}

impl Frame {
    /// A frame of these batches, in order, each with a column for each name. Without columns it has no lines.
    pub fn new(names: Vec<String>, batches: Vec<Box<dyn Batch>>) -> Self {
        Self { names, types: Vec::new(), batches: Batches::new(batches.into_iter().map(all_rows), None).into() }
    }

    /// The same, of batches that are asked for as the run goes, and dropped once they have been run.
    pub fn lazy(
        names: Vec<String>,
        batches: impl Iterator<Item = io::Result<Box<dyn Batch>>> + Send + 'static,
    ) -> Self {
        Self {
            names,
            types: Vec::new(),
            batches: Batches::new([], Some(Box::new(batches.map(|batch| batch.map(all_rows))))).into(),
        }
    }

    /// The same frame, whose columns keep these types in a table that is written.
    #[must_use]
    pub fn with_types(self, types: Vec<ColumnType>) -> Self {
        Self { types, ..self }
    }

    /// Takes all batches into memory, and gives a second frame that shares them.
    pub fn share(&self) -> io::Result<Self> {
        Ok(Self { names: self.names.clone(), types: self.types.clone(), batches: lock(&self.batches).share()?.into() })
    }

    pub(crate) fn names(&self) -> &[String] {
        &self.names
    }

    /// Line 0 and then the rows, but for so many of the last.
    pub(crate) fn into_lines(self, footer: u64) -> Batches {
        if self.names.is_empty() {
            return Batches::default();
        }
        let mut lines = unlock(self.batches).without_last(footer.try_into().unwrap_or(usize::MAX));
        lines.prepend(all_rows(Box::new(Vec::from_iter(self.names.into_iter().map(|name| vec![name])))));
        lines
    }
}

fn all_rows(batch: Box<dyn Batch>) -> BatchRows {
    BatchRows { rows: 0..batch.rows(), weight: batch.row_weight(), batch: Arc::new(batch) }
}

/// The batch that some lines of a frame are from.
pub(crate) fn batch_of(lines: &BatchRows) -> &dyn Batch {
    &**lines.batch.downcast_ref::<Box<dyn Batch>>().expect("only frames come in batches")
}

/// Keeps the UTF-8 that `print` appends.
#[inline]
pub fn printed(scratch: &Scratch, print: impl FnOnce(&mut Vec<u8>)) -> &str {
    scratch.write(|text| {
        let mut bytes = std::mem::take(text).into_bytes();
        print(&mut bytes);
        *text = String::from_utf8(bytes).expect("values print as UTF-8");
    })
}
