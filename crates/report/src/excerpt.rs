//! The little of a record that a report shows.

use std::collections::BTreeSet;

use shardpath_engine::{Finding, Piece};
use shardpath_scalar::text::{prefix, printable, redact};

/// Among the names of the columns to show, this stands for all.
const ALL_COLUMNS: &str = "*";
const MAX_CELLS: usize = 24;
const LONGEST_CELL: usize = 60;
const LONGEST_MESSAGE: usize = 300;

/// One error, with its record.
#[derive(Debug, Clone)]
pub(super) struct ExampleRow {
    /// None if it is about the whole file.
    pub(super) text_line: Option<u64>,
    pub(super) message: String,
    pub(super) cells: Vec<Cell>,
    /// How many columns the record or its header has.
    pub(super) width: usize,
}

#[derive(Debug, Clone)]
pub(super) struct Cell {
    pub(super) index: usize,
    pub(super) header: String,
    /// None if the record is too short to have it.
    pub(super) text: Option<String>,
    pub(super) fails: bool,
}

/// Makes examples of a piece's findings, and reads a record once however many it has.
pub(super) struct Excerpts<'p> {
    piece: &'p Piece<'p>,
    /// The columns to show besides those that a rule reads, or None to show no cells.
    shown: Option<&'p [String]>,
    line: Option<u64>,
    headers: Vec<String>,
    cells: Vec<&'p str>,
}

impl<'p> Excerpts<'p> {
    pub(super) fn new(piece: &'p Piece<'p>, shown: Option<&'p [String]>) -> Self {
        Self { piece, shown, line: None, headers: Vec::new(), cells: Vec::new() }
    }

    pub(super) fn of(&mut self, finding: &Finding) -> ExampleRow {
        if self.shown.is_some() && self.line.replace(finding.line) != Some(finding.line) {
            (self.headers, self.cells) = (self.piece.headers(finding), self.piece.cells(finding));
        }
        let width = self.headers.len().max(self.cells.len());
        let cell = |index: usize| Cell {
            index,
            header: self.headers.get(index).map(|header| brief(header, LONGEST_CELL)).unwrap_or_default(),
            text: self.cells.get(index).map(|cell| brief(cell, LONGEST_CELL)),
            fails: finding.column == Some(index),
        };
        let mut cells: Vec<Cell> = self.columns(finding, width).into_iter().map(cell).collect();
        // A finding that was made on another machine may come without its record.
        if let (true, Some(header), Some(value)) = (self.shown.is_some() && width == 0, finding.header, finding.value) {
            let [header, text] = [header, value].map(|text| brief(text, LONGEST_CELL));
            cells.push(Cell { index: 0, header, text: Some(text), fails: true });
        }
        ExampleRow {
            text_line: (!finding.whole_file).then_some(finding.text_line),
            message: brief(finding.text, LONGEST_MESSAGE),
            cells,
            width,
        }
    }

    /// The indexes of the cells to show, in order. Any other cell may be what the reader of a page must not see.
    fn columns(&self, finding: &Finding, width: usize) -> BTreeSet<usize> {
        let Some(shown) = self.shown else { return BTreeSet::new() };
        let is_named = |&index: &usize| {
            let header = self.headers.get(index).map(|header| header.to_lowercase());
            shown
                .iter()
                .any(|name| name == ALL_COLUMNS || header == Some(name.to_lowercase()) || name.parse() == Ok(index))
        };
        let wanted =
            finding.column.into_iter().chain(self.piece.columns_read(finding)).chain((0..width).filter(is_named));
        let mut columns = BTreeSet::new();
        for index in wanted.filter(|&index| index < width) {
            if columns.insert(index) && columns.len() == MAX_CELLS {
                break;
            }
        }
        columns
    }
}

/// The first characters of a text, with no password of a URL, and with control characters spelled out.
pub(super) fn brief(text: &str, most: usize) -> String {
    let text = redact(text);
    let shown = prefix(&text, most);
    printable(shown).into_owned() + if shown.len() < text.len() { "…" } else { "" }
}
