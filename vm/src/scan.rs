//! Which lines a program looks at.

use std::ops::RangeInclusive;

use crate::{BATCH_ROWS, Context, Mask};

/// Line numbers, as sorted ranges that do not touch.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Scan(pub Vec<RangeInclusive<u64>>);

impl Scan {
    /// Every line from `first` on.
    pub fn from_line(first: u64) -> Self {
        Self(vec![first..=u64::MAX])
    }

    /// The highest line that is not past `limit`.
    pub fn highest(&self, limit: Option<u64>) -> Option<u64> {
        let limit = limit.unwrap_or(u64::MAX);
        self.0.iter().rfind(|range| *range.start() <= limit).map(|range| limit.min(*range.end()))
    }

    /// The rows of a batch that are in the scan and, unless the settings say otherwise, not blank.
    pub(crate) fn rows(&self, context: &Context) -> Mask {
        let first = context.line_number(0);
        let row_of = |line: u64| line.saturating_sub(first).min(BATCH_ROWS as u64) as usize;
        let ranges = &self.0[self.0.partition_point(|range| *range.end() < first)..];
        let runs = ranges.iter().map(|range| row_of(*range.start())..row_of(range.end().saturating_add(1)));
        let scanned = runs.take_while(|run| !run.is_empty()).fold(Mask::NONE, |all, run| all | Mask::of(run));
        let followed = (context.lines.count() - context.first).saturating_sub(context.position.is_final.into());
        let blanks_too = Mask::below(if context.settings.scans_blank_lines { followed } else { 0 });
        scanned & (context.non_blank_rows() | blanks_too)
    }
}

impl Context<'_> {
    /// The rows from row 0 to the shard's end that are not blank.
    pub(crate) fn non_blank_rows(&self) -> Mask {
        let mut rows = Mask::below(self.lines.count() - self.first);
        let blanks = &self.lines.blanks()[self.blanks_before(0)..];
        let in_batch = blanks.iter().map(|&line| line as usize - self.first).take_while(|&row| row < BATCH_ROWS);
        in_batch.for_each(|row| rows.set(row, false));
        rows
    }

    /// How many of the shard's lines before a row are blank.
    #[inline]
    pub(crate) fn blanks_before(&self, row: usize) -> usize {
        self.lines.blanks().partition_point(|&line| (line as usize) < self.first + row)
    }
}
