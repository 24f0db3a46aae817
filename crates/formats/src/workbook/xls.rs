//! Excel's binary workbooks up to 2003.
//!
//! calamine gives the values, but not the number formats, so those are read here from the records of [MS-XLS].

use std::collections::HashMap;
use std::io::{self, BufReader, Read};

use calamine::{Data, Reader, XlsError, XlsOptions};

use super::cell::{CellWriter, borrowed, cells_of};
use super::format::Appearance;
use super::rows::RowWriter;
use super::{Place, RowSink, Workbook, Worksheet, corrupt, password_protected, worksheets_among};
use crate::shared::SharedData;
use crate::{past_unpack_limit, refusal};

const FORMAT: &str = "xls";

const FORMULA: u16 = 0x0006;
const END: u16 = 0x000A;
const PASSWORD: u16 = 0x002F;
const SHEET: u16 = 0x0085;
const SHORT_NUMBERS: u16 = 0x00BD;
const STYLE: u16 = 0x00E0;
const NUMBER: u16 = 0x0203;
const SHORT_NUMBER: u16 = 0x027E;
const FORMAT_CODE: u16 = 0x041E;
const BEGINNING: u16 = 0x0809;

/// The version of Excel 97, before which text was bytes.
const UNICODE_VERSION: u16 = 0x0600;

pub struct Xls {
    values: calamine::Xls<BufReader<SharedData>>,
    stream: Vec<u8>,
    /// Where in the stream each sheet starts.
    starts: Vec<usize>,
    cells: CellWriter,
    limit: u64,
}

impl Xls {
    pub fn open(data: SharedData, limit: u64) -> io::Result<Self> {
        let stream = workbook_stream(data.clone(), limit)?;
        let (mut version, mut starts, mut ids, mut codes) = (0, Vec::new(), Vec::new(), HashMap::new());
        visit_records(&stream, |kind, body| {
            match kind {
                BEGINNING => version = word(body, 0)?,
                SHEET => starts.push(u32::from_le_bytes(*body.first_chunk()?) as usize),
                STYLE => ids.push(word(body, 2)?.into()),
                FORMAT_CODE => codes.extend(word(body, 0).map(u32::from).zip(format_code(body, version))),
                _ => {}
            }
            Some(())
        })?;
        let mut options = XlsOptions::default();
        options.max_cells = usize::try_from(limit).unwrap_or(usize::MAX) / size_of::<Data>();
        let values = calamine::Xls::new_with_options(BufReader::new(data), options).map_err(|error| match error {
            XlsError::CellLimitExceeded { .. } => past_unpack_limit(limit),
            other => corrupt(FORMAT, other),
        })?;
        let cells = CellWriter::new(Appearance::of_styles(&ids, &codes), values.has_1904_epoch());
        Ok(Self { values, stream, starts, cells, limit })
    }

    /// The style of each number that is shown as something else.
    fn styles(&self, sheet: &Worksheet) -> io::Result<HashMap<Place, usize>> {
        let records = self.starts.get(sheet.index).and_then(|&start| self.stream.get(start..));
        let mut styles = HashMap::new();
        visit_records(records.unwrap_or_default(), |kind, body| {
            let count = match kind {
                NUMBER | SHORT_NUMBER | FORMULA => 1,
                SHORT_NUMBERS => body.len().saturating_sub(6) / 6,
                _ => 0,
            };
            for cell in 0..count {
                let (row, column, style) = (word(body, 0)?, word(body, 2)?, word(body, 4 + 6 * cell)?.into());
                if !self.cells.shows_number(style) {
                    styles.insert((row.into(), u32::from(column) + cell as u32), style);
                }
            }
            Some(())
        })?;
        Ok(styles)
    }
}

impl Workbook for Xls {
    fn worksheets(&self) -> Vec<Worksheet> {
        worksheets_among(self.values.sheets_metadata())
    }

    fn read(&mut self, sheet: &Worksheet, sink: RowSink) -> io::Result<()> {
        let (styles, mut rows) = (self.styles(sheet)?, RowWriter::new(self.limit, sink));
        let range = self.values.worksheet_range(&sheet.name).map_err(|error| corrupt(FORMAT, error))?;
        for (place, value) in cells_of(&range) {
            let style = styles.get(&place).copied().unwrap_or(CellWriter::NO_STYLE);
            self.cells.write(&mut rows, place, &borrowed(value), style)?;
        }
        rows.finish()
    }
}

/// Word, Outlook and encrypted packages use the same container.
fn workbook_stream(data: SharedData, limit: u64) -> io::Result<Vec<u8>> {
    let mut file = cfb::CompoundFile::open(BufReader::new(data)).map_err(|error| corrupt(FORMAT, error))?;
    if file.exists("EncryptedPackage") {
        return Err(password_protected());
    }
    let Some(name) = ["Workbook", "Book"].into_iter().find(|name| file.is_stream(name)) else {
        return Err(refusal("this binary file is an Office file, but no workbook; export its table as CSV".into()));
    };
    let (mut stream, mut bytes) = (file.open_stream(name).map_err(|error| corrupt(FORMAT, error))?, Vec::new());
    if stream.len() > limit {
        return Err(past_unpack_limit(limit));
    }
    stream.read_to_end(&mut bytes).map_err(|error| corrupt(FORMAT, error))?;
    Ok(bytes)
}

/// Shows the kind and the body of each record up to the end of a sheet or of the globals, but not those of a chart in it.
/// `visit` gives None for one that is too short.
fn visit_records(mut stream: &[u8], mut visit: impl FnMut(u16, &[u8]) -> Option<()>) -> io::Result<()> {
    let (mut depth, cut_short) = (0, || corrupt(FORMAT, "its records are cut short"));
    loop {
        let (kind, length) = word(stream, 0).zip(word(stream, 2)).ok_or_else(cut_short)?;
        let body;
        (body, stream) = stream[4..].split_at_checked(length.into()).ok_or_else(cut_short)?;
        match kind {
            PASSWORD => return Err(password_protected()),
            END if depth <= 1 => return Ok(()),
            END => depth -= 1,
            BEGINNING => depth += 1,
            _ => {}
        }
        if depth <= 1 {
            visit(kind, body).ok_or_else(cut_short)?;
        }
    }
}

/// Only its ASCII characters matter.
fn format_code(body: &[u8], version: u16) -> Option<String> {
    let of_bytes = |bytes: &[u8]| bytes.iter().copied().map(char::from).collect();
    Some(match body {
        [_, _, _, bytes @ ..] if version < UNICODE_VERSION => of_bytes(bytes),
        [_, _, _, _, flags, bytes @ ..] if flags & 1 == 0 => of_bytes(bytes),
        _ => utf16(body.get(5..)?),
    })
}

pub fn utf16(bytes: &[u8]) -> String {
    String::from_utf16_lossy(&Vec::from_iter(bytes.as_chunks().0.iter().copied().map(u16::from_le_bytes)))
}

pub fn word(bytes: &[u8], at: usize) -> Option<u16> {
    bytes.get(at..)?.first_chunk().copied().map(u16::from_le_bytes)
}
