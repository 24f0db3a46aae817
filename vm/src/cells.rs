//! A column of a table that is stored by column, such as Parquet or Arrow.
//!
//! To the rules each cell is its text. Numbers and dictionaries only offer a shorter way to the same results.

use std::cell::OnceCell;
use std::collections::HashSet;
use std::fmt;

use foldhash::fast::RandomState;
use shardpath_scalar::text;
use shardpath_scalar::window::{self, BLOCK};

use crate::{BATCH_ROWS, Mask, Scratch};

/// How a column stores its numbers in 64 bits.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum NumberType {
    /// As they are.
    Int,
    /// As the bits of a float, whose text has its shortest digits.
    Float,
    /// As whole numbers of their last place.
    Decimal {
        /// How many digits follow the point.
        places: u8,
    },
}

/// The cells of one column in a shard. A null is an empty cell.
pub trait Cells {
    /// A cell. Text that the column does not hold as it is goes into `scratch`.
    fn text<'a>(&'a self, row: usize, scratch: &'a Scratch) -> &'a str;

    /// As [`text`](Self::text) for one of the first so many `rows`, and else empty.
    #[inline(always)]
    fn text_or_empty<'a>(&'a self, row: usize, rows: usize, scratch: &'a Scratch) -> &'a str {
        if row < rows { self.text(row, scratch) } else { "" }
    }

    /// Whether it is known that no cell has anything to trim.
    fn is_trimmed(&self) -> bool {
        self.number_type().is_some()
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
        let trim = trim && !self.is_trimmed();
        rows.each(
            #[inline(always)]
            |row| {
                let cell = self.text(first + row, scratch);
                lane[row % BATCH_ROWS] = if trim { text::strip(cell) } else { cell };
            },
        );
    }

    /// What [`number`](Self::number) gives, if anything.
    fn number_type(&self) -> Option<NumberType> {
        None
    }

    /// A cell's number, unless it is null or does not fit.
    fn number(&self, _row: usize) -> Option<i64> {
        None
    }

    /// Fills `lane` with the numbers from the row `first` on, and gives the places that have one.
    fn read_numbers(&self, first: usize, lane: &mut [i64]) -> Mask {
        fill_numbers(lane, |place| self.number(first + place))
    }

    /// How its cells are made of a list of entries, if they are.
    fn dictionary(&self) -> Option<Dictionary<'_>> {
        None
    }
}

impl fmt::Debug for dyn Cells + '_ {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.debug_struct("Cells").finish_non_exhaustive()
    }
}

#[inline(always)]
fn fill_numbers(lane: &mut [i64], number: impl Fn(usize) -> Option<i64>) -> Mask {
    let mut present = Mask::NONE;
    for (word, (block, bits)) in lane.chunks_mut(BLOCK).zip(&mut present.0).enumerate() {
        let mut is_some = [false; BLOCK];
        for (at, (item, is_some)) in block.iter_mut().zip(&mut is_some).enumerate() {
            let number = number(word * BLOCK + at);
            (*item, *is_some) = (number.unwrap_or(0), number.is_some());
        }
        *bits = window::bits(&is_some);
    }
    present
}

impl Cells for Vec<String> {
    fn text<'a>(&'a self, row: usize, _: &'a Scratch) -> &'a str {
        &self[row]
    }
}

/// The key of a row that has no entry.
pub const NULL_KEY: u32 = u32::MAX;

/// A view of [`Keyed`] cells.
#[derive(Debug, Clone, Copy)]
pub struct Dictionary<'c> {
    /// One for each row, and then a batch of padding.
    pub(crate) keys: &'c [u32],
    /// Any row past `size` is null.
    pub(crate) entries: &'c dyn Cells,
    pub(crate) size: usize,
    pub(crate) has_nulls: bool,
    are_distinct: &'c OnceCell<bool>,
}

impl Dictionary<'_> {
    /// Whether rows with different keys have different texts, even once those are trimmed.
    pub(crate) fn has_distinct_entries(&self, scratch: &Scratch) -> bool {
        *self.are_distinct.get_or_init(|| {
            let mut seen = HashSet::with_capacity_and_hasher(self.size + 1, RandomState::default());
            (0..self.size + usize::from(self.has_nulls))
                .all(|key| seen.insert(text::strip(self.entries.text(key, scratch))))
        })
    }
}

/// Cells that are picked from a list of entries.
pub struct Keyed<E> {
    keys: Vec<u32>,
    entries: Entries<E>,
    has_nulls: bool,
    are_distinct: OnceCell<bool>,
}

struct Entries<E> {
    cells: E,
    size: usize,
}

impl<E> Keyed<E> {
    /// Each row's key is below `size`, the number of `entries`, or else [`NULL_KEY`].
    pub fn new(mut keys: Vec<u32>, entries: E, size: usize) -> Self {
        let has_nulls = keys.iter().fold(0, |bits, key| bits | key) == NULL_KEY && keys.contains(&NULL_KEY);
        keys.extend([NULL_KEY; BATCH_ROWS]);
        Self { keys, entries: Entries { cells: entries, size }, has_nulls, are_distinct: OnceCell::new() }
    }
}

impl<E: Cells> Cells for Entries<E> {
    #[inline(always)]
    fn text<'a>(&'a self, key: usize, scratch: &'a Scratch) -> &'a str {
        self.cells.text_or_empty(key, self.size, scratch)
    }

    fn is_trimmed(&self) -> bool {
        self.cells.is_trimmed()
    }

    fn number_type(&self) -> Option<NumberType> {
        self.cells.number_type()
    }

    #[inline(always)]
    fn number(&self, key: usize) -> Option<i64> {
        if key < self.size { self.cells.number(key) } else { None }
    }
}

impl<E: Cells> Cells for Keyed<E> {
    #[inline(always)]
    fn text<'a>(&'a self, row: usize, scratch: &'a Scratch) -> &'a str {
        self.entries.text(self.keys[row] as usize, scratch)
    }

    fn is_trimmed(&self) -> bool {
        self.entries.is_trimmed()
    }

    fn number_type(&self) -> Option<NumberType> {
        self.entries.number_type()
    }

    #[inline(always)]
    fn number(&self, row: usize) -> Option<i64> {
        self.entries.number(self.keys[row] as usize)
    }

    fn dictionary(&self) -> Option<Dictionary<'_>> {
        let Self { keys, entries, has_nulls, are_distinct } = self;
        Some(Dictionary { keys, entries, size: entries.size, has_nulls: *has_nulls, are_distinct })
    }
}
