//! The cells of a sheet's XML.

use std::borrow::Cow;
use std::io;
use std::sync::Arc;

use calamine::DataRef;
use shardpath_scalar::window;

use super::FORMAT;
use super::strings::{SharedStrings, rich_text, unescaped};
use crate::lanes::Outlet;
use crate::workbook::cell::CellWriter;
use crate::workbook::rows::{RowBlock, RowWriter};
use crate::workbook::xml::{Element, Node, Xml};
use crate::workbook::{Place, address, corrupt};

pub enum SheetEvent {
    Rows(RowBlock),
    /// There are no more rows.
    End,
}

/// Whether the start tag of a row surely gives its number.
pub fn is_numbered(tag: &[u8]) -> bool {
    memchr::memmem::find(tag, b" r=").is_some()
}

/// Reads the pieces of a sheet that one lane is dealt.
pub struct SheetParser {
    strings: Arc<SharedStrings>,
    cells: Arc<CellWriter>,
    limit: u64,
    /// Those of a row and a cell that do not say where they are.
    next_row: u32,
    next_cell: Place,
}

/// What the attribute `t` of a cell says.
#[derive(Clone, Copy, PartialEq)]
enum CellType {
    Unstated,
    Number,
    SharedString,
    InlineString,
    FormulaString,
    Bool,
    Date,
    Error,
}

impl SheetParser {
    pub fn new(strings: Arc<SharedStrings>, cells: Arc<CellWriter>, limit: u64) -> Self {
        Self { strings, cells, limit, next_row: 0, next_cell: (0, 0) }
    }

    pub fn parse(&mut self, piece: &[u8], outlet: &Outlet<SheetEvent>) -> io::Result<()> {
        let mut sink = |block| outlet.send(SheetEvent::Rows(block));
        let (mut xml, mut rows) = (Xml::new(piece, FORMAT), RowWriter::new(self.limit, &mut sink));
        loop {
            while let Some((cell, rest)) = PlainCell::at(xml.rest()) {
                xml.skip_to(rest);
                self.next_cell = (cell.place.0, cell.place.1.saturating_add(1));
                if let Some(text) = cell.value {
                    self.write(cell.place, cell.kind, text.into(), cell.style, &mut rows)?;
                }
            }
            match xml.node("sheetData")? {
                Node::Start(element) => match element.name() {
                    "c" => self.cell(&mut xml, &element, &mut rows)?,
                    "row" => self.start_row(&element)?,
                    "sheetData" if element.is_empty => break,
                    _ => {}
                },
                Node::End(true) => break,
                Node::End(false) => {}
                Node::Done => return rows.finish(),
            }
        }
        rows.finish()?;
        outlet.send(SheetEvent::End)
    }

    fn start_row(&mut self, row: &Element) -> io::Result<()> {
        let stated = row.attribute("r").map(|number| row_index(number.as_bytes()).ok_or_else(|| no_place(&number)));
        let index = stated.unwrap_or(Ok(self.next_row))?;
        (self.next_row, self.next_cell) = (index.saturating_add(1), (index, 0));
        Ok(())
    }

    #[inline(always)]
    fn cell(&mut self, xml: &mut Xml, cell: &Element, rows: &mut RowWriter) -> io::Result<()> {
        let (mut place, mut style, mut kind) = (self.next_cell, 0, CellType::Unstated);
        for attribute in cell.tag.attributes().with_checks(false) {
            let attribute = attribute.map_err(|error| corrupt(FORMAT, error))?;
            let value = &*attribute.value;
            match attribute.key.0 {
                "r" => place = place_of(value.as_bytes()).ok_or_else(|| no_place(value))?,
                "s" => style = value.parse().unwrap_or(0),
                "t" => kind = CellType::of(value).ok_or_else(|| misfit(place, value, "type of cell"))?,
                _ => {}
            }
        }
        self.next_cell = (place.0, place.1.saturating_add(1));
        let (mut text, mut has_formula) = (None, false);
        while let Some(element) = xml.within(cell, "c")? {
            match element.name() {
                "v" if kind != CellType::InlineString => text = Some(xml.text(&element)?),
                "is" => (text, kind) = (Some(rich_text(xml, &element, "is")?), CellType::InlineString),
                "f" => has_formula = true,
                "c" | "row" => return Err(corrupt(FORMAT, format_args!("cell {} is never closed", address(place)))),
                _ => {}
            }
        }
        let is_text = matches!(kind, CellType::InlineString | CellType::FormulaString);
        match text.filter(|text| is_text || !text.trim_ascii().is_empty()) {
            Some(text) => self.write(place, kind, text, style, rows),
            None if has_formula => rows.add_uncomputed(place),
            None => Ok(()),
        }
    }

    #[inline(always)]
    fn write(
        &self,
        place: Place,
        kind: CellType,
        text: Cow<str>,
        style: usize,
        rows: &mut RowWriter,
    ) -> io::Result<()> {
        let text = if kind == CellType::FormulaString { unescaped(text) } else { text };
        let word = text.trim_ascii();
        let value = match kind {
            CellType::SharedString => {
                let string = word.parse().ok().and_then(|index| self.strings.get(index));
                let (string, is_blank) = string.ok_or_else(|| misfit(place, word, "index of a shared string"))?;
                return rows.start_cell(place, is_blank).map(|out| window::push(string, out));
            }
            CellType::Unstated | CellType::Number if let Ok(number) = word.parse() => DataRef::Float(number),
            CellType::Number => return Err(misfit(place, word, "number")),
            CellType::Bool if word == "1" || word.eq_ignore_ascii_case("true") => DataRef::Bool(true),
            CellType::Bool if word == "0" || word.eq_ignore_ascii_case("false") => DataRef::Bool(false),
            CellType::Bool => return Err(misfit(place, word, "boolean")),
            CellType::Date => DataRef::DateTimeIso(word.into()),
            CellType::Unstated | CellType::InlineString | CellType::FormulaString | CellType::Error => {
                DataRef::SharedString(&text)
            }
        };
        self.cells.write(rows, place, &value, style)
    }
}

/// A number, a shared string or an empty cell, as all the usual programs write them: `<c r="B2" s="1" t="s"><v>7</v></c>`.
/// Nearly all of a sheet is such cells, and the parser of XML takes several times as long over them.
struct PlainCell<'x> {
    place: Place,
    style: usize,
    kind: CellType,
    value: Option<&'x str>,
}

impl<'x> PlainCell<'x> {
    /// The one that the text starts with, and what follows it.
    #[inline(always)]
    fn at(text: &'x [u8]) -> Option<(Self, &'x [u8])> {
        let span = |text: &'x [u8], is_part: fn(&u8) -> bool| {
            text.split_at_checked(text.iter().position(|byte| !is_part(byte))?)
        };
        let (address, rest) = span(text.strip_prefix(b"<c r=\"")?, u8::is_ascii_alphanumeric)?;
        let (style, rest) = match rest.strip_prefix(b"\" s=\"") {
            Some(rest) => {
                span(rest, u8::is_ascii_digit).and_then(|(digits, rest)| Some((whole_number(digits)?, rest)))?
            }
            None => (0, rest),
        };
        let (kind, rest) = match rest.split_first_chunk() {
            Some((b"\" t=\"s", rest)) => (CellType::SharedString, rest),
            Some((b"\" t=\"n", rest)) => (CellType::Number, rest),
            _ => (CellType::Unstated, rest),
        };
        let (value, rest) = match rest.strip_prefix(b"\"><v>") {
            Some(rest) => {
                let (value, rest) = span(rest, |byte| matches!(byte, b'-'..=b'9' | b'E'))?;
                // SAFETY: those bytes are ASCII.
                let value = unsafe { str::from_utf8_unchecked(value) };
                (Some(value).filter(|value| !value.is_empty()), rest.strip_prefix(b"</v></c>")?)
            }
            None => (None, rest.strip_prefix(b"\"/>")?),
        };
        Some((Self { place: place_of(address)?, style: style as usize, kind, value }, rest))
    }
}

impl CellType {
    #[inline(always)]
    fn of(name: &str) -> Option<Self> {
        Some(match name {
            "s" => Self::SharedString,
            "n" => Self::Number,
            "inlineStr" | "is" => Self::InlineString,
            "str" => Self::FormulaString,
            "b" => Self::Bool,
            "d" => Self::Date,
            "e" => Self::Error,
            _ => return None,
        })
    }
}

/// Of an address such as `B2`.
#[inline(always)]
fn place_of(address: &[u8]) -> Option<Place> {
    let (letters, digits) = address.split_at(address.iter().position(|byte| !byte.is_ascii_alphabetic())?);
    let column = letters.iter().try_fold(0u32, |sum, letter| sum.checked_mul(26)?.checked_add((letter & 31).into()));
    Some((row_index(digits)?, column?.checked_sub(1)?))
}

#[inline(always)]
fn row_index(digits: &[u8]) -> Option<u32> {
    whole_number(digits)?.checked_sub(1)
}

#[inline(always)]
fn whole_number(digits: &[u8]) -> Option<u32> {
    let add = |sum: u32, &digit: &u8| sum.checked_mul(10)?.checked_add(char::from(digit).to_digit(10)?);
    digits.iter().try_fold(0, add)
}

#[cold]
fn no_place(text: &str) -> io::Error {
    corrupt(FORMAT, format_args!("{text:?} is no place in a sheet"))
}

#[cold]
fn misfit(place: Place, text: &str, wanted: &str) -> io::Error {
    let start = String::from_iter(text.chars().take(40));
    corrupt(FORMAT, format_args!("{start:?} in cell {} is no {wanted}", address(place)))
}
