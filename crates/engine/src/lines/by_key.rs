//! JSONL as a table: a column for each key, in which a line that lacks the key has an empty cell.

use std::collections::HashMap;

use shardpath_vm::{Encoding, Headers, Lines, Scratch, Value};

use super::jsonl::JsonLines;

/// The columns of such a table.
#[derive(Debug)]
pub(crate) struct KeyTable {
    pub(crate) headers: Headers,
    pub(crate) spelling: Spelling,
    columns: HashMap<String, u32>,
}

/// The text that a number or a truth has in its cell.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Spelling {
    /// As in the file: `2.50`, `true`.
    Written,
    /// As a csvpath prints its value: `2.5`, `True`. The cell is that value, and no text.
    Printed,
}

/// Where the values of a line go.
#[derive(Default)]
pub(super) struct Placement {
    /// Each column that it fills, in order, with the index of the value.
    filled: Vec<(u32, u32)>,
    /// Its keys that have no column.
    pub(super) unknown: Vec<String>,
}

impl KeyTable {
    pub(crate) fn new(keys: Vec<String>, spelling: Spelling) -> Self {
        Self { columns: keys.iter().cloned().zip(0..).collect(), headers: Headers::new(keys), spelling }
    }

    pub(super) fn place(&self, keys: &[String]) -> Placement {
        let mut placement = Placement::default();
        for (key, value) in keys.iter().zip(0..) {
            match self.columns.get(key) {
                Some(&column) => placement.filled.push((column, value)),
                None => placement.unknown.push(key.clone()),
            }
        }
        placement.filled.sort_unstable();
        placement
    }
}

impl Placement {
    /// The index of a column's value.
    #[inline]
    fn value_of(&self, column: usize) -> Option<usize> {
        let is_it = |&&(own, _): &&(u32, u32)| own as usize == column;
        // Most lines have all keys.
        let searched = || self.filled.get(self.filled.partition_point(|&(own, _)| (own as usize) < column));
        self.filled.get(column).filter(is_it).or_else(|| searched().filter(is_it)).map(|&(_, value)| value as usize)
    }
}

/// The lines of a shard in the table's columns.
pub(super) struct KeyedLines<'s> {
    pub(super) lines: JsonLines<'s>,
    pub(super) table: &'s KeyTable,
    pub(super) invalid_utf8: &'s [u32],
}

impl KeyedLines<'_> {
    #[inline]
    fn value_of(&self, line: usize, column: usize) -> Option<usize> {
        self.lines.shape(line).placement.value_of(column)
    }
}

impl Lines for KeyedLines<'_> {
    fn count(&self) -> usize {
        self.lines.count()
    }

    fn blanks(&self) -> &[u32] {
        self.lines.blanks()
    }

    fn invalid_utf8(&self) -> &[u32] {
        self.invalid_utf8
    }

    fn width(&self, line: usize) -> usize {
        let is_blank = self.lines.width(line) == 0 && self.blanks().binary_search(&(line as u32)).is_ok();
        if is_blank { 0 } else { self.table.headers.names().len() }
    }

    fn cell<'a>(&'a self, line: usize, index: usize, scratch: &'a Scratch) -> Value<'a> {
        match (self.table.spelling, self.value_of(line, index)) {
            (Spelling::Printed, Some(value)) => self.lines.cell(line, value, scratch),
            _ => self.text(line, index, scratch).into(),
        }
    }

    fn text<'a>(&'a self, line: usize, index: usize, scratch: &'a Scratch) -> Option<&'a str> {
        Some(self.value_of(line, index).map_or("", |value| self.lines.spelt(line, value, self.table.spelling, scratch)))
    }

    fn may_hold_numbers(&self) -> bool {
        true
    }

    fn holds_number(&self, line: usize, index: usize) -> bool {
        self.value_of(line, index).is_some_and(|value| self.lines.holds_number(line, value))
    }

    fn encoding(&self) -> Encoding {
        self.lines.encoding()
    }

    fn table(&self) -> Option<&Headers> {
        Some(&self.table.headers)
    }
}
