//! Where the cells of an OpenDocument spreadsheet stand, which styles they have, and how much they come to.

use std::collections::{BTreeSet, HashMap};
use std::io;

use calamine::Data;
use quick_xml::events::BytesStart;

use super::styles::Styles;
use super::{FORMAT, Tag};
use crate::past_unpack_limit;
use crate::workbook::xml::attribute;
use crate::workbook::{Place, corrupt};

/// The rows and the columns of a sheet. calamine would drop what lies past them.
const MAX_ROWS: u32 = 1 << 20;
const MAX_COLUMNS: u32 = 1 << 14;

#[derive(Default)]
pub struct SheetLayout {
    /// The index of what a cell shows, unless that is a plain number or text.
    pub styles: HashMap<Place, usize>,
    /// The formulas without a result.
    pub uncomputed: BTreeSet<Place>,
    /// How many rows and columns it takes to hold its values.
    extent: Place,
}

#[derive(Default)]
pub struct Layout {
    pub sheets: Vec<SheetLayout>,
    /// The style of the cells of each column that name none.
    column_styles: Vec<Option<usize>>,
    row: OpenRow,
    cell: Option<OpenCell>,
    /// The bytes of the cells with their repeats, and of the room that they span.
    size: u64,
    limit: u64,
}

#[derive(Default)]
struct OpenRow {
    index: u32,
    repeats: u32,
    next_column: u32,
    /// As that of a cell.
    style: Option<Option<usize>>,
}

struct OpenCell {
    /// Its offset in the XML.
    start: u64,
    repeats: u32,
    /// What its own style shows, if it names one.
    style: Option<Option<usize>>,
    value_type: Option<String>,
    has_formula: bool,
    has_text: bool,
    /// How many spaces its elements stand for.
    spaces: u64,
    /// How many elements in it are open.
    depth: usize,
}

impl Layout {
    pub fn new(limit: u64) -> Self {
        Self { limit, ..Self::default() }
    }

    pub fn read(&mut self, tag: &Tag, offset: u64, styles: &mut Styles) -> io::Result<()> {
        let mut style = |tag, name| attribute(tag, name).map(|name| styles.index_of(name));
        match (tag, &mut self.cell) {
            (&Tag::Start(name, tag), Some(cell)) => {
                cell.has_text |= name == "p" && cell.depth == 0;
                cell.spaces += if name == "s" { count(tag, "c").into() } else { 0 };
                cell.depth += 1;
            }
            (Tag::End(_), Some(OpenCell { depth: depth @ 1.., .. })) => *depth -= 1,
            (Tag::End(_), cell @ Some(_)) => return cell.take().map_or(Ok(()), |cell| self.end_cell(&cell, offset)),
            (&Tag::Start("table", tag), _) if attribute(tag, "name").is_some() => {
                self.sheets.push(SheetLayout::default());
                (self.column_styles, self.row) = Default::default();
            }
            (&Tag::Start("table-column", tag), _) => {
                let end = self.column_styles.len().saturating_add(count(tag, "number-columns-repeated") as usize);
                self.column_styles
                    .resize(end.min(MAX_COLUMNS as usize), style(tag, "default-cell-style-name").flatten());
            }
            (&Tag::Start("table-row", tag), _) => {
                let (index, repeats) =
                    (self.row.index.saturating_add(self.row.repeats), count(tag, "number-rows-repeated"));
                self.row = OpenRow { index, repeats, next_column: 0, style: style(tag, "default-cell-style-name") };
            }
            (&Tag::Start("table-cell" | "covered-table-cell", tag), _) => {
                self.cell = Some(OpenCell {
                    start: offset.saturating_sub(tag.len() as u64),
                    repeats: count(tag, "number-columns-repeated"),
                    style: style(tag, "style-name"),
                    value_type: attribute(tag, "value-type").or_else(|| implied_type(tag)),
                    has_formula: attribute(tag, "formula").is_some(),
                    has_text: false,
                    spaces: 0,
                    depth: 0,
                });
            }
            _ => {}
        }
        Ok(())
    }

    fn end_cell(&mut self, cell: &OpenCell, end: u64) -> io::Result<()> {
        let rows = self.row.index..self.row.index.saturating_add(self.row.repeats);
        let columns = self.row.next_column..self.row.next_column.saturating_add(cell.repeats);
        self.row.next_column = columns.end;
        let Some(sheet) = self.sheets.last_mut().filter(|_| cell.value_type.is_some() || cell.has_formula) else {
            return Ok(());
        };
        if rows.end > MAX_ROWS || columns.end > MAX_COLUMNS {
            return Err(corrupt(FORMAT, format_args!("a sheet has over {MAX_ROWS} rows or {MAX_COLUMNS} columns")));
        }
        let room = |(rows, columns): Place| u64::from(rows) * u64::from(columns) * size_of::<Data>() as u64;
        let (before, repeats) = (room(sheet.extent), rows.len() as u64 * columns.len() as u64);
        sheet.extent = (sheet.extent.0.max(rows.end), sheet.extent.1.max(columns.end));
        let own = repeats.saturating_mul(end - cell.start + cell.spaces);
        self.size = self.size.saturating_add(own).saturating_add(room(sheet.extent) - before);
        if self.size > self.limit {
            return Err(past_unpack_limit(self.limit));
        }
        for place @ (_, column) in rows.flat_map(|row| columns.clone().map(move |column| (row, column))) {
            let style = cell.style.or(self.row.style).or(self.column_styles.get(column as usize).copied()).flatten();
            match cell.value_type.as_deref() {
                // A formula whose result is the empty text has an empty paragraph.
                None if !cell.has_text => _ = sheet.uncomputed.insert(place),
                None | Some("string") => {}
                Some(_) => sheet.styles.extend(style.map(|style| (place, style))),
            }
        }
        Ok(())
    }
}

/// calamine also takes a value whose type is not stated.
fn implied_type(cell: &BytesStart) -> Option<String> {
    let values = ["value", "string-value", "date-value", "time-value", "boolean-value"];
    values.into_iter().find(|name| attribute(cell, name).is_some()).map(str::to_owned)
}

/// An attribute that is 1 if it is absent.
fn count(tag: &BytesStart, name: &str) -> u32 {
    attribute(tag, name).map_or(1, |count| count.parse().unwrap_or(u32::MAX))
}
