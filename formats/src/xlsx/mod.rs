//! One sheet of an Excel workbook.

mod cell;
mod rows;
#[cfg(test)]
mod tests;

use std::fmt::Display;
use std::io::{self, BufReader};
use std::{panic, thread};

use calamine::{DataRef, Reader, SheetType, Xlsx};
use zip::ZipArchive;

use crate::shared::SharedData;
use crate::{CsvStream, Seekable, past_unpack_limit, refusal};
use cell::CellWriter;
use rows::Rows;

/// How many chunks of text may wait to be read.
const LEAD: usize = 4;

type Data = BufReader<SharedData>;

/// What to read of a workbook.
pub struct SheetOptions {
    /// The sheet's name; None for the first.
    pub sheet: Option<String>,
    /// How many rows to drop from the top.
    pub skip_rows: u64,
    /// The most bytes that the workbook's parts, or the sheet's text, may come to.
    pub unpack_limit: u64,
}

/// A sheet from cell A1 to the last row and the last column that hold a value.
pub fn xlsx_as_csv(data: Box<dyn Seekable>, options: SheetOptions) -> io::Result<CsvStream> {
    let data = SharedData::new(data)?;
    let archive = open_archive(BufReader::new(data.clone()), options.unpack_limit)?;
    let mut stream = CsvStream::new("xlsx");
    stream.add_lane(LEAD, move |sink| {
        // No row leaves before the checksums are known to be right.
        let rows = thread::scope(|scope| {
            let checker = thread::Builder::new().spawn_scoped(scope, || check_sums(archive))?;
            let rows = read_rows(BufReader::new(data), &options);
            checker.join().unwrap_or_else(|cause| panic::resume_unwind(cause)).and(rows)
        });
        rows?.write_padded(sink)
    })?;
    Ok(stream)
}

fn open_archive(data: Data, limit: u64) -> io::Result<ZipArchive<Data>> {
    let mut archive = ZipArchive::new(data).map_err(corrupt)?;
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

/// A part's checksum is compared at its last byte, which the XML reader stops short of.
fn check_sums(mut archive: ZipArchive<Data>) -> io::Result<()> {
    for index in 0..archive.len() {
        io::copy(&mut archive.by_index(index).map_err(corrupt)?, &mut io::sink()).map_err(corrupt)?;
    }
    Ok(())
}

fn read_rows(data: Data, options: &SheetOptions) -> io::Result<Rows> {
    let mut workbook = Xlsx::new(data).map_err(corrupt)?;
    let sheet = choose_sheet(&workbook, options.sheet.as_deref())?;
    let from_1904 = workbook.has_1904_epoch();
    let mut cells = workbook.worksheet_cells_reader(&sheet).map_err(corrupt)?;
    let writer = CellWriter::new(cells.styles(), from_1904);
    let mut rows = Rows::new(options.unpack_limit);
    while let Some((cell, style)) = cells.next_cell_with_style_id().map_err(corrupt)? {
        let (row, column) = cell.get_position();
        if let Some(row) = u64::from(row).checked_sub(options.skip_rows)
            && !matches!(cell.get_value(), DataRef::Empty)
        {
            writer.push(rows.start_cell(row, column.into())?, cell.get_value(), style);
        }
    }
    Ok(rows)
}

fn choose_sheet(workbook: &Xlsx<Data>, wanted: Option<&str>) -> io::Result<String> {
    let sheets = workbook.sheets_metadata().iter().filter(|sheet| sheet.typ == SheetType::WorkSheet);
    let names: Vec<&str> = sheets.map(|sheet| sheet.name.as_str()).collect();
    let found = match wanted {
        None => names.first().ok_or_else(|| "this binary file holds no xlsx worksheet".into()),
        // Excel allows no two names that differ only by letter case.
        Some(wanted) => names
            .iter()
            .find(|name| name.to_lowercase() == wanted.to_lowercase())
            .ok_or_else(|| format!("the workbook has no sheet {wanted:?}; its sheets are {names:?}")),
    };
    found.map(|&name| name.into()).map_err(refusal)
}

fn corrupt(cause: impl Display) -> io::Error {
    refusal(format!("this binary file cannot be read as an xlsx workbook: {cause}"))
}
