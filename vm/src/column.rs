//! The values of one expression for every row of a batch.

use std::borrow::Cow;
use std::mem::ManuallyDrop;
use std::ops::Range;

use shardpath_scalar::date::DateTime;
use shardpath_scalar::number::{Scaled, ScaledBlock, whole_floats};
use shardpath_scalar::window::{self, BLOCK};

use crate::dictionary::Encoded;
use crate::stored::StoredCells;
use crate::{BATCH_ROWS, Fault, Mask, Rows, Value};

/// The type that a column stores without a tag.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
pub(crate) enum Lane {
    /// The first value that has a lane will choose.
    #[default]
    Open,
    Bool,
    Int,
    Float,
    /// Floats of up to 15 digits, as [scaled](Scaled) integers with one number of places. It is never uniform.
    Decimal,
    /// Dates, and datetimes without an offset, by their [instants](DateTime::instant) among the floats. Neither is
    /// ever uniform.
    Date,
    DateTime,
    Text,
    /// Text that a typed input stores as [numbers](Column::numbers), or in a dictionary. It is never uniform.
    Stored,
}

/// What a kernel has found out about the texts that it read by the block.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct CellsRead {
    /// The rows that it has read, in the notation of their column.
    pub(crate) done: Mask,
    /// Of those, at least all that are two-way.
    pub(crate) two_way: Mask,
    pub(crate) is_dates: bool,
}

/// A typed lane for most rows, and dynamic values for the odd ones.
///
/// Rows that were never written hold stale values, which are safe to read and mean nothing.
#[derive(Debug, Default, Clone)]
pub struct Column<'a> {
    pub(crate) lane: Lane,
    /// Row 0 stands for every row. The lane repeats it for a block, so that loops read it like any other.
    uniform: bool,
    /// Whether the texts of the lane are known to be trimmed.
    pub(crate) is_stripped: bool,
    /// Those of a lane of decimals.
    pub(crate) places: u8,
    pub(crate) read: Option<CellsRead>,
    /// The rows whose value is `True`, whatever the lane. So any column can serve as a mask.
    pub(crate) truths: Mask,
    /// The rows that are not in the lane. They are None unless they are also `boxed`.
    pub(crate) odd: Mask,
    boxed: Mask,
    pub(crate) faulted: Mask,
    pub(crate) ints: Vec<i64>,
    pub(crate) floats: Vec<f64>,
    pub(crate) texts: Vec<&'a str>,
    values: Vec<Value<'a>>,
    /// In the order of their rows.
    faults: Vec<(usize, Fault)>,
    pub(crate) stored: Option<StoredCells<'a>>,
    pub(crate) numbers: Option<Box<Self>>,
    pub(crate) encoded: Option<Encoded<'a>>,
}

/// Room for a value from a lane, so that it can be lent like a boxed one. It never owns anything.
pub(crate) type Spot<'a> = ManuallyDrop<Value<'a>>;

impl<'a> Column<'a> {
    /// Forgets all rows, and keeps the buffers.
    pub(crate) fn reset(&mut self) {
        if !self.boxed.is_empty() {
            // A forgotten copy of a stack would make its variable copy itself on the next push.
            let values = &mut self.values;
            self.boxed.each(|row| _ = values.get_mut(row).map(std::mem::take));
        }
        (self.lane, self.uniform, self.is_stripped) = (Lane::Open, false, false);
        (self.read, self.stored, self.encoded) = (None, None, None);
        (self.truths, self.odd, self.boxed, self.faulted) = (Mask::NONE, Mask::NONE, Mask::NONE, Mask::NONE);
        self.faults.clear();
    }

    /// Forgets all rows and all that it has borrowed, and keeps the buffers.
    pub(crate) fn recycle(mut self: Box<Self>) -> Box<Column<'static>> {
        self.reset();
        self.texts.clear();
        self.values.clear();
        // SAFETY: only the items of these two lists, and what `reset` drops, had the lifetime.
        unsafe { std::mem::transmute::<Box<Self>, Box<Column<'static>>>(self) }
    }

    /// Makes `lane` the column's lane, with room for `rows` rows, unless it has another.
    #[inline]
    pub(crate) fn open(&mut self, lane: Lane, rows: usize) -> bool {
        if self.lane == Lane::Open {
            self.lane = lane;
        }
        match lane {
            _ if lane != self.lane => return false,
            Lane::Int | Lane::Decimal if self.ints.len() < rows => self.ints.resize(room(rows), 0),
            Lane::Float | Lane::Date | Lane::DateTime if self.floats.len() < rows => {
                self.floats.resize(room(rows), 0.0)
            }
            Lane::Text if self.texts.len() < rows => self.lengthen_texts(room(rows)),
            _ => {}
        }
        true
    }

    /// Makes its lane one of decimals with so many places, for all rows, unless it has another.
    pub(crate) fn open_decimal(&mut self, places: u8) -> bool {
        if self.lane == Lane::Open {
            self.places = places;
        }
        self.open(Lane::Decimal, BATCH_ROWS) && self.places == places
    }

    /// Opens the lane that another column has, for all rows.
    pub(crate) fn open_like(&mut self, other: &Self) -> bool {
        match other.lane {
            Lane::Decimal => self.open_decimal(other.places),
            Lane::Stored => self.open(Lane::Text, BATCH_ROWS),
            lane => self.open(lane, BATCH_ROWS),
        }
    }

    /// How many items its lane has.
    pub(crate) fn lane_length(&self) -> usize {
        match self.lane {
            Lane::Int | Lane::Decimal => self.ints.len(),
            Lane::Float | Lane::Date | Lane::DateTime => self.floats.len(),
            Lane::Text => self.texts.len(),
            Lane::Stored => BATCH_ROWS,
            Lane::Bool | Lane::Open => 0,
        }
    }

    /// Whether its lane is one of text, printed or not.
    #[inline]
    pub(crate) fn has_texts(&self) -> bool {
        matches!(self.lane, Lane::Text | Lane::Stored)
    }

    /// Its lane of text, which is printed if it must be.
    #[inline(always)]
    pub(crate) fn texts(&self) -> Option<&[&'a str]> {
        if self.lane == Lane::Text { Some(&self.texts) } else { Some(self.stored.as_ref()?.texts()) }
    }

    /// The same, if that has a text for each row.
    #[inline]
    pub(crate) fn text_of_each_row(&self) -> Option<&[&'a str; BATCH_ROWS]> {
        self.texts()?.first_chunk().filter(|_| !self.uniform)
    }

    /// Copying whole blocks is several times as fast as `resize`, which writes a word at a time.
    #[inline(never)]
    fn lengthen_texts(&mut self, rows: usize) {
        self.texts.reserve(rows - self.texts.len());
        (self.texts.len() / BLOCK..rows / BLOCK).for_each(|_| self.texts.extend_from_slice(&[""; BLOCK]));
    }

    /// The lane of text, for a reader to fill. Rows that get no text must be [`set`](Self::set).
    #[inline]
    pub fn text_lane(&mut self) -> Option<&mut [&'a str; BATCH_ROWS]> {
        self.open(Lane::Text, BATCH_ROWS).then(|| self.texts.first_chunk_mut())?
    }

    /// Brings it into the cache, but for its lanes.
    #[inline]
    pub(crate) fn prefetch(&self) {
        let start = std::ptr::from_ref(self).cast::<u8>();
        (0..size_of::<Self>()).step_by(64).for_each(|offset| window::prefetch(start.wrapping_add(offset)));
    }

    pub(crate) fn fault_count(&self) -> usize {
        self.faults.len()
    }

    /// The object that a constant is, if it is a `T`.
    pub(crate) fn constant<T: std::any::Any>(&self) -> Option<&T> {
        self.values.first().filter(|_| self.uniform && self.boxed.has(0))?.as_object()
    }

    /// Whether all rows have one value.
    #[inline(always)]
    pub(crate) fn is_uniform(&self) -> bool {
        self.uniform
    }

    /// The value of all rows, if they are known to have one.
    pub(crate) fn uniform_value(&self) -> Option<Value<'a>> {
        self.uniform.then(|| self.get(0))
    }

    /// Whether all these rows have exactly this value.
    pub(crate) fn is_always(&self, value: &Value, rows: &Mask) -> bool {
        let has_it = |row| self.lend(row, &mut Spot::default()).is_identical(value);
        rows.first().is_none_or(has_it) && (self.uniform || rows.iter().all(has_it))
    }

    /// What a row is masked with to give its index.
    #[inline(always)]
    fn stride(&self) -> usize {
        if self.uniform { 0 } else { BATCH_ROWS - 1 }
    }

    /// One of its lanes, if that has all rows.
    #[inline(always)]
    pub(crate) fn blocks<'c, T>(&self, lane: &'c [T]) -> Option<Blocks<'c, T>> {
        let stride = self.stride() / BLOCK;
        (lane.len() / BLOCK > stride).then_some(Blocks { blocks: lane.as_chunks().0, stride })
    }

    /// Its lane, if that is one of floats.
    pub(crate) fn float_blocks(&self) -> Option<Blocks<'_, f64>> {
        self.blocks(&self.floats).filter(|_| self.lane == Lane::Float)
    }

    /// Gives every row what row 0 has.
    pub(crate) fn spread(&mut self) {
        fn repeat_first<T: Copy>(lane: &mut [T]) {
            if let Some([first, rest @ ..]) = lane.first_chunk_mut::<BLOCK>() {
                rest.fill(*first);
            }
        }
        self.uniform = true;
        match self.lane {
            Lane::Int => repeat_first(&mut self.ints),
            Lane::Float => repeat_first(&mut self.floats),
            Lane::Text => repeat_first(&mut self.texts),
            Lane::Bool | Lane::Decimal | Lane::Date | Lane::DateTime | Lane::Stored | Lane::Open => {}
        }
        for mask in [&mut self.truths, &mut self.odd, &mut self.faulted] {
            *mask = if mask.has(0) { Mask::ALL } else { Mask::NONE };
        }
    }

    /// Gives the rows one value.
    pub fn fill(&mut self, rows: Rows, value: Value<'a>) {
        match rows {
            Rows::One(row) => self.set(row, value),
            Rows::Many(_) => {
                self.set(0, value);
                self.spread();
            }
        }
    }

    /// Makes the column true on these rows and false on the others.
    #[inline]
    pub(crate) fn set_truths(&mut self, rows: Rows, truths: &Mask) {
        self.lane = Lane::Bool;
        match rows {
            Rows::One(row) => self.truths.set(row, truths.has(row)),
            Rows::Many(_) => self.truths = *truths,
        }
    }

    /// Writes a row, which must not have been written since the last reset.
    #[inline]
    pub fn set(&mut self, row: usize, value: Value<'a>) {
        match value {
            Value::Int(number) if self.open(Lane::Int, row + 1) => self.ints[row] = number,
            Value::Float(number) if self.open(Lane::Float, row + 1) => self.floats[row] = number,
            Value::Text(Cow::Borrowed(text)) if self.open(Lane::Text, row + 1) => self.texts[row] = text,
            Value::Bool(truth) if self.open(Lane::Bool, row + 1) => self.truths.set(row, truth),
            Value::None => self.odd.set(row, true),
            value => self.set_other(row, value),
        }
    }

    fn set_other(&mut self, row: usize, value: Value<'a>) {
        // Units have no negative zero.
        let is_decimal = |float: f64| self.lane == Lane::Decimal && float.to_bits() != (-0f64).to_bits();
        match value {
            Value::Float(float)
                if is_decimal(float)
                    && let Some(scaled) = Scaled::of_float(float, self.places) =>
            {
                self.ints[row] = scaled.units;
            }
            value => self.set_boxed(row, value),
        }
    }

    /// As [`set`](Self::set), without touching the lane.
    pub(crate) fn set_odd(&mut self, row: usize, value: Value<'a>) {
        if value.is_none() { self.odd.set(row, true) } else { self.set_boxed(row, value) }
    }

    fn set_boxed(&mut self, row: usize, value: Value<'a>) {
        if self.values.len() <= row {
            self.values.resize(if row == 0 { 1 } else { BATCH_ROWS }, Value::None);
        }
        self.truths.set(row, matches!(value, Value::Bool(true)));
        self.odd.set(row, true);
        self.boxed.set(row, true);
        self.values[row] = value;
    }

    /// Drops a row's value, which nothing will read again.
    #[inline]
    pub(crate) fn release(&mut self, row: usize) {
        if self.boxed.has(row) {
            self.values[row] = Value::None;
        }
    }

    /// Records a fault beside the row's value.
    #[cold]
    pub(crate) fn add_fault(&mut self, row: usize, fault: Fault) {
        self.faulted.set(row, true);
        self.faults.push((row, fault));
    }

    pub(crate) fn fault(&self, row: usize) -> Option<&Fault> {
        self.faults_of(row).next()
    }

    /// Only a kernel that is written by hand gives a row several.
    pub(crate) fn faults_of(&self, row: usize) -> impl Iterator<Item = &Fault> {
        let row = row & self.stride();
        let from_row = &self.faults[self.faults.partition_point(|&(other, _)| other < row)..];
        from_row.iter().take_while(move |(other, _)| *other == row).map(|(_, fault)| fault)
    }

    /// A row that is known not to be odd.
    #[inline(always)]
    pub(crate) fn in_lane(&self, row: usize) -> Value<'a> {
        let index = row & self.stride();
        match self.lane {
            Lane::Text => self.texts.get(index).copied().unwrap_or_default().into(),
            Lane::Int => self.ints.get(index).copied().unwrap_or_default().into(),
            Lane::Float => self.floats.get(index).copied().unwrap_or_default().into(),
            Lane::Decimal => Scaled { units: self.ints[index], places: self.places }.to_float().into(),
            Lane::Date | Lane::DateTime => self.moment(index),
            Lane::Bool => self.truths.has(row).into(),
            Lane::Stored => self.stored.as_ref().map_or("", |stored| stored.text(row)).into(),
            Lane::Open => Value::None,
        }
    }

    #[inline(never)]
    fn moment(&self, index: usize) -> Value<'a> {
        let Some(DateTime { civil, .. }) = DateTime::from_instant(self.floats[index] as i64) else {
            return Value::None;
        };
        if self.lane == Lane::Date { civil.date().into() } else { DateTime { civil, offset: None }.into() }
    }

    /// Lends a row's value without copying a boxed one.
    #[inline(always)]
    pub(crate) fn lend<'s>(&'s self, row: usize, spot: &'s mut Spot<'a>) -> &'s Value<'a> {
        let index = row & self.stride();
        if !self.odd.has(row) {
            *spot = Spot::new(self.in_lane(row));
            spot
        } else if self.boxed.has(index) {
            &self.values[index]
        } else {
            &Value::None
        }
    }

    /// A row's value.
    #[inline]
    pub fn get(&self, row: usize) -> Value<'a> {
        if self.odd.has(row) { self.lend(row, &mut Spot::default()).clone() } else { self.in_lane(row) }
    }

    /// A row's value, if it is an object of this type.
    pub(crate) fn object<T: std::any::Any>(&self, row: usize) -> Option<&T> {
        let index = row & self.stride();
        self.boxed.has(index).then(|| self.values[index].as_object())?
    }

    /// A row's value, if it is a whole number from 0 up.
    #[inline]
    pub(crate) fn index(&self, row: usize) -> Option<usize> {
        match *self.lend(row, &mut Spot::default()) {
            Value::Int(index) => index.try_into().ok(),
            _ => None,
        }
    }

    /// Copies a stretch of another column's rows to the rows from `to` on.
    pub(crate) fn copy_run(&mut self, to: usize, from: &Self, run: Range<usize>) {
        const WORTH_A_BULK_COPY: usize = 8;
        let target = to..to + run.len();
        let in_bulk =
            run.len() >= WORTH_A_BULK_COPY && (from.lane != Lane::Bool || to == run.start) && self.open_like(from);
        if !in_bulk {
            return target.zip(run).for_each(|(to, row)| self.set(to, from.get(row)));
        }
        match from.lane {
            Lane::Int | Lane::Decimal => copy_lane(&mut self.ints[target], &from.ints, from.uniform, run.start),
            Lane::Float | Lane::Date | Lane::DateTime => {
                copy_lane(&mut self.floats[target], &from.floats, from.uniform, run.start)
            }
            Lane::Text | Lane::Stored => {
                copy_lane(&mut self.texts[target], from.texts().unwrap_or_default(), from.uniform, run.start)
            }
            Lane::Bool => self.truths = self.truths | from.truths & Mask::of(target),
            Lane::Open => {}
        }
        (from.odd & Mask::of(run.clone())).each(|row| self.set(row - run.start + to, from.get(row)));
    }

    /// Makes the lane another column's lane of numbers, if it has one and floats can hold it exactly.
    pub(crate) fn copy_as_floats(&mut self, from: &Self) -> bool {
        match from.lane {
            Lane::Float if from.floats.len() == BATCH_ROWS && !from.uniform => self.floats.clone_from(&from.floats),
            Lane::Int if from.ints.len() == BATCH_ROWS && !from.uniform => {
                self.floats.resize(BATCH_ROWS, 0.0);
                if !whole_floats(&from.ints, &mut self.floats) {
                    return false;
                }
            }
            Lane::Decimal => {
                self.floats.resize(BATCH_ROWS, 0.0);
                for (units, floats) in from.ints.as_chunks().0.iter().zip(self.floats.as_chunks_mut().0) {
                    ScaledBlock { units, places: from.places }.to_floats(floats);
                }
            }
            _ => return false,
        }
        self.lane = Lane::Float;
        true
    }

    /// Copies these rows of another column.
    pub(crate) fn copy_rows(&mut self, from: &Self, rows: Rows) {
        const FEW_RUNS: usize = 16;
        let has_items = from.lane_length() > from.stride();
        match rows {
            Rows::One(row) => self.set(row, from.get(row)),
            Rows::Many(mask) if mask.runs() > FEW_RUNS && has_items && self.open_like(from) => {
                let (plain, stride) = (*mask & !from.odd, from.stride());
                match from.lane {
                    Lane::Int | Lane::Decimal => plain.each(|row| self.ints[row] = from.ints[row & stride]),
                    Lane::Float | Lane::Date | Lane::DateTime => {
                        plain.each(|row| self.floats[row] = from.floats[row & stride])
                    }
                    Lane::Text | Lane::Stored => {
                        let texts = from.texts().unwrap_or_default();
                        plain.each(|row| self.texts[row] = texts[row & stride])
                    }
                    Lane::Bool | Lane::Open => {}
                }
                (*mask & from.odd).each(|row| self.set(row, from.get(row)));
            }
            Rows::Many(mask) => mask.each_run(|run| self.copy_run(run.start, from, run)),
        }
    }
}

/// A lane has one block, which is enough for a uniform column, or all.
fn room(rows: usize) -> usize {
    if rows <= 1 { BLOCK } else { BATCH_ROWS }
}

/// A lane for loops to read. Within a block, a row needs no more than an offset.
#[derive(Clone, Copy)]
pub(crate) struct Blocks<'c, T> {
    /// More than `stride`.
    blocks: &'c [[T; BLOCK]],
    stride: usize,
}

impl<'c, T: Copy> Blocks<'c, T> {
    /// Stands in for a lane that a column lacks.
    #[inline(always)]
    pub(crate) fn repeating(block: &'c [T; BLOCK]) -> Self {
        Self { blocks: std::slice::from_ref(block), stride: 0 }
    }

    #[inline(always)]
    pub(crate) fn block(self, word: usize) -> &'c [T; BLOCK] {
        // SAFETY: masking gives no more than `stride`.
        unsafe { self.blocks.get_unchecked(word & self.stride) }
    }

    #[inline(always)]
    pub(crate) fn get(self, row: usize) -> &'c T {
        &self.block(row / BLOCK)[row % BLOCK]
    }

    /// All rows, unless the column is uniform.
    #[inline(always)]
    pub(crate) fn whole(self) -> Option<&'c [T; BATCH_ROWS]> {
        self.blocks.as_flattened().first_chunk().filter(|_| self.stride > 0)
    }
}

fn copy_lane<T: Copy>(to: &mut [T], from: &[T], uniform: bool, start: usize) {
    match from.get(start..start + to.len()) {
        Some(run) if !uniform => to.copy_from_slice(run),
        _ => to.fill(from[0]),
    }
}
