//! OpenDocument spreadsheets.
//!
//! calamine gives the values, but not the number formats, and it spells out every cell that the file repeats. So a first
//! pass finds the formats, and what the repeats come to.

mod layout;
mod styles;

use std::io::{self, BufReader};

use calamine::{OdsError, Reader};
use quick_xml::events::{BytesStart, Event};

use self::layout::{Layout, SheetLayout};
use self::styles::Styles;
use super::cell::{CellWriter, borrowed, cells_of};
use super::package::read_part;
use super::rows::RowWriter;
use super::xml::without_prefix;
use super::{RowSink, Workbook, Worksheet, corrupt, password_protected, worksheets_among};
use crate::shared::SharedData;
use crate::{Archive, refusal};

const FORMAT: &str = "ods";

const MEDIA_TYPE: &[u8] = b"application/vnd.oasis.opendocument.spreadsheet";

pub struct Ods {
    values: calamine::Ods<BufReader<SharedData>>,
    sheets: Vec<SheetLayout>,
    cells: CellWriter,
    limit: u64,
}

impl Ods {
    pub fn open(mut archive: Archive, data: SharedData, limit: u64) -> io::Result<Self> {
        if !read_part(&mut archive, "mimetype")?.starts_with(MEDIA_TYPE) {
            let reason = "this binary file is an OpenDocument file, but no ODS spreadsheet; export its table as CSV";
            return Err(refusal(reason.into()));
        }
        if memchr::memmem::find(&read_part(&mut archive, "META-INF/manifest.xml")?, b":encryption-data").is_some() {
            return Err(password_protected());
        }
        let (mut styles, mut layout) = (Styles::default(), Layout::new(limit));
        if archive.find("styles.xml").is_some() {
            visit_tags(&mut archive, "styles.xml", |tag, _| {
                styles.read(&tag);
                Ok(())
            })?;
        }
        visit_tags(&mut archive, "content.xml", |tag, offset| {
            styles.read(&tag);
            layout.read(&tag, offset, &mut styles)
        })?;
        let values = calamine::Ods::new(BufReader::new(data)).map_err(|error| match error {
            OdsError::CellLimitExceeded { max, .. } => {
                refusal(format!("a sheet spans more than {max} cells; save the workbook as .xlsx or CSV"))
            }
            other => corrupt(FORMAT, other),
        })?;
        Ok(Self { values, sheets: layout.sheets, cells: CellWriter::new(styles.appearances, false), limit })
    }
}

impl Workbook for Ods {
    fn worksheets(&self) -> Vec<Worksheet> {
        worksheets_among(self.values.sheets_metadata())
    }

    fn read(&mut self, sheet: &Worksheet, sink: RowSink) -> io::Result<()> {
        let range = self.values.worksheet_range(&sheet.name).map_err(|error| corrupt(FORMAT, error))?;
        let layout = self.sheets.get(sheet.index).ok_or_else(|| corrupt(FORMAT, "its tables are nested"))?;
        let (mut rows, mut uncomputed) = (RowWriter::new(self.limit, sink), layout.uncomputed.iter().peekable());
        for (place, value) in cells_of(&range) {
            while let Some(&earlier) = uncomputed.next_if(|&&formula| formula < place) {
                rows.add_uncomputed(earlier)?;
            }
            let style = layout.styles.get(&place).copied().unwrap_or(CellWriter::NO_STYLE);
            self.cells.write(&mut rows, place, &borrowed(value), style)?;
        }
        uncomputed.try_for_each(|&place| rows.add_uncomputed(place))?;
        rows.finish()
    }
}

/// A part's markup. Names come without their prefixes.
enum Tag<'x> {
    Start(&'x str, &'x BytesStart<'x>),
    Text(&'x str),
    End(&'x str),
}

/// Shows each tag with the offset of its end.
fn visit_tags(archive: &mut Archive, part: &str, mut visit: impl FnMut(Tag, u64) -> io::Result<()>) -> io::Result<()> {
    let (mut xml, mut buffer) = (quick_xml::Reader::from_reader(BufReader::new(archive.read(part)?)), Vec::new());
    xml.config_mut().expand_empty_elements = true;
    loop {
        buffer.clear();
        let event = xml.read_event_into(&mut buffer).map_err(|error| corrupt(FORMAT, error))?;
        let tag = match &event {
            Event::Start(tag) => Tag::Start(without_prefix(tag.name().0), tag),
            Event::Text(text) => Tag::Text(text),
            Event::End(tag) => Tag::End(without_prefix(tag.name().0)),
            Event::Eof => return Ok(()),
            _ => continue,
        };
        visit(tag, xml.buffer_position())?;
    }
}
