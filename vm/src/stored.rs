//! Cells of a [typed column](Cells) in a batch. Their texts are printed, or gathered, only for a reader of text.

use std::cell::OnceCell;

use bytemuck::{cast_ref, cast_slice_mut};
use shardpath_scalar::number::{Scaled, ScaledBlock, ordinary_floats};
use shardpath_scalar::text;
use shardpath_scalar::window::BLOCK;

use crate::column::Lane;
use crate::dictionary::Encoded;
use crate::{BATCH_ROWS, Cells, Column, Mask, NumberType, Scratch};

/// What a column of [`Lane::Stored`] gets its texts from.
#[derive(Debug, Clone)]
pub(crate) struct StoredCells<'a> {
    cells: &'a dyn Cells,
    first: usize,
    rows: Mask,
    trim: bool,
    has_numbers: bool,
    scratch: &'a Scratch,
    /// They live for `'a`. Named so, a column could no longer be lent for a shorter time.
    printed: OnceCell<Box<[&'static str; BATCH_ROWS]>>,
}

impl<'a> StoredCells<'a> {
    #[inline(never)]
    pub(crate) fn text(&self, row: usize) -> &'a str {
        let trimmed = |cell| if self.trim { text::strip(cell) } else { cell };
        match self.printed.get() {
            Some(texts) => texts[row],
            None if self.rows.has(row) => trimmed(self.cells.text(self.first + row, self.scratch)),
            None => "",
        }
    }

    /// The text of each row.
    pub(crate) fn texts(&self) -> &[&'a str; BATCH_ROWS] {
        self.printed.get_or_init(|| {
            let mut texts = Box::new([""; BATCH_ROWS]);
            self.cells.read(self.first, &self.rows, self.trim, self.scratch, &mut texts);
            // SAFETY: only the lifetime changes. They borrow from `cells` and `scratch`, and are lent for no longer.
            unsafe { std::mem::transmute::<Box<[&'a str; BATCH_ROWS]>, Box<[&'static str; BATCH_ROWS]>>(texts) }
        })
    }
}

impl<'a> Column<'a> {
    /// Makes this empty column the `rows` of the cells, which count from the row `first`.
    pub(crate) fn read_cells(
        &mut self,
        cells: &'a dyn Cells,
        first: usize,
        rows: &Mask,
        trim: bool,
        scratch: &'a Scratch,
    ) {
        self.is_stripped = trim;
        self.encoded = cells.dictionary().and_then(|dictionary| Encoded::of(dictionary, first, trim));
        // Readers of numbers are pure, and so take those of a dictionary from its entries.
        let number_type = cells.number_type().filter(|kind| kind.fits_a_lane() && self.encoded.is_none());
        if number_type.is_none() && self.encoded.is_none() {
            return cells.read(first, rows, trim, scratch, self.text_lane().expect("the column is empty"));
        }
        let (has_numbers, printed) = (number_type.is_some(), OnceCell::new());
        self.lane = Lane::Stored;
        self.stored = Some(StoredCells { cells, first, rows: *rows, trim, has_numbers, scratch, printed });
        let Some(number_type) = number_type else { return };
        let numbers = self.numbers.get_or_insert_default();
        numbers.reset();
        let lane = match number_type {
            NumberType::Int if numbers.open(Lane::Int, BATCH_ROWS) => &mut numbers.ints[..],
            NumberType::Decimal { places } if numbers.open_decimal(places) => &mut numbers.ints[..],
            _ if numbers.open(Lane::Float, BATCH_ROWS) => cast_slice_mut(&mut numbers.floats),
            _ => unreachable!("an empty column opens any lane"),
        };
        let (read, stale) = lane.split_at_mut(rows.last().map_or(0, |last| last + 1));
        let present = cells.read_numbers(first, read);
        stale.fill(0);
        numbers.odd = !(present & number_type.exact_rows(lane));
    }

    /// The numbers that its texts are the print of, if it is [stored](Lane::Stored) so. The odd rows have none.
    #[inline]
    pub(crate) fn numbers(&self) -> Option<&Self> {
        self.numbers.as_deref().filter(|_| self.stored.as_ref().is_some_and(|stored| stored.has_numbers))
    }

    /// Whether a reader of these rows is better off printing each by itself than the whole lane.
    #[inline]
    pub(crate) fn prints_by_row(&self, rows: &Mask) -> bool {
        let costly = self.numbers().map_or(*rows, |numbers| *rows & !numbers.odd);
        self.stored
            .as_ref()
            .is_some_and(|stored| stored.printed.get().is_none() && 4 * costly.count() < stored.rows.count())
    }
}

impl NumberType {
    fn fits_a_lane(self) -> bool {
        !matches!(self, Self::Decimal { places } if places > Scaled::MAX_PLACES)
    }

    /// The rows whose number any reader takes as it does their text.
    fn exact_rows(self, lane: &[i64]) -> Mask {
        let blocks = lane.as_chunks::<BLOCK>().0;
        Mask(std::array::from_fn(|word| match self {
            Self::Int => u64::MAX,
            Self::Decimal { .. } => ScaledBlock::of_ints(&blocks[word], &mut [0; BLOCK]),
            Self::Float => ordinary_floats(cast_ref(&blocks[word])),
        }))
    }
}
