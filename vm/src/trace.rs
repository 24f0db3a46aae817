//! What became of each line of a shard.

use std::ops::Range;

use crate::{Mark, Mask};

/// The bit of the first output. Those of the marks lie below it.
const WRITTEN: usize = 6;

/// For each line, its marks and the outputs that it was written to.
#[derive(Debug, Clone)]
pub struct Trace(Vec<u8>);

impl Trace {
    /// For a shard of so many lines.
    pub fn new(lines: usize) -> Self {
        Self(vec![0; lines])
    }

    /// For each line, whether it has the mark.
    pub fn marked(&self, mark: Mark) -> impl Iterator<Item = bool> {
        self.0.iter().map(move |bits| bits >> mark as u8 & 1 == 1)
    }

    /// How many lines went to one of the [`outputs`](crate::Outcome::outputs).
    pub fn written(&self, output: usize) -> usize {
        self.0.iter().filter(|&bits| bits >> (WRITTEN + output) & 1 == 1).count()
    }

    /// The rows of a batch that have the mark.
    pub(crate) fn rows_marked(&self, mark: Mark, batch: Range<usize>) -> Mask {
        self.rows(mark as usize, batch)
    }

    pub(crate) fn rows_written(&self, output: usize, batch: Range<usize>) -> Mask {
        self.rows(WRITTEN + output, batch)
    }

    fn rows(&self, bit: usize, batch: Range<usize>) -> Mask {
        let mut rows = Mask::NONE;
        self.0[batch].iter().enumerate().for_each(|(row, bits)| rows.set(row, bits >> bit & 1 == 1));
        rows
    }

    pub(crate) fn mark(&mut self, mark: Mark, first: usize, rows: &Mask) {
        self.set(mark as usize, first, rows);
    }

    pub(crate) fn write(&mut self, output: usize, first: usize, rows: &Mask) {
        self.set(WRITTEN + output, first, rows);
    }

    pub(crate) fn clear_from(&mut self, line: usize) {
        self.0[line..].fill(0);
    }

    fn set(&mut self, bit: usize, first: usize, rows: &Mask) {
        rows.each_run(|run| self.0[first..][run].iter_mut().for_each(|bits| *bits |= 1 << bit));
    }
}
