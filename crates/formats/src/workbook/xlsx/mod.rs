//! Excel's workbooks of XML. One thread inflates a large part, and the others parse its pieces.

mod pieces;
mod sheet;
mod strings;
#[cfg(test)]
pub(super) mod tests;

use std::collections::HashMap;
use std::io;
use std::sync::Arc;

use self::pieces::Pieces;
use self::sheet::{SheetEvent, SheetParser};
use self::strings::SharedStrings;
use super::cell::CellWriter;
use super::format::Appearance;
use super::package::{read_part, relationships};
use super::xml::Xml;
use super::{RowSink, Workbook, Worksheet, corrupt};
use crate::lanes::{Lanes, Lead, Outlet};
use crate::{Archive, SheetOptions};

const FORMAT: &str = "xlsx";

const LEAD: Lead = Lead { pieces: 2, items: 4 };
/// One thread cannot inflate enough for more.
const MAX_LANES: usize = 8;

pub struct Xlsx {
    package: Package,
    sheets: Vec<SheetEntry>,
    strings: Arc<SharedStrings>,
    cells: Arc<CellWriter>,
    limit: u64,
}

struct SheetEntry {
    name: String,
    is_visible: bool,
    part: String,
}

struct Package {
    archive: Archive,
    threads: usize,
}

impl Xlsx {
    pub fn open(mut archive: Archive, options: &SheetOptions) -> io::Result<Self> {
        let main = relationships(&mut archive, "", FORMAT)?.into_iter().find(|found| found.kind == "officeDocument");
        let main = main.ok_or_else(|| corrupt(FORMAT, "it names no main part"))?.target;
        let related = relationships(&mut archive, &main, FORMAT)?;
        let (text, mut sheets, mut from_1904) = (read_part(&mut archive, &main)?, Vec::new(), false);
        let mut xml = Xml::new(&text, FORMAT);
        while let Some(element) = xml.element()? {
            match element.name() {
                "workbookPr" => from_1904 |= matches!(element.attribute("date1904").as_deref(), Some("1" | "true")),
                "sheet" => {
                    let [name, state, id] = ["name", "state", "id"].map(|name| element.attribute(name));
                    let (name, is_visible) = (name.unwrap_or_default(), state.is_none_or(|state| state == "visible"));
                    match related.iter().find(|found| Some(&found.id) == id.as_ref()) {
                        Some(found) if found.kind != "worksheet" => {}
                        found => {
                            let part = found.map(|found| found.target.clone()).unwrap_or_default();
                            sheets.push(SheetEntry { name, is_visible, part });
                        }
                    }
                }
                _ => {}
            }
        }
        // Some writers leave these out of the relationships.
        let part = |kind: &str| match related.iter().find(|found| found.kind == kind) {
            Some(found) => found.target.clone(),
            None => format!("{}{kind}.xml", main.trim_end_matches(|letter| letter != '/')),
        };
        let cells = CellWriter::new(styles(&read_part(&mut archive, &part("styles"))?)?, from_1904).into();
        let mut package = Package { archive, threads: options.threads };
        let strings = package.shared_strings(&part("sharedStrings"))?.into();
        Ok(Self { package, sheets, strings, cells, limit: options.unpack_limit })
    }
}

impl Workbook for Xlsx {
    fn worksheets(&self) -> Vec<Worksheet> {
        let sheets = self.sheets.iter().enumerate();
        sheets
            .map(|(index, sheet)| Worksheet { name: sheet.name.clone(), is_visible: sheet.is_visible, index })
            .collect()
    }

    fn read(&mut self, sheet: &Worksheet, sink: RowSink) -> io::Result<()> {
        let worker = || {
            let mut parser = SheetParser::new(self.strings.clone(), self.cells.clone(), self.limit);
            move |piece: Vec<u8>, outlet: &Outlet<_>| parser.parse(&piece, outlet)
        };
        let events = self.package.parse(&self.sheets[sheet.index].part, "row", sheet::is_numbered, worker)?;
        let mut events = events.ok_or_else(|| corrupt(FORMAT, format_args!("it lacks the sheet {:?}", sheet.name)))?;
        let mut has_ended = false;
        // The checksum is compared after the last byte.
        while let Some(event) = events.take()? {
            match event {
                SheetEvent::Rows(block) if !has_ended => sink(block)?,
                _ => has_ended = true,
            }
        }
        if has_ended { Ok(()) } else { Err(corrupt(FORMAT, format_args!("the sheet {:?} has no end", sheet.name))) }
    }
}

impl Package {
    /// Has workers parse a part, if there is one of this name. See [`Pieces`] for where it is cut.
    fn parse<T: Send + 'static, W: FnMut(Vec<u8>, &Outlet<T>) -> io::Result<()> + Send + 'static>(
        &mut self,
        part: &str,
        element: &'static str,
        stands_alone: fn(&[u8]) -> bool,
        worker: impl Fn() -> W,
    ) -> io::Result<Option<Lanes<T>>> {
        let Some(entry) = self.archive.find(part) else { return Ok(None) };
        let most = self.archive.size_of(entry).div_ceil(pieces::SIZE as u64).min(self.threads as u64) as usize;
        let pieces = Pieces::new(self.archive.read(part)?, element, stands_alone);
        Lanes::dealing(FORMAT, LEAD, pieces, (0..most.clamp(1, MAX_LANES)).map(|_| worker())).map(Some)
    }

    fn shared_strings(&mut self, part: &str) -> io::Result<SharedStrings> {
        let worker = || |piece: Vec<u8>, outlet: &Outlet<_>| outlet.send(SharedStrings::parse(&piece)?);
        let mut all = SharedStrings::default();
        if let Some(mut parsed) = self.parse(part, "si", |_| true, worker)? {
            while let Some(more) = parsed.take()? {
                all.append(&more);
            }
        }
        Ok(all)
    }
}

/// What each of the styles that cells name shows.
fn styles(text: &[u8]) -> io::Result<Vec<Appearance>> {
    let (mut xml, mut codes, mut ids) = (Xml::new(text, FORMAT), HashMap::new(), Vec::new());
    while let Some(list) = xml.element()? {
        let name @ ("numFmts" | "cellXfs") = list.name() else { continue };
        while let Some(element) = xml.within(&list, name)? {
            let id = element.attribute("numFmtId").and_then(|id| id.parse().ok());
            match element.name() {
                "numFmt" => codes.extend(id.zip(element.attribute("formatCode"))),
                "xf" => ids.push(id.unwrap_or(0)),
                _ => {}
            }
        }
    }
    Ok(Appearance::of_styles(&ids, &codes))
}
