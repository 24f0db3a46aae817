//! One sheet of a workbook: xlsx, xlsb, xls or ods.
//!
//! Each format gives cells and their number formats. What a cell's text is, and which rows count, is the same for all.

mod cell;
mod format;
mod ods;
mod package;
mod rows;
#[cfg(test)]
mod tests;
mod xls;
mod xlsb;
mod xlsx;
mod xml;

use std::fmt::Display;
use std::io::{self, ErrorKind, Read};
use std::panic::{AssertUnwindSafe, catch_unwind};

use calamine::{SheetType, SheetVisible};
use rows::{RowBlock, SheetRows};

use crate::archive::OFFICE_PART;
use crate::lanes::undecodable;
use crate::shared::SharedData;
use crate::{Archive, COMPOUND_FILE_SIGNATURE, CsvStream, Seekable, Sheet, SheetOptions, past_unpack_limit, refusal};

/// How many chunks of text may wait to be read.
const LEAD: usize = 4;

/// A row and a column, from 0.
type Place = (u32, u32);

/// What is given a sheet's rows, in order.
type RowSink<'s> = &'s mut dyn FnMut(RowBlock) -> io::Result<()>;

/// A sheet of cells, and not a chart or a macro.
struct Worksheet {
    name: String,
    is_visible: bool,
    /// Its place among all sheets.
    index: usize,
}

trait Workbook {
    fn worksheets(&self) -> Vec<Worksheet>;

    fn read(&mut self, sheet: &Worksheet, sink: RowSink) -> io::Result<()>;
}

/// Reads a sheet. No row leaves before all are known to be sound.
pub fn workbook_as_csv(data: Box<dyn Seekable>, options: SheetOptions) -> io::Result<Sheet> {
    let data = SharedData::new(data)?;
    let read = AssertUnwindSafe(|| read_sheet(&mut *open(data, &options)?, &options));
    let (rows, chosen) = catch_unwind(read).unwrap_or_else(|_| Err(undecodable("workbook's")))?;
    let csv = CsvStream::new("workbook's", LEAD, move |sink| rows.write_padded(sink))?;
    Ok(Sheet { csv, chosen })
}

fn open(data: SharedData, options: &SheetOptions) -> io::Result<Box<dyn Workbook>> {
    let (mut signature, limit) = (Vec::new(), options.unpack_limit);
    data.clone().take(COMPOUND_FILE_SIGNATURE.len() as u64).read_to_end(&mut signature)?;
    if signature == COMPOUND_FILE_SIGNATURE {
        return Ok(Box::new(xls::Xls::open(data, limit)?));
    }
    let archive = Archive::of(data.clone())?;
    Ok(match () {
        _ if archive.size() > limit => return Err(past_unpack_limit(limit)),
        _ if archive.find(OFFICE_PART).is_none() => Box::new(ods::Ods::open(archive, data, limit)?),
        _ if archive.find(xlsb::MAIN_PART).is_some() => Box::new(xlsb::Xlsb::open(archive, data, limit)?),
        _ => Box::new(xlsx::Xlsx::open(archive, options)?),
    })
}

/// Gives the rows, and the name of the sheet if it was one of several to choose from.
fn read_sheet(workbook: &mut dyn Workbook, options: &SheetOptions) -> io::Result<(SheetRows, Option<String>)> {
    let sheets = workbook.worksheets();
    let sheet = choose_sheet(&sheets, options.sheet.as_deref())?;
    let mut rows = SheetRows::new(options);
    workbook.read(sheet, &mut |block| rows.add(&block))?;
    if let Some(place) = rows.uncomputed_formula() {
        return Err(refusal(format!(
            "the formula in cell {} of the sheet {:?} has no stored result; open the workbook in Excel or LibreOffice, \
             and save it",
            address(place),
            sheet.name
        )));
    }
    let mut others = sheets.iter().filter(|other| options.sheet.is_none() && other.index != sheet.index);
    let is_one_of_several = others.any(|other| holds_data(workbook, other));
    Ok((rows, is_one_of_several.then(|| sheet.name.clone())))
}

/// A row and a column from 0, as `B2`.
fn address((row, column): Place) -> String {
    let numbers = std::iter::successors(Some(column), |number| (number / 26).checked_sub(1));
    let letters: Vec<char> = numbers.map(|number| char::from(b'A' + (number % 26) as u8)).collect();
    format!("{}{}", String::from_iter(letters.iter().rev()), u64::from(row) + 1)
}

/// A sheet that cannot be read holds none, and is no reason to refuse another.
fn holds_data(workbook: &mut dyn Workbook, sheet: &Worksheet) -> bool {
    let mut has_found = false;
    let _ = workbook.read(sheet, &mut |block| {
        has_found = block.holds_data();
        if has_found { Err(ErrorKind::BrokenPipe.into()) } else { Ok(()) }
    });
    has_found
}

fn choose_sheet<'s>(sheets: &'s [Worksheet], wanted: Option<&str>) -> io::Result<&'s Worksheet> {
    let Some(wanted) = wanted else {
        let first = sheets.iter().find(|sheet| sheet.is_visible).or(sheets.first());
        return first.ok_or_else(|| refusal("this binary file holds no worksheet".into()));
    };
    // Excel allows no two names that differ only by letter case. A field of the rules loses the spaces around a name.
    let find = |plain: fn(&str) -> String| sheets.iter().find(|sheet| plain(&sheet.name) == plain(wanted));
    let found = find(str::to_lowercase).or_else(|| find(|name| name.trim_matches(['"', '\'']).trim().to_lowercase()));
    let names = || Vec::from_iter(sheets.iter().map(|sheet| &sheet.name));
    found.ok_or_else(|| refusal(format!("the workbook has no sheet {wanted:?}; its sheets are {:?}", names())))
}

fn worksheets_among(sheets: &[calamine::Sheet]) -> Vec<Worksheet> {
    let worksheet = |(index, sheet): (usize, &calamine::Sheet)| {
        let is_visible = sheet.visible == SheetVisible::Visible;
        (sheet.typ == SheetType::WorkSheet).then(|| Worksheet { name: sheet.name.clone(), is_visible, index })
    };
    sheets.iter().enumerate().filter_map(worksheet).collect()
}

fn corrupt(format: &str, cause: impl Display) -> io::Error {
    refusal(format!("this binary file cannot be read as an {format} workbook: {cause}"))
}

fn password_protected() -> io::Error {
    refusal("this binary file is a password-protected Office file; save it without the password".into())
}
