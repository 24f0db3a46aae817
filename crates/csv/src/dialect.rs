//! What tells the cells of a text apart.

use serde::{Deserialize, Serialize};

/// How cells are separated and quoted. Both are ASCII, but in [`Dialect::JSON_LINES`]. They differ, and
/// are no line end.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Dialect {
    /// What separates cells.
    pub delimiter: u8,
    /// What quotes a cell.
    pub quote: u8,
}

impl Dialect {
    /// Makes each line of text one record of one cell, because UTF-8 has neither of its bytes.
    pub const JSON_LINES: Self = Self { delimiter: 0xfe, quote: 0xff };
}

impl Default for Dialect {
    fn default() -> Self {
        Self { delimiter: b',', quote: b'"' }
    }
}
