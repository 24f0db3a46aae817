//! The zip archive that a workbook is.

use std::io::{self, BufReader, Read, Write};

use zip::ZipArchive;

use super::corrupt;
use crate::shared::SharedData;
use crate::{past_unpack_limit, refusal};

pub type Package = ZipArchive<BufReader<SharedData>>;

/// A part by which another kind of archive is known, what that is called, and what to do about it.
const OTHER_KINDS: [(&str, &str, &str); 5] = [
    ("xl/workbook.bin", "an .xlsb workbook", "save it as .xlsx or CSV"),
    ("META-INF/manifest.xml", "an OpenDocument file, such as an ODS spreadsheet", "save it as .xlsx or CSV"),
    ("Index/Document.iwa", "a Numbers or Pages document", "export it as .xlsx or CSV"),
    ("word/document.xml", "a Word document", "export its table as CSV"),
    ("ppt/presentation.xml", "a PowerPoint presentation", "export its table as CSV"),
];

/// Refuses an archive that is no workbook, or unpacks to more than `limit` bytes.
pub fn open(data: SharedData, limit: u64) -> io::Result<Package> {
    let mut archive = ZipArchive::new(BufReader::new(data)).map_err(corrupt)?;
    if let Some((_, kind, advice)) = OTHER_KINDS.iter().find(|(part, ..)| archive.index_for_name(part).is_some()) {
        return Err(refusal(format!("this binary file is {kind}, and no xlsx workbook; {advice}")));
    }
    if archive.index_for_name("[Content_Types].xml").is_none() {
        return Err(refusal("this is a binary zip archive, but no xlsx workbook; unpack it first".into()));
    }
    // The zip reader holds each part to the size that it declares.
    let mut unpacked = 0u64;
    for index in 0..archive.len() {
        unpacked = unpacked.saturating_add(archive.by_index_raw(index).map_err(corrupt)?.size());
    }
    if unpacked > limit {
        return Err(past_unpack_limit(limit));
    }
    Ok(archive)
}

/// Reads every part to its last byte, where its checksum is compared, and which the XML reader stops short of. Gives
/// whether any part may hold a formula.
pub fn check(mut archive: Package) -> io::Result<bool> {
    let mut search = FormulaSearch::default();
    for index in 0..archive.len() {
        io::copy(archive.by_index(index).map_err(corrupt)?.by_ref(), &mut search).map_err(corrupt)?;
    }
    Ok(search.has_found)
}

/// Looks for the end of a formula's element, with or without a prefix.
#[derive(Default)]
struct FormulaSearch {
    unsearched: Vec<u8>,
    has_found: bool,
}

impl Write for FormulaSearch {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let text = &mut self.unsearched;
        text.extend_from_slice(bytes);
        self.has_found =
            self.has_found || [b"/f>", b":f>"].iter().any(|end| memchr::memmem::find(text, *end).is_some());
        text.drain(..text.len().saturating_sub(2));
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
