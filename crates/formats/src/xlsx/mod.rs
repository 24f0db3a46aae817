//! One sheet of an Excel workbook.

mod archive;
mod cell;
mod format;
mod rows;
#[cfg(test)]
mod tests;

use std::fmt::Display;
use std::io::{self, BufReader};
use std::thread;

use calamine::{DataRef, Reader, SheetType, SheetVisible, Xlsx};
use cell::CellWriter;
use rows::SheetRows;
use shardpath_scalar::text::strip;

use crate::shared::SharedData;
use crate::{CsvStream, Seekable, Sheet, SheetOptions, refusal};

/// How many chunks of text may wait to be read.
const LEAD: usize = 4;

type Workbook = Xlsx<BufReader<SharedData>>;

/// Reads a sheet. No row leaves before the workbook's checksums are known to be right.
pub fn xlsx_as_csv(data: Box<dyn Seekable>, options: SheetOptions) -> io::Result<Sheet> {
    let data = SharedData::new(data)?;
    let archive = archive::open(data.clone(), options.unpack_limit)?;
    let (rows, chosen) = thread::scope(|scope| {
        let checker = thread::Builder::new().spawn_scoped(scope, || archive::check(archive))?;
        let reader = thread::Builder::new().spawn_scoped(
            scope,
            shardpath_memory::charged(|| {
                let read = LoadedSheet::of(data, &options);
                let has_formulas = joined(checker)?;
                read?.finish(has_formulas, &options)
            }),
        )?;
        joined(reader)
    })?;
    let mut csv = CsvStream::new("xlsx");
    csv.add_lane(LEAD, move |sink| rows.write_padded(sink))?;
    Ok(Sheet { csv, chosen })
}

/// A decoder may panic on corrupt data.
fn joined<T>(thread: thread::ScopedJoinHandle<io::Result<T>>) -> io::Result<T> {
    thread.join().unwrap_or_else(|_| Err(refusal("the xlsx data could not be decoded".into())))
}

/// A sheet whose values have been read.
struct LoadedSheet {
    workbook: Workbook,
    sheet: String,
    rows: SheetRows,
    /// The place of the last cell without a value, which may be a formula.
    last_empty: Option<(u32, u32)>,
}

impl LoadedSheet {
    fn of(data: SharedData, options: &SheetOptions) -> io::Result<Self> {
        let mut workbook = Xlsx::new(BufReader::new(data)).map_err(corrupt)?;
        let sheet = choose_sheet(&workbook, options.sheet.as_deref())?;
        let from_1904 = workbook.has_1904_epoch();
        let mut cells = workbook.worksheet_cells_reader(&sheet).map_err(corrupt)?;
        let writer = CellWriter::new(cells.styles(), from_1904);
        let (mut rows, mut last_empty) = (SheetRows::new(options.unpack_limit, options.skip_footer), None);
        while let Some((cell, style)) = cells.next_cell_with_style_id().map_err(corrupt)? {
            let (row, column) = cell.get_position();
            match (u64::from(row).checked_sub(options.skip_rows), cell.get_value()) {
                (None, _) => {}
                (_, DataRef::Empty) => last_empty = Some((row, column)),
                (Some(row), value) => writer.push(rows.start_cell(row, column.into(), is_blank(value))?, value, style),
            }
        }
        drop(cells);
        Ok(Self { workbook, sheet, rows, last_empty })
    }

    /// Gives the rows, and the name of the sheet if it was one of several to choose from.
    fn finish(mut self, has_formulas: bool, options: &SheetOptions) -> io::Result<(SheetRows, Option<String>)> {
        if let Some(last_empty) = self.last_empty.filter(|_| has_formulas) {
            self.check_formulas(last_empty, options.skip_rows)?;
        }
        let others: Vec<String> = worksheets(&self.workbook).map(|sheet| sheet.name.clone()).collect();
        let mut others = others.iter().filter(|name| options.sheet.is_none() && **name != self.sheet);
        let is_one_of_several = others.any(|name| holds_data(&mut self.workbook, name));
        Ok((self.rows, is_one_of_several.then_some(self.sheet)))
    }

    /// Refuses a formula without a result, unless its row is dropped. The library tells either a cell's style or its
    /// formula, so this reads the sheet again.
    fn check_formulas(&mut self, last_empty: (u32, u32), skip_rows: u64) -> io::Result<()> {
        let mut cells = self.workbook.worksheet_cells_reader(&self.sheet).map_err(corrupt)?;
        let mut first = None;
        while let Some(cell) = cells.next_cell_with_formula_metadata().map_err(corrupt)?
            && cell.pos <= last_empty
        {
            if let Some(row) = u64::from(cell.pos.0).checked_sub(skip_rows)
                && cell.formula.is_some()
                && cell.value == DataRef::Empty
            {
                self.rows.note_filled(row);
                first.get_or_insert((row, cell.pos));
            }
        }
        let Some((_, place)) = first.filter(|&(row, _)| row < self.rows.footer_start()) else { return Ok(()) };
        Err(refusal(format!(
            "the formula in cell {} of the sheet {:?} has no stored result; open the workbook in Excel or LibreOffice, \
             and save it",
            address(place),
            self.sheet
        )))
    }
}

fn is_blank(value: &DataRef) -> bool {
    match value {
        DataRef::SharedString(text) => strip(text).is_empty(),
        DataRef::String(text) => strip(text).is_empty(),
        other => matches!(other, DataRef::Empty),
    }
}

/// A row and a column from 0, as `B2`.
fn address((row, column): (u32, u32)) -> String {
    let numbers = std::iter::successors(Some(column), |number| (number / 26).checked_sub(1));
    let letters: Vec<char> = numbers.map(|number| char::from(b'A' + (number % 26) as u8)).collect();
    format!("{}{}", String::from_iter(letters.iter().rev()), u64::from(row) + 1)
}

fn worksheets(workbook: &Workbook) -> impl Iterator<Item = &calamine::Sheet> {
    workbook.sheets_metadata().iter().filter(|sheet| sheet.typ == SheetType::WorkSheet)
}

/// A sheet that cannot be read holds none, and is no reason to refuse another.
fn holds_data(workbook: &mut Workbook, sheet: &str) -> bool {
    let Ok(mut cells) = workbook.worksheet_cells_reader(sheet) else { return false };
    std::iter::from_fn(|| cells.next_cell().ok().flatten()).any(|cell| !is_blank(cell.get_value()))
}

fn choose_sheet(workbook: &Workbook, wanted: Option<&str>) -> io::Result<String> {
    let names: Vec<&str> = worksheets(workbook).map(|sheet| sheet.name.as_str()).collect();
    let Some(wanted) = wanted else {
        let visible = worksheets(workbook).find(|sheet| sheet.visible == SheetVisible::Visible);
        let first = visible.map(|sheet| sheet.name.as_str()).or(names.first().copied());
        return first.map(str::to_owned).ok_or_else(|| refusal("this binary file holds no xlsx worksheet".into()));
    };
    // Excel allows no two names that differ only by letter case. A field of the rules loses the spaces around a name.
    let find = |plain: fn(&str) -> String| names.iter().find(|name| plain(name) == plain(wanted));
    let found = find(str::to_lowercase).or_else(|| find(|name| name.trim_matches(['"', '\'']).trim().to_lowercase()));
    let missing = || refusal(format!("the workbook has no sheet {wanted:?}; its sheets are {names:?}"));
    found.map(|&name| name.into()).ok_or_else(missing)
}

fn corrupt(cause: impl Display) -> io::Error {
    refusal(format!("this binary file cannot be read as an xlsx workbook: {cause}"))
}
