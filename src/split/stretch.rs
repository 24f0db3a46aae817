//! Whole records of a text that are read apart from the rest.

use serde::{Deserialize, Serialize};

use super::Position;

/// What counting all lines of a text finds.
#[derive(Debug, Clone, Copy, Default, Serialize, Deserialize)]
pub(crate) struct Totals {
    pub non_blank: u64,
    pub last_data_line: Option<u64>,
}

/// Where some whole records stand in their text.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Stretch {
    pub start: Position,
    pub end: Position,
    /// Whether the text ends with them.
    pub is_final: bool,
    pub totals: Totals,
}
