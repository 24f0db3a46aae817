//! Which lines a program looks at.

use std::ops::RangeInclusive;

use crate::{BATCH_ROWS, Context, FilePosition, Lines, Mask};

/// What rules make of [rows whose cells are all blank](Lines::empty_rows).
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum EmptyRows {
    /// They are lines like any other.
    Scanned,
    /// They are blank lines.
    Blank,
}

impl EmptyRows {
    /// The number of the file's last line that is not blank, if that is known.
    pub(crate) fn last_line(self, position: &FilePosition) -> Option<u64> {
        if self == Self::Blank { position.last_filled_line } else { position.last_data_line }
    }

    /// Counts the lines that are not blank, from the file's start up to and including one of a shard's.
    #[inline]
    pub(crate) fn line_counter<'l>(
        self,
        lines: &'l dyn Lines,
        position: &FilePosition,
    ) -> impl Fn(usize) -> u64 + use<'l> {
        let before = position.non_blank - if self == Self::Blank { position.empty_rows } else { 0 };
        let [blanks, empty_rows] = self.blanks_of(lines);
        move |line| {
            let among = |lines: &[u32]| lines.partition_point(|&blank| blank as usize <= line);
            before + (line + 1 - among(blanks) - among(empty_rows)) as u64
        }
    }

    #[inline]
    fn blanks_of(self, lines: &dyn Lines) -> [&[u32]; 2] {
        [lines.blanks(), if self == Self::Blank { lines.empty_rows() } else { &[] }]
    }
}

/// Line numbers, as sorted ranges that do not touch, and what becomes of the empty rows among them.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Scan(pub Vec<RangeInclusive<u64>>, pub EmptyRows);

impl Scan {
    /// Every line from `first` on.
    pub fn from_line(first: u64) -> Self {
        Self(vec![first..=u64::MAX], EmptyRows::Scanned)
    }

    /// The highest line that is not past `limit`.
    pub fn highest(&self, limit: Option<u64>) -> Option<u64> {
        let limit = limit.unwrap_or(u64::MAX);
        self.0.iter().rfind(|range| *range.start() <= limit).map(|range| limit.min(*range.end()))
    }

    /// The highest line that is not past the file's data, as far as that is known.
    pub(crate) fn last(&self, position: &FilePosition) -> Option<u64> {
        self.highest(self.1.last_line(position))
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
        scanned & (context.non_blank_rows(self.1) | blanks_too)
    }
}

impl Context<'_> {
    /// The rows from row 0 to the shard's end that are not blank.
    pub(crate) fn non_blank_rows(&self, empty_rows: EmptyRows) -> Mask {
        let mut rows = Mask::below(self.lines.count() - self.first);
        for blanks in empty_rows.blanks_of(self.lines) {
            let ahead = blanks[blanks.partition_point(|&line| (line as usize) < self.first)..].iter();
            let in_batch = ahead.map(|&line| line as usize - self.first).take_while(|&row| row < BATCH_ROWS);
            in_batch.for_each(|row| rows.set(row, false));
        }
        rows
    }
}
