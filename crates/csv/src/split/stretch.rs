//! Whole records of a text that are read apart from the rest.

use serde::{Deserialize, Serialize};

use super::Position;
use crate::index::RecordContent;

/// What counting all lines of a text finds.
#[derive(Debug, Clone, Copy, Default, Serialize, Deserialize)]
pub struct LineTotals {
    /// The lines that have any character.
    pub non_blank: u64,
    /// Those of them that have only blank cells, if such are sought.
    pub empty_rows: u64,
    /// The last of them.
    pub last_data_line: Option<u64>,
    /// The last line that is no empty row either.
    pub last_filled_line: Option<u64>,
}

impl LineTotals {
    /// With those of other lines of the same text.
    pub fn and(self, other: Self) -> Self {
        Self {
            non_blank: self.non_blank + other.non_blank,
            empty_rows: self.empty_rows + other.empty_rows,
            last_data_line: self.last_data_line.max(other.last_data_line),
            last_filled_line: self.last_filled_line.max(other.last_filled_line),
        }
    }

    /// Those of the same lines, if so many come before them.
    pub fn after(self, lines: u64) -> Self {
        let moved = |line: Option<u64>| line.map(|line| lines + line);
        Self { last_data_line: moved(self.last_data_line), last_filled_line: moved(self.last_filled_line), ..self }
    }

    /// The last line that is not blank.
    pub fn last_line(&self, skips_empty_rows: bool) -> Option<u64> {
        if skips_empty_rows { self.last_filled_line } else { self.last_data_line }
    }
}

/// Where some whole records stand in their text.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub struct Stretch {
    /// Where the first starts.
    pub start: Position,
    /// Where the last ends.
    pub end: Position,
    /// Whether the text ends with them.
    pub is_final: bool,
    /// Those of the whole text.
    pub totals: LineTotals,
}

impl Stretch {
    /// What the rest of the text holds, if it goes on.
    pub(super) fn follows(&self) -> Option<RecordContent> {
        let is_later = |line: Option<u64>| line >= Some(self.end.line);
        (!self.is_final).then_some(match self.totals {
            LineTotals { last_filled_line, .. } if is_later(last_filled_line) => RecordContent::Data,
            LineTotals { last_data_line, .. } if is_later(last_data_line) => RecordContent::EmptyRow,
            _ => RecordContent::Blank,
        })
    }
}
