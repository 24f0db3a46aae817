//! One column of a table: its type, the text of its cells and their alignment.

use std::iter::repeat_n;

use super::GridCell;
use super::width::{display_width, visible};
use crate::format::Spec;
use crate::number::{Integer, plain_float, plain_int, write_float};
use crate::text::{char_count, strip};

/// The least room beside a header.
const HEADER_MARGIN: isize = 2;

pub(super) struct GridColumn {
    /// The lines of the header, if the table has headers, and then of each cell.
    pub cells: Vec<Vec<String>>,
    pub width: usize,
    is_numeric: bool,
}

/// A column has the greatest kind of its cells.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum ColumnType {
    BlankOrBool,
    Int,
    Float,
    Text,
}

impl GridColumn {
    pub fn new<'a>(header: Option<&str>, cells: impl Iterator<Item = &'a GridCell> + Clone) -> Self {
        let kind = cells.clone().map(kind_of).max().unwrap_or(ColumnType::Text);
        let is_numeric = matches!(kind, ColumnType::Int | ColumnType::Float);
        let mut texts: Vec<_> = cells.map(|cell| text_in_column(cell, kind)).collect();
        if is_numeric {
            align_points(&mut texts);
        }
        let header: Option<Vec<_>> = header.map(|header| header.split(['\r', '\n']).map(str::to_owned).collect());
        let body: Vec<_> = texts.iter().map(|text| lines(if is_numeric { text } else { strip(text) })).collect();
        let header_widths = header.iter().flatten().map(|line| display_width(line) + HEADER_MARGIN);
        let widths = body.iter().flatten().map(|line| display_width(line)).chain(header_widths);
        let width = widths.fold(0, isize::max).unsigned_abs();
        Self { cells: header.into_iter().chain(body).collect(), width, is_numeric }
    }

    /// Appends a line of a cell, padded to the column's width.
    pub fn write_line(&self, row: usize, line: usize, out: &mut String) {
        let text = self.cells[row].get(line).map_or("", String::as_str);
        let padding = self.width.saturating_sub_signed(display_width(text));
        let before = if self.is_numeric { padding } else { 0 };
        out.extend(repeat_n(' ', before).chain(text.chars()).chain(repeat_n(' ', padding - before)));
    }
}

fn kind_of(cell: &GridCell) -> ColumnType {
    match cell {
        GridCell::None | GridCell::Bool(_) => ColumnType::BlankOrBool,
        GridCell::Int(_) => ColumnType::Int,
        GridCell::Float(_) => ColumnType::Float,
        GridCell::Text(text) => kind_of_text(&visible(text)),
    }
}

fn kind_of_text(text: &str) -> ColumnType {
    let is_float = |number: f64| number.is_finite() || matches!(&*text.to_lowercase(), "inf" | "-inf" | "nan");
    match text {
        "True" | "False" => ColumnType::BlankOrBool,
        _ if plain_int(text).is_some() => ColumnType::Int,
        _ if plain_float(text).is_some_and(is_float) => ColumnType::Float,
        _ => ColumnType::Text,
    }
}

fn text_in_column(cell: &GridCell, kind: ColumnType) -> String {
    let text = plain_text(cell);
    if kind != ColumnType::Float {
        return text;
    }
    let shown = visible(&text);
    let number = match cell {
        GridCell::Bool(value) => Some(f64::from(*value)),
        GridCell::Float(number) => Some(*number),
        _ => plain_float(&shown).filter(|number| number.is_finite() || kind_of(cell) == ColumnType::Float),
    };
    let Some(number) = number else { return text };
    let mut rounded = String::new();
    Spec::parse("g").and_then(|spec| spec.write_float(number, &mut rounded)).expect("`g` suits every float");
    text.replace(&*shown, &rounded)
}

fn plain_text(cell: &GridCell) -> String {
    match cell {
        GridCell::None => String::new(),
        GridCell::Bool(value) => if *value { "True" } else { "False" }.to_owned(),
        GridCell::Int(Integer::Small(number)) => number.to_string(),
        GridCell::Int(Integer::Big(number)) => number.to_string(),
        GridCell::Float(number) => {
            let mut text = String::new();
            write_float(*number, &mut text);
            text
        }
        GridCell::Text(text) => text.clone(),
    }
}

/// Pads the numbers on the right until their points, or else their exponents or ends, are in line.
fn align_points(numbers: &mut [String]) {
    let tail = |number: &str| {
        let number = visible(number);
        let at = number.rfind('.').or_else(|| number.rfind('e')).filter(|_| kind_of_text(&number) == ColumnType::Float);
        at.map_or(0, |at| char_count(&number[at..]))
    };
    let longest = numbers.iter().map(|number| tail(number)).max().unwrap_or(0);
    for number in numbers {
        number.extend(repeat_n(' ', longest - tail(number)));
    }
}

fn lines(text: &str) -> Vec<String> {
    text.replace("\r\n", "\n").split_terminator(['\r', '\n']).map(str::to_owned).collect()
}
