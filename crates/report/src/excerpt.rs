//! The little of a record that a report shows.

use shardpath_engine::{Finding, Piece};
use shardpath_scalar::text::{prefix, printable, redact};

/// The cells that are shown of a record: fewer if one of them is known to be wrong.
const CELLS_AROUND: usize = 9;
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
    with_cells: bool,
    line: Option<u64>,
    headers: Vec<String>,
    cells: Vec<&'p str>,
}

impl<'p> Excerpts<'p> {
    pub(super) fn new(piece: &'p Piece<'p>, with_cells: bool) -> Self {
        Self { piece, with_cells, line: None, headers: Vec::new(), cells: Vec::new() }
    }

    pub(super) fn of(&mut self, finding: &Finding) -> ExampleRow {
        if self.with_cells && self.line.replace(finding.line) != Some(finding.line) {
            (self.headers, self.cells) = (self.piece.headers(finding), self.piece.cells(finding));
        }
        let width = self.headers.len().max(self.cells.len());
        // The first cell mostly tells which record it is.
        let others = match finding.column {
            None => 1..MAX_CELLS,
            Some(column) => {
                let end = (column + CELLS_AROUND / 2).min(width).max(CELLS_AROUND);
                end + 1 - CELLS_AROUND..end
            }
        };
        let cell = |index: usize| Cell {
            index,
            header: self.headers.get(index).map(|header| brief(header, LONGEST_CELL)).unwrap_or_default(),
            text: self.cells.get(index).map(|cell| brief(cell, LONGEST_CELL)),
            fails: finding.column == Some(index),
        };
        let mut cells: Vec<Cell> = [0].into_iter().chain(others).filter(|&index| index < width).map(cell).collect();
        // Findings that were made on another machine come without their records.
        if let (true, Some(header), Some(value)) = (self.with_cells && width == 0, finding.header, finding.value) {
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
}

/// The first characters of a text, with no password of a URL, and with control characters spelled out.
pub(super) fn brief(text: &str, most: usize) -> String {
    let text = redact(text);
    let shown = prefix(&text, most);
    printable(shown).into_owned() + if shown.len() < text.len() { "…" } else { "" }
}
