//! Excel's binary workbooks since 2007.
//!
//! calamine gives the values, but not the number formats, so those are read here from the records of [MS-XLSB].

use std::collections::HashMap;
use std::io::{self, BufRead, BufReader, Read};

use calamine::Reader;

use super::cell::CellWriter;
use super::format::Appearance;
use super::package::relationships;
use super::rows::RowWriter;
use super::xls::{utf16, word};
use super::{Place, RowSink, Workbook, Worksheet, corrupt, worksheets_among};
use crate::Archive;
use crate::compression::BoxedReader;
use crate::shared::SharedData;

const FORMAT: &str = "xlsb";

pub const MAIN_PART: &str = "xl/workbook.bin";
const STYLES_PART: &str = "xl/styles.bin";

const ROW: u32 = 0;
const FIRST_CELL: u32 = 1;
const LAST_CELL: u32 = 11;
/// These leave out their column, which is the next.
const FIRST_SHORT_CELL: u32 = 12;
const LAST_SHORT_CELL: u32 = 18;
const FORMAT_CODE: u32 = 44;
const STYLE: u32 = 47;
const SHEET: u32 = 156;
const CELL_STYLES: u32 = 617;

pub struct Xlsb {
    values: calamine::Xlsb<BufReader<SharedData>>,
    archive: Archive,
    /// The part of each sheet, by its name.
    parts: HashMap<String, String>,
    cells: CellWriter,
    limit: u64,
}

impl Xlsb {
    pub fn open(mut archive: Archive, data: SharedData, limit: u64) -> io::Result<Self> {
        archive.verify()?;
        let values = calamine::Xlsb::new(BufReader::new(data)).map_err(|error| corrupt(FORMAT, error))?;
        let cells = CellWriter::new(styles(&mut archive)?, values.has_1904_epoch());
        Ok(Self { values, parts: sheet_parts(&mut archive)?, archive, cells, limit })
    }
}

impl Workbook for Xlsb {
    fn worksheets(&self) -> Vec<Worksheet> {
        worksheets_among(self.values.sheets_metadata())
    }

    fn read(&mut self, sheet: &Worksheet, sink: RowSink) -> io::Result<()> {
        let mut values = self.values.worksheet_cells_reader(&sheet.name).map_err(|error| corrupt(FORMAT, error))?;
        let records = Records::of(&mut self.archive, self.parts.get(&sheet.name).ok_or_else(cut_short)?)?;
        let (mut styles, mut rows) = (CellStyles { records, next: (0, 0) }, RowWriter::new(self.limit, sink));
        while let Some(cell) = values.next_cell().map_err(|error| corrupt(FORMAT, error))? {
            let place = cell.get_position();
            self.cells.write(&mut rows, place, cell.get_value(), styles.of(place)?)?;
        }
        rows.finish()
    }
}

fn sheet_parts(archive: &mut Archive) -> io::Result<HashMap<String, String>> {
    let (related, mut parts) = (relationships(archive, MAIN_PART, FORMAT)?, HashMap::new());
    let mut records = Records::of(archive, MAIN_PART)?;
    while let Some((kind, body)) = records.read()? {
        if kind == SHEET
            && let Some((id, rest)) = body.get(8..).and_then(string)
            && let Some(found) = related.iter().find(|found| found.id == id)
        {
            parts.insert(string(rest).ok_or_else(cut_short)?.0, found.target.clone());
        }
    }
    Ok(parts)
}

/// What each of the styles that cells name shows.
fn styles(archive: &mut Archive) -> io::Result<Vec<Appearance>> {
    if archive.find(STYLES_PART).is_none() {
        return Ok(Vec::new());
    }
    let (mut records, mut codes, mut ids) = (Records::of(archive, STYLES_PART)?, HashMap::new(), Vec::new());
    while let Some((kind, body)) = records.read()? {
        match kind {
            FORMAT_CODE => codes.extend(word(body, 0).and_then(|id| Some((id.into(), string(&body[2..])?.0)))),
            // Those so far were the named styles.
            CELL_STYLES => ids.clear(),
            STYLE => ids.push(word(body, 2).ok_or_else(cut_short)?.into()),
            _ => {}
        }
    }
    Ok(Appearance::of_styles(&ids, &codes))
}

/// Follows the reader of values through a sheet.
struct CellStyles {
    records: Records,
    /// The place after the last cell.
    next: Place,
}

impl CellStyles {
    fn of(&mut self, wanted: Place) -> io::Result<usize> {
        loop {
            let (kind, body) = self.records.read()?.ok_or_else(cut_short)?;
            let at = |offset| number(body, offset).ok_or_else(cut_short);
            let (column, style) = match kind {
                FIRST_CELL..=LAST_CELL => (at(0)?, at(4)?),
                FIRST_SHORT_CELL..=LAST_SHORT_CELL => (self.next.1, at(0)?),
                ROW => {
                    self.next = (at(0)?, 0);
                    continue;
                }
                _ => continue,
            };
            self.next.1 = column.saturating_add(1);
            if (self.next.0, column) == wanted {
                return Ok((style & 0xFF_FFFF) as usize);
            }
        }
    }
}

struct Records {
    part: BufReader<BoxedReader>,
    body: Vec<u8>,
}

impl Records {
    fn of(archive: &mut Archive, part: &str) -> io::Result<Self> {
        Ok(Self { part: BufReader::new(archive.read(part)?), body: Vec::new() })
    }

    /// The kind and the body of the next.
    fn read(&mut self) -> io::Result<Option<(u32, &[u8])>> {
        if self.part.fill_buf()?.is_empty() {
            return Ok(None);
        }
        let (kind, length) = (self.varint(2)?, self.varint(4)?);
        self.body.clear();
        let read = self.part.by_ref().take(length.into()).read_to_end(&mut self.body)?;
        if read == length as usize { Ok(Some((kind, &self.body))) } else { Err(cut_short()) }
    }

    /// A number of at most so many bytes, each of which gives seven bits.
    fn varint(&mut self, most: u32) -> io::Result<u32> {
        let mut number = 0;
        for place in 0..most {
            let byte = self.part.by_ref().bytes().next().ok_or_else(cut_short)??;
            number |= u32::from(byte & 0x7F) << (7 * place);
            if byte < 0x80 {
                break;
            }
        }
        Ok(number)
    }
}

fn number(bytes: &[u8], at: usize) -> Option<u32> {
    bytes.get(at..)?.first_chunk().copied().map(u32::from_le_bytes)
}

/// The string that the bytes start with, and those after it.
fn string(bytes: &[u8]) -> Option<(String, &[u8])> {
    let length = (number(bytes, 0)? as usize).checked_mul(2)?;
    bytes[4..].split_at_checked(length).map(|(text, rest)| (utf16(text), rest))
}

fn cut_short() -> io::Error {
    corrupt(FORMAT, "its records are cut short")
}
